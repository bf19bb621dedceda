//! Why a channel did not open, or stopped.

use core::fmt;
use core::time::Duration;
#[cfg(feature = "std")]
use std::io;

/// Why a channel did not open, or stopped. The streams wrap it in an `io::Error` of the kind named
/// below, where `Error::of` finds it. The transport's own errors pass unchanged.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// This side ended the handshake. `PermissionDenied` for an unknown or unproved identity,
    /// `InvalidInput` for too long a context, and otherwise `InvalidData`.
    Handshake(crate::Error),
    /// The handshake outlasted this time limit. `TimedOut`.
    TimedOut(Duration),
    /// The responder hung up during the handshake; its own error says why. `ConnectionRefused`.
    Refused,
    /// The initiator hung up during the handshake. `ConnectionAborted`.
    Abandoned,
    /// The connection ended without the peer's close, so data may be missing. `UnexpectedEof`.
    Cut,
    /// A record was malformed, altered, replayed or out of order. `InvalidData`.
    BadRecord,
    /// A write came after this side's close, or after the transport failed a write. `BrokenPipe`.
    Closed,
    /// `finish` found data from the peer that has not been read. It still can be. `InvalidData`.
    Unread,
    /// `finish` found that the peer failed or left before it had read everything. `ConnectionReset`.
    Undelivered,
    /// `finish` outlasted this time limit, so the peer may or may not have read everything. `TimedOut`.
    Unconfirmed(Duration),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Handshake(cause) => return cause.fmt(f),
            Self::TimedOut(limit) => return write!(f, "the handshake took more than {limit:?}"),
            Self::Refused => {
                "the server hung up during the handshake: it may not know our identity, may have \
                 another suite, identity or context than we expect, or may be overloaded"
            }
            Self::Abandoned => {
                "the client hung up during the handshake: it may expect another identity or context"
            }
            Self::Cut => "the connection ended before the peer closed it, so data may be missing",
            Self::BadRecord => "a record was malformed, altered, replayed or out of order",
            Self::Closed => "the channel is closed for writing",
            Self::Unread => "the peer has sent data that has not been read",
            Self::Undelivered => "the peer failed or went away before it had taken all our data",
            Self::Unconfirmed(limit) => {
                return write!(f, "the peer did not end the connection within {limit:?}");
            }
        })
    }
}

impl core::error::Error for Error {}

impl From<crate::Error> for Error {
    fn from(cause: crate::Error) -> Self {
        Self::Handshake(cause)
    }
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
