//! AES-128 over a grid of counters, from which Frodo makes its public matrix.

use core::fmt;

use aes::Aes128Enc;
use aes::cipher::{Array, BlockCipherEncrypt, KeyInit};
use alloc::boxed::Box;
use bytemuck::{cast_slice, cast_slice_mut};

#[cfg(with_avx2)]
use crate::x86::with_fused;
use crate::{LINE, Tile};

#[cfg(any(with_sse2, with_neon))]
pub(crate) mod hardware;

/// An AES block as eight little-endian words.
pub(crate) type Block = [i16; 8];

/// The matrix whose eight words from row `i` and column `j`, a multiple of 8, are the AES-128
/// encryption of the words `i, j, 0, …, 0`. The key is taken to be public, and is not wiped.
pub struct AesGrid(Cipher);

enum Cipher {
    #[cfg(any(with_sse2, with_neon))]
    Hardware(hardware::Grid),
    Library(Box<Aes128Enc>),
}

impl AesGrid {
    /// Whether the processor has AES instructions. Without them a grid is many times slower.
    pub fn has_instructions() -> bool {
        #[cfg(any(with_sse2, with_neon))]
        return hardware::is_available();
        #[cfg(not(any(with_sse2, with_neon)))]
        false
    }

    /// A grid that is `tiles` tiles wide. Row and column numbers count modulo 2¹⁶.
    #[cfg_attr(not(any(with_sse2, with_neon)), expect(unused_variables))]
    pub fn new(key: &[u8; 16], tiles: usize) -> Self {
        #[cfg(any(with_sse2, with_neon))]
        if let Some(grid) = hardware::Grid::new(key, tiles) {
            return Self(Cipher::Hardware(grid));
        }
        Self(Cipher::Library(Box::new(Aes128Enc::new(key.into()))))
    }

    /// Fills `strip`, which is as wide as the grid, with the eight rows from `first_row` on.
    pub fn fill(&self, first_row: usize, strip: &mut [Tile]) {
        match &self.0 {
            #[cfg(any(with_sse2, with_neon))]
            Cipher::Hardware(grid) => grid.fill(first_row, strip),
            Cipher::Library(cipher) => {
                for (index, tile) in strip.iter_mut().enumerate() {
                    for (row, line) in (first_row..).zip(&mut tile.0) {
                        line.copy_from_slice(cast_slice(&counters(row, index)));
                    }
                }
                cipher.encrypt_blocks(Array::slice_as_chunks_mut(cast_slice_mut(strip)).0);
            }
        }
    }
}

/// Products that generate the grid as they use it. Each returns `false`, having done nothing, where
/// that is not known to be faster than going through [`fill`](Self::fill).
#[cfg_attr(not(with_avx2), expect(unused_variables))]
impl AesGrid {
    /// Writes grid·`right`ᵀ for as many rows as `product` has. `right` is as wide as the grid.
    #[must_use]
    pub fn try_mul_transposed(&self, right: &[Tile], product: &mut [[i16; Tile::ROWS]]) -> bool {
        #[cfg(with_avx2)]
        if let Cipher::Hardware(grid) = &self.0 {
            return with_fused!(grid, |fused| fused.mul_transposed(right, product));
        }
        false
    }

    /// Adds `left`·grid, for `rows` a multiple of eight, to `product`, which is as wide as the grid.
    #[must_use]
    pub fn try_left_mul(&self, rows: usize, left: &[Tile], product: &mut [Tile]) -> bool {
        #[cfg(with_avx2)]
        if let Cipher::Hardware(grid) = &self.0 {
            return with_fused!(grid, |fused| fused.left_mul(rows, left, product));
        }
        false
    }
}

/// The plaintexts of one row of one tile.
#[inline(always)]
fn counters(row: usize, tile: usize) -> [Block; LINE / 8] {
    let mut blocks = [[0; 8]; LINE / 8];
    for (i, block) in blocks.iter_mut().enumerate() {
        (block[0], block[1]) = (row as i16, (tile * LINE + 8 * i) as i16);
    }
    blocks
}

impl fmt::Debug for AesGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AesGrid").finish_non_exhaustive()
    }
}
