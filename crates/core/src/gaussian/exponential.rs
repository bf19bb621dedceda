//! exp(−x/2σ²) for any x, as 2⁻ˢ·2⁻ʳ with a whole s and a fraction r.

use subtle::{ConditionallySelectable, ConstantTimeEq};

use super::{Fixed, Sigma};

/// The Taylor coefficients of 2⁶³·2ʳ. The first that is left out is below 2⁶.
const SERIES: [u64; 17] = {
    let mut series = [0; 17];
    let (mut term, mut i) = (Fixed::ONE, 0);
    while i < series.len() {
        series[i] = term.round_scaled(63) as u64;
        i += 1;
        term = term.product(Fixed::LN_2).over(i as u64);
    }
    series
};

/// log₂(e)/2σ² = `mantissa`/2^(64 + `shift`).
#[derive(Debug)]
pub(super) struct Exponential {
    mantissa: u64,
    shift: u32,
}

impl Exponential {
    pub(super) const fn new(sigma: Sigma) -> Self {
        let rate = sigma.falloff().product(Fixed::LN_2.reciprocal());
        let shift = rate.floor_scaled(128).leading_zeros();
        let mantissa = rate.round_scaled(64 + shift);
        assert!(mantissa >> 63 == 1);
        Self {
            mantissa: mantissa as u64,
            shift,
        }
    }

    pub(super) fn at(&self, x: u64) -> u64 {
        let exponent = u128::from(x).wrapping_mul(self.mantissa.into()) >> self.shift;
        let (whole, fraction) = ((exponent >> 64) as u64, exponent as u64);
        let mut power = SERIES.iter().rfold(0, |higher, coefficient| {
            let product = u128::from(higher).wrapping_mul(fraction.into());
            coefficient.wrapping_sub((product >> 64) as u64)
        });
        // On 32-bit processors, a 64-bit shift by a variable count may branch.
        for bit in 0..6 {
            let shifted = power >> (1 << bit);
            power.conditional_assign(&shifted, ((whole >> bit) as u8 & 1).into());
        }
        u64::conditional_select(&0, &power, (whole >> 6).ct_eq(&0))
    }
}
