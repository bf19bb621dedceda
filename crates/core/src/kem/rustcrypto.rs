//! RustCrypto's `kem` traits for the reusable keys. They decapsulate through `&self`, so one-use
//! keys stay out.

pub use ::kem;
use ::kem::{Ciphertext, InvalidKey, Key, SharedKey};
pub use hybrid_array::AssocArraySize;
use hybrid_array::{Array, ArraySize};
use rand_core::{CryptoRng, TryCryptoRng};

use super::{CcaKem, EphemeralSecret, PublicKey, SecretKey};

/// A KEM's key sizes as types.
pub trait TypedSizes: CcaKem + kem::Kem {
    /// Equal to `PUBLIC_KEY_SIZE`.
    type PublicKeySize: ArraySize;
    /// Equal to `SECRET_KEY_SIZE`.
    type SecretKeySize: ArraySize;
}

/// Implements `kem::Kem` for a CCA-secure scheme whose sizes `hybrid-array` knows.
#[doc(hidden)]
#[macro_export]
macro_rules! __impl_rustcrypto {
    ($scheme:ty) => {
        const _: () = {
            use $crate::__rustcrypto::{AssocArraySize, TypedSizes, kem};
            use $crate::{Kem, hazmat::RawKem};

            impl kem::Kem for $scheme {
                type DecapsulationKey = $crate::SecretKey<Self>;
                type EncapsulationKey = $crate::PublicKey<Self>;
                type SharedKeySize = <[u8; <$scheme>::SHARED_SECRET_SIZE] as AssocArraySize>::Size;
                type CiphertextSize = <[u8; <$scheme>::CIPHERTEXT_SIZE] as AssocArraySize>::Size;
            }

            impl TypedSizes for $scheme {
                type PublicKeySize = <[u8; <$scheme>::PUBLIC_KEY_SIZE] as AssocArraySize>::Size;
                type SecretKeySize = <[u8; <$scheme>::SECRET_KEY_SIZE] as AssocArraySize>::Size;
            }
        };
    };
}

const SIZES_AGREE: &str = "the typed sizes are derived from the scheme's";

/// Up to 43 KB. It is cloned straight to the caller: each conversion by value would leave another
/// copy on the stack.
#[inline(always)]
fn array<N: ArraySize>(bytes: &[u8]) -> Array<u8, N> {
    <&Array<u8, N>>::try_from(bytes).expect(SIZES_AGREE).clone()
}

/// Not inlined, so that no array lies above the frames of the encapsulation.
#[inline(never)]
fn arrays<K: kem::Kem>(ciphertext: &[u8], shared: &[u8]) -> (Ciphertext<K>, SharedKey<K>) {
    (array(ciphertext), array(shared))
}

macro_rules! import_and_export {
    ($key:ident, $size:ident) => {
        impl<K: TypedSizes> kem::KeySizeUser for $key<K> {
            type KeySize = K::$size;
        }

        impl<K: TypedSizes> kem::TryKeyInit for $key<K> {
            fn new(bytes: &Key<Self>) -> Result<Self, InvalidKey> {
                Self::from_bytes(bytes).map_err(|_| InvalidKey)
            }
        }

        impl<K: TypedSizes> kem::KeyExport for $key<K> {
            fn to_bytes(&self) -> Key<Self> {
                array(self.as_bytes())
            }
        }
    };
}

import_and_export!(PublicKey, PublicKeySize);
import_and_export!(SecretKey, SecretKeySize);

impl<K: TypedSizes> kem::Encapsulate for PublicKey<K> {
    type Kem = K;

    fn encapsulate_with_rng<R>(&self, rng: &mut R) -> (Ciphertext<K>, SharedKey<K>)
    where
        R: CryptoRng + ?Sized,
    {
        let (ciphertext, shared) = Self::encapsulate(self, rng);
        arrays::<K>(&ciphertext, shared.as_bytes())
    }
}

impl<K: CcaKem> kem::Generate for SecretKey<K> {
    fn try_generate_from_rng<R: TryCryptoRng + ?Sized>(rng: &mut R) -> Result<Self, R::Error> {
        EphemeralSecret::try_generate(rng).map(Self::from_pair)
    }
}

impl<K: TypedSizes<EncapsulationKey = PublicKey<K>>> kem::Decapsulator for SecretKey<K> {
    type Kem = K;

    fn encapsulation_key(&self) -> &PublicKey<K> {
        self.public_key()
    }
}

impl<K: TypedSizes<EncapsulationKey = PublicKey<K>>> kem::Decapsulate for SecretKey<K> {
    fn decapsulate(&self, ciphertext: &Ciphertext<K>) -> SharedKey<K> {
        array(
            Self::decapsulate(self, ciphertext)
                .expect(SIZES_AGREE)
                .as_bytes(),
        )
    }
}
