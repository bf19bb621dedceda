//! latkex beside other implementations. A machine's speed drifts, so the two take turns, and a ratio
//! is the median of the turns' ratios.

pub mod program;
pub mod service;
pub mod tunnel;
mod tunnel_rig;
pub mod wolfssl;

use std::fmt;

/// One line of a comparison: our time and the peer's in each turn, in µs.
#[derive(Debug)]
pub struct Row {
    /// What was timed.
    pub what: String,
    turns: Vec<[f64; 2]>,
}

impl Row {
    fn new(what: impl Into<String>, turns: impl IntoIterator<Item = [f64; 2]>) -> Self {
        Self {
            what: what.into(),
            turns: turns.into_iter().collect(),
        }
    }

    /// Our time over the peer's.
    pub fn ratio(&self) -> f64 {
        self.median(|[ours, theirs]| ours / theirs)
    }

    fn median(&self, of: fn([f64; 2]) -> f64) -> f64 {
        median(self.turns.iter().copied().map(of).collect())
    }
}

/// The line above the rows.
pub fn heading(peer: &str) -> String {
    format!(
        "{:48}{:>11}{:>13}{:>8}{:>10}",
        "",
        "latkex µs",
        format!("{peer} µs"),
        "ratio",
        "speed-up"
    )
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (ours, theirs, ratio) = (
            self.median(|turn| turn[0]),
            self.median(|turn| turn[1]),
            self.ratio(),
        );
        write!(
            f,
            "{:48}{ours:11.1}{theirs:13.1}{ratio:8.2}{:10.2}",
            self.what,
            1.0 / ratio
        )
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

fn microseconds(since: std::time::Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e6
}

/// New threads and programs inherit this. On a shared host one core can be half as slow again as its
/// neighbour, and a second core would hide work. Only Linux is told.
fn stay_on_this_core() -> std::io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};
        let mut cores = CpuSet::new();
        cores.set(sched_getcpu());
        sched_setaffinity(None, &cores)?;
    }
    Ok(())
}
