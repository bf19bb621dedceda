//! The public matrix A, expanded from its seed a strip at a time.

use latkex_core::matrix::{Matrix, STRIP_ROWS};
use latkex_simd::keccak::Function;
use latkex_simd::{AesGrid, LINE, Tile};

pub(crate) const SEED_A_SIZE: usize = 16;

#[derive(Clone, Copy)]
pub(crate) enum Generator {
    /// Eight entries from row i and column j are AES-128(seed, i ‖ j ‖ 0).
    Aes,
    /// Row i is SHAKE128(i ‖ seed).
    Shake,
}

/// The n×n matrix Gen(seed). Its entries are left unreduced, since q divides 2¹⁶.
pub(crate) struct Generated {
    pub generator: Generator,
    pub n: usize,
    pub seed: [u8; SEED_A_SIZE],
}

impl Matrix for Generated {
    fn rows(&self) -> usize {
        self.n
    }

    fn columns(&self) -> usize {
        self.n
    }

    fn for_each_strip(&self, visit: &mut dyn FnMut(&[Tile])) {
        let mut strip = alloc::vec![Tile::default(); self.n.div_ceil(LINE)];
        let first_rows = (0..self.n).step_by(STRIP_ROWS);
        match self.generator {
            Generator::Aes => {
                let grid = AesGrid::new(&self.seed, strip.len());
                for first_row in first_rows {
                    grid.fill(first_row, &mut strip);
                    visit(&strip);
                }
            }
            Generator::Shake => {
                let mut inputs = [[0; 2 + SEED_A_SIZE]; STRIP_ROWS];
                for first_row in first_rows {
                    for (row, input) in (first_row as u16..).zip(&mut inputs) {
                        input[..2].copy_from_slice(&row.to_le_bytes());
                        input[2..].copy_from_slice(&self.seed);
                    }
                    Function::Shake128.hash_eight(&inputs, 2 * self.n, &mut strip);
                    visit(&strip);
                }
            }
        }
    }
}
