//! The numbers that define a parameter set, and the sizes that follow from them.

use latkex_core::matrix::STRIP_ROWS;
use latkex_core::pack::Packing;
use latkex_core::parameters::{Construction, Noise, Parameters};
use latkex_simd::keccak::Function;

use crate::generate::{Generator, SEED_A_SIZE};

/// n̄: the short side of every matrix but A.
pub(crate) const N_BAR: usize = STRIP_ROWS;
/// The entries of the n̄×n̄ matrix that carries the message.
pub(crate) const MESSAGE_ENTRIES: usize = N_BAR * N_BAR;
/// The largest L.
pub(crate) const MAX_SECRET_SIZE: usize = 32;

/// What the four sets of one dimension share.
#[derive(Debug)]
pub(crate) struct Level {
    pub n: usize,
    /// Entries of D bits, where q = 2^D.
    pub entries: Packing,
    /// The message's digits of B bits.
    pub digits: Packing,
    /// D - B, the logarithm of the step Δ between digits.
    pub step_bits: usize,
    pub hash: Function,
    /// The table T without its last entry, which no 15-bit number exceeds.
    pub thresholds: &'static [i16],
}

impl Level {
    pub const fn new(n: usize, d: usize, b: usize, thresholds: &'static [i16]) -> Self {
        Self {
            n,
            entries: Packing::msb_first(d),
            digits: Packing::lsb_first(b),
            step_bits: d - b,
            // The standard takes SHAKE128 for a secret of 128 bits, and SHAKE256 for longer ones.
            hash: if b <= 2 {
                Function::Shake128
            } else {
                Function::Shake256
            },
            thresholds,
        }
    }

    /// L: the length of s, u, k, pkh and the shared secret.
    pub const fn secret_size(&self) -> usize {
        self.digits.size(MESSAGE_ENTRIES)
    }

    /// The entries of an n×n̄ matrix.
    pub const fn panel_entries(&self) -> usize {
        self.n * N_BAR
    }

    pub const fn public_key_size(&self) -> usize {
        SEED_A_SIZE + self.entries.size(self.panel_entries())
    }

    /// s ‖ pk ‖ Sᵀ ‖ pkh.
    pub const fn secret_key_size(&self) -> usize {
        2 * self.secret_size() + self.public_key_size() + 2 * self.panel_entries()
    }

    /// c1 ‖ c2.
    pub const fn matrices_size(&self) -> usize {
        self.entries.size(self.panel_entries() + MESSAGE_ENTRIES)
    }

    /// For the estimator. The table stands in for a rounded Gaussian of this `variance`.
    pub const fn describe(&self, variance: f64) -> Parameters {
        // Eight words of w bits fill w bytes.
        let key_bits = self.digits.size(8);
        Parameters {
            n: self.n,
            q: 1 << (self.step_bits + key_bits),
            noise: Noise::Table {
                thresholds: self.thresholds,
                variance,
            },
            construction: Construction::Frodo {
                n_bar: N_BAR,
                m_bar: N_BAR,
                key_bits,
                dropped_bits: 0,
                hint: false,
            },
        }
    }
}

#[rustfmt::skip]
pub(crate) const FRODO_640: Level = Level::new(640, 15, 2,
    &[4643, 13363, 20579, 25843, 29227, 31145, 32103, 32525, 32689, 32745, 32762, 32766]);
#[rustfmt::skip]
pub(crate) const FRODO_976: Level = Level::new(976, 16, 3,
    &[5638, 15915, 23689, 28571, 31116, 32217, 32613, 32731, 32760, 32766]);
#[rustfmt::skip]
pub(crate) const FRODO_1344: Level = Level::new(1344, 16, 4,
    &[9142, 23462, 30338, 32361, 32725, 32765]);

#[derive(Debug)]
pub(crate) struct Params {
    pub level: &'static Level,
    pub generator: Generator,
    /// FrodoKEM, as opposed to eFrodoKEM.
    pub salted: bool,
}

impl Params {
    /// L_SE.
    pub const fn noise_seed_size(&self) -> usize {
        self.level.secret_size() * if self.salted { 2 } else { 1 }
    }

    /// L_salt.
    pub const fn salt_size(&self) -> usize {
        self.level.secret_size() * if self.salted { 2 } else { 0 }
    }

    /// s ‖ seedSE ‖ z.
    pub const fn seed_size(&self) -> usize {
        self.level.secret_size() + self.noise_seed_size() + SEED_A_SIZE
    }

    /// u ‖ salt.
    pub const fn coins_size(&self) -> usize {
        self.level.secret_size() + self.salt_size()
    }

    pub const fn ciphertext_size(&self) -> usize {
        self.level.matrices_size() + self.salt_size()
    }
}
