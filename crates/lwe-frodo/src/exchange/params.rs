//! The numbers of the paper's Tables 1 and 2, and the sizes that follow from them.

use latkex_core::pack::Packing;
use latkex_core::parameters::{Construction, Noise, Parameters};

use super::HINTS;
use crate::generate::SEED_A_SIZE;

/// What a set's variants share.
#[derive(Debug)]
pub struct Level {
    pub(super) n: usize,
    /// D, where q = 2^D.
    pub(super) modulus_bits: usize,
    /// The key's digits of B bits.
    pub(super) digits: Packing,
    /// D - B, the logarithm of the step Δ between digits.
    pub(super) step_bits: usize,
    pub(super) thresholds: &'static [i16],
    /// Of the Gaussian that the thresholds stand in for.
    variance: f64,
}

impl Level {
    const fn new(n: usize, d: usize, b: usize, thresholds: &'static [i16], variance: f64) -> Self {
        Self {
            n,
            modulus_bits: d,
            digits: Packing::msb_first(b),
            step_bits: d - b,
            thresholds,
            variance,
        }
    }
}

/// The thresholds for 15 random bits that give exactly these `weights` of 0, ±1, ±2, …, which sum
/// to 2^`bits` when both signs are counted. The last magnitude needs no threshold.
const fn thresholds<const N: usize>(bits: u32, weights: &[u32]) -> [i16; N] {
    let (mut table, mut total, mut i) = ([0; N], weights[0], 0);
    while i < N {
        table[i] = ((total << 15 >> bits) - 1) as i16;
        i += 1;
        total += 2 * weights[i];
    }
    assert!(weights.len() == N + 1 && total == 1 << bits);
    table
}

#[cfg(any(test, feature = "research"))]
pub const CHALLENGE: Level = Level::new(352, 11, 1, &thresholds::<3>(8, &[88, 61, 20, 3]), 1.25);
#[cfg(any(test, feature = "research"))]
#[rustfmt::skip]
pub const CLASSICAL: Level = Level::new(592, 12, 2,
    &thresholds::<4>(12, &[1570, 990, 248, 24, 1]), 1.0);
#[rustfmt::skip]
pub const RECOMMENDED: Level = Level::new(752, 15, 4,
    &thresholds::<5>(12, &[1206, 919, 406, 104, 15, 1]), 1.75);
#[rustfmt::skip]
pub const PARANOID: Level = Level::new(864, 15, 4,
    &thresholds::<6>(16, &[19304, 14700, 6490, 1659, 245, 21, 1]), 1.75);

/// A set with the paper's options settled.
#[derive(Debug)]
pub struct Exchange {
    pub(super) level: &'static Level,
    /// The columns of Alice's secret.
    pub(super) n_bar: usize,
    /// The rows of Bob's.
    pub(super) m_bar: usize,
    /// C, the low bits of each entry that are not sent.
    pub(super) dropped_bits: usize,
    /// Entries of D - C bits.
    pub(super) sent: Packing,
}

impl Exchange {
    pub(super) const fn new(
        level: &'static Level,
        n_bar: usize,
        m_bar: usize,
        dropped: usize,
    ) -> Self {
        assert!(n_bar <= 64 && m_bar <= 64, "N_BAR and M_BAR are at most 64");
        assert!(
            n_bar * m_bar >= 64 && (n_bar * m_bar).is_multiple_of(8),
            "N_BAR × M_BAR must be a multiple of 8, and at least 64"
        );
        assert!(dropped <= 3, "DROPPED_BITS is at most 3");
        Self {
            level,
            n_bar,
            m_bar,
            dropped_bits: dropped,
            sent: Packing::msb_first(level.modulus_bits - dropped),
        }
    }

    /// The entries of the m̄×n̄ matrix that the key is read from.
    pub(super) const fn key_entries(&self) -> usize {
        self.n_bar * self.m_bar
    }

    pub(super) const fn key_size(&self) -> usize {
        self.level.digits.size(self.key_entries())
    }

    /// The seed of A, then B.
    pub(super) const fn public_key_size(&self) -> usize {
        SEED_A_SIZE + self.sent.size(self.level.n * self.n_bar)
    }

    /// Sᵀ, in 16-bit words.
    pub(super) const fn secret_key_size(&self) -> usize {
        2 * self.level.n * self.n_bar
    }

    /// B', then the hints.
    pub(super) const fn reply_size(&self) -> usize {
        self.sent.size(self.level.n * self.m_bar) + HINTS.size(self.key_entries())
    }

    pub(super) const fn describe(&self) -> Parameters {
        Parameters {
            n: self.level.n,
            q: 1 << self.level.modulus_bits,
            noise: Noise::Table {
                thresholds: self.level.thresholds,
                variance: self.level.variance,
            },
            construction: Construction::Frodo {
                n_bar: self.n_bar,
                m_bar: self.m_bar,
                key_bits: self.level.modulus_bits - self.level.step_bits,
                dropped_bits: self.dropped_bits,
                hint: true,
            },
        }
    }
}
