//! The weights that the samplers share.

use alloc::vec::Vec;
use core::fmt;
use core::ops::RangeInclusive;

use latkex_core::gaussian::{Gaussian, Sigma};

const SIGMAS: RangeInclusive<f64> = 1.5..=500_000.0;

/// Weights and chances are fractions of 63 bits.
pub const PRECISION: u32 = 63;
pub const ONE: u64 = 1 << PRECISION;

/// σ was not from 1.5 to 500000.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SigmaOutOfRange(f64);

impl fmt::Display for SigmaOutOfRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (least, most) = SIGMAS.into_inner();
        write!(f, "sigma must be from {least} to {most}, got {:?}", self.0)
    }
}

impl core::error::Error for SigmaOutOfRange {}

/// One side of the bell.
pub struct Bell {
    gaussian: Gaussian,
    /// The first magnitude that has no weight.
    pub reach: u32,
}

impl Bell {
    pub fn new(sigma: f64) -> Result<Self, SigmaOutOfRange> {
        if !SIGMAS.contains(&sigma) {
            return Err(SigmaOutOfRange(sigma));
        }
        let mut bell = Self {
            gaussian: Gaussian::new(Sigma::ratio((sigma * 1000.0 + 0.5) as u32, 1000)),
            reach: (10.0 * sigma) as u32,
        };
        bell.reach = bell.width_above(0);
        Ok(bell)
    }

    /// exp(−x²/2σ²).
    pub fn weight(&self, x: u32) -> u64 {
        self.gaussian.exp(u64::from(x).pow(2))
    }

    /// How many magnitudes weigh more than `height`.
    pub fn width_above(&self, height: u128) -> u32 {
        let (mut low, mut high) = (0, self.reach);
        while low < high {
            let middle = low.midpoint(high);
            if u128::from(self.weight(middle)) > height {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }

    /// Pr[|X| = x], up to the last that is not zero. They sum to exactly one.
    pub fn chances(&self) -> Vec<u64> {
        let both_signs = |x| self.weight(x) << u32::from(x > 0);
        let mut chances: Vec<_> = (0..self.reach).map(both_signs).collect();
        let total: u128 = chances.iter().copied().map(u128::from).sum();
        let excess_bits = total.ilog2() - PRECISION;
        let scale = (1 << (2 * PRECISION)) / (total >> excess_bits);
        for chance in &mut chances {
            let doubled = (u128::from(*chance) * scale) >> (PRECISION + excess_bits - 1);
            *chance = doubled.div_ceil(2) as u64;
        }
        chances.truncate(chances.partition_point(|&chance| chance > 0));
        chances.shrink_to_fit();
        chances[0] = ONE - chances[1..].iter().sum::<u64>();
        chances
    }
}

#[cfg(test)]
mod tests {
    extern crate std;

    use super::*;

    /// No count of samples could show so small an error.
    #[test]
    fn the_chances_are_within_the_stated_distance_of_the_law() {
        for sigma in [1.5, 3.19, 500_000.0] {
            let chances = Bell::new(sigma).unwrap().chances();
            // The weights sum to σ√(2π), to double precision.
            let peak = 1.0 / (sigma * core::f64::consts::TAU.sqrt());
            let error = |x: usize| {
                let exact = peak * (-(x as f64 / sigma).powi(2) / 2.0).exp();
                let ours = chances.get(x).map_or(0.0, |&c| c as f64 / ONE as f64);
                (ours - exact * if x == 0 { 1.0 } else { 2.0 }).abs()
            };
            let distance = (0..(10.0 * sigma) as usize).map(error).sum::<f64>() / 2.0;
            assert!(distance < 2f64.powi(-41), "{sigma}: {distance:e}");
        }
    }
}
