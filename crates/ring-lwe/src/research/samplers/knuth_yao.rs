//! Knuth and Yao's walk down a binary tree.
//!
//! A magnitude has a leaf at depth k if bit k of its chance is set. With each level's leaves to the
//! left of its inner nodes, a path read as a fraction ends at the first level whose `end` is above
//! it, so the walk takes one comparison a level.

use alloc::vec::Vec;
use core::fmt;

use super::bell::{Bell, ONE, PRECISION};
use super::bits::Bits;
use super::{SigmaOutOfRange, VartimeSampler, signed};

/// Levels are indexed until they have this many runs in all. Even at the widest σ, under one walk
/// in 100000 goes deeper and has to search the chances. Indexing every level would take 200 MB.
const INDEXED_RUNS: usize = 1 << 19;

/// Walks a tree with one random bit a step, and so uses the fewest bits of any sampler. The tree
/// takes about 35 MB at σ = 425396.
pub struct KnuthYaoVartime {
    chances: Vec<u64>,
    /// Those that have leaves, from the root down.
    levels: Vec<Level>,
}

struct Level {
    depth: u32,
    /// The paths in `start..end` stop here.
    start: u64,
    end: u64,
    /// Empty if the level is not indexed.
    runs: Vec<Run>,
}

/// Neighbouring leaves of consecutive magnitudes. Chances fall slowly, so high levels have few.
struct Run {
    first_leaf: u32,
    first_magnitude: u32,
}

/// The magnitudes that have a leaf at `depth`, from the least.
fn leaves(chances: &[u64], depth: u32) -> impl Iterator<Item = u32> {
    let has_leaf = move |(x, chance): (u32, &u64)| (chance & (ONE >> depth) != 0).then_some(x);
    (0..).zip(chances).filter_map(has_leaf)
}

fn runs(leaves: impl Iterator<Item = u32>) -> Vec<Run> {
    let (mut runs, mut next) = (Vec::new(), None);
    for (leaf, magnitude) in (0..).zip(leaves) {
        if next != Some(magnitude) {
            runs.push(Run {
                first_leaf: leaf,
                first_magnitude: magnitude,
            });
        }
        next = Some(magnitude + 1);
    }
    runs.shrink_to_fit();
    runs
}

impl KnuthYaoVartime {
    fn grow(chances: Vec<u64>, mut spare_runs: usize) -> Self {
        let (mut levels, mut start) = (Vec::new(), 0);
        for depth in 1..=PRECISION {
            let mass: u64 = chances.iter().map(|chance| chance & (ONE >> depth)).sum();
            if mass == 0 {
                continue;
            }
            let runs = match spare_runs {
                0 => Vec::new(),
                _ => runs(leaves(&chances, depth)),
            };
            spare_runs = spare_runs.saturating_sub(runs.len());
            levels.push(Level {
                depth,
                start,
                end: start + mass,
                runs,
            });
            start += mass;
        }
        Self { chances, levels }
    }

    /// The magnitude and the depth at which a path of 63 bits ends.
    #[inline(always)]
    fn walk(&self, path: u64) -> (u32, u32) {
        let level = self.levels.iter().find(|level| path < level.end);
        let level = level.expect("the chances sum to one");
        let leaf = ((path - level.start) >> (PRECISION - level.depth)) as u32;
        let begun = level.runs.partition_point(|run| run.first_leaf <= leaf);
        let magnitude = match level.runs[..begun].last() {
            Some(run) => run.first_magnitude + (leaf - run.first_leaf),
            None => self.search(level.depth, leaf),
        };
        (magnitude, level.depth)
    }

    #[cold]
    fn search(&self, depth: u32, leaf: u32) -> u32 {
        let magnitude = leaves(&self.chances, depth).nth(leaf as usize);
        magnitude.expect("a level's mass is that of its leaves")
    }
}

impl VartimeSampler for KnuthYaoVartime {
    fn new(sigma: f64) -> Result<Self, SigmaOutOfRange> {
        Ok(Self::grow(Bell::new(sigma)?.chances(), INDEXED_RUNS))
    }

    fn sample_vartime(&self, seed: u64, samples: &mut [i32]) {
        let mut bits = Bits::new(seed);
        samples.fill_with(|| {
            let sign_and_path = bits.peek();
            let (magnitude, depth) = self.walk(sign_and_path % ONE);
            bits.skip(1 + depth);
            signed(magnitude, sign_and_path >> PRECISION)
        });
    }
}

impl fmt::Debug for KnuthYaoVartime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KnuthYaoVartime").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_paths_to_each_magnitude_add_up_to_its_chance_with_and_without_the_index() {
        for (sigma, indexed_runs) in [(3.19, INDEXED_RUNS), (50.0, INDEXED_RUNS), (50.0, 40)] {
            let tree = KnuthYaoVartime::grow(Bell::new(sigma).unwrap().chances(), indexed_runs);
            let (mut masses, mut path) = (alloc::vec![0; tree.chances.len()], 0);
            while path < ONE {
                let (magnitude, depth) = tree.walk(path);
                masses[magnitude as usize] += ONE >> depth;
                path += ONE >> depth;
                assert_eq!(tree.walk(path - 1), (magnitude, depth));
            }
            assert_eq!(masses, tree.chances);
        }
    }

    #[test]
    fn the_widest_tree_is_rarely_searched() {
        let tree = KnuthYaoVartime::new(500_000.0).unwrap();
        let searched = tree.levels.iter().find(|level| level.runs.is_empty());
        assert!(ONE - searched.unwrap().start < ONE / 100_000);
    }
}
