//! What a KEM's two parties end up with.

use core::fmt;

use latkex_simd::taint::declassified;

use crate::secret::{SecretBuffer, equal};

/// A KEM's result. Compared in constant time, and wiped on drop.
pub struct SharedSecret(pub(super) SecretBuffer);

impl SharedSecret {
    /// The secret's bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

impl PartialEq for SharedSecret {
    fn eq(&self, other: &Self) -> bool {
        // The caller asks for this one bit.
        declassified(equal(&self.0, &other.0))
    }
}

impl Eq for SharedSecret {}

impl zeroize::ZeroizeOnDrop for SharedSecret {}

impl fmt::Debug for SharedSecret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SharedSecret")
    }
}
