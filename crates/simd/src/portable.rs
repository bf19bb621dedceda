//! The backend in plain Rust, which the others are tested against.

use core::hint::black_box;

use bytemuck::{bytes_of, cast, pod_read_unaligned};

use crate::chacha::ChaChaLanes;
use crate::keccak::permutation::{Permutations, State, WORDS, permute_with_crate};
use crate::pair::Pair;
use crate::vector::{Sealed, Simd, Vector, operators};

/// The portable backend's token.
#[derive(Clone, Copy, Debug)]
pub struct Portable;

/// Eight lanes, which the compiler can keep in one register where the target has 128-bit ones.
#[derive(Clone, Copy, Debug)]
#[repr(align(16))]
pub struct Array([i16; 8]);

macro_rules! lanes {
    (|$i:ident| $lane:expr) => {{
        let mut lanes = [0; 8];
        for ($i, lane) in lanes.iter_mut().enumerate() {
            *lane = $lane;
        }
        Array(lanes)
    }};
}

impl Sealed for Portable {}
impl Sealed for Array {}

impl Simd for Portable {
    type Line = Pair<Pair<Array>>;
    type Register = Array;

    #[inline(never)]
    fn vectorize<T>(self, kernel: impl FnOnce() -> T) -> T {
        kernel()
    }
}

operators! { Array:
    Add::add(a, b) => lanes!(|i| a.0[i].wrapping_add(b.0[i]));
    Sub::sub(a, b) => lanes!(|i| a.0[i].wrapping_sub(b.0[i]));
    Mul::mul(a, b) => lanes!(|i| a.0[i].wrapping_mul(b.0[i]));
    BitAnd::bitand(a, b) => lanes!(|i| a.0[i] & b.0[i]);
    BitOr::bitor(a, b) => lanes!(|i| a.0[i] | b.0[i]);
    BitXor::bitxor(a, b) => lanes!(|i| a.0[i] ^ b.0[i]);
    Shl<u32>::shl(a, count) => lanes!(|i| a.0[i] << count);
    Shr<u32>::shr(a, count) => lanes!(|i| a.0[i] >> count);
}

impl Array {
    #[inline(always)]
    fn wide(self, lane: usize) -> i32 {
        self.0[lane].into()
    }
}

impl Vector for Array {
    type Token = Portable;
    const LANES: usize = 8;

    #[inline(always)]
    fn splat_pair(_: Portable, pair: [i16; 2]) -> Self {
        lanes!(|i| pair[i % 2])
    }

    #[inline(always)]
    fn load(_: Portable, words: &[i16]) -> Self {
        let words = &words[..8];
        lanes!(|i| words[i])
    }

    #[inline(always)]
    fn store(self, words: &mut [i16]) {
        words[..8].copy_from_slice(&self.0);
    }

    #[inline(always)]
    fn load_groups(_: Portable, bytes: &[u8], _: usize) -> Self {
        Self(pod_read_unaligned(&bytes[..16]))
    }

    #[inline(always)]
    fn store_groups(self, bytes: &mut [u8], _: usize) {
        bytes[..16].copy_from_slice(bytes_of(&self.0));
    }

    #[inline(always)]
    fn store_where_vartime(self, mask: Self, words: &mut [i16]) -> usize {
        let mut kept = 0;
        for (lane, mask) in self.0.into_iter().zip(mask.0) {
            words[kept] = lane;
            kept += usize::from(mask != 0);
        }
        kept
    }

    #[inline(always)]
    fn mul_high(self, other: Self) -> Self {
        lanes!(|i| ((self.wide(i) * other.wide(i)) >> 16) as i16)
    }

    #[inline(always)]
    fn mul_high_rounded(self, other: Self) -> Self {
        lanes!(|i| ((self.wide(i) * other.wide(i) + (1 << 14)) >> 15) as i16)
    }

    #[inline(always)]
    fn shr_unsigned(self, count: u32) -> Self {
        lanes!(|i| (self.0[i] as u16 >> count) as i16)
    }

    #[inline(always)]
    fn greater_than(self, other: Self) -> Self {
        // The barrier hides that each lane is 0 or -1, so that no use of it can become a branch.
        black_box(lanes!(|i| ((other.wide(i) - self.wide(i)) >> 16) as i16))
    }

    #[inline(always)]
    fn count_ones_per_byte(self) -> Self {
        let mask = |bits| Self([bits; 8]);
        let twos = self - (self.shr_unsigned(1) & mask(0x5555));
        let fours = (twos & mask(0x3333)) + (twos.shr_unsigned(2) & mask(0x3333));
        (fours + fours.shr_unsigned(4)) & mask(0x0f0f)
    }

    #[inline(always)]
    fn shuffle_bytes(self, indices: Self) -> Self {
        let bytes: [u8; 16] = cast(self.0);
        let mut picked: [u8; 16] = cast(indices.0);
        for byte in &mut picked {
            *byte = bytes.get(usize::from(*byte)).copied().unwrap_or(0);
        }
        Self(cast(picked))
    }

    #[inline(always)]
    fn exchange(self, other: Self, run: usize) -> (Self, Self) {
        let (a, b) = (self.0, other.0);
        (
            lanes!(|i| if i & run == 0 { a[i] } else { b[i - run] }),
            lanes!(|i| if i & run == 0 { a[i + run] } else { b[i] }),
        )
    }

    #[inline(always)]
    fn unzip(self, other: Self) -> (Self, Self) {
        let both: [i16; 16] = cast([self.0, other.0]);
        (lanes!(|i| both[2 * i]), lanes!(|i| both[2 * i + 1]))
    }
}

impl ChaChaLanes for Array {
    #[inline(always)]
    fn add_32(self, other: Self) -> Self {
        let mut words: [u32; 4] = cast(self.0);
        for (word, other) in words.iter_mut().zip(cast::<_, [u32; 4]>(other.0)) {
            *word = word.wrapping_add(other);
        }
        Self(cast(words))
    }

    #[inline(always)]
    fn rotate_32(self, count: u32) -> Self {
        let mut words: [u32; 4] = cast(self.0);
        for word in &mut words {
            *word = word.rotate_left(count);
        }
        Self(cast(words))
    }
}

impl Permutations for Portable {
    fn permute(self, state: &mut State) {
        permute_with_crate(state);
    }

    fn permute_two(self, first: &mut State, second: &mut State) {
        permute_with_crate(first);
        permute_with_crate(second);
    }

    fn permute_lanes(self, states: &mut [Array; WORDS]) {
        let words = states.map(|register| cast::<_, [u64; 2]>(register.0));
        let [mut first, mut second] = [0, 1].map(|lane| words.map(|pair| pair[lane]));
        self.permute_two(&mut first, &mut second);
        *states = core::array::from_fn(|i| Array(cast([first[i], second[i]])));
    }
}
