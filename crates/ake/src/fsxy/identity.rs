//! Static keys, with the hashes that spare a handshake from reading them again.

use alloc::sync::Arc;
use core::fmt;

use latkex_core::rand_core::CryptoRng;
use latkex_core::secret::SecretBuffer;
use latkex_core::{PublicKey, SecretKey};

use super::Suite;
use crate::Fingerprint;
use crate::prf::{DIGEST_SIZE, Prf, wiping};

/// A party's own long-term key. Clones share one copy, which is wiped when the last is dropped.
///
/// To store one, write out `secret_key().as_bytes()`. To load it, perhaps
/// [prepared](SecretKey::into_prepared) for faster handshakes:
///
/// ```
/// use latkex_ake::SecretKey;
/// use latkex_ake::fsxy::{Identity, X25519FrodoKem976Aes as Suite};
///
/// # let original = Identity::<Suite>::generate(&mut rand::rng());
/// # let stored = original.secret_key().as_bytes();
/// let identity = Identity::<Suite>::new(SecretKey::from_bytes(stored)?.into_prepared());
/// # assert_eq!(identity.public(), original.public());
/// # Ok::<(), latkex_core::Error>(())
/// ```
pub struct Identity<S: Suite> {
    secret: Arc<Secret<S>>,
    public: PublicIdentity<S>,
}

struct Secret<S: Suite> {
    key: SecretKey<S::Static>,
    digest: SecretBuffer,
}

impl<S: Suite> Identity<S> {
    /// A fresh identity.
    pub fn generate<R: CryptoRng + ?Sized>(rng: &mut R) -> Self {
        Self::new(SecretKey::generate(rng))
    }

    /// The identity with this static key, which must serve no other purpose: whoever learns what it
    /// decapsulates can pose as its owner.
    pub fn new(key: SecretKey<S::Static>) -> Self {
        let public = PublicIdentity::new(key.public_key().clone());
        let digest =
            wiping(|| Prf(S::NAME).expand("static-secret", &[key.as_bytes()], DIGEST_SIZE));
        Self {
            secret: Arc::new(Secret { key, digest }),
            public,
        }
    }

    /// What peers must get from a source that they trust.
    pub fn public(&self) -> &PublicIdentity<S> {
        &self.public
    }

    /// The static key, for storing it.
    pub fn secret_key(&self) -> &SecretKey<S::Static> {
        &self.secret.key
    }

    /// Stands for the secret key in the derivation of coins.
    pub(super) fn secret_digest(&self) -> &[u8] {
        &self.secret.digest
    }
}

/// A party's long-term public key and its fingerprint. Clones share one copy.
pub struct PublicIdentity<S: Suite> {
    key: Arc<PublicKey<S::Static>>,
    fingerprint: Fingerprint,
}

impl<S: Suite> PublicIdentity<S> {
    /// The identity with this static key, which may be [prepared](PublicKey::into_prepared).
    pub fn new(key: PublicKey<S::Static>) -> Self {
        let fingerprint = Fingerprint(Prf(S::NAME).digest("fingerprint", &[key.as_bytes()]));
        Self {
            key: Arc::new(key),
            fingerprint,
        }
    }

    /// The static key.
    pub fn public_key(&self) -> &PublicKey<S::Static> {
        &self.key
    }

    /// The name by which responders look this identity up.
    pub fn fingerprint(&self) -> &Fingerprint {
        &self.fingerprint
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
