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

use super::aes_fusing::FusingUnit;
use crate::aes_grid::hardware::Grid;
use crate::tile::sum_lanes;
use crate::{LINE, Tile, Tiles, Vector};

const ROWS: usize = Tile::ROWS;
/// The tiles of factors in one pass: 16 KiB, half of the first-level cache.
const PASS: usize = 32;
/// The tiles of factors in one step. Their words meet the `STEP` registers of the grid.
const STEP_TILES: usize = 2;

/// What one step leaves to the next.
struct Pipeline<V, const STEP: usize> {
    ready: [V; STEP],
    sums: [V; ROWS],
    /// Σ a₀a₁.
    squares: V,
}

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
        let mut factors = Tiles::zeroed(PASS);
        let factors = &mut factors[..];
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

    /// s₀ and s₁ for one pair of a step's registers.
    #[inline(always)]
    fn factors(self, tiles: [&Tile; STEP_TILES], pair: usize, row: usize) -> (U::Whole, U::Whole) {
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
        static NO_FACTORS: Tile = Tile([[0; _]; ROWS]);
        let Self(unit, grid) = self;
        let (first_step, later_steps) = inner.as_chunks().0.split_first().expect("no terms");
        let (early, last) = factors.split_at(STEP_TILES * later_steps.len());
        let early = early.as_chunks::<STEP_TILES>().0;
        let last = [&last[0], last.get(1).unwrap_or(&NO_FACTORS)];

        let zero = unit.load_whole(&[0; LANES]);
        let mut keys = [unit.splat(&[0; 8]); 8];
        for (register, key) in keys.iter_mut().zip(grid.remaining_keys()) {
            *register = unit.splat(key);
        }
        let mut start = [zero; ROWS];
        for tiles in early.iter().map(<[_; _]>::each_ref).chain([last]) {
            for (row, sum) in start.iter_mut().enumerate() {
                for pair in 0..STEP / 2 {
                    let (s0, s1) = self.factors(tiles, pair, row);
                    *sum = *sum - s0 * s1;
                }
            }
        }

        let mut pipeline = Pipeline {
            ready: [zero; STEP],
            sums: start,
            squares: zero,
        };
        self.step(&mut pipeline, &keys, (&outer[0], first_step), last);
        for (at, term) in outer.iter().enumerate() {
            (pipeline.sums, pipeline.squares) = (start, zero);
            for (next, tiles) in later_steps.iter().zip(early) {
                self.step(&mut pipeline, &keys, (term, next), tiles.each_ref());
            }
            let next_term = outer.get(at + 1).unwrap_or(term);
            self.step(&mut pipeline, &keys, (next_term, first_step), last);
            for sum in &mut pipeline.sums {
                *sum = *sum - pipeline.squares;
            }
            emit(at, pipeline.sums);
        }
    }

    /// Multiplies the registers that are ready by `tiles`, and makes those of the next terms.
    #[inline(always)]
    fn step(
        self,
        Pipeline {
            ready,
            sums,
            squares,
        }: &mut Pipeline<U::Whole, STEP>,
        keys: &[U::Blocks; 8],
        (outer, inner): (&[i16; LANES], &[[i16; LANES]; STEP]),
        tiles: [&Tile; STEP_TILES],
    ) {
        let unit = self.0;
        // There is no register for the keys: they are read again in each step.
        let keys = black_box(keys);
        let mut next = [unit.load(outer); STEP];
        for (blocks, term) in next.iter_mut().zip(inner) {
            *blocks = *blocks ^ unit.load(term);
        }
        let pairs = ready.as_chunks::<2>().0;
        for [a0, a1] in pairs {
            *squares = *squares + *a0 * *a1;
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

    #[inline(always)]
    fn round(self, round: usize, blocks: U::Blocks, key: U::Blocks) -> U::Blocks {
        if round < 7 {
            self.0.round(blocks, key)
        } else {
            self.0.last_round(blocks, key)
        }
    }
}
