//! Many streams at once, from short inputs that differ only in a number.

use bytemuck::{bytes_of_mut, cast_slice};

use super::permutation::{Permutations, State, WORDS};
use super::{Function, PADDING_END};
use crate::tile::store_transposed;
use crate::{Tile, Vector};

/// The streams that share a tile.
pub(crate) const GROUP: usize = Tile::ROWS;
pub(crate) const WORDS_PER_LINE: usize = 8;

/// What the streams of one call have in common. Sizes count 64-bit words.
pub(crate) struct Batch {
    /// The padded input.
    pub template: State,
    /// The words of it before the zeros.
    input_length: usize,
    /// The word into which each stream's number goes.
    pub number_at: usize,
    pub rate: usize,
    pub length: usize,
}

impl Batch {
    /// The places in the template that need not be zero.
    pub fn used_words(&self) -> impl Iterator<Item = usize> {
        (0..self.input_length.min(self.rate - 1)).chain([self.rate - 1])
    }

    pub fn tiles_per_group(&self) -> usize {
        self.length.div_ceil(WORDS_PER_LINE)
    }
}

impl Function {
    /// Hashes one input for each of `numbers`: `template` with that number, as two little-endian
    /// bytes, XORed in at `number_at`. Sixteen streams at a time is fastest.
    ///
    /// Each group of eight streams gets the next ⌈`length`/64⌉ tiles, with the first `length` bytes
    /// of its stream i in their lines i. The rest of the last line is unspecified.
    ///
    /// # Panics
    /// Unless the template is shorter than a block, the numbers are a multiple of eight, `output`
    /// has their tiles, `number_at` is a multiple of 8 below 64, and `length` is a positive one.
    pub fn hash_numbered(
        self,
        template: &[u8],
        number_at: usize,
        numbers: &[u16],
        length: usize,
        output: &mut [Tile],
    ) {
        assert!(number_at < template.len().min(8 * WORDS_PER_LINE) && template.len() < self.rate());
        assert!(number_at.is_multiple_of(8) && length.is_multiple_of(8) && length > 0);
        let mut batch = Batch {
            template: [0; WORDS],
            input_length: template.len() / 8 + 1,
            number_at: number_at / 8,
            rate: self.rate() / 8,
            length: length / 8,
        };
        let block = bytes_of_mut(&mut batch.template);
        block[..template.len()].copy_from_slice(template);
        block[template.len()] = self.suffix();
        block[self.rate() - 1] ^= PADDING_END;

        let groups = cast_slice(numbers);
        assert_eq!(output.len(), groups.len() * batch.tiles_per_group());
        crate::__with_backends!(simd, simd.squeeze_groups(&batch, groups, output));
    }
}

/// One stream to each 64-bit lane.
#[inline(always)]
pub(crate) fn squeeze_in_lanes<S: Permutations>(
    simd: S,
    batch: &Batch,
    groups: &[[u16; GROUP]],
    mut output: &mut [Tile],
) {
    let zero = S::Register::splat_pair(simd, [0; 2]);
    for numbers in groups {
        let tiles;
        (tiles, output) = output.split_at_mut(batch.tiles_per_group());
        let numbers = numbers.map(u64::from);
        for first in (0..GROUP).step_by(S::Register::LANES / 4) {
            // The end of the previous block lies before the states, so that a line which straddles
            // two blocks is in one piece. What follows them pads the last line.
            let mut words = [zero; WORDS_PER_LINE + WORDS + WORDS_PER_LINE];
            let states = &mut words[WORDS_PER_LINE..];
            for at in batch.used_words() {
                states[at] = S::Register::load(simd, cast_slice(&[batch.template[at]; GROUP]));
            }
            let numbered = &mut states[batch.number_at];
            *numbered = *numbered ^ S::Register::load(simd, cast_slice(&numbers[first..]));

            let end = WORDS_PER_LINE + batch.rate;
            let (mut position, mut wanted) = (end, batch.length);
            for tile in &mut *tiles {
                if position + wanted.min(WORDS_PER_LINE) > end {
                    if position < end {
                        *run_at::<_, WORDS_PER_LINE>(&mut words, 0) =
                            *run_at(&mut words, batch.rate);
                    }
                    simd.permute_lanes(run_at(&mut words, WORDS_PER_LINE));
                    position -= batch.rate;
                }
                let line: [_; WORDS_PER_LINE] = *run_at(&mut words, position);
                store_transposed(line, &mut tile.0[first..]);
                position += WORDS_PER_LINE;
                wanted = wanted.saturating_sub(WORDS_PER_LINE);
            }
        }
    }
}

#[inline(always)]
fn run_at<R, const LENGTH: usize>(words: &mut [R], start: usize) -> &mut [R; LENGTH] {
    words[start..]
        .first_chunk_mut()
        .expect("the words are padded")
}
