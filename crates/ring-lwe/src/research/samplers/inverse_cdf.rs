//! Inversion of the cumulative distribution function.

use alloc::vec::Vec;
use core::fmt;

use super::bell::Bell;
use super::bits::Bits;
use super::{SigmaOutOfRange, VartimeSampler, signed};

/// Finds a uniform number by binary search in the table of Pr[|X| ≤ x]. The table takes about
/// 64σ bytes: 27 MB at σ = 425396.
pub struct InverseCdfVartime(Vec<u64>);

impl VartimeSampler for InverseCdfVartime {
    fn new(sigma: f64) -> Result<Self, SigmaOutOfRange> {
        let (mut table, mut sum) = (Bell::new(sigma)?.chances(), 0);
        for entry in &mut table {
            sum += *entry;
            *entry = sum;
        }
        Ok(Self(table))
    }

    fn sample_vartime(&self, seed: u64, samples: &mut [i32]) {
        let mut bits = Bits::new(seed);
        samples.fill_with(|| {
            let number_and_sign = bits.word();
            let magnitude = self.0.partition_point(|&sum| sum <= number_and_sign >> 1);
            signed(magnitude as u32, number_and_sign)
        });
    }
}

impl fmt::Debug for InverseCdfVartime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InverseCdfVartime").finish_non_exhaustive()
    }
}
