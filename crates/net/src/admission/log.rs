//! What happened to each connection, as counters and as `tracing` events.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{io, mem};

use latkex_ake::Error::UnknownPeer;
use latkex_ake::channel::Error;
use tokio::time::{Instant, sleep_until};

use crate::meters::{self, Side};
use crate::{StoreError, lock};

/// Strangers can cause events as fast as they like, so a window has only so many of each kind.
const EVENTS_PER_WINDOW: u64 = 100;
const WINDOW: Duration = Duration::from_secs(10);

/// What a listener has seen since it began. Each connection counts in one of the first seven.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Handshakes that succeeded.
    pub accepted: u64,
    /// Handshakes that claimed an identity which the store does not have.
    pub unknown_peers: u64,
    /// Handshakes that ended because the store failed.
    pub store_failures: u64,
    /// Handshakes that outlasted the time limit.
    pub timed_out: u64,
    /// Handshakes that were dropped to make room for others.
    pub dropped: u64,
    /// Handshakes that failed in any other way, such as garbage or a wrong key.
    pub refused: u64,
    /// Connections that ended before their first byte, as a health check's do. These are not reported.
    pub empty: u64,
    /// Streams that were reset because their peer was removed or renamed.
    pub revoked: u64,
    /// Times that the system gave no connection, mostly for want of descriptors.
    pub accept_failures: u64,
    /// Handshakes that are running now.
    pub unfinished: usize,
    /// Streams that are open now.
    pub open: usize,
}

/// Why a handshake failed.
#[derive(Debug)]
pub enum Refusal {
    /// Because of what the peer did, or did not do.
    Peer(io::Error),
    /// The store could not say.
    Store(StoreError),
    /// There was no handshake.
    Empty,
}

impl<E: Into<io::Error>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self::Peer(error.into())
    }
}

/// A listener's record.
#[derive(Debug)]
pub(crate) struct Log(Mutex<State>, Side);

#[derive(Debug, Default)]
struct State {
    counters: Counters,
    window_end: Option<Instant>,
    /// In this window, by kind, so that a flood of one hides no other.
    events: [u64; 8],
    left_out: u64,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    UnknownPeer,
    StoreFailure,
    TimedOut,
    Dropped,
    Refused,
    AcceptFailure,
    /// This and the next are states, which are reported once in a window.
    Full,
    PeerIsFull,
}

impl Log {
    pub(crate) fn new(side: Side) -> Arc<Self> {
        Arc::new(Self(Mutex::default(), side))
    }

    pub(crate) fn counters(&self) -> Counters {
        lock(&self.0).counters
    }

    pub(crate) fn update(&self, change: impl FnOnce(&mut Counters)) {
        change(&mut lock(&self.0).counters);
    }

    pub(super) fn outcome(
        &self,
        address: SocketAddr,
        outcome: &Result<(), Refusal>,
        time: Duration,
    ) {
        match outcome {
            Ok(()) => {
                self.update(|it| it.accepted += 1);
                self.1.handshake(Ok(time));
            }
            Err(Refusal::Empty) => self.update(|it| it.empty += 1),
            Err(Refusal::Store(cause)) => {
                self.1.handshake(Err("store_failure"));
                if self.count(Kind::StoreFailure) {
                    tracing::error!(%address, %cause, "refused {address}: the peer store failed: {cause}");
                }
            }
            Err(Refusal::Peer(cause)) => {
                self.1.handshake(Err(meters::cause(cause)));
                let (kind, claimed) = match Error::of(cause) {
                    Some(Error::Handshake(UnknownPeer(it))) => (Kind::UnknownPeer, Some(it)),
                    Some(Error::TimedOut(_)) => (Kind::TimedOut, None),
                    _ => (Kind::Refused, None),
                };
                if self.count(kind) {
                    let peer = claimed.map(tracing::field::display);
                    tracing::warn!(%address, peer, %cause, "refused {address}: {cause}");
                }
            }
        }
    }

    pub(super) fn dropped(&self, address: SocketAddr) {
        self.1.handshake(Err("dropped"));
        if self.count(Kind::Dropped) {
            let cause = "to make room for others";
            tracing::warn!(%address, cause, "dropped {address} {cause}");
        }
    }

    /// Waits for the window's end, and says how many events it left out. It is called again
    /// after each handshake, which is what can open a window.
    pub(super) async fn sum_up(&self) {
        let end = lock(&self.0).window_end;
        match end {
            Some(end) => sleep_until(end).await,
            None => std::future::pending().await,
        }
        let mut state = lock(&self.0);
        (state.window_end, state.events) = Default::default();
        if let left_out @ 1.. = mem::take(&mut state.left_out) {
            drop(state);
            tracing::warn!(
                left_out,
                "{left_out} more refusals were counted but not reported"
            );
        }
    }

    /// Says whether the event is to be reported.
    pub(crate) fn count(&self, kind: Kind) -> bool {
        let state = &mut *lock(&self.0);
        (state.window_end).get_or_insert_with(|| Instant::now() + WINDOW);
        state.events[kind as usize] += 1;
        let (all, in_window) = (&mut state.counters, state.events[kind as usize]);
        match kind {
            Kind::UnknownPeer => all.unknown_peers += 1,
            Kind::StoreFailure => all.store_failures += 1,
            Kind::TimedOut => all.timed_out += 1,
            Kind::Dropped => all.dropped += 1,
            Kind::Refused => all.refused += 1,
            Kind::AcceptFailure => all.accept_failures += 1,
            Kind::Full | Kind::PeerIsFull => return in_window == 1,
        }
        state.left_out += u64::from(in_window > EVENTS_PER_WINDOW);
        in_window <= EVENTS_PER_WINDOW
    }
}
