//! The short name of an identity.

use core::fmt;

use crate::prf::{Digest, Prf};

/// The hash of a suite's name and a static public key, by which a party is known. Shown in hex.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(pub(crate) Digest);

impl Fingerprint {
    /// The hash's bytes.
    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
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
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fingerprint({self})")
    }
}
