//! Products with the AES grid that never store it.
//!
//! AES and multiplication each keep only some of a core's vector units busy, so one loop does both:
//! it encrypts the next few registers of the grid while it multiplies the last few. The two share a
//! unit, which Winograd's identity relieves by trading half the multiplications for additions:
//!
//! a₀s₀ + a₁s₁ = (a₀ + s₁)(a₁ + s₀) - a₀a₁ - s₀s₁,
//!
//! where a₀a₁ serves all eight rows of the other factor, and s₀s₁ the whole grid.

use core::hint::black_box;

use alloc::vec;
use bytemuck::cast_slice_mut;

use super::aes_fusing::FusingUnit;
use crate::aes_grid::hardware::Grid;
use crate::tile::sum_lanes;
use crate::{LINE, Tile, Vector};

const ROWS: usize = Tile::ROWS;
/// The tiles of factors in one pass: 16 KiB, half of the first-level cache.
const PASS: usize = 32;
/// The tiles of factors in one step. Their words meet the `STEP` registers of the grid.
const STEP_TILES: usize = 2;

/// The kernels for a unit with `LANES` words in a register, and `STEP` registers in a step.
#[derive(Clone, Copy)]
pub(crate) struct Fused<'a, U, const LANES: usize, const STEP: usize>(pub U, pub &'a Grid);

impl<U: FusingUnit, const LANES: usize, const STEP: usize> Fused<'_, U, LANES, STEP> {
    /// The rows of the grid in one pass.
    const PASS_ROWS: usize = {
        assert!(LANES == U::LANES && STEP * LANES == STEP_TILES * LINE);
        PASS * LINE / LANES
    };

    /// grid·`right`ᵀ.
    #[inline(always)]
    pub(crate) fn mul_transposed(self, right: &[Tile], product: &mut [[i16; ROWS]]) {
        let mut column_terms = self.column_terms().to_vec();
        column_terms.resize(column_terms.len().next_multiple_of(STEP), [0; LANES]);
        for (pass, product) in product.chunks_mut(Self::PASS_ROWS).enumerate() {
            self.dot_products(
                self.row_terms(pass, &mut [[0; LINE]; PASS], product.len()),
                &column_terms,
                right,
                #[inline(always)]
                |row, sums| product[row] = sum_lanes(sums, false),
            );
        }
    }

    /// Adds `left`·grid to `product`, for a grid of `rows` rows, a multiple of four.
    #[inline(always)]
    pub(crate) fn left_mul(self, rows: usize, left: &[Tile], product: &mut [Tile]) {
        let mut factors = vec![Tile::default(); PASS];
        for (pass, left) in left.chunks(Self::PASS_ROWS / LINE).enumerate() {
            let rows = Self::PASS_ROWS.min(rows - pass * Self::PASS_ROWS);
            // Each of `left`'s words fills a register, and takes the place of one of `right`'s above.
            for row in 0..rows {
                let (tile, offset) = Self::place(row);
                for (line, words) in factors[tile].0.iter_mut().zip(&left[row / LINE].0) {
                    line[offset..][..LANES].fill(words[row % LINE]);
                }
            }
            self.dot_products(
                self.column_terms(),
                self.row_terms(pass, &mut [[0; LINE]; PASS], rows),
                &factors[..Self::place(rows).0],
                #[inline(always)]
                |at, sums| {
                    let (tile, offset) = Self::place(at);
                    for (line, sum) in product[tile].0.iter_mut().zip(&sums) {
                        (self.0.load_whole(&line[offset..]) + *sum).store(&mut line[offset..]);
                    }
                },
            );
        }
        zeroize::zeroize_bytes(cast_slice_mut(&mut factors));
    }

    /// The tile, and the offset in its lines, of a row's register with this number.
    #[inline(always)]
    fn place(register: usize) -> (usize, usize) {
        (register * LANES / LINE, register * LANES % LINE)
    }

    #[inline(always)]
    fn column_terms(&self) -> &[[i16; LANES]] {
        self.1.column_terms().as_flattened().as_chunks().0
    }

    #[inline(always)]
    fn row_terms(
        self,
        pass: usize,
        room: &mut [[i16; LINE]; PASS],
        rows: usize,
    ) -> &[[i16; LANES]] {
        let terms = &mut room.as_flattened_mut().as_chunks_mut().0[..rows];
        for (row, term) in (pass * Self::PASS_ROWS..).zip(&mut *terms) {
            self.0.store(self.1.row_term(self.0, row), term);
        }
        terms
    }

    /// s₀ and s₁ for one pair of a step's registers, from one row of its one or two `tiles`.
    #[inline(always)]
    fn factors(self, tiles: &[Tile], pair: usize, row: usize) -> (U::Whole, U::Whole) {
        static NONE: Tile = Tile([[0; _]; ROWS]);
        let tiles = [&tiles[0], tiles.get(1).unwrap_or(&NONE)];
        let (first, second) = (Self::place(2 * pair), Self::place(2 * pair + 1));
        (
            self.0.load_whole(&tiles[first.0].0[row][first.1..]),
            self.0.load_whole(&tiles[second.0].0[row][second.1..]),
        )
    }

    /// For each `outer` term, gives `emit` eight sums over the `inner` terms: of the grid's register
    /// for that pair of terms, times the inner term's register in each row of `factors`.
    #[inline(always)]
    fn dot_products(
        self,
        outer: &[[i16; LANES]],
        inner: &[[i16; LANES]],
        factors: &[Tile],
        mut emit: impl FnMut(usize, [U::Whole; ROWS]),
    ) {
        let Self(unit, grid) = self;
        let steps = inner.as_chunks::<STEP>().0;
        let (zero, blank) = (unit.load_whole(&[0; LANES]), unit.splat(&[0; 8]));
        let mut keys = [blank; 8];
        for (register, key) in keys.iter_mut().zip(grid.remaining_keys()) {
            *register = unit.splat(key);
        }
        let mut start = [zero; ROWS];
        for tiles in factors.chunks(STEP_TILES) {
            for (row, sum) in start.iter_mut().enumerate() {
                for pair in 0..STEP / 2 {
                    let (s0, s1) = self.factors(tiles, pair, row);
                    *sum = *sum - s0 * s1;
                }
            }
        }

        let mut ready = [zero; STEP];
        for (entries, term) in ready.iter_mut().zip(&steps[0]) {
            let mut blocks = unit.load(term) ^ unit.load(&outer[0]);
            for (round, key) in keys.iter().enumerate() {
                blocks = self.round(round, blocks, *key);
            }
            *entries = unit.join(blocks);
        }
        for (at, term) in outer.iter().enumerate() {
            let (mut sums, mut squares) = (start, zero);
            for (step, tiles) in factors.chunks(STEP_TILES).enumerate() {
                // There is no register for the keys: they are read again in each step.
                let keys = black_box(&keys);
                let (next_inner, next_outer) = match steps.get(step + 1) {
                    Some(next) => (next, term),
                    None => (&steps[0], outer.get(at + 1).unwrap_or(term)),
                };
                let mut next = [blank; STEP];
                for (blocks, term) in next.iter_mut().zip(next_inner) {
                    *blocks = unit.load(term) ^ unit.load(next_outer);
                }
                let pairs = ready.as_chunks::<2>().0;
                for [a0, a1] in pairs {
                    squares = squares + *a0 * *a1;
                }
                // Eight rounds and eight rows, turn about.
                for (i, (sum, key)) in sums.iter_mut().zip(keys).enumerate() {
                    for blocks in &mut next {
                        *blocks = self.round(i, *blocks, *key);
                    }
                    for (pair, [a0, a1]) in pairs.iter().enumerate() {
                        let (s0, s1) = self.factors(tiles, pair, i);
                        *sum = *sum + (*a0 + s1) * (*a1 + s0);
                    }
                }
                for (entries, blocks) in ready.iter_mut().zip(&next) {
                    *entries = unit.join(*blocks);
                }
            }
            for sum in &mut sums {
                *sum = *sum - squares;
            }
            emit(at, sums);
        }
    }

    #[inline(always)]
    fn round(self, round: usize, blocks: U::Blocks, key: U::Blocks) -> U::Blocks {
        if round < 7 {
            self.0.round(blocks, key)
        } else {
            self.0.last_round(blocks, key)
        }
    }
}
