//! Random bits, as few at a time as a sampler needs.

use bytemuck::cast_slice_mut;
use latkex_simd::chacha20;

const WORDS: usize = 256;

/// ChaCha20's streams of a public seed, one after another.
pub struct Bits {
    key: [u8; 32],
    streams: u64,
    words: [u64; WORDS],
    used: usize,
}

impl Bits {
    pub fn new(seed: u64) -> Self {
        Self {
            key: bytemuck::cast([seed, 0, 0, 0]),
            streams: 0,
            words: [0; WORDS],
            used: 64 * WORDS,
        }
    }

    /// The next 64 bits, the first of them highest. They stay until they are skipped.
    #[inline(always)]
    pub fn peek(&mut self) -> u64 {
        if self.used >= 64 * (WORDS - 1) {
            self.refill();
        }
        let (word, offset) = (self.used / 64, self.used % 64);
        (self.words[word] << offset) | (self.words[word + 1] >> 1 >> (63 - offset))
    }

    #[inline(always)]
    pub fn skip(&mut self, count: u32) {
        self.used += count as usize;
    }

    #[inline(always)]
    pub fn word(&mut self) -> u64 {
        let word = self.peek();
        self.skip(64);
        word
    }

    /// Drops what is left. A sampler skips every bit that steered it, so that biases nothing.
    #[cold]
    fn refill(&mut self) {
        let nonce = self.streams.to_le_bytes();
        chacha20(&self.key, &nonce, cast_slice_mut(&mut self.words));
        (self.streams, self.used) = (self.streams + 1, 0);
    }
}
