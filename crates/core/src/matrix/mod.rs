//! Matrices modulo 2¹⁶, multiplied eight rows at a time.
//!
//! One factor of every product in Frodo has eight rows or columns: a [`Panel`]. The other, a
//! [`Matrix`], is seen only as a sequence of eight-row strips, so it need never be held whole.
//! For a smaller power of two as the modulus, ignore the high bits.
//!
//! ```
//! use latkex_core::matrix::{AesMatrix, Matrix, Panel};
//!
//! // The two sides of an LWE exchange without its noise: (S'·A)·S = S'·(A·S).
//! let a = AesMatrix::new(b"a seed, 16 bytes", 64);
//! let s_transposed = Panel::from_rows(&Vec::from_iter((0..8 * 64).map(|i| i % 5 - 2)));
//! let s_prime = Panel::from_rows(&Vec::from_iter((0..8 * 64).map(|i| i % 3 - 1)));
//!
//! let (mut b, mut one, mut other) = ([0; 64 * 8], [0; 8 * 8], [0; 8 * 8]);
//! a.left_mul(&s_prime).mul_transposed(&s_transposed, &mut one);
//! a.mul_transposed(&s_transposed, &mut b);
//! s_prime.mul_transposed(&Panel::from_columns(&b), &mut other);
//! assert_eq!(one, other);
//! ```

mod aes;
mod columns;
mod panel;
mod products;

use alloc::vec::Vec;

use latkex_simd::{LINE, Tile};

use crate::secret::SecretBuffer;

pub use aes::AesMatrix;
#[doc(hidden)]
pub use columns::ColumnMatrix;
pub use panel::Panel;

/// The rows in a strip or a panel.
#[doc(hidden)]
pub const STRIP_ROWS: usize = Tile::ROWS;

/// A matrix whose number of rows is a multiple of eight. Give its shape and its strips, and the
/// products follow.
pub trait Matrix {
    /// The number of rows.
    fn rows(&self) -> usize;

    /// The number of columns.
    fn columns(&self) -> usize;

    /// Writes the eight rows from `first_row`, a multiple of eight, one after another.
    fn write_strip(&self, first_row: usize, words: &mut [i16]);

    /// Shows `visit` each strip from the top down, as tiles from left to right. Words past the
    /// last column may hold anything.
    #[doc(hidden)]
    fn for_each_strip(&self, visit: &mut dyn FnMut(&[Tile])) {
        let mut words = SecretBuffer::zeroed(STRIP_ROWS * self.columns());
        for first_row in (0..self.rows()).step_by(STRIP_ROWS) {
            self.write_strip(first_row, &mut words);
            visit(Panel::from_rows(&words).tiles());
        }
    }

    /// Writes `self`·`right`ᵀ, which has eight columns, row by row.
    fn mul_transposed(&self, right: &Panel, product: &mut [i16]) {
        assert_eq!(right.columns(), self.columns());
        assert_eq!(product.len(), self.rows() * STRIP_ROWS);
        mul_transposed_by_strips(self, right, product);
    }

    /// `left`·`self`.
    fn left_mul(&self, left: &Panel) -> Panel {
        assert_eq!(left.columns(), self.rows());
        Panel::build(self.columns(), |product| {
            left_mul_by_strips(self, left, product)
        })
    }
}

/// Writes a strip's eight rows one after another, each as long as `words` has room for.
#[doc(hidden)]
pub fn write_tiles(strip: &[Tile], words: &mut [i16]) {
    let columns = words.len() / STRIP_ROWS;
    for row in 0..STRIP_ROWS {
        let (lines, rest) = words[row * columns..][..columns].as_chunks_mut();
        for (line, tile) in lines.iter_mut().zip(strip) {
            *line = tile.0[row];
        }
        if let Some(last) = strip.get(lines.len()) {
            rest.copy_from_slice(&last.0[row][..rest.len()]);
        }
    }
}

fn mul_transposed_by_strips(matrix: &(impl Matrix + ?Sized), right: &Panel, product: &mut [i16]) {
    let mut blocks = product.as_chunks_mut().0.iter_mut();
    matrix.for_each_strip(&mut |strip| {
        let block = blocks.next().expect("a strip too many");
        products::dot_rows(strip, right.tiles(), block, strip);
    });
}

fn left_mul_by_strips(matrix: &(impl Matrix + ?Sized), left: &Panel, product: &mut [Tile]) {
    let mut first_row = 0;
    matrix.for_each_strip(&mut |strip| {
        let factors = &left.tiles()[first_row / LINE];
        products::add_multiples(factors, first_row % LINE, strip, product);
        first_row += STRIP_ROWS;
    });
}

/// A public matrix held whole.
#[doc(hidden)]
#[derive(Clone)]
pub struct StoredMatrix {
    rows: usize,
    columns: usize,
    tiles: Vec<Tile>,
}

impl StoredMatrix {
    /// A copy of `source`.
    pub fn new(source: &dyn Matrix) -> Self {
        let (rows, columns) = (source.rows(), source.columns());
        let mut tiles = Vec::with_capacity(rows / STRIP_ROWS * columns.div_ceil(LINE));
        source.for_each_strip(&mut |strip| tiles.extend_from_slice(strip));
        Self {
            rows,
            columns,
            tiles,
        }
    }
}

impl Matrix for StoredMatrix {
    fn rows(&self) -> usize {
        self.rows
    }

    fn columns(&self) -> usize {
        self.columns
    }

    fn write_strip(&self, first_row: usize, words: &mut [i16]) {
        assert_eq!(words.len(), STRIP_ROWS * self.columns);
        let width = self.columns.div_ceil(LINE);
        write_tiles(
            &self.tiles[first_row / STRIP_ROWS * width..][..width],
            words,
        );
    }

    fn for_each_strip(&self, visit: &mut dyn FnMut(&[Tile])) {
        self.tiles
            .chunks(self.columns.div_ceil(LINE))
            .for_each(visit);
    }

    fn mul_transposed(&self, right: &Panel, product: &mut [i16]) {
        assert_eq!(
            (right.columns(), product.len()),
            (self.columns, self.rows * STRIP_ROWS)
        );
        let (width, mut rest) = (right.tiles().len(), &self.tiles[..]);
        for block in product.as_chunks_mut().0 {
            let strip;
            (strip, rest) = rest.split_at(width);
            products::dot_rows(
                strip,
                right.tiles(),
                block,
                rest.get(..width).unwrap_or(strip),
            );
        }
    }
}

impl core::fmt::Debug for StoredMatrix {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "StoredMatrix({}×{})", self.rows, self.columns)
    }
}
