//! Reconciliation on the lattice D̃₄: HelpRec and Rec.
//!
//! The coefficients i, i + 256, i + 512 and i + 768 make key bit i, so one lane holds a group. The
//! specification's numbers reach 8q, beyond 16 bits, and are rearranged here to fit.

use latkex_simd::{LINE, Line, Simd, Vector, dispatch};

use super::{
    KEY_LINES, KeyBits, Q, Seed, gather_bits, is_negative, magnitude, quotient, spread_bits,
};

/// The coefficients in a group.
const D: usize = 4;
const LAST: usize = D - 1;

type Groups = [KeyBits; D];

fn groups(words: &[i16]) -> &Groups {
    &bytemuck::cast_slice(words)[0]
}

/// HelpRec: the hints r, in 0..4, for `v` in 0..q and the random bits β.
pub fn help(v: &[i16], beta: &Seed, hints: &mut [i16]) {
    let (v, dither) = (groups(v), spread_bits(beta));
    let hints = &mut bytemuck::cast_slice_mut(hints)[0];
    dispatch!(|simd| for (i, dither) in dither.iter().enumerate() {
        help_line(simd, v, dither, i, hints);
    });
}

#[inline(always)]
fn help_line<S: Simd>(simd: S, v: &Groups, dither: &Line, i: usize, hints: &mut Groups) {
    let (one, three) = (simd.splat(1), simd.splat(3));
    // With x = 8v + 4b and t = ⌊x/q⌋, the nearest points are A = (t + 1)/2 and B = t/2.
    let mut t = [one; D];
    let mut excess = simd.splat(-(D as i16 / 2 * Q));
    for (t, v) in t.iter_mut().zip(v) {
        let quarter_x = (simd.load(&v[i]) << 1) + simd.load(dither);
        *t = quotient::<S, 4>(simd, quarter_x, 0);
        // x - 2q·A is at most q in size, so wrapping arithmetic gets it right.
        excess = excess
            + magnitude(
                simd,
                (quarter_x << 2) - ((*t + one) >> 1) * simd.splat(2 * Q),
            );
    }
    let not_k = is_negative(simd, excess) & one;
    let last = (t[LAST] + not_k) >> 1;
    for (t, hints) in t[..LAST].iter().zip(&mut *hints) {
        ((((*t + not_k) >> 1) - last) & three).store(&mut hints[i]);
    }
    (((not_k ^ one) + (last << 1)) & three).store(&mut hints[LAST][i]);
}

/// Rec: the key bits ν, for `v` in 0..q and hints in 0..4. As in the authors' software, and unlike
/// the later papers, a group near the integer lattice gives 1.
pub fn reconcile(v: &[i16], hints: &[i16]) -> Seed {
    let (v, hints) = (groups(v), groups(hints));
    let mut bits = [[0; LINE]; KEY_LINES];
    dispatch!(|simd| for (i, bits) in bits.iter_mut().enumerate() {
        is_near(simd, v, hints, i).store(bits);
    });
    gather_bits(&bits)
}

/// -1 where Σ |8v - q·c mod± 8q| < 8q.
#[inline(always)]
fn is_near<S: Simd>(simd: S, v: &Groups, hints: &Groups, i: usize) -> S::Line {
    let last = simd.load(&hints[LAST][i]);
    // The sum is kept as 8·eighths + units.
    let (mut eighths, mut units) = (simd.splat(0), simd.splat(0));
    for j in 0..D {
        let c = if j == LAST {
            last
        } else {
            (simd.load(&hints[j][i]) << 1) + last
        };
        // Only c mod 8 matters. In -4..4, 8v - q·c is 8w - c for w = v - 1536c, and it is centred
        // modulo 8q when w is centred modulo q.
        let c = (c << 13) >> 13;
        let w = simd.load(&v[j][i]) - c * simd.splat(Q / 8);
        let w = w - (w.greater_than(simd.splat(Q / 2)) & simd.splat(Q));
        let negative = is_negative(simd, w + c.greater_than(simd.splat(0)));
        eighths = eighths + w.negate_where(negative);
        units = units - c.negate_where(negative);
    }
    simd.splat(Q).greater_than(eighths + (units >> 3))
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;
    use core::array::from_fn;

    use latkex_testkit::{assert_on_each_backend, rng, sweep};
    use rand::RngExt;

    use super::*;

    const Q: i32 = super::Q as i32;

    fn group(words: &[i16], i: usize) -> [i32; 4] {
        from_fn(|j| words[i + 256 * j].into())
    }

    fn help_model(v: [i32; 4], b: i32) -> [i32; 4] {
        let x = v.map(|v| 8 * v + 4 * b);
        let nearest = x.map(|x| (x + Q) / (2 * Q));
        let k = i32::from(
            (0..4)
                .map(|j| (x[j] - 2 * Q * nearest[j]).abs())
                .sum::<i32>()
                >= 2 * Q,
        );
        let w = if k == 0 {
            nearest
        } else {
            x.map(|x| x / (2 * Q))
        };
        [w[0] - w[3], w[1] - w[3], w[2] - w[3], k + 2 * w[3]].map(|r| r.rem_euclid(4))
    }

    fn distance(v: [i32; 4], r: [i32; 4]) -> i32 {
        let c = [2 * r[0] + r[3], 2 * r[1] + r[3], 2 * r[2] + r[3], r[3]];
        (0..4)
            .map(|j| (8 * v[j] - Q * c[j]).rem_euclid(8 * Q))
            .map(|t| t.min(8 * Q - t))
            .sum()
    }

    fn check(v: &[i16], beta: Seed, hints: &[i16]) {
        let bit = |i: usize| i32::from(beta[i / 8] >> (i % 8) & 1);
        let helped: [i16; 1024] =
            from_fn(|at| help_model(group(v, at % 256), bit(at % 256))[at / 256] as i16);
        let near = |i| u8::from(distance(group(v, i), group(hints, i)) < 8 * Q);
        let key: Seed = from_fn(|byte| (0..8).map(|i| near(8 * byte + i) << i).sum());
        assert_on_each_backend((helped, key), || {
            let mut helped = [0; 1024];
            help(v, &beta, &mut helped);
            (helped, reconcile(v, hints))
        });
    }

    /// One coefficient of a group runs through all of 0..q, and so over every boundary, while the
    /// others and the hints stand still at random or extreme values.
    #[test]
    fn kernels_match_the_specification_across_every_boundary() {
        let mut rng = rng(1);
        for round in sweep(400) {
            let extremes = [0, 1, 1536, 1537, 3072, 6144, 6145, 9216, 12288];
            let fixed: [i16; 4] = from_fn(|_| match round % 3 {
                0 => extremes[rng.random_range(..extremes.len())],
                _ => rng.random_range(0..super::Q),
            });
            let r: [i16; 4] = from_fn(|_| rng.random_range(0..4));
            let hints: [i16; 1024] = from_fn(|at| r[at / 256]);
            for start in (0..Q as usize).step_by(256) {
                let word = |at: usize| match at / 256 {
                    j if j == round % 4 => ((start + at % 256) % Q as usize) as i16,
                    j => fixed[j],
                };
                let unaligned: Vec<i16> = [0].into_iter().chain((0..1024).map(word)).collect();
                check(&unaligned[1..], rng.random(), &hints);
            }
        }
    }
}
