//! What a finished handshake gives.

use core::fmt;

use latkex_core::secret::SecretBuffer;

use crate::Fingerprint;
use crate::prf::{Digest, Prf};

/// A key shared with an authenticated peer. Wiped on drop.
pub struct Session {
    key: SecretBuffer<Digest>,
    peer: Fingerprint,
    channel_binding: Digest,
}

impl Session {
    /// Derives the caller's values from the handshake's secret, which itself stays inside.
    pub(crate) fn new(prf: Prf, secret: &Digest, peer: Fingerprint) -> Self {
        Self {
            key: SecretBuffer::copy_of(&[prf.digest("session-key", &[secret])]),
            peer,
            channel_binding: prf.digest("channel-binding", &[secret]),
        }
    }

    /// The key, which is the same on both sides. Derive one from it for each direction and use.
    pub fn key(&self) -> &[u8; 32] {
        &self.key[0]
    }

    /// Who else has the key.
    pub fn peer(&self) -> &Fingerprint {
        &self.peer
    }

    /// A value that both sides share and no other session has, for tying a token or an inner
    /// protocol to this session. Showing it reveals nothing about the key.
    pub fn channel_binding(&self) -> &[u8; 32] {
        &self.channel_binding
    }
}

impl zeroize::ZeroizeOnDrop for Session {}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("peer", &self.peer)
            .finish_non_exhaustive()
    }
}
