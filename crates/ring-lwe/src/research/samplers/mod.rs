//! The four samplers of the discrete Gaussian D_σ that Bindel et al. compare, for measurement.
//!
//! **Each one's time and memory accesses give its samples away.** So no scheme uses them, and they
//! take no generator: their only randomness is a public number.
//!
//! ```
//! use latkex_ring_lwe::research::samplers::{KnuthYaoVartime, VartimeSampler};
//!
//! let sampler = KnuthYaoVartime::new(3.19)?;
//! let mut samples = [0; 2048];
//! sampler.sample_vartime(1, &mut samples);
//! assert!(samples.iter().all(|x| x.abs() < 30));
//! # Ok::<(), latkex_ring_lwe::research::samplers::SigmaOutOfRange>(())
//! ```
//!
//! All four work in integers, from the same weights of 63 bits, which end near 9.3σ. Their laws are
//! within a statistical distance of 2⁻⁴⁰ of D_σ.

mod bell;
mod bits;
mod inverse_cdf;
mod knuth_yao;
mod rejection;
mod ziggurat;

pub use bell::SigmaOutOfRange;
pub use inverse_cdf::InverseCdfVartime;
pub use knuth_yao::KnuthYaoVartime;
pub use rejection::RejectionVartime;
pub use ziggurat::ZigguratVartime;

/// A sampler of D_σ, which gives each integer x the weight exp(−x²/2σ²). **Not for secrets.**
///
/// It cannot be implemented elsewhere.
pub trait VartimeSampler: sealed::Sealed {
    /// Builds the tables for `sigma`, rounded to thousandths.
    ///
    /// # Errors
    /// Unless σ is from 1.5 to 500000.
    fn new(sigma: f64) -> Result<Self, SigmaOutOfRange>
    where
        Self: Sized;

    /// Fills `samples` from the ChaCha20 stream of a public `seed`.
    fn sample_vartime(&self, seed: u64, samples: &mut [i32]);
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for super::InverseCdfVartime {}
    impl Sealed for super::KnuthYaoVartime {}
    impl Sealed for super::RejectionVartime {}
    impl Sealed for super::ZigguratVartime {}
}

/// `magnitude`, negated if the lowest bit of `sign` is set.
#[inline(always)]
fn signed(magnitude: u32, sign: u64) -> i32 {
    magnitude as i32 * (1 - 2 * (sign & 1) as i32)
}

/// As [`signed`], for magnitudes drawn from one side of the bell. Zero would come up under both
/// signs, so it is refused under one.
#[inline(always)]
fn signed_once(magnitude: u32, sign: u64) -> Option<i32> {
    (u64::from(magnitude) | (!sign & 1) != 0).then(|| signed(magnitude, sign))
}
