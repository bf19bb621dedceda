//! The party that sends messages 1 and 3.

use alloc::vec::Vec;
use core::fmt;

use latkex_core::rand_core::CryptoRng;
use latkex_core::{EphemeralSecret, SharedSecret};

use super::messages::{First, Second};
use super::schedule::{self, Coins, INITIATOR_CONFIRMS, RESPONDER_CONFIRMS};
use super::{Identity, PublicIdentity, Suite};
use crate::prf::{Digest, Prf, wiping};
use crate::session::Role;
use crate::{Error, Fingerprint, Session};

/// An initiator that is waiting for message 2.
#[must_use]
pub struct Initiator<S: Suite> {
    identity: Identity<S>,
    peer: Fingerprint,
    opening: Digest,
    k_s: SharedSecret,
    ephemeral: EphemeralSecret<S::Ephemeral>,
}

impl<S: Suite> Initiator<S> {
    /// Begins a handshake with `peer`, and returns message 1.
    ///
    /// `context` is up to 65,535 bytes that are not sent and that the responder must give too:
    /// the service's name, and anything negotiated before, so that a change to it is noticed.
    ///
    /// `rng` should be the operating system's: see [the module](super#randomness).
    pub fn start<R: CryptoRng + ?Sized>(
        identity: &Identity<S>,
        peer: &PublicIdentity<S>,
        context: &[u8],
        rng: &mut R,
    ) -> Result<(Self, Vec<u8>), Error> {
        schedule::check_context(context)?;
        if peer == identity.public() {
            return Err(Error::OwnIdentity);
        }
        wiping(|| {
            // The opening as far as it is known.
            let situation = schedule::opening::<S>(context, peer.fingerprint(), &[]);
            let coins = Coins::draw(identity, &situation, rng);
            let (c_s, k_s) = coins.encapsulate("coins-S", peer.public_key())?;
            let (ephemeral, pk_t) = coins.generate("seed-T")?;

            let first = First {
                initiator: *identity.public().fingerprint(),
                static_ciphertext: &c_s,
                ephemeral_key: pk_t.as_bytes(),
            }
            .write::<S>();
            let state = Self {
                identity: identity.clone(),
                peer: *peer.fingerprint(),
                opening: schedule::opening::<S>(context, peer.fingerprint(), &first),
                k_s,
                ephemeral,
            };
            Ok((state, first))
        })
    }

    /// Authenticates the responder by message 2. Returns the session, and message 3, without which
    /// the responder gets none.
    pub fn finish(self, message: &[u8]) -> Result<(Session, Vec<u8>), Error> {
        let Second {
            static_ciphertext: c_r,
            ephemeral_ciphertext: c_t,
            tag,
        } = Second::read::<S>(message)?;
        wiping(|| {
            let k_r = self.identity.secret_key().decapsulate(c_r)?;
            let k_t = self.ephemeral.decapsulate(c_t)?;
            let secret = schedule::secret::<S>([&self.k_s, &k_r, &k_t], &self.opening, [c_r, c_t]);

            let prf = Prf(S::NAME);
            prf.verify(&secret, RESPONDER_CONFIRMS, tag)?;
            let third = prf.mac(&secret, INITIATOR_CONFIRMS).to_vec();
            Ok((
                Session::new(prf, &secret, Role::Initiator, self.peer),
                third,
            ))
        })
    }
}

impl<S: Suite> fmt::Debug for Initiator<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Initiator")
            .field("peer", &self.peer)
            .finish_non_exhaustive()
    }
}
