//! Overwriting the stack.

use core::mem::MaybeUninit;

use crate::{Simd, Tile, Vector};

/// The most that [`wipe_stack`] overwrites.
const LIMIT: usize = 40 << 10;

/// Zeroes `depth` bytes, at most 40 KiB, below the caller's frame, where the functions that it has
/// just called had theirs.
pub fn wipe_stack(depth: usize) {
    crate::__with_backends!(simd, in_own_frame(simd, depth));
}

/// Keeps one backend's array from lying above another's.
#[inline(never)]
fn in_own_frame<S: Simd>(simd: S, depth: usize) {
    simd.vectorize(
        #[inline(always)]
        || overwrite(simd, depth),
    );
}

/// A quarter faster than `memset` at these sizes. It calls nothing, so no frame lies below its own.
#[inline(always)]
fn overwrite<S: Simd>(simd: S, depth: usize) {
    let mut frame = [MaybeUninit::<Tile>::uninit(); LIMIT / size_of::<Tile>()];
    // The stack grows downwards, so the end of the array is nearest to the caller.
    let tiles = frame
        .iter_mut()
        .rev()
        .take(depth.div_ceil(size_of::<Tile>()));
    let zero = S::Register::splat_pair(simd, [0; 2]);
    for tile in tiles {
        for i in 0..size_of::<Tile>() / size_of::<S::Register>() {
            // SAFETY: the register lies within the tile, which is aligned for any register.
            unsafe {
                tile.as_mut_ptr()
                    .cast::<S::Register>()
                    .add(i)
                    .write_volatile(zero)
            };
        }
    }
}
