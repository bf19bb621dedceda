//! Vector lanes, Keccak and key streams for latkex, with the instruction set chosen at run time.
//! All of the project's `unsafe` code is here.
//!
//! Applications need at most [`Backend`]. The rest serves latkex's own crates, which depend on this
//! exact version, and **may change in any release**. A kernel is written once over [`Simd`] and run
//! through [`dispatch!`]:
//!
//! ```
//! use latkex_simd::{Line, Simd, Vector, dispatch};
//!
//! #[inline(always)]
//! fn triple<S: Simd>(simd: S, line: &mut Line) {
//!     (simd.load(line) * simd.splat(3)).store(line);
//! }
//!
//! let mut line = [7; 32];
//! dispatch!(|simd| triple(simd, &mut line));
//! assert_eq!(line, [21; 32]);
//! ```

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(target_endian = "big")]
compile_error!("latkex reads byte streams as little-endian words and needs such a target");

mod aes_grid;
mod backend;
mod chacha;
mod dispatch;
pub mod keccak;
#[cfg(with_neon)]
mod neon;
#[cfg(any(with_avx2, with_neon))]
mod pair;
mod portable;
mod stack;
#[cfg(feature = "std")]
pub mod system;
pub mod taint;
mod tile;
mod vector;
mod wiped;
#[cfg(with_sse2)]
mod x86;

pub use aes_grid::AesGrid;
pub use backend::{Backend, BackendError};
pub use chacha::chacha20;
#[doc(hidden)]
pub use dispatch::Token;
pub use stack::{OPTIMISED, STACK_SPACER, inline_if_optimised, wipe_stack};
pub use tile::{LINE, Line, Tile, Tiles, prefetch, sum_lanes};
pub use vector::{FusedPairs, Sealed, Simd, Vector};
pub use wiped::WipedBox;
