//! The discrete Gaussian D_σ, which gives each integer x the weight exp(−x²/2σ²), in constant time
//! and with integers only. Every table and constant is derived at compile time.
//!
//! ```
//! use latkex_core::gaussian::{Fixed, Gaussian, Sigma, cumulative};
//!
//! const SIGMA: Sigma = Sigma::ratio(3_145_728, 100);
//! static WIDE: Gaussian = Gaussian::new(SIGMA);
//! let mut samples = [0; 512];
//! WIDE.sample(&[7; 32], 0, &mut samples);
//! assert!(samples.iter().any(|x| x.abs() > 31_457));
//! assert_eq!(WIDE.exp(0), 1 << 63);
//!
//! // ⌈2σ²·ln M⌉ for M = 2.728, and a table for a narrow distribution.
//! const K: u64 = SIGMA.twice_variance().product(Fixed::ratio(2728, 1000).ln()).ceil();
//! const NARROW: [Fixed; 32] = cumulative(Sigma::ratio(32, 10).falloff());
//! assert_eq!(NARROW[0].floor_scaled(63), 1_149_872_835_429_266_008);
//! ```

mod exponential;
mod fixed;
mod sampler;

use exponential::Exponential;
pub use fixed::Fixed;
use sampler::Sampler;

/// The parameter σ, as an exact ratio.
#[derive(Clone, Copy, Debug)]
pub struct Sigma {
    numerator: u64,
    denominator: u64,
}

impl Sigma {
    /// `numerator`/`denominator`.
    pub const fn ratio(numerator: u32, denominator: u32) -> Self {
        Self {
            numerator: numerator as u64,
            denominator: denominator as u64,
        }
    }

    /// 2σ².
    pub const fn twice_variance(self) -> Fixed {
        Fixed::ratio(self.numerator.pow(2), self.denominator.pow(2)).times(2)
    }

    /// 1/2σ².
    pub const fn falloff(self) -> Fixed {
        Fixed::ratio(self.denominator.pow(2), self.numerator.pow(2)).over(2)
    }
}

/// Pr[|X| ≤ j] for each j below `N`, where an integer x has the weight exp(−`falloff`·x²). For
/// narrow distributions, whose samplers scan such a table.
pub const fn cumulative<const N: usize>(falloff: Fixed) -> [Fixed; N] {
    cumulative_over_sides(falloff, 2)
}

/// As [`cumulative`] for two `sides`. With one, X is never negative.
const fn cumulative_over_sides<const N: usize>(falloff: Fixed, sides: u64) -> [Fixed; N] {
    // From x to x + 1 the weight falls by exp(−falloff·(2x + 1)).
    let mut step = falloff.exp_negative();
    let step_of_step = step.product(step);
    let (mut weight, mut total) = (Fixed::integer(sides), Fixed::ONE);
    let mut table = [Fixed::ZERO; N];
    let mut x = 0;
    while x < N || !weight.is_zero() {
        if x < N {
            table[x] = total;
        }
        weight = weight.product(step);
        step = step.product(step_of_step);
        total = total.plus(weight);
        x += 1;
    }
    let scale = total.reciprocal();
    x = 0;
    while x < N {
        table[x] = table[x].product(scale);
        x += 1;
    }
    table
}

/// A sampler for a wide D_σ, with the exponential that a rejection step on its samples needs.
#[derive(Debug)]
pub struct Gaussian {
    sampler: Sampler,
    exponential: Exponential,
}

impl Gaussian {
    /// Derives the constants. Meant for a `static`.
    ///
    /// # Panics
    /// Unless √2 ≤ σ < 2¹⁹·√2, which is about 741455.
    pub const fn new(sigma: Sigma) -> Self {
        Self {
            sampler: Sampler::new(sigma),
            exponential: Exponential::new(sigma),
        }
    }

    /// Fills `samples` from the ChaCha20 streams of the secret `seed`. Each `stream` gives
    /// independent samples, and the same on every backend. All are smaller than 12σ.
    ///
    /// Each value's probability is right to a factor 1 ± 2⁻⁴³, outside events that have a chance
    /// below 2⁻⁸⁰ a sample. The time depends only on which trials were discarded, which is
    /// independent of the samples. Up to 12 KiB of stack are left for the caller to wipe.
    pub fn sample(&self, seed: &[u8; 32], stream: u32, samples: &mut [i32]) {
        self.sampler.fill(seed, stream, samples);
    }

    /// 2⁶³·exp(−`x`/2σ²), off by at most one part in 2⁵⁶ plus one. `x` may be secret.
    pub fn exp(&self, x: u64) -> u64 {
        self.exponential.at(x)
    }
}
