//! Why a handshake ended without a key.

use alloc::{format, string::String};
use core::ops::RangeInclusive;

use crate::Fingerprint;

/// Why a handshake ended without a key. Whatever depends on a secret is reported alike, as
/// [`AuthenticationFailed`](Self::AuthenticationFailed).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A message has the wrong length.
    #[non_exhaustive]
    #[error("{}", wrong_length(*message, expected, *actual))]
    Length {
        /// Which message, counting from 1.
        message: u8,
        /// The suite's least and greatest length for it, in bytes.
        expected: RangeInclusive<usize>,
        /// The length received.
        actual: usize,
    },
    /// The first message starts with this unknown version number.
    #[error("handshake message 1 has the unknown version {0}")]
    UnknownVersion(u8),
    /// The initiator uses another suite.
    #[non_exhaustive]
    #[error("the initiator uses the suite \"{received}\", not {expected}")]
    WrongSuite {
        /// The responder's suite.
        expected: &'static str,
        /// The name received, with all but printable ASCII escaped.
        received: String,
    },
    /// The look-up has no identity with the fingerprint that the initiator claims.
    #[error("unknown peer {0}")]
    UnknownPeer(Fingerprint),
    /// The peer's identity is one's own, as in a reflected message.
    #[error("the peer's identity is our own")]
    OwnIdentity,
    /// The context is longer than allowed.
    #[non_exhaustive]
    #[error("the context must be at most {limit} bytes, got {actual}")]
    ContextTooLong {
        /// The most bytes allowed.
        limit: usize,
        /// The length given.
        actual: usize,
    },
    /// A key or ciphertext inside a message is malformed.
    #[error("malformed handshake message: {0}")]
    Malformed(latkex_core::Error),
    /// The peer did not show that it has the same key.
    #[error(
        "authentication failed: the peer has another identity or context, or a message was altered or replayed"
    )]
    AuthenticationFailed,
    /// A key that was read outside any handshake is invalid. `?` makes this of a `KeyError`.
    #[error("invalid key: {0}")]
    Key(latkex_core::Error),
}

fn wrong_length(message: u8, expected: &RangeInclusive<usize>, actual: usize) -> String {
    let rule = format!("handshake message {message} must be");
    let (least, most) = (expected.start(), expected.end());
    match other_protocol(actual) {
        Some(protocol) => format!("the other end speaks {protocol}, and not latkex"),
        None if least == most => format!("{rule} {most} bytes, got {actual}"),
        None => format!("{rule} {least} to {most} bytes, got {actual}"),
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

impl From<latkex_core::Error> for Error {
    fn from(cause: latkex_core::Error) -> Self {
        Self::Key(cause)
    }
}
