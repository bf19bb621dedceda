//! Many operations in one call. They run in groups as wide as the [`Lanes`].
//!
//! Each group writes into results that were made beforehand. A value that is built amid secrets could
//! carry some to the heap in its padding.

use alloc::vec;
use alloc::vec::Vec;

use latkex_simd::keccak::Lanes;
use latkex_simd::taint::declassify;
use rand_core::CryptoRng;

use super::side_by_side::wiping;
use super::{CcaKem, Kem, PublicKey, SecretKey, SharedSecret, hazmat};
use crate::Error;
use crate::secret::SecretBuffer;

/// From this many ciphertexts on, preparing a key for one call costs less than it saves.
const WORTH_PREPARING: usize = 16;

impl<K: Kem> PublicKey<K> {
    /// [`encapsulate`](Self::encapsulate) for each of `keys` in turn, with the same bytes from the same
    /// generator. FrodoKEM's operations share their hashing, which makes each faster. Beside its
    /// results, a batch of any size takes the memory of at most eight operations.
    pub fn encapsulate_batch<'a, R: CryptoRng + ?Sized>(
        keys: impl IntoIterator<Item = &'a Self>,
        rng: &mut R,
    ) -> Vec<(Vec<u8>, SharedSecret)> {
        keep_freed_memory();
        let (mut keys, mut results) = (keys.into_iter().peekable(), Vec::new());
        while keys.peek().is_some() {
            let draw = |key| {
                let mut coins = SecretBuffer::zeroed(K::COINS_SIZE);
                rng.fill_bytes(&mut coins);
                (key, coins)
            };
            let group = Vec::from_iter(keys.by_ref().take(Lanes::batch_width()).map(draw));
            let (done, blank) = (results.len(), || {
                (vec![0; K::CIPHERTEXT_SIZE], blank::<K>())
            });
            results.resize_with(done + group.len(), blank);
            encapsulate_group(&group, &mut results[done..]);
        }
        results
    }
}

fn encapsulate_group<K: Kem>(
    group: &[(&PublicKey<K>, SecretBuffer)],
    results: &mut [(Vec<u8>, SharedSecret)],
) {
    wiping::<K, K, _>(|| {
        let jobs = group.iter().zip(results);
        Lanes::run_each(jobs, async |lanes, ((key, coins), (sent, shared))| {
            let (public, prepared, hash) = (key.as_bytes(), key.prepared(), key.known_hash());
            K::raw_encapsulate_in(lanes, public, prepared, hash, coins, sent, &mut shared.0).await;
            // The ciphertext is sent.
            declassify(&sent[..]);
        });
    });
}

impl<K: CcaKem> SecretKey<K> {
    /// [`decapsulate`](Self::decapsulate) for each of `ciphertexts`, so a malformed one fails only
    /// itself. FrodoKEM's operations share their hashing and their reading of the key, which makes each
    /// faster. Beside its results, a batch of any size takes the memory of at most eight operations.
    /// One of 16 or more also [prepares](Self::into_prepared) the key for the call, if it is not prepared.
    pub fn decapsulate_batch(
        &self,
        ciphertexts: &[impl AsRef<[u8]>],
    ) -> Vec<Result<SharedSecret, Error>> {
        let whole = (ciphertexts.iter()).filter(|it| it.as_ref().len() == K::CIPHERTEXT_SIZE);
        if self.prepared().is_none() && whole.count() >= WORTH_PREPARING {
            return self.clone().into_prepared().decapsulate_batch(ciphertexts);
        }
        keep_freed_memory();
        let mut results = Vec::with_capacity(ciphertexts.len());
        for group in ciphertexts.chunks(Lanes::batch_width()) {
            let (group, done) = (
                Vec::from_iter(group.iter().map(AsRef::as_ref)),
                results.len(),
            );
            let checked = |it: &&[u8]| hazmat::check_ciphertext::<K>(it).map(|()| blank::<K>());
            results.extend(group.iter().map(checked));
            self.decapsulate_group(&group, &mut results[done..]);
        }
        results
    }

    fn decapsulate_group(&self, group: &[&[u8]], results: &mut [Result<SharedSecret, Error>]) {
        let (secret, prepared) = (self.as_bytes(), self.prepared());
        wiping::<K, K, _>(|| {
            Lanes::run_each(group.iter().zip(results), async |lanes, (sent, result)| {
                if let Ok(shared) = result {
                    K::raw_recognise_in(lanes, secret, prepared, sent, &mut shared.0).await;
                }
            });
        });
    }
}

fn blank<K: Kem>() -> SharedSecret {
    SharedSecret(SecretBuffer::zeroed(K::SHARED_SECRET_SIZE))
}

/// glibc gives free memory back to the system, until it has once seen a block this large freed. Each
/// group would then fault its pages in again, which costs a tenth of its time. The block is never touched.
fn keep_freed_memory() {
    if cfg!(all(target_os = "linux", target_env = "gnu")) {
        core::hint::black_box(Vec::<u8>::with_capacity(1 << 20));
    }
}
