//! Keccak's lanes on x86-64.

use core::arch::x86_64::*;

use bytemuck::cast;

use super::avx2::{Avx2, Ymm};
use super::sse2::by;
use crate::keccak::batch::{Batch, GROUP};
use crate::keccak::lanes::{PermutesLanes, squeeze_in_lanes};
use crate::keccak::permutation::{NARROW, Permutations, SHARED, SharedStates, State, WORDS};
use crate::keccak::rounds::{KeccakLanes, permute};
use crate::{Simd, Tile};

impl KeccakLanes for u64 {
    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        !self & other
    }

    #[inline(always)]
    fn rotate_64(self, count: u32) -> Self {
        self.rotate_left(count)
    }

    #[inline(always)]
    fn xor_64(self, constant: u64) -> Self {
        self ^ constant
    }
}

macro_rules! keccak_lanes {
    ($type:ty: $and_not:ident, $or:ident, $left:ident, $right:ident, $splat:ident $(, $ternary:ident)?) => {
        impl KeccakLanes for $type {
            #[inline(always)]
            fn and_not(self, other: Self) -> Self {
                Self(on_registers!($and_not(self.0, other.0)))
            }

            #[inline(always)]
            fn rotate_64(self, count: u32) -> Self {
                Self(on_registers!($or(
                    $left(self.0, by(count)),
                    $right(self.0, by(64 - count))
                )))
            }

            #[inline(always)]
            fn xor_64(self, constant: u64) -> Self {
                self ^ Self(on_registers!($splat(constant as i64)))
            }

            $(
                const TERNARY: bool = true;

                #[inline(always)]
                fn xor_3(self, b: Self, c: Self) -> Self {
                    Self(on_registers!($ternary::<0x96>(self.0, b.0, c.0)))
                }

                #[inline(always)]
                fn chi(self, b: Self, c: Self) -> Self {
                    Self(on_registers!($ternary::<0xd2>(self.0, b.0, c.0)))
                }
            )?
        }
    };
}

keccak_lanes!(Ymm:
    _mm256_andnot_si256, _mm256_or_si256, _mm256_sll_epi64, _mm256_srl_epi64, _mm256_set1_epi64x);

/// Permutes four of the lanes, on a copy which the compiler need not keep up to date in memory.
#[inline(always)]
fn permute_half<L: KeccakLanes + From<Ymm> + Into<Ymm>>(states: &mut SharedStates, half: usize) {
    let mut registers = [L::from(Ymm(cast([0_u64; NARROW]))); WORDS];
    for (register, words) in registers.iter_mut().zip(&*states) {
        *register = Ymm(cast(words.as_chunks::<NARROW>().0[half])).into();
    }
    permute(&mut registers);
    for (words, register) in states.iter_mut().zip(&registers) {
        words.as_chunks_mut::<NARROW>().0[half] = cast((*register).into().0);
    }
}

impl Permutations for Avx2 {
    #[inline(always)]
    fn squeeze_groups(self, batch: &Batch, groups: &[[u16; GROUP]], output: &mut [Tile]) {
        let (pairs, odd) = groups.as_chunks();
        let (for_pairs, for_odd) = output.split_at_mut(2 * pairs.len() * batch.tiles_per_group());
        if !pairs.is_empty() {
            super::keccak_sliced::squeeze(self, batch, pairs, for_pairs);
        }
        squeeze_in_lanes(self, batch, odd, for_odd);
    }

    #[inline(always)]
    fn permute(self, state: &mut State) {
        permute(state);
    }

    #[inline(always)]
    fn permute_shared(self, states: &mut SharedStates, taken: [bool; SHARED]) {
        // The second half is taken only if the backend was changed while a batch ran.
        for (half, taken) in taken.chunks(NARROW).enumerate() {
            if taken.contains(&true) {
                permute_half::<Ymm>(states, half);
            }
        }
    }
}

impl PermutesLanes for Avx2 {
    #[inline(never)]
    fn permute_lanes(self, states: &mut [Ymm; WORDS]) {
        self.vectorize(
            #[inline(always)]
            || permute(states),
        );
    }
}

#[cfg(with_avx512)]
mod wide {
    use super::*;
    use crate::keccak::batch::WORDS_PER_LINE;
    use crate::tile::store_transposed;
    use crate::unroll;
    use crate::x86::avx512::{Avx512, Zmm};
    use crate::x86::sse2::Xmm;

    /// A 128-bit register with AVX-512's instructions. Only [`Avx512`]'s methods make one.
    #[derive(Clone, Copy)]
    struct Narrow(__m128i);

    /// The same for 256 bits.
    #[derive(Clone, Copy)]
    struct Half(__m256i);

    crate::vector::operators! { [] Narrow:
        BitXor::bitxor(a, b) => Narrow((Xmm(a.0) ^ Xmm(b.0)).0);
    }

    crate::vector::operators! { [] Half:
        BitXor::bitxor(a, b) => (Ymm(a.0) ^ Ymm(b.0)).into();
    }

    impl From<Ymm> for Half {
        #[inline(always)]
        fn from(register: Ymm) -> Self {
            Self(register.0)
        }
    }

    impl From<Half> for Ymm {
        #[inline(always)]
        fn from(register: Half) -> Self {
            Self(register.0)
        }
    }

    keccak_lanes!(Narrow: _mm_andnot_si128, _mm_or_si128, _mm_sll_epi64, _mm_srl_epi64,
        _mm_set1_epi64x, _mm_ternarylogic_epi64);
    keccak_lanes!(Half: _mm256_andnot_si256, _mm256_or_si256, _mm256_sll_epi64, _mm256_srl_epi64,
        _mm256_set1_epi64x, _mm256_ternarylogic_epi64);
    keccak_lanes!(Zmm: _mm512_andnot_si512, _mm512_or_si512, _mm512_sll_epi64, _mm512_srl_epi64,
        _mm512_set1_epi64, _mm512_ternarylogic_epi64);

    /// Streams of one block each, whose states never leave the registers.
    #[inline(never)]
    fn squeeze_one_block(simd: Avx512, batch: &Batch, numbers: &[u16; GROUP], tiles: &mut [Tile]) {
        simd.vectorize(
            #[inline(always)]
            || {
                let numbers = Zmm(cast(numbers.map(u64::from)));
                let mut states = [Zmm(cast([0_u64; GROUP])); WORDS];
                unroll!(for y in [0, 5, 10, 15, 20] {
                    unroll!(for x in [0, 1, 2, 3, 4] {
                        states[x + y] = states[x + y].xor_64(batch.template[x + y]);
                        if x + y < WORDS_PER_LINE && x + y == batch.number_at {
                            states[x + y] = states[x + y] ^ numbers;
                        }
                    });
                });
                permute(&mut states);
                let lines = states.as_chunks::<WORDS_PER_LINE>().0;
                unroll!(for i in [0, 1, 2] {
                    if let Some(tile) = tiles.get_mut(i) {
                        store_transposed(lines[i], &mut tile.0);
                    }
                });
            },
        );
    }

    impl Permutations for Avx512 {
        #[inline(always)]
        fn squeeze_groups(self, batch: &Batch, groups: &[[u16; GROUP]], mut output: &mut [Tile]) {
            if batch.length > batch.rate() {
                return squeeze_in_lanes(self, batch, groups, output);
            }
            for numbers in groups {
                let tiles;
                (tiles, output) = output.split_at_mut(batch.tiles_per_group());
                squeeze_one_block(self, batch, numbers, tiles);
            }
        }

        /// With 32 registers and three-input logic, a vector lane needs half the instructions of
        /// the scalar code.
        #[inline(always)]
        fn permute(self, state: &mut State) {
            let mut registers = [Narrow(cast([0_u64; 2])); WORDS];
            for (register, word) in registers.iter_mut().zip(&*state) {
                *register = Narrow(cast([*word, 0]));
            }
            permute(&mut registers);
            for (word, register) in state.iter_mut().zip(&registers) {
                [*word, _] = cast(register.0);
            }
        }

        #[inline(always)]
        fn permute_shared(self, states: &mut SharedStates, taken: [bool; SHARED]) {
            // Some processors take twice as long over the full width.
            if !taken[NARROW..].contains(&true) {
                return permute_half::<Half>(states, 0);
            }
            let mut registers = [Zmm(cast([0_u64; SHARED])); WORDS];
            for (register, words) in registers.iter_mut().zip(&*states) {
                *register = Zmm(cast(*words));
            }
            permute(&mut registers);
            for (words, register) in states.iter_mut().zip(&registers) {
                *words = cast(register.0);
            }
        }
    }

    impl PermutesLanes for Avx512 {
        #[inline(never)]
        fn permute_lanes(self, states: &mut [Zmm; WORDS]) {
            self.vectorize(
                #[inline(always)]
                || {
                    // A copy, which the compiler need not keep up to date in memory.
                    let mut registers = *states;
                    permute(&mut registers);
                    *states = registers;
                },
            );
        }
    }
}
