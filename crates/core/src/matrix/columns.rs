//! A public matrix that is kept for many products S'·A.

use alloc::vec::Vec;
use core::fmt;

use bytemuck::{cast_slice, cast_slice_mut};
use latkex_simd::keccak::Lanes;
use latkex_simd::{FusedPairs, LINE, Line, Simd, Tile, Vector, dispatch, prefetch, sum_lanes};

use super::{Matrix, Panel, STRIP_ROWS};

/// How many lines ahead a product fetches. The processor's own prefetcher stops at each page's end.
const AHEAD: usize = 32;
/// The same for two columns at once, which reaches past both in the standard sets.
const FAR_AHEAD: usize = 96;
/// These many columns take at most 172 KB in the standard sets, and so stay in the second cache.
const BLOCK: usize = 64;

/// A matrix held column after column. A product reads it once from start to end, as dot products
/// whose sums stay in registers.
pub struct ColumnMatrix {
    rows: usize,
    columns: usize,
    /// Tiles only for their alignment. Each column takes whole lines, and [`FAR_AHEAD`] more follow the last.
    tiles: Vec<Tile>,
}

impl ColumnMatrix {
    /// A copy of `source`.
    pub fn new(source: &dyn Matrix) -> Self {
        let (rows, columns) = (source.rows(), source.columns());
        let height = rows.div_ceil(LINE);
        let mut tiles =
            alloc::vec![Tile::default(); (columns * height + FAR_AHEAD).div_ceil(Tile::ROWS)];
        let lines: &mut [Line] = cast_slice_mut(&mut tiles);
        let mut first = 0;
        source.for_each_strip(&mut |strip| {
            for column in 0..columns {
                let words = (strip[column / LINE].0.each_ref()).map(|line| line[column % LINE]);
                let line = &mut lines[column * height + first / LINE];
                line[first % LINE..][..STRIP_ROWS].copy_from_slice(&words);
            }
            first += STRIP_ROWS;
        });
        Self {
            rows,
            columns,
            tiles,
        }
    }

    /// Writes `left`·`self`, column by column. The products of a batch take turns at each block of
    /// columns, so only the first fetches it from afar.
    pub async fn left_mul(&self, lanes: &Lanes, left: &Panel, product: &mut [i16]) {
        assert_eq!(left.columns(), self.rows);
        assert_eq!(product.len(), STRIP_ROWS * self.columns);
        for (block, sums) in product.chunks_mut(STRIP_ROWS * BLOCK).enumerate() {
            lanes.fall_into_step().await;
            self.left_mul_from(block * BLOCK, left, sums);
        }
    }

    fn left_mul_from(&self, first_column: usize, left: &Panel, product: &mut [i16]) {
        let (lines, left): (&[Line], _) = (cast_slice(&self.tiles), left.tiles());
        let from = |column: usize| &lines[(first_column + column) * left.len()..];
        let product = product.as_chunks_mut().0;
        dispatch!(|simd| {
            let mut done = 0;
            if let Some(fused) = simd.fused_pairs() {
                for sums in product.as_chunks_mut().0 {
                    *sums = dot_two_columns(simd, fused, left, [from(done), from(done + 1)]);
                    done += 2;
                }
            }
            for (column, sums) in (done..).zip(&mut product[done..]) {
                *sums = dot_column(simd, left, from(column));
            }
        });
    }
}

/// The dot products of `left`'s rows with the column at the start of `lines`.
#[inline(always)]
fn dot_column<S: Simd>(simd: S, left: &[Tile], lines: &[Line]) -> [i16; STRIP_ROWS] {
    let mut sums = [S::Register::splat_pair(simd, [0; 2]); STRIP_ROWS];
    for ((tile, line), later) in left.iter().zip(lines).zip(&lines[AHEAD..]) {
        prefetch(later);
        for offset in (0..LINE).step_by(S::Register::LANES) {
            let a = S::Register::load(simd, &line[offset..]);
            for (sum, factors) in sums.iter_mut().zip(&tile.0) {
                *sum = *sum + a * S::Register::load(simd, &factors[offset..]);
            }
        }
    }
    sum_lanes(sums, false)
}

/// Fused products need sixteen sums to keep two multipliers busy. The columns also share their loads of `left`.
#[inline(always)]
fn dot_two_columns<S: Simd>(
    simd: S,
    fused: FusedPairs,
    left: &[Tile],
    columns: [&[Line]; 2],
) -> [[i16; STRIP_ROWS]; 2] {
    let [first, second] = columns.map(|lines| &lines[..left.len() + FAR_AHEAD]);
    let mut sums = [[S::Register::splat_pair(simd, [0; 2]); STRIP_ROWS]; 2];
    for (at, tile) in left.iter().enumerate() {
        prefetch(&first[at + FAR_AHEAD]);
        prefetch(&second[at + FAR_AHEAD]);
        for offset in (0..LINE).step_by(S::Register::LANES) {
            let a = S::Register::load(simd, &first[at][offset..]);
            let b = S::Register::load(simd, &second[at][offset..]);
            for (row, factors) in tile.0.iter().enumerate() {
                let s = S::Register::load(simd, &factors[offset..]);
                sums[0][row] = sums[0][row].mul_add_pairs(fused, a, s);
                sums[1][row] = sums[1][row].mul_add_pairs(fused, b, s);
            }
        }
    }
    [sum_lanes(sums[0], true), sum_lanes(sums[1], true)]
}

impl fmt::Debug for ColumnMatrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ColumnMatrix({}×{})", self.rows, self.columns)
    }
}
