//! The lattice half of a group: any KEM, with its type erased.

use latkex_core::secret::SecretBuffer;
use latkex_core::{Kem, PublicKey, SharedSecret, hazmat};
use rustls::Error;

use crate::exchange::{INVALID_SHARE, Random};

/// Decapsulates one ciphertext with the `EphemeralSecret` that it owns.
pub(crate) type Decapsulate = Box<dyn FnOnce(&[u8]) -> Result<SharedSecret, Error> + Send + Sync>;

/// The bytes to send, and what the sender keeps.
type Sent<T> = Result<(Vec<u8>, T), Error>;

#[derive(Clone, Copy)]
pub(crate) struct Lattice {
    pub(crate) name: &'static str,
    pub(crate) public_key_size: usize,
    pub(crate) ciphertext_size: usize,
    pub(crate) generate: fn(Random) -> Sent<Decapsulate>,
    pub(crate) encapsulate: fn(public_key: &[u8], Random) -> Sent<SharedSecret>,
}

impl Lattice {
    pub(crate) const fn of<K: Kem>() -> Self {
        Self {
            name: K::NAME,
            public_key_size: K::PUBLIC_KEY_SIZE,
            ciphertext_size: K::CIPHERTEXT_SIZE,
            generate: generate::<K>,
            encapsulate: encapsulate::<K>,
        }
    }
}

// The key types take generators that cannot fail. The system's can, so its bytes are drawn first.
fn draw(length: usize, random: Random) -> Result<SecretBuffer, Error> {
    let mut bytes = SecretBuffer::zeroed(length);
    random(&mut bytes)?;
    Ok(bytes)
}

fn generate<K: Kem>(random: Random) -> Sent<Decapsulate> {
    let seed = draw(K::SEED_SIZE, random)?;
    let (secret, public) = hazmat::generate::<K>(&seed).expect("the seed has the KEM's length");
    let decapsulate = |ciphertext: &[u8]| secret.decapsulate(ciphertext).or(Err(INVALID_SHARE));
    Ok((public.as_bytes().to_vec(), Box::new(decapsulate)))
}

fn encapsulate<K: Kem>(public_key: &[u8], random: Random) -> Sent<SharedSecret> {
    let public = PublicKey::<K>::from_bytes(public_key).or(Err(INVALID_SHARE))?;
    let coins = draw(K::COINS_SIZE, random)?;
    Ok(hazmat::encapsulate(&public, &coins).expect("the coins have the KEM's length"))
}
