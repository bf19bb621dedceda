//! Tells when two of a command's files are one, by whatever names.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use same_file::Handle;

use crate::files::is_standard;
use crate::stderr;
use crate::stdio::{self, Stdio};

/// What the user calls a file, and its path.
pub type Named<'a> = (&'a str, &'a Path);

/// Whether two open files are one. If the system cannot tell, they are not.
#[cfg(unix)]
pub fn is_same(one: &File, other: &File) -> bool {
    handle(one).is_some_and(|one| Some(one) == handle(other))
}

/// As [`is_same`], for the file at `path`. It does not wait for a named pipe's other end.
#[cfg(unix)]
pub fn is_at(file: &File, path: &Path) -> bool {
    handle(file).is_some_and(|file| Some(file) == handle_at(path))
}

/// Call it before anything is read or written. An output of `-` stands for whatever is printed.
pub fn refuse(inputs: &[Named], outputs: &[Named]) -> Result<()> {
    let inputs = places(inputs, stdio::input);
    let outputs = places(outputs, stdio::output);
    for (number, one) in inputs.iter().enumerate() {
        // A file on disk can be read twice, unless through one descriptor.
        let clashes = |other: &&Place| {
            (one.is_standard && other.is_standard) || (one.is(other) && !one.is_on_disk)
        };
        if let Some(other) = inputs[number + 1..].iter().find(clashes) {
            bail!(
                "{} and {} are the same stream, which can be read only once",
                one.name,
                other.name
            );
        }
    }
    for (number, one) in outputs.iter().enumerate() {
        let read = inputs
            .iter()
            .filter(|input| input.is_on_disk && one.is_on_disk);
        if let Some(other) = (outputs[number + 1..].iter().chain(read)).find(|it| one.is(it)) {
            bail!("{} and {} would be the same file", one.name, other.name);
        }
    }
    Ok(())
}

/// Refuses to put raw bytes where a warning has just gone, as no reader could tell them apart.
pub fn refuse_after_notes(output: Named) -> Result<()> {
    let notes = Place::of(("standard error", Path::new("-")), stdio::error);
    let is_same =
        matches!(notes.identity, Identity::Open(_)) && Place::of(output, stdio::output).is(&notes);
    if is_same && stderr::has_notes() && !io::stderr().is_terminal() {
        bail!(
            "{} and the warnings on standard error would be the same file",
            output.0
        );
    }
    Ok(())
}

type Stream = fn() -> io::Result<Stdio>;

fn places<'a>(files: &[Named<'a>], stream: Stream) -> Vec<Place<'a>> {
    files.iter().map(|&file| Place::of(file, stream)).collect()
}

struct Place<'a> {
    name: &'a str,
    identity: Identity,
    is_standard: bool,
    is_on_disk: bool,
}

#[derive(PartialEq)]
enum Identity {
    Open(Handle),
    /// For a file that does not exist yet, or that the system cannot identify.
    Path(PathBuf),
}

impl<'a> Place<'a> {
    fn of((name, path): Named<'a>, stream: Stream) -> Self {
        let is_standard = is_standard(path);
        let handle = match is_standard {
            true => stream().ok().and_then(|stream| handle(stream.file())),
            false => handle_at(path),
        };
        let metadata = handle.as_ref().and_then(|it| it.as_file().metadata().ok());
        let resolved = resolve(path).filter(|_| !is_standard);
        let by_name = Identity::Path(resolved.unwrap_or_else(|| path.into()));
        Self {
            name,
            identity: handle.map_or(by_name, Identity::Open),
            is_standard,
            is_on_disk: metadata.is_some_and(|metadata| metadata.is_file()),
        }
    }

    /// Any number of outputs may be thrown away.
    fn is(&self, other: &Self) -> bool {
        let null = || Self::of(("", Path::new("/dev/null")), stdio::output);
        self.identity == other.identity && self.identity != null().identity
    }
}

fn resolve(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}

fn handle(file: &File) -> Option<Handle> {
    Handle::from_file(file.try_clone().ok()?).ok()
}

/// Opening a named pipe to read would wait for its other end, or wake it. `O_PATH` does neither, and
/// needs no permission.
#[cfg(target_os = "linux")]
fn handle_at(path: &Path) -> Option<Handle> {
    use rustix::fs::{Mode, OFlags, open};
    let file = open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).ok()?;
    Handle::from_file(file.into()).ok()
}

/// Only a file on disk can be opened with no effect.
#[cfg(not(target_os = "linux"))]
fn handle_at(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}
