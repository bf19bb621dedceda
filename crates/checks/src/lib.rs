//! Every scheme and suite, for the checks in this crate and for the fuzz targets.
//!
//! Each macro takes a generic function, and gives an array that has each name beside that function
//! for its type.

#![forbid(unsafe_code)]

/// The types under the names that users know them by.
#[expect(ambiguous_glob_reexports, reason = "no scheme's name is among those")]
pub mod types {
    pub use latkex_ake::research::one_pass::OnePassSuite;
    pub use latkex_ake::research::*;
    pub use latkex_ake::suites::*;
    pub use latkex_ake::{ConfirmingSuite, Suite, X25519Hybrid};
    pub use latkex_bliss::{
        BlissBI, BlissBII, BlissBIII, BlissBIV, BlissI, BlissII, BlissIII, BlissIV, ParameterSet,
    };
    pub use latkex_core::{CcaKem, Kem};
    pub use latkex_lwe_frodo::research::*;
    pub use latkex_lwe_frodo::*;
    pub use latkex_ring_lwe::research::*;
    pub use latkex_ring_lwe::*;
}

#[doc(hidden)]
#[macro_export]
macro_rules! for_types {
    ($function:ident as $pointer:ty; $($type:ty),*) => {{
        use $crate::types::*;
        [$((<$type>::NAME, $function::<$type> as $pointer)),*]
    }};
}

/// The KEMs whose keys are used once.
#[macro_export]
macro_rules! one_use_kems {
    ($function:ident as $pointer:ty) => {
        $crate::for_types!($function as $pointer;
            NewHope2015, NewHopeUsenix, NewHope512Cpa, NewHope1024Cpa, JarJar,
            X25519Hybrid<NewHope1024Cpa>,
            FrodoRecommended, FrodoParanoid, FrodoChallenge, FrodoClassical,
            Bcns, Bcns91, Bcns180, Dxl76, Dxl150, Lpr100, Lpr192, Singh256, Singh512, Singh1024)
    };
}

/// The KEMs that have a `SecretKey`.
#[macro_export]
macro_rules! reusable_kems {
    ($function:ident as $pointer:ty) => {
        $crate::for_types!($function as $pointer;
            NewHope512Cca, NewHope1024Cca, JarJarFo, NewHopeUsenixFo, X25519Hybrid<NewHope1024Cca>,
            FrodoKem640Aes, FrodoKem640Shake, FrodoKem976Aes, FrodoKem976Shake,
            FrodoKem1344Aes, FrodoKem1344Shake,
            EFrodoKem640Aes, EFrodoKem640Shake, EFrodoKem976Aes, EFrodoKem976Shake,
            EFrodoKem1344Aes, EFrodoKem1344Shake,
            X25519Hybrid<FrodoKem976Aes>, X25519Hybrid<EFrodoKem976Aes>)
    };
}

/// BLISS's sets.
#[macro_export]
macro_rules! bliss_sets {
    ($function:ident as $pointer:ty) => {
        $crate::for_types!($function as $pointer;
            BlissI, BlissII, BlissIII, BlissIV, BlissBI, BlissBII, BlissBIII, BlissBIV)
    };
}

/// The suites of three messages.
#[macro_export]
macro_rules! confirming_suites {
    ($function:ident as $pointer:ty) => {
        $crate::for_types!($function as $pointer;
            FsxyX25519FrodoKem976Aes, FsxyX25519NewHope1024, PeikertX25519NewHope1024MlDsa65,
            Fsxy106, Fsxy229, Peikert106, Peikert192, TwoPassZzdsd100, TwoPassZzdsd210)
    };
}

/// The suites of one message.
#[macro_export]
macro_rules! one_pass_suites {
    ($function:ident as $pointer:ty) => {
        $crate::for_types!($function as $pointer; OnePassZzdsd81, OnePassZzdsd160)
    };
}
