//! Choosing the passes that other programs disturbed least.
//!
//! A neighbour on the same physical core slows scalar code by half and vector code far less, which would
//! favour latkex. A probe finds those spells. The choice never looks at the measured time, so it favours no lucky pass.

use std::num::NonZero;
use std::thread;
use std::time::Duration;

use super::Effort;
use super::clock::yardstick;

/// A millisecond in a full run.
fn probe_length(effort: Effort) -> Duration {
    effort.cases.1 / 25
}

/// A measurement, and how slow the machine was just before and after it.
#[derive(Clone, Debug)]
pub struct Probed<T> {
    slowness: f64,
    pub(super) value: T,
}

impl<T> Probed<T> {
    /// For work on this thread.
    pub fn here(effort: Effort, work: impl FnOnce() -> T) -> Self {
        Self::between(|| yardstick(probe_length(effort)), work)
    }

    /// For work on every processor.
    pub fn everywhere(effort: Effort, work: impl FnOnce() -> T) -> Self {
        let threads = thread::available_parallelism().map_or(1, NonZero::get);
        let length = 2 * probe_length(effort);
        let probe = || {
            thread::scope(|scope| {
                let spawn = |_| scope.spawn(|| yardstick(length));
                let others = Vec::from_iter((1..threads).map(spawn));
                let own = yardstick(length);
                (others.into_iter()).fold(own, |sum, it| sum + it.join().expect("it only hashes"))
            })
        };
        Self::between(probe, work)
    }

    /// For any `probe`, which gives a time.
    pub fn between(probe: impl Fn() -> f64, work: impl FnOnce() -> T) -> Self {
        let (before, value) = (probe(), work());
        let slowness = before + probe();
        Self { slowness, value }
    }
}

impl<T, E> Probed<Result<T, E>> {
    pub(super) fn transpose(self) -> Result<Probed<T>, E> {
        let Self { slowness, value } = self;
        value.map(|value| Probed { slowness, value })
    }
}

/// The `count` measurements with the fastest probes.
pub fn calmest<'a, T>(all: impl IntoIterator<Item = &'a Probed<T>>, count: usize) -> Vec<&'a T> {
    let mut all = Vec::from_iter(all);
    all.sort_by(|a, b| a.slowness.total_cmp(&b.slowness));
    all.into_iter().take(count).map(|it| &it.value).collect()
}
