//! Matrices modulo 2¹⁶, multiplied eight rows at a time.
//!
//! One factor of every product in Frodo has eight rows or columns: a [`Panel`]. The other, a
//! [`Matrix`], is seen only as a sequence of eight-row strips, so it need never be held whole.

mod aes;
mod panel;
mod products;

use alloc::vec::Vec;

use latkex_simd::{LINE, Tile};

pub use aes::AesMatrix;
pub use panel::Panel;

/// The rows in a strip or a panel.
pub const STRIP_ROWS: usize = Tile::ROWS;

/// A matrix whose rows are a multiple of eight.
pub trait Matrix {
    /// The number of rows.
    fn rows(&self) -> usize;

    /// The number of columns.
    fn columns(&self) -> usize;

    /// Shows `visit` each strip from the top down, as tiles from left to right. Words past the
    /// last column may hold anything.
    fn for_each_strip(&self, visit: &mut dyn FnMut(&[Tile]));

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

fn mul_transposed_by_strips(matrix: &(impl Matrix + ?Sized), right: &Panel, product: &mut [i16]) {
    let mut blocks = product.as_chunks_mut().0.iter_mut();
    matrix.for_each_strip(&mut |strip| {
        let block = blocks.next().expect("a strip too many");
        products::dot_rows(strip, right.tiles(), block);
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

    fn for_each_strip(&self, visit: &mut dyn FnMut(&[Tile])) {
        self.tiles
            .chunks(self.columns.div_ceil(LINE))
            .for_each(visit);
    }
}

impl core::fmt::Debug for StoredMatrix {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "StoredMatrix({}×{})", self.rows, self.columns)
    }
}
