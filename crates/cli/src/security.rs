//! How far a scheme can be trusted.

use std::fmt;
use std::io::{self, Write};

#[derive(Clone, Copy)]
pub struct Security {
    /// The core-SVP estimates in bits.
    pub classical: u16,
    pub quantum: u16,
    /// Whether the libraries keep it behind their feature `research`.
    pub research: bool,
    /// What breaks it, whatever the estimate.
    pub attack: Option<&'static str>,
}

pub const fn bits(classical: u16, quantum: u16) -> Security {
    Security {
        classical,
        quantum,
        research: false,
        attack: None,
    }
}

impl Security {
    pub const fn research(self) -> Self {
        Self {
            research: true,
            ..self
        }
    }

    pub const fn broken(self, attack: &'static str) -> Self {
        Self {
            attack: Some(attack),
            ..self.research()
        }
    }

    /// Tells the user of each reason not to trust `name`.
    pub fn warn(self, name: &str) {
        let bits = self.classical;
        let reasons = [
            self.attack.map(|attack| format!("broken: {attack}")),
            self.research
                .then(|| "a research set, for study only".into()),
            (bits < 128).then(|| format!("estimated at {bits} bits of security, below 128")),
        ];
        for reason in reasons.iter().flatten() {
            warning(name, reason);
        }
    }
}

pub fn warning(name: &str, reason: &str) {
    // A warning that cannot be shown is no reason to stop.
    let _ = writeln!(io::stderr(), "warning: {name} is {reason}");
}

impl fmt::Display for Security {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let standing = match (self.attack, self.research) {
            (Some(_), _) => "BROKEN",
            (None, true) => "research",
            (None, false) => "",
        };
        write!(f, "{:>3}/{:<3} {standing:8}", self.classical, self.quantum)
    }
}
