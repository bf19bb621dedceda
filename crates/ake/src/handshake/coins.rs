//! The randomness of one party in one handshake.
//!
//! It is drawn fresh, then hashed with the static secret, so that a leaky generator does not give
//! the key away; and with the situation, so that a stuck one does not answer two messages alike.

use alloc::vec::Vec;
use core::convert::Infallible;

use latkex_core::rand_core::{CryptoRng, TryCryptoRng, TryRng, utils};
use latkex_core::secret::SecretBuffer;
use latkex_core::{EphemeralSecret, Kem, PublicKey, SharedSecret, hazmat};
use latkex_simd::keccak::Reader;

use super::prf::{DIGEST_SIZE, Digest, Prf};
use crate::{Error, Identity, Suite};

/// What the caller's generator gave.
#[derive(Debug)]
pub struct Fresh(SecretBuffer);

impl Fresh {
    pub fn draw<R: CryptoRng + ?Sized>(rng: &mut R) -> Self {
        let mut bytes = SecretBuffer::zeroed(DIGEST_SIZE);
        rng.fill_bytes(&mut bytes);
        Self(bytes)
    }

    pub fn as_bytes(&self) -> &Digest {
        &self.0.as_chunks().0[0]
    }
}

/// A seed from which each label gets a stream of its own.
#[derive(Debug)]
pub struct Coins {
    prf: Prf,
    seed: SecretBuffer,
}

impl Coins {
    pub fn new<S: Suite>(identity: &Identity<S>, fresh: &Fresh, situation: &Digest) -> Self {
        Self::from_digest(Prf(S::NAME), identity.secret_digest(), fresh, situation)
    }

    pub fn from_digest(prf: Prf, secret_digest: &[u8], fresh: &Fresh, situation: &Digest) -> Self {
        let fields = [&fresh.0, secret_digest, situation];
        Self {
            prf,
            seed: prf.expand("coins", &fields, DIGEST_SIZE),
        }
    }

    pub fn bytes(&self, label: &str, length: usize) -> SecretBuffer {
        self.prf.expand(label, &[&self.seed], length)
    }

    pub fn rng(&self, label: &str) -> StreamRng {
        StreamRng(self.prf.stream(label, &[&self.seed]))
    }

    /// Coins for a later step, which say nothing about this one's.
    pub fn for_later(&self, label: &str) -> Self {
        Self {
            prf: self.prf,
            seed: self.bytes(label, DIGEST_SIZE),
        }
    }

    pub fn generate<K: Kem>(
        &self,
        label: &str,
    ) -> Result<(EphemeralSecret<K>, PublicKey<K>), Error> {
        hazmat::generate(&self.bytes(label, K::SEED_SIZE)).map_err(Error::Malformed)
    }

    pub fn encapsulate<K: Kem>(
        &self,
        label: &str,
        to: &PublicKey<K>,
    ) -> Result<(Vec<u8>, SharedSecret), Error> {
        hazmat::encapsulate(to, &self.bytes(label, K::COINS_SIZE)).map_err(Error::Malformed)
    }
}

/// One label's stream, for code that wants a generator.
#[derive(Debug)]
pub struct StreamRng(pub Reader);

impl TryCryptoRng for StreamRng {}

impl TryRng for StreamRng {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        utils::next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        utils::next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.squeeze(bytes);
        Ok(())
    }
}
