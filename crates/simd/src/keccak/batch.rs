//! Eight streams at once, from short inputs.

use bytemuck::{cast, cast_slice};

use super::permutation::{Permutations, WORDS};
use super::{Function, PADDING_END};
use crate::tile::store_transposed;
use crate::{Tile, Vector};

const STREAMS: usize = Tile::ROWS;
const WORDS_PER_LINE: usize = 8;
/// Room for the longest input and its suffix.
const INPUT_WORDS: usize = 8;

impl Function {
    /// Hashes eight inputs of fewer than 64 bytes. Line `i` of the successive tiles receives the
    /// first `length` bytes of the hash of input `i`; the rest of the last line is unspecified.
    ///
    /// # Panics
    /// Unless `length` is a multiple of 8 that ends in the last tile.
    #[inline]
    pub fn hash_eight<const N: usize>(
        self,
        inputs: &[[u8; N]; STREAMS],
        length: usize,
        output: &mut [Tile],
    ) {
        const { assert!(N < 8 * INPUT_WORDS) };
        let mut interleaved = [[0; STREAMS]; INPUT_WORDS];
        for (stream, input) in inputs.iter().enumerate() {
            let mut padded = [0; 8 * INPUT_WORDS];
            padded[..N].copy_from_slice(input);
            padded[N] = self.suffix();
            for (words, word) in interleaved
                .iter_mut()
                .zip(cast::<_, [u64; INPUT_WORDS]>(padded))
            {
                words[stream] = word;
            }
        }
        self.hash_interleaved(&interleaved, length, output);
    }

    fn hash_interleaved(
        self,
        inputs: &[[u64; STREAMS]; INPUT_WORDS],
        length: usize,
        output: &mut [Tile],
    ) {
        assert!(length.is_multiple_of(8) && length.div_ceil(8 * WORDS_PER_LINE) == output.len());
        crate::__with_backends!(
            simd,
            squeeze(simd, self.rate() / 8, inputs, length / 8, output)
        );
    }
}

/// `rate` and `length` count 64-bit words.
#[inline(always)]
fn squeeze<S: Permutations>(
    simd: S,
    rate: usize,
    inputs: &[[u64; STREAMS]; INPUT_WORDS],
    length: usize,
    output: &mut [Tile],
) {
    let zero = S::Register::splat_pair(simd, [0; 2]);
    let padding_end = [u64::from(PADDING_END) << 56; STREAMS];

    for first in (0..STREAMS).step_by(S::Register::LANES / 4) {
        let mut states = [zero; WORDS];
        for (state, words) in states.iter_mut().zip(inputs) {
            *state = S::Register::load(simd, cast_slice(&words[first..]));
        }
        states[rate - 1] = S::Register::load(simd, cast_slice(&padding_end));

        let (mut position, mut wanted) = (rate, length);
        for tile in &mut *output {
            let mut line = [zero; WORDS_PER_LINE];
            if position + WORDS_PER_LINE <= rate {
                line.copy_from_slice(&states[position..][..WORDS_PER_LINE]);
                position += WORDS_PER_LINE;
            } else {
                for word in line.iter_mut().take(wanted) {
                    if position == rate {
                        simd.permute_lanes(&mut states);
                        position = 0;
                    }
                    *word = states[position];
                    position += 1;
                }
            }
            wanted = wanted.saturating_sub(WORDS_PER_LINE);
            store_transposed(line, &mut tile.0[first..]);
        }
    }
}
