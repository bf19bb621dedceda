//! What the latkex schemes share.
//!
//! Applications use the key types: [`EphemeralSecret`] for one exchange, [`SecretKey`] for many,
//! [`PublicKey`] and [`SharedSecret`]. The scheme crates re-export them and show them in use.
//!
//! ```
//! use latkex_core::{Backend, EphemeralSecret, Error, Kem, rand_core::CryptoRng};
//!
//! /// One exchange, with any scheme.
//! fn agree<K: Kem>(rng: &mut impl CryptoRng) -> Result<bool, Error> {
//!     let (secret, public) = EphemeralSecret::<K>::generate(rng);
//!     let (ciphertext, sent) = public.encapsulate(rng);
//!     Ok(secret.decapsulate(&ciphertext)? == sent)
//! }
//!
//! // The fastest backend that the processor has, unless another is forced.
//! Backend::Portable.force()?;
//! assert_eq!(Backend::active().name(), "portable");
//! # Ok::<(), latkex_core::BackendError>(())
//! ```
//!
//! The modules that this documentation hides are the building blocks of latkex's own scheme crates,
//! which depend on this exact version. They follow the kernels and **may change in any release**.
//! Their functions take sizes from a scheme's parameters, never from outside, and panic on sizes
//! that do not fit together.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod error;
mod kem;

#[doc(hidden)]
pub mod gaussian;
#[doc(hidden)]
pub mod matrix;
#[doc(hidden)]
pub mod name;
#[doc(hidden)]
pub mod pack;
#[doc(hidden)]
pub mod parameters;
#[doc(hidden)]
pub mod ring;
#[doc(hidden)]
pub mod sample;
#[doc(hidden)]
pub mod secret;

pub use error::Error;
pub use kem::{
    CcaKem, EphemeralSecret, Kem, PublicKey, SecretKey, SharedSecret, StaticKem, hazmat,
};
pub use latkex_simd::{Backend, BackendError};
pub use rand_core;

#[doc(hidden)]
pub use kem::rustcrypto as __rustcrypto;

use latkex_simd::Line;

/// `words` as whole lines.
///
/// # Panics
/// Unless the length is a multiple of 32.
#[inline(always)]
fn lines(words: &[i16]) -> &[Line] {
    bytemuck::cast_slice(words)
}

/// As [`lines`].
#[inline(always)]
fn lines_mut(words: &mut [i16]) -> &mut [Line] {
    bytemuck::cast_slice_mut(words)
}
