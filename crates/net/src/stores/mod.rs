//! Who may connect.

mod folder;

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};

use crate::{Fingerprint, PeerKey, Revoker, lock};
pub use folder::FolderStore;

/// Why a store could not answer.
pub type StoreError = Box<dyn std::error::Error + Send + Sync>;

/// The public identities that a [`Listener`](crate::Listener) accepts.
///
/// It is asked in each handshake about a claim that is not yet proved, so strangers can make it work,
/// and once more before a client that has proved it is accepted. The handshake's time limit covers it.
///
/// ```
/// use latkex_net::{Fingerprint, KeyFile, PeerKey, PeerStore, StoreError};
/// # struct Database;
/// # impl Database { async fn client(&self, _: String) -> std::io::Result<Option<(String, String)>> { Ok(None) } }
///
/// impl PeerStore for Database {
///     async fn look_up(&self, claimed: &Fingerprint) -> Result<Option<PeerKey>, StoreError> {
///         let Some((name, pem)) = self.client(claimed.to_string()).await? else {
///             return Ok(None);
///         };
///         Ok(Some(PeerKey::from_file(&KeyFile::parse(pem.as_bytes())?)?.with_name(&name)))
///     }
/// }
/// ```
pub trait PeerStore: Send + Sync + 'static {
    /// The identity with this fingerprint, or `None` if it may not connect. An error refuses the
    /// connection too, but is reported and counted as the store's failure.
    fn look_up(
        &self,
        claimed: &Fingerprint,
    ) -> impl Future<Output = Result<Option<PeerKey>, StoreError>> + Send;

    /// Called by each listener that takes this store. A store that knows when a peer is removed keeps
    /// `revoker` to close that peer's connections, and one that wraps another passes it on.
    fn attach(&self, revoker: Revoker) {
        drop(revoker);
    }
}

impl<P: PeerStore> PeerStore for Arc<P> {
    async fn look_up(&self, claimed: &Fingerprint) -> Result<Option<PeerKey>, StoreError> {
        P::look_up(self, claimed).await
    }

    fn attach(&self, revoker: Revoker) {
        P::attach(self, revoker);
    }
}

type Table = HashMap<Fingerprint, PeerKey>;

/// Peers in a hash table. Clones share it, so keep one to change the peers of a running listener.
#[derive(Clone, Default)]
pub struct MemoryStore(Arc<Mutex<Table>>, Arc<Mutex<Vec<Revoker>>>);

impl MemoryStore {
    /// A store of these peers.
    pub fn new(peers: impl IntoIterator<Item: Into<PeerKey>>) -> Self {
        let store = Self::default();
        store.replace(peers);
        store
    }

    /// Lets `peer` connect. If its key was there under another name, its connections are reset.
    pub fn insert(&self, peer: impl Into<PeerKey>) {
        let peer = peer.into();
        let old = lock(&self.0).insert(*peer.fingerprint(), peer);
        self.revoke_changed(old.iter());
    }

    /// Stops a peer from connecting, resets the connections that it has, and says whether it was there.
    pub fn remove(&self, peer: &Fingerprint) -> bool {
        let was_there = lock(&self.0).remove(peer).is_some();
        self.revoke(peer);
        was_there
    }

    /// Changes all the peers at once, and resets the connections of those that have gone or have
    /// another name.
    pub fn replace(&self, peers: impl IntoIterator<Item: Into<PeerKey>>) {
        let keyed = peers
            .into_iter()
            .map(Into::into)
            .map(|peer: PeerKey| (*peer.fingerprint(), peer));
        let mut table = Table::from_iter(keyed);
        // The old table is freed after the lock is.
        std::mem::swap(&mut *lock(&self.0), &mut table);
        self.revoke_changed(table.values());
    }

    /// An open connection would go on with what its old name allows.
    fn revoke_changed<'a>(&self, old: impl Iterator<Item = &'a PeerKey>) {
        let is_kept = |old: &PeerKey| {
            self.get(old.fingerprint())
                .is_some_and(|it| it.name() == old.name())
        };
        (old.filter(|it| !is_kept(it))).for_each(|it| self.revoke(it.fingerprint()));
    }

    fn revoke(&self, peer: &Fingerprint) {
        lock(&self.1).iter().for_each(|it| it.revoke(peer));
    }

    fn get(&self, peer: &Fingerprint) -> Option<PeerKey> {
        lock(&self.0).get(peer).cloned()
    }
}

impl PeerStore for MemoryStore {
    async fn look_up(&self, claimed: &Fingerprint) -> Result<Option<PeerKey>, StoreError> {
        Ok(self.get(claimed))
    }

    fn attach(&self, revoker: Revoker) {
        let mut revokers = lock(&self.1);
        revokers.retain(Revoker::is_needed);
        revokers.push(revoker);
    }
}

impl fmt::Debug for MemoryStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MemoryStore({} peers)", lock(&self.0).len())
    }
}
