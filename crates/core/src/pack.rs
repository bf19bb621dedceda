//! Words to and from a bit stream: [`Packing`] for up to 16 bits, and [`WidePacking`] for more.
//!
//! ```
//! use latkex_core::pack::Packing;
//!
//! const NIBBLES: &Packing = &Packing::lsb_first(4);
//! let (mut words, mut bytes) = ([0; 32], [0; NIBBLES.size(32)]);
//! words[..2].copy_from_slice(&[1, 2]);
//! NIBBLES.pack(&words, &mut bytes);
//! assert_eq!(bytes[0], 0x21);
//! ```

// Eight words of w bits fill w bytes, so one 16-byte shuffle serves each group of eight. A word
// shifted to its place covers at most three bytes, and a multiplication does the shift, which
// differs from lane to lane.

mod wide;

use latkex_simd::{LINE, Line, Simd, Vector, dispatch};

use crate::{lines, lines_mut};

pub use wide::WidePacking;

type Shuffle = [u8; 16];
const ZERO_BYTE: u8 = 0x80;
const GROUPS: usize = LINE / 8;
/// A line is read or written within this many bytes, whatever its width, which spares the kernels
/// their bounds checks. The last lines have less room than that, and go through a buffer.
const WINDOW: usize = 16 * GROUPS;

/// A width from 1 to 16 and a bit order. Make it a constant, so that its tables are built at
/// compile time.
#[derive(Clone, Debug)]
pub struct Packing {
    bits: usize,
    buffered_lines: usize,
    /// 2^s and 2^(8-s), where a word starts s bits into its least significant byte.
    up: [i16; 8],
    down: [i16; 8],
    /// From the stream: each word's least significant byte, and its other two.
    gather_first: Shuffle,
    gather_rest: Shuffle,
    /// To the stream: a shifted word's two low bytes, in as many passes as there are words that
    /// share a byte, and its third byte.
    scatter_low: [Shuffle; 8],
    passes: usize,
    scatter_third: Shuffle,
}

impl Packing {
    /// Words and bytes both start with their least significant bit, as in NewHope.
    pub const fn lsb_first(bits: usize) -> Self {
        Self::new(bits, false)
    }

    /// Words and bytes both start with their most significant bit, as in Frodo.
    pub const fn msb_first(bits: usize) -> Self {
        Self::new(bits, true)
    }

    const fn new(bits: usize, msb_first: bool) -> Self {
        assert!(1 <= bits && bits <= 16);
        let blank = [ZERO_BYTE; 16];
        let mut this = Self {
            bits,
            buffered_lines: 0,
            up: [0; 8],
            down: [0; 8],
            gather_first: blank,
            gather_rest: blank,
            scatter_low: [blank; 8],
            passes: 0,
            scatter_third: blank,
        };
        // A set file's width comes at run time, and code that sees secrets may not divide.
        while (this.buffered_lines + 1) * GROUPS * bits < WINDOW {
            this.buffered_lines += 1;
        }
        let mut sharers = [0; 16];
        let mut word = 0;
        while word < 8 {
            // The one order is the other with the group's words and bytes reversed.
            let start = bits * if msb_first { 7 - word } else { word };
            let shift = start % 8;
            (this.up[word], this.down[word]) = (1 << shift, 256 >> shift);
            let mut part = 0;
            while 8 * part < shift + bits {
                let byte = start / 8 + part;
                let byte = if msb_first { bits - 1 - byte } else { byte };
                if part == 0 {
                    this.gather_first[2 * word] = byte as u8;
                } else {
                    this.gather_rest[2 * word + part - 1] = byte as u8;
                }
                if part == 2 {
                    this.scatter_third[byte] = 2 * word as u8 + 1;
                } else {
                    this.scatter_low[sharers[byte]][byte] = (2 * word + part) as u8;
                    sharers[byte] += 1;
                    if sharers[byte] > this.passes {
                        this.passes = sharers[byte];
                    }
                }
                part += 1;
            }
            word += 1;
        }
        this
    }

    /// The width of a word.
    #[doc(hidden)]
    pub const fn bits(&self) -> usize {
        self.bits
    }

    /// The bytes that `words` words take.
    pub const fn size(&self, words: usize) -> usize {
        words * self.bits / 8
    }

    /// Writes the low bits of each word.
    ///
    /// # Panics
    /// Unless the words are a multiple of 32 and `bytes` has their [`size`](Self::size).
    pub fn pack(&self, words: &[i16], bytes: &mut [u8]) {
        let direct = self.direct_lines(words.len(), bytes.len());
        let (body, tail) = lines(words).split_at(direct);
        let tail_start = self.size(direct * LINE);
        let mut buffer = [0; 2 * WINDOW];
        let parts = [(body, &mut *bytes), (tail, &mut buffer[..])];
        dispatch!(|simd| match self.passes {
            ..=2 => self.pack_in_passes::<_, 2>(simd, parts),
            3..=4 => self.pack_in_passes::<_, 4>(simd, parts),
            _ => self.pack_in_passes::<_, 8>(simd, parts),
        });
        bytes[tail_start..].copy_from_slice(&buffer[..self.size(tail.len() * LINE)]);
    }

    /// The inverse of [`pack`](Self::pack), with zeros for the high bits.
    ///
    /// # Panics
    /// As `pack`.
    pub fn unpack(&self, bytes: &[u8], words: &mut [i16]) {
        let direct = self.direct_lines(words.len(), bytes.len());
        let (body, tail) = lines_mut(words).split_at_mut(direct);
        let tail_bytes = &bytes[self.size(direct * LINE)..];
        let mut buffer = [0; 2 * WINDOW];
        buffer[..tail_bytes.len()].copy_from_slice(tail_bytes);
        dispatch!(|simd| self.unpack_with(simd, [(bytes, body), (&buffer, tail)]));
    }

    /// How many lines have room for their window.
    fn direct_lines(&self, words: usize, bytes: usize) -> usize {
        assert_eq!(bytes, self.size(words));
        (words / LINE).saturating_sub(self.buffered_lines)
    }

    #[inline(always)]
    fn pack_in_passes<S: Simd, const PASSES: usize>(
        &self,
        simd: S,
        parts: [(&[Line], &mut [u8]); 2],
    ) {
        let bits = self.bits.min(16);
        let (mask, up) = (self.mask(simd), in_each_group(simd, &self.up));
        let scatter_third = in_each_group(simd, &self.scatter_third);
        let mut scatter_low = [scatter_third; PASSES];
        for (vector, table) in scatter_low.iter_mut().zip(&self.scatter_low) {
            *vector = in_each_group(simd, table);
        }
        for (lines, bytes) in parts {
            for (i, line) in lines.iter().enumerate() {
                let words = simd.load(line) & mask;
                let mut packed = (words.shr_unsigned(8) * up).shuffle_bytes(scatter_third);
                for scatter in &scatter_low {
                    packed = packed | (words * up).shuffle_bytes(*scatter);
                }
                packed.store_groups(&mut bytes[i * GROUPS * bits..][..WINDOW], bits);
            }
        }
    }

    #[inline(always)]
    fn unpack_with<S: Simd>(&self, simd: S, parts: [(&[u8], &mut [Line]); 2]) {
        let bits = self.bits.min(16);
        let (mask, down) = (self.mask(simd), in_each_group(simd, &self.down));
        let gather_first = in_each_group(simd, &self.gather_first);
        let gather_rest = in_each_group(simd, &self.gather_rest);
        for (bytes, lines) in parts {
            for (i, line) in lines.iter_mut().enumerate() {
                let packed =
                    S::Line::load_groups(simd, &bytes[i * GROUPS * bits..][..WINDOW], bits);
                let first = (packed.shuffle_bytes(gather_first) * down).shr_unsigned(8);
                let rest = packed.shuffle_bytes(gather_rest) * down;
                ((first | rest) & mask).store(line);
            }
        }
    }

    #[inline(always)]
    fn mask<S: Simd>(&self, simd: S) -> S::Line {
        simd.splat((u16::MAX >> (16 - self.bits)) as i16)
    }
}

#[inline(always)]
fn in_each_group<S: Simd>(simd: S, table: &impl bytemuck::Pod) -> S::Line {
    S::Line::load_groups(simd, bytemuck::bytes_of(table), 0)
}
