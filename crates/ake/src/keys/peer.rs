//! Another party's public identity.

use alloc::sync::Arc;
use core::any::Any;
use core::fmt::Debug;
use std::io;

use super::Loader;
use crate::catalogue::list;
use crate::handshake::protocol::Protocol;
use crate::keyfile::{Error, KeyFile};
use crate::{ConfirmingSuite, Fingerprint, PublicIdentity};

/// A [`PublicIdentity`] of any suite, and our name for it. Unless it was prepared, it takes little
/// more memory than its bytes. Clones share one copy.
#[derive(Clone, Debug)]
pub struct PeerKey {
    identity: Arc<dyn AnyIdentity>,
    name: Option<Arc<str>>,
}

// It never changes.
impl core::panic::UnwindSafe for PeerKey {}
impl core::panic::RefUnwindSafe for PeerKey {}

trait AnyIdentity: Any + Debug + Send + Sync {
    fn names(&self) -> (&'static str, &Fingerprint);
    fn prepared(&self) -> Arc<dyn AnyIdentity>;
}

impl<S: ConfirmingSuite> AnyIdentity for PublicIdentity<S> {
    fn names(&self) -> (&'static str, &Fingerprint) {
        (S::NAME, self.fingerprint())
    }

    fn prepared(&self) -> Arc<dyn AnyIdentity> {
        Arc::new(self.clone().into_prepared())
    }
}

impl PeerKey {
    /// Reads a public identity of one of latkex's suites from a PEM or DER file. For a suite of your
    /// own, load the `PublicIdentity` and convert it. It is named by the file's stem, so
    /// `clients/billing.pub` is `billing`.
    #[cfg(not(target_os = "unknown"))]
    pub fn load(path: impl AsRef<std::path::Path>) -> io::Result<Self> {
        let stem = path.as_ref().file_stem().unwrap_or_default();
        let key = crate::keyfile::load_with(path.as_ref(), Self::open)?;
        Ok(key.with_name(&stem.to_string_lossy()))
    }

    /// As [`load`](Self::load), for a file that came from elsewhere, such as a database.
    pub fn from_file(file: &KeyFile) -> io::Result<Self> {
        Ok(Self::open(file)?)
    }

    fn open(file: &KeyFile) -> Result<Self, Error> {
        let loaders = list!(Loader<PeerKey>; confirming<S> => |file| file.to_key::<PublicIdentity<S>>().map(PeerKey::from));
        super::open(loaders, file)
    }

    /// What a store finds it by.
    pub fn fingerprint(&self) -> &Fingerprint {
        self.identity.names().1
    }

    /// What we call its owner, for logs and for deciding what it may do. It is not sent, and several
    /// keys may share one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The same key under this name.
    #[must_use]
    pub fn with_name(mut self, name: &str) -> Self {
        self.name = Some(name.into());
        self
    }

    /// The name of its suite.
    pub fn suite(&self) -> &'static str {
        self.identity.names().0
    }

    /// The same key [prepared](PublicIdentity::into_prepared), for a server to keep for a frequent client.
    #[must_use]
    pub fn into_prepared(mut self) -> Self {
        self.identity = self.identity.prepared();
        self
    }

    /// Keeps whatever `identity` has expanded.
    pub(crate) fn sharing<S: ConfirmingSuite>(identity: PublicIdentity<S>) -> Self {
        let (identity, name) = (Arc::new(identity), None);
        Self { identity, name }
    }

    pub(crate) fn typed<S: ConfirmingSuite>(&self) -> Option<PublicIdentity<S>> {
        (&*self.identity as &dyn Any).downcast_ref().cloned()
    }
}

impl<S: ConfirmingSuite> From<&PublicIdentity<S>> for PeerKey {
    fn from(identity: &PublicIdentity<S>) -> Self {
        Self::from(identity.clone())
    }
}

impl<S: ConfirmingSuite> From<PublicIdentity<S>> for PeerKey {
    fn from(identity: PublicIdentity<S>) -> Self {
        Self::sharing(identity.with_key(S::Protocol::shrink_public))
    }
}
