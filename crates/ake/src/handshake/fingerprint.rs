//! The short name of an identity.

use core::fmt;
use core::str::FromStr;

use super::prf::{Digest, Prf};

/// The hash of a suite's name and a static public key, by which a party is known. It is shown and
/// parsed in hex, and `{:.8}` shows its first eight digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(pub(crate) Digest);

impl Fingerprint {
    /// The hash's bytes.
    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, InvalidFingerprint> {
        bytes.try_into().map(Self).or(Err(InvalidFingerprint))
    }

    pub(crate) fn of(name: &'static str, public_key: &[u8]) -> Self {
        Self(Prf(name).digest("fingerprint", &[public_key]))
    }

    /// The fingerprint at the start of a message, and the rest.
    pub(crate) fn split_off(message: &[u8]) -> (Self, &[u8]) {
        let (bytes, rest) = message.split_first_chunk().expect("the length was checked");
        (Self(*bytes), rest)
    }
}

impl From<[u8; 32]> for Fingerprint {
    fn from(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(base16ct::lower::encode_str(&self.0, &mut [0; 64]).or(Err(fmt::Error))?)
    }
}

impl FromStr for Fingerprint {
    type Err = InvalidFingerprint;

    fn from_str(text: &str) -> Result<Self, InvalidFingerprint> {
        Self::from_bytes(base16ct::mixed::decode(text, &mut [0; 32]).or(Err(InvalidFingerprint))?)
    }
}

#[cfg(feature = "serde")]
latkex_core::__impl_serde!([] Fingerprint, size_of::<Digest>());

/// Text that is not 64 hex digits, and so no [`Fingerprint`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a fingerprint must be 64 hex digits")]
#[non_exhaustive]
pub struct InvalidFingerprint;

impl fmt::Debug for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fingerprint({self})")
    }
}
