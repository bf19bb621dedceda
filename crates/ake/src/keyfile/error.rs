//! Why a key file was refused.

use alloc::{format, string::String};

use const_oid::{ObjectIdentifier, db::DB};

use super::Kind;
use crate::KeyError;

/// Why a key file was refused. The functions on files wrap it in an `io::Error` of the kind
/// `InvalidData`, where `Error::of` finds it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file is empty, or all white space.
    #[error("the file is empty")]
    Empty,
    /// The file is larger than 1 MiB.
    #[error("the file is larger than 1 MiB, the limit for a key file")]
    TooLarge,
    /// The file is neither PEM nor DER.
    #[error("the file is neither PEM, with a -----BEGIN line, nor DER")]
    NotAKeyFile,
    /// The file is no X.509 certificate, or a damaged one.
    #[error("the file is no X.509 certificate, or is damaged")]
    NotACertificate,
    /// The file ends before its key does.
    #[error("the file is cut short: part of the key is missing")]
    Cut,
    /// The PEM or DER has this fault.
    #[error("{0}")]
    Malformed(&'static str),
    /// The key is encrypted with a password.
    #[error("the key is encrypted with a password: decrypt it first")]
    Encrypted,
    /// The PEM label or object identifier, given here, is not one of latkex's.
    #[error("the file holds {}, which latkex does not read", foreign(.0))]
    Unsupported(String),
    /// The file is in a version of latkex's own format that this release does not know.
    #[error("the file is in version {0} of latkex's format, and this release reads version 1")]
    UnknownVersion(u32),
    /// The key is of another scheme or kind.
    #[non_exhaustive]
    #[error("expected a {} of {}, got a {} of {}", expected.1, expected.0, found.1, found.0.escape_debug())]
    WrongKey {
        /// What was asked for.
        expected: (&'static str, Kind),
        /// What the file holds.
        found: (String, Kind),
    },
    /// The key, of this scheme and kind, is no identity of a suite that latkex runs channels on.
    #[error("the file holds a {kind} of {name}, which has no channel", kind = .1, name = .0.escape_debug())]
    NoChannel(String, Kind),
    /// The scheme refused the key. Any [`KeyError`] converts to this.
    #[error("{0}{hint}", hint = hint(.0))]
    Key(KeyError),
    /// BLISS refused the key.
    #[cfg(feature = "bliss")]
    #[error(transparent)]
    Bliss(#[from] latkex_bliss::Error),
    /// ML-DSA refused the key.
    #[error(transparent)]
    MlDsa(#[from] latkex_ml_dsa::Error),
}

fn foreign(name: &str) -> String {
    match ObjectIdentifier::new(name).map(|oid| DB.by_oid(&oid)) {
        Ok(Some(known)) => format!("a key of the algorithm {known} ({name})"),
        Ok(None) => format!("a key of the algorithm {name}"),
        Err(_) => format!("a PEM block labelled {name:?}"),
    }
}

fn hint(cause: &KeyError) -> &'static str {
    match cause {
        KeyError::Length { scheme, item, .. }
            if *item == "ciphertext" && scheme.contains("FrodoKEM") =>
        {
            " (older libraries call eFrodoKEM \"FrodoKEM\", and the two differ in this length)"
        }
        _ => "",
    }
}

impl From<KeyError> for Error {
    fn from(cause: KeyError) -> Self {
        Self::Key(cause)
    }
}

#[cfg(feature = "std")]
impl From<Error> for std::io::Error {
    fn from(cause: Error) -> Self {
        Self::new(std::io::ErrorKind::InvalidData, cause)
    }
}
