//! The grid on AES instructions, at eight rounds a block in place of ten.
//!
//! The row and column numbers fill the state's first column. Round 1 sends each of those four
//! bytes to a column of its own, so every byte that enters round 2's S-boxes depends on the row or
//! on the column but not on both, and the rest of round 2 is linear. With R the first two rounds,
//! R(i, j) = R(i, 0) ⊕ R(0, 0) ⊕ R(0, j): one XOR of a row's term and a column's term.

use alloc::vec::Vec;
use core::ops::BitXor;

use bytemuck::{cast, cast_slice};

use super::{Block, counters};
#[cfg(with_neon)]
use crate::neon::with_aes_unit;
#[cfg(with_sse2)]
use crate::x86::with_aes_unit;
use crate::{LINE, Line, Tile};

/// Proof that the processor has AES instructions for registers of one width.
pub(crate) trait AesUnit: Copy {
    type Blocks: Copy + BitXor<Output = Self::Blocks>;
    /// The 16-bit words in a register.
    const LANES: usize;

    fn vectorize<T>(self, kernel: impl FnOnce() -> T) -> T;
    fn splat(self, block: &Block) -> Self::Blocks;
    fn load(self, words: &[i16]) -> Self::Blocks;
    fn store(self, blocks: Self::Blocks, words: &mut [i16]);
    /// SubBytes, ShiftRows, MixColumns, AddRoundKey.
    fn round(self, blocks: Self::Blocks, key: Self::Blocks) -> Self::Blocks;
    /// The same without MixColumns.
    fn last_round(self, blocks: Self::Blocks, key: Self::Blocks) -> Self::Blocks;
}

pub(crate) struct Grid {
    round_keys: [Block; 11],
    /// R(0, 0) ⊕ R(0, j) for each tile's columns.
    column_terms: Vec<Line>,
}

pub(super) fn is_available() -> bool {
    with_aes_unit!(|_unit| ()).is_some()
}

impl Grid {
    /// `None` without AES instructions.
    pub(super) fn new(key: &[u8; 16], tiles: usize) -> Option<Self> {
        with_aes_unit!(|unit| Self::build(unit, key, tiles))
    }

    pub(super) fn fill(&self, first_row: usize, strip: &mut [Tile]) {
        assert_eq!(strip.len(), self.column_terms.len());
        with_aes_unit!(|unit| self.fill_with(unit, first_row, strip))
            .expect("the grid was built with AES instructions");
    }

    #[inline(always)]
    pub(crate) fn column_terms(&self) -> &[Line] {
        &self.column_terms
    }

    /// R(i, 0) in every block.
    #[inline(always)]
    pub(crate) fn row_term<U: AesUnit>(&self, unit: U, row: usize) -> U::Blocks {
        two_rounds(unit, &self.round_keys, unit.splat(&counters(row, 0)[0]))
    }

    /// The keys of the rounds after R.
    #[inline(always)]
    pub(crate) fn remaining_keys(&self) -> &[Block; 8] {
        let [_, _, _, remaining @ ..] = &self.round_keys;
        remaining
    }

    #[inline(always)]
    fn build<U: AesUnit>(unit: U, key: &[u8; 16], tiles: usize) -> Self {
        let round_keys = expand_key(unit, key);
        let origin = two_rounds(unit, &round_keys, unit.splat(&[0; 8]));
        let mut column_terms = alloc::vec![[0; LINE]; tiles];
        for (tile, line) in column_terms.iter_mut().enumerate() {
            line.copy_from_slice(cast_slice(&counters(0, tile)));
            for words in line.chunks_exact_mut(U::LANES) {
                unit.store(
                    origin ^ two_rounds(unit, &round_keys, unit.load(words)),
                    words,
                );
            }
        }
        Self {
            round_keys,
            column_terms,
        }
    }

    #[inline(always)]
    fn fill_with<U: AesUnit>(&self, unit: U, first_row: usize, strip: &mut [Tile]) {
        let [middle_keys @ .., last_key] = self.remaining_keys();
        let mut row_terms = [unit.splat(last_key); Tile::ROWS];
        for (row, term) in (first_row..).zip(&mut row_terms) {
            *term = self.row_term(unit, row);
        }
        for (tile, column_terms) in strip.iter_mut().zip(self.column_terms()) {
            for offset in (0..LINE).step_by(U::LANES) {
                let mut blocks = row_terms;
                for block in &mut blocks {
                    *block = *block ^ unit.load(&column_terms[offset..]);
                }
                for key in middle_keys {
                    for block in &mut blocks {
                        *block = unit.round(*block, unit.splat(key));
                    }
                }
                for (block, line) in blocks.iter().zip(&mut tile.0) {
                    unit.store(
                        unit.last_round(*block, unit.splat(last_key)),
                        &mut line[offset..],
                    );
                }
            }
        }
    }
}

#[inline(always)]
fn two_rounds<U: AesUnit>(unit: U, keys: &[Block; 11], blocks: U::Blocks) -> U::Blocks {
    let first = unit.round(blocks ^ unit.splat(&keys[0]), unit.splat(&keys[1]));
    unit.round(first, unit.splat(&keys[2]))
}

/// FIPS 197 section 5.2, on little-endian words.
#[inline(always)]
fn expand_key<U: AesUnit>(unit: U, key: &[u8; 16]) -> [Block; 11] {
    const ROUND_CONSTANTS: [u32; 10] = [1, 2, 4, 8, 0x10, 0x20, 0x40, 0x80, 0x1b, 0x36];
    let mut words: [u32; 4] = cast(*key);
    let mut round_keys = [cast(words); 11];
    for (round_key, constant) in round_keys[1..].iter_mut().zip(ROUND_CONSTANTS) {
        // With four equal columns ShiftRows does nothing, which leaves SubWord.
        let rotated = unit.splat(&cast([words[3].rotate_right(8); 4]));
        let mut substituted = [0; LINE];
        unit.store(
            unit.last_round(rotated, unit.splat(&[0; 8])),
            &mut substituted,
        );
        let mut previous = cast::<_, u32>([substituted[0], substituted[1]]) ^ constant;
        for word in &mut words {
            *word ^= previous;
            previous = *word;
        }
        *round_key = cast(words);
    }
    round_keys
}
