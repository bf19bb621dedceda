//! Frodo's exact failure rate.

use std::f64::consts::{LN_2, PI};

use super::law::{Law, MOST_CUT};
use crate::error::within;
use crate::lwe::MAX_DIMENSION;
use crate::{Distribution, Error};

/// An exchange of the Frodo family. Set the fields for what [`new`](Self::new) does not cover.
///
/// ```
/// use latkex_estimate::{Distribution, FrodoExchange};
///
/// let d3 = Distribution::from_weights(&[1206, 919, 406, 104, 15, 1])?;
/// let mut exchange = FrodoExchange::new(752, 15, 4, d3);
/// assert_eq!(format!("{:.1}", exchange.log2_failure()?), "-40.9");
/// exchange.dropped_bits = 1;
/// assert!(exchange.log2_failure()? > -35.0);
/// # Ok::<(), latkex_estimate::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrodoExchange {
    /// The dimension, at most 65536.
    pub n: u32,
    /// D, where q = 2^D. At most 30.
    pub modulus_bits: u32,
    /// B, the key bits in each entry. At most D − 2.
    pub key_bits: u32,
    /// n̄·m̄, the entries that make up the key.
    pub entries: u32,
    /// C, the low bits of each message's entries that are rounded away. At most 6.
    pub dropped_bits: u32,
    /// Whether the parties reconcile with a hint, as in 2016, or encrypt, as in FrodoKEM.
    pub hint: bool,
    /// The law of S and E.
    pub initiator_noise: Distribution,
    /// The law of S', E' and E''.
    pub responder_noise: Distribution,
    /// The law of E, E' and E'', if it is not that of their party's secret.
    pub error_noise: Option<Distribution>,
}

impl FrodoExchange {
    /// The 2016 exchange, with 64 entries and nothing dropped.
    pub fn new(n: u32, modulus_bits: u32, key_bits: u32, noise: Distribution) -> Self {
        Self {
            n,
            modulus_bits,
            key_bits,
            entries: 64,
            dropped_bits: 0,
            hint: true,
            initiator_noise: noise.clone(),
            responder_noise: noise,
            error_noise: None,
        }
    }

    /// lg of the number of entries on which the parties disagree, on average. The mean is exact down
    /// to 2⁻⁴⁴⁰. It bounds the chance that their keys differ, and is all but equal to a small one.
    /// The 2016 paper prints lg B more, as it counts every key bit.
    ///
    /// # Errors
    /// If a field is zero where that makes no sense or beyond its limit, or if the noise is too wide
    /// to sum within a second, at about twice the deviation of FrodoKEM-640's sum.
    pub fn log2_failure(&self) -> Result<f64, Error> {
        within("n", self.n.into(), 1.0..=MAX_DIMENSION.into())?;
        within("modulus_bits", self.modulus_bits.into(), 3.0..=30.0)?;
        let most_key_bits = f64::from(self.modulus_bits - 2);
        within("key_bits", self.key_bits.into(), 1.0..=most_key_bits)?;
        within("entries", self.entries.into(), 1.0..=u32::MAX.into())?;
        within("dropped_bits", self.dropped_bits.into(), 0.0..=6.0)?;

        let q = 1 << self.modulus_bits;
        let step = f64::from(q >> self.key_bits);
        let fails = |difference: i32| {
            let steps = f64::from((difference + q / 2).rem_euclid(q) - q / 2) / step;
            match self.hint {
                // Never within a quarter step, always beyond three, and in proportion between.
                true => (2.0 * steps.abs() - 0.5).clamp(0.0, 1.0),
                false => f64::from(!(-0.5..0.5).contains(&steps)),
            }
        };
        let difference = self.difference()?;
        let chance: f64 = difference.values().map(|(x, p)| p * fails(x)).sum();
        Ok(((chance + MOST_CUT) * f64::from(self.entries)).log2())
    }

    /// [`log2_failure`](Self::log2_failure) by the saddle-point method, thousands of times faster. It
    /// is for a search: with one law, nothing dropped, and a rate that is small.
    pub(crate) fn approximate_log2_failure(&self) -> f64 {
        let noise = Law::of(&self.initiator_noise);
        let (product, terms) = (noise.times(&noise), 2.0 * f64::from(self.n));
        // Where failures begin.
        let edge =
            f64::from(1 << (self.modulus_bits - self.key_bits)) / if self.hint { 4.0 } else { 2.0 };
        // The logarithm of E[exp(t·sum)], and the sum's mean and variance once it is tilted so.
        let tilted = |t: f64| {
            let (many, one) = (product.tilted(t), noise.tilted(t));
            [0, 1, 2].map(|i| terms * many[i] + one[i])
        };
        // Beyond this tilt the exponentials would overflow, and the rate is below any that is asked for.
        let (mut low, mut high) = (0.0, 0.5);
        for _ in 0..24 {
            let t = f64::midpoint(low, high);
            (low, high) = if tilted(t)[1] < edge {
                (t, high)
            } else {
                (low, t)
            };
        }
        let (t, [ln_moment, _, variance]) = (high, tilted(high));
        let fails = |y: f64| match (self.hint, y) {
            (true, _) => (y / (2.0 * edge)).min(1.0),
            // The edge itself fails on one side only.
            (false, 0.0) => 0.5,
            (false, _) => 1.0,
        };
        let weighted = |y: f64| fails(y) * (-t * y - y * y / (2.0 * variance)).exp();
        let tail: f64 = (0..=(8.0 * variance.sqrt()) as u32)
            .map(|y| weighted(y.into()))
            .sum();
        let both_tails = 2.0 * f64::from(self.entries) * tail / (2.0 * PI * variance).sqrt();
        (ln_moment - t * edge) / LN_2 + both_tails.log2()
    }

    /// The law of an entry of S'·E − E'·S + E''.
    fn difference(&self) -> Result<Law, Error> {
        let initiator = Law::of(&self.initiator_noise);
        let responder = Law::of(&self.responder_noise);
        let error = |own: &Law| self.error_noise.as_ref().map_or(own.clone(), Law::of);
        let (initiators_error, responders_error) = (error(&initiator), error(&responder));
        // Rounding adds to both errors, and the responder's refill of the dropped bits to E.
        let unit = 1 << self.dropped_bits;
        let rounding = Law::uniform(1 + unit / 2 - unit, unit as usize);
        let refill = Law::uniform(-(unit / 2), unit as usize);
        let e = initiators_error.plus(&rounding)?.plus(&refill)?;
        let products = [
            responder.times(&e),
            responders_error.plus(&rounding)?.times(&initiator),
        ];

        let variance = f64::from(self.n) * products.iter().map(Law::mean_square).sum::<f64>();
        within(
            "the deviation of the noise's sum",
            variance.sqrt(),
            0.0..=550.0,
        )?;
        let sum = products[0].plus(&products[1])?.repeated(self.n)?;
        sum.plus(&responders_error)
    }
}

#[test]
fn the_approximation_is_close() {
    let d3 = Distribution::from_weights(&[1206, 919, 406, 104, 15, 1]).unwrap();
    for ((n, modulus_bits, key_bits), hint) in [
        (752, 15, 4),
        (352, 11, 1),
        (752, 15, 3),
        (64, 12, 3),
        (2048, 15, 4),
    ]
    .into_iter()
    .flat_map(|it| [(it, true), ((it.0, it.1 - 1, it.2), false)])
    {
        let exchange = FrodoExchange {
            hint,
            ..FrodoExchange::new(n, modulus_bits, key_bits, d3.clone())
        };
        let (exact, close) = (
            exchange.log2_failure().unwrap(),
            exchange.approximate_log2_failure(),
        );
        assert!((exact - close).abs() < 0.05, "n = {n}: {exact} and {close}");
    }
}
