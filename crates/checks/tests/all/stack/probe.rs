//! Reads the stack after each step of a scenario.

use std::collections::{BTreeMap, HashSet};
use std::convert::Infallible;
use std::fs::File;
use std::hint::black_box;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use latkex_testkit::{on_each_backend, shake256};
use rand::rand_core::utils::next_word_via_fill;
use rand::{TryCryptoRng, TryRng};

const WATCHED: usize = 1 << 20;
/// The top of the region holds the frames that come before and after the wipe: the key types' and
/// the allocator's.
pub const CALLERS: usize = if latkex_simd::OPTIMISED {
    2 << 10
} else {
    8 << 10
};

/// Random bytes that were made earlier, so that no generator leaves its own state on the stack.
pub struct Tape(Vec<u8>);

impl TryCryptoRng for Tape {}

impl TryRng for Tape {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        let rest = self.0.len() - bytes.len();
        bytes.copy_from_slice(&self.0[rest..]);
        self.0.truncate(rest);
        Ok(())
    }
}

/// The words that are not zero, by their distance in bytes below the caller. Past the callers' frames,
/// addresses are left out.
type Residue = BTreeMap<usize, u64>;
pub type Scenario = fn(&mut Probe);

pub struct Probe {
    pub rng: Tape,
    steps: Vec<(&'static str, Residue)>,
    /// Every four bytes of what has been published.
    public: HashSet<[u8; 4]>,
}

impl Probe {
    pub fn step<T>(&mut self, name: &'static str, operation: impl FnOnce(&mut Tape) -> T) -> T {
        let (mut operation, mut result) = (Some(operation), None);
        let left = residue(&mut || result = operation.take().map(|it| it(&mut self.rng)));
        self.steps.push((name, left));
        result.unwrap()
    }

    pub fn publish(&mut self, bytes: &[u8]) {
        let pieces = bytes.windows(4).map(|it| <[u8; 4]>::try_from(it).unwrap());
        self.public.extend(pieces);
    }

    fn along(scenario: Scenario, seed: u8) -> Self {
        let mut probe = Self {
            rng: Tape(shake256(&[&[seed]], 4096)),
            steps: Vec::new(),
            public: HashSet::new(),
        };
        probe.publish(&stack_canary());
        scenario(&mut probe);
        probe
    }

    /// Offsets, flags and pieces of addresses also change from run to run, but in fewer bytes.
    fn may_be_secret(&self, word: u64, twin: u64) -> bool {
        let changed = (word ^ twin)
            .to_le_bytes()
            .into_iter()
            .filter(|&it| it != 0);
        let is_public = |half: &[u8; 4]| self.public.contains(half);
        changed.count() >= 6
            // Small numbers and addresses, and the tags that an enum keeps in a `Vec`'s capacity.
            && !matches!(word as i64 >> 48, -1 | 0)
            && word >> 8 != 1 << 55
            && !word.to_le_bytes().as_chunks().0.iter().any(is_public)
    }
}

/// What one step left behind.
#[derive(Debug, Default, PartialEq)]
pub struct Traces {
    /// Words of any kind below the callers' frames, where the wipe should have reached.
    pub unwiped: usize,
    /// Words at any depth that change with the seed and were not published.
    pub telling: usize,
}

/// Each step of `scenario` that left something, on any backend.
pub fn traces(scenario: Scenario) -> Vec<(String, Traces)> {
    let mut found = Vec::new();
    on_each_backend(|backend| {
        let [one, other] = [1, 2].map(|seed| Probe::along(scenario, seed));
        for ((step, left), (_, twin)) in one.steps.iter().zip(&other.steps) {
            let is_telling = |&(at, &word): &(&usize, &u64)| {
                one.may_be_secret(word, twin.get(at).copied().unwrap_or(0))
            };
            let traces = Traces {
                unwiped: left.range(CALLERS..).count(),
                telling: left.iter().filter(is_telling).count(),
            };
            if traces != Traces::default() {
                found.push((format!("{step} on {backend}"), traces));
            }
        }
    });
    found
}

fn residue(operation: &mut dyn FnMut()) -> Residue {
    /// Reading the stack uses some, so `operation` runs below that.
    #[inline(never)]
    fn run_below(operation: &mut dyn FnMut()) -> usize {
        let spacer = [0u64; 1 << 10];
        black_box(&spacer);
        operation();
        black_box(&spacer).as_ptr().addr()
    }

    let (memory, mut region) = (File::open("/proc/self/mem").unwrap(), vec![0; WATCHED]);
    zeroize::zeroize_stack::<{ WATCHED + (16 << 10) }>();
    let bottom = run_below(black_box(operation)) - WATCHED;
    memory.read_exact_at(&mut region, bottom as u64).unwrap();
    let mapped = mapped_ranges();
    let words = (region.as_chunks().0.iter().rev()).map(|bytes| u64::from_le_bytes(*bytes));
    let is_address = |word| mapped.iter().any(|range| range.contains(&word));
    let is_left = |&(at, word): &(usize, u64)| word != 0 && (at < CALLERS || !is_address(word));
    (0..).step_by(8).zip(words).filter(is_left).collect()
}

/// The C library's allocator leaves this in its frames on some paths only, where it looks like a secret.
fn stack_canary() -> [u8; 8] {
    const AT_RANDOM: u64 = 25;
    let entries = std::fs::read("/proc/self/auxv").unwrap();
    let words = entries.as_chunks().0.iter().copied();
    let words = Vec::from_iter(words.map(u64::from_le_bytes));
    let entry = words.chunks(2).find(|it| it[0] == AT_RANDOM).unwrap();
    let (memory, mut canary) = (File::open("/proc/self/mem").unwrap(), [0; 8]);
    memory.read_exact_at(&mut canary, entry[1]).unwrap();
    canary
}

/// The wipe's own calls leave return addresses and frame pointers.
fn mapped_ranges() -> Vec<Range<u64>> {
    let address = |text| u64::from_str_radix(text, 16).unwrap();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let bounds = maps
        .lines()
        .map(|line| line.split_once(' ').unwrap().0.split_once('-').unwrap());
    bounds
        .map(|(start, end)| address(start)..address(end))
        .collect()
}
