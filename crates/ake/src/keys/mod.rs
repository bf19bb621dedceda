//! Identities whose suite is known only at run time, for an [`opening`](crate::channel::opening).

mod own;
mod peer;

use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;
use std::io::{self, ErrorKind};

use crate::catalogue::Listing;
use crate::keyfile::{Error, KeyFile};
pub use own::KeyRing;
pub use peer::PeerKey;

type Loader<T> = fn(&KeyFile) -> Result<T, Error>;

/// Reads `file` as the suite that it names.
fn open<T>(loaders: Vec<(Listing, Loader<T>)>, file: &KeyFile) -> io::Result<T> {
    let (kind, scheme) = (file.kind(), file.scheme());
    let outcome = match loaders.iter().find(|(suite, _)| suite.name == scheme) {
        Some((_, load)) => load(file).map_err(|cause| cause.to_string()),
        None => Err(format!(
            "the file holds a {kind} of {}, which has no channel",
            scheme.escape_debug()
        )),
    };
    outcome.map_err(|cause| io::Error::new(ErrorKind::InvalidData, cause))
}

#[cfg(not(target_os = "unknown"))]
fn load<T>(path: &std::path::Path, parse: fn(&KeyFile) -> io::Result<T>) -> io::Result<T> {
    parse(&KeyFile::read(path)?).map_err(|error| {
        io::Error::new(
            error.kind(),
            format!("{}: {error}", crate::keyfile::shown(path)),
        )
    })
}
