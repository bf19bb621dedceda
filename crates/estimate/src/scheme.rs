//! The project's own sets and suites.

use latkex_ake::catalogue::{self, Family, Listing, Problem, Standing};
use latkex_core::Kem;
use latkex_core::parameters::{Construction, Described, Noise, Parameters};

use crate::failure::bitwise;
use crate::{
    Attack, BlissAttacks, Convention, Distribution, Error, Estimate, FrodoExchange, Lwe,
    NewHopeExchange, Warning,
};

/// Of the seed from which NewHope and the 2016 Frodo exchange expand their noise.
pub(crate) const SEED_BITS: u32 = 256;

const SENSIBLE: &str = "the project's own parameters are within the estimator's limits";

/// A parameter set or a suite of latkex. A suite is as strong as its [weakest
/// part](Self::weakest_part), and every figure here is that part's.
///
/// ```
/// use latkex_estimate::Scheme;
/// use latkex_lwe_frodo::{FrodoParanoid, FrodoVariant};
///
/// let suite = Scheme::named("Peikert-X25519-NewHope1024-ML-DSA-65")?;
/// assert_eq!(suite.weakest_part(), "ML-DSA-65");
///
/// let truncated = Scheme::of::<FrodoVariant<FrodoParanoid, 8, 8, 1>>();
/// assert!(truncated.log2_failure() > Scheme::of::<FrodoParanoid>().log2_failure());
/// # Ok::<(), latkex_estimate::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scheme {
    name: String,
    part: Part,
    security: Security,
    warnings: Vec<Warning>,
}

/// A scheme's core-SVP estimate in whole bits, as the documentation gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Security {
    /// Against classical computers.
    pub classical: u32,
    /// Against quantum computers.
    pub quantum: u32,
}

impl Scheme {
    /// The name of every set and suite. [`named`](Self::named) also takes `X25519-` followed by a
    /// KEM's name.
    pub fn names() -> impl Iterator<Item = &'static str> {
        listings().map(|listing| listing.name)
    }

    /// The scheme of this name, in any letter case. This takes well under a millisecond.
    ///
    /// # Errors
    /// If there is none.
    pub fn named(name: &str) -> Result<Self, Error> {
        let plain = listings().map(|entry| ("", entry));
        let kems =
            listings().filter(|entry| matches!(entry.family, Family::Kem(_)) && !entry.is_hybrid());
        let hybrids = kems.map(|entry| (Listing::HYBRID_PREFIX, entry));
        let found = plain.chain(hybrids).find(|(prefix, entry)| {
            name.split_at_checked(prefix.len())
                .is_some_and(|(start, rest)| {
                    start.eq_ignore_ascii_case(prefix) && rest.eq_ignore_ascii_case(entry.name)
                })
        });
        let (prefix, entry) = found.ok_or_else(|| Error::UnknownScheme(name.into()))?;
        let mut scheme = Self::new([prefix, entry.name].concat(), entry.problems);
        if let Standing::Broken(_) = entry.standing {
            scheme.warnings.push(Warning::BrokenProtocol);
        }
        Ok(scheme)
    }

    /// A KEM of `latkex-lwe-frodo` or `latkex-ring-lwe`, by its type. A variant or a set of your own is
    /// known only in this way. `Described` is a building block of `latkex-core`, and not for implementing.
    pub fn of<K: Kem + Described>() -> Self {
        Self::new(K::NAME.into(), &[Problem::of::<K>(K::NAME)])
    }

    /// A set that is known only at run time. It may change in any release.
    #[doc(hidden)]
    pub fn from_parameters(name: &'static str, parameters: Parameters) -> Self {
        let problem = Problem {
            name,
            parameters,
            samples: None,
            is_capped_by_failures: false,
        };
        Self::new(name.into(), &[problem])
    }

    fn new(name: String, problems: &[Problem]) -> Self {
        let capped = problems
            .iter()
            .filter(|problem| problem.is_capped_by_failures);
        let rated = problems
            .iter()
            .map(|&problem| (Part(problem), Part(problem).security()));
        let weakest = rated.min_by_key(|(_, security)| (security.classical, security.quantum));
        let (part, security) = weakest.expect("every scheme has a part");
        Self {
            name,
            part,
            security,
            warnings: capped.map(|_| Warning::FailureRate).collect(),
        }
    }

    /// The name, as latkex spells it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of the set whose lattice problem is the easiest. For a plain set, its own.
    pub fn weakest_part(&self) -> &str {
        self.part.0.name
    }

    /// The cheaper of the primal and the dual attack by [`Convention::NewHopeUsenix`], rounded down.
    /// For BLISS, the cheaper of [its two attacks](Self::bliss_attacks), rounded to the nearest bit.
    pub fn security(&self) -> Security {
        self.security
    }

    /// The problem of finding a secret key.
    pub fn lwe(&self) -> Lwe {
        self.part.lwe()
    }

    /// The attacks on [that problem](Self::lwe), with any warning about the scheme as a whole.
    pub fn estimate(&self, convention: Convention) -> Estimate {
        let mut estimate = self.lwe().estimate(convention);
        estimate.warnings.extend(&self.warnings);
        let halves = |attack: Attack| {
            self.after_reduction(&attack)
                .is_some_and(|left| left.classical < attack.classical / 2.0)
        };
        if estimate.dual.is_some_and(halves) {
            estimate.warnings.push(Warning::FarFromGaussian);
        }
        estimate
    }

    /// Key recovery and forgery, for BLISS.
    pub fn bliss_attacks(&self) -> Option<BlissAttacks> {
        self.part.bliss_attacks()
    }

    /// The sampler's law, for the Frodo and NewHope families, whose samplers stand in for a rounded
    /// Gaussian of [this deviation](Lwe::sigma).
    pub fn noise(&self) -> Option<Distribution> {
        let distribution = match self.part.0.parameters.noise {
            Noise::Binomial(k) => Distribution::binomial(k),
            Noise::Table { thresholds, .. } => {
                // The numbers of 15 bits that give each magnitude. Those of 0 count for both signs.
                let ends = thresholds
                    .iter()
                    .map(|&t| (i32::from(t) + 1) as u64)
                    .chain([1 << 15]);
                let starts = [0].into_iter().chain(ends.clone());
                let mut weights: Vec<_> =
                    ends.zip(starts).map(|(end, start)| end - start).collect();
                weights[0] *= 2;
                Distribution::from_weights(&weights)
            }
            _ => return None,
        };
        Some(distribution.expect(SENSIBLE))
    }

    /// For the Frodo family: [what is left](Distribution::security_after_reduction) of an attack's
    /// costs, with all the 2n(n̄ + m̄) + n̄m̄ samples of an exchange.
    pub fn after_reduction(&self, attack: &Attack) -> Option<Attack> {
        self.reduced(attack, 2)
    }

    /// The same as the Frodo paper's Table 3 prints it. That leaves the samples of E and E' out, so it is
    /// too high and **no lower bound**.
    pub fn after_reduction_as_printed(&self, attack: &Attack) -> Option<Attack> {
        self.reduced(attack, 1)
    }

    /// Counts so many `matrices` of noise for each party's secret.
    fn reduced(&self, attack: &Attack, matrices: usize) -> Option<Attack> {
        let Parameters {
            n, construction, ..
        } = self.part.0.parameters;
        let Construction::Frodo { n_bar, m_bar, .. } = construction else {
            return None;
        };
        let samples = (matrices * n * (n_bar + m_bar) + n_bar * m_bar) as u32;
        let (noise, sigma) = (self.noise()?, self.lwe().sigma());
        let [classical, quantum, plausible] = [attack.classical, attack.quantum, attack.plausible]
            .map(|bits| noise.security_after_reduction(sigma, samples, bits).ok());
        let costs = [classical?, quantum?, plausible?];
        Some(Attack::new(attack.block_size, attack.samples, costs))
    }

    /// The key and the seed of the noise, with their bits, if guessing them takes fewer steps than the
    /// classical [`security`](Self::security) says. The shortest comes first. This covers the Frodo and
    /// NewHope families.
    pub fn guessing_limits(&self) -> Vec<(&'static str, u32)> {
        let mut secrets = match self.part.0.parameters.construction {
            Construction::Frodo {
                n_bar,
                m_bar,
                key_bits,
                hint,
                ..
            } => {
                // FrodoKEM derives its noise from a message as long as its key.
                let key = (n_bar * m_bar * key_bits) as u32;
                vec![("key", key), ("seed", if hint { SEED_BITS } else { key })]
            }
            Construction::NewHope | Construction::NewHopeEncryption => {
                vec![("key", 256), ("seed", SEED_BITS)]
            }
            _ => Vec::new(),
        };
        secrets.retain(|it| it.1 < self.security.classical);
        secrets.sort_by_key(|it| it.1);
        secrets
    }

    /// lg of a bound on the chance that an honest exchange gives two different keys: the [tight
    /// one](FrodoExchange::log2_failure) for the Frodo family, and the [loose
    /// one](NewHopeExchange::best_bound) for NewHope with reconciliation. NewHope's NIST sets get
    /// Chernoff's bound, and the earlier Ring-LWE schemes a bound on each coefficient. It is at most 0. This takes up to a second, and is `None` for noise too wide to sum in that time.
    ///
    /// For a suite, this is one exchange of its weakest part and not the whole handshake, and `None`
    /// if that part is a signature.
    pub fn log2_failure(&self) -> Option<f64> {
        let parameters = self.part.0.parameters;
        let (n, q) = (parameters.n as u32, parameters.q);
        match (parameters.construction, parameters.noise) {
            (Construction::NewHope, Noise::Binomial(k)) => {
                let exchange = NewHopeExchange::new(n, q as u32, k).expect(SENSIBLE);
                exchange.best_bound().log2_failure
            }
            (Construction::NewHopeEncryption, _) => Some(crate::failure::encryption::log2_failure(
                parameters.n,
                q as f64,
                &self.noise()?,
            )),
            (
                Construction::Frodo {
                    n_bar,
                    m_bar,
                    key_bits,
                    dropped_bits,
                    hint,
                },
                _,
            ) => {
                let exchange = FrodoExchange {
                    entries: (n_bar * m_bar) as u32,
                    dropped_bits: dropped_bits as u32,
                    hint,
                    ..FrodoExchange::new(n, q.ilog2(), key_bits as u32, self.noise()?)
                };
                // That is of a mean number of wrong entries, which may be above 1.
                exchange.log2_failure().ok().map(|log2| log2.min(0.0))
            }
            (Construction::BitwiseRing { tolerance }, Noise::Gaussian(sigma)) => {
                Some(bitwise::gaussian(n, sigma, tolerance as f64))
            }
            (Construction::BitwiseRing { tolerance }, Noise::Uniform(bound)) => {
                bitwise::uniform(n, bound, tolerance as f64).ok()
            }
            _ => None,
        }
    }
}

/// An X25519 hybrid has its KEM's figures, and so no listing of its own here.
fn listings() -> impl Iterator<Item = Listing> {
    let all = catalogue::list!((); kem<K> => (), signature<G> => (), suite<S> => ());
    all.into_iter()
        .map(|(listing, ())| listing)
        .filter(|listing| !listing.name.starts_with(Listing::HYBRID_PREFIX))
}

#[derive(Clone, Copy, Debug)]
struct Part(Problem);

impl Part {
    fn lwe(&self) -> Lwe {
        let n = self.0.parameters.n;
        let variance = match self.0.parameters.noise {
            Noise::Binomial(k) => f64::from(k) / 2.0,
            Noise::Gaussian(sigma) => sigma * sigma,
            Noise::Uniform(bound) => f64::from(bound * (bound + 1)) / 3.0,
            Noise::Table { variance, .. } => variance,
            Noise::Sparse { ones, twos } => (ones + 4 * twos) as f64 / n as f64,
        };
        let lwe = Lwe::new(n as u32, self.0.parameters.q as f64, variance.sqrt());
        let lwe = lwe.and_then(|lwe| self.0.samples.map_or(Ok(lwe), |m| lwe.with_samples(m)));
        match self.0.parameters.construction {
            Construction::Frodo { n_bar, m_bar, .. } => {
                lwe.expect(SENSIBLE).with_sides(n_bar as u32, m_bar as u32)
            }
            _ => lwe.expect(SENSIBLE),
        }
    }

    fn bliss_attacks(&self) -> Option<BlissAttacks> {
        match self.0.parameters.construction {
            Construction::Bliss { length_limit } => BlissAttacks::new(&self.lwe(), length_limit),
            _ => None,
        }
    }

    fn security(&self) -> Security {
        let (attacks, round): (_, fn(f64) -> f64) = match self.bliss_attacks() {
            Some(bliss) => ([Some(bliss.key_recovery), Some(bliss.forgery)], f64::round),
            None => {
                let estimate = self.lwe().estimate(Convention::NewHopeUsenix);
                ([estimate.primal, estimate.dual], f64::floor)
            }
        };
        let least = |cost: fn(&Attack) -> f64| {
            let costs = attacks.iter().flatten().map(cost);
            round(costs.reduce(f64::min).expect(SENSIBLE)) as u32
        };
        Security {
            classical: least(|attack| attack.classical),
            quantum: least(|attack| attack.quantum),
        }
    }
}
