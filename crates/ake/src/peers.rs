//! Who may connect.

use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::{Error, Fingerprint, PublicIdentity, Suite};

/// The identities that a responder accepts: a reference to one, a list, or a function from a
/// `&Fingerprint` to an `Option<PublicIdentity<S>>`.
///
/// It is asked once in a handshake, about a claim that is not yet proved.
pub trait Peers<S: Suite> {
    /// The identity with this fingerprint, if it may connect.
    fn look_up(&mut self, fingerprint: &Fingerprint) -> Option<PublicIdentity<S>>;
}

impl<S: Suite, F: FnMut(&Fingerprint) -> Option<PublicIdentity<S>>> Peers<S> for F {
    fn look_up(&mut self, fingerprint: &Fingerprint) -> Option<PublicIdentity<S>> {
        self(fingerprint)
    }
}

impl<S: Suite> Peers<S> for &PublicIdentity<S> {
    fn look_up(&mut self, fingerprint: &Fingerprint) -> Option<PublicIdentity<S>> {
        core::slice::from_ref(*self).look_up(fingerprint)
    }
}

macro_rules! lists {
    ($($list:ty $([$($generics:tt)*])?),*) => {$(
        impl<S: Suite, $($($generics)*)?> Peers<S> for $list {
            fn look_up(&mut self, fingerprint: &Fingerprint) -> Option<PublicIdentity<S>> {
                self.iter().find(|peer| peer.fingerprint() == fingerprint).cloned()
            }
        }
    )*};
}

lists!(
    &[PublicIdentity<S>],
    &[PublicIdentity<S>; N] [const N: usize],
    &Vec<PublicIdentity<S>>,
    Arc<[PublicIdentity<S>]>
);

/// The identity that an initiator claims to `own`.
pub(crate) fn find<S: Suite>(
    peers: &mut impl Peers<S>,
    own: &Fingerprint,
    claimed: Fingerprint,
) -> Result<PublicIdentity<S>, Error> {
    if claimed == *own {
        return Err(Error::OwnIdentity);
    }
    // A look-up that returns somebody else must not let them pass under the claimed name.
    peers
        .look_up(&claimed)
        .filter(|peer| *peer.fingerprint() == claimed)
        .ok_or(Error::UnknownPeer(claimed))
}
