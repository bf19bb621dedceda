//! The units in which kernels and key streams see memory.

use alloc::boxed::Box;
use core::fmt;
use core::ops::{Deref, DerefMut};

use crate::{Vector, unroll};

/// The number of words in a [`Line`].
pub const LINE: usize = 32;

/// 64 bytes as little-endian words: one, two or four registers, depending on the backend.
pub type Line = [i16; LINE];

/// One line from each of eight rows or streams, aligned to the cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, align(64))]
pub struct Tile(pub [Line; Tile::ROWS]);

impl Tile {
    /// The number of lines in a tile.
    pub const ROWS: usize = 8;
}

// SAFETY: a tile holds only integers.
unsafe impl bytemuck::Zeroable for Tile {}
// SAFETY: a tile holds only integers, and its 512 bytes are a multiple of its alignment, so it has
// no padding.
unsafe impl bytemuck::Pod for Tile {}

/// Tiles on the heap, zero at first and wiped on drop.
///
/// It aligns them within plain bytes. glibc's aligned allocations leave splinters, which can make a
/// tunnel's heap three times its contents.
pub struct Tiles(Box<[u8]>);

impl Tiles {
    /// `count` tiles.
    pub fn zeroed(count: usize) -> Self {
        Self(alloc::vec![0; count * size_of::<Tile>() + align_of::<Tile>() - 1].into())
    }
}

impl Deref for Tiles {
    type Target = [Tile];

    #[inline]
    fn deref(&self) -> &[Tile] {
        bytemuck::pod_align_to(&self.0).1
    }
}

impl DerefMut for Tiles {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Tile] {
        bytemuck::pod_align_to_mut(&mut self.0).1
    }
}

impl Drop for Tiles {
    fn drop(&mut self) {
        zeroize::zeroize_bytes(&mut self.0);
    }
}

impl fmt::Debug for Tiles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tiles").finish_non_exhaustive()
    }
}

/// Asks for `line` to be brought into the cache. Only x86-64 acts on it.
#[inline(always)]
pub fn prefetch(#[cfg_attr(not(with_sse2), expect(unused_variables))] line: &Line) {
    // SAFETY: SSE is part of x86-64, and a prefetch changes nothing that the program can see.
    #[cfg(with_sse2)]
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(line.as_ptr().cast());
    }
}

/// Turns interleaved streams into lines. Register `i` holds word `i` of each stream, where `WORDS`
/// words make a line. Streams beyond the end of `lines` are dropped.
#[inline(always)]
#[cfg(any(with_avx2, with_neon))]
pub(crate) fn store_transposed<R: Vector, const WORDS: usize>(
    mut registers: [R; WORDS],
    lines: &mut [Line],
) {
    let word = LINE / WORDS;
    let streams = R::LANES / word;
    unroll!(for step in [1, 2, 4, 8] {
        if step < streams {
            for pair in 0..WORDS / 2 {
                let i = pair + pair / step * step;
                (registers[i], registers[i + step]) =
                    registers[i].exchange(registers[i + step], step * word);
            }
        }
    });
    for (i, register) in registers.iter().enumerate() {
        if let Some(line) = lines.get_mut(i % streams) {
            register.store(&mut line[i / streams * R::LANES..]);
        }
    }
}

/// The sum of each register's lanes, or of its even lanes only.
#[inline(always)]
pub fn sum_lanes<R: Vector>(mut sums: [R; 8], only_even: bool) -> [i16; 8] {
    unroll!(for run in [1, 2, 4] {
        for k in 0..4 / run {
            let (even, odd) = sums[2 * k].exchange(sums[2 * k + 1], run);
            sums[k] = if run == 1 && only_even {
                even
            } else {
                even + odd
            };
        }
    });
    unroll!(for run in [8, 16] {
        if run < R::LANES {
            sums[0] = sums[0] + sums[0].exchange(sums[0], run).1;
        }
    });
    let mut lanes = [[0; 8]; LINE / 8];
    sums[0].store(lanes.as_flattened_mut());
    lanes[0]
}
