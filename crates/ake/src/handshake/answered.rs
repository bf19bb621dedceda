//! The responder's two steps, for any number of identities and with a look-up for each step.

use alloc::vec::Vec;

use latkex_core::rand_core::CryptoRng;

use super::coins::Fresh;
use super::framing::{check_context, check_length, read_first};
use super::peers::find;
use super::prf::{Prf, wiping};
use super::protocol::{Confirming, First};
use super::session::Role;
use crate::{ConfirmingSuite, Error, Fingerprint, Identity, Peers, Session};

/// Message 1 has been answered.
pub struct Answered<S: ConfirmingSuite> {
    own: Vec<Fingerprint>,
    state: <S::Protocol as Confirming>::Answered,
}

impl<S: ConfirmingSuite> Answered<S> {
    /// Answers message 1 with message 2. There must be an identity, and only one unless the protocol
    /// chooses among them.
    pub fn new<R: CryptoRng + ?Sized>(
        identities: &[Identity<S>],
        peers: &mut impl Peers<S>,
        context: &[u8],
        message: &[u8],
        rng: &mut R,
    ) -> Result<(Self, Vec<u8>), Error> {
        check_context(context)?;
        let first = First {
            context,
            message,
            body: read_first(S::NAME, S::MESSAGE_SIZES[0].clone(), message)?,
        };
        let own = Vec::from_iter(identities.iter().map(|it| *it.public().fingerprint()));
        let look_up = &mut |claimed| find(peers, &own, claimed);
        let (state, second) =
            wiping(|| S::Protocol::respond(identities, look_up, first, &Fresh::draw(rng)))?;
        Ok((Self { own, state }, second))
    }

    /// Checks message 3. Returns the session, and which of our identities the initiator reached.
    pub fn finish(
        self,
        peers: &mut impl Peers<S>,
        message: &[u8],
    ) -> Result<(Session, Fingerprint), Error> {
        check_length(3, S::MESSAGE_SIZES[2].clone(), message.len())?;
        let look_up = &mut |claimed| find(peers, &self.own, claimed);
        wiping(|| {
            let (secret, peer, place) = S::Protocol::accept(self.state, look_up, message)?;
            let session = Session::new(Prf(S::NAME), &secret, Role::Responder, peer);
            Ok((session, self.own[place]))
        })
    }
}
