//! A signature's numbers, and their one encoding. All of it is public.

use alloc::boxed::Box;

use latkex_simd::{Simd, Vector, dispatch};

use crate::Error;
use crate::challenge::{Challenge, INDEX_BITS};
use crate::code::{Code, MAX_WORD_BITS};
use crate::params::{Level, MAX_KAPPA, Params};
use crate::ring::{N, Words, inner_product, lines_mut};

/// The sign of z₁ and the low byte of its size, which come before each code word.
const RAW_BITS: u32 = 9;

/// Holds the longest string that any bits could be read as, and the reader's last load.
const BUFFER_SIZE: usize =
    (N * (RAW_BITS + MAX_WORD_BITS) as usize + MAX_KAPPA * INDEX_BITS as usize) / 8 + 16;

/// (z₁, z₂†, c).
#[derive(Clone)]
pub(crate) struct Response {
    pub z1: Words,
    pub z2: Words,
    pub challenge: Challenge,
}

impl Response {
    pub const EMPTY: Self = Self {
        z1: [0; N],
        z2: [0; N],
        challenge: Challenge::EMPTY,
    };

    /// Whether (z₁, 2ᵈ·z₂†) is strictly within both bounds.
    fn is_short_vartime(&self, level: &Level) -> bool {
        #[inline(always)]
        fn largest(words: &Words) -> i32 {
            let mut largest = 0;
            for word in words {
                largest = largest.max(word.wrapping_abs());
            }
            largest.into()
        }
        #[inline(always)]
        fn length(words: &Words) -> i64 {
            inner_product(words, words).into()
        }
        let (d, limit) = (level.dropped_bits, level.coefficient_limit.into());
        // Coefficients below 2¹¹ keep each sum below 2³¹.
        dispatch!(|_simd| {
            largest(&self.z1).max(largest(&self.z2) << d) < limit
                && length(&self.z1) + (length(&self.z2) << (2 * d))
                    < i64::from(level.length_limit).pow(2)
        })
    }

    /// The encoding, unless the response is not short or would pass the cap.
    pub fn encode_vartime(&self, level: &Level) -> Option<Box<[u8]>> {
        if !self.is_short_vartime(level) {
            return None;
        }
        let mut bytes = [0; BUFFER_SIZE];
        let size = dispatch!(|_simd| self.write(level.code, &mut bytes));
        (size <= level.max_signature_size).then(|| bytes[..size].into())
    }

    #[inline(always)]
    fn write(&self, code: &Code, bytes: &mut [u8; BUFFER_SIZE]) -> usize {
        let mut writer = Writer {
            bytes,
            at: 0,
            bits: 0,
            count: 0,
        };
        for (z1, z2) in self
            .z1
            .as_chunks::<2>()
            .0
            .iter()
            .zip(self.z2.as_chunks::<2>().0)
        {
            for (&z1, &z2) in z1.iter().zip(z2) {
                let [high, low] = z1.unsigned_abs().to_be_bytes();
                let (word, length) = code.word_vartime(high.into(), z2);
                let raw = (u64::from(z1 < 0) << 8) | u64::from(low);
                writer.push(
                    (raw << length) | u64::from(word),
                    RAW_BITS + u32::from(length),
                );
            }
            writer.flush();
        }
        for &index in self.challenge.indices() {
            writer.push(index.into(), INDEX_BITS);
            writer.flush();
        }
        writer.at + usize::from(writer.count > 0)
    }

    /// Accepts exactly the strings that [`encode_vartime`](Self::encode_vartime) can return.
    pub fn decode_vartime(params: &Params, bytes: &[u8]) -> Result<Box<Self>, Error> {
        let (scheme, limit) = (params.name, params.level.max_signature_size);
        if bytes.len() > limit {
            return Err(Error::SignatureTooLong {
                scheme,
                limit,
                actual: bytes.len(),
            });
        }
        let mut this = Box::new(Self::EMPTY);
        match this.read(params.level, bytes) {
            Ok(()) => Ok(this),
            Err(reason) => Err(Error::MalformedSignature { scheme, reason }),
        }
    }

    fn read(&mut self, level: &Level, bytes: &[u8]) -> Result<(), &'static str> {
        let mut padded = [0; BUFFER_SIZE];
        padded[..bytes.len()].copy_from_slice(bytes);
        let (mut reader, has_minus_zero) = dispatch!(|simd| (
            self.read_fields(level.code, &padded),
            self.join_fields(simd)
        ));
        for _ in 0..level.kappa {
            reader.refill();
            self.challenge.insert(reader.take(INDEX_BITS) as usize);
        }

        // Loads are of whole bytes, so the unread bits beyond whole bytes are the padding.
        let (size, padding) = (reader.at - reader.count as usize / 8, reader.count % 8);
        if size > bytes.len() {
            Err("it ends early")
        } else if size < bytes.len() {
            Err("bytes follow its end")
        } else if reader.bits.leading_zeros() < padding {
            Err("its padding is not zero")
        } else if has_minus_zero {
            Err("it has a zero with a minus sign")
        } else if self.challenge.indices().len() < level.kappa {
            Err("its challenge repeats an index")
        } else if !self.is_short_vartime(level) {
            Err("its coefficients are too large")
        } else {
            Ok(())
        }
    }

    /// The serial part of decoding: leaves the raw bits in z₁, and the code words' pairs in z₂.
    #[inline(always)]
    fn read_fields<'a>(&mut self, code: &Code, bytes: &'a [u8; BUFFER_SIZE]) -> Reader<'a> {
        let mut reader = Reader {
            bytes,
            at: 0,
            bits: 0,
            count: 0,
        };
        let pairs = self.z2.as_chunks_mut::<2>().0;
        for (raws, pairs) in self.z1.as_chunks_mut::<2>().0.iter_mut().zip(pairs) {
            reader.refill();
            for (raw, pair) in raws.iter_mut().zip(pairs) {
                *raw = reader.take(RAW_BITS) as i16;
                let symbol = code.symbol_vartime(reader.bits);
                *pair = symbol.pair;
                reader.skip(symbol.length.into());
            }
        }
        reader
    }

    /// Turns those fields into z₁ and z₂†, and tells whether a zero had its sign bit set.
    #[inline(always)]
    fn join_fields<S: Simd>(&mut self, simd: S) -> bool {
        let mut minus_zeros = simd.splat(0);
        for (z1, z2) in lines_mut(&mut self.z1)
            .iter_mut()
            .zip(lines_mut(&mut self.z2))
        {
            let (raw, pair) = (simd.load(z1), simd.load(z2));
            let size = (pair & simd.splat(!0xff)) | (raw & simd.splat(0xff));
            let negative = raw.greater_than(simd.splat(0xff));
            minus_zeros = minus_zeros | (negative & simd.splat(1).greater_than(size));
            size.negate_where(negative).store(z1);
            ((pair << 8) >> 8).store(z2);
        }
        let mut line = [0; _];
        minus_zeros.store(&mut line);
        line != [0; latkex_simd::LINE]
    }
}

/// Bits from the most significant on. The next `count` are at the top of `bits`.
struct Reader<'a> {
    bytes: &'a [u8; BUFFER_SIZE],
    at: usize,
    bits: u64,
    count: u32,
}

impl Reader<'_> {
    /// Makes at least 56 bits ready, which is enough for two coefficients.
    #[inline(always)]
    fn refill(&mut self) {
        let mut next = [0; 8];
        next.copy_from_slice(&self.bytes[self.at..self.at + 8]);
        self.bits |= u64::from_be_bytes(next) >> self.count;
        self.at += (63 - self.count as usize) / 8;
        self.count |= 56;
    }

    #[inline(always)]
    fn skip(&mut self, count: u32) {
        self.bits <<= count;
        self.count -= count;
    }

    #[inline(always)]
    fn take(&mut self, count: u32) -> u64 {
        let value = self.bits >> (64 - count);
        self.skip(count);
        value
    }
}

/// The last `count` bits of `bits` belong at byte `at`.
struct Writer<'a> {
    bytes: &'a mut [u8; BUFFER_SIZE],
    at: usize,
    bits: u64,
    count: u32,
}

impl Writer<'_> {
    /// Up to 56 bits fit between flushes.
    #[inline(always)]
    fn push(&mut self, value: u64, count: u32) {
        self.bits = (self.bits << count) | value;
        self.count += count;
    }

    /// Writes all bits, padded with zeros, and moves past the whole bytes.
    #[inline(always)]
    fn flush(&mut self) {
        let aligned = self.bits << (64 - self.count);
        self.bytes[self.at..self.at + 8].copy_from_slice(&aligned.to_be_bytes());
        self.at += self.count as usize / 8;
        self.count %= 8;
    }
}

#[cfg(test)]
mod tests;
