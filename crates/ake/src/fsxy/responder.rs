//! The party that sends message 2.

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use latkex_core::PublicKey;
use latkex_core::rand_core::CryptoRng;
use latkex_core::secret::SecretBuffer;

use super::messages::{First, Second, check_length};
use super::schedule::{self, Coins, INITIATOR_CONFIRMS, RESPONDER_CONFIRMS};
use super::{Identity, PublicIdentity, Suite};
use crate::prf::{Digest, Prf, wiping};
use crate::session::Role;
use crate::{Error, Fingerprint, Session};

/// A responder that is waiting for message 3. Its peer is not authenticated yet: anyone can make
/// or replay a first message, so cap the number of these and time them out.
#[must_use]
pub struct Responder<S: Suite> {
    claimed_peer: Fingerprint,
    secret: SecretBuffer<Digest>,
    suite: PhantomData<fn() -> S>,
}

impl<S: Suite> Responder<S> {
    /// Answers message 1 with message 2.
    ///
    /// `look_up` gets the fingerprint that the initiator claims, before any costly work, and returns
    /// that identity if it may connect. A refusal thus tells whoever asks that a fingerprint is not
    /// known. `context` must be the initiator's.
    ///
    /// `rng` should be the operating system's: see [the module](super#randomness).
    pub fn respond<R: CryptoRng + ?Sized>(
        identity: &Identity<S>,
        look_up: impl FnOnce(&Fingerprint) -> Option<PublicIdentity<S>>,
        context: &[u8],
        message: &[u8],
        rng: &mut R,
    ) -> Result<(Self, Vec<u8>), Error> {
        schedule::check_context(context)?;
        let First {
            initiator,
            static_ciphertext: c_s,
            ephemeral_key,
        } = First::read::<S>(message)?;
        let own = identity.public().fingerprint();
        if initiator == *own {
            return Err(Error::OwnIdentity);
        }
        // A look-up that returns somebody else must not let them pass under the claimed name.
        let peer = look_up(&initiator)
            .filter(|peer| *peer.fingerprint() == initiator)
            .ok_or(Error::UnknownPeer(initiator))?;
        let pk_t = PublicKey::<S::Ephemeral>::from_bytes(ephemeral_key)?;

        wiping(|| {
            let opening = schedule::opening::<S>(context, own, message);
            let coins = Coins::draw(identity, &opening, rng);
            let (c_r, k_r) = coins.encapsulate("coins-R", peer.public_key())?;
            let (c_t, k_t) = coins.encapsulate("coins-T", &pk_t)?;
            let k_s = identity.secret_key().decapsulate(c_s)?;
            let secret = schedule::secret::<S>([&k_s, &k_r, &k_t], &opening, [&c_r, &c_t]);

            let second = Second {
                static_ciphertext: &c_r,
                ephemeral_ciphertext: &c_t,
                tag: &Prf(S::NAME).mac(&secret, RESPONDER_CONFIRMS),
            };
            let state = Self {
                claimed_peer: initiator,
                secret: SecretBuffer::copy_of(&[secret]),
                suite: PhantomData,
            };
            Ok((state, second.write()))
        })
    }

    /// Authenticates the initiator by message 3, and returns the session.
    pub fn finish(self, message: &[u8]) -> Result<Session, Error> {
        check_length::<S>(3, message)?;
        wiping(|| {
            let (prf, secret) = (Prf(S::NAME), &self.secret[0]);
            prf.verify(secret, INITIATOR_CONFIRMS, message)?;
            Ok(Session::new(
                prf,
                secret,
                Role::Responder,
                self.claimed_peer,
            ))
        })
    }
}

impl<S: Suite> fmt::Debug for Responder<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Responder")
            .field("claimed_peer", &self.claimed_peer)
            .finish_non_exhaustive()
    }
}
