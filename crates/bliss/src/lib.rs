//! BLISS and BLISS-B lattice signatures, in constant time and in strongSwan's formats.
//!
//! **BLISS is too weak for new systems. Its sets are estimated at 79 to 88 bits, not at the 128 to
//! 192 claimed in 2013, and none reaches NIST's lowest category.** It was never standardised. Use it
//! for study and for keys that exist, and ML-DSA otherwise.
//!
//! | sets | core-SVP bits: classical, quantum | claimed in 2013 | signature bytes: mean, cap |
//! |---|---|---|---|
//! | [`BlissBI`], [`BlissI`] | **79**, 72 | 128 | 723, 924 |
//! | [`BlissBII`], [`BlissII`] | **79**, 72 | 128 | 686, 924 |
//! | [`BlissBIII`], [`BlissIII`] | **85**, 77 | 160 | 771, 996 |
//! | [`BlissBIV`], [`BlissIV`] | **88**, 80 | 192 | 841, 1068 |
//!
//! The estimates are this project's, for recovering the key by the primal attack. Prefer BLISS-B: it
//! makes keys and signs faster, and the verifier is the same.
//!
//! ```
//! use latkex_bliss::signature::{Keypair, RandomizedSigner, Verifier};
//! use latkex_bliss::{BlissBI, Signature, SigningKey, VerifyingKey};
//!
//! let rng = &mut rand::rng();
//! let key = SigningKey::<BlissBI>::generate(rng);
//! let public = key.verifying_key();
//! let signature = key.sign_with_rng(rng, b"message");
//!
//! let public = VerifyingKey::<BlissBI>::from_der(public.as_der())?;
//! let signature = Signature::from_bytes(signature.as_bytes())?;
//! assert!(public.verify(b"message", &signature).is_ok());
//! assert!(public.verify(b"massage", &signature).is_err());
//! # Ok::<(), latkex_bliss::Error>(())
//! ```
//!
//! A signature covers neither the key nor a context, so a protocol must put both into the message.
//!
//! # Long messages
//!
//! A message enters only as its SHA-512 digest, which the prehash traits take in its place. The
//! signatures are the same either way.
//!
//! ```
//! use latkex_bliss::signature::hazmat::RandomizedPrehashSigner;
//! use latkex_bliss::signature::{Keypair, Verifier};
//! use sha2::{Digest, Sha512};
//! # let rng = &mut rand::rng();
//! # let key = latkex_bliss::SigningKey::<latkex_bliss::BlissBI>::generate(rng);
//!
//! let digest = Sha512::new().chain_update("in ").chain_update("pieces").finalize();
//! let signature = key.sign_prehash_with_rng(rng, &digest)?;
//! key.verifying_key().verify(b"in pieces", &signature)?;
//! # Ok::<(), latkex_bliss::signature::Error>(())
//! ```

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod api;
mod basis;
mod challenge;
mod code;
mod der;
mod described;
mod error;
mod keygen;
mod params;
mod public;
mod response;
mod ring;
mod secret;
mod sign;

pub use api::{Signature, SigningKey, VerifyingKey};
pub use der::{KeyInfo, KeyKind};
pub use error::Error;
pub use latkex_core::rand_core;
pub use params::{
    BlissBI, BlissBII, BlissBIII, BlissBIV, BlissI, BlissII, BlissIII, BlissIV, ParameterSet,
};
pub use signature;
