//! Looks for timing leaks on the real processor, after Reparaz, Balasch and Verbauwhede's dudect.
//! It reaches what Valgrind cannot run: AVX-512 and VAES.
//!
//! ```sh
//! cargo run --release -p latkex-checks --no-default-features --example timing -- [SECONDS [BACKEND]]
//! ```
//!
//! Each experiment times one operation on two classes of input that differ only in a secret, in a
//! random order, and compares the two with Welch's t-test. It fails if one leaks, or if the control,
//! which does leak, is not caught.

use std::hint::black_box;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use latkex_ake::{MlDsa65, SignatureScheme};
use latkex_checks::types::*;
use latkex_core::{Backend, hazmat};
use rand::{Rng, RngExt};

/// The usual threshold. Chance alone exceeds it about once in 150,000 tests.
const THRESHOLD: f64 = 4.5;
/// Interruptions make a long tail, so the test is also run on these fastest parts of the samples.
const CROPS: [f64; 4] = [0.25, 0.5, 0.9, 1.0];
const BATCH: usize = 16;

/// Count, mean and variance.
fn moments(times: &[f64]) -> [f64; 3] {
    let count = times.len() as f64;
    let mean = times.iter().sum::<f64>() / count;
    let squares: f64 = times.iter().map(|time| (time - mean).powi(2)).sum();
    [count, mean, squares / (count - 1.0)]
}

fn welch(samples: &[(bool, f64)]) -> f64 {
    let [[n, mean, variance], [m, other_mean, other_variance]] = [false, true].map(|wanted| {
        let class = samples.iter().filter(|(class, _)| *class == wanted);
        moments(&class.map(|(_, time)| *time).collect::<Vec<_>>())
    });
    (mean - other_mean).abs() / (variance / n + other_variance / m).sqrt()
}

struct Bench {
    time: Duration,
    passed: bool,
}

impl Bench {
    /// Prints the largest t, and returns it. Inputs are made a batch ahead, so that making one does
    /// not warm the processor for it.
    fn measure<I, O>(
        &self,
        name: &str,
        mut input: impl FnMut(bool) -> I,
        mut operation: impl FnMut(&I) -> O,
    ) -> f64 {
        let (start, mut samples) = (Instant::now(), Vec::new());
        while start.elapsed() < self.time {
            let classes: [bool; BATCH] = rand::random();
            let inputs = classes.map(&mut input);
            let times = inputs.each_ref().map(|input| {
                let before = Instant::now();
                black_box(operation(black_box(input)));
                before.elapsed().as_secs_f64()
            });
            // The machine's speed drifts, which dividing by the batch's own time takes out.
            let total: f64 = times.iter().sum();
            samples.extend(classes.into_iter().zip(times.map(|time| time / total)));
        }
        samples.sort_by(|a, b| a.1.total_cmp(&b.1));
        let tests = CROPS.map(|part| welch(&samples[..(samples.len() as f64 * part) as usize]));
        let t = tests.into_iter().max_by(f64::total_cmp).unwrap_or(f64::NAN);
        let verdict = if t < THRESHOLD {
            "no leak seen"
        } else {
            "LEAKS"
        };
        println!("{name:62}{:>9}{t:8.1}  {verdict}", samples.len());
        t
    }

    fn check<I, O>(&mut self, name: &str, input: impl FnMut(bool) -> I, run: impl FnMut(&I) -> O) {
        self.passed &= self.measure(name, input, run) < THRESHOLD;
    }

    fn kem<K: Kem>(&mut self) {
        let name = K::NAME;
        let (secret, public) = EphemeralSecret::<K>::generate(&mut rand::rng());
        let (ciphertext, _) = public.encapsulate(&mut rand::rng());

        let coins = random_bytes(K::COINS_SIZE);
        self.check(
            &format!("{name}: encapsulation, fixed or random coins"),
            |random| fixed_or_random(&coins, random, &(0..0)),
            |coins| hazmat::encapsulate(&public, coins).unwrap(),
        );

        // The public key inside a secret one stays, as expanding it takes a time of its own.
        let (key, size) = (hazmat::export_secret(&secret), K::PUBLIC_KEY_SIZE);
        let inside = key.windows(size).position(|part| part == public.as_bytes());
        let inside = inside.map_or(0..0, |start| start..start + size);
        self.check(
            &format!("{name}: decapsulation, right or random key"),
            |random| hazmat::import_secret::<K>(&fixed_or_random(key, random, &inside)).unwrap(),
            |secret| hazmat::decapsulate(secret, &ciphertext).unwrap(),
        );

        // A coefficient that is pushed out of range is refused early, which tells no secret.
        let places: Vec<_> = (0..16)
            .filter(|&at| hazmat::decapsulate(&secret, &alter(&ciphertext, &[at], true)).is_ok())
            .collect();
        self.check(
            &format!("{name}: decapsulation, valid or altered"),
            |altered| alter(&ciphertext, &places, altered),
            |ciphertext| hazmat::decapsulate(&secret, ciphertext).unwrap(),
        );
    }

    /// The number of attempts varies, but by the same law for every key.
    fn signing<G: SignatureScheme>(&mut self, name: &str) {
        let seed: [u8; 32] = rand::random();
        let key = |random| {
            let mut secret = vec![0; G::SECRET_KEY_SIZE];
            G::generate(&if random { rand::random() } else { seed }, &mut secret);
            G::read_secret(&secret).unwrap().0
        };
        self.check(
            &format!("{name}: signing, fixed or random key"),
            key,
            |key| G::sign(key, b"text", &mut rand::rng()),
        );
    }

    /// The classic mistake: comparing the ciphertexts only up to their first difference.
    fn control(&mut self) {
        let secret = SecretKey::<NewHope512Cca>::generate(&mut rand::rng());
        let (valid, _) = secret.public_key().encapsulate(&mut rand::rng());
        let t = self.measure(
            "control: NewHope512-CCA with a comparison that stops early",
            |altered| alter(&valid, &[0], altered),
            |ciphertext| {
                let same = ciphertext
                    .iter()
                    .zip(&valid)
                    .all(|(a, b)| black_box(a == b));
                (secret.decapsulate(ciphertext).unwrap(), same)
            },
        );
        self.passed &= t >= THRESHOLD;
    }
}

fn random_bytes(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    rand::rng().fill_bytes(&mut bytes);
    bytes
}

/// Both classes do the same work, and so leave the caches alike.
fn fixed_or_random(fixed: &[u8], random: bool, kept: &std::ops::Range<usize>) -> Vec<u8> {
    let mut bytes = random_bytes(fixed.len());
    bytes[kept.clone()].fill(0);
    let mask = black_box(0xff * u8::from(random));
    for (byte, fixed) in bytes.iter_mut().zip(fixed) {
        *byte = (*byte & mask) ^ fixed;
    }
    bytes
}

fn alter(ciphertext: &[u8], places: &[usize], altered: bool) -> Vec<u8> {
    let mut copy = ciphertext.to_vec();
    copy[places[rand::rng().random_range(..places.len())]] ^= u8::from(altered);
    copy
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let seconds: std::num::NonZeroU16 = arguments.next().as_deref().unwrap_or("10").parse()?;
    if let Some(name) = arguments.next() {
        let named = Backend::ALL.iter().find(|backend| backend.name() == name);
        named.ok_or("no backend has this name")?.force()?;
    }
    let mut bench = Bench {
        time: Duration::from_secs(seconds.get().into()),
        passed: true,
    };
    println!("{:62}{:>9}{:>8}", Backend::active(), "samples", "|t|");
    bench.control();
    bench.kem::<FrodoKem640Aes>();
    bench.kem::<FrodoKem640Shake>();
    bench.kem::<NewHope1024Cca>();
    bench.kem::<NewHopeUsenix>();
    bench.kem::<FrodoRecommended>();
    bench.kem::<Singh512>();
    bench.signing::<BlissBI>(BlissBI::NAME);
    bench.signing::<MlDsa65>("ML-DSA-65");
    Ok(ExitCode::from(u8::from(!bench.passed)))
}
