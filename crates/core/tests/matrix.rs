//! The matrix products against the triple loop, on every backend.

use latkex_core::matrix::{AesMatrix, ColumnMatrix, Matrix, Panel, StoredMatrix};
use latkex_simd::Tile;
use latkex_simd::keccak::Lanes;
use latkex_testkit::{assert_on_each_backend, cases, words};
use proptest::prelude::*;

/// A row-major matrix whose strips have rubbish past the last column.
struct Plain<'a> {
    columns: usize,
    words: &'a [i16],
}

impl Matrix for Plain<'_> {
    fn rows(&self) -> usize {
        self.words.len() / self.columns
    }

    fn columns(&self) -> usize {
        self.columns
    }

    fn write_strip(&self, first_row: usize, words: &mut [i16]) {
        words.copy_from_slice(&self.words[first_row * self.columns..][..8 * self.columns]);
    }

    fn for_each_strip(&self, visit: &mut dyn FnMut(&[Tile])) {
        for words in self.words.chunks(8 * self.columns) {
            let mut strip = vec![Tile([[0x5a5b; 32]; 8]); self.columns.div_ceil(32)];
            for (at, &word) in words.iter().enumerate() {
                let (row, column) = (at / self.columns, at % self.columns);
                strip[column / 32].0[row][column % 32] = word;
            }
            visit(&strip);
        }
    }
}

/// Another matrix, through no more than an outside crate can implement.
struct Outside<'a>(&'a dyn Matrix);

impl Matrix for Outside<'_> {
    fn rows(&self) -> usize {
        self.0.rows()
    }

    fn columns(&self) -> usize {
        self.0.columns()
    }

    fn write_strip(&self, first_row: usize, words: &mut [i16]) {
        self.0.write_strip(first_row, words);
    }
}

fn product(a: &[i16], b: &[i16], inner: usize) -> Vec<i16> {
    let columns = b.len() / inner;
    let entry = |row: &[i16], j| {
        (0..inner).fold(0i16, |sum, k| {
            sum.wrapping_add(row[k].wrapping_mul(b[k * columns + j]))
        })
    };
    a.chunks(inner)
        .flat_map(|row| (0..columns).map(move |j| entry(row, j)))
        .collect()
}

fn rows_of(panel: &Panel) -> Vec<i16> {
    let mut words = vec![0; 8 * panel.columns()];
    panel.write_rows(&mut words);
    words
}

fn mul_transposed(left: &dyn Matrix, right: &Panel) -> Vec<i16> {
    let mut words = vec![0; 8 * left.rows()];
    left.mul_transposed(right, &mut words);
    words
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn products_match_the_triple_loop(
        strips in 1..=7usize,
        columns in 1..=112usize,
        a in words(56 * 112 + 1),
        left in words(8 * 56 + 1),
        right in words(8 * 112 + 1),
    ) {
        // Skipping a word takes the slices off their alignment.
        let rows = 8 * strips;
        let (a, left, right) = (&a[1..][..rows * columns], &left[1..][..8 * rows], &right[1..][..8 * columns]);
        let streamed = Plain { columns, words: a };
        let left_a = product(left, a, rows);
        let expected = (product(a, right, columns), product(&left_a, right, columns), left_a);
        let stored = StoredMatrix::new(&streamed);
        let by_columns = ColumnMatrix::new(&streamed);
        assert_on_each_backend(expected.2.clone(), || {
            let mut product = vec![0; 8 * columns];
            let left = Panel::from_rows(left);
            Lanes::run(async |lanes| by_columns.left_mul(lanes, &left, &mut product).await);
            rows_of(&Panel::from_columns(&product))
        });
        for matrix in [&streamed as &dyn Matrix, &stored, &Outside(&streamed), &Outside(&stored)] {
            assert_on_each_backend(expected.clone(), || {
                let left_a = matrix.left_mul(&Panel::from_rows(left));
                let right = Panel::from_columns(right);
                (mul_transposed(matrix, &right), mul_transposed(&left_a, &right), rows_of(&left_a))
            });
        }
    }
}

proptest! {
    #![proptest_config(cases(32))]

    /// The products that generate the matrix as they go, against those on its stored strips.
    #[test]
    fn aes_products_match_the_stored_matrix(seed: [u8; 16], strips in 1..=20usize, factor in words(8 * 160)) {
        let (matrix, factor) = (AesMatrix::new(&seed, 8 * strips), Panel::from_rows(&factor[..64 * strips]));
        let both = |matrix: &dyn Matrix| (mul_transposed(matrix, &factor), rows_of(&matrix.left_mul(&factor)));
        assert_on_each_backend(both(&Outside(&matrix)), || both(&matrix));
    }
}
