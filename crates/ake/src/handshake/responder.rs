//! The party that sends message 2.

use alloc::vec::Vec;
use core::fmt;

use latkex_core::rand_core::CryptoRng;

use super::answered::Answered;
use crate::{ConfirmingSuite, Error, Identity, Peers, Session};

/// A responder that is waiting for message 3. Its peer is not authenticated yet: anyone can make
/// or replay a first message, so cap the number of these and time them out.
#[must_use]
pub struct Responder<S: ConfirmingSuite, P> {
    answered: Answered<S>,
    peers: P,
}

impl<S: ConfirmingSuite, P: Peers<S>> Responder<S, P> {
    /// Answers message 1 with message 2. `context` must be the initiator's.
    ///
    /// `peers` is asked when the initiator names itself: in FSXY now, before any costly work, and in
    /// Peikert's protocol in message 3. A refusal tells whoever asks that a fingerprint is not known.
    ///
    /// `rng` should be [the operating system's](crate#randomness).
    pub fn respond<R: CryptoRng + ?Sized>(
        identity: &Identity<S>,
        mut peers: P,
        context: &[u8],
        message: &[u8],
        rng: &mut R,
    ) -> Result<(Self, Vec<u8>), Error> {
        let identities = core::slice::from_ref(identity);
        let (answered, second) = Answered::new(identities, &mut peers, context, message, rng)?;
        Ok((Self { answered, peers }, second))
    }

    /// Authenticates the initiator by message 3, and returns the session.
    pub fn finish(mut self, message: &[u8]) -> Result<Session, Error> {
        Ok(self.answered.finish(&mut self.peers, message)?.0)
    }
}

impl<S: ConfirmingSuite, P> fmt::Debug for Responder<S, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Responder").finish_non_exhaustive()
    }
}
