//! Where a round's times go.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// Calls of a short operation to each reading of the clock.
const REPEATS: u32 = 16;

/// Adds up the time of each operation over rounds.
#[derive(Clone, Debug)]
pub struct Stopwatch {
    operations: &'static [&'static str],
    /// In nanoseconds.
    totals: Vec<f64>,
    /// The bytes in the latest round's public key.
    pub public_key: usize,
    /// The bytes in its messages or its signature.
    pub sent: usize,
}

impl Stopwatch {
    /// Counts these operations and no others.
    pub fn new(operations: &'static [&'static str]) -> Self {
        Self {
            operations,
            totals: vec![0.0; operations.len()],
            public_key: 0,
            sent: 0,
        }
    }

    /// The nanoseconds so far, by operation.
    pub fn totals(&self) -> &[f64] {
        &self.totals
    }

    /// Whether `operation` is counted. A round may leave out one that is not.
    pub(super) fn counts(&self, operation: &str) -> bool {
        self.operations.contains(&operation)
    }

    /// Runs `step`, and adds its time to `operation`'s.
    pub(super) fn time<T>(&mut self, operation: &str, step: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = black_box(step());
        self.add(operation, start.elapsed(), 1);
        result
    }

    /// The same for a step that is too short to time singly, and that no other depends on.
    #[inline(never)]
    pub(super) fn repeat(&mut self, operation: &str, step: &mut dyn FnMut()) {
        if self.counts(operation) {
            let (step, start) = (black_box(step), Instant::now());
            (0..REPEATS).for_each(|_| step());
            self.add(operation, start.elapsed(), REPEATS);
        }
    }

    #[inline(never)]
    fn add(&mut self, operation: &str, time: Duration, calls: u32) {
        if let Some(at) = self.operations.iter().position(|&name| name == operation) {
            self.totals[at] += time.as_nanos() as f64 / f64::from(calls);
        }
    }
}
