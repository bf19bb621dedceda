//! `latkex keygen`.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use latkex_ake::keyfile::{self, Key, KeyFile};
use latkex_ake::{Fingerprint, Identity, SecretKey, Suite};
use latkex_bliss::{ParameterSet, SigningKey, VerifyingKey};
use latkex_core::CcaKem;
use rand::{rand_core::UnwrapErr, rngs::SysRng};

use crate::schemes;
use crate::security::Standing;

pub struct Pair {
    secret: KeyFile,
    public: KeyFile,
    fingerprint: Fingerprint,
}

impl Pair {
    fn new(secret: &impl Key, public: &impl Key) -> Self {
        Self {
            secret: KeyFile::from_key(secret),
            public: KeyFile::from_key(public),
            fingerprint: keyfile::fingerprint(public),
        }
    }
}

pub fn kem<K: CcaKem>() -> Pair {
    let key = SecretKey::<K>::generate(&mut UnwrapErr(SysRng));
    Pair::new(&key, key.public_key())
}

pub fn signature<P: ParameterSet>() -> Pair {
    let key = SigningKey::<P>::generate(&mut UnwrapErr(SysRng));
    let public: &VerifyingKey<P> = key.as_ref();
    Pair::new(&key, public)
}

pub fn identity<S: Suite>() -> Pair {
    let identity = Identity::<S>::generate(&mut UnwrapErr(SysRng));
    Pair::new(&identity, identity.public())
}

/// A scheme or suite as `keygen` sees it.
#[derive(Clone, Copy)]
pub enum Named {
    Kem(&'static schemes::KemEntry),
    Other(&'static str, Standing, fn() -> Pair),
}

pub fn named(name: &str) -> Result<Named, String> {
    (schemes::kem(name).map(Named::Kem))
        .or(schemes::signer(name).map(|set| Named::Other(set.name, set.standing, set.keygen)))
        .or(schemes::suite(name)
            .map(|suite| Named::Other(suite.name, suite.standing, suite.keygen)))
        .map_err(|_| "no scheme or suite has this name; `latkex list` shows them".into())
}

pub fn run(named: Named, secret: &Path, public: &Path, out: &mut dyn Write) -> Result<()> {
    ensure!(secret != public, "--secret and --public name the same file");
    let pair = match named {
        Named::Kem(kem) => (kem.stored_keys()?.keygen)(),
        Named::Other(name, standing, generate) => {
            standing.warn(name);
            generate()
        }
    };
    pair.secret.write(secret)?;
    if let Err(error) = pair.public.write(public) {
        fs::remove_file(secret)
            .with_context(|| format!("{error}; and the new {} is left", secret.display()))?;
        return Err(error.into());
    }
    Ok(writeln!(out, "{}", pair.fingerprint)?)
}
