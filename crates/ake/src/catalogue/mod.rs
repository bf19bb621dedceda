//! Every scheme and suite. The program, the estimator, the key files, the checks, the fuzz targets and
//! the benchmarks all take their lists from here, through [`list!`].
//!
//! It is for latkex's own crates, and **may change in any release**.

mod problems;
mod visitor;

use latkex_lwe_frodo::*;
use latkex_ring_lwe::*;

use crate::suites::*;
use crate::{FujisakiOkamoto, MlKem1024, P384Hybrid, X25519Hybrid};
use Standing::{Ordinary, Research};
use visitor::Lister;

pub use crate::__list as list;
pub use problems::Problem;
pub use visitor::{Family, Hybrids, KeyUse, Listing, Standing, Visitor, names};

/// Shows `visitor` each entry that the features allow. The first suite is the default.
pub fn visit(visitor: &mut impl Visitor) {
    let mut add = Lister(visitor);

    add.one_use::<NewHope2015>(Ordinary);
    add.one_use::<NewHopeUsenix>(Ordinary);
    add.one_use::<NewHope512Cpa>(Ordinary);
    add.unlimited::<NewHope512Cca>(Ordinary);
    add.one_use::<NewHope1024Cpa>(Ordinary);
    add.unlimited::<NewHope1024Cca>(Ordinary);
    add.unlimited::<FrodoKem640Aes>(Ordinary);
    add.unlimited::<FrodoKem640Shake>(Ordinary);
    add.unlimited::<FrodoKem976Aes>(Ordinary);
    add.unlimited::<FrodoKem976Shake>(Ordinary);
    add.unlimited::<FrodoKem1344Aes>(Ordinary);
    add.unlimited::<FrodoKem1344Shake>(Ordinary);
    add.limited::<EFrodoKem640Aes>(Ordinary);
    add.limited::<EFrodoKem640Shake>(Ordinary);
    add.limited::<EFrodoKem976Aes>(Ordinary);
    add.limited::<EFrodoKem976Shake>(Ordinary);
    add.limited::<EFrodoKem1344Aes>(Ordinary);
    add.limited::<EFrodoKem1344Shake>(Ordinary);
    add.unlimited::<MlKem1024>(Ordinary);
    add.unlimited::<X25519Hybrid<MlKem1024>>(Ordinary);
    add.unlimited::<P384Hybrid<FrodoKem1344Aes>>(Ordinary);
    add.unlimited::<X25519Hybrid<FrodoKem976Aes>>(Ordinary);
    add.limited::<X25519Hybrid<EFrodoKem976Aes>>(Ordinary);
    add.unlimited::<X25519Hybrid<NewHope1024Cca>>(Ordinary);
    add.one_use::<X25519Hybrid<NewHope1024Cpa>>(Ordinary);
    add.one_use::<FrodoRecommended>(Ordinary);
    add.one_use::<FrodoParanoid>(Ordinary);
    #[cfg(feature = "research")]
    {
        add.one_use::<latkex_lwe_frodo::research::FrodoChallenge>(Research);
        add.one_use::<latkex_lwe_frodo::research::FrodoClassical>(Research);
        add.one_use::<latkex_ring_lwe::research::JarJar>(Research);
        add.unlimited::<crate::research::JarJarFo>(Research);
    }
    add.unlimited::<FujisakiOkamoto<NewHopeUsenix>>(Research);
    #[cfg(feature = "research")]
    {
        use latkex_ring_lwe::research::*;
        add.one_use::<Bcns>(Research);
        add.one_use::<Bcns91>(Research);
        add.one_use::<Bcns180>(Research);
        add.one_use::<Dxl76>(Research);
        add.one_use::<Dxl150>(Research);
        add.one_use::<Lpr100>(Research);
        add.one_use::<Lpr192>(Research);
        add.one_use::<Singh256>(Research);
        add.one_use::<Singh512>(Research);
        add.one_use::<Singh1024>(Research);
    }

    #[cfg(feature = "bliss")]
    {
        use latkex_bliss::*;
        add.bliss::<BlissI>();
        add.bliss::<BlissII>();
        add.bliss::<BlissIII>();
        add.bliss::<BlissIV>();
        add.bliss::<BlissBI>();
        add.bliss::<BlissBII>();
        add.bliss::<BlissBIII>();
        add.bliss::<BlissBIV>();
    }
    add.ml_dsa();

    add.confirming::<FsxyX25519FrodoKem976Aes>(Ordinary);
    add.confirming::<FsxyX25519MlKem1024FrodoKem976Aes>(Ordinary);
    add.confirming::<FsxyX25519MlKem1024>(Ordinary);
    add.confirming::<FsxyP384FrodoKem1344Aes>(Ordinary);
    add.confirming::<FsxyX25519NewHope1024>(Ordinary);
    add.confirming::<PeikertX25519NewHope1024MlDsa65>(Ordinary);
    #[cfg(feature = "research")]
    {
        add.confirming::<crate::research::Fsxy106>(Research);
        add.confirming::<crate::research::Fsxy229>(Research);
        #[cfg(feature = "bliss")]
        add.confirming::<crate::research::Peikert106>(Research);
    }
    #[cfg(feature = "bliss")]
    add.confirming::<Peikert192>(Ordinary);
    #[cfg(feature = "research")]
    {
        use crate::research::*;
        let broken = Standing::Broken(
            "a published attack recovers the receiver's static key (Gong and Zhao, ePrint 2016/913)",
        );
        add.one_pass::<OnePassZzdsd81>(broken);
        add.one_pass::<OnePassZzdsd160>(broken);
        add.confirming::<TwoPassZzdsd100>(Research);
        add.confirming::<TwoPassZzdsd210>(Research);
    }
}
