//! The two products of a strip with a panel.

use latkex_simd::{FusedPairs, LINE, Line, Simd, Tile, Vector, dispatch, prefetch, sum_lanes};

const ROWS: usize = Tile::ROWS;

/// Sets word 8i + j of `block` to the dot product of `left`'s row i and `right`'s row j. Meanwhile it
/// fetches `next`, which is as long, as the processor's own prefetcher does not foresee these strides.
pub(super) fn dot_rows(
    left: &[Tile],
    right: &[Tile],
    block: &mut [i16; ROWS * ROWS],
    next: &[Tile],
) {
    assert_eq!(left.len(), right.len());
    let block = block.as_chunks_mut::<ROWS>().0;
    let next: &[Line] = bytemuck::cast_slice(next);
    // A fused product takes five cycles, so it needs sixteen sums to keep two multipliers busy.
    dispatch!(|simd| match simd.fused_pairs() {
        Some(fused) => dot_in_parts::<_, 2>(simd, Some(fused), left, right, block, next),
        None => dot_in_parts::<_, 1>(simd, None, left, right, block, next),
    });
}

/// Takes `PAIRS` pairs of `left`'s rows and four of `right`'s at a time.
#[inline(always)]
fn dot_in_parts<S: Simd, const PAIRS: usize>(
    simd: S,
    fused: Option<FusedPairs>,
    left: &[Tile],
    right: &[Tile],
    block: &mut [[i16; ROWS]],
    next: &[Line],
) {
    for i in (0..ROWS).step_by(2 * PAIRS) {
        for j in (0..ROWS).step_by(4) {
            let ahead = next[(i + j / 4 * PAIRS) * left.len()..]
                .as_chunks::<PAIRS>()
                .0;
            let mut sums = [[S::Register::splat_pair(simd, [0; 2]); 8]; PAIRS];
            for ((left, right), lines) in left.iter().zip(right).zip(ahead) {
                for line in lines {
                    prefetch(line);
                }
                for offset in (0..LINE).step_by(S::Register::LANES) {
                    for (k, sum) in sums.as_flattened_mut().iter_mut().enumerate() {
                        let a = S::Register::load(simd, &left.0[i + k / 4][offset..]);
                        let b = S::Register::load(simd, &right.0[j + k % 4][offset..]);
                        *sum = match fused {
                            Some(fused) => sum.mul_add_pairs(fused, a, b),
                            None => *sum + a * b,
                        };
                    }
                }
            }
            for (pair, &sums) in sums.iter().enumerate() {
                let sums = sum_lanes(sums, fused.is_some());
                block[i + 2 * pair][j..j + 4].copy_from_slice(&sums[..4]);
                block[i + 2 * pair + 1][j..j + 4].copy_from_slice(&sums[4..]);
            }
        }
    }
}

/// Adds F·`strip` to `sums`, where F is the 8×8 block of `factors` from `first_column` on.
pub(super) fn add_multiples(
    factors: &Tile,
    first_column: usize,
    strip: &[Tile],
    sums: &mut [Tile],
) {
    assert_eq!(strip.len(), sums.len());
    let block = core::array::from_fn(|row| factors.0[row].as_chunks().0[first_column / ROWS]);
    dispatch!(|simd| match simd.fused_pairs() {
        Some(fused) => add_multiples_by_pairs(simd, fused, &block, strip, sums),
        None => add_multiples_by_words(simd, &block, strip, sums),
    });
}

#[inline(always)]
fn add_multiples_by_words<S: Simd>(
    simd: S,
    factors: &[[i16; ROWS]; ROWS],
    strip: &[Tile],
    sums: &mut [Tile],
) {
    let mut doubled = [[[0; 2]; ROWS]; ROWS];
    for (pair, &factor) in doubled
        .as_flattened_mut()
        .iter_mut()
        .zip(factors.as_flattened())
    {
        *pair = [factor; 2];
    }
    for (tile, sums) in strip.iter().zip(sums) {
        let doubled = core::hint::black_box(&doubled);
        for (sums, factors) in sums
            .0
            .as_chunks_mut::<4>()
            .0
            .iter_mut()
            .zip(doubled.as_chunks::<4>().0)
        {
            let mut acc = [simd.splat(0); 4];
            for (acc, line) in acc.iter_mut().zip(&*sums) {
                *acc = simd.load(line);
            }
            for (k, line) in tile.0.iter().enumerate() {
                for (acc, factors) in acc.iter_mut().zip(factors) {
                    *acc = *acc + simd.load(line) * S::Line::splat_pair(simd, factors[k]);
                }
            }
            for (acc, line) in acc.iter().zip(sums) {
                acc.store(line);
            }
        }
    }
}

/// Interleaves two rows of the strip, so that one instruction multiplies both and adds them up.
#[inline(always)]
fn add_multiples_by_pairs<S: Simd>(
    simd: S,
    fused: FusedPairs,
    factors: &[[i16; ROWS]; ROWS],
    strip: &[Tile],
    sums: &mut [Tile],
) {
    for (tile, sums) in strip.iter().zip(sums) {
        let mut interleaved = [(simd.splat(0), simd.splat(0)); ROWS / 2];
        for (columns, [upper, lower]) in interleaved.iter_mut().zip(tile.0.as_chunks().0) {
            *columns = simd.load(upper).exchange(simd.load(lower), 1);
        }
        for (line, factors) in sums.0.iter_mut().zip(factors) {
            let mut even = simd.load(line);
            let mut odd = even.exchange(even, 1).1;
            for (columns, pair) in interleaved.iter().zip(factors.as_chunks().0) {
                let pair = S::Line::splat_pair(simd, *pair);
                even = even.mul_add_pairs(fused, columns.0, pair);
                odd = odd.mul_add_pairs(fused, columns.1, pair);
            }
            even.exchange(odd, 1).0.store(line);
        }
    }
}
