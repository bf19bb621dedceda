//! No freed block holds a secret: a key, its PEM text, the generator's output, a shared secret or a
//! record's plaintext. Secrets in other forms, such as an NTT image, are followed by `taint.rs`.

#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]

use std::alloc::System;
use std::cell::Cell;
use std::mem::ManuallyDrop;

use latkex_heap::Inspected;
use latkex_simd::taint::count_undefined;
use rand::RngExt;
use rustc_hash::FxHashSet;

use crate::exercise::{self, Exercise, Recording};

#[global_allocator]
static ALLOCATOR: Inspected<System> = Inspected {
    inner: System,
    on_free: keep_a_copy,
};

thread_local! {
    /// What this thread has freed while it is watched. An allocator cannot rely on a destructor.
    static FREED: Cell<Option<ManuallyDrop<Vec<u8>>>> = const { Cell::new(None) };
    /// While this is set, it counts the freed bytes that Valgrind takes for secret or unwritten.
    pub static UNDEFINED: Cell<Option<usize>> = const { Cell::new(None) };
}

extern "C" fn keep_a_copy(block: &&[u8]) {
    if let Some(count) = UNDEFINED.get() {
        UNDEFINED.set(Some(count + count_undefined(block)));
    }
    // The log is out of its cell while it grows, so its own old blocks are not logged.
    if let Some(mut log) = FREED.take() {
        if block.iter().any(|&byte| byte != 0) {
            log.extend_from_slice(block);
        }
        FREED.set(Some(log));
    }
}

/// The result of `operation`, and the contents of all the blocks that it freed but the blank ones.
fn watch<T>(operation: impl FnOnce() -> T) -> (T, Vec<u8>) {
    FREED.set(Some(ManuallyDrop::default()));
    let result = operation();
    (result, ManuallyDrop::into_inner(FREED.take().unwrap()))
}

/// A secret is searched for in pieces of this size, or whole if it is shorter.
const WINDOW: usize = 16;

/// The windows of `secret` that are not public even in part.
fn private_pieces<'a>(secret: &'a [u8], public: &FxHashSet<&[u8]>) -> Vec<&'a [u8]> {
    let mut known = vec![false; secret.len()];
    for (start, piece) in secret.windows(WINDOW).enumerate() {
        if public.contains(piece) {
            known[start..][..WINDOW].fill(true);
        }
    }
    let pieces = secret.windows(WINDOW).zip(known.windows(WINDOW));
    // A sparse secret has runs that are nearly all zeros, as much else has.
    let is_telling = |piece: &[u8]| piece.iter().filter(|&&byte| byte != 0).count() > WINDOW / 2;
    let private = pieces.filter(|(piece, known)| !known.contains(&true) && is_telling(piece));
    private.map(|(piece, _)| piece).collect()
}

/// How many places in freed memory match a piece of a secret.
fn leaks(exercise: Exercise) -> usize {
    let (recording, freed) = watch(|| Recording::new(4).run(exercise));

    let public = recording
        .public
        .iter()
        .flat_map(|bytes| bytes.windows(WINDOW))
        .collect();
    let secrets = recording.secrets.iter().chain(&recording.rng.1);
    let pieces: FxHashSet<_> = secrets
        .flat_map(|bytes| private_pieces(bytes, &public))
        .collect();
    assert!(!pieces.is_empty());
    let short = recording
        .secrets
        .iter()
        .filter(|secret| secret.len() < WINDOW);
    let copies = |secret: &Vec<u8>| {
        freed
            .windows(secret.len())
            .filter(|piece| piece == secret)
            .count()
    };
    let pieces = freed.windows(WINDOW).filter(|piece| pieces.contains(piece));
    pieces.count() + short.map(copies).sum::<usize>()
}

#[test]
fn no_freed_block_holds_a_secret() {
    let found = exercise::all()
        .into_iter()
        .map(|(name, exercise)| (name, leaks(exercise)));
    assert_eq!(
        found.filter(|(_, count)| *count > 0).collect::<Vec<_>>(),
        []
    );
}

#[test]
fn a_planted_empty_promise_to_wipe_is_seen() {
    struct Careless(#[expect(dead_code, reason = "only dropped")] Vec<u8>);
    impl zeroize::ZeroizeOnDrop for Careless {}

    let exercise: Exercise = |recording| {
        let secret: [u8; 32] = recording.rng.random();
        recording.secret(&secret);
        std::hint::black_box(Careless(secret.to_vec()));
    };
    assert_eq!(leaks(exercise), 32 - WINDOW + 1);
}

#[test]
fn a_planted_buffer_that_grows_before_it_is_wiped_is_seen() {
    let exercise: Exercise = |recording| {
        let secret: [u8; 32] = recording.rng.random();
        recording.secret(&secret);
        let mut buffer = zeroize::Zeroizing::new(secret.to_vec());
        std::hint::black_box(&mut buffer).push(0);
    };
    assert_eq!(leaks(exercise), 32 - WINDOW + 1);
}
