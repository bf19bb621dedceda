//! What the tests of several crates share.

#![forbid(unsafe_code)]

pub mod bounds;

use std::convert::Infallible;
use std::io::Write;
use std::path::Path;
use std::sync::{Condvar, Mutex, Once};

use latkex_simd::Backend;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::rngs::StdRng;
use rand::{SeedableRng, TryCryptoRng, TryRng};
use shake::Shake256;
use shake::digest::{ExtendableOutput, Update};

/// The backend that `LATKEX_EMULATED` names: the one for whose sake an emulator is running the tests.
fn emulated() -> Option<Backend> {
    let name = std::env::var("LATKEX_EMULATED").ok()?;
    let named = Backend::ALL.iter().find(|backend| backend.name() == name);
    Some(*named.expect("LATKEX_EMULATED must name a backend"))
}

/// The backends to test, slowest first: the emulated one, or else all that this processor runs.
/// Names the others on standard error.
pub fn backends() -> Vec<Backend> {
    static NOTICE: Once = Once::new();
    let only = emulated();
    let (tested, skipped): (Vec<_>, Vec<Backend>) = Backend::ALL
        .iter()
        .partition(|&&backend| only.map_or(backend.is_available(), |only| backend == only));
    notify(
        &NOTICE,
        &format!("testing the backends {tested:?}, skipping {skipped:?}"),
    );
    tested
}

/// Runs `test` with each available backend forced in turn.
pub fn on_each_backend(mut test: impl FnMut(Backend)) {
    for backend in backends() {
        let _turn = Turn::of(backend);
        test(backend);
    }
}

/// The choice of a backend is process-wide, so only tests that want the same one run at once.
struct Turn;

static HOLDERS: Mutex<usize> = Mutex::new(0);
static CHANGED: Condvar = Condvar::new();

impl Turn {
    fn of(backend: Backend) -> Self {
        let is_taken = |holders: &mut usize| *holders > 0 && Backend::active() != backend;
        let mut holders = CHANGED
            .wait_while(HOLDERS.lock().unwrap(), is_taken)
            .unwrap();
        backend.force().unwrap();
        *holders += 1;
        Self
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        *HOLDERS.lock().unwrap() -= 1;
        CHANGED.notify_all();
    }
}

/// Asserts that `kernel` gives `expected` on every backend.
#[track_caller]
pub fn assert_on_each_backend<T: PartialEq + std::fmt::Debug>(
    expected: T,
    mut kernel: impl FnMut() -> T,
) {
    on_each_backend(|backend| assert_eq!(kernel(), expected, "on {backend}"));
}

/// A fixed run of `count` property-test cases.
pub fn cases(count: u32) -> ProptestConfig {
    ProptestConfig {
        cases: count,
        rng_seed: RngSeed::Fixed(0x1a7_4e8),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    }
}

/// `length` words: all random, all the same extreme, or a mixture of extremes.
pub fn words(length: usize) -> impl Strategy<Value = Vec<i16>> {
    use proptest::collection::vec;
    let extreme = || proptest::sample::select(&[i16::MIN, -12289, -1, 0, 1, 12288, i16::MAX]);
    prop_oneof![
        2 => vec(any::<i16>(), length),
        1 => vec(extreme(), length),
        1 => extreme().prop_map(move |word| vec![word; length]),
    ]
}

/// A generator that repeats from run to run.
pub fn rng(seed: u64) -> StdRng {
    StdRng::seed_from_u64(seed)
}

/// A generator that answers each request with the next recorded draw, which must be of that size.
#[derive(Debug)]
pub struct Replay(std::vec::IntoIter<Vec<u8>>);

impl Replay {
    /// Replays `draws` in order.
    pub fn new(draws: impl Into<Vec<Vec<u8>>>) -> Self {
        Self(draws.into().into_iter())
    }
}

impl TryCryptoRng for Replay {}

impl TryRng for Replay {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        rand::rand_core::utils::next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        rand::rand_core::utils::next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        bytes.copy_from_slice(&self.0.next().expect("a draw too many"));
        Ok(())
    }
}

/// SHAKE256 of the concatenated `parts`, by the `shake` crate.
pub fn shake256(parts: &[&[u8]], length: usize) -> Vec<u8> {
    let mut output = vec![0; length];
    Shake256::default()
        .chain(parts.concat())
        .finalize_xof_into(&mut output);
    output
}

/// The bytes that `text` spells in hex.
pub fn unhex(text: &str) -> Vec<u8> {
    hex::decode(text).unwrap()
}

/// The text of a file in the folder that `LATKEX_VECTORS` names.
pub fn vector_file(name: &str) -> String {
    String::from_utf8(vector_bytes(name)).unwrap()
}

/// As [`vector_file`], for one that is not text.
pub fn vector_bytes(name: &str) -> Vec<u8> {
    let folder = std::env::var_os("LATKEX_VECTORS").expect("LATKEX_VECTORS must name a folder");
    let path = Path::new(&folder).join(name);
    std::fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// `0..count`, for a long loop. An emulator gets about a dozen of them, at an odd step.
pub fn sweep(count: usize) -> impl Iterator<Item = usize> {
    static NOTICE: Once = Once::new();
    let emulated = emulated().is_some();
    if emulated {
        notify(
            &NOTICE,
            "skipping most cases of long sweeps, as LATKEX_EMULATED is set",
        );
    }
    (0..count).step_by(if emulated { (count / 12) | 1 } else { 1 })
}

/// Writes to standard error directly, as the test harness hides what a passing test prints.
pub fn notify(once: &Once, text: &str) {
    once.call_once(|| writeln!(std::io::stderr().lock(), "{text}").unwrap());
}
