//! A sampler's law, and how far it is from the Gaussian that the proofs assume.

use std::f64::consts::{E, LN_2, SQRT_2, TAU};

use crate::Error;
use crate::error::{require, within};

pub(crate) const MAX_MAGNITUDE: u32 = 128;

/// A law on the integers that gives x and −x the same chance.
///
/// ```
/// // Frodo's D3 against the rounded Gaussian of variance 1.75.
/// let d3 = latkex_estimate::Distribution::from_weights(&[1206, 919, 406, 104, 15, 1])?;
/// let divergence = d3.renyi_divergence(1.75f64.sqrt(), 100.0)?;
/// assert_eq!(format!("{divergence:.7}"), "1.0003011");
/// # Ok::<(), latkex_estimate::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Distribution {
    /// Of 0, then of each of ±1, ±2, ….
    chances: Vec<f64>,
}

/// ln Σ exp(x), without overflow.
pub(crate) fn ln_sum_exp(terms: impl Iterator<Item = f64> + Clone) -> f64 {
    let largest = terms.clone().fold(f64::NEG_INFINITY, f64::max);
    if largest.is_infinite() {
        return largest;
    }
    largest + terms.map(|x| (x - largest).exp()).sum::<f64>().ln()
}

/// The chance that a Gaussian of deviation `sigma` rounds to `x`.
pub(crate) fn rounded_gaussian(sigma: f64, x: u32) -> f64 {
    // Subtracting values of erf would lose the tail.
    let beyond = |x: f64| libm::erfc(x / (sigma * SQRT_2)) / 2.0;
    beyond(f64::from(x) - 0.5) - beyond(f64::from(x) + 0.5)
}

/// The bits in a sample of the discrete Gaussian whose standard deviation is `sigma`.
pub(crate) fn entropy(sigma: f64) -> f64 {
    if sigma >= 1.0 {
        return (sigma * (TAU * E).sqrt()).log2();
    }
    // That formula fails for a narrow law, and its deviation is not its parameter. The chance of x goes as ρ^(x²).
    let law = |rho: f64| Distribution::normalized((0..10).map(|x| rho.powi(x * x)).collect());
    let halve = |(low, high): (f64, f64), _| match f64::midpoint(low, high) {
        rho if law(rho).variance() < sigma * sigma => (rho, high),
        rho => (low, rho),
    };
    let law = law((0..50).fold((0.0, 0.7), halve).1);
    law.values()
        .filter(|it| it.1 > 0.0)
        .map(|(_, p)| -p * p.log2())
        .sum()
}

impl Distribution {
    /// The law with these weights for 0, then for each of 1 and −1, and so on.
    ///
    /// # Errors
    /// If all are zero, or they reach beyond ±128.
    pub fn from_weights(weights: &[u64]) -> Result<Self, Error> {
        let most = f64::from(MAX_MAGNITUDE + 1);
        within("the number of weights", weights.len() as f64, 1.0..=most)?;
        let any = weights.iter().any(|&weight| weight > 0);
        require(any, "the weights' sum", 0.0, "above 0")?;
        Ok(Self::normalized(
            weights.iter().map(|&w| w as f64).collect(),
        ))
    }

    /// ψₖ, the number of ones in k random bits less that in k more.
    ///
    /// # Errors
    /// Unless k is from 1 to 128.
    pub fn binomial(k: u32) -> Result<Self, Error> {
        within("k", k.into(), 1.0..=MAX_MAGNITUDE.into())?;
        // C(2k, k + x + 1) / C(2k, k + x) = (k − x)/(k + x + 1).
        let mut weights = vec![1.0];
        for x in 0..k {
            weights.push(weights[x as usize] * f64::from(k - x) / f64::from(k + x + 1));
        }
        Ok(Self::normalized(weights))
    }

    fn normalized(mut chances: Vec<f64>) -> Self {
        let total = 2.0 * chances.iter().sum::<f64>() - chances[0];
        chances.iter_mut().for_each(|chance| *chance /= total);
        Self { chances }
    }

    /// Every value from the least to the greatest, with its chance.
    pub(crate) fn values(&self) -> impl Iterator<Item = (i32, f64)> + Clone {
        let largest = self.chances.len() as i32 - 1;
        (-largest..=largest).map(|x| (x, self.chances[x.unsigned_abs() as usize]))
    }

    /// The mean of x².
    pub fn variance(&self) -> f64 {
        self.values().map(|(x, p)| p * f64::from(x * x)).sum()
    }

    /// The Rényi divergence of this law from a Gaussian of deviation `sigma` that is then rounded to
    /// integers. It is 1 for equal laws, and infinite if this one has a value beyond about 38σ.
    ///
    /// # Errors
    /// Unless σ is from 0.01 to 1000, and the `order` from 1.001 to 10⁶.
    pub fn renyi_divergence(&self, sigma: f64, order: f64) -> Result<f64, Error> {
        within("sigma", sigma, 0.01..=1000.0)?;
        within("the order", order, 1.001..=1e6)?;
        let terms = self.values().filter(|&(_, p)| p > 0.0).map(|(x, p)| {
            order * p.ln() - (order - 1.0) * rounded_gaussian(sigma, x.unsigned_abs()).ln()
        });
        Ok((ln_sum_exp(terms) / (order - 1.0)).exp())
    }

    /// What is provably left of `bits` of security when so many `samples` of the rounded Gaussian are
    /// replaced by this law's. As in the Frodo paper, it takes the best order of 1.1, 1.1², …, 1.1⁶⁶.
    ///
    /// # Errors
    /// Unless σ is from 0.01 to 1000, and the bits from 0 to 10⁶.
    pub fn security_after_reduction(
        &self,
        sigma: f64,
        samples: u32,
        bits: f64,
    ) -> Result<f64, Error> {
        within("bits", bits, 0.0..=1e6)?;
        (1..=66).try_fold(0.0, |best: f64, i| {
            let order = 1.1f64.powi(i);
            let loss = f64::from(samples) * self.renyi_divergence(sigma, order)?.ln() / LN_2;
            Ok(best.max((1.0 - 1.0 / order) * (bits - loss)))
        })
    }
}

#[test]
fn the_entropy_is_continuous_and_that_of_three_values_when_narrow() {
    assert!((entropy(0.999_999) - entropy(1.0)).abs() < 1e-5);
    // ±1 with a chance of 1/32 each.
    let three_values = 5.0 / 16.0 - 15.0 / 16.0 * (15f64 / 16.0).log2();
    assert!((entropy(0.25) - three_values).abs() < 1e-3);
}
