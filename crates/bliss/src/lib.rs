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
//!
//! # Constant time
//!
//! Published attacks recovered keys from the cache accesses and branches of the original signer. Here, key generation and
//! signing use integers only, and no secret steers a branch, an address or a division.
//!
//! | step | method |
//! |---|---|
//! | randomness | SHAKE256 of the key, 32 fresh bytes and the message's digest; ChaCha20 expands it for the sampler |
//! | Gaussian sampler | a short table, scanned in full, and then a rejection test against a polynomial for exp. Probabilities are right to one part in 2⁴³, outside events rarer than 2⁻⁸⁰ a sample |
//! | product with the challenge | dense, with the greedy signs and the random sign applied as factors of ±1 |
//! | rejection step | one comparison for both the exp and the cosh factor. The repetition rate comes from the key's bound, which is up to 3% more attempts than in the 2013 paper |
//! | key generation | a sorting network places the coefficients, and N_κ's largest entries are found by counting |
//!
//! Timing does show which sampler trials, attempts and candidate keys were discarded, each attempt's challenge, and the
//! finished signature. Verification handles only public data, and its time varies.
//!
//! There is no defence against power analysis or induced faults. Signing without a generator is deterministic, which makes
//! faults easier to exploit.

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
