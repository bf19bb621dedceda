//! A secret key is stored as strongSwan's DER.

use alloc::vec::Vec;
use core::ops::RangeInclusive;

use latkex_bliss::signature::{RandomizedSigner, Verifier};
use latkex_bliss::*;
use latkex_core::rand_core::CryptoRng;

use super::SignatureScheme;

macro_rules! bliss_schemes {
    ($($set:ident)*) => {$(
        impl SignatureScheme for $set {
            const SECRET_KEY_SIZE: usize = Self::SECRET_KEY_DER_SIZE;
            const PUBLIC_KEY_SIZE: usize = <Self as ParameterSet>::PUBLIC_KEY_SIZE;
            /// The low bytes of z₁ alone are 512.
            const SIGNATURE_SIZES: RangeInclusive<usize> = 512..=Self::MAX_SIGNATURE_SIZE;
            type SigningKey = SigningKey<Self>;
            type VerifyingKey = VerifyingKey<Self>;

            fn generate(seed: &[u8; 32], secret: &mut [u8]) {
                secret.copy_from_slice(SigningKey::<Self>::from_seed(seed).as_der());
            }

            fn read_secret(secret: &[u8]) -> Option<(SigningKey<Self>, Vec<u8>)> {
                let key = SigningKey::from_der(secret).ok()?;
                let public = key.as_ref().as_bytes().to_vec();
                Some((key, public))
            }

            fn read_public(public: &[u8]) -> Option<VerifyingKey<Self>> {
                VerifyingKey::from_bytes(public).ok()
            }

            fn sign<R: CryptoRng + ?Sized>(key: &SigningKey<Self>, message: &[u8], rng: &mut R) -> Vec<u8> {
                key.sign_with_rng(rng, message).as_bytes().to_vec()
            }

            fn verify(key: &VerifyingKey<Self>, message: &[u8], signature: &[u8]) -> bool {
                Signature::from_bytes(signature)
                    .is_ok_and(|signature| key.verify(message, &signature).is_ok())
            }
        }
    )*};
}

bliss_schemes!(BlissI BlissII BlissIII BlissIV BlissBI BlissBII BlissBIII BlissBIV);
