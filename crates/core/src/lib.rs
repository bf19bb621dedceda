//! What the latkex schemes share.
//!
//! Applications use the key types: [`EphemeralSecret`] for one exchange, [`SecretKey`] for many,
//! [`PublicKey`] and [`SharedSecret`]. The scheme crates re-export them and show them in use.
//!
//! # Building blocks
//!
//! Every public module but [`hazmat`] and [`rand_core`] serves latkex's own scheme crates, which
//! depend on this exact version. They follow the kernels and **may change in any release**. Their
//! functions take sizes from a scheme's parameters, never from outside, and panic on sizes that do
//! not fit together.
//!
//! ```
//! use latkex_core::ring::{NttImage, Poly16, Polynomial, RingElement};
//!
//! // In Z_12289[X]/(X^1024 + 1), the square of X^512 is -1.
//! type Poly = Poly16<1024, 12289, 7>;
//! let mut x = Poly::ZERO;
//! x.words_mut()[512] = 1;
//! let mut square = <Poly as Polynomial>::Ntt::ZERO;
//! square.set_ntt(&x);
//! square.mul_assign(&square.clone());
//! x.set_inverse_ntt(&square);
//! x.canonicalize();
//! assert_eq!(x.words()[0], 12288);
//! ```

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod error;
pub mod gaussian;
mod kem;
pub mod matrix;
pub mod name;
pub mod pack;
pub mod parameters;
pub mod ring;
pub mod sample;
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
