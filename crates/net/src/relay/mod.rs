//! A channel joined to something plain. The rule is what the two plain ends would see if TCP joined them
//! directly, and a peer takes the channel's orderly end to mean that its data has been passed on.

mod join;
mod pipe;

use std::io;
use std::time::Duration;

/// The longest that data which came before a failure may take to go on, before the reset discards it.
const LAST_WORDS: Duration = Duration::from_secs(2);

/// Which side has failed. What it sent before that can still go to the other.
enum Failure {
    Plain(io::Error),
    Channel(io::Error),
}

impl From<Failure> for io::Error {
    fn from((Failure::Plain(error) | Failure::Channel(error)): Failure) -> Self {
        error
    }
}
