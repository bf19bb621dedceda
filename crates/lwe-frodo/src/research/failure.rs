//! FrodoKEM's failure rate at compile time, where there is no `exp` or `ln`. All of it is public.

use core::f64::consts::TAU;

use super::FrodoParameters;
use crate::params::MESSAGE_ENTRIES;

impl FrodoParameters {
    /// lg of the failure rate by the saddle-point method, to within 0.2 where it is small. The set must have
    /// passed its check.
    #[doc(hidden)]
    pub const fn approximate_frodokem_failure(&self) -> f64 {
        let half_step = (self.q >> (self.bits_per_entry + 1)) as f64;
        // The base λ at which weighting each sum x by λˣ moves the mean to the half step. A larger one
        // could overflow. Where one is needed, the rate comes out too high, which is safe.
        let largest = if self.weights.len() <= 17 { 4.0 } else { 1.5 };
        let (mut low, mut base, mut step) = (1.0, largest, 0);
        while step < 24 {
            let middle = 0.5 * (low + base);
            if self.weighted_sum(middle)[1] < half_step {
                low = middle;
            } else {
                base = middle;
            }
            step += 1;
        }
        let [lg_total, _, variance] = self.weighted_sum(base);
        // The tail is a geometric series from the half step on, and the other starts one further out.
        let both_tails = MESSAGE_ENTRIES as f64 * (base + 1.0) / (base - 1.0);
        lg_total - half_step * lg(base) + lg(both_tails) - 0.5 * lg(TAU * (variance + 1.0))
    }

    /// For the sum X of 2n products of noise and one sample: lg E[λ^X], and the weighted mean and variance.
    const fn weighted_sum(&self, base: f64) -> [f64; 3] {
        let (mut product, mut power, mut y) = ([0.0; 3], 1.0, 0);
        while y < self.weights.len() {
            let (terms, weight) = (self.moments(power), self.weight_of_magnitude(y));
            product[0] += weight * terms[0];
            product[1] += weight * terms[1] * y as f64;
            product[2] += weight * terms[2] * (y * y) as f64;
            (power, y) = (power * base, y + 1);
        }
        let (many, one, count) = (
            cumulants(product),
            cumulants(self.moments(base)),
            2.0 * self.n as f64,
        );
        let lg_weights = (2.0 * count + 1.0) * lg(self.moments(1.0)[0]);
        [
            count * many[0] + one[0] - lg_weights,
            count * many[1] + one[1],
            count * many[2] + one[2],
        ]
    }

    /// E[λ^x], E[x·λ^x] and E[x²·λ^x] for one sample x, each times the sum of the weights.
    const fn moments(&self, base: f64) -> [f64; 3] {
        let (mut sums, mut up, mut x) = ([0.0; 3], 1.0, 0);
        while x < self.weights.len() {
            let (half, down) = (0.5 * self.weight_of_magnitude(x), 1.0 / up);
            sums[0] += half * (up + down);
            sums[1] += half * (up - down) * x as f64;
            sums[2] += half * (up + down) * (x * x) as f64;
            (up, x) = (up * base, x + 1);
        }
        sums
    }

    /// The weight of x and −x together.
    const fn weight_of_magnitude(&self, x: usize) -> f64 {
        self.weights[x] as f64 * if x == 0 { 1.0 } else { 2.0 }
    }
}

const fn cumulants([total, first, second]: [f64; 3]) -> [f64; 3] {
    let mean = first / total;
    [lg(total), mean, second / total - mean * mean]
}

/// For a finite x of about 1 or more. Each squaring gives one more bit.
const fn lg(mut x: f64) -> f64 {
    let (mut result, mut bit) = (0.0, 1.0);
    while bit > 1e-12 {
        while x >= 2.0 {
            (x, result) = (0.5 * x, result + bit);
        }
        (x, bit) = (x * x, 0.5 * bit);
    }
    result
}
