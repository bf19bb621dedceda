//! strongSwan's prefix codes for the pair of ⌊|z₁|/256⌋ and z₂†. Signatures are public, so they are
//! read and written through tables.

/// A code word's value, and its length in bits.
pub(crate) type Word = (u16, u8);

/// Longer words are rare, and are searched for.
const LOOKUP_BITS: u32 = 10;
pub(crate) const MAX_WORD_BITS: u32 = 18;

/// What a code word stands for, and its length.
#[derive(Clone, Copy, Debug)]
#[repr(align(4))]
pub(crate) struct Symbol {
    /// ⌊|z₁|/256⌋ in the high byte, and z₂† as the signed low byte.
    pub pair: i16,
    pub length: u8,
}

#[derive(Debug)]
pub(crate) struct Code {
    /// A row for each ⌊|z₁|/256⌋, with z₂† rising from −`reach` to `reach`.
    words: &'static [Word],
    reach: usize,
    /// By the next bits of the input. The length is 0 where they start a longer word.
    lookup: [Symbol; 1 << LOOKUP_BITS],
}

impl Code {
    const fn new<const WIDTH: usize>(rows: &'static [[Word; WIDTH]]) -> Self {
        let mut this = Self {
            words: rows.as_flattened(),
            reach: WIDTH / 2,
            lookup: [Symbol { pair: 0, length: 0 }; 1 << LOOKUP_BITS],
        };
        let (mut at, mut covered) = (0, 0);
        while at < this.words.len() {
            let (value, length) = this.words[at];
            covered += 1 << (MAX_WORD_BITS - length as u32);
            if let Some(spare) = LOOKUP_BITS.checked_sub(length as u32) {
                let mut bits = (value as usize) << spare;
                while bits >> spare == value as usize {
                    this.lookup[bits] = this.symbol(at);
                    bits += 1;
                }
            }
            at += 1;
        }
        assert!(covered == 1 << MAX_WORD_BITS, "the code must be complete");
        this
    }

    const fn symbol(&self, at: usize) -> Symbol {
        let width = 2 * self.reach + 1;
        let z2 = (at % width).wrapping_sub(self.reach) as u8;
        Symbol {
            pair: i16::from_le_bytes([z2, (at / width) as u8]),
            length: self.words[at].1,
        }
    }

    /// The word for a pair from a short signature.
    #[inline(always)]
    pub fn word_vartime(&self, high: usize, z2: i16) -> Word {
        self.words[high * (2 * self.reach + 1) + self.reach.wrapping_add_signed(z2.into())]
    }

    /// Reads the word at the top of `bits`.
    #[inline(always)]
    pub fn symbol_vartime(&self, bits: u64) -> Symbol {
        match self.lookup[(bits >> (64 - LOOKUP_BITS)) as usize] {
            Symbol { length: 0, .. } => self.search_vartime(bits),
            symbol => symbol,
        }
    }

    #[cold]
    fn search_vartime(&self, bits: u64) -> Symbol {
        let starts = |&(value, length): &Word| bits >> (64 - length) == u64::from(value);
        let at = self.words.iter().position(starts);
        self.symbol(at.expect("every string starts with a word of a complete code"))
    }
}

#[rustfmt::skip]
pub(crate) static I_AND_II: Code = Code::new(&[
    [(24, 5), (0, 1), (13, 4)],
    [(100, 7), (2, 2), (51, 6)],
    [(3249, 12), (7, 3), (3248, 12)],
    [(3251, 12), (202, 8), (3250, 12)],
    [(3254, 12), (3252, 12), (3253, 12)],
    [(3257, 12), (3255, 12), (3256, 12)],
    [(3260, 12), (3258, 12), (3259, 12)],
    [(3263, 12), (3261, 12), (3262, 12)],
]);

#[rustfmt::skip]
pub(crate) static III: Code = Code::new(&[
    [(59976, 18), (119, 9), (3, 3), (1, 1), (2, 3), (118, 9), (59975, 18)],
    [(59982, 18), (936, 12), (5, 5), (0, 3), (4, 5), (471, 11), (59981, 18)],
    [(59984, 18), (59968, 18), (28, 7), (6, 5), (15, 6), (1875, 13), (59983, 18)],
    [(59989, 18), (59973, 18), (470, 11), (116, 9), (469, 11), (59972, 18), (59988, 18)],
    [(59993, 18), (59980, 18), (59971, 18), (59969, 18), (59970, 18), (59979, 18), (59992, 18)],
    [(59997, 18), (59987, 18), (59978, 18), (59974, 18), (59977, 18), (59986, 18), (59996, 18)],
    [(59999, 18), (59995, 18), (59991, 18), (59985, 18), (59990, 18), (59994, 18), (59998, 18)],
]);

#[rustfmt::skip]
pub(crate) static IV: Code = Code::new(&[
    [(19102, 16), (19085, 16), (19072, 16), (72, 8), (14, 4), (1, 3), (2, 2),
     (0, 3), (7, 4), (123, 7), (1965, 11), (19084, 16), (19101, 16)],
    [(19106, 16), (19087, 16), (19074, 16), (147, 9), (16, 6), (6, 4), (6, 3),
     (5, 4), (31, 5), (146, 9), (19073, 16), (19086, 16), (19105, 16)],
    [(19110, 16), (19094, 16), (19081, 16), (598, 11), (244, 8), (60, 6), (17, 6),
     (19, 6), (75, 8), (983, 10), (19080, 16), (19093, 16), (19109, 16)],
    [(19121, 16), (19104, 16), (19089, 16), (19077, 16), (1964, 11), (297, 10), (490, 9),
     (296, 10), (599, 11), (19076, 16), (19088, 16), (19103, 16), (19120, 16)],
    [(19127, 16), (19115, 16), (19100, 16), (19091, 16), (19083, 16), (19079, 16), (19075, 16),
     (19078, 16), (19082, 16), (19090, 16), (19099, 16), (19114, 16), (19126, 16)],
    [(19131, 16), (19125, 16), (19117, 16), (19108, 16), (19098, 16), (19096, 16), (19092, 16),
     (19095, 16), (19097, 16), (19107, 16), (19116, 16), (19124, 16), (19130, 16)],
    [(19135, 16), (19133, 16), (19129, 16), (19123, 16), (19119, 16), (19113, 16), (19111, 16),
     (19112, 16), (19118, 16), (19122, 16), (19128, 16), (19132, 16), (19134, 16)],
]);

#[cfg(test)]
mod tests {
    use super::*;

    /// With completeness, this shows that no word starts another.
    #[test]
    fn every_word_reads_back_whatever_follows() {
        for code in [&I_AND_II, &III, &IV] {
            let reach = code.reach as i16;
            for high in 0..code.words.len() / (2 * code.reach + 1) {
                for z2 in -reach..=reach {
                    let (value, length) = code.word_vartime(high, z2);
                    for rest in [0, u64::MAX >> length] {
                        let read = code.symbol_vartime((u64::from(value) << (64 - length)) | rest);
                        assert_eq!(read.pair.to_be_bytes(), [high as u8, z2 as u8]);
                        assert_eq!(read.length, length);
                    }
                }
            }
        }
    }
}
