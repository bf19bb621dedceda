//! The tunnel's key files, as they were last read.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow};
use latkex_net::{FolderStore, KeyRing};

use crate::{endpoint, stderr};

/// Each file's path, length, time of change and number. Every key of a suite has one length, and some
/// tools give every file one time.
pub type Stamps = Vec<(PathBuf, Option<(u64, Option<SystemTime>, [u64; 3])>)>;

pub struct Keys {
    /// What each of our own files held when it could last be read. A pipe has no path to read again.
    own: Vec<(Option<PathBuf>, KeyRing)>,
    paths: Vec<PathBuf>,
    /// From just before that.
    pub read_at: Stamps,
    pub ring: KeyRing,
    pub peers: FolderStore,
}

impl Keys {
    pub fn load([secrets, peers]: [Vec<PathBuf>; 2]) -> Result<Self> {
        let is_pipe = |it: &&PathBuf| it.exists() && !it.is_file() && !it.is_dir();
        for pipe in peers.iter().filter(is_pipe).map(|it| it.display()) {
            stderr::warning(format!(
                "{pipe} cannot be read again, so SIGHUP or any other reload will remove its peer"
            ));
        }
        let paths = Vec::from_iter(
            secrets
                .iter()
                .chain(&peers)
                .filter(|it| !is_pipe(it))
                .cloned(),
        );
        let read_at = stamps(&paths);
        let load = |path: &PathBuf| {
            let (keys, _) = endpoint::own_identity(path)?;
            Ok((path.is_file().then(|| path.clone()), keys))
        };
        let own: Vec<_> = secrets.iter().map(load).collect::<Result<_>>()?;
        let (ring, peers) = (joined(&own)?, FolderStore::open(peers)?);
        count_reload("ok", 0);
        count_reload("failed", 0);
        Ok(Self {
            own,
            paths,
            read_at,
            ring,
            peers,
        })
    }

    pub fn stamps(&self) -> Stamps {
        stamps(&self.paths)
    }

    /// The names of the peers whose files were there, be they good or bad.
    pub fn names_on_disk(&self) -> HashSet<String> {
        let is_own = |path| self.own.iter().any(|own| own.0.as_ref() == Some(path));
        let files = (self.read_at.iter()).filter(|(path, stamp)| stamp.is_some() && !is_own(path));
        let stems = files.filter_map(|(path, _)| path.file_stem());
        stems.map(|it| it.to_string_lossy().into()).collect()
    }

    /// Gives what went wrong. The peers go first, so that nothing stands in the way of a revocation.
    pub fn reload(&mut self) -> Vec<String> {
        self.read_at = self.stamps();
        let of_peers = self.peers.reload().err();
        let mut faults = Vec::new();
        for (path, keys) in &mut self.own {
            let Some(path) = path else { continue };
            // Opening a pipe that has taken its place would wait for ever.
            let read = match path.is_file() || !path.exists() {
                true => endpoint::own_identity(path),
                false => Err(anyhow!("{} is no regular file", path.display())),
            };
            match read {
                Ok((new, _)) => *keys = new,
                Err(error) => faults.push(format!("our old identity stays in force: {error:#}")),
            }
        }
        match joined(&self.own) {
            Ok(ring) => self.ring = ring,
            Err(error) => faults.push(format!("our old identities stay in force: {error:#}")),
        }
        count_reload(if faults.is_empty() { "ok" } else { "failed" }, 1);
        let of_peers = of_peers.map(|it| format!("not every peer's file could be read: {it}"));
        of_peers.into_iter().chain(faults).collect()
    }

    /// For `--check`.
    pub fn print(&self, out: &mut dyn Write) -> Result<()> {
        for own in self.ring.public() {
            writeln!(out, "identity {} of {}", own.fingerprint(), own.suite())?;
        }
        for peer in self.peers.peers() {
            let (name, suite) = (peer.name().unwrap_or_default(), peer.suite());
            writeln!(out, "peer {name:?} {} of {suite}", peer.fingerprint())?;
        }
        endpoint::warn_of_unfit(&self.ring, &self.peers.peers());
        Ok(())
    }
}

/// The library counts the peers' reloads under the same name.
fn count_reload(result: &'static str, count: u64) {
    metrics::counter!("latkex_reloads_total", "keys" => "own", "result" => result).increment(count);
}

fn joined(own: &[(Option<PathBuf>, KeyRing)]) -> Result<KeyRing> {
    let mut rings = own.iter().map(|(_, keys)| keys.clone());
    let first = rings.next().context("there is no identity")?;
    Ok(rings.try_fold(first, KeyRing::with)?)
}

/// It follows links, which is how Kubernetes changes a secret.
fn stamps(paths: &[PathBuf]) -> Stamps {
    let files_at = |path: &PathBuf| match fs::read_dir(path) {
        Ok(entries) => {
            let files = entries.flatten().map(|it| it.path());
            Vec::from_iter(files.filter(|it| it.extension().is_some_and(|it| it == "pub")))
        }
        Err(_) => vec![path.clone()],
    };
    let stamp = |file: &Path| {
        let found = fs::metadata(file).ok()?;
        Some((found.len(), found.modified().ok(), inode(&found)))
    };
    let mut stamps = Vec::from_iter(
        paths
            .iter()
            .flat_map(files_at)
            .map(|it| (it.clone(), stamp(&it))),
    );
    stamps.sort();
    stamps
}

/// Its number, and when anything about it last changed.
fn inode(_file: &Metadata) -> [u64; 3] {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        [_file.ino(), _file.ctime() as u64, _file.ctime_nsec() as u64]
    }
    #[cfg(not(unix))]
    [0; 3]
}
