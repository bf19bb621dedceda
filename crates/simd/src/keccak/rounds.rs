//! Keccak-f[1600] on any number of lanes.

use core::ops::BitXor;

use super::permutation::WORDS;
use crate::unroll;

/// A register seen as 64-bit lanes. Where the instruction set has a rotation, the compiler forms it
/// from these operations.
pub(crate) trait KeccakLanes: Copy + BitXor<Output = Self> {
    /// `!self & other`.
    fn and_not(self, other: Self) -> Self;
    fn rotate_64(self, count: u32) -> Self;
    fn xor_64(self, constant: u64) -> Self;

    /// Whether the state fits in registers and [`xor_3`](Self::xor_3) is one instruction.
    const TERNARY: bool = false;

    #[inline(always)]
    fn xor_3(self, b: Self, c: Self) -> Self {
        self ^ b ^ c
    }

    #[inline(always)]
    fn chi(self, b: Self, c: Self) -> Self {
        self ^ b.and_not(c)
    }
}

/// ρ's offsets, by FIPS 202 Algorithm 2.
pub(crate) const ROTATIONS: [u32; WORDS] = {
    let mut offsets = [0; WORDS];
    let (mut x, mut y, mut t) = (1, 0, 0);
    while t < 24 {
        offsets[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
        (x, y, t) = (y, (2 * x + 3 * y) % 5, t + 1);
    }
    offsets
};

/// ι's constants, by FIPS 202 Algorithms 5 and 6.
pub(crate) static ROUND_CONSTANTS: [u64; 24] = {
    let mut constants = [0; 24];
    let (mut register, mut t) = (1u8, 0);
    while t < 24 * 7 {
        constants[t / 7] |= (register as u64 & 1) << ((1 << (t % 7)) - 1);
        register = (register << 1) ^ ((register >> 7) * 0x71);
        t += 1;
    }
    constants
};

#[inline(always)]
pub(crate) fn permute<L: KeccakLanes>(state: &mut [L; WORDS]) {
    let mut other = *state;
    for [even, odd] in ROUND_CONSTANTS.as_chunks().0 {
        round(state, &mut other, *even);
        round(&other, state, *odd);
    }
}

#[inline(always)]
fn round<L: KeccakLanes>(from: &[L; WORDS], to: &mut [L; WORDS], constant: u64) {
    // θ
    let mut parity = [from[0]; 5];
    unroll!(for x in [0, 1, 2, 3, 4] {
        parity[x] = from[x]
            .xor_3(from[x + 5], from[x + 10])
            .xor_3(from[x + 15], from[x + 20]);
    });
    // With three inputs, adding both parities to each word at once saves five instructions.
    let (mut effect, mut mixed) = (parity, *from);
    unroll!(for x in [0, 1, 2, 3, 4] {
        let (left, right) = (parity[(x + 4) % 5], parity[(x + 1) % 5].rotate_64(1));
        effect[x] = left ^ right;
        if L::TERNARY {
            unroll!(for y in [0, 5, 10, 15, 20] {
                mixed[x + y] = from[x + y].xor_3(left, right);
            });
        }
    });
    unroll!(for y in [0, 1, 2, 3, 4] {
        // ρ and π
        let mut plane = effect;
        unroll!(for x in [0, 1, 2, 3, 4] {
            let column = (x + 3 * y) % 5;
            let source = column + 5 * x;
            let word = if L::TERNARY {
                mixed[source]
            } else {
                from[source] ^ effect[column]
            };
            plane[x] = word.rotate_64(ROTATIONS[source]);
        });
        // χ
        unroll!(for x in [0, 1, 2, 3, 4] {
            to[x + 5 * y] = plane[x].chi(plane[(x + 1) % 5], plane[(x + 2) % 5]);
        });
    });
    // ι
    to[0] = to[0].xor_64(constant);
}
