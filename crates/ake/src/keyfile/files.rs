//! Key files on disk.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use zeroize::Zeroizing;

use super::create::create;
use super::{Error, Key, KeyFile, SIZE_LIMIT};

/// An ML-DSA seed in PKCS#8, in Base64.
const SHORTEST_KEY: usize = 72;

/// Reads a key of this type from a PEM or DER file. Errors name the file.
pub fn load<K: Key>(path: impl AsRef<Path>) -> io::Result<K> {
    load_with(path.as_ref(), KeyFile::to_key)
}

pub(crate) fn load_with<T>(path: &Path, open: fn(&KeyFile) -> Result<T, Error>) -> io::Result<T> {
    open(&KeyFile::read(path)?).map_err(|cause| refusal(path, cause))
}

/// Writes `key` to a new PEM file, as [`KeyFile::write`] does.
pub fn save<K: Key>(path: impl AsRef<Path>, key: &K) -> io::Result<()> {
    KeyFile::from_key(key).write(path)
}

impl KeyFile {
    /// Reads a PEM or DER file. Errors name it.
    pub fn read(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        // A buffer that grew would leave copies behind.
        let mut contents = Zeroizing::new(Vec::with_capacity(SIZE_LIMIT + 1));
        File::open(path)
            .and_then(|file| file.take(SIZE_LIMIT as u64 + 1).read_to_end(&mut contents))
            .map_err(|error| failure("read", path, error))?;
        Self::parse(&contents).map_err(|cause| refusal(path, cause))
    }

    /// Writes a new PEM file. If anything has that name, it is left alone and the error's kind is
    /// `AlreadyExists`. On Unix, a secret's file has mode 0600 from the start; elsewhere it takes
    /// its folder's permissions.
    ///
    /// Where the file system allows it, the file appears whole or not at all. On Linux a secret
    /// never has a temporary name, so a process that is killed leaves no copy of it.
    pub fn write(&self, path: impl AsRef<Path>) -> io::Result<()> {
        let (path, pem) = (path.as_ref(), self.to_pem());
        if pem.len() > SIZE_LIMIT {
            return Err(refusal(path, Error::TooLarge));
        }
        create(path, pem.as_bytes(), self.kind).map_err(|error| failure("create", path, error))
    }
}

/// A file's name, which cannot start a line of its own in a log, or steer a terminal.
fn shown(path: &Path) -> String {
    let escape = |character: char| match character {
        '\\' | '\'' | '"' => character.into(),
        _ => character.escape_debug().to_string(),
    };
    path.to_string_lossy().chars().map(escape).collect()
}

/// Refuses a key, as PEM or in Base64, that was given in place of its file's name. Ask this before you
/// quote a name in a message of your own. latkex's errors never quote such a name.
pub fn check_name(path: impl AsRef<Path>) -> io::Result<()> {
    let (path, text) = (path.as_ref(), path.as_ref().to_string_lossy());
    let is_base64 =
        |it: char| it.is_ascii_alphanumeric() || it.is_whitespace() || "+/=".contains(it);
    let is_encoded = text.len() >= SHORTEST_KEY && text.chars().all(is_base64);
    if (is_encoded || text.contains("-----BEGIN")) && !path.exists() {
        let message = "no file has this name, which may be a key and so is not shown: \
                       give a file's name, and not its contents";
        return Err(io::Error::new(ErrorKind::NotFound, message));
    }
    Ok(())
}

fn failure(verb: &str, path: &Path, error: io::Error) -> io::Error {
    let (kind, name) = (error.kind(), shown(path));
    let message = match check_name(path) {
        // The error's own text may quote the name.
        Err(hint) => format!("cannot {verb} the file ({kind}); {hint}"),
        Ok(()) if kind == ErrorKind::AlreadyExists => {
            format!("{name} exists, and key files are never overwritten")
        }
        Ok(()) => format!("cannot {verb} {name}: {error}"),
    };
    io::Error::new(kind, message)
}

fn refusal(path: &Path, cause: Error) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, Refusal(path.into(), cause))
}

#[derive(Debug, thiserror::Error)]
#[error("{path}: {cause}", path = shown(.0), cause = .1)]
struct Refusal(PathBuf, Error);

impl Error {
    /// The cause inside an error from this module, unless that is the file system's own.
    pub fn of(error: &io::Error) -> Option<&Self> {
        let cause = error.get_ref()?;
        (cause.downcast_ref()).or_else(|| Some(&cause.downcast_ref::<Refusal>()?.1))
    }
}
