//! The processor's clock. Virtual machines hide the cycle counter, and the time-stamp counter ignores
//! turbo, so this times work whose cycles are known.

use std::hint::black_box;
use std::time::{Duration, Instant};

use sha2::{Digest, Sha512};

const STEPS: u32 = 100_000;
/// An addition and a rotation, each of which waits for the other.
const CYCLES_PER_STEP: f64 = 2.0;

/// The best of a few tries, as an interruption only ever slows one.
pub fn gigahertz() -> f64 {
    let once = |_| {
        let (term, start) = (black_box(0x9e37_79b9_u64), Instant::now());
        black_box((0..STEPS).fold(black_box(1u64), |x, _| x.wrapping_add(term).rotate_left(7)));
        CYCLES_PER_STEP * f64::from(STEPS) / start.elapsed().as_nanos().max(1) as f64
    };
    (0..5).map(once).fold(0.0, f64::max)
}

/// The mean nanoseconds of work that no change to latkex touches, over `length`. Other programs slow it as
/// they do the cases, by taking turns on this processor or by sharing its core.
pub fn yardstick(length: Duration) -> f64 {
    let (start, mut rounds) = (Instant::now(), 0u32);
    while rounds == 0 || start.elapsed() < length {
        black_box(Sha512::digest(black_box([0; 16 << 10])));
        rounds += 1;
    }
    start.elapsed().as_nanos() as f64 / f64::from(rounds)
}
