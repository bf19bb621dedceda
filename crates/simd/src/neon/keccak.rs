//! Keccak's lanes on AArch64.

use core::arch::aarch64::*;

use bytemuck::cast;

use super::lanes::{Neon, Quad};
use crate::Tile;
use crate::keccak::batch::{Batch, GROUP};
use crate::keccak::lanes::{PermutesLanes, squeeze_in_lanes};
use crate::keccak::permutation::{
    Permutations, SHARED, SharedStates, State, WORDS, permute_with_crate,
};
use crate::keccak::rounds::{KeccakLanes, permute};

cpufeatures::new!(detect_sha3, "sha3");

impl KeccakLanes for Quad {
    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Self(on_registers!(vbicq_s16(other.0, self.0)))
    }

    #[inline(always)]
    fn rotate_64(self, count: u32) -> Self {
        let (words, count) = (cast(self.0), i64::from(count));
        Self(cast(on_registers!(vorrq_u64(
            vshlq_u64(words, vdupq_n_s64(count)),
            vshlq_u64(words, vdupq_n_s64(count - 64)),
        ))))
    }

    #[inline(always)]
    fn xor_64(self, constant: u64) -> Self {
        self ^ Self(cast([constant; 2]))
    }
}

#[target_feature(enable = "sha3")]
fn permute_with_sha3(states: &mut [Quad; WORDS]) {
    permute(states);
}

impl Permutations for Neon {
    /// The crate uses the SHA3 instructions where there are any.
    fn permute(self, state: &mut State) {
        permute_with_crate(state);
    }

    fn permute_shared(self, states: &mut SharedStates, taken: [bool; SHARED]) {
        for lane in (0..SHARED)
            .step_by(2)
            .filter(|&lane| taken[lane] || taken[lane + 1])
        {
            let mut pair = states.map(|words| Quad(cast([words[lane], words[lane + 1]])));
            self.permute_lanes(&mut pair);
            for (words, register) in states.iter_mut().zip(&pair) {
                [words[lane], words[lane + 1]] = cast(register.0);
            }
        }
    }

    #[inline(always)]
    fn squeeze_groups(self, batch: &Batch, groups: &[[u16; GROUP]], output: &mut [Tile]) {
        squeeze_in_lanes(self, batch, groups, output);
    }
}

impl PermutesLanes for Neon {
    #[inline(never)]
    fn permute_lanes(self, states: &mut [Quad; WORDS]) {
        if detect_sha3::get() {
            // SAFETY: the processor has the SHA3 instructions.
            unsafe { permute_with_sha3(states) }
        } else {
            permute(states);
        }
    }
}
