//! How far a scheme can be trusted.

use latkex_estimate::{Scheme, Security};

use crate::stderr;

/// What counts against a scheme, whatever its estimate.
#[derive(Clone, Copy)]
pub enum Standing {
    Ordinary,
    /// The libraries keep it behind their feature `research`.
    Research,
    /// A research set that this attack breaks.
    Broken(&'static str),
}

impl Standing {
    pub fn is_research(self) -> bool {
        !matches!(self, Self::Ordinary)
    }

    pub fn attack(self) -> Option<&'static str> {
        match self {
            Self::Broken(attack) => Some(attack),
            _ => None,
        }
    }

    /// Tells the user of each reason not to trust `name`.
    pub fn warn(self, name: &str) {
        if let Some(attack) = self.attack() {
            warning(name, &format!("broken: {attack}"));
        }
        if self.is_research() {
            warning(name, "a research set, for study only");
        }
        let bits = security(name).classical;
        if bits < 128 {
            let reason = format!("estimated at {bits} bits of security, below 128");
            warning(name, &reason);
        }
    }
}

/// The core-SVP estimate of one of the program's schemes.
pub fn security(name: &str) -> Security {
    let scheme = Scheme::named(name).expect("the estimator knows all that the program lists");
    scheme.security()
}

pub fn warning(name: &str, reason: &str) {
    stderr::note(format_args!("warning: {name} is {reason}"));
}
