//! A public matrix that is kept for many products S'·A.

use alloc::vec::Vec;
use core::fmt;

use bytemuck::{cast_slice, cast_slice_mut};
use latkex_simd::keccak::Lanes;
use latkex_simd::{FusedPairs, LINE, Line, Simd, Tile, Vector, dispatch, prefetch, sum_lanes};

use super::{Matrix, Panel, STRIP_ROWS};

/// How many lines ahead a product fetches. The processor's own prefetcher stops at each page's end.
const AHEAD: usize = 32;
/// These many columns take at most 172 KB, and so stay in the second cache.
const BLOCK: usize = 64;

/// A matrix held column after column. A product reads it once from start to end, as dot products
/// whose sums stay in registers.
pub struct ColumnMatrix {
    rows: usize,
    columns: usize,
    /// Tiles only for their alignment. Each column takes whole lines, and [`AHEAD`] more follow the last.
    tiles: Vec<Tile>,
}

impl ColumnMatrix {
    /// A copy of `source`.
    pub fn new(source: &dyn Matrix) -> Self {
        let (rows, columns) = (source.rows(), source.columns());
        let height = rows.div_ceil(LINE);
        let mut tiles =
            alloc::vec![Tile::default(); (columns * height + AHEAD).div_ceil(Tile::ROWS)];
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
        dispatch!(
            |simd| for (column, sums) in (first_column..).zip(product.as_chunks_mut().0) {
                let from = &lines[column * left.len()..];
                // Two copies, so that neither has the choice in its loop.
                *sums = match simd.fused_pairs() {
                    Some(fused) => dot_column(simd, Some(fused), left, from),
                    None => dot_column(simd, None, left, from),
                };
            }
        );
    }
}

/// The dot products of `left`'s rows with the column at the start of `lines`.
#[inline(always)]
fn dot_column<S: Simd>(
    simd: S,
    fused: Option<FusedPairs>,
    left: &[Tile],
    lines: &[Line],
) -> [i16; STRIP_ROWS] {
    let mut sums = [S::Register::splat_pair(simd, [0; 2]); STRIP_ROWS];
    for ((tile, line), later) in left.iter().zip(lines).zip(&lines[AHEAD..]) {
        prefetch(later);
        for offset in (0..LINE).step_by(S::Register::LANES) {
            let a = S::Register::load(simd, &line[offset..]);
            for (sum, factors) in sums.iter_mut().zip(&tile.0) {
                let s = S::Register::load(simd, &factors[offset..]);
                *sum = match fused {
                    Some(fused) => sum.mul_add_pairs(fused, a, s),
                    None => *sum + a * s,
                };
            }
        }
    }
    sum_lanes(sums, fused.is_some())
}

impl fmt::Debug for ColumnMatrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ColumnMatrix({}×{})", self.rows, self.columns)
    }
}
