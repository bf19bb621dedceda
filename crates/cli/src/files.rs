//! The files that the commands read and write.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use latkex_ake::keyfile::{Error, Key, KeyFile, Kind};
use zeroize::Zeroizing;

const SIZE_LIMIT: usize = 1 << 20;

/// A key, ciphertext or signature.
pub fn read(path: &Path) -> Result<Zeroizing<Vec<u8>>> {
    let mut contents = Zeroizing::new(Vec::with_capacity(SIZE_LIMIT + 1));
    File::open(path)
        .and_then(|file| file.take(SIZE_LIMIT as u64 + 1).read_to_end(&mut contents))
        .with_context(|| format!("cannot read {}", path.display()))?;
    let name = path.display();
    ensure!(!contents.is_empty(), "{name}: {}", Error::Empty);
    ensure!(
        contents.len() <= SIZE_LIMIT,
        "{name} is larger than 1 MiB, and so no key, ciphertext or signature"
    );
    Ok(contents)
}

/// Writes to a new file, an empty one or a pipe, so that a mistaken name loses nothing.
pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
    let name = path.display();
    let failure = || format!("cannot write {name}");
    let file = File::options().append(true).create(true).open(path);
    let mut file = file.with_context(failure)?;
    let metadata = file.metadata().with_context(failure)?;
    ensure!(metadata.len() == 0, "{name} exists, and is not overwritten");
    let written = file.write_all(contents).inspect_err(|_| {
        // A part of the contents would only block the next attempt.
        let _ = file.set_len(0);
    });
    written.with_context(failure)
}

/// A key whose type is not known yet.
pub struct StoredKey {
    path: PathBuf,
    form: Form,
}

enum Form {
    Named(KeyFile),
    /// The user has named the scheme.
    Raw(&'static str, Zeroizing<Vec<u8>>),
}

impl StoredKey {
    /// Opens a key of this `kind`, which may be raw if its `scheme` is given.
    pub fn open(path: &Path, kind: Kind, scheme: Option<&'static str>) -> Result<Self> {
        let (contents, name) = (read(path)?, path.display());
        let may_be_raw = !matches!(kind, Kind::Identity | Kind::PublicIdentity);
        let form = match scheme {
            Some(scheme) => Form::Raw(scheme, contents),
            None => match KeyFile::parse(&contents) {
                Ok(file) if file.kind() == kind => Form::Named(file),
                Ok(file) => bail!(
                    "{name}: expected a {kind}, got a {} of {}",
                    file.kind(),
                    file.scheme().escape_debug()
                ),
                Err(cause @ Error::NotAKeyFile) if may_be_raw => {
                    bail!("{name}: {cause}; a raw key needs --scheme NAME")
                }
                Err(cause) => bail!("{name}: {cause}"),
            },
        };
        let path = path.into();
        Ok(Self { path, form })
    }

    /// The entry for this key's scheme.
    pub fn find<T>(&self, look_up: fn(&str) -> Result<T, String>) -> Result<T> {
        let scheme = match &self.form {
            Form::Named(file) => file.scheme(),
            Form::Raw(scheme, _) => scheme,
        };
        let path = self.path.display();
        look_up(scheme)
            .ok()
            .with_context(|| format!("{path}: this program has no scheme named {scheme:?}"))
    }

    /// The key, which `from_raw` reads if the user has named the scheme.
    pub fn to_key<K: Key>(&self, from_raw: fn(&[u8]) -> Result<K, Error>) -> Result<K> {
        let key = match &self.form {
            Form::Named(file) => file.to_key(),
            Form::Raw(_, bytes) => from_raw(bytes)
                .or_else(|cause| KeyFile::parse(bytes).map_or(Err(cause), |file| file.to_key())),
        };
        key.with_context(|| self.path.display().to_string())
    }

    /// An identity, which is never raw: its bytes would also be a KEM's key.
    pub fn to_identity<K: Key>(&self) -> Result<K> {
        self.to_key(|_| Err(Error::NotAKeyFile))
    }
}
