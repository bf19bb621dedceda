//! The secret key that is used once.

use core::fmt;
use core::marker::PhantomData;

use rand_core::{CryptoRng, TryCryptoRng};

use super::{Kem, PublicKey, SharedSecret, hazmat};
use crate::Error;
use crate::secret::{SecretBuffer, wipe_stack_after};

/// A secret key for one exchange. It cannot be cloned or exported, decapsulation consumes it, and
/// it is wiped on drop.
pub struct EphemeralSecret<K: Kem> {
    bytes: SecretBuffer,
    scheme: PhantomData<fn() -> K>,
}

impl<K: Kem> EphemeralSecret<K> {
    /// A fresh secret, and the public key to send.
    pub fn generate<R: CryptoRng + ?Sized>(rng: &mut R) -> (Self, PublicKey<K>) {
        let Ok(pair) = Self::try_generate(rng);
        pair
    }

    /// The shared secret in the peer's `ciphertext`. An altered ciphertext of the right length
    /// is seldom reported: confirm the key, as the handshakes of `latkex-ake` do.
    pub fn decapsulate(self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.decapsulate_with(None, ciphertext)
    }

    pub(super) fn new(bytes: SecretBuffer) -> Self {
        Self {
            bytes,
            scheme: PhantomData,
        }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn try_generate<R: TryCryptoRng + ?Sized>(
        rng: &mut R,
    ) -> Result<(Self, PublicKey<K>), R::Error> {
        let mut seed = SecretBuffer::zeroed(K::SEED_SIZE);
        for draw in seed.chunks_mut(const { K::SEED_SIZE / K::SEED_DRAWS }) {
            rng.try_fill_bytes(draw)?;
        }
        Ok(hazmat::generate_with(|public, secret| {
            K::raw_generate(&seed, public, secret)
        }))
    }

    pub(super) fn decapsulate_with(
        &self,
        prepared: Option<&K::Prepared>,
        ciphertext: &[u8],
    ) -> Result<SharedSecret, Error> {
        Ok(self.open(K::raw_decapsulate, prepared, ciphertext)?.0)
    }

    pub(super) fn open<T>(
        &self,
        decapsulate: impl FnOnce(&[u8], Option<&K::Prepared>, &[u8], &mut [u8]) -> T,
        prepared: Option<&K::Prepared>,
        ciphertext: &[u8],
    ) -> Result<(SharedSecret, T), Error> {
        hazmat::check_ciphertext::<K>(ciphertext)?;
        let mut shared = SecretBuffer::zeroed(K::SHARED_SECRET_SIZE);
        let verdict = wipe_stack_after(K::DECAPSULATION_STACK_DEPTH, || {
            decapsulate(&self.bytes, prepared, ciphertext, &mut shared)
        });
        Ok((SharedSecret(shared), verdict))
    }
}

impl<K: Kem> zeroize::ZeroizeOnDrop for EphemeralSecret<K> {}

impl<K: Kem> fmt::Debug for EphemeralSecret<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "EphemeralSecret<{}>", K::NAME)
    }
}
