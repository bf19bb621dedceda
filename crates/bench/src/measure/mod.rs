//! The report's measurements.
//!
//! A processor's speed drifts, so a run makes several short passes over everything. A slow spell
//! then spoils one pass of many cases, which their medians ignore, and not every pass of a few.

pub mod calm;
mod clock;
mod https;

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use self::calm::{Probed, calmest};
use crate::cases::{self, Case, Stopwatch};
use crate::https::{Certificate, key_exchanges};
use crate::results::{Figure, Results, Setting, Timing};

/// How much longer a case is measured if its time varies with its luck.
const RETRYING_FACTOR: u32 = 5;

/// How long a run measures.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// What the report calls it.
    pub mode: &'static str,
    /// The passes over the cases that count, and the least time for each case in each.
    pub cases: (usize, Duration),
    /// The same for each load of the HTTPS experiment.
    pub https: (usize, Duration),
    /// How many passes are made for each that counts.
    pub tries: usize,
    /// How many clients run at once, which is enough to saturate the machine. A power of two.
    pub clients: usize,
}

impl Effort {
    /// Under three minutes.
    pub const QUICK: Self = Self {
        mode: "quick",
        cases: (7, Duration::from_millis(12)),
        https: (5, Duration::from_millis(70)),
        tries: 1,
        clients: 8,
    };
    /// About a quarter of an hour.
    pub const FULL: Self = Self {
        mode: "full",
        cases: (15, Duration::from_millis(25)),
        https: (7, Duration::from_millis(120)),
        tries: 3,
        clients: 16,
    };
}

/// Is told of each step before it starts: how many are done, how many there are, and its name.
pub type Progress<'a> = &'a mut dyn FnMut(usize, usize, &str);

/// Measures everything, or only the cases whose names contain `filter`, in any letter case, and the `sets`
/// either way. This forces
/// backends, so nothing else should run in the process.
pub fn run(
    effort: Effort,
    filter: Option<&str>,
    sets: Vec<Case>,
    progress: Progress,
) -> Result<Results> {
    let (start, mut cases) = (Instant::now(), cases::all());
    let commit = commit();
    let wanted = filter.unwrap_or_default().to_lowercase();
    cases.retain(|case| case.name().to_lowercase().contains(&wanted));
    cases.extend(sets);
    ensure!(
        !cases.is_empty(),
        "no case's name contains {wanted:?}; they are such as kem/NewHope-USENIX"
    );
    let https_passes = if filter.is_some() { 0 } else { effort.https.0 };
    let experiments = key_exchanges().len() * Certificate::ALL.len();
    let (mut done, steps) = (
        0,
        effort.tries * (cases.len() * effort.cases.0 + experiments * https_passes),
    );
    let mut clock = Vec::new();
    let step = &mut |name: &str| {
        progress(done, steps, name);
        done += 1;
        clock.push(clock::gigahertz());
    };
    let (timings, yardstick) = time_cases(&cases, effort, step)?;
    cases::fastest_backend().force()?;
    let https = match filter {
        Some(_) => Vec::new(),
        None => https::time_https(effort, step)?,
    };

    let system =
        System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
    let setting = Setting {
        cpu: system
            .cpus()
            .first()
            .map_or("an unknown processor", |cpu| cpu.brand().trim())
            .into(),
        threads: std::thread::available_parallelism()?.get(),
        system: format!("{} on {}", std::env::consts::OS, std::env::consts::ARCH),
        version: env!("CARGO_PKG_VERSION").into(),
        commit,
        compiler: Some(env!("COMPILER").into()),
        gigahertz: Some(Figure::of(&clock)),
        yardstick: Some(yardstick),
        filter: filter.map(Into::into),
        backends: cases::backends()
            .map(|backend| backend.name().into())
            .collect(),
        mode: effort.mode.into(),
        release: !cfg!(debug_assertions),
        passes: effort.cases.0,
        https_passes,
        tries: Some(effort.tries),
        clients: effort.clients,
        seconds: start.elapsed().as_secs(),
    };
    Ok(Results {
        setting,
        timings,
        https,
    })
}

/// What the checkout that this was built in has now, marked if its files differ.
fn commit() -> Option<String> {
    let mut git = Command::new("git");
    git.args(["describe", "--always", "--dirty", "--exclude=*"]);
    let output = git.current_dir(env!("CARGO_MANIFEST_DIR")).output().ok()?;
    (output.status.success()).then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}

/// Also gives the yardstick's time.
fn time_cases(
    cases: &[Case],
    effort: Effort,
    step: &mut dyn FnMut(&str),
) -> Result<(Vec<Timing>, Figure)> {
    let (passes, time) = effort.cases;
    let mut rounds: Vec<_> = cases.iter().map(|_| None).collect();
    // For each case and variant, each pass's stopwatch and its number of rounds.
    let mut seen: Vec<_> = cases
        .iter()
        .map(|case| vec![Vec::new(); case.variants().len()])
        .collect();
    let mut yardstick = Vec::new();
    for _ in 0..passes * effort.tries {
        yardstick.push(Probed::here(effort, || clock::yardstick(4 * time)));
        for ((case, round), seen) in cases.iter().zip(&mut rounds).zip(&mut seen) {
            step(&case.name());
            let round = round.get_or_insert_with(|| case.prepare());
            let time = time * if case.retries { RETRYING_FACTOR } else { 1 };
            for ((_, backend), seen) in case.variants().into_iter().zip(seen) {
                backend.force()?;
                seen.push(Probed::here(effort, || measure(round, case, time)));
            }
        }
    }

    let mut timings = Vec::new();
    for ((case, round), seen) in cases.iter().zip(rounds.iter_mut().flatten()).zip(seen) {
        for ((variant, backend), seen) in case.variants().into_iter().zip(seen) {
            let seen = calmest(&seen, passes);
            let mut scales = Stopwatch::weighing(case.operations);
            backend.force()?;
            round(&mut scales);
            let figure = |at: usize| {
                let means = seen
                    .iter()
                    .map(|(watch, rounds)| watch.totals()[at] / f64::from(*rounds));
                (
                    case.operations[at].into(),
                    Figure::of(&means.collect::<Vec<_>>()),
                )
            };
            timings.push(Timing {
                kind: case.kind,
                scheme: case.scheme.clone(),
                variant: variant.into(),
                tuning: case.tuning,
                security: case.security,
                public_key: seen[0].0.public_key,
                secret_key: seen[0].0.secret_key,
                sent: seen[0].0.sent,
                footprints: scales.footprints().into(),
                nanoseconds: (0..case.operations.len()).map(figure).collect(),
            });
        }
    }
    let yardstick = Vec::from_iter(calmest(&yardstick, passes).into_iter().copied());
    Ok((timings, Figure::of(&yardstick)))
}

/// Runs rounds for `time`, and counts them. The first only warms the caches, if there is a second.
fn measure(round: &mut cases::Round, case: &Case, time: Duration) -> (Stopwatch, u32) {
    let (start, mut watch, mut rounds) = (Instant::now(), Stopwatch::new(case.operations), 0);
    round(&mut watch);
    while start.elapsed() < time {
        if rounds == 0 {
            watch = Stopwatch::new(case.operations);
        }
        round(&mut watch);
        rounds += 1;
    }
    (watch, rounds.max(1))
}
