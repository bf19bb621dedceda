//! The twelve parameter sets.

use latkex_core::StaticKem;
use latkex_core::parameters::{Described, Parameters};

use crate::generate::Generator;
use crate::kem_traits::kem_traits;
use crate::params::{FRODO_640, FRODO_976, FRODO_1344, Params};

macro_rules! set {
    ($type:ident, $name:literal, $level:ident, $generator:ident, salted: $salted:literal, $usage:literal, $security:literal) => {
        #[doc = concat!($name, ", ", $usage, ".\n\nCore-SVP estimate: ", $security, ".")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $type;

        impl $type {
            const PARAMS: &Params = &Params {
                level: &$level,
                generator: Generator::$generator,
                salted: $salted,
            };
        }

        kem_traits!([] $type, $name);
        latkex_core::__impl_rustcrypto!($type);
    };
}

/// The FrodoKEM and the eFrodoKEM set for each generator.
macro_rules! level {
    ($level:ident, sigma: $sigma:literal, $security:literal; $($generator:ident: $salted:ident $name:literal, $ephemeral:ident $e_name:literal;)*) => {$(
        set!($salted, $name, $level, $generator, salted: true,
            "for keys that are used any number of times", $security);
        impl StaticKem for $salted {}

        set!($ephemeral, $e_name, $level, $generator, salted: false,
            "for keys that receive fewer than 256 ciphertexts", $security);

        impl Described for $salted {
            const PARAMETERS: Parameters = $level.describe($sigma * $sigma);
        }

        impl Described for $ephemeral {
            const PARAMETERS: Parameters = $salted::PARAMETERS;
        }
    )*};
}

level! { FRODO_640, sigma: 2.8, "140 bits classical, 127 quantum";
    Aes: FrodoKem640Aes "FrodoKEM-640-AES", EFrodoKem640Aes "eFrodoKEM-640-AES";
    Shake: FrodoKem640Shake "FrodoKEM-640-SHAKE", EFrodoKem640Shake "eFrodoKEM-640-SHAKE";
}

level! { FRODO_976, sigma: 2.3, "205 bits classical, 186 quantum";
    Aes: FrodoKem976Aes "FrodoKEM-976-AES", EFrodoKem976Aes "eFrodoKEM-976-AES";
    Shake: FrodoKem976Shake "FrodoKEM-976-SHAKE", EFrodoKem976Shake "eFrodoKEM-976-SHAKE";
}

level! { FRODO_1344, sigma: 1.4, "270 bits classical, 245 quantum";
    Aes: FrodoKem1344Aes "FrodoKEM-1344-AES", EFrodoKem1344Aes "eFrodoKEM-1344-AES";
    Shake: FrodoKem1344Shake "FrodoKEM-1344-SHAKE", EFrodoKem1344Shake "eFrodoKEM-1344-SHAKE";
}
