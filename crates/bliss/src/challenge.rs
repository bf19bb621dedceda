//! The hash onto sparse binary polynomials.

use latkex_simd::{Simd, Vector, dispatch};
use sha2::{Digest, Sha512};

use crate::params::MAX_KAPPA;
use crate::ring::{N, Words, lines, lines_mut};

/// The SHA-512 digest of a message.
pub(crate) type MessageDigest = [u8; 64];

pub(crate) const INDEX_BITS: u32 = N.ilog2();

/// The exponents of a challenge's terms: distinct, in the order drawn, and public.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Challenge {
    indices: [u16; MAX_KAPPA],
    weight: usize,
    present: [u8; N / 8],
}

impl Challenge {
    pub const EMPTY: Self = Self {
        indices: [0; MAX_KAPPA],
        weight: 0,
        present: [0; N / 8],
    };

    /// Cuts MGF1-SHA-512 of the digest and `w` into indices, until `kappa` are distinct.
    pub fn derive(digest: &MessageDigest, w: &Words, kappa: usize) -> Self {
        let mut big_endian = [0; N];
        // Each word of w is below 2⁸.
        dispatch!(
            |simd| for (swapped, line) in lines_mut(&mut big_endian).iter_mut().zip(lines(w)) {
                (simd.load(line) << 8).store(swapped);
            }
        );
        let mut seed = Sha512::new_with_prefix(digest);
        seed.update(bytemuck::bytes_of(&big_endian));

        let mut this = Self::EMPTY;
        let (mut counter, mut bits, mut count) = (0u32, 0u32, 0);
        loop {
            for byte in seed.clone().chain_update(counter.to_be_bytes()).finalize() {
                (bits, count) = ((bits << 8) | u32::from(byte), count + 8);
                if count >= INDEX_BITS {
                    count -= INDEX_BITS;
                    this.insert((bits >> count) as usize % N);
                    if this.weight == kappa {
                        return this;
                    }
                }
            }
            counter += 1;
        }
    }

    /// Appends `index` unless it is present.
    pub fn insert(&mut self, index: usize) {
        let (byte, bit) = (&mut self.present[index / 8], 1 << (index % 8));
        if *byte & bit == 0 {
            *byte |= bit;
            self.indices[self.weight] = index as u16;
            self.weight += 1;
        }
    }

    #[inline(always)]
    pub fn indices(&self) -> &[u16] {
        &self.indices[..self.weight]
    }
}
