//! The Frodo or FrodoKEM set with the fewest bytes (the 2016 paper, sections 1.3 and 4.4).
//!
//! For each modulus, number of bits in an entry and variance, it takes the least dimension that is
//! secure, and estimates the failure rate. The best of those then have theirs computed exactly.

use std::ops::RangeInclusive;

use super::closest_weights;
use crate::error::{require, within};
use crate::lwe::least;
use crate::scheme::SEED_BITS;
use crate::{Convention, Distribution, Error, FrodoExchange, Lwe};

/// What the kernels take. Dimensions count in eights.
const MODULUS_BITS: RangeInclusive<u32> = 8..=16;
const EIGHTHS: RangeInclusive<u32> = 8..=256;
const MAX_SIDE: u32 = 64;
const TABLE_BITS: u32 = 16;
const SEED_SIZE: u32 = 16;
/// FrodoKEM's n̄ and m̄, and its longest secret.
const KEM_SIDE: u32 = 8;
const KEM_KEY_BITS: u32 = 256;
/// Core-SVP counts steps that are cheaper than trying a key. So the papers' own sets are rated up to 14
/// bits above their keys' lengths.
const GUESSING_MARGIN: f64 = 16.0;
/// The estimate of a failure rate is far closer than this to the exact one, in bits.
const TOLERANCE: f64 = 0.1;

/// Who attacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Attacker {
    /// One with the best known classical sieve.
    Classical,
    /// One with the best known quantum sieve.
    Quantum,
    /// One whose sieve takes no longer than writing down its list.
    Plausible,
}

/// What a set must offer.
///
/// ```
/// use latkex_estimate::design::{Attacker, FrodoDemands};
///
/// // What FrodoKEM-640 offers in 19,368 bytes.
/// let demands = FrodoDemands::new(140.0, Attacker::Classical, 128, -138.0).for_frodokem();
/// let set = demands.search(&mut |_, _| {})?;
/// assert!(set.bytes <= 19_368 && set.security >= 140.0 && set.log2_failure <= -138.0);
/// # Ok::<(), latkex_estimate::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrodoDemands {
    security: f64,
    attacker: Attacker,
    key_bits: u32,
    log2_failure: f64,
    convention: Convention,
    is_frodokem: bool,
}

/// A set that [`FrodoDemands::search`] has found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrodoSet {
    /// The dimension.
    pub n: u32,
    /// The modulus.
    pub q: u32,
    /// Of the Gaussian that the table stands in for.
    pub variance: f64,
    /// The table: the weights of 0, ±1, ±2, ….
    pub weights: Vec<u64>,
    /// B, the key bits that each entry gives.
    pub bits_per_entry: u32,
    /// n̄, the columns of the initiator's secret.
    pub n_bar: u32,
    /// m̄, the rows of the responder's.
    pub m_bar: u32,
    /// In both messages, with the seed of A.
    pub bytes: u32,
    /// Against the attacker that was asked about, and by the figure that was.
    pub security: f64,
    /// As [`FrodoExchange::log2_failure`].
    pub log2_failure: f64,
}

/// A table, and the variance that it stands for.
struct Table {
    variance: f64,
    weights: Vec<u64>,
    law: Distribution,
}

#[derive(Clone, Copy)]
struct Shape {
    modulus_bits: u32,
    bits_per_entry: u32,
    sides: (u32, u32),
}

impl FrodoDemands {
    /// A 2016 exchange with so many bits of `security`, by the figure of [`Scheme::security`](crate::Scheme::security),
    /// a key of at least `key_bits`, and a failure rate of at most 2^`log2_failure`.
    pub fn new(security: f64, attacker: Attacker, key_bits: u32, log2_failure: f64) -> Self {
        Self {
            security,
            attacker,
            key_bits,
            log2_failure,
            convention: Convention::NewHopeUsenix,
            is_frodokem: false,
        }
    }

    /// The same demands of a FrodoKEM set, whose n̄ and m̄ are 8.
    #[must_use]
    pub fn for_frodokem(self) -> Self {
        Self {
            is_frodokem: true,
            ..self
        }
    }

    /// Judges the security by another convention. Under the Frodo paper's, it is the security after the reduction.
    #[must_use]
    pub fn by(self, convention: Convention) -> Self {
        Self { convention, ..self }
    }

    /// The set with the fewest bytes among those that latkex can run and whose variance is from 1 to 36.
    /// Of equal ones it takes that which fails least. It takes some seconds, and tells `progress` how
    /// many steps are done, and of how many.
    ///
    /// # Errors
    /// Unless the security is from 32 to 512 bits, the key from 8 to 4096 bits, and the failure rate's
    /// logarithm from −400 to −1. FrodoKEM's key has at most 256 bits, and the security may be at most 16
    /// bits above the length of the key or of the 256-bit seed. It is [`Error::NoSet`] if no set meets them together.
    pub fn search(&self, progress: &mut dyn FnMut(usize, usize)) -> Result<FrodoSet, Error> {
        self.check()?;
        let (tables, mut candidates) = (self.tables()?, Vec::new());
        let steps = MODULUS_BITS.count() + 1;
        for (done, modulus_bits) in MODULUS_BITS.enumerate() {
            progress(done, steps);
            for bits_per_entry in 1..=modulus_bits - 2 {
                let Some(sides) = self.sides(bits_per_entry) else {
                    continue;
                };
                let shape = Shape {
                    modulus_bits,
                    bits_per_entry,
                    sides,
                };
                self.add_candidates(shape, &tables, &mut candidates);
            }
        }

        progress(steps - 1, steps);
        candidates.sort_by(|(a, _), (b, _)| {
            a.bytes
                .cmp(&b.bytes)
                .then(a.log2_failure.total_cmp(&b.log2_failure))
        });
        let confirm = |(set, exchange): (FrodoSet, FrodoExchange)| {
            let log2_failure = exchange.log2_failure().ok()?;
            (log2_failure <= self.log2_failure).then_some(FrodoSet {
                log2_failure,
                ..set
            })
        };
        candidates.into_iter().find_map(confirm).ok_or(Error::NoSet)
    }

    fn check(&self) -> Result<(), Error> {
        let Self {
            security, key_bits, ..
        } = *self;
        within("the security", security, 32.0..=512.0)?;
        let longest = if self.is_frodokem { KEM_KEY_BITS } else { 4096 };
        within("the key's bits", key_bits.into(), 8.0..=longest.into())?;
        within(
            "the failure rate's logarithm",
            self.log2_failure,
            -400.0..=-1.0,
        )?;
        let key_bits = key_bits.next_multiple_of(if self.is_frodokem {
            KEM_SIDE * KEM_SIDE
        } else {
            8
        });
        let (secret, bits) = if key_bits <= SEED_BITS {
            ("key", key_bits)
        } else {
            ("seed", SEED_BITS)
        };
        let most = f64::from(bits) + GUESSING_MARGIN;
        let requirement =
            format_args!("at most {most}, as a {secret} of {bits} bits can be guessed");
        require(security <= most, "the security", security, requirement)
    }

    fn sides(&self, bits_per_entry: u32) -> Option<(u32, u32)> {
        match self.is_frodokem {
            // More bits than the key needs would only leave less room for noise.
            true => (bits_per_entry == self.key_bits.div_ceil(KEM_SIDE * KEM_SIDE))
                .then_some((KEM_SIDE, KEM_SIDE)),
            false => sides_for(self.key_bits.div_ceil(bits_per_entry)),
        }
    }

    fn bytes(&self, n: u32, shape: Shape) -> u32 {
        let (n_bar, m_bar) = shape.sides;
        // FrodoKEM's C and a salt twice as long as the key, or else the hints.
        let bits_per_entry = if self.is_frodokem {
            shape.modulus_bits + 2 * shape.bits_per_entry
        } else {
            1
        };
        SEED_SIZE + (n * shape.modulus_bits * (n_bar + m_bar) + n_bar * m_bar * bits_per_entry) / 8
    }

    /// A table for each variance that is tried, from the narrowest. Below 1 the model does not hold.
    fn tables(&self) -> Result<Vec<Table>, Error> {
        let variances = (20..80).map(|k| f64::from(k) / 20.0);
        let variances = variances
            .chain((16..48).map(|k| f64::from(k) / 4.0))
            .chain((12..=36).map(f64::from));
        let table = |variance: f64| {
            let mut best: Option<(f64, Table)> = None;
            for order in [100.0, 300.0, 1000.0] {
                let weights = closest_weights(variance, TABLE_BITS, order)?;
                let law = Distribution::from_weights(&weights)?;
                // About as many samples as a set of this security has.
                let left = law.security_after_reduction(
                    variance.sqrt(),
                    200 * self.security as u32,
                    self.security,
                )?;
                if best.as_ref().is_none_or(|(most, _)| left > *most) {
                    best = Some((
                        left,
                        Table {
                            variance,
                            weights,
                            law,
                        },
                    ));
                }
            }
            Ok(best.expect("there are orders").1)
        };
        variances.map(table).collect()
    }

    fn add_candidates(
        &self,
        shape: Shape,
        tables: &[Table],
        candidates: &mut Vec<(FrodoSet, FrodoExchange)>,
    ) {
        let (n_bar, m_bar) = shape.sides;
        for table in tables {
            let is_secure = |eighths| self.security_of(8 * eighths, shape, table) >= self.security;
            let eighths = least(*EIGHTHS.start(), EIGHTHS.end() + 1, is_secure);
            let n = 8 * eighths.min(*EIGHTHS.end());
            let exchange = FrodoExchange {
                entries: n_bar * m_bar,
                hint: !self.is_frodokem,
                ..FrodoExchange::new(
                    n,
                    shape.modulus_bits,
                    shape.bits_per_entry,
                    table.law.clone(),
                )
            };
            let log2_failure = exchange.approximate_log2_failure();
            // Wider noise saves too few dimensions to fail less.
            if log2_failure > self.log2_failure + TOLERANCE {
                return;
            }
            if EIGHTHS.contains(&eighths) {
                let set = FrodoSet {
                    n,
                    q: 1 << shape.modulus_bits,
                    variance: table.variance,
                    weights: table.weights.clone(),
                    bits_per_entry: shape.bits_per_entry,
                    n_bar,
                    m_bar,
                    bytes: self.bytes(n, shape),
                    security: self.security_of(n, shape, table),
                    log2_failure,
                };
                candidates.push((set, exchange));
            }
        }
    }

    fn security_of(&self, n: u32, shape: Shape, table: &Table) -> f64 {
        let ((n_bar, m_bar), sigma) = (shape.sides, table.variance.sqrt());
        let rate = || {
            let problem = Lwe::new(n, f64::from(1 << shape.modulus_bits), sigma).ok()?;
            let estimate = problem.with_sides(n_bar, m_bar).estimate(self.convention);
            let bits = estimate.least(|attack| match self.attacker {
                Attacker::Classical => attack.classical,
                Attacker::Quantum => attack.quantum,
                Attacker::Plausible => attack.plausible,
            })?;
            let samples = 2 * n * (n_bar + m_bar) + n_bar * m_bar;
            match self.convention.is_frodo() {
                true => table
                    .law
                    .security_after_reduction(sigma, samples, bits)
                    .ok(),
                false => Some(bits),
            }
        };
        rate().unwrap_or(0.0)
    }
}

/// The n̄ and m̄ with the least sum whose product is a multiple of 8, and at least `entries`.
fn sides_for(entries: u32) -> Option<(u32, u32)> {
    let all = (1..=MAX_SIDE).flat_map(|n_bar| (1..=n_bar).map(move |m_bar| (n_bar, m_bar)));
    let fitting =
        all.filter(|(n_bar, m_bar)| n_bar * m_bar >= entries && (n_bar * m_bar).is_multiple_of(8));
    fitting.min_by_key(|(n_bar, m_bar)| (n_bar + m_bar, n_bar * m_bar))
}
