//! `latkex encaps` and `latkex decaps`.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use latkex_ake::catalogue::{Listing, list};
use latkex_ake::keyfile::{Error, Kind};
use latkex_core::{CcaKem, PublicKey, SecretKey, SharedSecret};
use rand::{rand_core::UnwrapErr, rngs::SysRng};
use zeroize::Zeroizing;

use crate::stored_key::StoredKey;
use crate::{file_identity, files, schemes, security};

type Encapsulated = (Vec<u8>, SharedSecret);
/// What a good key makes of a ciphertext.
type Verdict = Result<SharedSecret, Error>;

/// What a KEM with reusable keys can do with files.
struct StoredKeys {
    encapsulate: fn(&StoredKey) -> Result<Encapsulated>,
    decapsulate: fn(&StoredKey, &[u8]) -> Result<Verdict>,
}

impl StoredKeys {
    fn of(key: &StoredKey) -> Result<Self> {
        let scheme = key.find(schemes::kem)?;
        security::check_stored(&scheme)?;
        let table = list!(with_hybrids StoredKeys; reusable<K> => StoredKeys::new::<K>());
        Ok(schemes::pick(table, &scheme).expect("every other KEM has stored keys"))
    }

    fn new<K: CcaKem>() -> Self {
        Self {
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
    scheme: Option<Listing>,
    public: &Path,
    ciphertext: &Path,
    out: &mut dyn Write,
) -> Result<()> {
    let output = ("--ciphertext", ciphertext);
    file_identity::refuse(&[("--public", public)], &[output, printed_secret()])?;
    let key = StoredKey::open(public, Kind::PublicKey, scheme.map(|kem| kem.name))?;
    let (bytes, shared) = (StoredKeys::of(&key)?.encapsulate)(&key)?;
    file_identity::refuse_after_notes(output)?;
    files::write(ciphertext, &bytes)?;
    print(shared.as_bytes(), out)
}

pub fn decaps(
    scheme: Option<Listing>,
    secret: &Path,
    ciphertext: &Path,
    out: &mut dyn Write,
) -> Result<()> {
    let inputs = [("--secret", secret), ("--ciphertext", ciphertext)];
    file_identity::refuse(&inputs, &[printed_secret()])?;
    let key = StoredKey::open(secret, Kind::SecretKey, scheme.map(|kem| kem.name))?;
    let decapsulate = StoredKeys::of(&key)?.decapsulate;
    let shared = decapsulate(&key, &files::read(ciphertext)?.0)?;
    print(
        shared
            .with_context(|| files::name(ciphertext).to_string())?
            .as_bytes(),
        out,
    )
}

fn printed_secret() -> file_identity::Named<'static> {
    ("the shared secret on standard output", Path::new("-"))
}

/// In hex, with no table that the secret would index. A whole line passes `out`'s buffer by.
pub fn print(shared: &[u8], out: &mut dyn Write) -> Result<()> {
    let mut line = Zeroizing::new(vec![b'\n'; 2 * shared.len() + 1]);
    base16ct::lower::encode(shared, &mut line).expect("the line has room");
    Ok(out.write_all(&line)?)
}
