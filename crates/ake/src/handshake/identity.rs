//! Static keys, with the hashes that spare a handshake from reading them again.

use alloc::sync::Arc;
use core::fmt;

use latkex_core::rand_core::CryptoRng;
use latkex_core::secret::SecretBuffer;

use super::prf::{DIGEST_SIZE, Prf, wiping};
use super::protocol::Protocol;
use crate::{Fingerprint, KeyError, Suite};

type SecretOf<S> = <<S as Suite>::Protocol as Protocol>::Secret;
type PublicOf<S> = <<S as Suite>::Protocol as Protocol>::Public;

/// A party's own long-term key, for one suite. Clones share one copy, which is wiped when the last
/// is dropped.
pub struct Identity<S: Suite> {
    secret: Arc<Secret<S>>,
    public: PublicIdentity<S>,
}

struct Secret<S: Suite> {
    key: SecretOf<S>,
    digest: SecretBuffer,
}

impl<S: Suite> Identity<S> {
    /// A fresh identity.
    pub fn generate<R: CryptoRng + ?Sized>(rng: &mut R) -> Self {
        wiping(|| Self::new(S::Protocol::generate(Prf(S::NAME), rng)))
    }

    /// Reads what [`as_bytes`](Self::as_bytes) gave. The key must serve no other purpose: whoever
    /// can make it decapsulate or sign can pose as its owner.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, KeyError> {
        wiping(|| S::Protocol::read_secret(Prf(S::NAME), bytes).map(Self::new))
    }

    /// The static secret key, which does not name its suite.
    pub fn as_bytes(&self) -> &[u8] {
        S::Protocol::secret_bytes(self.key())
    }

    /// What peers must get from a source that they trust.
    pub fn public(&self) -> &PublicIdentity<S> {
        &self.public
    }

    /// The same identity with a [prepared](crate::PublicKey::into_prepared) key, which makes FSXY
    /// faster at the cost in memory stated there.
    #[must_use]
    pub fn into_prepared(self) -> Self {
        wiping(|| S::Protocol::prepare_secret(self.key()).map(Self::new)).unwrap_or(self)
    }

    fn new(key: SecretOf<S>) -> Self {
        let public = PublicIdentity::new(S::Protocol::public(&key));
        let bytes = S::Protocol::secret_bytes(&key);
        let digest = Prf(S::NAME).expand("static-secret", &[bytes], DIGEST_SIZE);
        Self {
            secret: Arc::new(Secret { key, digest }),
            public,
        }
    }

    pub(crate) fn key(&self) -> &SecretOf<S> {
        &self.secret.key
    }

    /// Stands for the secret key in the derivation of coins.
    pub(crate) fn secret_digest(&self) -> &[u8] {
        &self.secret.digest
    }
}

/// A party's long-term public key and its fingerprint. Clones share one copy.
pub struct PublicIdentity<S: Suite> {
    key: Arc<PublicOf<S>>,
    fingerprint: Fingerprint,
}

impl<S: Suite> PublicIdentity<S> {
    /// The length of [`as_bytes`](Self::as_bytes).
    pub const SIZE: usize = S::Protocol::PUBLIC_KEY_SIZE;

    /// Reads what [`as_bytes`](Self::as_bytes) gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, KeyError> {
        S::Protocol::read_public(Prf(S::NAME), bytes).map(Self::new)
    }

    /// The static public key, which does not name its suite.
    pub fn as_bytes(&self) -> &[u8] {
        S::Protocol::public_bytes(&self.key)
    }

    /// The name by which responders look this identity up.
    pub fn fingerprint(&self) -> &Fingerprint {
        &self.fingerprint
    }

    /// As [`Identity::into_prepared`].
    #[must_use]
    pub fn into_prepared(self) -> Self {
        self.with_key(S::Protocol::prepare_public)
    }

    /// `change` gives another form of the same key, if it has one.
    pub(crate) fn with_key(mut self, change: fn(&PublicOf<S>) -> Option<PublicOf<S>>) -> Self {
        if let Some(key) = change(&self.key) {
            self.key = Arc::new(key);
        }
        self
    }

    fn new(key: PublicOf<S>) -> Self {
        Self {
            fingerprint: Fingerprint::of(S::NAME, S::Protocol::public_bytes(&key)),
            key: Arc::new(key),
        }
    }

    pub(crate) fn key(&self) -> &PublicOf<S> {
        &self.key
    }
}

impl<S: Suite> Clone for Identity<S> {
    fn clone(&self) -> Self {
        Self {
            secret: self.secret.clone(),
            public: self.public.clone(),
        }
    }
}

impl<S: Suite> Clone for PublicIdentity<S> {
    fn clone(&self) -> Self {
        Self {
            key: self.key.clone(),
            fingerprint: self.fingerprint,
        }
    }
}

impl<S: Suite> PartialEq for PublicIdentity<S> {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }
}

impl<S: Suite> Eq for PublicIdentity<S> {}

impl<S: Suite> fmt::Debug for Identity<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Identity<{}>({})", S::NAME, self.public.fingerprint)
    }
}

impl<S: Suite> fmt::Debug for PublicIdentity<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PublicIdentity<{}>({})", S::NAME, self.fingerprint)
    }
}
