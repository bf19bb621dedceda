//! Why something was refused.

use core::fmt;

use crate::{KeyInfo, KeyKind};

/// Why a key, digest or signature was refused. The `signature` traits give it as their error's
/// source. Each `scheme` is the name of the set that was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A key or digest has the wrong length.
    #[non_exhaustive]
    Length {
        /// The set's name.
        scheme: &'static str,
        /// What the bytes were given as, such as `"public key"`.
        item: &'static str,
        /// The right length in bytes.
        expected: usize,
        /// The length given.
        actual: usize,
    },
    /// The key is of another set, or of the other kind.
    #[non_exhaustive]
    WrongKey {
        /// What was asked for.
        expected: KeyInfo,
        /// What was given.
        found: KeyInfo,
    },
    /// The bytes do not encode a key.
    #[non_exhaustive]
    MalformedKey {
        /// The set's name.
        scheme: &'static str,
        /// What the bytes were given as.
        kind: KeyKind,
        /// The fault, in words.
        reason: &'static str,
    },
    /// The signature is longer than any of its set.
    #[non_exhaustive]
    SignatureTooLong {
        /// The set's name.
        scheme: &'static str,
        /// The set's cap in bytes.
        limit: usize,
        /// The length given.
        actual: usize,
    },
    /// The bytes are not a signature under any key of the set.
    #[non_exhaustive]
    MalformedSignature {
        /// The set's name.
        scheme: &'static str,
        /// The fault, in words.
        reason: &'static str,
    },
    /// The signature is well formed, but not this key's for this message.
    InvalidSignature,
    /// The random number generator failed.
    Randomness,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Length {
                scheme,
                item,
                expected,
                actual,
            } => write!(f, "{scheme} {item} must be {expected} bytes, got {actual}"),
            Self::WrongKey { expected, found } => write!(f, "expected a {expected}, got a {found}"),
            Self::MalformedKey {
                scheme,
                kind,
                reason,
            } => write!(f, "not a {scheme} {kind}: {reason}"),
            Self::SignatureTooLong {
                scheme,
                limit,
                actual,
            } => write!(
                f,
                "{scheme} signature must be at most {limit} bytes, got {actual}"
            ),
            Self::MalformedSignature { scheme, reason } => {
                write!(f, "not a {scheme} signature: {reason}")
            }
            Self::InvalidSignature => f.write_str("the signature does not fit the message and key"),
            Self::Randomness => f.write_str("the random number generator failed"),
        }
    }
}

impl core::error::Error for Error {}

impl From<Error> for signature::Error {
    fn from(error: Error) -> Self {
        Self::from_source(error)
    }
}
