//! Operations on secrets use less stack than they wipe.

#![cfg(all(target_os = "linux", target_pointer_width = "64"))]

use std::fs::File;
use std::hint::black_box;
use std::os::unix::fs::FileExt;

use latkex_bliss::signature::Signer;
use latkex_bliss::{BlissBI, BlissIV, ParameterSet, SigningKey};
use latkex_testkit::{on_each_backend, rng};

const PAINT: u8 = 0xa5;
/// Distances below the caller. Nearer are the frames of the key types and of this test's reading.
/// Further is what the wipe itself calls.
const NEAREST: usize = 2 << 10;
const FURTHEST: usize = 39 << 10;

#[inline(never)]
fn fill_stack(byte: u8) {
    black_box(&mut [byte; 2 * FURTHEST]);
}

/// How many bytes `operation` leaves on a painted stack that are neither paint nor zero.
#[inline(never)]
fn traces(operation: &mut dyn FnMut()) -> usize {
    let (memory, mut stack) = (
        File::open("/proc/self/mem").unwrap(),
        vec![0; FURTHEST - NEAREST],
    );
    let start = (&raw const memory).addr() - FURTHEST;
    fill_stack(PAINT);
    black_box(operation)();
    memory.read_exact_at(&mut stack, start as u64).unwrap();
    stack
        .iter()
        .filter(|&&byte| byte != PAINT && byte != 0)
        .count()
}

fn check<P: ParameterSet>() {
    let (key, rng) = (SigningKey::<P>::from_seed(&[1; 32]), &mut rng(1));
    on_each_backend(|backend| {
        let left = [
            traces(&mut || drop(SigningKey::<P>::generate(rng))),
            traces(&mut || drop(SigningKey::<P>::from_seed(&[2; 32]))),
            traces(&mut || drop(SigningKey::<P>::from_der(key.as_der()).unwrap())),
            traces(&mut || drop(black_box(key.sign(b"m")))),
        ];
        assert_eq!(left, [0; 4], "{} on {backend}", P::NAME);
    });
}

#[test]
fn nothing_is_left_on_the_stack() {
    assert_eq!(traces(&mut || fill_stack(1)), FURTHEST - NEAREST);
    check::<BlissBI>();
    check::<BlissIV>();
}
