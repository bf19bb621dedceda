//! The bound on NewHope's failure rate.
//!
//! The noise on one key bit's r coefficients has an ℓ₁ norm that is the largest of its products with
//! the 2^r vectors of signs. Each product is subgaussian in one party's noise, with a width that
//! depends on the other's, and a Chernoff bound limits that width.

use std::f64::consts::LN_2;

use crate::distribution::ln_sum_exp;
use crate::error::{require, within};
use crate::lwe::MAX_DIMENSION;
use crate::{Distribution, Error};

/// NewHope's exchange with reconciliation: that of its two papers, not the NIST KEMs.
///
/// ```
/// let usenix = latkex_estimate::NewHopeExchange::new(1024, 12289, 16)?;
/// // With the authors' choices.
/// let bound = usenix.bound(102_500.0, 0.0055, 10.1)?;
/// assert_eq!(bound.log2_failure.map(f64::ceil), Some(-61.0));
/// assert!(usenix.best_bound().log2_failure <= bound.log2_failure);
/// # Ok::<(), latkex_estimate::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct NewHopeExchange {
    /// The coefficients to a key bit.
    r: f64,
    key_bits: f64,
    k: f64,
    /// The ℓ₁ norm that reconciliation absorbs.
    tolerance: f64,
    /// Each value of X = ‖s·(1, …, 1)‖², for a block s of noise, with the logarithm of its chance.
    squared_norms: Vec<(f64, f64)>,
}

/// The steps of the bound.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NewHopeBound {
    /// The mean of one block's squared norm.
    pub mean: f64,
    /// Bounds the chance that a party's blocks sum to more than L.
    pub log2_chernoff: f64,
    /// Bounds the chance of a deviation beyond τ widths.
    pub log2_subgaussian: f64,
    /// The ℓ₁ norm that a key bit's noise stays below otherwise.
    pub l1_norm: f64,
    /// Bounds the chance that the keys differ. `None` if reconciliation does not absorb that norm,
    /// or the bound is above 1.
    pub log2_failure: Option<f64>,
}

impl NewHopeExchange {
    /// The exchange in the ring of degree `n` modulo `q`, with ψₖ noise. A key bit takes four coefficients
    /// from n = 1024 up, as in NewHope, and two below that, as in JarJar.
    ///
    /// # Errors
    /// Unless n is a multiple of 4 up to 65536, q is at least 2, and k is from 1 to 64.
    pub fn new(n: u32, q: u32, k: u32) -> Result<Self, Error> {
        let fits = n.is_multiple_of(4) && (4..=MAX_DIMENSION).contains(&n);
        require(fits, "n", n.into(), "a multiple of 4, up to 65536")?;
        within("q", q.into(), 2.0..=u32::MAX.into())?;
        within("k", k.into(), 1.0..=64.0)?;
        let r = if n < 1024 { 2 } else { 4 };
        let noise: Vec<_> = Distribution::binomial(k)?.values().collect();
        let pair = |&(a, p): &(i32, f64)| noise.iter().map(move |&(b, q)| (a, b, p * q));
        let pairs: Vec<_> = noise.iter().flat_map(pair).collect();

        let mut chances = vec![0.0; (64 * k * k + 1) as usize];
        for &(a, b, p) in &pairs {
            if r == 2 {
                chances[(2 * (a * a + b * b)) as usize] += p;
                continue;
            }
            for &(c, d, q) in &pairs {
                let x = a * (a + b) + b * (b + c) + c * (c + d) + d * (d - a);
                chances[4 * x as usize] += p * q;
            }
        }
        let possible = (0u32..).zip(chances).filter(|&(_, chance)| chance > 0.0);
        Ok(Self {
            r: r.into(),
            key_bits: (n / r).into(),
            k: k.into(),
            // Decoding reaches rq/4, and the hints' rounding takes a quarter of that. For JarJar the
            // authors assume 3q/(4√2), which is more than it absorbs.
            tolerance: 0.75 * f64::from(q) * f64::from(r) / 4.0,
            squared_norms: possible.map(|(x, p)| (x.into(), p.ln())).collect(),
        })
    }

    /// The bound for a limit L on the squared norm, Chernoff's parameter `t`, and the tail's `tau`.
    ///
    /// # Errors
    /// Unless L is from 0 to 10⁹, t from 0 to 10, and τ from 0 to 10⁹.
    pub fn bound(&self, norm_limit: f64, t: f64, tau: f64) -> Result<NewHopeBound, Error> {
        within("the norm's limit", norm_limit, 0.0..=1e9)?;
        within("t", t, 0.0..=10.0)?;
        within("tau", tau, 0.0..=1e9)?;
        Ok(self.evaluate(norm_limit, t, tau))
    }

    /// The least [`bound`](Self::bound) that a search over its three choices finds.
    pub fn best_bound(&self) -> NewHopeBound {
        // Each t is best for one L: the mean of the sum once its law is tilted by exp(t·X). Then τ
        // takes up all that is left of the tolerance.
        let at = |t: f64| {
            let ln_total = self.ln_moment(t);
            let tilted = |&(x, ln_p): &(f64, f64)| x * (ln_p + t * x - ln_total).exp();
            let norm_limit = self.blocks() * self.squared_norms.iter().map(tilted).sum::<f64>();
            let room = (self.tolerance - self.r * self.k).max(0.0) * (1.0 - 1e-9);
            self.evaluate(norm_limit, t, room / (norm_limit * self.k / 2.0).sqrt())
        };
        // With t, the first chance falls and the second rises.
        let (mut t, mut best) = (1e-4, at(1e-4));
        while t < 10.0 {
            t *= 1.005;
            let next = at(t);
            if self.log2_union(&next) < self.log2_union(&best) {
                best = next;
            } else if next.log2_chernoff < next.log2_subgaussian {
                break;
            }
        }
        best
    }

    /// The blocks of r coefficients in a party's two polynomials.
    fn blocks(&self) -> f64 {
        2.0 * self.key_bits
    }

    /// ln E[exp(t·X)].
    fn ln_moment(&self, t: f64) -> f64 {
        ln_sum_exp(self.squared_norms.iter().map(|(x, ln_p)| ln_p + t * x))
    }

    fn evaluate(&self, norm_limit: f64, t: f64, tau: f64) -> NewHopeBound {
        let mut bound = NewHopeBound {
            mean: self.squared_norms.iter().map(|(x, p)| x * p.exp()).sum(),
            log2_chernoff: (self.blocks() * self.ln_moment(t) - t * norm_limit) / LN_2,
            log2_subgaussian: -tau * tau / 2.0 / LN_2,
            l1_norm: tau * (norm_limit * self.k / 2.0).sqrt() + self.r * self.k,
            log2_failure: None,
        };
        let union = self.log2_union(&bound);
        bound.log2_failure = (bound.l1_norm < self.tolerance && union <= 0.0).then_some(union);
        bound
    }

    /// lg(2^r·(p₁ + p₂ for each key bit)).
    fn log2_union(&self, bound: &NewHopeBound) -> f64 {
        let terms = [
            bound.log2_chernoff,
            bound.log2_subgaussian + self.key_bits.log2(),
        ];
        self.r + ln_sum_exp(terms.into_iter().map(|bits| bits * LN_2)) / LN_2
    }
}
