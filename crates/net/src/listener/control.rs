//! Steering a listener while it runs.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use latkex_ake::channel::opening::Server;

use super::Shared;
use crate::{Counters, KeyRing, StoreError, lock};

/// Changes, watches and stops a [`Listener`](crate::Listener) from any task.
#[derive(Clone)]
pub struct Control(pub(super) Arc<Shared>);

impl Control {
    /// Gives new connections these identities. Open streams go on.
    pub fn set_keys(&self, keys: impl Into<KeyRing>) {
        let server = Server::new(keys, &self.0.options.context);
        *lock(&self.0.server) = server.expect("the context was taken before");
    }

    /// Asks the store about each connected peer, resets the streams of those that it no longer has,
    /// and counts them. A peer for which the store fails stays, and the last such error is returned
    /// once the others have been dealt with.
    pub async fn close_removed_peers(&self) -> Result<usize, StoreError> {
        let (mut removed, mut outcome) = (HashSet::new(), Ok(()));
        for peer in self.0.open_streams.begin_removal() {
            match self.0.store.find(&peer).await {
                Ok(Some(_)) => {}
                Ok(None) => _ = removed.insert(peer),
                Err(error) => outcome = Err(error),
            }
        }
        let count = self.0.open_streams.cut(|peer| removed.contains(peer));
        outcome.map(|()| count)
    }

    /// What the listener has seen.
    pub fn counters(&self) -> Counters {
        let open = self.0.open_streams.count();
        Counters {
            open,
            ..self.0.log.counters()
        }
    }

    /// Closes the port, and waits up to `limit` for the running handshakes and the open streams to
    /// end. Then it resets the streams that are left, and counts them. Keep accepting meanwhile, or
    /// drop the listener.
    ///
    /// Await it before the program ends, even if a framework has drained its own connections: the
    /// last data of a stream that has been dropped may still be on its way.
    pub async fn shutdown(&self, limit: Duration) -> usize {
        self.0.stop.send_replace(true);
        let drained = async {
            self.0.stop.closed().await;
            self.0.open_streams.none_left().await;
        };
        let _ = tokio::time::timeout(limit, drained).await;
        self.0.stop_admitting();
        self.0.open_streams.close()
    }
}

impl fmt::Debug for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Control").field(&self.counters()).finish()
    }
}
