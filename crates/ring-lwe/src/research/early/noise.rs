//! Secrets and errors.

use bytemuck::cast_slice_mut;
use latkex_core::gaussian::{Fixed, cumulative};
use latkex_core::parameters;
use latkex_core::ring::Masks;
use latkex_core::secret::SecretBuffer;
use latkex_simd::{Line, chacha20, dispatch};

/// Fills its argument, a whole number of lines, with the next random words.
pub type Random<'a> = &'a mut dyn FnMut(&mut [u64]);

/// Answers request i with the ChaCha20 stream of `seed` and the nonce i.
pub fn streams(seed: &[u8]) -> impl FnMut(&mut [u64]) {
    let seed = seed.try_into().expect("the key types check the length");
    let mut request = 0u64;
    move |words| {
        chacha20(
            seed,
            &request.to_le_bytes(),
            cast_slice_mut::<_, Line>(words),
        );
        request += 1;
    }
}

/// A distribution of small integers.
#[derive(Clone, Copy, Debug)]
pub enum Noise {
    /// The discrete Gaussian with σ = 8/√(2π), to 192 bits.
    Gaussian,
    /// Uniform on -5..=5, to 60 bits.
    Uniform,
}

/// The largest sample of [`Noise::Uniform`].
const UNIFORM_BOUND: u32 = 5;

impl Noise {
    pub const fn describe(self) -> parameters::Noise {
        match self {
            Self::Gaussian => parameters::Noise::gaussian_with_zeros(THRESHOLDS[0][2], 64),
            Self::Uniform => parameters::Noise::Uniform(UNIFORM_BOUND),
        }
    }

    /// `n` samples, a multiple of 512 for the Gaussian, from one request.
    pub fn sample(self, n: usize, random: Random) -> SecretBuffer<i8> {
        let mut samples = SecretBuffer::zeroed(n);
        let mut words = SecretBuffer::zeroed(match self {
            Self::Gaussian => n / RUN * RUN_WORDS,
            Self::Uniform => n,
        });
        random(&mut words);
        match self {
            Self::Gaussian => gaussian(&words, &mut samples),
            Self::Uniform => uniform(&words, &mut samples),
        }
        samples
    }
}

/// ⌊11·word/2⁶⁴⌋ - 5. Unlike the paper's rejection of four bits, this takes a fixed time.
fn uniform(words: &[u64], samples: &mut [i8]) {
    const VALUES: u64 = 2 * UNIFORM_BOUND as u64 + 1;
    dispatch!(
        |_simd| for (sample, &word) in samples.iter_mut().zip(words) {
            let (high, low) = (word >> 32, word & u64::from(u32::MAX));
            let scaled = high
                .wrapping_mul(VALUES)
                .wrapping_add(low.wrapping_mul(VALUES) >> 32);
            *sample = ((scaled >> 32) as i8).wrapping_sub(UNIFORM_BOUND as i8);
        }
    );
}

/// The samples that share a word of signs, as in BCNS.
pub const RUN: usize = 64;
/// That word, then 192 bits for each sample.
pub const RUN_WORDS: usize = 1 + 3 * RUN;

/// ⌊2¹⁹²·Pr[|X| ≤ i]⌋ for the weights exp(-πx²/64), least significant word first.
pub const THRESHOLDS: [[u64; 3]; 52] = {
    let exact: [Fixed; 52] = cumulative(Fixed::PI.over(64));
    let mut table = [[0; 3]; _];
    let mut i = 0;
    while i < table.len() {
        table[i] = exact[i].fraction();
        i += 1;
    }
    table
};

/// Numbers are compared in limbs that leave room for a borrow in a signed 32-bit lane.
const LIMB_BITS: usize = 28;
const LIMBS: usize = 192usize.div_ceil(LIMB_BITS);

#[inline(always)]
const fn limbs([low, middle, high]: [u64; 3]) -> [i32; LIMBS] {
    const fn limb(bits: u64) -> i32 {
        bits as i32 & ((1 << LIMB_BITS) - 1)
    }
    [
        limb(low),
        limb(low >> 28),
        limb((low >> 56) | (middle << 8)),
        limb(middle >> 20),
        limb((middle >> 48) | (high << 16)),
        limb(high >> 12),
        limb(high >> 40),
    ]
}

static THRESHOLD_LIMBS: [[i32; LIMBS]; THRESHOLDS.len()] = {
    let mut table = [[0; LIMBS]; _];
    let mut i = 0;
    while i < table.len() {
        table[i] = limbs(THRESHOLDS[i]);
        i += 1;
    }
    table
};

/// A run's numbers, limb by limb, so that each sample has a lane.
#[repr(align(64))]
struct Scan {
    numbers: [[i32; RUN]; LIMBS],
    magnitudes: [i32; RUN],
}

/// The magnitude is the number of thresholds below a 192-bit number. Every bit of every threshold
/// is always compared.
fn gaussian(words: &[u64], samples: &mut [i8]) {
    let runs = words.as_chunks::<RUN_WORDS>().0.iter();
    let runs = runs.zip(samples.as_chunks_mut::<RUN>().0);
    dispatch!(|_simd| {
        let mut scan = Scan {
            numbers: [[0; RUN]; LIMBS],
            magnitudes: [0; RUN],
        };
        // Opaque, so that the compiler can neither unroll the table nor reason about its values.
        let thresholds = core::hint::black_box(THRESHOLD_LIMBS.as_chunks::<2>().0);
        for ([signs, numbers @ ..], samples) in runs {
            for (j, &number) in numbers.as_chunks().0.iter().enumerate() {
                for (row, limb) in scan.numbers.iter_mut().zip(limbs(number)) {
                    row[j] = limb;
                }
            }
            scan.magnitudes = [0; RUN];
            for &[first, second] in thresholds {
                for j in 0..RUN {
                    let borrows = scan.borrow(j, first).wrapping_add(scan.borrow(j, second));
                    scan.magnitudes[j] = scan.magnitudes[j].wrapping_sub(borrows);
                }
            }
            apply_signs(*signs, &scan.magnitudes, samples);
        }
    });
}

impl Scan {
    /// The borrow out of `threshold` less number `j`: -1 if the number is above it, and else 0.
    /// Written with comparisons, this compiles to selections, which may become branches.
    #[inline(always)]
    fn borrow(&self, j: usize, threshold: [i32; LIMBS]) -> i32 {
        let mut borrow = 0;
        for (row, limb) in self.numbers.iter().zip(threshold) {
            borrow = limb.wrapping_sub(row[j]).wrapping_add(borrow) >> 31;
        }
        borrow
    }
}

#[inline(always)]
fn apply_signs(signs: u64, magnitudes: &[i32; RUN], samples: &mut [i8; RUN]) {
    let masks = Masks::opaque();
    for (j, (sample, &magnitude)) in samples.iter_mut().zip(magnitudes).enumerate() {
        let negative = masks.less(0, (signs >> j) as i64 & 1) as i32;
        *sample = (magnitude ^ negative).wrapping_sub(negative) as i8;
    }
}
