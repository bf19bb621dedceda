//! What both roles derive, and from what.

use alloc::vec::Vec;

use latkex_core::rand_core::CryptoRng;
use latkex_core::secret::SecretBuffer;
use latkex_core::{EphemeralSecret, Kem, PublicKey, SharedSecret, hazmat};

use super::{Identity, Suite};
use crate::prf::{DIGEST_SIZE, Digest, Prf};
use crate::{Error, Fingerprint};

pub(super) const INITIATOR_CONFIRMS: &str = "confirm-S";
pub(super) const RESPONDER_CONFIRMS: &str = "confirm-R";

const CONTEXT_LIMIT: usize = 65535;

pub(super) fn check_context(context: &[u8]) -> Result<(), Error> {
    if context.len() <= CONTEXT_LIMIT {
        return Ok(());
    }
    Err(Error::ContextTooLong {
        limit: CONTEXT_LIMIT,
        actual: context.len(),
    })
}

/// The context, the responder, and all of message 1, which names the initiator.
pub(super) fn opening<S: Suite>(context: &[u8], responder: &Fingerprint, first: &[u8]) -> Digest {
    Prf(S::NAME).digest("opening", &[context, responder.as_bytes(), first])
}

/// The handshake's secret, from k_S, k_R and k_T, the opening, and c_R and c_T.
pub(super) fn secret<S: Suite>(
    [k_s, k_r, k_t]: [&SharedSecret; 3],
    opening: &Digest,
    [c_r, c_t]: [&[u8]; 2],
) -> Digest {
    let fields = [
        k_s.as_bytes(),
        k_r.as_bytes(),
        k_t.as_bytes(),
        opening,
        c_r,
        c_t,
    ];
    Prf(S::NAME).digest("secret", &fields)
}

/// The randomness of one party in one handshake.
///
/// It is drawn fresh, then hashed with the static secret, so that a leaky generator does not give
/// the key away; and with the situation, so that a stuck one does not answer two messages alike.
pub(super) struct Coins {
    prf: Prf,
    seed: Digest,
}

impl Coins {
    pub fn draw<S: Suite, R: CryptoRng + ?Sized>(
        identity: &Identity<S>,
        situation: &Digest,
        rng: &mut R,
    ) -> Self {
        let (prf, mut fresh) = (Prf(S::NAME), SecretBuffer::zeroed(DIGEST_SIZE));
        rng.fill_bytes(&mut fresh);
        let seed = prf.digest("coins", &[&fresh, identity.secret_digest(), situation]);
        Self { prf, seed }
    }

    pub fn generate<K: Kem>(
        &self,
        label: &str,
    ) -> Result<(EphemeralSecret<K>, PublicKey<K>), Error> {
        Ok(hazmat::generate(&self.prf.expand(
            label,
            &[&self.seed],
            K::SEED_SIZE,
        ))?)
    }

    pub fn encapsulate<K: Kem>(
        &self,
        label: &str,
        to: &PublicKey<K>,
    ) -> Result<(Vec<u8>, SharedSecret), Error> {
        Ok(hazmat::encapsulate(
            to,
            &self.prf.expand(label, &[&self.seed], K::COINS_SIZE),
        )?)
    }
}
