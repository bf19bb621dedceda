//! A seeded generator whose output a check gets to see.

use std::convert::Infallible;

use rand::rand_core::utils::next_word_via_fill;
use rand::rngs::StdRng;
use rand::{TryCryptoRng, TryRng};

pub trait Watcher {
    fn see(&mut self, bytes: &mut [u8]);
}

/// Keeps each draw.
impl Watcher for Vec<Vec<u8>> {
    fn see(&mut self, bytes: &mut [u8]) {
        self.push(bytes.to_vec());
    }
}

pub struct Watched<W>(pub StdRng, pub W);

impl<W: Watcher> TryCryptoRng for Watched<W> {}

impl<W: Watcher> TryRng for Watched<W> {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.try_fill_bytes(bytes).map(|()| self.1.see(bytes))
    }
}
