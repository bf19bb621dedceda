//! How a parameter set describes itself to `latkex-estimate`, from the constants that it runs on.
//!
//! This **may change in any release**.

use core::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

/// A parameter set that rests on one lattice problem.
pub trait Described {
    /// That problem.
    const PARAMETERS: Parameters;
}

/// Learning with errors, where secret and error follow one law. A ring counts as plain LWE of its
/// degree.
#[derive(Clone, Copy, Debug)]
pub struct Parameters {
    /// The dimension of a secret.
    pub n: usize,
    /// The modulus.
    pub q: u64,
    /// The law of each coefficient of the secret and the error.
    pub noise: Noise,
    /// What is built on the problem.
    pub construction: Construction,
}

/// A symmetric law on the integers.
#[derive(Clone, Copy, Debug)]
pub enum Noise {
    /// ψₖ, the weight of k random bits less that of k more.
    Binomial(u32),
    /// The discrete Gaussian D_σ, by its σ.
    Gaussian(f64),
    /// Uniform up to this magnitude.
    Uniform(u32),
    /// What [`table`](crate::sample::table) samples.
    Table {
        /// That function's thresholds.
        thresholds: &'static [i16],
        /// The variance, before rounding, of the Gaussian that the table stands in for.
        variance: f64,
    },
    /// A shuffle of zeros and a fixed number of other coefficients.
    Sparse {
        /// How many are ±1.
        ones: usize,
        /// How many are ±2.
        twos: usize,
    },
}

impl Noise {
    /// The Gaussian whose sampler gives 0 for `weight` of the numbers of so many `bits`. That chance
    /// is 1/σ√(2π), to double precision once σ is 1.4 or more.
    pub const fn gaussian_with_zeros(weight: u64, bits: u32) -> Self {
        let chance = weight as f64 / (1u128 << bits) as f64;
        Self::Gaussian(FRAC_1_SQRT_2 * FRAC_2_SQRT_PI / 2.0 / chance)
    }
}

/// What the estimator needs beyond the lattice problem.
#[derive(Clone, Copy, Debug)]
pub enum Construction {
    /// Nothing: only the lattice problem is estimated.
    Other,
    /// A key read from an m̄×n̄ matrix.
    Frodo {
        /// n̄, the columns of the initiator's secret.
        n_bar: usize,
        /// m̄, the rows of the responder's.
        m_bar: usize,
        /// B, the key bits in each entry.
        key_bits: usize,
        /// C, the low bits of each entry that are not sent.
        dropped_bits: usize,
        /// Whether the parties reconcile with a hint, as in 2016, or encrypt, as in FrodoKEM.
        hint: bool,
    },
    /// NewHope's reconciliation, with n/256 coefficients to a key bit.
    NewHope,
    /// The same repetition, in the encryption of NewHope's NIST sets.
    NewHopeEncryption,
    /// A key bit from each of a ring's coefficients.
    BitwiseRing {
        /// The parties agree while their noise differs by less than this.
        tolerance: u64,
    },
    /// A BLISS signature.
    Bliss {
        /// B₂, which bounds its Euclidean length.
        length_limit: u32,
    },
}
