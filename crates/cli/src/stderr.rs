//! Standard error.

use std::fmt::Display;
use std::io::{self, Write};

/// Writes one line. A note that cannot be shown is no reason to stop, as it is for `eprintln!`.
pub fn note(text: impl Display) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}
