//! The public matrix A, expanded from its seed a few rows at a time.

use alloc::boxed::Box;

use latkex_core::matrix::{AesMatrix, Matrix, STRIP_ROWS, write_tiles};
use latkex_simd::keccak::Function;
use latkex_simd::{LINE, Tile, Tiles};

pub(crate) const SEED_A_SIZE: usize = 16;

/// How FrodoKEM expands its public matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generator {
    /// By AES-128, which is several times faster on a processor with AES instructions.
    Aes,
    /// By SHAKE128.
    Shake,
}

impl Generator {
    /// The n×n matrix Gen(seed). Its entries are left unreduced, since q divides 2¹⁶.
    pub(crate) fn matrix(self, seed: &[u8; SEED_A_SIZE], n: usize) -> Box<dyn Matrix> {
        match self {
            Self::Aes => Box::new(AesMatrix::new(seed, n)),
            Self::Shake => Box::new(ShakeMatrix { seed: *seed, n }),
        }
    }
}

/// Row i is SHAKE128(i ‖ seed).
struct ShakeMatrix {
    seed: [u8; SEED_A_SIZE],
    n: usize,
}

impl Matrix for ShakeMatrix {
    fn rows(&self) -> usize {
        self.n
    }

    fn columns(&self) -> usize {
        self.n
    }

    fn write_strip(&self, first_row: usize, words: &mut [i16]) {
        let mut strip = Tiles::zeroed(self.n.div_ceil(LINE));
        self.hash_rows::<STRIP_ROWS>(first_row, &mut strip);
        write_tiles(&strip, words);
    }

    fn for_each_strip(&self, visit: &mut dyn FnMut(&[Tile])) {
        const BATCH: usize = 2 * STRIP_ROWS;
        let width = self.n.div_ceil(LINE);
        let mut strips = Tiles::zeroed(2 * width);
        for first_row in (0..self.n).step_by(BATCH) {
            self.hash_rows::<BATCH>(first_row, &mut strips);
            let (upper, lower) = strips.split_at(width);
            visit(upper);
            if first_row + STRIP_ROWS < self.n {
                visit(lower);
            }
        }
    }
}

impl ShakeMatrix {
    fn hash_rows<const COUNT: usize>(&self, first_row: usize, strips: &mut [Tile]) {
        let mut template = [0; 2 + SEED_A_SIZE];
        template[2..].copy_from_slice(&self.seed);
        let rows: [u16; COUNT] = core::array::from_fn(|i| (first_row + i) as u16);
        Function::Shake128.hash_numbered(&template, 0, &rows, 2 * self.n, strips);
    }
}
