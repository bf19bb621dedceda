//! The opening's randomness.
//!
//! A generator repeats itself when a snapshot is restored twice. A recorded connection would then be
//! accepted again, and its key and nonces would encrypt new data. The time and a count make that less
//! likely, but a snapshot can restore those too.

use core::sync::atomic::{AtomicUsize, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use crate::channel::PRF;
use crate::handshake::coins::StreamRng;

/// The system's generator, hashed with the time and a count of draws. The caller wipes the stack.
pub fn draw() -> StreamRng {
    static DRAWS: AtomicUsize = AtomicUsize::new(0);
    let (mut drawn, count) = ([0; 32], DRAWS.fetch_add(1, Ordering::Relaxed));
    getrandom::fill(&mut drawn).expect("the system's random generator failed");
    hedge(&drawn, SystemTime::now(), count)
}

fn hedge(drawn: &[u8], now: SystemTime, count: usize) -> StreamRng {
    let time = (now.duration_since(UNIX_EPOCH)).unwrap_or_else(|earlier| earlier.duration());
    let (time, count) = (time.as_nanos().to_le_bytes(), count.to_le_bytes());
    StreamRng(PRF.stream("draw", &[drawn, &time, &count]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bytes_the_time_and_the_count_each_change_a_draw() {
        let tick = core::time::Duration::from_micros(1);
        let draw = |byte, now, count| {
            let mut drawn = [0; 32];
            hedge(&[byte; 32], now, count).0.squeeze(&mut drawn);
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
