//! The secret key that may be reused.

use alloc::sync::Arc;
use core::fmt;

use latkex_simd::taint::declassify;
use rand_core::CryptoRng;
use subtle::Choice;

use super::{CcaKem, EphemeralSecret, PublicKey, SharedSecret, hazmat};
use crate::Error;
use crate::secret::SecretBuffer;
use crate::secret::wipe_stack_after;

/// A reusable secret key, with its public key. Only CCA-secure KEMs have one. Wiped on drop.
///
/// # Coming from `ml-kem`
///
/// This key and its [`PublicKey`] implement RustCrypto's `kem` traits, so generic code works as it
/// is. Where the type is known, Rust picks the methods of the same names on this page, so name the
/// trait: `Encapsulate::encapsulate(&public)`, and `Decapsulate::decapsulate(&secret, &ciphertext)`.
/// `encapsulate_with_rng` needs no change.
///
/// `kem` gives `FromSeed` only to a key that is stored as its seed, and Rust allows no second
/// implementation. This one may be stored in a longer form, so call [`from_seed`](Self::from_seed).
pub struct SecretKey<K: CcaKem> {
    secret: EphemeralSecret<K>,
    /// Apart from the public key, whose clones go to others.
    expanded: Option<Arc<K::Prepared>>,
    public: PublicKey<K>,
}

impl<K: CcaKem> SecretKey<K> {
    /// The bytes that [`from_seed`](Self::from_seed) takes.
    pub const SEED_SIZE: usize = K::SEED_SIZE;

    /// A fresh key.
    pub fn generate<R: CryptoRng + ?Sized>(rng: &mut R) -> Self {
        Self::from_pair(EphemeralSecret::generate(rng))
    }

    /// The key that [`generate`](Self::generate) makes when its generator gives `seed`, which must
    /// be uniformly random and kept as secret as the key.
    pub fn from_seed(seed: &[u8]) -> Result<Self, Error> {
        hazmat::generate(seed).map(Self::from_pair)
    }

    /// Reads the standard's encoding, and tries the key once, so that a damaged one is refused now
    /// and not blamed on a peer later. Only damage to the secret for rejections goes unseen, and to a
    /// key that is a bare seed, as ML-KEM's is.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        // The operations inside wipe what lies deeper.
        wipe_stack_after(4 << 10, || Self::read_and_try(bytes))
    }

    fn read_and_try(bytes: &[u8]) -> Result<Self, Error> {
        let secret = hazmat::import_secret(bytes)?;
        let mut public = alloc::vec![0; K::PUBLIC_KEY_SIZE];
        wipe_stack_after(K::STACK_DEPTH, || K::raw_public_key(bytes, &mut public));
        // This part of a secret key is the public one.
        declassify(&public[..]);
        K::check_public_key(&public)?;
        let key = Self::from_pair((secret, PublicKey::new(public)));

        let (ciphertext, sent) = key.public.encapsulate_with(&alloc::vec![0; K::COINS_SIZE]);
        if key.decapsulate(&ciphertext)? != sent {
            return Err(Error::InconsistentSecretKey { scheme: K::NAME });
        }
        Ok(key)
    }

    /// The standard's encoding, to be kept secret.
    pub fn as_bytes(&self) -> &[u8] {
        self.secret.bytes()
    }

    /// The key to give to others.
    pub fn public_key(&self) -> &PublicKey<K> {
        &self.public
    }

    /// The shared secret in `ciphertext`. Only a wrong length, or a point that is not on P-384, is an
    /// error. Any other altered ciphertext gives a pseudorandom secret that its sender cannot know (implicit rejection).
    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.secret.decapsulate_with(self.prepared(), ciphertext)
    }

    /// The same key, made faster at the memory cost that [`PublicKey::into_prepared`] states.
    #[must_use]
    pub fn into_prepared(self) -> Self {
        Self {
            public: self.public.into_prepared(),
            ..self
        }
    }

    pub(super) fn recognise(&self, ciphertext: &[u8]) -> Result<(SharedSecret, Choice), Error> {
        (self.secret).open(K::raw_recognise, self.prepared(), ciphertext)
    }

    pub(super) fn from_pair((secret, public): (EphemeralSecret<K>, PublicKey<K>)) -> Self {
        let expand = || K::raw_expand_secret(secret.bytes()).map(Arc::new);
        let expanded = wipe_stack_after(K::STACK_DEPTH, expand);
        Self {
            secret,
            expanded,
            public,
        }
    }

    pub(super) fn prepared(&self) -> Option<&K::Prepared> {
        self.expanded.as_deref().or(self.public.prepared())
    }
}

impl<K: CcaKem> Clone for SecretKey<K> {
    fn clone(&self) -> Self {
        Self {
            secret: EphemeralSecret::new(SecretBuffer::copy_of(self.as_bytes())),
            expanded: self.expanded.clone(),
            public: self.public.clone(),
        }
    }
}

impl<K: CcaKem> zeroize::ZeroizeOnDrop for SecretKey<K> {}

impl<K: CcaKem> fmt::Debug for SecretKey<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SecretKey<{}>", K::NAME)
    }
}
