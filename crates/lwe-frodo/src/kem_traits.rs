//! The KEM traits for any FrodoKEM set.

use latkex_core::subtle::Choice;
use latkex_simd::keccak::Lanes;

use crate::frodokem::Prepared;
use crate::params::Params;

/// Each operation in lanes of its own. All sets share this code.
impl Params {
    pub(crate) fn generate_alone(&self, seed: &[u8], pk: &mut [u8], sk: &mut [u8]) {
        Lanes::run(async |lanes| self.generate(lanes, seed, pk, sk).await);
    }

    pub(crate) fn encapsulate_alone(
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

    pub(crate) fn decapsulate_alone(
        &self,
        sk: &[u8],
        prepared: Option<&Prepared>,
        ct: &[u8],
        ss: &mut [u8],
    ) -> Choice {
        Lanes::run(async |lanes| self.decapsulate(lanes, sk, prepared, ct, ss).await)
    }
}

/// For a type with a constant `PARAMS`.
macro_rules! kem_traits {
    ([$($generics:tt)*] $type:ty, $name:expr) => { const _: () = {
        use latkex_core::hazmat::RawKem;
        use latkex_core::side_by_side::KeyHash;
        use latkex_core::subtle::Choice;
        use latkex_core::{CcaKem, Kem};
        use latkex_simd::keccak::Lanes;

        use $crate::frodokem::Prepared;
        use $crate::generate::Generator;

        impl<$($generics)*> Kem for $type {
            const NAME: &str = $name;
            const PUBLIC_KEY_SIZE: usize = Self::PARAMS.level.public_key_size();
            const CIPHERTEXT_SIZE: usize = Self::PARAMS.ciphertext_size();
            const SHARED_SECRET_SIZE: usize = Self::PARAMS.level.secret_size();
        }

        impl<$($generics)*> RawKem for $type {
            const SECRET_KEY_SIZE: usize = Self::PARAMS.level.secret_key_size();
            const SEED_SIZE: usize = Self::PARAMS.seed_size();
            const COINS_SIZE: usize = Self::PARAMS.coins_size();
            const HASHES_CIPHERTEXT: bool = true;
            const RECOGNISES_CIPHERTEXTS: bool = true;
            const IS_QUICK: bool =
                matches!(Self::PARAMS.generator, Generator::Aes) && Self::PARAMS.level.n < 1000;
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

        impl<$($generics)*> CcaKem for $type {
            fn raw_public_key(secret: &[u8], public: &mut [u8]) {
                public.copy_from_slice(Self::PARAMS.public_key(secret));
            }
        }
    }; };
}

pub(crate) use kem_traits;
