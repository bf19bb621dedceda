//! Steering a listener while it runs.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use latkex_ake::channel::opening::Server;
use tokio::time::timeout;

use super::Shared;
use crate::admission::Phase;
use crate::meters::Side;
use crate::{Counters, KeyRing, Peer, StoreError, lock};

/// Changes, watches and stops a [`Listener`](crate::Listener) from any task.
#[derive(Clone)]
pub struct Control(pub(super) Arc<Shared>);

impl Control {
    /// Gives new connections these identities. Open streams go on.
    pub fn set_keys(&self, keys: impl Into<KeyRing>) {
        let keys = keys.into();
        Side::SERVER.announce(&keys.public());
        let server = Server::new(keys, &self.0.options.context);
        *lock(&self.0.server) = server.expect("the context was taken before");
    }

    /// Who is at the other end of each open stream, the oldest first.
    pub fn connections(&self) -> Vec<Peer> {
        self.0.open_streams.peers()
    }

    /// Resets the streams whose peer `is_chosen`, and counts them. A handshake that has begun is held to
    /// the choice too, and a later one is not. So remove the key first, if it must not come back.
    ///
    /// ```
    /// # use latkex_net::{Control, Fingerprint, KeyRing};
    /// # fn replace(control: Control, new: KeyRing, stolen: Fingerprint) {
    /// control.set_keys(new);
    /// control.close(move |peer| peer.own_identity == stolen);
    /// # }
    /// ```
    pub fn close(&self, is_chosen: impl Fn(&Peer) -> bool + Send + Sync + 'static) -> usize {
        self.0.open_streams.close(is_chosen)
    }

    /// For a store of your own that does not use its [`Revoker`](crate::Revoker). It asks the store about
    /// each connected peer, resets the streams of those that it no longer has under that name, and counts them. A peer
    /// for which the store fails stays, and the last such error is returned at the end.
    pub async fn close_removed_peers(&self) -> Result<usize, StoreError> {
        let (mut count, mut outcome) = (0, Ok(()));
        let connected = self.connections().into_iter();
        for (peer, name) in BTreeSet::from_iter(connected.map(|it| (it.fingerprint, it.name))) {
            match self.0.store.find(&peer).await {
                Ok(Some(found)) if found.name() == name.as_deref() => {}
                Ok(_) => count += self.0.open_streams.revoke(&peer),
                Err(error) => outcome = Err(error),
            }
        }
        outcome.map(|()| count)
    }

    /// What the listener has seen.
    pub fn counters(&self) -> Counters {
        let mut counters = self.0.log.counters();
        (counters.open, counters.revoked) = self.0.open_streams.counts();
        counters
    }

    /// Closes the port, and waits up to `limit` for the running handshakes and the open streams to
    /// end. Then it resets the streams that are left, and counts them. Keep accepting meanwhile, or
    /// drop the listener.
    ///
    /// With a framework, run that in a task, give it [`stopping`](Self::stopping), and await this in
    /// place of it. Its own graceful shutdown has no limit, and never ends while a response streams.
    pub async fn shutdown(&self, limit: Duration) -> usize {
        self.0.phase.send_replace(Phase::Draining);
        let drained = async {
            self.0.phase.closed().await;
            self.0.open_streams.none_left().await;
        };
        let _ = timeout(limit, drained).await;
        self.0.phase.send_replace(Phase::Closed);
        self.0.open_streams.shut_down()
    }

    /// The signal for a framework's graceful shutdown. It comes once [`shutdown`](Self::shutdown) has
    /// begun, and the running handshakes have ended or had a second.
    pub fn stopping(&self) -> impl Future<Output = ()> + Send + use<> {
        let shared = self.0.clone();
        async move {
            drop(
                shared
                    .phase
                    .subscribe()
                    .wait_for(|&it| it != Phase::Open)
                    .await,
            );
            let _ = timeout(Duration::from_secs(1), shared.phase.closed()).await;
        }
    }
}

impl fmt::Debug for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Control").field(&self.counters()).finish()
    }
}
