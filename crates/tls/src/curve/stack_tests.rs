//! The curves leave no secret on the stack. In a whole exchange the KEM's wipe would hide a fault.

use std::fs::File;
use std::hint::black_box;
use std::os::unix::fs::FileExt;

use super::tests::CURVES;
use super::*;
use crate::exchange::system_random;

const SEARCHED: usize = 128 << 10;

/// Whether any eight bytes of the resulting secret, in either order, remain below the caller's frame.
fn is_left_behind(operation: impl FnOnce() -> SecretBuffer) -> bool {
    /// Reading the stack uses some, so `operation` runs below that.
    #[inline(never)]
    fn deeper(operation: impl FnOnce() -> SecretBuffer) -> (usize, SecretBuffer) {
        let spacer = [0u8; 4 << 10];
        let result = (black_box(&spacer).as_ptr().addr(), operation());
        black_box(&spacer);
        result
    }

    let (memory, mut stack) = (File::open("/proc/self/mem").unwrap(), vec![0; SEARCHED]);
    let (top, secret) = deeper(operation);
    let start = (top - SEARCHED) as u64;
    memory.read_exact_at(&mut stack, start).unwrap();
    let reversed: Vec<u8> = secret.iter().rev().copied().collect();
    let mut pieces = secret.chunks_exact(8).chain(reversed.chunks_exact(8));
    pieces.any(|piece| stack.windows(8).any(|window| window == piece))
}

#[test]
fn the_search_finds_a_copy() {
    #[inline(never)]
    fn careless() -> SecretBuffer {
        SecretBuffer::copy_of(black_box(&[black_box(0xA5); 32]))
    }
    assert!(is_left_behind(careless));
}

#[test]
fn no_scalar_or_shared_secret_is_left() {
    let left = CURVES.map(Ecdh::of).map(|ecdh| {
        let (scalar, point) = ecdh.generate(system_random).unwrap();
        [
            is_left_behind(|| ecdh.generate(system_random).unwrap().0),
            is_left_behind(|| ecdh.agree(scalar, &point).unwrap()),
        ]
    });
    assert_eq!(left, [[false; 2]; 5]);
}
