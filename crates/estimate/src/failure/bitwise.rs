//! Bounds on the failure rates of BCNS, DXL, LPR and Singh's exchanges.
//!
//! The parties' values of a coefficient differ by 2n independent products of two samples and at most two
//! samples more. An exchange fails only if that reaches the tolerance in one of the n coefficients.

use std::f64::consts::LN_2;

use super::law::{Law, MOST_CUT};
use crate::Error;

/// For noise that is uniform up to `bound`, by exact convolution.
pub fn uniform(n: u32, bound: u32, tolerance: f64) -> Result<f64, Error> {
    let noise = Law::uniform(-(bound as i32), 2 * bound as usize + 1);
    let difference = noise
        .times(&noise)
        .repeated(2 * n)?
        .plus(&noise.repeated(2)?)?;
    let beyond = difference
        .values()
        .filter(|it| f64::from(it.0.abs()) >= tolerance);
    Ok(((beyond.map(|it| it.1).sum::<f64>() + MOST_CUT) * f64::from(n)).log2())
}

/// For a discrete Gaussian, by Chernoff's inequality. A sample has E[exp(t·x)] ≤ exp(t²σ²/2), and so a
/// product of two has at most (1 − t²σ⁴)^(−1/2).
pub fn gaussian(n: u32, sigma: f64, tolerance: f64) -> f64 {
    let (n, edge) = (f64::from(n), tolerance / (sigma * sigma));
    // The u = tσ² that is best for the products alone.
    let u = (n.hypot(edge) - n) / edge;
    let ln_tail = -n * (1.0 - u * u).ln() + (u / sigma).powi(2) - u * edge;
    (ln_tail / LN_2 + (2.0 * n).log2()).min(0.0)
}

#[test]
fn chernoffs_bound_lies_a_little_above_the_exact_sum() {
    let weight = |x: i32| (1e15 * (-f64::from(x * x) / 8.0).exp()) as u64;
    let noise =
        Law::of(&crate::Distribution::from_weights(&Vec::from_iter((0..17).map(weight))).unwrap());
    let sum = noise
        .times(&noise)
        .repeated(128)
        .unwrap()
        .plus(&noise)
        .unwrap();
    for tolerance in [300, 500, 800] {
        let beyond = sum.values().filter(|it| it.0.abs() >= tolerance);
        let exact = (64.0 * beyond.map(|it| it.1).sum::<f64>()).log2();
        let bound = gaussian(64, 2.0, tolerance.into());
        assert!(exact < bound && bound < exact + 7.0, "{exact} and {bound}");
    }
}
