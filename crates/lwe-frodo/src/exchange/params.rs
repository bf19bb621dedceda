//! The numbers of the paper's Tables 1 and 2, and the sizes that follow from them.

use latkex_core::pack::Packing;
use latkex_core::parameters::{Construction, Noise, Parameters};

use super::HINTS;
use crate::generate::SEED_A_SIZE;

pub(super) const MAX_MAGNITUDE: usize = 32;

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
    table: [i16; MAX_MAGNITUDE],
    largest_magnitude: usize,
    /// Of the Gaussian that the thresholds stand in for.
    variance: f64,
}

impl Level {
    /// The `weights` are those of 0, ±1, ±2, …, and sum to a power of two when both signs are counted.
    pub(crate) const fn new(n: usize, d: usize, b: usize, weights: &[u32], variance: f64) -> Self {
        let largest_magnitude = weights.len() - 1;
        let (mut below, mut total, mut x) = ([0; MAX_MAGNITUDE], weights[0], 0);
        while x < largest_magnitude {
            below[x] = total;
            x += 1;
            total += 2 * weights[x];
        }
        assert!(total.is_power_of_two());
        let mut table = [0; MAX_MAGNITUDE];
        while x > 0 {
            x -= 1;
            table[x] = ((below[x] << 15 >> total.ilog2()) as i32 - 1) as i16;
        }
        Self {
            n,
            modulus_bits: d,
            digits: Packing::msb_first(b),
            step_bits: d - b,
            table,
            largest_magnitude,
            variance,
        }
    }

    /// Those for 15 random bits that give exactly the weights. The last magnitude needs none.
    pub(crate) const fn thresholds(&self) -> &[i16] {
        self.table.split_at(self.largest_magnitude).0
    }
}

#[cfg(any(test, feature = "research"))]
pub const CHALLENGE: Level = Level::new(352, 11, 1, &[88, 61, 20, 3], 1.25);
#[cfg(any(test, feature = "research"))]
pub const CLASSICAL: Level = Level::new(592, 12, 2, &[1570, 990, 248, 24, 1], 1.0);
pub const RECOMMENDED: Level = Level::new(752, 15, 4, &[1206, 919, 406, 104, 15, 1], 1.75);
pub const PARANOID: Level = Level::new(864, 15, 4, &[19304, 14700, 6490, 1659, 245, 21, 1], 1.75);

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
    pub(crate) const fn new(
        level: &'static Level,
        n_bar: usize,
        m_bar: usize,
        dropped: usize,
    ) -> Self {
        Self {
            level,
            n_bar,
            m_bar,
            dropped_bits: dropped,
            sent: Packing::msb_first(level.modulus_bits - dropped),
        }
    }

    /// The entries of the m̄×n̄ matrix that the key is read from.
    pub(crate) const fn key_entries(&self) -> usize {
        self.n_bar * self.m_bar
    }

    pub(crate) const fn key_size(&self) -> usize {
        self.level.digits.size(self.key_entries())
    }

    /// The seed of A, then B.
    pub(crate) const fn public_key_size(&self) -> usize {
        SEED_A_SIZE + self.sent.size(self.level.n * self.n_bar)
    }

    /// Sᵀ, in 16-bit words.
    pub(crate) const fn secret_key_size(&self) -> usize {
        2 * self.level.n * self.n_bar
    }

    /// B', then the hints.
    pub(crate) const fn reply_size(&self) -> usize {
        self.sent.size(self.level.n * self.m_bar) + HINTS.size(self.key_entries())
    }

    pub(crate) const fn describe(&self) -> Parameters {
        Parameters {
            n: self.level.n,
            q: 1 << self.level.modulus_bits,
            noise: Noise::Table {
                thresholds: self.level.thresholds(),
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
