//! What a run measured: the content of `results.json`.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::cases::{Footprint, Kind, Security, Tuning};
use crate::https::{Certificate, PAGES};

/// The quartiles of one quantity over a run's passes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    /// The lower quartile.
    pub low: f64,
    /// What the report shows.
    pub median: f64,
    /// The upper quartile.
    pub high: f64,
}

/// The value that a `share` of the sorted `values` lie below, between neighbours if need be.
///
/// # Panics
/// If there are none.
pub fn quantile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let at = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[at.floor() as usize], sorted[at.ceil() as usize]);
    below + (above - below) * at.fract()
}

impl Figure {
    /// The quartiles of `values`, to two decimals.
    pub fn of(values: &[f64]) -> Self {
        let [low, median, high] =
            [0.25, 0.5, 0.75].map(|share| (quantile(values, share) * 100.0).round() / 100.0);
        Self { low, median, high }
    }

    /// Half the distance between the quartiles, as a share of the median.
    pub fn spread(self) -> f64 {
        (self.high - self.low) / 2.0 / self.median
    }

    /// The ratio, from the least to the most that the quartiles allow.
    pub fn over(self, other: Self) -> Self {
        Self {
            low: self.low / other.high,
            median: self.median / other.median,
            high: self.high / other.low,
        }
    }

    fn is_sound(self) -> bool {
        1e-3 < self.low && self.low <= self.median && self.median <= self.high && self.high < 1e15
    }
}

impl std::iter::Sum for Figure {
    fn sum<I: Iterator<Item = Self>>(figures: I) -> Self {
        figures.fold(Self::of(&[0.0]), |sum, term| Self {
            low: sum.low + term.low,
            median: sum.median + term.median,
            high: sum.high + term.high,
        })
    }
}

/// Where and how a run was made.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setting {
    /// The processor's name.
    pub cpu: String,
    /// The logical processors that the run could use.
    pub threads: usize,
    /// The operating system and the architecture.
    pub system: String,
    /// latkex's version.
    pub version: String,
    /// The commit that was checked out, if there was one.
    pub commit: Option<String>,
    /// What `rustc --version` said.
    pub compiler: Option<String>,
    /// The processor's clock during the run.
    pub gigahertz: Option<Figure>,
    /// The nanoseconds of fixed work, which show the machine's own speed during the run.
    pub yardstick: Option<Figure>,
    /// What the cases' names had to contain, if the run was of only some.
    pub filter: Option<String>,
    /// The backends that were timed. The last is the one that latkex picks.
    pub backends: Vec<String>,
    /// `quick` or `full`.
    pub mode: String,
    /// Whether it was built without debug assertions, as by `--release`.
    pub release: bool,
    /// How often each case was measured.
    pub passes: usize,
    /// How often each HTTPS experiment was.
    pub https_passes: usize,
    /// How many passes were made for each of those, which were the calmest.
    pub tries: Option<usize>,
    /// The clients behind its rates.
    pub clients: usize,
    /// How long the run took.
    pub seconds: u64,
}

/// One case on one backend.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Timing {
    /// What sort of thing it is.
    pub kind: Kind,
    /// The scheme's name.
    pub scheme: String,
    /// A backend of latkex, or another implementation.
    pub variant: String,
    /// How far the code is tuned.
    pub tuning: Tuning,
    /// The scheme's security.
    pub security: Security,
    /// The bytes in a public key.
    pub public_key: usize,
    /// The bytes in a handshake's long-term secret key.
    pub secret_key: Option<usize>,
    /// The bytes in all messages of one exchange, or in one signature.
    pub sent: usize,
    /// Each operation and its time.
    pub nanoseconds: Vec<(String, Figure)>,
    /// The same operations' memory.
    #[serde(default)]
    pub footprints: Vec<Footprint>,
}

impl Timing {
    /// The time of `operation`, if it was measured.
    pub fn get(&self, operation: &str) -> Option<Figure> {
        let found = self.nanoseconds.iter().find(|(name, _)| name == operation);
        found.map(|&(_, figure)| figure)
    }

    /// Both parties' time in one exchange. A handshake's long-term keys are made beforehand.
    pub fn total(&self) -> Figure {
        let counted = |name: &str| self.kind != Kind::Handshake || name != "keygen";
        let operations = self.nanoseconds.iter().filter(|(name, _)| counted(name));
        operations.map(|&(_, figure)| figure).sum()
    }
}

/// One point of a latency curve.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CurvePoint {
    /// The connections open at once.
    pub clients: usize,
    /// The connections a second.
    pub rate: Figure,
    /// The median connection time.
    pub nanoseconds: Figure,
}

/// The HTTPS experiment for one group and one certificate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Https {
    /// The group's name.
    pub group: String,
    /// The server's certificate.
    pub certificate: Certificate,
    /// The TLS records of a handshake, both ways.
    pub handshake_bytes: usize,
    /// Connections a second, for each of the [`PAGES`].
    pub rates: [Figure; PAGES.len()],
    /// Connections for each second that the server's thread worked.
    pub server_rates: [Figure; PAGES.len()],
    /// The median connection time with one client.
    pub idle_nanoseconds: Figure,
    /// Its 75th percentile at 70% of the highest rate.
    pub loaded_nanoseconds: Figure,
    /// For 1-byte pages. Empty with an RSA certificate.
    pub curve: Vec<CurvePoint>,
}

impl Https {
    /// The KEM's name, if the group is a hybrid.
    pub fn lattice_half(&self) -> Option<&str> {
        ["P256-", "P384-"]
            .iter()
            .find_map(|curve| self.group.strip_prefix(curve))
    }
}

/// A whole run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    /// Where and how it was made.
    pub setting: Setting,
    /// The cases.
    pub timings: Vec<Timing>,
    /// The HTTPS experiments.
    pub https: Vec<Https>,
}

impl Results {
    /// Whether `timing` is of latkex's own code.
    pub fn is_ours(&self, timing: &Timing) -> bool {
        self.setting.backends.contains(&timing.variant)
    }

    /// For the times, and for the HTTPS rates if there are any: the median spread, and that which nine in ten stay below.
    pub fn spreads(&self) -> Vec<(&'static str, [f64; 2])> {
        let times = self.timings.iter().flat_map(|it| &it.nanoseconds);
        let rates = (self.https.iter()).flat_map(|it| it.rates.iter().chain(&it.server_rates));
        let all = [
            ("time", Vec::from_iter(times.map(|it| it.1.spread()))),
            ("HTTPS rate", Vec::from_iter(rates.map(|it| it.spread()))),
        ];
        (all.into_iter().filter(|it| !it.1.is_empty()))
            .map(|(what, spreads)| (what, [0.5, 0.9].map(|share| quantile(&spreads, share))))
            .collect()
    }

    /// Whether the passes disagree so much that differences of a tenth or more may be the machine's.
    pub fn is_too_noisy(&self) -> bool {
        !self.noisy_parts().is_empty()
    }

    /// Those of the [`spreads`](Self::spreads) that are too wide.
    pub fn noisy_parts(&self) -> Vec<&'static str> {
        let is_wide = |(_, [usual, high]): &(&str, [f64; 2])| *usual > 0.05 || *high > 0.2;
        let spreads = self.spreads().into_iter();
        spreads.filter(is_wide).map(|it| it.0).collect()
    }

    /// The cycles that a time's median stands for, at the run's median clock.
    pub fn cycles(&self, nanoseconds: Figure) -> Option<f64> {
        Some(nanoseconds.median * self.setting.gigahertz?.median)
    }

    /// The timings without latkex's slower backends.
    pub fn headline(&self, kind: Kind) -> impl Iterator<Item = &Timing> {
        let fastest = self.setting.backends.last();
        let kept =
            move |timing: &&Timing| !self.is_ours(timing) || Some(&timing.variant) == fastest;
        self.timings
            .iter()
            .filter(move |timing| timing.kind == kind)
            .filter(kept)
    }

    /// latkex's `scheme` on the backend that it picks, or else the first implementation.
    pub fn find(&self, kind: Kind, scheme: &str) -> Result<&Timing> {
        let found = self.headline(kind).find(|timing| timing.scheme == scheme);
        found.with_context(|| format!("the results lack {scheme}"))
    }

    /// One backend or implementation of `scheme`.
    pub fn variant(&self, kind: Kind, scheme: &str, variant: &str) -> Option<&Timing> {
        let wanted = |timing: &&Timing| {
            timing.kind == kind && timing.scheme == scheme && timing.variant == variant
        };
        self.timings.iter().find(wanted)
    }

    /// One HTTPS experiment.
    pub fn https(&self, group: &str, certificate: Certificate) -> Result<&Https> {
        let found = self
            .https
            .iter()
            .find(|it| it.group == group && it.certificate == certificate);
        found.with_context(|| {
            format!(
                "the results lack HTTPS with {group} and {}",
                certificate.name()
            )
        })
    }

    /// Refuses figures that no run gives, and that a chart's axes could not hold.
    pub fn check(&self) -> Result<()> {
        ensure!(!self.timings.is_empty(), "the results have no values");
        ensure!(
            self.setting.yardstick.is_none_or(Figure::is_sound),
            "the yardstick is out of range"
        );
        for timing in &self.timings {
            let sound = !timing.nanoseconds.is_empty()
                && timing
                    .nanoseconds
                    .iter()
                    .all(|(_, figure)| figure.is_sound());
            ensure!(
                sound,
                "{} has a time that is missing or out of range",
                timing.scheme
            );
            let fits = timing.sent.max(timing.public_key) < 1 << 28;
            ensure!(fits, "{} has a size that is out of range", timing.scheme);
        }
        for https in &self.https {
            let curve = https
                .curve
                .iter()
                .flat_map(|point| [point.rate, point.nanoseconds]);
            let times = [https.idle_nanoseconds, https.loaded_nanoseconds];
            let mut figures = curve
                .chain(https.rates)
                .chain(https.server_rates)
                .chain(times);
            ensure!(
                figures.all(Figure::is_sound),
                "HTTPS with {} has a figure out of range",
                https.group
            );
        }
        Ok(())
    }
}
