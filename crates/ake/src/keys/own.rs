//! A party's own identities.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::any::Any;
use core::fmt::Debug;
use core::ops::RangeInclusive;
use std::io;

use super::{Loader, PeerKey};
use crate::catalogue::list;
use crate::channel::opening::{self, Outcome, Starter};
use crate::handshake::protocol::{Confirming, Protocol};
use crate::keyfile::{Error, KeyFile};
use crate::{ConfirmingSuite, Identity};

/// Of one suite that can choose among them.
const IDENTITY_LIMIT: usize = 4;

/// One or more identities of our own, of one suite or several. Clones share them.
///
/// A server answers as whichever of them a client asks for. It can hold four of an FSXY suite,
/// and each costs every handshake in that suite a decapsulation. It can hold only one of a Peikert
/// suite, whose first message does not show who it is for. A client uses the first identity of
/// each suite.
///
/// The identities are [prepared](Identity::into_prepared), which takes 1.9 MB each in the default
/// suite.
#[derive(Clone, Debug)]
pub struct KeyRing(Vec<Arc<dyn Identities>>);

impl KeyRing {
    /// Reads an identity of one of latkex's suites from a PEM or DER file. For a suite of your own,
    /// load the `Identity` and convert it.
    #[cfg(not(target_os = "unknown"))]
    pub fn load(path: impl AsRef<std::path::Path>) -> io::Result<Self> {
        crate::keyfile::load_with(path.as_ref(), Self::open)
    }

    /// As [`load`](Self::load), for a file that came from elsewhere, such as a vault.
    pub fn from_file(file: &KeyFile) -> io::Result<Self> {
        Ok(Self::open(file)?)
    }

    fn open(file: &KeyFile) -> Result<Self, Error> {
        let loaders = list!(Loader<KeyRing>; confirming<S> => |file| file.to_key::<Identity<S>>().map(KeyRing::from));
        super::open(loaders, file)
    }

    /// These identities, and then `others`. It fails if a suite would have too many, or two of its own that
    /// share their lattice key.
    pub fn with(mut self, others: impl Into<Self>) -> io::Result<Self> {
        for added in others.into().0 {
            match self.0.iter_mut().find(|own| own.suite() == added.suite()) {
                Some(own) => *own = own.joined(&*added)?,
                None => self.0.push(added),
            }
        }
        Ok(self)
    }

    /// The public half of each.
    pub fn public(&self) -> Vec<PeerKey> {
        self.0.iter().flat_map(|own| own.public()).collect()
    }

    /// Takes `identity` as it is, since preparing it for one connection would not pay.
    pub(crate) fn unprepared<S: ConfirmingSuite>(identity: Identity<S>) -> Self {
        Self(vec![Arc::new(vec![identity])])
    }

    /// Those of the suite with this name, or else of the first.
    pub(crate) fn of_suite(&self, name: &[u8]) -> &Arc<dyn Identities> {
        (self.0.iter().find(|own| own.suite().as_bytes() == name)).unwrap_or(&self.0[0])
    }
}

impl<S: ConfirmingSuite> From<Identity<S>> for KeyRing {
    fn from(identity: Identity<S>) -> Self {
        Self::unprepared(identity.into_prepared())
    }
}

/// Our identities of one suite, without its type.
pub(crate) trait Identities: Any + Debug + Send + Sync {
    fn suite(&self) -> &'static str;
    fn public(&self) -> Vec<PeerKey>;
    fn first_sizes(&self) -> RangeInclusive<usize>;
    /// Starts each connection to `server`, if that is of this suite.
    fn starter(&self, server: &PeerKey, context: Arc<[u8]>) -> Option<Starter>;
    fn respond(self: Arc<Self>, first: Vec<u8>, context: Arc<[u8]>) -> Outcome;
    fn joined(&self, others: &dyn Identities) -> io::Result<Arc<dyn Identities>>;
}

impl<S: ConfirmingSuite> Identities for Vec<Identity<S>> {
    fn suite(&self) -> &'static str {
        S::NAME
    }

    fn public(&self) -> Vec<PeerKey> {
        self.iter().map(|own| own.public().into()).collect()
    }

    fn first_sizes(&self) -> RangeInclusive<usize> {
        S::MESSAGE_SIZES[0].clone()
    }

    fn starter(&self, server: &PeerKey, context: Arc<[u8]>) -> Option<Starter> {
        let (own, server) = (self[0].clone(), server.typed::<S>()?.into_prepared());
        let start = move || opening::initiate(own.clone(), server.clone(), context.clone());
        Some(Arc::new(start))
    }

    fn respond(self: Arc<Self>, first: Vec<u8>, context: Arc<[u8]>) -> Outcome {
        opening::respond(self, first, context)
    }

    fn joined(&self, others: &dyn Identities) -> io::Result<Arc<dyn Identities>> {
        let invalid = |cause: String| io::Error::new(io::ErrorKind::InvalidInput, cause);
        let (suite, chooses) = (S::NAME, <S::Protocol as Confirming>::CHOOSES_IDENTITY);
        let limit = if chooses { IDENTITY_LIMIT } else { 1 };
        let others: &Self = (others as &dyn Any)
            .downcast_ref()
            .ok_or_else(|| invalid(format!("two different suites are named {suite}")))?;
        let is_new = |other: &&Identity<S>| self.iter().all(|own| own.public() != other.public());
        let all = Self::from_iter(self.iter().chain(others.iter().filter(is_new)).cloned());
        let count = all.len();
        if count > limit {
            return Err(invalid(format!(
                "there are {count} identities of {suite}, and one port can hold only {limit}"
            )));
        }
        for (own, added) in self
            .iter()
            .flat_map(|own| all[self.len()..].iter().map(move |it| (own, it)))
        {
            if S::Protocol::hides(own.key(), added.public().key()) {
                let [one, other] = [own, added].map(|it| it.public().fingerprint());
                return Err(invalid(format!(
                    "the identities {one} and {other} share their lattice key, so one would hide the other"
                )));
            }
        }
        Ok(Arc::new(all))
    }
}
