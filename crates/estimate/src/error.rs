//! Why a question was refused.

use std::fmt;
use std::ops::RangeInclusive;

/// Why a name or a parameter was refused.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// No set or suite has this name.
    UnknownScheme(String),
    /// A search found nothing that meets all its demands.
    NoSet,
    /// A number makes no sense, or is too large to answer for quickly.
    #[non_exhaustive]
    Parameter {
        /// Its name, such as `"sigma"`.
        name: &'static str,
        /// What it was.
        value: f64,
        /// What it must be, such as `"from 1 to 64"`.
        requirement: String,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownScheme(name) => write!(f, "no scheme is named {name:?}"),
            Self::NoSet => f.write_str(
                "no set with n up to 2048, q up to 2^16 and a variance from 1 to 36 is that secure and fails that \
                 rarely: ask for less security or allow more failures",
            ),
            Self::Parameter {
                name,
                value,
                requirement,
            } => write!(f, "{name} must be {requirement}, got {}", Number(*value)),
        }
    }
}

impl std::error::Error for Error {}

/// A number in full, unless that takes more than about twenty digits.
struct Number(f64);

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == 0.0 || (1e-6..1e20).contains(&self.0.abs()) {
            write!(f, "{}", self.0)
        } else {
            write!(f, "{:e}", self.0)
        }
    }
}

/// Refuses `value` unless `holds`.
pub(crate) fn require(
    holds: bool,
    name: &'static str,
    value: f64,
    requirement: impl fmt::Display,
) -> Result<(), Error> {
    if holds {
        return Ok(());
    }
    Err(Error::Parameter {
        name,
        value,
        requirement: requirement.to_string(),
    })
}

/// Refuses a `value` outside `range`, as NaN always is.
pub(crate) fn within(
    name: &'static str,
    value: f64,
    range: RangeInclusive<f64>,
) -> Result<(), Error> {
    let (least, most) = (Number(*range.start()), Number(*range.end()));
    let requirement = format_args!("from {least} to {most}");
    require(range.contains(&value), name, value, requirement)
}
