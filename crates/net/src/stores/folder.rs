//! Peers from key files.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use latkex_ake::keyfile::check_name;

use crate::{Fingerprint, MemoryStore, PeerKey, PeerStore, Revoker, StoreError, lock, meters};

/// Peers from key files, which are read into memory. Clones share them.
///
/// Each is named by its file's stem. Two keys share a name if their files have it in two folders. A key
/// that is in several files has the name of the first.
#[derive(Clone, Debug)]
pub struct FolderStore {
    /// Locked during a reload, or a slow one could undo a later one.
    paths: Arc<Mutex<Vec<(PathBuf, Files)>>>,
    peers: MemoryStore,
}

type Files = BTreeMap<PathBuf, (Stamp, PeerKey)>;
/// Shows that a file has not changed, and takes no descriptor.
type Stamp = (u64, Option<SystemTime>);

impl FolderStore {
    /// Reads each path: a public identity's file, or a folder, of which it takes the files named
    /// `*.pub` that are not hidden. An error names each file that is bad.
    pub fn open(paths: impl IntoIterator<Item: Into<PathBuf>>) -> io::Result<Self> {
        let paths = paths.into_iter().map(|path| (path.into(), Files::new()));
        let store = Self {
            paths: Mutex::new(paths.collect()).into(),
            peers: MemoryStore::default(),
        };
        store.read(true).map(|_| store)
    }

    /// Reads the paths again, and says how many peers there are. It blocks, so give a large folder to
    /// `spawn_blocking`.
    ///
    /// A peer whose key is no longer there to be read is removed, and its connections are reset, **even
    /// if this returns an error**. That names each bad file, and the other peers go on. A file that has
    /// not changed keeps its peer if the fault is not its own, as in a shortage of descriptors.
    pub fn reload(&self) -> io::Result<usize> {
        let outcome = self.read(false);
        meters::reload(outcome.is_ok());
        outcome
    }

    /// The peers, in the order of the paths and then of their files' names.
    pub fn peers(&self) -> Vec<PeerKey> {
        peers_of(&lock(&self.paths))
    }

    fn read(&self, is_first: bool) -> io::Result<usize> {
        let (mut paths, mut faults) = (lock(&self.paths), Vec::new());
        for (path, known) in paths.iter_mut() {
            let files = files_at(path).unwrap_or_else(|error| {
                let doubtful = known
                    .keys()
                    .filter(|_| !is_its_own(&error))
                    .cloned()
                    .collect();
                faults.push(unreadable(path, error));
                doubtful
            });
            let load = |file: PathBuf| {
                // A pipe that was named can be read once. Any other would keep us waiting for ever.
                let stamp = stamp(&file, is_first && file == *path)
                    .map_err(|it| faults.push(it))
                    .ok()?;
                let peer = match PeerKey::load(&file) {
                    // Sharing the keys that stay keeps a reload from doubling the memory.
                    Ok(peer) => (self.peers.get(peer.fingerprint()))
                        .filter(|it| it.name() == peer.name())
                        .unwrap_or(peer),
                    Err(error) => {
                        let kept = known
                            .get(&file)
                            .filter(|it| it.0 == stamp && !is_its_own(&error));
                        faults.push(error);
                        kept?.1.clone()
                    }
                };
                Some((file, (stamp, peer)))
            };
            *known = files.into_iter().filter_map(load).collect();
        }
        let peers = peers_of(&paths);
        self.peers.replace(peers.iter().cloned());
        for (file, (_, key)) in paths.iter().flat_map(|(_, files)| files) {
            let first = self.peers.get(key.fingerprint());
            if let Some(name) =
                (first.as_ref().and_then(PeerKey::name)).filter(|&it| Some(it) != key.name())
            {
                tracing::warn!(
                    name,
                    "the key in {file:?} has the name {name:?} from an earlier file"
                );
            }
        }
        let Some(first) = faults.first() else {
            return Ok(peers.len());
        };
        let causes = Vec::from_iter(faults.iter().map(io::Error::to_string));
        Err(io::Error::new(first.kind(), causes.join("; ")))
    }
}

impl PeerStore for FolderStore {
    async fn look_up(&self, claimed: &Fingerprint) -> Result<Option<PeerKey>, StoreError> {
        Ok(self.peers.get(claimed))
    }

    fn attach(&self, revoker: Revoker) {
        self.peers.attach(revoker);
    }
}

fn peers_of(paths: &[(PathBuf, Files)]) -> Vec<PeerKey> {
    let mut seen = HashSet::new();
    let all = paths.iter().flat_map(|(_, files)| files.values());
    Vec::from_iter(
        all.map(|it| it.1.clone())
            .filter(|it| seen.insert(*it.fingerprint())),
    )
}

/// Whether the file is at fault, and not we or the system.
fn is_its_own(error: &io::Error) -> bool {
    use ErrorKind::{InvalidData, NotFound, PermissionDenied};
    matches!(error.kind(), InvalidData | NotFound | PermissionDenied)
}

fn stamp(file: &Path, may_be_pipe: bool) -> io::Result<Stamp> {
    let found = fs::metadata(file).and_then(|found| match found.is_file() || may_be_pipe {
        true => Ok((found.len(), found.modified().ok())),
        false => Err(io::Error::other("it is no regular file")),
    });
    found.map_err(|error| unreadable(file, error))
}

fn unreadable(path: &Path, error: io::Error) -> io::Error {
    let named = || io::Error::new(error.kind(), format!("cannot read {path:?}: {error}"));
    check_name(path).err().unwrap_or_else(named)
}

fn files_at(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path)? {
        let name = entry?.file_name();
        // Editors and copies from macOS leave hidden files with the same ending.
        let bytes = name.as_encoded_bytes();
        if bytes.ends_with(b".pub") && !bytes.starts_with(b".") {
            files.push(path.join(name));
        }
    }
    Ok(files)
}
