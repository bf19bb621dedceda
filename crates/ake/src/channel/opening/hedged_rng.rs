//! The opening's randomness.
//!
//! A generator repeats itself when a snapshot is restored twice. A recorded connection would then be
//! accepted again, and its key and nonces would encrypt new data. The time and a count make that less
//! likely, but a snapshot can restore those too.

use core::convert::Infallible;
use core::sync::atomic::{AtomicUsize, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use latkex_core::rand_core::{TryCryptoRng, TryRng, utils};

use crate::channel::PRF;

/// The system's generator, hashed with the time and a count of draws. The handshake wipes its stack.
pub struct HedgedRng;

impl TryCryptoRng for HedgedRng {}

impl TryRng for HedgedRng {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        utils::next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        utils::next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        static DRAWS: AtomicUsize = AtomicUsize::new(0);
        getrandom::fill(bytes).expect("the system's random generator failed");
        hedge(
            bytes,
            SystemTime::now(),
            DRAWS.fetch_add(1, Ordering::Relaxed),
        );
        Ok(())
    }
}

fn hedge(drawn: &mut [u8], now: SystemTime, count: usize) {
    let time = (now.duration_since(UNIX_EPOCH)).unwrap_or_else(|earlier| earlier.duration());
    let (time, count) = (time.as_nanos().to_le_bytes(), count.to_le_bytes());
    PRF.stream("draw", &[drawn, &time, &count]).squeeze(drawn);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bytes_the_time_and_the_count_each_change_a_draw() {
        let tick = core::time::Duration::from_micros(1);
        let draw = |byte, now, count| {
            let mut drawn = [byte; 32];
            hedge(&mut drawn, now, count);
            drawn
        };
        let first = draw(0, UNIX_EPOCH, 0);
        assert_eq!(draw(0, UNIX_EPOCH, 0), first);
        assert_ne!(draw(1, UNIX_EPOCH, 0), first);
        assert_ne!(draw(0, UNIX_EPOCH + tick, 0), first);
        assert_ne!(draw(0, UNIX_EPOCH - tick, 0), first);
        assert_ne!(draw(0, UNIX_EPOCH, 1), first);
    }
}
