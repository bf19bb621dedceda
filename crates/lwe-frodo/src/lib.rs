//! FrodoKEM and eFrodoKEM: key encapsulation from plain learning with errors, as in ISO/IEC
//! 18033-2 Amd 2 and draft-longa-cfrg-frodokem-03.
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

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod frodokem;
mod generate;
mod noise;
mod params;
mod sets;

pub use latkex_core::{EphemeralSecret, Error, Kem, PublicKey, SecretKey, SharedSecret};
pub use sets::*;
