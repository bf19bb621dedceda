//! The open streams of a listener or a connector.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock, Weak};

use tokio::sync::watch;
use tokio::time::Instant;

use crate::meters::{self, Side};
use crate::stream::{Connection, Reset};
use crate::{Fingerprint, Peer, Stream};

pub struct OpenStreams {
    state: watch::Sender<State>,
    side: Side,
}

#[derive(Default)]
struct State {
    by_peer: HashMap<Fingerprint, BTreeMap<u64, Entry>>,
    count: usize,
    next_number: u64,
    revoked: u64,
    has_shut_down: bool,
    orders: LaterOrders,
}

struct Entry {
    opened: Instant,
    connection: Weak<Connection>,
    _meter: meters::Open,
}

type Choice = Box<dyn Fn(&Peer) -> bool + Send + Sync>;

/// The orders to close that have come since a handshake began. They are freed with the last such
/// handshake.
#[derive(Clone, Default)]
pub struct LaterOrders(Arc<OnceLock<(Choice, LaterOrders)>>);

/// One at a time, as a long chain would overflow the stack.
impl Drop for LaterOrders {
    fn drop(&mut self) {
        let take = |orders: &mut Self| Arc::get_mut(&mut orders.0)?.take();
        let mut next = take(self);
        while let Some((_, mut rest)) = next {
            next = take(&mut rest);
        }
    }
}

/// Takes its stream off the list when it is dropped.
pub struct Registration(Arc<OpenStreams>, Fingerprint, u64);

/// Lets a [`PeerStore`](crate::PeerStore) close the connections of a peer that it has removed or
/// renamed. It does not keep its listener alive.
#[derive(Clone, Debug)]
pub struct Revoker(pub(crate) Weak<OpenStreams>);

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
    pub fn new(side: Side) -> Arc<Self> {
        let state = watch::Sender::default();
        Arc::new(Self { state, side })
    }

    /// A handshake calls this before it takes any key.
    pub fn later_orders(&self) -> LaterOrders {
        self.state.borrow().orders.clone()
    }

    /// Lists the stream, and resets it if an order says so. If its peer has `limit` streams, it fails
    /// with the time of the newest.
    pub fn add(
        self: &Arc<Self>,
        stream: &mut Stream,
        limit: usize,
        mut orders: &LaterOrders,
    ) -> Result<(), Instant> {
        let (peer, mut outcome) = (stream.peer().fingerprint, Ok(false));
        self.state.send_if_modified(|state| {
            let own = state.by_peer.entry(peer).or_default();
            if let Some((_, newest)) = own.last_key_value().filter(|_| own.len() >= limit) {
                outcome = Err(newest.opened);
                return false;
            }
            let entry = Entry {
                opened: Instant::now(),
                connection: Arc::downgrade(&stream.connection),
                _meter: self.side.open(stream.peer()),
            };
            (state.next_number, state.count) = (state.next_number + 1, state.count + 1);
            own.insert(state.next_number, entry);
            stream.registration = Some(Registration(self.clone(), peer, state.next_number));
            outcome = Ok(state.has_shut_down);
            true
        });
        if outcome? {
            self.shut_down();
        }
        while let Some((is_chosen, rest)) = orders.0.get() {
            self.reset(Some(&peer), Reset::Closed, |it| {
                it == stream.peer() && is_chosen(it)
            });
            orders = rest;
        }
        Ok(())
    }

    /// How many are open, and how many have been revoked.
    pub fn counts(&self) -> (usize, u64) {
        let state = self.state.borrow();
        (state.count, state.revoked)
    }

    /// The oldest first, without those that have been reset.
    pub fn peers(&self) -> Vec<Peer> {
        let live = self.listed(None).into_values().filter(|it| !it.is_reset());
        live.map(|it| it.peer.clone()).collect()
    }

    /// Resets the streams that are chosen, and counts them. The running handshakes heed it too.
    pub fn close(&self, is_chosen: impl Fn(&Peer) -> bool + Send + Sync + 'static) -> usize {
        let (is_chosen, later) = (Arc::new(is_chosen), LaterOrders::default());
        let kept = is_chosen.clone();
        self.state.send_modify(|state| {
            let earlier = std::mem::replace(&mut state.orders, later.clone());
            let _ = earlier.0.set((Box::new(move |peer| kept(peer)), later));
        });
        self.reset(None, Reset::Closed, &*is_chosen)
    }

    /// Resets the peer's streams, and counts them.
    pub fn revoke(&self, peer: &Fingerprint) -> usize {
        let count = self.reset(Some(peer), Reset::Revoked, |_| true);
        self.state.send_modify(|it| it.revoked += count as u64);
        count
    }

    /// Resets every stream and counts them, and resets any that comes later.
    pub fn shut_down(&self) -> usize {
        self.state.send_modify(|state| state.has_shut_down = true);
        self.reset(None, Reset::ShutDown, |_| true)
    }

    /// Ends at the next change after this call.
    pub fn change(&self) -> impl Future<Output = ()> + use<> {
        let mut changes = self.state.subscribe();
        async move { _ = changes.changed().await }
    }

    pub async fn none_left(&self) {
        let _ = self.state.subscribe().wait_for(|it| it.count == 0).await;
    }

    /// A stream leaves the list only after its reset, so none outlives a second call that finds nothing.
    fn reset(
        &self,
        peer: Option<&Fingerprint>,
        cause: Reset,
        is_chosen: impl Fn(&Peer) -> bool,
    ) -> usize {
        let chosen = (self.listed(peer).into_iter()).filter(|(_, it)| is_chosen(&it.peer));
        let reset = |(number, connection): (u64, Arc<Connection>)| {
            let was_open = connection.abort(cause);
            self.remove(&connection.peer.fingerprint, number);
            usize::from(was_open)
        };
        chosen.map(reset).sum()
    }

    /// A copy, so that the application's choice runs under no lock.
    fn listed(&self, peer: Option<&Fingerprint>) -> BTreeMap<u64, Arc<Connection>> {
        let by_peer = &self.state.borrow().by_peer;
        let lists = match peer {
            Some(peer) => Vec::from_iter(by_peer.get(peer)),
            None => Vec::from_iter(by_peer.values()),
        };
        let live = |(&number, entry): (&u64, &Entry)| Some((number, entry.connection.upgrade()?));
        lists.into_iter().flatten().filter_map(live).collect()
    }

    fn remove(&self, peer: &Fingerprint, number: u64) {
        self.state.send_modify(|state| {
            let own = state.by_peer.entry(*peer).or_default();
            state.count -= usize::from(own.remove(&number).is_some());
            if own.is_empty() {
                state.by_peer.remove(peer);
            }
        });
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.0.remove(&self.1, self.2);
    }
}
