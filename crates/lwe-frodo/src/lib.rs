//! FrodoKEM and eFrodoKEM: key encapsulation from plain learning with errors, as in ISO/IEC
//! 18033-2 Amd 2 and draft-longa-cfrg-frodokem-03. Also [their forerunner](#the-2016-exchange).
//!
//! A KEM authenticates nobody. For that, and to pair it with X25519, use `latkex-ake`.
//!
//! ```
//! use latkex_lwe_frodo::{FrodoKem976Aes, PublicKey, SecretKey};
//! use rand::{rand_core::UnwrapErr, rngs::SysRng};
//!
//! let mut rng = UnwrapErr(SysRng);
//! let secret = SecretKey::<FrodoKem976Aes>::generate(&mut rng);
//!
//! let public = PublicKey::<FrodoKem976Aes>::from_bytes(secret.public_key().as_bytes())?;
//! let (ciphertext, sent) = public.encapsulate(&mut rng);
//!
//! assert_eq!(secret.decapsulate(&ciphertext)?, sent);
//! # Ok::<(), latkex_lwe_frodo::Error>(())
//! ```
//!
//! # Choosing a set
//!
//! The AES and SHAKE sets differ only in how they expand the public matrix. AES is several times
//! faster on a processor with AES instructions.
//!
//! **An eFrodoKEM key must receive fewer than 256 ciphertexts**, so it is meant for
//! [`EphemeralSecret`]. eFrodoKEM is what older libraries call FrodoKEM, after NIST's third round.
//!
//! # Memory
//!
//! The matrix is generated, used and dropped eight rows at a time, so an operation takes less than
//! 256 KiB of heap. [`PublicKey::into_prepared`] and [`SecretKey::into_prepared`] keep it instead.
//!
//! # The 2016 exchange
//!
//! [`FrodoRecommended`] and [`FrodoParanoid`] are the key exchange of Bos et al., "Frodo: Take off
//! the ring!", with the messages of its authors' software. Prefer FrodoKEM for anything new. The
//! feature `research` adds the paper's two weaker sets, and sets of your own. [`CachedA`] and
//! [`FrodoVariant`] are the paper's options.
//!
//! The exchange is only passively secure, so it has [`EphemeralSecret`] and no reusable key. Its
//! shared secret is raw bits, some of which a peer can choose. **Hash them** with both messages, as
//! everything in `latkex-ake` does.
//!
//! ```
//! use latkex_lwe_frodo::{EphemeralSecret, FrodoRecommended};
//! use rand::{rand_core::UnwrapErr, rngs::SysRng};
//! use shake::Shake256;
//! use shake::digest::{ExtendableOutput, Update};
//!
//! let mut rng = UnwrapErr(SysRng);
//! let (secret, public) = EphemeralSecret::<FrodoRecommended>::generate(&mut rng);
//! let (reply, sent) = public.encapsulate(&mut rng);
//! let received = secret.decapsulate(&reply)?;
//! assert_eq!(received, sent);
//!
//! let mut key = [0; 32];
//! let messages = Shake256::default().chain(public.as_bytes()).chain(&reply);
//! messages.chain(received.as_bytes()).finalize_xof_into(&mut key);
//! # Ok::<(), latkex_lwe_frodo::Error>(())
//! ```
//!
//! ```compile_fail,E0277
//! # use latkex_lwe_frodo::*;
//! let _: Option<SecretKey<FrodoRecommended>> = None;
//! ```

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod exchange;
mod frodokem;
mod generate;
mod kem_traits;
mod noise;
mod params;
#[cfg(feature = "research")]
pub mod research;
mod sets;

pub use exchange::cached::{CachedA, CachesA};
pub use exchange::sets::{FrodoParanoid, FrodoRecommended, FrodoSet};
pub use exchange::variant::FrodoVariant;
pub use latkex_core::{EphemeralSecret, Error, Kem, PublicKey, SecretKey, SharedSecret};
pub use sets::*;
