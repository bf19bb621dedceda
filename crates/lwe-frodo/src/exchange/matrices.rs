//! Matrices of any shape, row by row, on kernels that take eight rows and whole lines at a time.

use alloc::vec::Vec;

use latkex_core::matrix::{Matrix, Panel, STRIP_ROWS};
use latkex_core::pack::Packing;
use latkex_core::secret::SecretBuffer;
use latkex_simd::LINE;

/// A matrix's entries, followed by words of no meaning up to the end of a line.
pub type Words = SecretBuffer<i16>;

pub fn zeros(count: usize) -> Words {
    SecretBuffer::zeroed(count.next_multiple_of(LINE))
}

/// As `chunks`, which divides when `zip` or `collect` asks for its length. Code that sees secrets has
/// no division at all, so that its assembly shows that none divides a secret.
fn pieces(words: &[i16], size: usize) -> impl Iterator<Item = &[i16]> {
    let mut chunks = words.chunks(size);
    core::iter::from_fn(move || chunks.next())
}

/// As [`pieces`].
pub fn pieces_mut(words: &mut [i16], size: usize) -> impl Iterator<Item = &mut [i16]> {
    let mut chunks = words.chunks_mut(size);
    core::iter::from_fn(move || chunks.next())
}

/// Rows of `n` words, in panels. Zero rows complete the last.
pub fn row_panels(words: &[i16], n: usize) -> Vec<Panel> {
    let panel = |rows: &[i16]| {
        if rows.len() == STRIP_ROWS * n {
            return Panel::from_rows(rows);
        }
        let mut padded = Words::zeroed(STRIP_ROWS * n);
        padded[..rows.len()].copy_from_slice(rows);
        Panel::from_rows(&padded)
    };
    pieces(words, STRIP_ROWS * n).map(panel).collect()
}

/// [`row_panels`] of the transpose of a matrix with `n` rows of `width` words.
pub fn column_panels(words: &[i16], n: usize, width: usize) -> Vec<Panel> {
    let words = &words[..n * width];
    let panel = |first: usize| {
        if width == STRIP_ROWS {
            return Panel::from_columns(words);
        }
        let mut padded = Words::zeroed(STRIP_ROWS * n);
        for (eight, row) in padded.chunks_mut(STRIP_ROWS).zip(pieces(words, width)) {
            add(eight, &row[first..]);
        }
        Panel::from_columns(&padded)
    };
    (0..width).step_by(STRIP_ROWS).map(panel).collect()
}

/// Adds `left`·`right`ᵀ to rows of `width` words. What padding gives is left out.
pub fn add_right_product(left: &dyn Matrix, right: &[Panel], width: usize, sums: &mut [i16]) {
    let mut product = Words::zeroed(left.rows() * STRIP_ROWS);
    for (first, panel) in (0..).step_by(STRIP_ROWS).zip(right) {
        left.mul_transposed(panel, &mut product);
        if width == STRIP_ROWS {
            add(sums, &product);
        } else {
            for (row, eight) in pieces_mut(sums, width).zip(product.chunks(STRIP_ROWS)) {
                add(&mut row[first..], eight);
            }
        }
    }
}

/// Adds `left`·`right` to `sums`. What padding gives is left out.
pub fn add_left_product(left: &[Panel], right: &dyn Matrix, sums: &mut [i16]) {
    let mut product = Words::zeroed(STRIP_ROWS * right.columns());
    for (panel, rows) in left.iter().zip(pieces_mut(sums, product.len())) {
        right.left_mul(panel).write_rows(&mut product);
        add(rows, &product);
    }
}

/// Stops at the end of the shorter.
fn add(sums: &mut [i16], terms: &[i16]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum = sum.wrapping_add(*term);
    }
}

/// Packs as many of the [`Words`] as `bytes` takes.
pub fn pack(packing: &Packing, words: &[i16], bytes: &mut [u8]) {
    let size = packing.size(words.len());
    if bytes.len() == size {
        return packing.pack(words, bytes);
    }
    let mut padded = SecretBuffer::zeroed(size);
    packing.pack(words, &mut padded);
    bytes.copy_from_slice(&padded[..bytes.len()]);
}

/// The `count` words in `bytes`.
pub fn unpack(packing: &Packing, bytes: &[u8], count: usize) -> Words {
    let mut words = zeros(count);
    if count == words.len() {
        packing.unpack(bytes, &mut words);
    } else {
        let mut padded = bytes.to_vec();
        padded.resize(packing.size(words.len()), 0);
        packing.unpack(&padded, &mut words);
    }
    words
}
