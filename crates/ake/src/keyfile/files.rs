//! Key files on disk.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use zeroize::Zeroizing;

use super::create::create;
use super::{Error, Key, KeyFile, SIZE_LIMIT};

/// Reads a key of this type from a PEM or DER file. Errors name the file.
pub fn load<K: Key>(path: impl AsRef<Path>) -> io::Result<K> {
    let path = path.as_ref();
    let key = KeyFile::read(path)?.to_key();
    key.map_err(|cause| refusal(path, cause))
}

/// Writes `key` to a new PEM file, as [`KeyFile::write`] does.
pub fn save<K: Key>(path: impl AsRef<Path>, key: &K) -> io::Result<()> {
    KeyFile::from_key(key).write(path)
}

impl KeyFile {
    /// Reads a PEM or DER file. Errors name it.
    pub fn read(path: impl AsRef<Path>) -> io::Result<Self> {
        read(path.as_ref())
    }

    /// Writes a new PEM file. If anything has that name, it is left alone and the error's kind is
    /// `AlreadyExists`. On Unix, a secret's file has mode 0600 from the start; elsewhere it takes
    /// its folder's permissions.
    ///
    /// Where the file system allows it, the file appears whole or not at all. On Linux a secret
    /// never has a temporary name, so a process that is killed leaves no copy of it.
    pub fn write(&self, path: impl AsRef<Path>) -> io::Result<()> {
        write(self, path.as_ref())
    }
}

fn read(path: &Path) -> io::Result<KeyFile> {
    // A buffer that grew would leave copies behind.
    let mut contents = Zeroizing::new(Vec::with_capacity(SIZE_LIMIT + 1));
    File::open(path)
        .and_then(|file| file.take(SIZE_LIMIT as u64 + 1).read_to_end(&mut contents))
        .map_err(|error| failure("read", path, error))?;
    KeyFile::parse(&contents).map_err(|cause| refusal(path, cause))
}

fn write(file: &KeyFile, path: &Path) -> io::Result<()> {
    let pem = file.to_pem();
    if pem.len() > SIZE_LIMIT {
        return Err(refusal(path, Error::TooLarge));
    }
    create(path, pem.as_bytes(), file.kind).map_err(|error| failure("create", path, error))
}

/// A file's name, which cannot start a line of its own in a log, or steer a terminal.
pub(crate) fn shown(path: &Path) -> String {
    let escape = |character: char| match character {
        '\\' | '\'' | '"' => character.into(),
        _ => character.escape_debug().to_string(),
    };
    path.to_string_lossy().chars().map(escape).collect()
}

fn failure(verb: &str, path: &Path, error: io::Error) -> io::Error {
    let path = shown(path);
    let message = match error.kind() {
        ErrorKind::AlreadyExists => format!("{path} exists, and key files are never overwritten"),
        _ => format!("cannot {verb} {path}: {error}"),
    };
    io::Error::new(error.kind(), message)
}

fn refusal(path: &Path, cause: Error) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, Refusal(path.into(), cause))
}

#[derive(Debug)]
struct Refusal(PathBuf, Error);

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", shown(&self.0), self.1)
    }
}

impl core::error::Error for Refusal {}

impl Error {
    /// The cause inside an error from this module, unless that is the file system's own.
    pub fn of(error: &io::Error) -> Option<&Self> {
        Some(&error.get_ref()?.downcast_ref::<Refusal>()?.1)
    }
}
