//! Tells when two of a command's files are one, by whatever names.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use same_file::Handle;

use crate::files::is_standard;
use crate::stderr;
use crate::stdio::{self, Stdio};

/// Any number of outputs may be thrown away there.
const NULL: &str = "/dev/null";

/// What the user calls a file, and its path.
pub type Named<'a> = (&'a str, &'a Path);

/// Call it before anything is read or written. An output of `-` stands for whatever is printed.
pub fn refuse(inputs: &[Named], outputs: &[Named]) -> Result<()> {
    let inputs = Vec::from_iter(inputs.iter().map(|&it| Place::of(it, stdio::input)));
    let outputs = Vec::from_iter(outputs.iter().map(|&it| Place::of(it, stdio::output)));
    for (number, one @ Place { name, .. }) in inputs.iter().enumerate() {
        // A file on disk can be read twice, unless through one descriptor.
        let clashes =
            |it: &&Place| (one.is_standard && it.is_standard) || (one.is(it) && !one.is_on_disk);
        if let Some(Place { name: other, .. }) = inputs[number + 1..].iter().find(clashes) {
            bail!("{name} and {other} are the same stream, which can be read only once");
        }
    }
    for (number, one) in outputs.iter().enumerate() {
        let read = inputs.iter().filter(|it| it.is_on_disk && one.is_on_disk);
        if let Some(other) = (outputs[number + 1..].iter().chain(read)).find(|it| one.is(it)) {
            bail!("{} and {} would be the same file", one.name, other.name);
        }
    }
    Ok(())
}

/// Refuses to put raw bytes where a warning has just gone, as no reader could tell them apart.
pub fn refuse_after_notes(output @ (name, _): Named) -> Result<()> {
    let notes = stdio::error().ok().and_then(|it| handle(it.file()));
    let notes = notes.filter(|it| Some(it) != handle_at(Path::new(NULL)).as_ref());
    let is_same = notes.map(Ok) == Some(Place::of(output, stdio::output).identity);
    if is_same && stderr::has_notes() && !io::stderr().is_terminal() {
        bail!("{name} and the warnings on standard error would be the same file");
    }
    Ok(())
}

struct Place<'a> {
    name: &'a str,
    /// The path stands for a file that does not exist yet, or that the system cannot identify.
    identity: Result<Handle, PathBuf>,
    is_standard: bool,
    is_on_disk: bool,
}

impl<'a> Place<'a> {
    fn of((name, path): Named<'a>, stream: fn() -> io::Result<Stdio>) -> Self {
        let is_standard = is_standard(path);
        let handle = match is_standard {
            true => stream().ok().and_then(|stream| handle(stream.file())),
            false => handle_at(path),
        };
        let metadata = handle.as_ref().and_then(|it| it.as_file().metadata().ok());
        let resolved = resolve(path).filter(|_| !is_standard);
        Self {
            name,
            identity: handle.ok_or(resolved.unwrap_or(path.into())),
            is_standard,
            is_on_disk: metadata.is_some_and(|metadata| metadata.is_file()),
        }
    }

    fn is(&self, other: &Self) -> bool {
        let null = || Self::of(("", Path::new(NULL)), stdio::output);
        self.identity == other.identity && self.identity != null().identity
    }
}

fn resolve(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}

/// Equal for two open files that are one.
pub fn handle(file: &File) -> Option<Handle> {
    Handle::from_file(file.try_clone().ok()?).ok()
}

/// Opening a named pipe to read would wait for its other end, or wake it. `O_PATH` does neither, and
/// needs no permission. Elsewhere only a file on disk can be opened with no effect.
pub fn handle_at(path: &Path) -> Option<Handle> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{Mode, OFlags, open};
        let file = open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).ok()?;
        Handle::from_file(file.into()).ok()
    }
    #[cfg(not(target_os = "linux"))]
    (path.is_file() || path == Path::new(NULL)).then(|| Handle::from_path(path).ok())?
}
