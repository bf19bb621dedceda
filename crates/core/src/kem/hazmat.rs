//! Explicit coins, secret bytes and borrowed secrets: for known-answer tests, transforms and new
//! schemes.
//!
//! **Nothing here stops a one-use secret from being reused**, which gives it away. Seeds and coins
//! must be uniformly random, secret, and used once.

use alloc::vec::Vec;

use latkex_simd::keccak::Lanes;
use latkex_simd::taint::declassify;
use subtle::Choice;

use super::side_by_side::KeyHash;
use super::{CcaKem, EphemeralSecret, Kem, PublicKey, SecretKey, SharedSecret};
use crate::Error;
use crate::secret::SecretBuffer;

/// What a scheme implements: deterministic functions on the standard's bytes.
///
/// Callers use the key types or this module's functions, which check every length and run the
/// `check_` methods first. The methods may therefore panic on a slice of the wrong length.
pub trait RawKem: Sized + 'static {
    /// The bytes in a secret key.
    const SECRET_KEY_SIZE: usize;
    /// The random bytes that key generation takes.
    const SEED_SIZE: usize;
    /// The number of equal requests in which the seed is drawn. NIST's test generator gives other
    /// bytes when requests are merged.
    const SEED_DRAWS: usize = 1;
    /// The random bytes that encapsulation takes.
    const COINS_SIZE: usize;
    /// Whether the shared secret is a hash of the whole ciphertext, among other things.
    const HASHES_CIPHERTEXT: bool = false;

    /// Whether [`raw_recognise`](Self::raw_recognise) is implemented. Only then can a server hold
    /// several of this KEM's identities on one port.
    const RECOGNISES_CIPHERTEXTS: bool = false;

    /// Whether an operation takes a third of a millisecond at most on a vector backend.
    #[doc(hidden)]
    const IS_QUICK: bool = false;

    /// The bytes of stack that are wiped after an operation: all that an optimised build uses. Any
    /// depth is honoured, so the thread must have that much, and unoptimised up to 400 KiB more.
    const STACK_DEPTH: usize = 32 << 10;
    /// The same for decapsulation, which is far shallower where it does not encrypt again.
    const DECAPSULATION_STACK_DEPTH: usize = Self::STACK_DEPTH;

    /// Work on a public key that can be done once for many operations.
    type Prepared: Send + Sync;

    /// Writes a key pair.
    fn raw_generate(seed: &[u8], public: &mut [u8], secret: &mut [u8]);

    /// Does the work that `prepared` saves below.
    fn raw_prepare(public: &[u8]) -> Self::Prepared;

    /// Writes a ciphertext and its shared secret.
    fn raw_encapsulate(
        public: &[u8],
        prepared: Option<&Self::Prepared>,
        coins: &[u8],
        ciphertext: &mut [u8],
        shared: &mut [u8],
    );

    /// Writes the shared secret of a ciphertext.
    fn raw_decapsulate(
        secret: &[u8],
        prepared: Option<&Self::Prepared>,
        ciphertext: &[u8],
        shared: &mut [u8],
    );

    /// As [`raw_decapsulate`](Self::raw_decapsulate), and tells in constant time whether the ciphertext
    /// was made for this key, as a KEM that encrypts again knows anyway. By default it says no.
    fn raw_recognise(
        secret: &[u8],
        prepared: Option<&Self::Prepared>,
        ciphertext: &[u8],
        shared: &mut [u8],
    ) -> Choice {
        Self::raw_decapsulate(secret, prepared, ciphertext, shared);
        Choice::from(0)
    }

    /// Refuses a malformed public key of the right length.
    fn check_public_key(_public: &[u8]) -> Result<(), Error> {
        Ok(())
    }

    /// Refuses a malformed ciphertext of the right length. It must not depend on a secret.
    fn check_ciphertext(_ciphertext: &[u8]) -> Result<(), Error> {
        Ok(())
    }

    /// Refuses a well-formed public key that would not authenticate its owner.
    #[doc(hidden)]
    fn check_identity(_public: &[u8]) -> Result<(), Error> {
        Ok(())
    }

    /// For a secret key that is stored as a seed: what a reusable key keeps, so as not to expand that
    /// for each ciphertext. Decapsulation gets it as `prepared`. It must wipe itself on drop.
    #[doc(hidden)]
    fn raw_expand_secret(_secret: &[u8]) -> Option<Self::Prepared> {
        None
    }

    // A scheme with long hashes gives these too, so that a handshake can run its operations side by
    // side. They may change in any release.

    /// It may keep what [`raw_expand_secret`](Self::raw_expand_secret) would give.
    #[doc(hidden)]
    fn raw_generate_in(
        _: &Lanes,
        seed: &[u8],
        public: &mut [u8],
        secret: &mut [u8],
    ) -> impl Future<Output = Option<Self::Prepared>> {
        async {
            Self::raw_generate(seed, public, secret);
            None
        }
    }

    #[doc(hidden)]
    fn raw_hash_key_in(_: &Lanes, _public: &[u8]) -> impl Future<Output = Option<KeyHash>> {
        async { None }
    }

    #[doc(hidden)]
    fn raw_encapsulate_in(
        _: &Lanes,
        public: &[u8],
        prepared: Option<&Self::Prepared>,
        _: Option<&KeyHash>,
        coins: &[u8],
        ciphertext: &mut [u8],
        shared: &mut [u8],
    ) -> impl Future<Output = ()> {
        async move { Self::raw_encapsulate(public, prepared, coins, ciphertext, shared) }
    }

    #[doc(hidden)]
    fn raw_recognise_in(
        _: &Lanes,
        secret: &[u8],
        prepared: Option<&Self::Prepared>,
        ciphertext: &[u8],
        shared: &mut [u8],
    ) -> impl Future<Output = Choice> {
        async move { Self::raw_recognise(secret, prepared, ciphertext, shared) }
    }
}

/// The stack that the deepest of `K`'s operations uses.
#[doc(hidden)]
pub const fn greatest_depth<K: RawKem>() -> usize {
    if K::STACK_DEPTH > K::DECAPSULATION_STACK_DEPTH {
        K::STACK_DEPTH
    } else {
        K::DECAPSULATION_STACK_DEPTH
    }
}

/// The key pair that `seed` determines.
pub fn generate<K: Kem>(seed: &[u8]) -> Result<(EphemeralSecret<K>, PublicKey<K>), Error> {
    check_length(K::NAME, "seed", K::SEED_SIZE, seed)?;
    Ok(generate_with(|public, secret| {
        K::raw_generate(seed, public, secret)
    }))
}

/// The key pair that `write` puts in its arguments, the public and the secret key's bytes.
pub fn generate_with<K: Kem>(
    write: impl FnOnce(&mut [u8], &mut [u8]),
) -> (EphemeralSecret<K>, PublicKey<K>) {
    let mut public = alloc::vec![0; K::PUBLIC_KEY_SIZE];
    let mut secret = SecretBuffer::zeroed(K::SECRET_KEY_SIZE);
    crate::secret::wipe_stack_after(K::STACK_DEPTH, || write(&mut public, &mut secret));
    // A public key is there to be published.
    declassify(&public[..]);
    (EphemeralSecret::new(secret), PublicKey::new(public))
}

/// The ciphertext and shared secret that `coins` determine.
pub fn encapsulate<K: Kem>(
    public: &PublicKey<K>,
    coins: &[u8],
) -> Result<(Vec<u8>, SharedSecret), Error> {
    check_length(K::NAME, "coins", K::COINS_SIZE, coins)?;
    Ok(public.encapsulate_with(coins))
}

/// Decapsulates without consuming the secret.
pub fn decapsulate<K: Kem>(
    secret: &EphemeralSecret<K>,
    ciphertext: &[u8],
) -> Result<SharedSecret, Error> {
    secret.decapsulate_with(None, ciphertext)
}

/// Decapsulates, and tells whether `ciphertext` was made for this key, if `K`
/// [can](RawKem::RECOGNISES_CIPHERTEXTS). **Keep the answer secret**, as implicit rejection does.
#[doc(hidden)]
pub fn recognise<K: CcaKem>(
    key: &SecretKey<K>,
    ciphertext: &[u8],
) -> Result<(SharedSecret, Choice), Error> {
    key.recognise(ciphertext)
}

/// A one-use secret's bytes.
pub fn export_secret<K: Kem>(secret: &EphemeralSecret<K>) -> &[u8] {
    secret.bytes()
}

/// A one-use secret from its bytes.
pub fn import_secret<K: Kem>(bytes: &[u8]) -> Result<EphemeralSecret<K>, Error> {
    check_length(K::NAME, "secret key", K::SECRET_KEY_SIZE, bytes)?;
    Ok(EphemeralSecret::new(SecretBuffer::copy_of(bytes)))
}

pub(super) fn check_ciphertext<K: Kem>(ciphertext: &[u8]) -> Result<(), Error> {
    check_length(K::NAME, "ciphertext", K::CIPHERTEXT_SIZE, ciphertext)?;
    K::check_ciphertext(ciphertext)
}

/// An [`Error::Length`] unless `bytes`, given as the `scheme`'s `item`, has the `expected` length.
pub fn check_length(
    scheme: &'static str,
    item: &'static str,
    expected: usize,
    bytes: &[u8],
) -> Result<(), Error> {
    if bytes.len() == expected {
        return Ok(());
    }
    Err(Error::Length {
        scheme,
        item,
        expected,
        actual: bytes.len(),
    })
}
