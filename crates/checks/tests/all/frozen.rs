//! Names, identifiers and sizes never change, and nor do the bytes that a seed gives. A new scheme
//! adds its lines to `frozen.txt`. The TLS groups have a table of their own, in their crate.

use latkex_testkit::shake256;

use crate::exercise::{self, Recording};

const FROZEN: &str = include_str!("../../frozen.txt");

fn describe() -> String {
    let mut text = String::new();
    for (name, exercise) in exercise::of_schemes() {
        let mut recording = Recording::new(6).run(exercise);
        let bytes = recording.secrets.iter().map(Vec::as_slice);
        let digest = hex::encode(shake256(&bytes.collect::<Vec<_>>(), 16));
        recording
            .facts
            .push(format!("digest of the keys and shared secrets: {digest}"));
        text += &format!("{name}\n  {}\n", recording.facts.join("\n  "));
    }
    text
}

#[test]
fn nothing_has_changed() {
    let now = describe();
    if !now.lines().eq(FROZEN.lines()) {
        let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/frozen.txt");
        std::fs::write(path, now).unwrap();
        panic!("frozen.txt differs from {path}");
    }
}
