//! How a backend runs Keccak-f[1600].

use super::batch::{Batch, GROUP};
use crate::Tile;

pub(crate) const WORDS: usize = 25;
pub(crate) type State = [u64; WORDS];
/// The long streams that can share a permutation, on the widest backend.
pub(crate) const SHARED: usize = 8;
/// Those of a 256-bit register.
pub(crate) const NARROW: usize = 4;
pub(crate) type SharedStates = [[u64; SHARED]; WORDS];

/// A backend's ways to run the permutation.
pub(crate) trait Permutations: crate::Simd {
    fn permute(self, state: &mut State);
    /// It may permute the lanes that are not `taken` too.
    fn permute_shared(self, states: &mut SharedStates, taken: [bool; SHARED]);
    fn squeeze_groups(self, batch: &Batch, groups: &[[u16; GROUP]], output: &mut [Tile]);
}

pub(crate) fn permute_with_crate(state: &mut State) {
    ::keccak::Keccak::new().with_f1600(|f1600| f1600(state));
}
