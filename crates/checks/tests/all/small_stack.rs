//! Everything runs on a small thread, and is cheap to move. An overflow aborts the program, with a
//! message that names the thread: the exercise and the backend.

use std::hint::black_box;
use std::process::{Command, Output};
use std::thread;

use latkex_testkit::on_each_backend;

use crate::exercise::{self, Exercise, Recording};

const STACK: usize = if latkex_simd::OPTIMISED {
    64 << 10
} else {
    512 << 10
};
/// What the `ml-kem` crate takes beyond that.
const FOR_ML_KEM: usize = 64 << 10;
const LARGEST_MOVE: usize = 512;

fn on_small_thread(name: String, exercise: Exercise) -> Recording {
    let size = STACK
        + if name.contains("ML-KEM") {
            FOR_ML_KEM
        } else {
            0
        };
    let thread = thread::Builder::new().name(name).stack_size(size);
    let recording = Recording::new(5);
    thread
        .spawn(move || recording.run(exercise))
        .unwrap()
        .join()
        .unwrap()
}

/// Runs the current test again as a program of its own, or returns `None` in that program. Otherwise
/// glibc would hand out a used stack of up to four times the size that is asked for.
fn rerun_alone() -> Option<Output> {
    if std::env::var_os("LATKEX_ALONE").is_some() {
        return None;
    }
    let ended = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap()])
        .env("LATKEX_ALONE", "1")
        .env("GLIBC_TUNABLES", "glibc.pthread.stack_cache_size=0")
        .output();
    Some(ended.unwrap())
}

fn too_large(recording: &Recording) -> Vec<&(&str, usize)> {
    let large = |(_, size): &&(&str, usize)| *size > LARGEST_MOVE;
    recording.moves.iter().filter(large).collect()
}

#[test]
fn everything_fits_a_small_stack_and_is_small_to_move() {
    let exercises = exercise::all();
    if let Some(ended) = rerun_alone() {
        let passed = String::from_utf8_lossy(&ended.stdout).contains("ok. 1 passed");
        return assert!(passed, "{ended:?}");
    }
    on_each_backend(|backend| {
        for &(name, exercise) in &exercises {
            let recording = on_small_thread(format!("{name} on {backend}"), exercise);
            assert!(
                too_large(&recording).is_empty(),
                "{:?}",
                too_large(&recording)
            );
        }
    });
}

#[test]
fn a_planted_large_key_is_seen() {
    let recording = Recording::new(5).run(|recording| recording.show(&[0u8; LARGEST_MOVE + 1]));
    assert_eq!(too_large(&recording).len(), 1);
}

#[test]
fn a_planted_overflow_is_seen() {
    if let Some(ended) = rerun_alone() {
        return assert!(
            String::from_utf8_lossy(&ended.stderr).contains("has overflowed its stack")
        );
    }
    let earlier = thread::Builder::new().stack_size(2 * STACK).spawn(|| {});
    earlier.unwrap().join().unwrap();
    on_small_thread("greedy".into(), |_| {
        _ = black_box(&mut [0u8; STACK + (4 << 10)])
    });
}
