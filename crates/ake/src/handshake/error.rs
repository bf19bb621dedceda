//! Why a handshake ended without a key.

use alloc::string::String;
use core::fmt;
use core::ops::RangeInclusive;

use crate::Fingerprint;

/// Why a handshake ended without a key. Whatever depends on a secret is reported alike, as
/// [`AuthenticationFailed`](Self::AuthenticationFailed).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A message has the wrong length.
    #[non_exhaustive]
    Length {
        /// Which message, counting from 1.
        message: u8,
        /// The suite's least and greatest length for it, in bytes.
        expected: RangeInclusive<usize>,
        /// The length received.
        actual: usize,
    },
    /// The first message starts with this unknown version number.
    UnknownVersion(u8),
    /// The initiator uses another suite.
    #[non_exhaustive]
    WrongSuite {
        /// The responder's suite.
        expected: &'static str,
        /// The name received, with all but printable ASCII escaped.
        received: String,
    },
    /// The look-up has no identity with the fingerprint that the initiator claims.
    UnknownPeer(Fingerprint),
    /// The peer's identity is one's own, as in a reflected message.
    OwnIdentity,
    /// The context is longer than allowed.
    #[non_exhaustive]
    ContextTooLong {
        /// The most bytes allowed.
        limit: usize,
        /// The length given.
        actual: usize,
    },
    /// A key or ciphertext inside a message is malformed.
    Malformed(latkex_core::Error),
    /// The peer did not show that it has the same key.
    AuthenticationFailed,
    /// A key that was read outside any handshake is invalid. `?` makes this of a `KeyError`.
    Key(latkex_core::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Length { actual, .. } if other_protocol(*actual).is_some() => {
                let protocol = other_protocol(*actual).unwrap_or_default();
                write!(f, "the other end speaks {protocol}, and not latkex")
            }
            Self::Length {
                message,
                expected,
                actual,
            } => {
                write!(f, "handshake message {message} must be ")?;
                if expected.start() != expected.end() {
                    write!(f, "{} to ", expected.start())?;
                }
                write!(f, "{} bytes, got {actual}", expected.end())
            }
            Self::UnknownVersion(version) => {
                write!(f, "handshake message 1 has the unknown version {version}")
            }
            Self::WrongSuite { expected, received } => {
                write!(
                    f,
                    "the initiator uses the suite \"{received}\", not {expected}"
                )
            }
            Self::UnknownPeer(fingerprint) => write!(f, "unknown peer {fingerprint}"),
            Self::OwnIdentity => f.write_str("the peer's identity is our own"),
            Self::ContextTooLong { limit, actual } => {
                write!(f, "the context must be at most {limit} bytes, got {actual}")
            }
            Self::Malformed(cause) => write!(f, "malformed handshake message: {cause}"),
            Self::Key(cause) => write!(f, "invalid key: {cause}"),
            Self::AuthenticationFailed => f.write_str(
                "authentication failed: the peer has another identity or context, \
                 or a message was altered or replayed",
            ),
        }
    }
}

/// What the four bytes that a channel took for a length are the start of.
fn other_protocol(length: usize) -> Option<&'static str> {
    Some(match &u32::try_from(length).ok()?.to_be_bytes() {
        [0x15 | 0x16, 3, ..] => "TLS",
        b"SSH-" => "SSH",
        b"PROX" | b"\r\n\r\n" => "the PROXY protocol",
        b"GET " | b"HEAD" | b"POST" | b"PUT " | b"DELE" | b"PATC" | b"OPTI" | b"CONN" | b"PRI "
        | b"HTTP" => "HTTP",
        _ => return None,
    })
}

impl core::error::Error for Error {}

impl From<latkex_core::Error> for Error {
    fn from(cause: latkex_core::Error) -> Self {
        Self::Key(cause)
    }
}
