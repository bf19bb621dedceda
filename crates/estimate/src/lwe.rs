//! The primal and the dual attack.
//!
//! For one block size, both want the dimension d that makes d·ln δ + (n/d)·ln q least. That is
//! convex in d, so the best number of samples has a closed form, and an estimate takes time in
//! proportion to n.

use crate::convention::ln_delta;
use crate::distribution::entropy;
use crate::error::{require, within};
use crate::{Convention, Error, Warning};

pub(crate) const LEAST_BLOCK_SIZE: u32 = 50;
const LEAST_CLAIMED_BLOCK_SIZE: u32 = 200;
pub(crate) const MAX_DIMENSION: u32 = 1 << 16;
const MAX_SAMPLES: u32 = 1 << 18;

/// Learning with errors. Give a ring its degree as n.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lwe {
    n: u32,
    q: f64,
    sigma: f64,
    secret_sigma: f64,
    samples: Option<u32>,
    /// Frodo's convention grants n samples and this many more.
    widest_side: u32,
}

/// The cheapest way to run an attack. Costs are in bits, and not rounded.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Attack {
    /// b, the dimension of BKZ's blocks. The dual attack's is the best for a classical attacker.
    pub block_size: u32,
    /// m, the fewest samples with which that block size does as well.
    pub samples: u32,
    /// With the best known classical sieve.
    pub classical: f64,
    /// With the best known quantum sieve.
    pub quantum: f64,
    /// With a sieve that takes no longer than writing down its list.
    pub plausible: f64,
}

/// Both attacks on one problem.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// Finds the secret. `None` if no block size succeeds.
    pub primal: Option<Attack>,
    /// Tells the samples from random ones. `None` if no block size succeeds.
    pub dual: Option<Attack>,
    /// Where the model does not hold.
    pub warnings: Vec<Warning>,
}

impl Estimate {
    /// The cheaper attack's cost, as `cost` counts it.
    pub(crate) fn least(&self, cost: impl Fn(&Attack) -> f64) -> Option<f64> {
        self.primal
            .iter()
            .chain(&self.dual)
            .map(cost)
            .reduce(f64::min)
    }
}

impl Attack {
    pub(crate) fn new(block_size: u32, samples: u32, costs: [f64; 3]) -> Self {
        let [classical, quantum, plausible] = costs;
        Self {
            block_size,
            samples,
            classical,
            quantum,
            plausible,
        }
    }
}

/// The least of `low..=high` that `holds` for, if it holds for all from there up. Else `high`.
pub(crate) fn least(mut low: u32, mut high: u32, holds: impl Fn(u32) -> bool) -> u32 {
    while low < high {
        let middle = low.midpoint(high);
        if holds(middle) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    high
}

impl Lwe {
    /// The problem of dimension `n` and modulus `q`, whose noise has the standard deviation `sigma`.
    ///
    /// # Errors
    /// Unless n is from 1 to 65536, q is a whole number from 2 to 2¹⁰⁰⁰, and σ is positive and at
    /// most q/√12, the deviation of uniform noise.
    pub fn new(n: u32, q: f64, sigma: f64) -> Result<Self, Error> {
        within("n", n.into(), 1.0..=MAX_DIMENSION.into())?;
        let sensible = (2.0..=2f64.powi(1000)).contains(&q) && q.fract() == 0.0;
        require(sensible, "q", q, "a whole number from 2 to 2^1000")?;
        let sensible = sigma > 0.0 && sigma <= q / 12f64.sqrt();
        let requirement = "above 0, and at most q/sqrt(12) as for uniform noise";
        require(sensible, "sigma", sigma, requirement)?;
        Ok(Self {
            n,
            q,
            sigma,
            secret_sigma: sigma,
            samples: None,
            widest_side: 8,
        })
    }

    /// The same problem with so many samples, in place of the number that a [`Convention`] grants.
    ///
    /// # Errors
    /// Unless they are from 1 to 262144.
    pub fn with_samples(self, samples: u32) -> Result<Self, Error> {
        within("samples", samples.into(), 1.0..=MAX_SAMPLES.into())?;
        let samples = Some(samples);
        Ok(Self { samples, ..self })
    }

    /// The same problem with a secret of this standard deviation, and the error's as it was.
    ///
    /// Both attacks scale the lattice to gain from a narrower secret (Bai and Galbraith). A wider one
    /// counts as no wider than the error, for which an attacker can exchange it.
    ///
    /// # Errors
    /// Unless it is from 0.01 to q/√12.
    pub fn with_secret_sigma(self, secret_sigma: f64) -> Result<Self, Error> {
        within(
            "the secret's sigma",
            secret_sigma,
            0.01..=self.q / 12f64.sqrt(),
        )?;
        Ok(Self {
            secret_sigma,
            ..self
        })
    }

    /// The same problem in a Frodo exchange with these n̄ and m̄.
    pub(crate) fn with_sides(self, n_bar: u32, m_bar: u32) -> Self {
        Self {
            widest_side: self.widest_side.max(n_bar).max(m_bar),
            ..self
        }
    }

    /// The secret's standard deviation.
    pub fn secret_sigma(&self) -> f64 {
        self.secret_sigma
    }

    /// The dimension.
    pub fn n(&self) -> u32 {
        self.n
    }

    /// The modulus.
    pub fn q(&self) -> f64 {
        self.q
    }

    /// The error's standard deviation.
    pub fn sigma(&self) -> f64 {
        self.sigma
    }

    /// The most samples that an attack may use.
    pub fn samples(&self, convention: Convention) -> u32 {
        convention.samples(self.n, self.widest_side, self.samples).1
    }

    /// The cost of both attacks. The problem is as hard as the cheaper.
    pub fn estimate(&self, convention: Convention) -> Estimate {
        let (primal, dual) = (self.primal(convention), self.dual(convention));
        let any = |holds: &dyn Fn(&Attack) -> bool| primal.iter().chain(&dual).any(holds);
        let narrowest = self.sigma.min(self.secret_sigma);
        let entropy = f64::from(self.n) * entropy(narrowest);
        let small = any(&|attack| attack.block_size < LEAST_CLAIMED_BLOCK_SIZE);
        let smallest = any(&|attack| attack.block_size == LEAST_BLOCK_SIZE);
        let few_secrets = !any(&|attack| attack.classical <= entropy);
        let warnings = [
            (primal.is_none() || dual.is_none(), Warning::NoAttack),
            (small, Warning::SmallBlocks),
            (smallest, Warning::SmallestBlocks),
            (narrowest < 1.0, Warning::NarrowSecret),
            (few_secrets && any(&|_| true), Warning::FewSecrets),
        ];
        let warnings = warnings.into_iter().filter(|(applies, _)| *applies);
        Estimate {
            primal,
            dual,
            warnings: warnings.map(|(_, warning)| warning).collect(),
        }
    }

    pub(crate) fn primal(&self, convention: Convention) -> Option<Attack> {
        self.primal_with(convention, convention.exactness(), 1.0)
    }

    /// The least b, and then m, with σ√b < δ^(2b − d − `offset`)·q^(m/d) for d = m + n + `extra`.
    pub(crate) fn primal_with(
        &self,
        convention: Convention,
        extra: u32,
        offset: f64,
    ) -> Option<Attack> {
        let ln_q = self.q.ln();
        self.blocks(convention, extra).find_map(|block| {
            let b = f64::from(block.size);
            let succeeds = |m: u32| {
                let d = f64::from(m + self.n + extra);
                let reach = (2.0 * b - d - offset) * block.ln_delta + f64::from(m) / d * ln_q;
                self.sigma.ln() + b.ln() / 2.0 < reach + self.ln_scaling() / d
            };
            succeeds(block.best_samples).then(|| {
                let m = least(block.fewest_samples, block.best_samples, succeeds);
                Attack::new(block.size, m, convention.block_costs(block.size))
            })
        })
    }

    /// Each of the three costs has a best block size of its own.
    fn dual(&self, convention: Convention) -> Option<Attack> {
        let (n, ln_q) = (f64::from(self.n), self.q.ln());
        let (mut costs, mut classical_choice) = ([f64::INFINITY; 3], None);
        for block in self.blocks(convention, 0) {
            let sieving = convention.block_costs(block.size);
            if sieving.iter().zip(&costs).all(|(one, best)| one >= best) {
                break;
            }
            let repetitions = |m: u32| {
                let d = f64::from(m) + n;
                let ln_length = (d - f64::from(convention.exactness())) * block.ln_delta
                    + n / d * ln_q
                    - self.ln_scaling() / d;
                convention.dual_repetitions(block.size, (ln_length + self.sigma.ln() - ln_q).exp())
            };
            let fewest = repetitions(block.best_samples);
            if sieving[0] + fewest < costs[0] {
                let as_good = |m| repetitions(m) <= fewest;
                let m = least(block.fewest_samples, block.best_samples, as_good);
                classical_choice = Some((block.size, m));
            }
            for (cost, sieving) in costs.iter_mut().zip(sieving) {
                *cost = cost.min(sieving + fewest);
            }
        }
        classical_choice.map(|(b, m)| Attack::new(b, m, costs))
    }

    /// The logarithm of the factor by which scaling the secret's n coordinates up to the error's width
    /// changes a lattice's volume.
    fn ln_scaling(&self) -> f64 {
        f64::from(self.n) * (self.sigma / self.secret_sigma).max(1.0).ln()
    }

    /// Each block size that fits a lattice of dimension m + n + `extra`, from the least.
    fn blocks(&self, convention: Convention, extra: u32) -> impl Iterator<Item = Block> {
        let (fewest, most) = convention.samples(self.n, self.widest_side, self.samples);
        let base = self.n + extra;
        let ln_volume = f64::from(base) * self.q.ln() - self.ln_scaling();
        (LEAST_BLOCK_SIZE..=base + most).map(move |size| {
            let ln_delta = ln_delta(size);
            let fewest_samples = fewest.max(size.saturating_sub(base));
            let loss = |m: u32| f64::from(m + base) * ln_delta + ln_volume / f64::from(m + base);
            let below = ((ln_volume / ln_delta).sqrt() as u32).saturating_sub(base);
            let [below, above] = [below, below + 1].map(|m| m.clamp(fewest_samples, most));
            Block {
                size,
                ln_delta,
                fewest_samples,
                best_samples: if loss(above) < loss(below) {
                    above
                } else {
                    below
                },
            }
        })
    }
}

struct Block {
    size: u32,
    ln_delta: f64,
    fewest_samples: u32,
    best_samples: u32,
}
