//! The files that the commands read and write, where `-` is a standard stream.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use latkex_ake::keyfile::{Error, check_name};
use zeroize::Zeroizing;

use crate::stdio::{self, Stdio};

const SIZE_LIMIT: usize = 1 << 20;

pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What messages call an input.
pub fn name(path: &Path) -> impl Display {
    match is_standard(path) {
        true => Path::new("standard input").display(),
        false if check_name(path).is_err() => Path::new("the file").display(),
        false => path.display(),
    }
}

pub fn open(path: &Path) -> io::Result<Stdio> {
    match is_standard(path) {
        true => stdio::input(),
        false => check_name(path).and_then(|()| File::open(path).map(Stdio::from)),
    }
}

/// A key, ciphertext or signature, and the file that it came from.
pub fn read(path: &Path) -> Result<(Zeroizing<Vec<u8>>, Stdio)> {
    let name = name(path);
    let failure = || format!("cannot read {name}");
    let mut contents = Zeroizing::new(Vec::with_capacity(SIZE_LIMIT + 1));
    let mut source = open(path)
        .with_context(failure)?
        .take(SIZE_LIMIT as u64 + 1);
    source.read_to_end(&mut contents).with_context(failure)?;
    ensure!(!contents.is_empty(), "{name}: {}", Error::Empty);
    ensure!(
        contents.len() <= SIZE_LIMIT,
        "{name} is larger than 1 MiB, and so no key, ciphertext or signature"
    );
    Ok((contents, source.into_inner()))
}

/// Writes to a new file, an empty one or a stream, so that a mistaken name loses nothing.
pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
    if is_standard(path) {
        return print(contents);
    }
    let name = name(path);
    let failure = || format!("cannot write {name}");
    let file = File::options().append(true).create(true).open(path);
    let mut file = Stdio::from(file.with_context(failure)?);
    let metadata = file.file().metadata().with_context(failure)?;
    // Some systems give what waits in a pipe as its length.
    let is_free = metadata.len() == 0 || !metadata.is_file();
    ensure!(is_free, "{name} exists, and is not overwritten");
    let written = file.write_all(contents).inspect_err(|_| {
        // A part of the contents would only block the next attempt.
        let _ = file.file().set_len(0);
    });
    written.with_context(failure)
}

/// Through no buffer, which would keep a copy of a secret.
pub fn print(contents: &[u8]) -> Result<()> {
    (stdio::output().and_then(|mut out| out.write_all(contents)))
        .context("cannot write standard output")
}

/// Warns if users other than its owner may read or change a file that holds a secret.
#[cfg(unix)]
pub fn warn_if_exposed(file: &File, name: impl Display) {
    use std::os::unix::fs::MetadataExt;

    // A file that has no name, such as a shell's here-document, is out of their reach.
    let reachable = file
        .metadata()
        .ok()
        .filter(|it| it.is_file() && it.nlink() > 0);
    let mode = reachable.map_or(0, |metadata| metadata.mode() & 0o777);
    let ability = match (mode & 0o044, mode & 0o022) {
        (0, 0) => return,
        (_, 0) => "read",
        (0, _) => "write",
        _ => "read and write",
    };
    crate::stderr::warning(format_args!(
        "other users can {ability} the secret key in {name}, \
         whose permissions are {mode:04o}; use chmod 600"
    ));
}

#[cfg(not(unix))]
pub fn warn_if_exposed(_: &File, _: impl Display) {}
