//! KEM operations that share their Keccak permutations, as [`Lanes`] explains. It is for latkex's
//! handshakes, and **may change in any release**.
//!
//! These functions leave the stack to [`run`]. Seeds and coins must have their scheme's lengths.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;

use latkex_simd::keccak::Lanes;
use latkex_simd::taint::declassify;
use subtle::Choice;

use super::{CcaKem, EphemeralSecret, Kem, PublicKey, SecretKey, SharedSecret, hazmat};
use crate::Error;
use crate::secret::{SecretBuffer, wipe_stack_after};

/// A public key's hash, for a KEM whose encapsulation starts with one. It may leave bytes unused.
pub type KeyHash = [u8; 32];

/// The lanes, and the operations that are paused, lie on the stack above the one that runs.
const PAUSED_DEPTH: usize = 8 << 10;

/// Runs operations of `K` and `T`, and wipes the stack that they have used.
pub fn run<K: Kem, T: Kem, R>(work: impl AsyncFnOnce(&Lanes) -> R) -> R {
    wiping::<K, T, _>(|| Lanes::run(work))
}

pub(super) fn wiping<K: Kem, T: Kem, R>(work: impl FnOnce() -> R) -> R {
    // A constant, so that `.ci/stack-depths` can read it.
    let depth = const {
        let (k, t) = (hazmat::greatest_depth::<K>(), hazmat::greatest_depth::<T>());
        if k > t { k } else { t }
    };
    wipe_stack_after(PAUSED_DEPTH + depth, work)
}

/// A one-use secret, and its expanded form if it is stored as a seed.
#[expect(missing_debug_implementations, reason = "it holds secrets")]
pub struct OneUse<K: Kem>(EphemeralSecret<K>, Option<Box<K::Prepared>>);

/// As [`hazmat::generate`].
pub async fn generate<K: Kem>(lanes: &Lanes, seed: &[u8]) -> (OneUse<K>, PublicKey<K>) {
    let mut public = vec![0; K::PUBLIC_KEY_SIZE];
    let mut secret = SecretBuffer::zeroed(K::SECRET_KEY_SIZE);
    let expanded = K::raw_generate_in(lanes, seed, &mut public, &mut secret).await;
    // A public key is there to be published.
    declassify(&public[..]);
    let secret = OneUse(EphemeralSecret::new(secret), expanded.map(Box::new));
    (secret, PublicKey::new(public))
}

/// The key with its hash, which then need not be computed for each encapsulation.
pub async fn hashed<K: Kem>(lanes: &Lanes, key: PublicKey<K>) -> PublicKey<K> {
    let hash = K::raw_hash_key_in(lanes, key.as_bytes()).await;
    key.with_hash(hash)
}

/// As [`hazmat::encapsulate`].
pub async fn encapsulate<K: Kem>(
    lanes: &Lanes,
    key: &PublicKey<K>,
    coins: &[u8],
) -> (Vec<u8>, SharedSecret) {
    let mut ciphertext = vec![0; K::CIPHERTEXT_SIZE];
    let mut shared = SecretBuffer::zeroed(K::SHARED_SECRET_SIZE);
    let (public, prepared, hash) = (key.as_bytes(), key.prepared(), key.known_hash());
    K::raw_encapsulate_in(
        lanes,
        public,
        prepared,
        hash,
        coins,
        &mut ciphertext,
        &mut shared,
    )
    .await;
    // The ciphertext is sent.
    declassify(&ciphertext[..]);
    (ciphertext, SharedSecret(shared))
}

/// As [`EphemeralSecret::decapsulate`].
pub async fn decapsulate<K: Kem>(
    lanes: &Lanes,
    OneUse(secret, expanded): OneUse<K>,
    ciphertext: &[u8],
) -> Result<SharedSecret, Error> {
    Ok(
        open::<K>(lanes, secret.bytes(), expanded.as_deref(), ciphertext)
            .await?
            .0,
    )
}

/// As [`hazmat::recognise`].
pub fn recognise<K: CcaKem>(
    lanes: &Lanes,
    key: &SecretKey<K>,
    ciphertext: &[u8],
) -> impl Future<Output = Result<(SharedSecret, Choice), Error>> {
    open::<K>(lanes, key.as_bytes(), key.prepared(), ciphertext)
}

async fn open<K: Kem>(
    lanes: &Lanes,
    secret: &[u8],
    prepared: Option<&K::Prepared>,
    ciphertext: &[u8],
) -> Result<(SharedSecret, Choice), Error> {
    hazmat::check_ciphertext::<K>(ciphertext)?;
    let mut shared = SecretBuffer::zeroed(K::SHARED_SECRET_SIZE);
    let is_ours = K::raw_recognise_in(lanes, secret, prepared, ciphertext, &mut shared).await;
    Ok((SharedSecret(shared), is_ours))
}
