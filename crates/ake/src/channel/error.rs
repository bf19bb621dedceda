//! Why a channel did not open, or stopped.

use core::time::Duration;
#[cfg(feature = "std")]
use std::io;

/// Why a channel did not open, or stopped. The streams wrap it in an `io::Error` of the kind named
/// below, where `Error::of` finds it. The transport's own errors pass unchanged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// This side ended the handshake. `PermissionDenied` for an unknown or unproved identity,
    /// `InvalidInput` for too long a context, and otherwise `InvalidData`.
    #[error(transparent)]
    Handshake(#[from] crate::Error),
    /// The handshake outlasted this time limit. `TimedOut`.
    #[error("the handshake took more than {0:?}")]
    TimedOut(Duration),
    /// The responder hung up during the handshake; its own error says why. `ConnectionRefused`.
    #[error(
        "the server hung up during the handshake: it may not know our identity, may have \
         another suite, identity or context than we expect, or may be overloaded"
    )]
    Refused,
    /// The initiator hung up during the handshake. `ConnectionAborted`.
    #[error("the client hung up during the handshake: it may expect another identity or context")]
    Abandoned,
    /// The connection ended without the peer's close, so data may be missing. `UnexpectedEof`.
    #[error("the connection ended before the peer closed it, so data may be missing")]
    Cut,
    /// A record was malformed, altered, replayed or out of order. `InvalidData`.
    #[error("a record was malformed, altered, replayed or out of order")]
    BadRecord,
    /// A write came after this side's close, or after the transport failed a write. `BrokenPipe`.
    #[error("the channel is closed for writing")]
    Closed,
    /// `finish` found data from the peer that has not been read. It still can be. `InvalidData`.
    #[error("the peer has sent data that has not been read")]
    Unread,
    /// `finish` found that the peer failed or left before it had read everything. `ConnectionReset`.
    #[error("the peer failed or went away before it had taken all our data")]
    Undelivered,
    /// `finish` outlasted this time limit, so the peer may or may not have read everything. `TimedOut`.
    #[error("the peer did not end the connection within {0:?}")]
    Unconfirmed(Duration),
}

#[cfg(feature = "std")]
impl Error {
    /// The cause inside a stream's error, unless that is the transport's own.
    pub fn of(error: &io::Error) -> Option<&Self> {
        error.get_ref()?.downcast_ref()
    }
}

#[cfg(feature = "std")]
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        use crate::Error::{AuthenticationFailed, ContextTooLong, OwnIdentity, UnknownPeer};
        let kind = match error {
            Error::Handshake(UnknownPeer(_) | OwnIdentity | AuthenticationFailed) => {
                io::ErrorKind::PermissionDenied
            }
            Error::Handshake(ContextTooLong { .. }) => io::ErrorKind::InvalidInput,
            Error::Handshake(_) | Error::BadRecord | Error::Unread => io::ErrorKind::InvalidData,
            Error::TimedOut(_) | Error::Unconfirmed(_) => io::ErrorKind::TimedOut,
            Error::Refused => io::ErrorKind::ConnectionRefused,
            Error::Abandoned => io::ErrorKind::ConnectionAborted,
            Error::Cut => io::ErrorKind::UnexpectedEof,
            Error::Closed => io::ErrorKind::BrokenPipe,
            Error::Undelivered => io::ErrorKind::ConnectionReset,
        };
        Self::new(kind, error)
    }
}
