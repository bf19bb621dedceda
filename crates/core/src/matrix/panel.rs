//! The factor with eight rows.

use latkex_simd::{LINE, Simd, Tile, Tiles, Vector, dispatch, unroll};

use super::{Matrix, STRIP_ROWS, write_tiles};

/// A matrix of eight rows, laid out for the products. Wiped on drop.
#[derive(Debug)]
pub struct Panel {
    columns: usize,
    /// Words past the last column are zero, so that they cancel whatever a strip has there.
    tiles: Tiles,
}

impl Panel {
    /// The matrix whose eight rows follow each other in `words`.
    pub fn from_rows(words: &[i16]) -> Self {
        let columns = Self::columns_in(words);
        Self::build(columns, |tiles| {
            for row in 0..STRIP_ROWS {
                let (lines, rest) = words[row * columns..][..columns].as_chunks();
                for (tile, line) in tiles.iter_mut().zip(lines) {
                    tile.0[row] = *line;
                }
                if let Some(last) = tiles.get_mut(lines.len()) {
                    last.0[row][..rest.len()].copy_from_slice(rest);
                }
            }
        })
    }

    /// The matrix whose columns of eight follow each other in `words`.
    pub fn from_columns(words: &[i16]) -> Self {
        Self::build(Self::columns_in(words), |tiles| {
            bytemuck::cast_slice_mut(tiles)[..words.len()].copy_from_slice(words);
            dispatch!(|simd| for tile in tiles {
                transpose(simd, tile);
            });
        })
    }

    /// The inverse of [`from_rows`](Self::from_rows).
    pub fn write_rows(&self, words: &mut [i16]) {
        assert_eq!(Self::columns_in(words), self.columns);
        write_tiles(&self.tiles, words);
    }

    /// The matrix that `fill` makes of zeros. It may leave anything past the last column.
    pub(super) fn build(columns: usize, fill: impl FnOnce(&mut [Tile])) -> Self {
        let mut tiles = Tiles::zeroed(columns.div_ceil(LINE));
        fill(&mut tiles);
        if let Some(partial) = tiles.get_mut(columns / LINE) {
            for line in &mut partial.0 {
                line[columns % LINE..].fill(0);
            }
        }
        Self { columns, tiles }
    }

    pub(super) fn tiles(&self) -> &[Tile] {
        &self.tiles
    }

    fn columns_in(words: &[i16]) -> usize {
        assert_eq!(words.len() % STRIP_ROWS, 0);
        words.len() / STRIP_ROWS
    }
}

impl Matrix for Panel {
    fn rows(&self) -> usize {
        STRIP_ROWS
    }

    fn columns(&self) -> usize {
        self.columns
    }

    fn write_strip(&self, first_row: usize, words: &mut [i16]) {
        assert_eq!(first_row, 0);
        self.write_rows(words);
    }

    fn for_each_strip(&self, visit: &mut dyn FnMut(&[Tile])) {
        visit(&self.tiles);
    }
}

/// Turns 32 columns of eight words into eight lines.
///
/// With r for the bits of a row's number and c for a column's, the lane's bits go from
/// r₀ r₁ r₂ c₀ c₁ to c₀ c₁ c₂ c₃ c₄, and the line's from c₂ c₃ c₄ to r₂ r₀ r₁.
#[inline(always)]
fn transpose<S: Simd>(simd: S, tile: &mut Tile) {
    /// Each step swaps a bit of the lane's number with a bit of the line's.
    const STEPS: [(usize, usize); 5] = [(8, 2), (1, 2), (16, 4), (2, 4), (4, 1)];
    let mut lines = [simd.splat(0); STRIP_ROWS];
    for (vector, line) in lines.iter_mut().zip(&tile.0) {
        *vector = simd.load(line);
    }
    unroll!(for step in [0, 1, 2, 3, 4] {
        let (run, distance) = STEPS[step];
        for pair in 0..STRIP_ROWS / 2 {
            let i = pair + (pair & !(distance - 1));
            (lines[i], lines[i + distance]) = lines[i].exchange(lines[i + distance], run);
        }
    });
    for (i, vector) in lines.iter().enumerate() {
        vector.store(&mut tile.0[(i >> 1) | (i & 1) << 2]);
    }
}
