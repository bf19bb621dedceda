//! A Frodo set in a JSON file, which a person may have edited.

use std::path::Path;

use anyhow::{Context, Result};
use latkex_estimate::{Scheme, SetFile};
use latkex_lwe_frodo::research::RuntimeFrodo;

use crate::{files, stderr};

pub const HYBRID_GAP: &str = "the lattice-estimator rates Frodo sets up to 9 bits lower, by a hybrid attack that these \
    figures leave out; the gap is widest for a variance near 1";

/// The set at `path` and its estimates, after a warning about it.
pub fn load(path: &Path) -> Result<(RuntimeFrodo, Scheme)> {
    let read = || SetFile::load(files::open(path)?);
    let set = read().with_context(|| format!("cannot read a set from {}", files::name(path)))?;
    let (name, scheme) = (
        set.name(),
        Scheme::from_parameters(set.name(), set.describe()),
    );
    stderr::warning(format_args!("{name} is an unreviewed set, for study only"));
    stderr::warning(HYBRID_GAP);
    crate::security::warn_if_weak(name, scheme.security());
    if let Some((secret, bits @ ..128)) = scheme.guessing_limits().first() {
        stderr::warning(format_args!(
            "{name} has a {secret} of only {bits} bits, which is its limit"
        ));
    }
    Ok((set, scheme))
}

/// As [`load`], for a command that shows no estimate, and so must give its warnings here.
pub fn load_to_run(path: &Path) -> Result<RuntimeFrodo> {
    let (set, scheme) = load(path)?;
    for warning in scheme.estimate(Default::default()).warnings {
        stderr::warning(format_args!("{warning}"));
    }
    Ok(set)
}
