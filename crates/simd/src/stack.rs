//! Overwriting the stack.

use core::mem::MaybeUninit;
use core::ops::RangeInclusive;

use crate::{Simd, Tile, Vector};

/// Whether this crate was compiled with optimisation, without which frames are many times as large.
pub const OPTIMISED: bool = !cfg!(unoptimised);

/// More than the bytes at the top of a wipe that it leaves out.
pub const STACK_SPACER: usize = size_of::<Tile>();

/// The most that latkex's own schemes need.
const USUAL: usize = 97 * size_of::<Tile>();
/// What the `ml-kem` crate needs. A lesser depth must not claim a frame of this size.
const ML_KEM: RangeInclusive<usize> = 92 << 10..=LARGEST_FRAME;
const LARGEST_FRAME: usize = 209 * size_of::<Tile>();
/// What an unoptimised build wipes beyond that, or beyond a greater depth.
const UNOPTIMISED_EXCESS: usize = 352 << 10;
/// The size of each frame in a deeper wipe.
const LINK: usize = 2 << 10;

/// Runs a piece of an unrolled kernel. An unoptimised build shares no stack among inlined pieces, so
/// there this is a call, which keeps the kernel within the depth that is wiped.
#[cfg_attr(not(unoptimised), inline(always))]
pub fn inline_if_optimised(piece: impl FnOnce()) {
    piece();
}

/// Zeroes `depth` bytes below the caller's frame, where the functions that it has just called had
/// theirs. A depth holds only for an optimised build, so any other zeroes far more.
pub fn wipe_stack(depth: usize) {
    if depth > USUAL && !ML_KEM.contains(&depth) {
        let depth = depth.saturating_add(if OPTIMISED { 0 } else { UNOPTIMISED_EXCESS });
        chain(depth);
        return zeroize::zeroize_stack::<{ 2 * LINK }>();
    }
    if !OPTIMISED {
        return match depth {
            ..=USUAL => zeroize::zeroize_stack::<{ USUAL + UNOPTIMISED_EXCESS }>(),
            _ => zeroize::zeroize_stack::<{ LARGEST_FRAME + UNOPTIMISED_EXCESS }>(),
        };
    }
    // The whole of a frame is claimed, and each of its pages probed, however little is written. Each
    // size is a common depth and the spacer.
    let tiles = depth.div_ceil(size_of::<Tile>());
    crate::__with_backends!(
        simd,
        match tiles {
            ..=25 => in_own_frame::<_, 25>(simd, tiles),
            26..=65 => in_own_frame::<_, 65>(simd, tiles),
            66..=81 => in_own_frame::<_, 81>(simd, tiles),
            82..=97 => in_own_frame::<_, 97>(simd, tiles),
            _ => in_own_frame::<_, 209>(simd, tiles),
        }
    );
}

/// Descends through `depth` bytes, and zeroes them on the way back. Each frame holds padding and the
/// caller's saved registers, so each level zeroes two frames below itself, which covers those of the last wipe.
#[inline(never)]
fn chain(depth: usize) {
    let frame = MaybeUninit::<[u8; LINK]>::uninit();
    zeroize::optimization_barrier(&frame);
    if depth > 3 * LINK {
        chain(depth - LINK);
    }
    zeroize::zeroize_stack::<{ 2 * LINK }>();
    // Or the frames below could take this one's place.
    zeroize::optimization_barrier(&frame);
}

/// Keeps one array from lying above another.
#[inline(never)]
fn in_own_frame<S: Simd, const FRAME: usize>(simd: S, tiles: usize) {
    simd.vectorize(
        #[inline(always)]
        || overwrite::<S, FRAME>(simd, tiles),
    );
}

/// A quarter faster than `memset` at these sizes. It calls nothing, so no frame lies below its own.
#[inline(always)]
fn overwrite<S: Simd, const FRAME: usize>(simd: S, tiles: usize) {
    let mut frame = [MaybeUninit::<Tile>::uninit(); FRAME];
    // Or the optimiser would cut the array up, and lay the pieces out in any order.
    zeroize::optimization_barrier(&frame);
    // The stack grows downwards, so the end of the array is nearest to the caller.
    let tiles = frame.iter_mut().rev().take(tiles);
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
