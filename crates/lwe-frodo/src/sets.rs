//! The twelve parameter sets.

use latkex_core::hazmat::RawKem;
use latkex_core::parameters::{Described, Parameters};
use latkex_core::side_by_side::KeyHash;
use latkex_core::subtle::Choice;
use latkex_core::{CcaKem, Kem, StaticKem};
use latkex_simd::keccak::Lanes;

use crate::frodokem::Prepared;
use crate::generate::Generator;
use crate::params::{FRODO_640, FRODO_976, FRODO_1344, Params};

/// Each operation in lanes of its own. All twelve sets share this code.
impl Params {
    fn generate_alone(&self, seed: &[u8], pk: &mut [u8], sk: &mut [u8]) {
        Lanes::run(async |lanes| self.generate(lanes, seed, pk, sk).await);
    }

    fn encapsulate_alone(
        &self,
        pk: &[u8],
        prepared: Option<&Prepared>,
        coins: &[u8],
        ct: &mut [u8],
        ss: &mut [u8],
    ) {
        Lanes::run(async |lanes| {
            self.encapsulate(lanes, pk, (prepared, None), coins, ct, ss)
                .await
        });
    }

    fn decapsulate_alone(
        &self,
        sk: &[u8],
        prepared: Option<&Prepared>,
        ct: &[u8],
        ss: &mut [u8],
    ) -> Choice {
        Lanes::run(async |lanes| self.decapsulate(lanes, sk, prepared, ct, ss).await)
    }
}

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

        impl Kem for $type {
            const NAME: &str = $name;
            const PUBLIC_KEY_SIZE: usize = $level.public_key_size();
            const CIPHERTEXT_SIZE: usize = Self::PARAMS.ciphertext_size();
            const SHARED_SECRET_SIZE: usize = $level.secret_size();
        }

        impl RawKem for $type {
            const SECRET_KEY_SIZE: usize = $level.secret_key_size();
            const SEED_SIZE: usize = Self::PARAMS.seed_size();
            const COINS_SIZE: usize = Self::PARAMS.coins_size();
            const HASHES_CIPHERTEXT: bool = true;
            const RECOGNISES_CIPHERTEXTS: bool = true;
            const IS_QUICK: bool =
                matches!(Generator::$generator, Generator::Aes) && $level.n < 1000;
            type Prepared = Prepared;

            fn raw_generate(seed: &[u8], public: &mut [u8], secret: &mut [u8]) {
                Self::PARAMS.generate_alone(seed, public, secret);
            }

            fn raw_prepare(public: &[u8]) -> Prepared {
                Self::PARAMS.prepare(public)
            }

            fn raw_encapsulate(
                public: &[u8],
                prepared: Option<&Prepared>,
                coins: &[u8],
                ciphertext: &mut [u8],
                shared: &mut [u8],
            ) {
                Self::PARAMS.encapsulate_alone(public, prepared, coins, ciphertext, shared);
            }

            fn raw_decapsulate(
                secret: &[u8],
                prepared: Option<&Prepared>,
                ciphertext: &[u8],
                shared: &mut [u8],
            ) {
                Self::raw_recognise(secret, prepared, ciphertext, shared);
            }

            fn raw_recognise(
                secret: &[u8],
                prepared: Option<&Prepared>,
                ciphertext: &[u8],
                shared: &mut [u8],
            ) -> Choice {
                Self::PARAMS.decapsulate_alone(secret, prepared, ciphertext, shared)
            }

            async fn raw_generate_in(
                lanes: &Lanes,
                seed: &[u8],
                public: &mut [u8],
                secret: &mut [u8],
            ) -> Option<Prepared> {
                Self::PARAMS.generate(lanes, seed, public, secret).await;
                None
            }

            async fn raw_hash_key_in(lanes: &Lanes, public: &[u8]) -> Option<KeyHash> {
                Some(Self::PARAMS.hash_public_key(lanes, public).await)
            }

            fn raw_encapsulate_in(
                lanes: &Lanes,
                public: &[u8],
                prepared: Option<&Prepared>,
                hash: Option<&KeyHash>,
                coins: &[u8],
                ciphertext: &mut [u8],
                shared: &mut [u8],
            ) -> impl Future<Output = ()> {
                Self::PARAMS.encapsulate(lanes, public, (prepared, hash), coins, ciphertext, shared)
            }

            fn raw_recognise_in(
                lanes: &Lanes,
                secret: &[u8],
                prepared: Option<&Prepared>,
                ciphertext: &[u8],
                shared: &mut [u8],
            ) -> impl Future<Output = Choice> {
                Self::PARAMS.decapsulate(lanes, secret, prepared, ciphertext, shared)
            }
        }

        impl CcaKem for $type {
            fn raw_public_key(secret: &[u8], public: &mut [u8]) {
                public.copy_from_slice(Self::PARAMS.public_key(secret));
            }
        }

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
            const PARAMETERS: Parameters = $level.describe($sigma);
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
