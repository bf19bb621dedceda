//! What has changed between two runs.

use std::fmt;

use crate::results::{Figure, Results};

/// Two quiet runs of one program differ by a few percent, from where its memory happens to lie.
const LEAST_CHANGE: f64 = 1.03;

/// A busy machine slows some code far more than the yardstick, so beyond this nothing is marked.
pub const MOST_DRIFT: f64 = 1.1;

/// One time that both runs have.
#[derive(Debug)]
pub struct Change {
    /// Such as `kem/NewHope-USENIX/keygen/avx2`.
    pub name: String,
    /// The earlier time and the later one, in nanoseconds.
    pub times: [Figure; 2],
    /// The factor that the machine alone may explain.
    doubt: f64,
}

impl Change {
    /// `slower` or `faster`, if the gap between the two runs' quartiles is more than their spreads and the
    /// machine's own change of speed explain.
    pub fn mark(&self) -> Option<&'static str> {
        let [old, new] = self.times;
        let margin = self.doubt * (1.0 + old.spread() + new.spread());
        let is_slower = (new.low > margin * old.high).then_some("slower");
        is_slower.or((margin * new.high < old.low).then_some("faster"))
    }
}

/// The most by which the machine's own speed may differ between two runs, as a factor, if both measured it.
pub fn drift(old: &Results, new: &Results) -> Option<f64> {
    let ratio = new.setting.yardstick?.over(old.setting.yardstick?);
    Some(ratio.high.max(1.0 / ratio.low))
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [old, new] = self.times.map(|time| time.median / 1e3);
        let (name, percent) = (
            self.name.replace(char::is_control, "?"),
            100.0 * (new / old - 1.0),
        );
        write!(f, "{name:64}{old:12.3}{new:12.3}{percent:+8.1}%")?;
        self.mark().map_or(Ok(()), |mark| write!(f, "  {mark}"))
    }
}

/// The times that both runs have, and how many only one of them has.
pub fn compare(old: &Results, new: &Results) -> (Vec<Change>, usize) {
    let drift = drift(old, new).unwrap_or(1.0);
    let doubt = match old.is_too_noisy() || new.is_too_noisy() || drift > MOST_DRIFT {
        true => f64::INFINITY,
        false => LEAST_CHANGE * drift,
    };
    let (old, new) = (named_times(old), named_times(new));
    let change = |(name, later): &(String, Figure)| {
        let (_, earlier) = old.iter().find(|(other, _)| other == name)?;
        Some(Change {
            name: name.clone(),
            times: [*earlier, *later],
            doubt,
        })
    };
    let changes = Vec::from_iter(new.iter().filter_map(change));
    let unmatched = (old.len() + new.len()).saturating_sub(2 * changes.len());
    (changes, unmatched)
}

/// By Criterion's names.
fn named_times(results: &Results) -> Vec<(String, Figure)> {
    let mut times = Vec::new();
    for timing in &results.timings {
        for (operation, time) in &timing.nanoseconds {
            times.push((
                format!(
                    "{}/{}/{operation}/{}",
                    timing.kind, timing.scheme, timing.variant
                ),
                *time,
            ));
        }
    }
    for https in &results.https {
        times.push((
            format!("https/{}/{}", https.group, https.certificate.name()),
            https.idle_nanoseconds,
        ));
    }
    times
}
