//! What a handshake protocol provides. Users cannot name these traits, so they are free to change.
//!
//! The callers check the context, the header and every length, refuse one's own identity as the
//! peer, and wipe the stack as far as [`wiping`](crate::handshake::prf::wiping) reaches.

use alloc::vec::Vec;
use core::ops::RangeInclusive;

use latkex_core::rand_core::CryptoRng;

use super::coins::{Coins, Fresh};
use super::prf::{Digest, Prf};
use crate::{Error, Fingerprint, Identity, KeyError, PublicIdentity, Suite};

/// A protocol's static keys. `prf` is the suite's.
pub trait Protocol: Sized + 'static {
    const PUBLIC_KEY_SIZE: usize;
    /// Whether each step takes about a millisecond at most on a vector backend.
    const IS_QUICK: bool = false;
    /// Wiped on drop.
    type Secret: Send + Sync;
    type Public: Send + Sync;

    fn generate<R: CryptoRng + ?Sized>(prf: Prf, rng: &mut R) -> Self::Secret;
    fn public(secret: &Self::Secret) -> Self::Public;

    fn read_secret(prf: Prf, bytes: &[u8]) -> Result<Self::Secret, KeyError>;
    fn read_public(prf: Prf, bytes: &[u8]) -> Result<Self::Public, KeyError>;
    fn secret_bytes(secret: &Self::Secret) -> &[u8];
    fn public_bytes(public: &Self::Public) -> &[u8];

    /// Whether a responder with `secret` would take for its own a message 1 that is meant for `other`.
    fn hides(_secret: &Self::Secret, _other: &Self::Public) -> bool {
        false
    }

    /// The same key made faster, or `None` if there is nothing to gain.
    fn prepare_secret(_: &Self::Secret) -> Option<Self::Secret> {
        None
    }

    /// As [`prepare_secret`](Self::prepare_secret).
    fn prepare_public(_: &Self::Public) -> Option<Self::Public> {
        None
    }

    /// The same key without what reading it has expanded, or `None` if that is nothing.
    fn shrink_public(_: &Self::Public) -> Option<Self::Public> {
        None
    }
}

/// Finds the identity that an initiator claims.
pub type LookUp<'a, S> = &'a mut dyn FnMut(Fingerprint) -> Result<PublicIdentity<S>, Error>;

/// Message 1, and the context that goes with it.
#[derive(Debug)]
pub struct First<'a> {
    pub context: &'a [u8],
    pub message: &'a [u8],
    /// What follows the header.
    pub body: &'a [u8],
}

/// A responder's part of a [`TwoPass`] protocol.
#[expect(missing_debug_implementations, reason = "it holds secrets")]
pub struct Answer {
    pub secret: Digest,
    pub bytes: Vec<u8>,
    /// The place of the identity that made it. That is a secret until the initiator has confirmed.
    pub identity: u8,
}

/// Three messages, after which each party knows that the other has the same secret.
pub trait Confirming: Protocol {
    /// The messages' lengths, without the first one's header.
    const BODY_SIZES: [RangeInclusive<usize>; 3];
    type Started: Send + Sync;
    type Answered: Send + Sync;
    /// Whether message 1 shows which of several identities it is meant for.
    const CHOOSES_IDENTITY: bool;
    /// The number of the message in which the initiator names itself, at the start of its body.
    const NAMING_MESSAGE: u8;

    /// The body of message 1.
    fn start<S: Suite<Protocol = Self>>(
        identity: &Identity<S>,
        peer: &PublicIdentity<S>,
        context: &[u8],
        coins: &Coins,
    ) -> Result<(Self::Started, Vec<u8>), Error>;

    /// Message 2, from the one of `identities` that message 1 is meant for, or else the first.
    fn respond<S: Suite<Protocol = Self>>(
        identities: &[Identity<S>],
        look_up: LookUp<S>,
        first: First,
        fresh: &Fresh,
    ) -> Result<(Self::Answered, Vec<u8>), Error>;

    /// The initiator's secret, and message 3.
    fn conclude<S: Suite<Protocol = Self>>(
        state: Self::Started,
        identity: &Identity<S>,
        peer: &PublicIdentity<S>,
        first: First,
        second: &[u8],
    ) -> Result<(Digest, Vec<u8>), Error>;

    /// The responder's secret, its peer, and the place of the identity that it used.
    fn accept<S: Suite<Protocol = Self>>(
        state: Self::Answered,
        look_up: LookUp<S>,
        third: &[u8],
    ) -> Result<(Digest, Fingerprint, usize), Error>;
}

/// Two messages, after which nobody but the peer can have the same secret. The module
/// [`confirmation`](crate::handshake::confirmation) makes such a protocol [`Confirming`].
pub trait TwoPass: Protocol {
    /// The lengths of the initiator's offer and the responder's answer.
    const SIZES: [usize; 2];
    type Offered: Send + Sync;
    /// As [`Confirming::CHOOSES_IDENTITY`].
    const CHOOSES_IDENTITY: bool = false;

    fn offer<S: Suite<Protocol = Self>>(
        identity: &Identity<S>,
        peer: &PublicIdentity<S>,
        context: &[u8],
        coins: &Coins,
    ) -> Result<(Self::Offered, Vec<u8>), Error>;

    /// The secret must hash the opening and the answer.
    fn answer<S: Suite<Protocol = Self>>(
        identities: &[Identity<S>],
        peer: &PublicIdentity<S>,
        first: First,
        offer: &[u8],
        fresh: &Fresh,
    ) -> Result<Answer, Error>;

    /// The initiator's side of the same secret.
    fn agree<S: Suite<Protocol = Self>>(
        state: Self::Offered,
        identity: &Identity<S>,
        peer: &PublicIdentity<S>,
        first: First,
        answer: &[u8],
    ) -> Result<Digest, Error>;
}
