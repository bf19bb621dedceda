//! Why a configuration was refused.

use std::fmt;

/// Why a configuration was refused. Handshakes fail with rustls's own errors.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// The list of groups is empty.
    NoGroups,
    /// Two groups in the list, or one there and one in the provider, have the same code point.
    #[non_exhaustive]
    CodePointTaken {
        /// The code point.
        code_point: u16,
        /// The two groups' names.
        groups: [String; 2],
    },
    /// The provider has no TLS 1.3 cipher suite.
    NoTls13,
    /// rustls refused the configuration.
    Rustls(rustls::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoGroups => f.write_str("the list of key-exchange groups is empty"),
            Self::CodePointTaken {
                code_point,
                groups: [first, second],
            } => write!(
                f,
                "code point {code_point:#06X} is given to both {first} and {second}"
            ),
            Self::NoTls13 => {
                f.write_str("lattice groups need TLS 1.3, and the provider has no suite for it")
            }
            Self::Rustls(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

impl From<rustls::Error> for Error {
    fn from(error: rustls::Error) -> Self {
        Self::Rustls(error)
    }
}
