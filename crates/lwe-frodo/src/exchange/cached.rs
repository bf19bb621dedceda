//! One matrix A for many exchanges.

use core::fmt;
use core::marker::PhantomData;

use latkex_core::matrix::StoredMatrix;
use latkex_core::rand_core::CryptoRng;
use latkex_core::secret::SecretBuffer;
use latkex_core::{EphemeralSecret, Kem, PublicKey, hazmat};

use super::sets::{Sealed, derive_seed_a};
use super::{NOISE_SEED_SIZE, key_streams};
use crate::generate::SEED_A_SIZE;

/// The 2016 sets, their variants, and `CustomFrodo`. It cannot be implemented elsewhere.
pub trait CachesA: Kem + Sealed {}

/// A public matrix that a server keeps expanded, in 2n² bytes that its threads can share, or 1.1 MB
/// for Frodo-Recommended. That spares each key pair the AES. Only the matrix is reused: every secret is fresh, and peers get
/// ordinary public keys.
///
/// Work spent on one matrix counts against every exchange that used it, so do not keep it for long.
/// The Frodo paper speaks of an hour or a day.
///
/// ```
/// use latkex_lwe_frodo::{CachedA, FrodoRecommended};
/// use rand::{rand_core::UnwrapErr, rngs::SysRng};
///
/// let mut rng = UnwrapErr(SysRng);
/// let matrix = CachedA::<FrodoRecommended>::generate(&mut rng);
/// let (first, second) = (matrix.key_pair(&mut rng), matrix.key_pair(&mut rng));
/// assert_ne!(first.1, second.1);
///
/// let (reply, bits) = second.1.encapsulate(&mut rng);
/// assert_eq!(second.0.decapsulate(&reply)?, bits);
/// # Ok::<(), latkex_lwe_frodo::Error>(())
/// ```
pub struct CachedA<K: CachesA> {
    seed: [u8; SEED_A_SIZE],
    a: StoredMatrix,
    set: PhantomData<fn() -> K>,
}

impl<K: CachesA> CachedA<K> {
    /// Expands a new matrix.
    pub fn generate<R: CryptoRng + ?Sized>(rng: &mut R) -> Self {
        let (mut drawn, mut seed) = ([0; SEED_A_SIZE], [0; SEED_A_SIZE]);
        rng.fill_bytes(&mut drawn);
        derive_seed_a(&drawn, &mut seed);
        Self {
            seed,
            a: StoredMatrix::new(&K::EXCHANGE.matrix_a(&seed)),
            set: PhantomData,
        }
    }

    /// What [`EphemeralSecret::generate`] gives, but with this matrix.
    pub fn key_pair<R: CryptoRng + ?Sized>(
        &self,
        rng: &mut R,
    ) -> (EphemeralSecret<K>, PublicKey<K>) {
        let mut noise_seed = SecretBuffer::zeroed(NOISE_SEED_SIZE);
        rng.fill_bytes(&mut noise_seed);
        hazmat::generate_with(|public, secret| {
            public[..SEED_A_SIZE].copy_from_slice(&self.seed);
            K::EXCHANGE.start(Some(&self.a), &mut key_streams(&noise_seed), public, secret);
        })
    }
}

impl<K: CachesA> fmt::Debug for CachedA<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CachedA").field(&K::NAME).finish()
    }
}
