//! How far a scheme can be trusted.

use anyhow::{Result, ensure};
use latkex_ake::catalogue::{Family, KeyUse, Listing, Standing};
use latkex_estimate::{Scheme, Security};
use serde_json::{Value, json};

use crate::stderr;

/// Tells the user of each reason not to trust `scheme`.
pub fn warn(&Listing { name, standing, .. }: &Listing) {
    if let Standing::Broken(attack) = standing {
        stderr::warning(format!("{name} is broken: {attack}"));
    }
    if standing != Standing::Ordinary {
        stderr::warning(format!("{name} is a research set, for study only"));
    }
    warn_if_weak(name, security(name));
}

pub fn warn_if_weak(name: &str, security: Security) {
    if let bits @ ..128 = security.classical {
        stderr::warning(format!(
            "{name} is estimated at {bits} bits of security, below 128"
        ));
    }
}

/// As [`warn`], for a command that keeps keys in files. Refuses a KEM whose keys are used once.
pub fn check_stored(scheme: &Listing) -> Result<()> {
    let name = scheme.name;
    ensure!(
        scheme.family != Family::Kem(KeyUse::Once),
        "{name} has no stored keys, as a reused one would leak; see `latkex exchange`"
    );
    warn(scheme);
    if scheme.family == Family::Kem(KeyUse::Under256Times) {
        stderr::warning(format!(
            "{name} is for keys that receive fewer than 256 ciphertexts"
        ));
    }
    Ok(())
}

/// The core-SVP estimate.
pub fn security(name: &str) -> Security {
    Scheme::named(name)
        .expect("the estimator has the whole catalogue")
        .security()
}

pub fn as_json(name: &str) -> Value {
    let bits = security(name);
    json!({"classical": bits.classical, "quantum": bits.quantum})
}
