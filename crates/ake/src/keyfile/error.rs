//! Why a key file was refused.

use alloc::string::String;
use core::fmt;

use const_oid::{ObjectIdentifier, db::DB};

use super::Kind;
use crate::KeyError;

/// Why a key file was refused. The functions on files wrap it in an `io::Error` of the kind
/// `InvalidData`, where `Error::of` finds it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The file is empty, or all white space.
    Empty,
    /// The file is larger than 1 MiB.
    TooLarge,
    /// The file is neither PEM nor DER.
    NotAKeyFile,
    /// The file ends before its key does.
    Cut,
    /// The PEM or DER has this fault.
    Malformed(&'static str),
    /// The key is encrypted with a password.
    Encrypted,
    /// The PEM label or object identifier, given here, is not one of latkex's.
    Unsupported(String),
    /// The file is in a version of latkex's own format that this release does not know.
    UnknownVersion(u32),
    /// The key is of another scheme or kind.
    #[non_exhaustive]
    WrongKey {
        /// What was asked for.
        expected: (&'static str, Kind),
        /// What the file holds.
        found: (String, Kind),
    },
    /// The scheme refused the key. Any [`KeyError`] converts to this.
    Key(KeyError),
    /// BLISS refused the key.
    #[cfg(feature = "bliss")]
    Bliss(latkex_bliss::Error),
    /// ML-DSA refused the key.
    MlDsa(latkex_ml_dsa::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => f.write_str("the file is empty"),
            Self::TooLarge => {
                f.write_str("the file is larger than 1 MiB, the limit for a key file")
            }
            Self::NotAKeyFile => {
                f.write_str("the file is neither PEM, with a -----BEGIN line, nor DER")
            }
            Self::Cut => f.write_str("the file is cut short: part of the key is missing"),
            Self::Malformed(fault) => f.write_str(fault),
            Self::Encrypted => {
                f.write_str("the key is encrypted with a password: decrypt it first")
            }
            Self::Unsupported(name) => {
                match ObjectIdentifier::new(name).map(|oid| DB.by_oid(&oid)) {
                    Ok(Some(known)) => {
                        write!(f, "the file holds a key of the algorithm {known} ({name})")
                    }
                    Ok(None) => write!(f, "the file holds a key of the algorithm {name}"),
                    Err(_) => write!(f, "the file holds a PEM block labelled {name:?}"),
                }?;
                f.write_str(", which latkex does not read")
            }
            Self::UnknownVersion(version) => write!(
                f,
                "the file is in version {version} of latkex's format, and this release reads version 1"
            ),
            Self::WrongKey { expected, found } => write!(
                f,
                "expected a {} of {}, got a {} of {}",
                expected.1,
                expected.0,
                found.1,
                found.0.escape_debug()
            ),
            Self::Key(
                cause @ KeyError::Length {
                    scheme,
                    item: "ciphertext",
                    ..
                },
            ) if scheme.contains("FrodoKEM") => {
                write!(
                    f,
                    "{cause} (older libraries call eFrodoKEM \"FrodoKEM\", and the two differ in this length)"
                )
            }
            Self::Key(cause) => cause.fmt(f),
            #[cfg(feature = "bliss")]
            Self::Bliss(cause) => cause.fmt(f),
            Self::MlDsa(cause) => cause.fmt(f),
        }
    }
}

impl core::error::Error for Error {}

impl From<KeyError> for Error {
    fn from(cause: KeyError) -> Self {
        Self::Key(cause)
    }
}

impl From<latkex_ml_dsa::Error> for Error {
    fn from(cause: latkex_ml_dsa::Error) -> Self {
        Self::MlDsa(cause)
    }
}

#[cfg(feature = "bliss")]
impl From<latkex_bliss::Error> for Error {
    fn from(cause: latkex_bliss::Error) -> Self {
        Self::Bliss(cause)
    }
}
