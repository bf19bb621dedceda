//! The secret S = (s₁, s₂) = (f, 2g + 1), and its products with challenges.

use latkex_core::secret::SecretBuffer;
use latkex_simd::{LINE, Simd, Vector, dispatch};
use subtle::{Choice, ConditionallySelectable};

use crate::challenge::Challenge;
use crate::params::{MAX_KAPPA, Params};
use crate::ring::{N, Words, inner_product, lines_mut};

/// The lowest bit of `bit`, hidden from the optimiser.
pub(crate) fn choice(bit: u64) -> Choice {
    Choice::from(bit as u8 & 1)
}

pub(crate) fn is_negative(x: i32) -> Choice {
    choice((x >> 31) as u64)
}

/// What signing needs of S.
pub(crate) struct Basis {
    /// −s followed by s, for s₁ and s₂: xⁱ·s is the N words from N − i on.
    rotations: SecretBuffer<[i16; 2 * N]>,
    /// ⟨S, xᵏ·S⟩ at N ± k, for k below N. Each is smaller than 2¹¹.
    correlations: SecretBuffer<i32>,
}

impl Basis {
    pub fn new([f, g]: &[Words; 2]) -> Self {
        let mut rotations = SecretBuffer::<[i16; 2 * N]>::zeroed(2);
        for (rotations, (words, factor, constant)) in
            rotations.iter_mut().zip([(f, 1, 0), (g, 2, 1)])
        {
            let (negated, s) = rotations.split_at_mut(N);
            for (s, word) in s.iter_mut().zip(words) {
                *s = word.wrapping_mul(factor);
            }
            s[0] = s[0].wrapping_add(constant);
            for (negated, s) in negated.iter_mut().zip(s) {
                *negated = s.wrapping_neg();
            }
        }
        let mut correlations = SecretBuffer::<i32>::zeroed(2 * N);
        dispatch!(|_simd| for k in 0..N {
            let mut sum = 0i32;
            for s in rotations.iter() {
                sum = sum.wrapping_add(inner_product(&s[N..], &s[N - k..][..N]));
            }
            (correlations[N - k], correlations[N + k]) = (sum, sum);
        });
        Self {
            rotations,
            correlations,
        }
    }

    /// s₁ or s₂.
    pub fn half(&self, half: usize) -> &Words {
        &bytemuck::must_cast_ref::<_, [Words; 2]>(&self.rotations[half])[1]
    }

    /// Whether no challenge makes ‖v‖² pass the set's K. BLISS-B's choice of signs sees to that for
    /// every key.
    pub fn is_within_bound(&self, params: &Params) -> Choice {
        if params.greedy {
            return Choice::from(1);
        }
        !is_negative(
            params
                .shift_bound
                .wrapping_sub(self.n_kappa(params.level.kappa)),
        )
    }

    /// N_κ: the κ largest row sums of the Gram matrix of the xⁱ·S, each over its κ largest entries.
    pub fn n_kappa(&self, kappa: usize) -> i32 {
        let mut sums = [0; N];
        // Row N − 1 − i is row i backwards.
        for i in 0..N / 2 {
            sums[i] = sum_of_largest(&self.correlations[N - i..][..N], kappa, 11);
            sums[N - 1 - i] = sums[i];
        }
        sum_of_largest(&sums, kappa, 11 + MAX_KAPPA.next_power_of_two().ilog2())
    }

    /// Writes v = Σ ±xⁱ·S over the challenge, negated if `flip`, and returns ‖v‖². Every sign is
    /// plus unless `greedy`, in which case each is the one that keeps the sum so far shorter.
    pub fn shift(
        &self,
        challenge: &Challenge,
        greedy: bool,
        flip: Choice,
        v: &mut [Words; 2],
    ) -> i32 {
        let indices = challenge.indices();
        let (mut signs, mut length) = ([1i32; MAX_KAPPA], 0i32);
        for (term, &i) in indices.iter().enumerate() {
            let row = &self.correlations[N - usize::from(i)..];
            let overlap = indices[..term]
                .iter()
                .zip(&signs)
                .fold(0i32, |sum, (&j, sign)| {
                    sum.wrapping_add(sign.wrapping_mul(row[usize::from(j)]))
                });
            if greedy {
                signs[term] = i32::conditional_select(&-1, &1, is_negative(overlap));
            }
            let growth = signs[term].wrapping_mul(overlap << 1);
            length = length
                .wrapping_add(growth)
                .wrapping_add(self.correlations[N]);
        }

        let flip = i16::conditional_select(&1, &-1, flip);
        dispatch!(|simd| for (s, v) in self.rotations.iter().zip(v) {
            // Four lines at a time share each sign and bounds check.
            for (at, lines) in lines_mut(v).as_chunks_mut::<4>().0.iter_mut().enumerate() {
                let mut sums = [simd.splat(0); 4];
                for (&i, &sign) in indices.iter().zip(&signs) {
                    let rotated = &s[N - usize::from(i) + 4 * LINE * at..][..4 * LINE];
                    for (sum, line) in sums.iter_mut().zip(rotated.as_chunks().0) {
                        *sum = *sum + simd.load(line) * simd.splat(sign as i16);
                    }
                }
                for (sum, line) in sums.iter().zip(lines) {
                    (*sum * simd.splat(flip)).store(line);
                }
            }
        });
        length
    }
}

/// The sum of the `count` largest `values`, which are smaller than 2^`bits`. Finds the least of
/// those bit by bit, by counting the values that reach each guess, and so never moves one.
fn sum_of_largest(values: &[i32], count: usize, bits: u32) -> i32 {
    dispatch!(|_simd| {
        let mut least = -1i32 << bits;
        for bit in (0..=bits).rev() {
            let guess = least.wrapping_add(1 << bit);
            let mut spare = (values.len() - count) as i32;
            for value in values {
                spare = spare.wrapping_add(value.wrapping_sub(guess) >> 31);
            }
            least.conditional_assign(&guess, !is_negative(spare));
        }
        let mut sum = least.wrapping_mul(count as i32);
        for value in values {
            let excess = value.wrapping_sub(least);
            sum = sum.wrapping_add(excess & !(excess >> 31));
        }
        sum
    })
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;
    use crate::{keygen, params};

    #[test]
    fn n_kappa_agrees_with_sorting() {
        for params in params::ALL {
            let basis = keygen::generate(params, &[4; 32]).0.basis;
            let largest = |mut values: Vec<i32>| {
                values.sort_unstable();
                values.iter().rev().take(params.level.kappa).sum::<i32>()
            };
            let entry = |i: usize, j| basis.correlations[N + i.abs_diff(j)];
            let rows = (0..N).map(|i| largest((0..N).map(|j| entry(i, j)).collect()));
            let expected = largest(rows.collect());
            assert_eq!(basis.n_kappa(params.level.kappa), expected);
            assert!(params.greedy || expected <= params.shift_bound);
        }
    }

    #[test]
    fn selection_copes_with_ties_and_extremes() {
        for (values, sum) in [
            ([2047, 2047, 2047, 2047], 4094),
            ([-2047, -2047, -2047, -2047], -4094),
            ([-2047, 5, -2047, 2047], 2052),
            ([0, 3, 0, -1], 3),
        ] {
            assert_eq!(sum_of_largest(&values, 2, 11), sum);
        }
    }
}
