//! A listener's open streams.

use std::collections::{BTreeMap, HashMap};
use std::io::ErrorKind;
use std::sync::{Arc, Weak};

use tokio::sync::watch;
use tokio::time::{Duration, Instant, sleep_until};

use crate::admission::{Kind, Log, Slot};
use crate::stream::Connection;
use crate::{Fingerprint, Stream};

/// A peer at its limit that has got no stream for this long is not about to have room.
const TURNOVER: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub struct OpenStreams {
    state: watch::Sender<State>,
    limit_per_peer: usize,
    log: Arc<Log>,
}

#[derive(Debug, Default)]
struct State {
    by_peer: HashMap<Fingerprint, BTreeMap<u64, (Instant, Weak<Connection>)>>,
    next_number: u64,
    has_shut_down: bool,
}

/// Takes its stream off the list when it is dropped.
pub struct Registration(Arc<OpenStreams>, Fingerprint, u64);

/// Lets a [`PeerStore`](crate::PeerStore) close the connections of a peer that it has removed. It does
/// not keep its listener alive.
#[derive(Clone, Debug)]
pub struct Revoker(pub(super) Weak<OpenStreams>);

impl Revoker {
    /// Resets the peer's streams before it returns. Call it after `look_up` has stopped finding the peer.
    pub fn revoke(&self, peer: &Fingerprint) {
        self.0.upgrade().map(|streams| streams.revoke(peer));
    }

    pub(crate) fn is_needed(&self) -> bool {
        self.0.strong_count() > 0
    }
}

impl OpenStreams {
    pub fn new(limit_per_peer: usize, log: Arc<Log>) -> Arc<Self> {
        let state = watch::Sender::default();
        Arc::new(Self {
            state,
            limit_per_peer,
            log,
        })
    }

    /// Waits until the stream's peer has room for it. If the peer has got no stream for a while, the wait
    /// may be long, and must keep no other peer out.
    pub async fn add(self: &Arc<Self>, stream: &mut Stream, slot: &Slot) {
        let (peer, mut changes) = (stream.peer().fingerprint, self.state.subscribe());
        while let Err(newest) = self.try_add(stream) {
            if self.log.count(Kind::PeerIsFull) {
                let limit = self.limit_per_peer;
                tracing::warn!(%peer, "{peer} has its limit of {limit} connections, so its new ones wait");
            }
            let is_stuck = newest.elapsed() >= TURNOVER;
            slot.set_dispensable(is_stuck);
            tokio::select! {
                _ = changes.changed() => {}
                () = sleep_until(newest + TURNOVER), if !is_stuck => {}
            }
        }
        slot.set_dispensable(false);
        if self.state.borrow().has_shut_down {
            self.shut_down();
        }
    }

    /// Fails with the time of the peer's newest stream.
    fn try_add(self: &Arc<Self>, stream: &mut Stream) -> Result<(), Instant> {
        let (peer, mut outcome) = (stream.peer().fingerprint, Ok(()));
        self.state.send_if_modified(|state| {
            let own = state.by_peer.entry(peer).or_default();
            if let Some((_, (opened, _))) = own
                .last_key_value()
                .filter(|_| own.len() >= self.limit_per_peer)
            {
                outcome = Err(*opened);
                return false;
            }
            state.next_number += 1;
            own.insert(
                state.next_number,
                (Instant::now(), Arc::downgrade(&stream.connection)),
            );
            stream.registration = Some(Registration(self.clone(), peer, state.next_number));
            self.log.update(|it| it.open += 1);
            true
        });
        outcome
    }

    pub fn peers(&self) -> Vec<Fingerprint> {
        self.state.borrow().by_peer.keys().copied().collect()
    }

    /// Resets the peer's streams, and counts them.
    pub fn revoke(&self, peer: &Fingerprint) -> usize {
        let count = self.reset(
            peer,
            "the listener closed the connection, as its peer was removed",
        );
        self.log.update(|it| it.revoked += count as u64);
        count
    }

    /// Resets every stream and counts them, and resets any that comes later.
    pub fn shut_down(&self) -> usize {
        self.state.send_modify(|state| state.has_shut_down = true);
        let cause = "the listener closed the connection, as it shut down";
        self.peers()
            .iter()
            .map(|peer| self.reset(peer, cause))
            .sum()
    }

    pub async fn none_left(&self) {
        let _ = (self.state.subscribe().wait_for(|it| it.by_peer.is_empty())).await;
    }

    fn reset(&self, peer: &Fingerprint, cause: &str) -> usize {
        let mut count = 0;
        // Under the lock, so that none outlives a second call that finds nothing.
        self.state.send_modify(|state| {
            let streams = state.by_peer.remove(peer).unwrap_or_default();
            for connection in streams.values().filter_map(|it| it.1.upgrade()) {
                connection.abort(ErrorKind::ConnectionAborted, cause);
            }
            count = streams.len();
            self.log.update(|it| it.open -= count);
        });
        count
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let Self(streams, peer, number) = self;
        streams.state.send_modify(|state| {
            let own = state.by_peer.entry(*peer).or_default();
            if own.remove(number).is_some() {
                streams.log.update(|it| it.open -= 1);
            }
            if own.is_empty() {
                state.by_peer.remove(peer);
            }
        });
    }
}
