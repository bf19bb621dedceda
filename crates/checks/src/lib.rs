//! The schemes' types in one place, for the checks in this crate and for the fuzz targets.

#![forbid(unsafe_code)]

/// The types under the names that users know them by.
#[expect(ambiguous_glob_reexports, reason = "no scheme's name is among those")]
pub mod types {
    pub use latkex_ake::research::one_pass::OnePassSuite;
    pub use latkex_ake::research::*;
    pub use latkex_ake::suites::*;
    pub use latkex_ake::{ConfirmingSuite, MlKem1024, P384Hybrid, Suite, X25519Hybrid};
    pub use latkex_bliss::{
        BlissBI, BlissBII, BlissBIII, BlissBIV, BlissI, BlissII, BlissIII, BlissIV, ParameterSet,
    };
    pub use latkex_core::{CcaKem, Kem};
    pub use latkex_lwe_frodo::research::*;
    pub use latkex_lwe_frodo::*;
    pub use latkex_ring_lwe::research::*;
    pub use latkex_ring_lwe::*;
}

/// As the catalogue's `list!`, but gives each value beside its entry's name alone.
#[macro_export]
macro_rules! each {
    ($($table:tt)*) => {
        Vec::from_iter(
            (::latkex_ake::catalogue::list!($($table)*).into_iter())
                .map(|(listing, value)| (listing.name, value)),
        )
    };
}
