//! Who is at the other end.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use latkex_ake::channel::session::Session;

use crate::Fingerprint;

/// Who is at the other end of a [`Stream`](crate::Stream), and how they got there. It is displayed as
/// its name in quotes, if it has one, and its fingerprint.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Peer {
    /// The identity that the peer has proved.
    pub fingerprint: Fingerprint,
    /// Our [name](crate::PeerKey::name) for that identity. The peer has no say in it.
    pub name: Option<Arc<str>>,
    /// Which of our own identities it reached. When none shows an old one any more, that can go.
    pub own_identity: Fingerprint,
    /// The name of the suite.
    pub suite: &'static str,
    /// Its network address, which is not authenticated.
    pub address: SocketAddr,
    /// See [`latkex_ake::Session::channel_binding`].
    pub channel_binding: [u8; 32],
}

impl Peer {
    /// Whether it has this name.
    pub fn is_named(&self, name: &str) -> bool {
        self.name.as_deref() == Some(name)
    }

    /// A peer on loopback that has proved nothing, with zeros for its keys. Set any field that your
    /// test needs, and give it to a handler, for example by axum's `MockConnectInfo`.
    pub fn for_tests(name: &str) -> Self {
        Self {
            fingerprint: [0; 32].into(),
            name: Some(name.into()),
            own_identity: [0; 32].into(),
            suite: "none",
            address: (Ipv4Addr::LOCALHOST, 0).into(),
            channel_binding: [0; 32],
        }
    }

    pub(crate) fn of(session: &Session, name: Option<&str>, address: SocketAddr) -> Self {
        Self {
            fingerprint: session.peer,
            name: name.map(Into::into),
            own_identity: session.own_identity,
            suite: session.suite,
            address,
            channel_binding: session.channel_binding,
        }
    }
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "{name:?} {}", self.fingerprint),
            None => self.fingerprint.fmt(f),
        }
    }
}
