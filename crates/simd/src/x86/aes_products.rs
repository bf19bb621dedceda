//! Products with the AES grid that never store it, for AVX2 with VAES.
//!
//! AES and multiplication each keep only two of a core's four vector units busy, so one loop does
//! both: it encrypts the next four registers of the grid while it multiplies the last four. The two
//! share a unit, which Winograd's identity relieves by trading half the multiplications for additions:
//!
//! a₀s₀ + a₁s₁ = (a₀ + s₁)(a₁ + s₀) - a₀a₁ - s₀s₁,
//!
//! where a₀a₁ serves all eight rows of the other factor, and s₀s₁ the whole grid.

use core::hint::black_box;

use alloc::vec;
use bytemuck::{cast_slice, cast_slice_mut};

use super::aes::ymm::Vaes256;
use super::avx2::Ymm;
use crate::aes_grid::hardware::{AesUnit, Grid};
use crate::tile::sum_lanes;
use crate::{Tile, Vector};

const ROWS: usize = Tile::ROWS;
/// The rows of the grid in one pass. Their factors take 16 KiB, half of the first-level cache.
const PASS: usize = 64;
/// The registers of the grid in one step: two tiles of factors.
const STEP: usize = 4;

type Register = [i16; Ymm::LANES];

/// grid·`right`ᵀ.
pub(crate) fn mul_transposed(
    unit: Vaes256,
    grid: &Grid,
    right: &[Tile],
    product: &mut [[i16; ROWS]],
) {
    unit.vectorize(
        #[inline(always)]
        || mul_transposed_in_passes(unit, grid, right, product),
    );
}

#[inline(always)]
fn mul_transposed_in_passes(
    unit: Vaes256,
    grid: &Grid,
    right: &[Tile],
    product: &mut [[i16; ROWS]],
) {
    let mut column_terms = cast_slice::<_, Register>(grid.column_terms()).to_vec();
    column_terms.resize(column_terms.len().next_multiple_of(STEP), [0; Ymm::LANES]);
    for (pass, product) in product.chunks_mut(PASS).enumerate() {
        let row_terms = &row_terms(unit, grid, pass)[..product.len()];
        dot_products(
            unit,
            grid,
            row_terms,
            &column_terms,
            right,
            #[inline(always)]
            |row, sums| product[row] = sum_lanes(sums, false),
        );
    }
}

/// Adds `left`·grid to `product`, for a grid of `rows` rows, a multiple of four.
pub(crate) fn left_mul(
    unit: Vaes256,
    grid: &Grid,
    rows: usize,
    left: &[Tile],
    product: &mut [Tile],
) {
    unit.vectorize(
        #[inline(always)]
        || left_mul_in_passes(unit, grid, rows, left, product),
    );
}

#[inline(always)]
fn left_mul_in_passes(
    unit: Vaes256,
    grid: &Grid,
    rows: usize,
    left: &[Tile],
    product: &mut [Tile],
) {
    let mut factors = vec![Tile::default(); PASS / 2];
    for (pass, left) in left.chunks(2).enumerate() {
        let rows = PASS.min(rows - pass * PASS);
        // Each of `left`'s words fills a register, and takes the place of one of `right`'s above.
        for (pair, tile) in factors.iter_mut().enumerate().take(rows / 2) {
            for (line, words) in tile.0.iter_mut().zip(&left[pair / 16].0) {
                let words = words.as_chunks::<2>().0[pair % 16];
                *line = bytemuck::cast([[words[0]; Ymm::LANES], [words[1]; Ymm::LANES]]);
            }
        }
        dot_products(
            unit,
            grid,
            cast_slice(grid.column_terms()),
            &row_terms(unit, grid, pass)[..rows],
            &factors[..rows / 2],
            #[inline(always)]
            |at, sums| {
                for (line, sum) in product[at / 2].0.iter_mut().zip(&sums) {
                    let words = &mut line[at % 2 * Ymm::LANES..];
                    (unit.load(words) + *sum).store(words);
                }
            },
        );
    }
    zeroize::zeroize_bytes(cast_slice_mut(&mut factors));
}

#[inline(always)]
fn row_terms(unit: Vaes256, grid: &Grid, pass: usize) -> [Register; PASS] {
    let mut terms = [[0; Ymm::LANES]; PASS];
    for (row, term) in (pass * PASS..).zip(&mut terms) {
        grid.row_term(unit, row).store(term);
    }
    terms
}

/// For each `outer` term, gives `emit` eight sums over the `inner` terms: of the grid's register
/// for that pair of terms, times the inner term's register in each row of `factors`.
#[inline(always)]
fn dot_products(
    unit: Vaes256,
    grid: &Grid,
    outer: &[Register],
    inner: &[Register],
    factors: &[Tile],
    mut emit: impl FnMut(usize, [Ymm; ROWS]),
) {
    static NO_FACTORS: Tile = Tile([[0; _]; ROWS]);
    let steps: &[[Register; STEP]] = cast_slice(inner);
    let zero = unit.splat(&[0; 8]);
    let mut keys = [zero; 8];
    for (register, key) in keys.iter_mut().zip(grid.remaining_keys()) {
        *register = unit.splat(key);
    }
    let mut start = [zero; ROWS];
    for tile in factors {
        for (sum, line) in start.iter_mut().zip(&tile.0) {
            *sum = *sum - unit.load(line) * unit.load(&line[Ymm::LANES..]);
        }
    }

    let mut ready = [zero; STEP];
    for (entries, term) in ready.iter_mut().zip(&steps[0]) {
        *entries = unit.load(term) ^ unit.load(&outer[0]);
        for (round, key) in keys.iter().enumerate() {
            *entries = aes_round(unit, round, *entries, *key);
        }
    }
    for (at, term) in outer.iter().enumerate() {
        let (mut sums, mut squares) = (start, zero);
        for (step, tiles) in factors.chunks(2).enumerate() {
            // There is no register for the keys: they are read again in each step.
            let keys = black_box(&keys);
            let (next_inner, next_outer) = match steps.get(step + 1) {
                Some(next) => (next, term),
                None => (&steps[0], outer.get(at + 1).unwrap_or(term)),
            };
            let mut next = ready;
            for (blocks, term) in next.iter_mut().zip(next_inner) {
                *blocks = unit.load(term) ^ unit.load(next_outer);
            }
            let tiles = [&tiles[0], tiles.get(1).unwrap_or(&NO_FACTORS)];
            let pairs = ready.as_chunks::<2>().0;
            for [a0, a1] in pairs {
                squares = squares + *a0 * *a1;
            }
            // Eight rounds and eight rows, turn about.
            for (i, (sum, key)) in sums.iter_mut().zip(keys).enumerate() {
                for blocks in &mut next {
                    *blocks = aes_round(unit, i, *blocks, *key);
                }
                for ([a0, a1], tile) in pairs.iter().zip(tiles) {
                    let (s0, s1) = (unit.load(&tile.0[i]), unit.load(&tile.0[i][Ymm::LANES..]));
                    *sum = *sum + (*a0 + s1) * (*a1 + s0);
                }
            }
            ready = next;
        }
        for sum in &mut sums {
            *sum = *sum - squares;
        }
        emit(at, sums);
    }
}

#[inline(always)]
fn aes_round(unit: Vaes256, round: usize, blocks: Ymm, key: Ymm) -> Ymm {
    if round < 7 {
        unit.round(blocks, key)
    } else {
        unit.last_round(blocks, key)
    }
}
