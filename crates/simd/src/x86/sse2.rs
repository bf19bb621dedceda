//! The 128-bit registers that every x86-64 processor has.

use core::arch::x86_64::*;

use crate::vector::operators;

#[derive(Clone, Copy, Debug)]
pub struct Xmm(pub(super) __m128i);

operators! { [] Xmm:
    BitXor::bitxor(a, b) => Self(on_registers!(_mm_xor_si128(a.0, b.0)));
}

#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn load<T: bytemuck::Pod>(from: &[T]) -> __m128i {
    let bytes = &bytemuck::cast_slice::<T, u8>(from)[..16];
    // SAFETY: `bytes` has the 16 bytes that are read, with no need for alignment.
    unsafe { _mm_loadu_si128(bytes.as_ptr().cast()) }
}

#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn store<T: bytemuck::Pod>(register: __m128i, to: &mut [T]) {
    let bytes = &mut bytemuck::cast_slice_mut::<T, u8>(to)[..16];
    // SAFETY: `bytes` has the 16 bytes that are written, with no need for alignment.
    unsafe { _mm_storeu_si128(bytes.as_mut_ptr().cast(), register) }
}

/// A shift count in a register. A constant one is compiled to an immediate.
#[cfg(with_avx2)]
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn by(count: u32) -> __m128i {
    on_registers!(_mm_cvtsi32_si128(count as i32))
}

/// The number of set bits in each value of a nibble.
#[cfg(with_avx2)]
pub(super) const NIBBLE_WEIGHTS: [u8; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];
