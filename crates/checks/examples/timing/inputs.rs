//! Inputs whose two classes take the same work to make, and so leave the caches alike.

use std::hint::black_box;
use std::ops::Range;

use rand::rngs::StdRng;
use rand::{Rng, RngExt, SeedableRng};

pub fn random_bytes(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    rand::rng().fill_bytes(&mut bytes);
    bytes
}

/// The bytes in `kept` are the fixed ones in both classes.
pub fn fixed_or_random(fixed: &[u8], random: bool, kept: Range<usize>) -> Vec<u8> {
    let mut bytes = random_bytes(fixed.len());
    bytes[kept].fill(0);
    let mask = black_box(0xff * u8::from(random));
    for (byte, fixed) in bytes.iter_mut().zip(fixed) {
        *byte = (*byte & mask) ^ fixed;
    }
    bytes
}

pub fn seed(random: bool) -> [u8; 32] {
    (fixed_or_random(&[1; 32], random, 0..0).try_into()).expect("it keeps the length")
}

pub fn generator(random: bool) -> StdRng {
    StdRng::from_seed(seed(random))
}

/// A copy, with a bit changed at one of `places` or not.
pub fn alter(message: &[u8], places: &[usize], altered: bool) -> Vec<u8> {
    let mut copy = message.to_vec();
    copy[places[rand::rng().random_range(..places.len())]] ^= u8::from(altered);
    copy
}
