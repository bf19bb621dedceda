use alloc::vec::Vec;
use core::ops::RangeInclusive;

use latkex_core::rand_core::CryptoRng;
use ml_dsa::{Keypair, Signature};

use super::SignatureScheme;
use crate::framing::exactly;

/// ML-DSA-65 (FIPS 204), from the `ml-dsa` crate, with an empty context. A secret key is stored as
/// its seed.
///
/// That crate works on the stack: give a thread that uses it 512 KiB.
#[derive(Debug)]
pub enum MlDsa65 {}

/// Runs an operation of `ml-dsa`, and overwrites the stack that it used. Even one on public data
/// may spill registers that still hold the handshake's secrets.
fn wiping_deeply<T>(operation: impl FnOnce() -> T) -> T {
    let result = latkex_core::secret::wipe_stack_after(0, operation);
    zeroize::zeroize_stack::<{ 384 << 10 }>();
    result
}

/// A key of the `ml-dsa` crate, whose version is thus no part of this crate's interface.
#[derive(Debug)]
pub struct Opaque<Key>(Key);

impl SignatureScheme for MlDsa65 {
    const SECRET_KEY_SIZE: usize = 32;
    const PUBLIC_KEY_SIZE: usize = 1952;
    const SIGNATURE_SIZES: RangeInclusive<usize> = exactly(3309);
    type SigningKey = Opaque<ml_dsa::SigningKey<ml_dsa::MlDsa65>>;
    type VerifyingKey = Opaque<ml_dsa::VerifyingKey<ml_dsa::MlDsa65>>;

    fn generate(seed: &[u8; 32], secret: &mut [u8]) {
        secret.copy_from_slice(seed);
    }

    fn read_secret(secret: &[u8]) -> Option<(Self::SigningKey, Vec<u8>)> {
        let seed = secret.try_into().ok()?;
        Some(wiping_deeply(|| {
            let key = ml_dsa::SigningKey::from_seed(seed);
            let public = key.verifying_key().encode().to_vec();
            (Opaque(key), public)
        }))
    }

    fn read_public(public: &[u8]) -> Option<Self::VerifyingKey> {
        let bytes = public.try_into().ok()?;
        Some(wiping_deeply(|| {
            Opaque(ml_dsa::VerifyingKey::decode(bytes))
        }))
    }

    fn sign<R: CryptoRng + ?Sized>(key: &Self::SigningKey, message: &[u8], rng: &mut R) -> Vec<u8> {
        wiping_deeply(|| {
            let signature = key.0.expanded_key().sign_randomized(message, &[], rng);
            let signature = signature.expect("the context is short and the generator infallible");
            signature.encode().to_vec()
        })
    }

    fn verify(key: &Self::VerifyingKey, message: &[u8], signature: &[u8]) -> bool {
        wiping_deeply(|| {
            Signature::try_from(signature)
                .is_ok_and(|signature| key.0.verify_with_context(message, &[], &signature))
        })
    }
}
