//! Times two classes of input, and says whether they differ.

use std::hint::black_box;
use std::time::{Duration, Instant};

use latkex_core::Backend;

/// The usual threshold. Chance alone exceeds it about once in 150,000 tests.
const THRESHOLD: f64 = 4.5;
/// Interruptions make a long tail, so the test is also run on these fastest parts of the samples.
const CROPS: [f64; 4] = [0.25, 0.5, 0.9, 1.0];
const BATCH: usize = 16;
/// The share of its own time that a planted leak adds to an operation.
const PLANTED_SHARE: f64 = 0.02;
/// A run with a planted leak has this many parts, and ends after one in which the leak is beyond doubt.
const PARTS: u32 = 10;

/// A class, and a time.
type Sample = (bool, f64);

pub struct Bench {
    time: Duration,
    passed: bool,
}

impl Bench {
    pub fn new(time: Duration) -> Self {
        let backend = Backend::active();
        println!("{backend:76}{:>9}{:>7}{:>9}", "samples", "|t|", "planted");
        Self { time, passed: true }
    }

    pub fn passed(&self) -> bool {
        self.passed
    }

    /// `input` makes one of a class. `operation` gives, beside its result, one secret bit that sets the
    /// classes apart. The planted leak is a branch on that bit, so it is missed if they do not differ.
    pub fn check<I, O>(
        &mut self,
        name: &str,
        input: impl FnMut(bool) -> I,
        operation: impl FnMut(I) -> (O, bool),
    ) {
        self.check_with(name, PLANTED_SHARE, input, operation);
    }

    pub fn check_with<I, O>(
        &mut self,
        name: &str,
        planted_share: f64,
        mut input: impl FnMut(bool) -> I,
        mut operation: impl FnMut(I) -> (O, bool),
    ) {
        let mut samples = collect(self.time, &mut input, &mut operation);
        let (count, t) = (samples.len(), largest_t(&mut samples));

        let mut leaky = |input| {
            let start = Instant::now();
            let (result, bit) = operation(input);
            let end = start.elapsed().mul_f64(1.0 + planted_share);
            while bit && start.elapsed() < end {}
            result
        };
        let (mut samples, mut planted) = (Vec::new(), 0.0);
        for _ in 0..PARTS {
            samples.extend(collect(self.time / PARTS, &mut input, &mut leaky));
            planted = largest_t(&mut samples);
            if planted > 3.0 * THRESHOLD {
                break;
            }
        }

        let verdict = match (t < THRESHOLD, planted >= THRESHOLD) {
            (true, true) => "no leak seen",
            (true, false) => "MISSED THE PLANTED LEAK",
            (false, _) => "LEAKS",
        };
        println!("{name:76}{count:>9}{t:7.1}{planted:9.1}  {verdict}");
        self.passed &= t < THRESHOLD && planted >= THRESHOLD;
    }
}

/// Inputs are made a batch ahead, so that making one does not warm the processor for it.
fn collect<I, O>(
    time: Duration,
    mut input: impl FnMut(bool) -> I,
    mut operation: impl FnMut(I) -> O,
) -> Vec<Sample> {
    let (start, mut samples) = (Instant::now(), Vec::new());
    while start.elapsed() < time {
        let classes: [bool; BATCH] = rand::random();
        let times = classes.map(&mut input).map(|input| {
            let before = Instant::now();
            let _result = black_box(operation(black_box(input)));
            before.elapsed().as_secs_f64()
        });
        // The machine's speed drifts, which dividing by the batch's own median takes out.
        let mut sorted = times;
        sorted.sort_by(f64::total_cmp);
        let median = sorted[BATCH / 2 - 1].midpoint(sorted[BATCH / 2]);
        samples.extend(classes.into_iter().zip(times.map(|time| time / median)));
    }
    samples
}

/// A crop that holds only one class has no t, and is passed over.
fn largest_t(samples: &mut [Sample]) -> f64 {
    samples.sort_by(|a, b| a.1.total_cmp(&b.1));
    let tests = CROPS.map(|part| welch(&samples[..(samples.len() as f64 * part) as usize]));
    tests.into_iter().fold(f64::NAN, f64::max)
}

fn welch(samples: &[Sample]) -> f64 {
    let [[n, mean, variance], [m, other_mean, other_variance]] = [false, true].map(|wanted| {
        let class = samples.iter().filter(|(class, _)| *class == wanted);
        moments(&class.map(|(_, time)| *time).collect::<Vec<_>>())
    });
    (mean - other_mean).abs() / (variance / n + other_variance / m).sqrt()
}

/// Count, mean and variance.
fn moments(times: &[f64]) -> [f64; 3] {
    let count = times.len() as f64;
    let mean = times.iter().sum::<f64>() / count;
    let squares: f64 = times.iter().map(|time| (time - mean).powi(2)).sum();
    [count, mean, squares / (count - 1.0)]
}
