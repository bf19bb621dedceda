//! Key confirmation both ways, around a protocol that authenticates only implicitly.
//!
//! The messages are fingerprint ‖ offer, answer ‖ tag, and a tag.

use alloc::vec::Vec;
use core::ops::RangeInclusive;

use latkex_simd::WipedBox;
use latkex_simd::taint::declassify;

use super::coins::{Coins, Fresh};
use super::framing::exactly;
use super::prf::{DIGEST_SIZE, Digest, Prf};
use super::protocol::{Confirming, First, LookUp, TwoPass};
use crate::{Error, Fingerprint, Identity, PublicIdentity, Suite};

const INITIATOR_CONFIRMS: &str = "confirm-S";
const RESPONDER_CONFIRMS: &str = "confirm-R";

/// What a responder holds until message 3.
#[expect(missing_debug_implementations, reason = "it holds secrets")]
pub struct Unconfirmed {
    secret: Digest,
    /// The place of our identity, which is a secret too.
    identity: u8,
    /// Who claims to share the secret.
    peer: Fingerprint,
}

impl<P: TwoPass> Confirming for P {
    const BODY_SIZES: [RangeInclusive<usize>; 3] = [
        exactly(DIGEST_SIZE + P::SIZES[0]),
        exactly(P::SIZES[1] + DIGEST_SIZE),
        exactly(DIGEST_SIZE),
    ];
    type Started = P::Offered;
    type Answered = WipedBox<Unconfirmed>;
    const CHOOSES_IDENTITY: bool = <P as TwoPass>::CHOOSES_IDENTITY;
    const NAMING_MESSAGE: u8 = 1;

    fn start<S: Suite<Protocol = Self>>(
        identity: &Identity<S>,
        peer: &PublicIdentity<S>,
        context: &[u8],
        coins: &Coins,
    ) -> Result<(P::Offered, Vec<u8>), Error> {
        let (state, offer) = P::offer(identity, peer, context, coins)?;
        let own = identity.public().fingerprint();
        Ok((state, [&own.0, &offer[..]].concat()))
    }

    fn respond<S: Suite<Protocol = Self>>(
        identities: &[Identity<S>],
        look_up: LookUp<S>,
        first: First,
        fresh: &Fresh,
    ) -> Result<(Self::Answered, Vec<u8>), Error> {
        let (claimed, offer) = Fingerprint::split_off(first.body);
        let peer = look_up(claimed)?;
        let mut answer = P::answer(identities, &peer, first, offer, fresh)?;
        answer
            .bytes
            .extend(Prf(S::NAME).digest(RESPONDER_CONFIRMS, &[&answer.secret]));
        let state = WipedBox::new(Unconfirmed {
            secret: answer.secret,
            identity: answer.identity,
            peer: claimed,
        });
        Ok((state, answer.bytes))
    }

    fn conclude<S: Suite<Protocol = Self>>(
        state: P::Offered,
        identity: &Identity<S>,
        peer: &PublicIdentity<S>,
        first: First,
        second: &[u8],
    ) -> Result<(Digest, Vec<u8>), Error> {
        let (answer, tag) = second.split_at(P::SIZES[1]);
        let secret = P::agree(state, identity, peer, first, answer)?;
        let prf = Prf(S::NAME);
        prf.verify(RESPONDER_CONFIRMS, &[&secret], tag)?;
        Ok((secret, prf.digest(INITIATOR_CONFIRMS, &[&secret]).to_vec()))
    }

    fn accept<S: Suite<Protocol = Self>>(
        state: Self::Answered,
        _: LookUp<S>,
        third: &[u8],
    ) -> Result<(Digest, Fingerprint, usize), Error> {
        Prf(S::NAME).verify(INITIATOR_CONFIRMS, &[&state.secret], third)?;
        // The initiator has just shown that it knew which identity this is.
        declassify(&state.identity);
        Ok((state.secret, state.peer, state.identity.into()))
    }
}
