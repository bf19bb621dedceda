//! Rejection sampling.

use core::fmt;

use super::bell::Bell;
use super::bits::Bits;
use super::{SigmaOutOfRange, VartimeSampler, signed_once};

/// Draws a uniform x, and keeps it with the chance exp(−x²/2σ²): about one in seven. It has no table.
pub struct RejectionVartime(Bell);

impl VartimeSampler for RejectionVartime {
    fn new(sigma: f64) -> Result<Self, SigmaOutOfRange> {
        Bell::new(sigma).map(Self)
    }

    fn sample_vartime(&self, seed: u64, samples: &mut [i32]) {
        let mut bits = Bits::new(seed);
        samples.fill_with(|| {
            loop {
                let x = ((u128::from(bits.word()) * u128::from(self.0.reach)) >> 64) as u32;
                let coin_and_sign = bits.word();
                if coin_and_sign >> 1 < self.0.weight(x)
                    && let Some(sample) = signed_once(x, coin_and_sign)
                {
                    break sample;
                }
            }
        });
    }
}

impl fmt::Debug for RejectionVartime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RejectionVartime").finish_non_exhaustive()
    }
}
