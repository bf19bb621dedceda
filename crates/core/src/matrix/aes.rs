//! The matrix that Frodo expands with AES.

use latkex_simd::{AesGrid, LINE, Tile, Tiles};

use super::{Matrix, Panel, STRIP_ROWS, left_mul_by_strips, mul_transposed_by_strips, write_tiles};

/// The n×n matrix whose eight entries from row i and column j are AES-128(seed, i ‖ j ‖ 0), as
/// in FrodoKEM. Here j is a multiple of eight, and all words are little-endian ones of 16 bits.
#[derive(Debug)]
pub struct AesMatrix {
    n: usize,
    grid: AesGrid,
}

impl AesMatrix {
    /// The matrix of a public `seed`, for `n` a multiple of eight.
    pub fn new(seed: &[u8; 16], n: usize) -> Self {
        assert!(n > 0 && n.is_multiple_of(STRIP_ROWS));
        Self {
            n,
            grid: AesGrid::new(seed, n.div_ceil(LINE)),
        }
    }
}

impl Matrix for AesMatrix {
    fn rows(&self) -> usize {
        self.n
    }

    fn columns(&self) -> usize {
        self.n
    }

    fn write_strip(&self, first_row: usize, words: &mut [i16]) {
        assert!(first_row < self.n && words.len() == STRIP_ROWS * self.n);
        let mut strip = Tiles::zeroed(self.n.div_ceil(LINE));
        self.grid.fill(first_row, &mut strip);
        write_tiles(&strip, words);
    }

    fn for_each_strip(&self, visit: &mut dyn FnMut(&[Tile])) {
        let mut strip = Tiles::zeroed(self.n.div_ceil(LINE));
        for first_row in (0..self.n).step_by(STRIP_ROWS) {
            self.grid.fill(first_row, &mut strip);
            visit(&strip);
        }
    }

    fn mul_transposed(&self, right: &Panel, product: &mut [i16]) {
        assert_eq!(
            (right.columns(), product.len()),
            (self.n, self.n * STRIP_ROWS)
        );
        if !self
            .grid
            .try_mul_transposed(right.tiles(), product.as_chunks_mut().0)
        {
            mul_transposed_by_strips(self, right, product);
        }
    }

    fn left_mul(&self, left: &Panel) -> Panel {
        assert_eq!(left.columns(), self.n);
        Panel::build(self.n, |product| {
            if !self.grid.try_left_mul(self.n, left.tiles(), product) {
                left_mul_by_strips(self, left, product);
            }
        })
    }
}
