//! A Frodo set in a JSON file, which a person may have edited.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use latkex_estimate::{Scheme, SetFile};
use latkex_lwe_frodo::research::RuntimeFrodo;

use crate::{files, stderr};

/// The set at `path` and its estimates, after a warning about it.
pub fn load(path: &Path) -> Result<(RuntimeFrodo, Scheme)> {
    let set =
        read(path).with_context(|| format!("cannot read a set from {}", files::name(path)))?;
    let (name, scheme) = (
        set.name(),
        Scheme::from_parameters(set.name(), set.describe()),
    );
    stderr::warning(format_args!("{name} is an unreviewed set, for study only"));
    crate::security::warn_if_weak(name, scheme.security());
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

fn read(path: &Path) -> Result<RuntimeFrodo> {
    let mut bytes = Vec::new();
    files::open(path)?
        .take(SetFile::SIZE_LIMIT as u64 + 1)
        .read_to_end(&mut bytes)?;
    let (name, parameters) = SetFile::parse(&bytes)?.leak();
    RuntimeFrodo::new(name, &parameters).map_err(anyhow::Error::msg)
}
