//! Identities whose suite is known only at run time, for an [`opening`](crate::channel::opening).

mod own;
mod peer;

use alloc::vec::Vec;

use crate::catalogue::Listing;
use crate::keyfile::{Error, KeyFile};
pub use own::KeyRing;
pub use peer::PeerKey;

type Loader<T> = fn(&KeyFile) -> Result<T, Error>;

/// Reads `file` as the suite that it names.
fn open<T>(loaders: Vec<(Listing, Loader<T>)>, file: &KeyFile) -> Result<T, Error> {
    let found = loaders.iter().find(|it| it.0.name == file.scheme());
    let unknown = || Error::NoChannel(file.scheme().into(), file.kind());
    found.ok_or_else(unknown)?.1(file)
}
