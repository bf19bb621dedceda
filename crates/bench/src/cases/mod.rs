//! Everything that is timed.

mod blocks;
mod exchanges;
mod footprint;
mod handshakes;
mod savings;
mod signatures;
mod stopwatch;

use latkex_core::Backend;
use rand::{SeedableRng, rngs::StdRng};
use serde::{Deserialize, Serialize};

pub(crate) use blocks::ZZDSD_STEPS;
pub(crate) use exchanges::SET_ENDINGS;
pub use exchanges::of_set;
pub use footprint::Footprint;
pub(crate) use handshakes::PLAIN_BLISS;
pub(crate) use savings::{CACHING, HASHED_BYTES};
pub use stopwatch::Stopwatch;

/// A case for each of the catalogue's entries of these kinds.
macro_rules! cases {
    ($($table:tt)*) => {
        Vec::from_iter(latkex_ake::catalogue::list!(Case; $($table)*).into_iter().map(|(_, case)| case))
    };
}

use cases;

/// What sort of thing a case is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// An unauthenticated exchange.
    Kem,
    /// A signature scheme.
    Signature,
    /// An authenticated exchange.
    Handshake,
    /// Steps within a scheme.
    Block,
    /// A Gaussian sampler by itself.
    Sampler,
    /// A server's part of an exchange, with and without a cached public parameter.
    Cache,
    /// Hashing so many bytes.
    Hash,
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// How much work has gone into making the code fast.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tuning {
    /// Vector kernels or assembly.
    Tuned,
    /// A general-purpose Rust crate as it comes.
    Library,
    /// Plain Rust that was written only to be compared.
    Untuned,
}

/// Bits of security.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Security {
    /// `latkex-estimate`'s figure against classical computers.
    CoreSvp(u32),
    /// What the designers or a standard claim, against classical computers.
    Claimed(u32),
    /// A practical attack is known.
    Broken,
    /// No figure applies.
    Unrated,
}

impl Security {
    /// The estimator's figure, if it knows `scheme`.
    fn of(scheme: &str) -> Self {
        latkex_estimate::Scheme::named(scheme)
            .map_or(Self::Unrated, |it| Self::CoreSvp(it.security().classical))
    }
}

/// Runs each operation of a case once, and panics unless the outcome is right.
pub type Round = Box<dyn FnMut(&mut Stopwatch)>;

/// One implementation of one scheme.
pub struct Case {
    /// What sort of thing it is.
    pub kind: Kind,
    /// The scheme's name.
    pub scheme: String,
    /// What a round times.
    pub operations: &'static [&'static str],
    /// Whose code it is, unless it runs on latkex's backends.
    pub implementation: Option<&'static str>,
    /// How far the code is tuned.
    pub tuning: Tuning,
    /// The scheme's security.
    pub security: Security,
    /// Whether it tries again at random, so that a mean takes many rounds.
    pub retries: bool,
    prepare: Box<dyn Fn(StdRng) -> Round>,
}

impl Case {
    /// A case of latkex's own. `prepare` does what is not timed, such as making long-term keys.
    fn ours(
        kind: Kind,
        scheme: &str,
        operations: &'static [&'static str],
        prepare: Box<dyn Fn(StdRng) -> Round>,
    ) -> Self {
        Self {
            kind,
            scheme: scheme.into(),
            operations,
            implementation: None,
            tuning: Tuning::Tuned,
            security: Security::of(scheme),
            retries: false,
            prepare,
        }
    }

    fn by(self, implementation: &'static str, tuning: Tuning) -> Self {
        Self {
            implementation: Some(implementation),
            tuning,
            ..self
        }
    }

    fn rated(self, security: Security) -> Self {
        Self { security, ..self }
    }

    fn retrying(self) -> Self {
        Self {
            retries: true,
            ..self
        }
    }

    /// Sets the case up, with the same random numbers in every run.
    pub fn prepare(&self) -> Round {
        (self.prepare)(StdRng::seed_from_u64(0))
    }

    /// The name of each way to run the case, and the backend to force for it.
    pub fn variants(&self) -> Vec<(&'static str, Backend)> {
        let backends = backends();
        match self.implementation {
            Some(name) => vec![(name, fastest_backend())],
            None => backends.map(|backend| (backend.name(), backend)).collect(),
        }
    }

    /// Such as `kem/NewHope-USENIX`.
    pub fn name(&self) -> String {
        format!("{}/{}", self.kind, self.scheme)
    }
}

impl std::fmt::Debug for Case {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name())
    }
}

/// The backends that this processor runs, slowest first.
pub fn backends() -> impl Iterator<Item = Backend> {
    Backend::ALL
        .iter()
        .copied()
        .filter(|backend| backend.is_available())
}

/// The backend that latkex picks by itself.
pub fn fastest_backend() -> Backend {
    backends().last().unwrap_or(Backend::Portable)
}

/// Every case. Nothing is set up until [`Case::prepare`].
pub fn all() -> Vec<Case> {
    let lists = [
        exchanges::all(),
        signatures::all(),
        handshakes::all(),
        blocks::all(),
        savings::all(),
    ];
    lists.into_iter().flatten().collect()
}
