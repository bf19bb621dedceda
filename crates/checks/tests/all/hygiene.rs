//! Faults that users have met in other libraries: a panic on a wrong length, a secret in a log, and
//! hidden global state. Each check is also shown a planted fault.

use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Barrier, LazyLock};
use std::thread;

use rand::RngExt;

use crate::exercise::{self, Exercise, Recording};

fn with_wrong_lengths(seed: u64, exercise: Exercise) -> Recording {
    let mut recording = Recording::new(seed);
    recording.tries_lengths = true;
    recording.run(exercise)
}

/// Each exercise's recordings under two seeds.
static TWINS: LazyLock<Vec<(&str, [Recording; 2])>> = LazyLock::new(|| {
    let twins = |(name, exercise)| (name, [1, 2].map(|seed| with_wrong_lengths(seed, exercise)));
    exercise::all().into_iter().map(twins).collect()
});

/// The exercises do the asserting. This makes sure that each has a parser to try.
#[test]
fn every_parser_refuses_wrong_lengths() {
    for (name, [recording, _]) in &*TWINS {
        let tried = |(source, _): &(String, String)| source.contains(" at 0 of ");
        assert!(
            name.contains("traits") || recording.printed.iter().any(tried),
            "{name}"
        );
    }
}

#[test]
#[should_panic = "index out of bounds"]
fn a_planted_panic_on_empty_input_is_seen() {
    with_wrong_lengths(1, |recording| {
        recording.parser("byte", &[1], |bytes| Ok::<_, u8>(bytes[0]))
    });
}

#[test]
#[should_panic = "5 bytes pass for a word of 4"]
fn a_planted_parser_that_ignores_the_rest_is_seen() {
    let parse = |bytes: &[u8]| bytes.first_chunk::<4>().copied().ok_or("short");
    with_wrong_lengths(1, |_| {}).parser("word", &[1; 4], parse);
}

/// Text that differs between two seeds, fingerprints apart. This sees a secret in any notation.
fn telling_text(twins: &[Recording; 2]) -> Option<String> {
    let [first, second] = twins.each_ref().map(|recording| {
        let fingerprints = recording.public.iter().filter(|bytes| bytes.len() == 32);
        let fingerprints: Vec<_> = fingerprints.map(hex::encode).collect();
        recording.printed.iter().map(move |(source, text)| {
            let hide = |text: String, fingerprint| text.replace(fingerprint, "");
            (source, fingerprints.iter().fold(text.clone(), hide))
        })
    });
    // The sources differ where a signature's length does.
    let mut pairs = first.zip(second);
    pairs.find_map(|(a, b)| (a.0 == b.0 && a.1 != b.1).then(|| format!("{}: {}", a.0, a.1)))
}

#[test]
fn no_debug_text_or_error_depends_on_a_secret() {
    for (name, twins) in &*TWINS {
        assert_eq!(telling_text(twins), None, "{name}");
    }
}

#[test]
fn a_planted_secret_in_debug_text_or_an_error_is_seen() {
    let in_debug: Exercise = |recording| {
        let secret: [i16; 2] = recording.rng.random();
        recording.show(&secret);
    };
    let in_error: Exercise = |recording| {
        let secret: u32 = recording.rng.random();
        recording.parser("word", &[1; 4], |bytes| {
            (bytes.len() == 4).then_some(()).ok_or(secret)
        });
    };
    for exercise in [in_debug, in_error] {
        assert!(telling_text(&[1, 2].map(|seed| with_wrong_lengths(seed, exercise))).is_some());
    }
}

fn eight_threads_agree(exercise: Exercise) -> bool {
    let start = Barrier::new(8);
    let [first, others @ ..] = thread::scope(|scope| {
        let run = || {
            start.wait();
            let recording = Recording::new(3).run(exercise);
            (recording.secrets, recording.public)
        };
        [(); 8]
            .map(|()| scope.spawn(run))
            .map(|thread| thread.join().unwrap())
    });
    !first.0.is_empty() && others.iter().all(|other| *other == first)
}

#[test]
fn one_seed_gives_one_result_from_eight_threads_at_once() {
    for (name, exercise) in exercise::seeded() {
        assert!(eight_threads_agree(exercise), "{name}");
    }
}

#[test]
fn planted_global_state_is_seen() {
    static CALLS: AtomicU8 = AtomicU8::new(0);
    assert!(!eight_threads_agree(
        |recording| recording.secret(&[CALLS.fetch_add(1, Ordering::Relaxed)])
    ));
}
