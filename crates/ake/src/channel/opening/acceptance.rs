//! Message 4. Without it, a client that only writes would never learn that it was refused.

use alloc::vec::Vec;

use latkex_core::secret::equal;
use latkex_simd::taint::declassified;

use super::steps::framed;
use crate::channel::PRF;
use crate::handshake::prf::{Digest, wiping};

/// With its length, by the server's sending key.
pub fn message(key: &Digest) -> Vec<u8> {
    framed(wiping(|| PRF.digest("accepted", &[key])).into())
}

/// Whether it is right, once all of it has come.
pub fn verdict([expected, received]: &[Vec<u8>; 2]) -> Option<bool> {
    // The peer sees whether the connection goes on.
    (received.len() == expected.len()).then(|| declassified(equal(expected, received)))
}
