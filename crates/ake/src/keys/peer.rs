//! Another party's public identity.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::any::Any;
use core::fmt;
use core::panic::AssertUnwindSafe;
use std::io;

use latkex_core::side_by_side::KeyHash;

use super::Loader;
use crate::catalogue::list;
use crate::keyfile::KeyFile;
use crate::{ConfirmingSuite, Fingerprint, PublicIdentity};

/// A [`PublicIdentity`] of any suite, kept as its bytes. Clones share one copy.
#[derive(Clone)]
pub struct PeerKey(Arc<Stored>);

struct Stored {
    suite: &'static str,
    fingerprint: Fingerprint,
    form: Form,
}

enum Form {
    Bytes(Box<[u8]>, Option<KeyHash>),
    /// A `PublicIdentity`, which never changes.
    Typed(AssertUnwindSafe<Box<dyn Any + Send + Sync>>),
}

impl PeerKey {
    /// Reads a public identity of one of latkex's suites from a PEM or DER file. For a suite of your
    /// own, load the `PublicIdentity` and convert it.
    #[cfg(not(target_os = "unknown"))]
    pub fn load(path: impl AsRef<std::path::Path>) -> io::Result<Self> {
        super::load(path.as_ref(), Self::from_file)
    }

    /// As [`load`](Self::load), for a file that came from elsewhere, such as a database.
    pub fn from_file(file: &KeyFile) -> io::Result<Self> {
        let loaders = list!(Loader<PeerKey>; confirming<S> => |file| file.to_key::<PublicIdentity<S>>().map(PeerKey::from));
        super::open(loaders, file)
    }

    /// The name by which a store finds it.
    pub fn fingerprint(&self) -> &Fingerprint {
        &self.0.fingerprint
    }

    /// The name of its suite.
    pub fn suite(&self) -> &'static str {
        self.0.suite
    }

    /// Keeps whatever `identity` has prepared.
    pub(crate) fn sharing<S: ConfirmingSuite>(identity: PublicIdentity<S>) -> Self {
        let form = Form::Typed(AssertUnwindSafe(Box::new(identity.clone())));
        Self::new(&identity, form)
    }

    fn new<S: ConfirmingSuite>(identity: &PublicIdentity<S>, form: Form) -> Self {
        Self(Arc::new(Stored {
            suite: S::NAME,
            fingerprint: *identity.fingerprint(),
            form,
        }))
    }

    pub(crate) fn typed<S: ConfirmingSuite>(&self) -> Option<PublicIdentity<S>> {
        match &self.0.form {
            Form::Typed(identity) => identity.0.downcast_ref().cloned(),
            Form::Bytes(..) if self.suite() != S::NAME => None,
            Form::Bytes(bytes, hash) => {
                PublicIdentity::restore(bytes, self.0.fingerprint, *hash).ok()
            }
        }
    }
}

impl<S: ConfirmingSuite> From<&PublicIdentity<S>> for PeerKey {
    fn from(identity: &PublicIdentity<S>) -> Self {
        let form = Form::Bytes(identity.as_bytes().into(), identity.known_hash());
        Self::new(identity, form)
    }
}

impl<S: ConfirmingSuite> From<PublicIdentity<S>> for PeerKey {
    fn from(identity: PublicIdentity<S>) -> Self {
        Self::from(&identity)
    }
}

impl fmt::Debug for PeerKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PeerKey<{}>({})", self.suite(), self.fingerprint())
    }
}

/// Only a handshake that takes the stored hash, and does not compute it again, can fail on a wrong one.
#[test]
fn a_static_key_is_hashed_when_it_is_read_and_not_again() {
    use crate::{Identity, Initiator, Responder, suites};

    fn check<S: ConfirmingSuite>() {
        let rng = &mut latkex_testkit::rng(1);
        let [alice, bob] = [(); 2].map(|()| Identity::<S>::generate(rng));
        let read = PublicIdentity::<S>::from_bytes(bob.public().as_bytes()).unwrap();
        let known = read.known_hash();
        assert!(known.is_some() && known == bob.public().known_hash());
        for (hash, works) in [(known, true), (None, true), (Some([0; 32]), false)] {
            let peer = PeerKey::new(&read, Form::Bytes(read.as_bytes().into(), hash));
            let (initiator, first) =
                Initiator::start(&alice, &peer.typed().unwrap(), b"", rng).unwrap();
            let (_, second) = Responder::respond(&bob, alice.public(), b"", &first, rng).unwrap();
            assert_eq!(initiator.finish(&second).is_ok(), works);
        }
    }
    check::<suites::FsxyX25519FrodoKem976Aes>();
    check::<suites::FsxyX25519NewHope1024>();
}
