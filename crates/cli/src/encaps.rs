//! `latkex encaps` and `latkex decaps`.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use latkex_ake::keyfile::{Error, Kind};
use latkex_core::{CcaKem, PublicKey, SecretKey, SharedSecret};
use rand::{rand_core::UnwrapErr, rngs::SysRng};
use zeroize::Zeroizing;

use crate::files::{self, StoredKey};
use crate::keygen::{self, Pair};
use crate::schemes::{self, KemEntry};

type Encapsulated = (Vec<u8>, SharedSecret);
/// What a good key makes of a ciphertext.
type Verdict = Result<SharedSecret, Error>;

/// What a KEM with reusable keys can do with files.
pub struct StoredKeys {
    pub keygen: fn() -> Pair,
    encapsulate: fn(&StoredKey) -> Result<Encapsulated>,
    decapsulate: fn(&StoredKey, &[u8]) -> Result<Verdict>,
}

impl StoredKeys {
    pub const fn of<K: CcaKem>() -> Self {
        Self {
            keygen: keygen::kem::<K>,
            encapsulate: |key| {
                let key = key.to_key(|raw| Ok(PublicKey::<K>::from_bytes(raw)?))?;
                Ok(key.encapsulate(&mut UnwrapErr(SysRng)))
            },
            decapsulate: |key, ciphertext| {
                let key = key.to_key(|raw| Ok(SecretKey::<K>::from_bytes(raw)?))?;
                Ok(key.decapsulate(ciphertext).map_err(Error::from))
            },
        }
    }
}

pub fn encaps(
    scheme: Option<&KemEntry>,
    public: &Path,
    ciphertext: &Path,
    out: &mut dyn Write,
) -> Result<()> {
    let key = StoredKey::open(public, Kind::PublicKey, scheme.map(|kem| kem.name))?;
    let (bytes, shared) = (key.find(schemes::kem)?.stored_keys()?.encapsulate)(&key)?;
    files::write(ciphertext, &bytes)?;
    print(&shared, out)
}

pub fn decaps(
    scheme: Option<&KemEntry>,
    secret: &Path,
    ciphertext: &Path,
    out: &mut dyn Write,
) -> Result<()> {
    let key = StoredKey::open(secret, Kind::SecretKey, scheme.map(|kem| kem.name))?;
    let decapsulate = key.find(schemes::kem)?.stored_keys()?.decapsulate;
    let shared = decapsulate(&key, &files::read(ciphertext)?)?;
    print(
        &shared.with_context(|| ciphertext.display().to_string())?,
        out,
    )
}

/// In hex, with no table that the secret would index.
pub fn print(shared: &SharedSecret, out: &mut dyn Write) -> Result<()> {
    let digits = Zeroizing::new(base16ct::lower::encode_string(shared.as_bytes()));
    Ok(writeln!(out, "{}", *digits)?)
}
