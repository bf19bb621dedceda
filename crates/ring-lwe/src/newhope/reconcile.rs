//! Reconciliation on the lattice D̃₄, or D̃₂ for n = 512: HelpRec and Rec.
//!
//! The d = n/256 coefficients i, i + 256, … make key bit i, so one lane holds a group. The
//! specification's numbers reach 8q, beyond 16 bits, and are rearranged here to fit.

use latkex_core::ring::RingElement;
use latkex_simd::{LINE, Line, Simd, Vector, dispatch};

use super::{
    KEY_LINES, KeyBits, Q, Seed, gather_bits, is_negative, magnitude, quotient, spread_bits,
};

/// The most coefficients in a group.
const MAX_D: usize = 4;

/// d rows, of which each lane's column is a group. d is a constant once this is inlined.
#[inline(always)]
fn groups<P: RingElement>(words: &[i16]) -> &[KeyBits] {
    bytemuck::cast_slice(&words[..P::N])
}

/// HelpRec: the hints r, in 0..4, for `v` in 0..q and the random bits β.
pub fn help<P: RingElement<Word = i16>>(v: &[i16], beta: &Seed, hints: &mut P) {
    let dither = spread_bits(beta);
    dispatch!(|simd| for (i, dither) in dither.iter().enumerate() {
        let hints = bytemuck::cast_slice_mut(hints.words_mut());
        help_line(simd, groups::<P>(v), dither, i, hints);
    });
}

#[inline(always)]
fn help_line<S: Simd>(simd: S, v: &[KeyBits], dither: &Line, i: usize, hints: &mut [KeyBits]) {
    let d = v.len();
    let (one, three) = (simd.splat(1), simd.splat(3));
    // With x = 8v + 4b and t = ⌊x/q⌋, the nearest points are A = (t + 1)/2 and B = t/2.
    let mut t = [one; MAX_D];
    let mut excess = simd.splat(-(d as i16 / 2 * Q));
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
    let last = (t[d - 1] + not_k) >> 1;
    for (t, hints) in t[..d - 1].iter().zip(&mut *hints) {
        ((((*t + not_k) >> 1) - last) & three).store(&mut hints[i]);
    }
    (((not_k ^ one) + (last << 1)) & three).store(&mut hints[d - 1][i]);
}

/// Rec: the key bits ν, for `v` in 0..q and hints in 0..4. As in the authors' software, and unlike
/// the later papers, a group near the integer lattice gives 1.
pub fn reconcile<P: RingElement<Word = i16>>(v: &[i16], hints: &P) -> Seed {
    let mut bits = [[0; LINE]; KEY_LINES];
    dispatch!(|simd| for (i, bits) in bits.iter_mut().enumerate() {
        is_near(simd, groups::<P>(v), groups::<P>(hints.words()), i).store(bits);
    });
    gather_bits(&bits)
}

/// -1 where Σ |8v - q·c mod± 8q| < 2dq.
#[inline(always)]
fn is_near<S: Simd>(simd: S, v: &[KeyBits], hints: &[KeyBits], i: usize) -> S::Line {
    let d = v.len();
    let bound = 2 * d * Q as usize;
    let last = simd.load(&hints[d - 1][i]);
    // The sum, less what keeps the bound from being a multiple of 8, is kept as 8·eighths + units.
    let (mut eighths, mut units) = (simd.splat(0), simd.splat(-((bound % 8) as i16)));
    for j in 0..d {
        let c = if j == d - 1 {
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
    simd.splat((bound / 8) as i16)
        .greater_than(eighths + (units >> 3))
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;
    use core::array::from_fn;

    use latkex_core::ring::Poly16;
    use latkex_testkit::{assert_on_each_backend, at_each_width, rng, sweep};
    use rand::RngExt;

    use super::*;

    const Q: i32 = super::Q as i32;

    fn group(words: &[i16], i: usize) -> Vec<i32> {
        words[i..]
            .iter()
            .step_by(256)
            .map(|&word| word.into())
            .collect()
    }

    fn help_model(v: &[i32], b: i32) -> Vec<i32> {
        let x: Vec<_> = v.iter().map(|v| 8 * v + 4 * b).collect();
        let nearest = |x: i32| (x + Q) / (2 * Q);
        let distance: i32 = x.iter().map(|&x| (x - 2 * Q * nearest(x)).abs()).sum();
        let k = i32::from(2 * distance >= v.len() as i32 * Q);
        let w = |&x: &i32| if k == 0 { nearest(x) } else { x / (2 * Q) };
        let (last, others) = x.split_last().unwrap();
        let r = others
            .iter()
            .map(|x| w(x) - w(last))
            .chain([k + 2 * w(last)]);
        r.map(|r| r.rem_euclid(4)).collect()
    }

    fn is_near_model(v: &[i32], r: &[i32]) -> bool {
        let (last, others) = r.split_last().unwrap();
        let c = others.iter().map(|r| 2 * r + last).chain([*last]);
        let t = v
            .iter()
            .zip(c)
            .map(|(v, c)| (8 * v - Q * c).rem_euclid(8 * Q));
        t.map(|t| t.min(8 * Q - t)).sum::<i32>() < 2 * v.len() as i32 * Q
    }

    fn check<P: RingElement<Word = i16>>(v: &[i16], beta: Seed, hints: &P) {
        let bit = |i: usize| i32::from(beta[i / 8] >> (i % 8) & 1);
        let groups: Vec<_> = (0..256).map(|i| help_model(&group(v, i), bit(i))).collect();
        let helped: Vec<_> = (0..P::N)
            .map(|at| groups[at % 256][at / 256] as i16)
            .collect();
        let near = |i| u8::from(is_near_model(&group(v, i), &group(hints.words(), i)));
        let key: Seed = from_fn(|byte| (0..8).map(|i| near(8 * byte + i) << i).sum());
        assert_on_each_backend((helped, key), || {
            let mut helped = P::ZERO;
            help(v, &beta, &mut helped);
            (helped.words().to_vec(), reconcile(v, hints))
        });
    }

    /// One coefficient of a group runs through all of 0..q, and so over every boundary, while the
    /// others and the hints stand still at random or extreme values.
    fn cross_every_boundary<P: RingElement<Word = i16>>(rounds: usize) {
        let mut rng = rng(1);
        for round in sweep(rounds) {
            let extremes = [0, 1, 1536, 1537, 3072, 6144, 6145, 9216, 12288];
            let fixed: [i16; 4] = from_fn(|_| match round % 3 {
                0 => extremes[rng.random_range(..extremes.len())],
                _ => rng.random_range(0..super::Q),
            });
            let mut hints = P::ZERO;
            for row in hints.words_mut().chunks_mut(256) {
                row.fill(rng.random_range(0..4));
            }
            for start in (0..Q as usize).step_by(256) {
                let word = |at: usize| match at / 256 {
                    j if j == round % (P::N / 256) => ((start + at % 256) % Q as usize) as i16,
                    j => fixed[j],
                };
                let unaligned: Vec<i16> = [0].into_iter().chain((0..P::N).map(word)).collect();
                check(&unaligned[1..], rng.random(), &hints);
            }
        }
    }

    /// The 256 groups have every choice of hints, and both random bits.
    #[test]
    fn no_input_overflows() {
        let [v, mut helped] = [[[[0; LINE]; KEY_LINES]; MAX_D]; 2];
        let hints: [KeyBits; MAX_D] =
            from_fn(|j| from_fn(|i| from_fn(|lane| ((i * LINE + lane) >> (2 * j)) as i16 & 3)));
        let (dither, mut bits) = (from_fn(|lane| lane as i16 & 1), [0; LINE]);
        for (d, i) in [2, 4]
            .into_iter()
            .flat_map(|d| (0..KEY_LINES).map(move |i| (d, i)))
        {
            at_each_width!(|simd| {
                simd.assume(v.as_flattened().as_flattened(), 0..=super::Q - 1);
                help_line(simd, &v[..d], &dither, i, &mut helped[..d]);
                assert!(
                    helped[..d]
                        .iter()
                        .all(|row| simd.range_of(&row[i]) == (0..=3))
                );
                is_near(simd, &v[..d], &hints[..d], i).store(&mut bits);
                assert_eq!(simd.range_of(&bits), -1..=0);
            });
        }
    }

    /// The failure bounds rest on this norm.
    #[test]
    fn noise_is_absorbed_up_to_a_norm_of_3dq_over_16_and_no_further() {
        for d in [2, 4] {
            let mut rng = rng(2);
            let mut fails = |each: i32| {
                let v = Vec::from_iter((0..d).map(|_| rng.random_range(0..Q)));
                let hints = help_model(&v, rng.random_range(0..2));
                let shifted = v
                    .iter()
                    .map(|v| v + if rng.random() { each } else { Q - each });
                is_near_model(&Vec::from_iter(shifted), &hints) != is_near_model(&v, &hints)
            };
            assert!(!(0..20_000).any(|_| fails(3 * Q / 16 - 1)));
            assert!((0..20_000).any(|_| fails(3 * Q / 16 + 30)));
        }
    }

    #[test]
    fn the_quotient_is_exact_on_every_input() {
        let inputs = Vec::from_iter(0..(2 * super::Q as usize).next_multiple_of(LINE) as i16);
        let expected = inputs.iter().map(|&x| (4 * i32::from(x) / Q) as i16);
        assert_on_each_backend(Vec::from_iter(expected), || {
            let mut words = inputs.clone();
            dispatch!(|simd| for line in words.as_chunks_mut().0 {
                quotient::<_, 4>(simd, simd.load(line), 0).store(line);
            });
            words
        });
    }

    #[test]
    fn kernels_match_the_specification_across_every_boundary() {
        cross_every_boundary::<Poly16<1024, { super::Q }, 7>>(400);
        cross_every_boundary::<Poly16<512, { super::Q }, 10968>>(200);
    }
}
