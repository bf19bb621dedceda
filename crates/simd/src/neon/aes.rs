//! The ARMv8 AES instructions.

use core::arch::aarch64::*;

use bytemuck::cast;

use super::lanes::{Neon, Quad};
use crate::Vector;
use crate::aes_grid::Block;
use crate::aes_grid::hardware::AesUnit;

cpufeatures::new!(detect_aes, "aes");

#[derive(Clone, Copy)]
pub(crate) struct ArmAes(());

impl ArmAes {
    pub(crate) fn detect() -> Option<Self> {
        detect_aes::get().then_some(Self(()))
    }

    /// SubBytes and ShiftRows. The instruction adds a key first, not last: the compiler moves the
    /// previous round's key into the place of this zero.
    #[inline(always)]
    fn substitute(self, block: Quad) -> uint8x16_t {
        on_registers!(vaeseq_u8(cast(block.0), vdupq_n_u8(0)))
    }
}

impl AesUnit for ArmAes {
    type Blocks = Quad;
    const LANES: usize = Quad::LANES;

    #[inline(always)]
    fn vectorize<T>(self, kernel: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "aes")]
        fn with_aes<T>(kernel: impl FnOnce() -> T) -> T {
            kernel()
        }
        // SAFETY: `self` exists only if the processor has the AES instructions.
        unsafe { with_aes(kernel) }
    }

    #[inline(always)]
    fn splat(self, block: &Block) -> Quad {
        self.load(block)
    }

    #[inline(always)]
    fn load(self, words: &[i16]) -> Quad {
        Quad::load(Neon, words)
    }

    #[inline(always)]
    fn store(self, block: Quad, words: &mut [i16]) {
        block.store(words);
    }

    #[inline(always)]
    fn round(self, block: Quad, key: Quad) -> Quad {
        Quad(cast(on_registers!(vaesmcq_u8(self.substitute(block))))) ^ key
    }

    #[inline(always)]
    fn last_round(self, block: Quad, key: Quad) -> Quad {
        Quad(cast(self.substitute(block))) ^ key
    }
}

/// Evaluates `|unit| expression` on the AES instructions, if there are any.
macro_rules! with_aes_unit {
    (|$unit:ident| $body:expr) => {
        $crate::neon::ArmAes::detect().map(|$unit| {
            $unit.vectorize(
                #[inline(always)]
                || $body,
            )
        })
    };
}

pub(crate) use with_aes_unit;
