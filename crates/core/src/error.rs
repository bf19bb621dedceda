//! Why bytes were refused.

use core::fmt;

/// Why a key, ciphertext or seed was refused. It never depends on a secret of the receiver's: a
/// CCA-secure KEM answers a forged but well-formed ciphertext with a useless shared secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The bytes have the wrong length.
    #[non_exhaustive]
    Length {
        /// The scheme's name.
        scheme: &'static str,
        /// What the bytes were given as, such as `"public key"`.
        item: &'static str,
        /// The scheme's length in bytes.
        expected: usize,
        /// The length given.
        actual: usize,
    },
    /// A coefficient is not below the modulus.
    CoefficientOutOfRange {
        /// The scheme's name.
        scheme: &'static str,
        /// What the bytes were given as.
        item: &'static str,
    },
    /// The bytes have the right length, but are not what the scheme writes.
    InvalidEncoding {
        /// The scheme's name.
        scheme: &'static str,
        /// What the bytes were given as.
        item: &'static str,
    },
    /// A secret key fails to decapsulate what is sent to the public key inside it.
    InconsistentSecretKey {
        /// The scheme's name.
        scheme: &'static str,
    },
    /// An identity's X25519 half is a point of low order, which would authenticate nobody.
    LowOrderPoint {
        /// The scheme's name.
        scheme: &'static str,
    },
    /// A hybrid's P-384 half is not an uncompressed point on that curve.
    NotOnCurve {
        /// The scheme's name.
        scheme: &'static str,
        /// What the bytes were given as.
        item: &'static str,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Length {
                scheme,
                item,
                expected,
                actual,
            } => {
                write!(f, "{scheme} {item} must be {expected} bytes, got {actual}")
            }
            Self::CoefficientOutOfRange { scheme, item } => {
                write!(
                    f,
                    "{scheme} {item} has a coefficient that is not below the modulus"
                )
            }
            Self::InvalidEncoding { scheme, item } => {
                write!(
                    f,
                    "{scheme} {item} is damaged, or belongs to another scheme"
                )
            }
            Self::InconsistentSecretKey { scheme } => {
                write!(
                    f,
                    "{scheme} secret key is damaged: it does not fit its own public key"
                )
            }
            Self::NotOnCurve { scheme, item } => {
                write!(f, "{scheme} {item} has a point that is not on the curve")
            }
            Self::LowOrderPoint { scheme } => {
                write!(
                    f,
                    "{scheme} identity is damaged or forged: its X25519 point has a low order"
                )
            }
        }
    }
}

impl core::error::Error for Error {}
