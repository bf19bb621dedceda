//! Choosing the passes that other programs disturbed least.
//!
//! A neighbour on the same physical core slows scalar code by half and vector code far less, which would
//! favour latkex. A probe finds those spells. The choice never looks at the measured time, so it favours no lucky pass.

use std::num::NonZero;
use std::thread;
use std::time::Duration;

use super::clock::yardstick;

const PROBE: Duration = Duration::from_millis(1);

/// A measurement, and how slow the machine was just before and after it.
#[derive(Clone)]
pub struct Probed<T> {
    slowness: f64,
    pub value: T,
}

impl<T> Probed<T> {
    /// For work on this thread.
    pub fn here(work: impl FnOnce() -> T) -> Self {
        Self::between(|| yardstick(PROBE), work)
    }

    /// For work on every processor.
    pub fn everywhere(work: impl FnOnce() -> T) -> Self {
        let threads = thread::available_parallelism().map_or(1, NonZero::get);
        let probe = || {
            thread::scope(|scope| {
                let spawn = |_| scope.spawn(|| yardstick(2 * PROBE));
                let others = Vec::from_iter((1..threads).map(spawn));
                let own = yardstick(2 * PROBE);
                (others.into_iter()).fold(own, |sum, it| sum + it.join().expect("it only hashes"))
            })
        };
        Self::between(probe, work)
    }

    fn between(probe: impl Fn() -> f64, work: impl FnOnce() -> T) -> Self {
        let (before, value) = (probe(), work());
        let slowness = before + probe();
        Self { slowness, value }
    }
}

impl<T, E> Probed<Result<T, E>> {
    pub fn transpose(self) -> Result<Probed<T>, E> {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_probe_decides_and_not_the_value() {
        let all = [(9.0, 1), (2.0, 50), (3.0, 2), (1.0, 40)];
        let all = all.map(|(slowness, value)| Probed::between(|| slowness, || value));
        assert_eq!(calmest(&all, 2), [&40, &50]);
    }
}
