//! Why a configuration was refused.

/// Why a configuration was refused. Handshakes fail with rustls's own errors.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The list of groups is empty.
    #[error("the list of key-exchange groups is empty")]
    NoGroups,
    /// Two groups in the list, or one there and one in the provider, have the same code point.
    #[non_exhaustive]
    #[error("code point {code_point:#06X} is given to both {} and {}", groups[0], groups[1])]
    CodePointTaken {
        /// The code point.
        code_point: u16,
        /// The two groups' names.
        groups: [String; 2],
    },
    /// The provider has no TLS 1.3 cipher suite.
    #[error("lattice groups need TLS 1.3, and the provider has no suite for it")]
    NoTls13,
    /// rustls refused the configuration.
    #[error(transparent)]
    Rustls(#[from] rustls::Error),
}
