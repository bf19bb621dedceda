//! What happened to each connection, as counters and as `tracing` events.

use std::net::SocketAddr;
use std::sync::Mutex;
use std::time::Duration;
use std::{io, mem};

use latkex_ake::channel::Error;
use tokio::time::{Instant, sleep_until};

use crate::{Fingerprint, StoreError, lock};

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
    /// Streams that were reset because their peer was removed.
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
#[derive(Debug, Default)]
pub struct Log(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    counters: Counters,
    window_end: Option<Instant>,
    /// In this window, by kind, so that a flood of one hides no other.
    events: [u64; 6],
    shortages: [bool; 2],
}

#[derive(Clone, Copy)]
enum Kind {
    UnknownPeer,
    StoreFailure,
    TimedOut,
    Dropped,
    Refused,
    AcceptFailure,
}

impl Log {
    pub(crate) fn counters(&self) -> Counters {
        lock(&self.0).counters
    }

    pub(crate) fn update(&self, change: impl FnOnce(&mut Counters)) {
        change(&mut lock(&self.0).counters);
    }

    pub(super) fn full(&self, lack: &str) {
        let Counters {
            open, unfinished, ..
        } = self.counters();
        if self.is_news(0) {
            tracing::warn!(
                "no {lack} beside {open} connections and {unfinished} handshakes, so new ones wait"
            );
        }
    }

    pub(crate) fn peer_is_full(&self, peer: &Fingerprint, limit: usize) {
        if self.is_news(1) {
            tracing::warn!(%peer, "{peer} has its limit of {limit} connections, so its new ones wait");
        }
    }

    /// Each of those two is said once in a window.
    fn is_news(&self, shortage: usize) -> bool {
        let mut state = lock(&self.0);
        (state.window_end).get_or_insert_with(|| Instant::now() + WINDOW);
        !mem::replace(&mut state.shortages[shortage], true)
    }

    pub(super) fn outcome(&self, address: SocketAddr, outcome: &Result<(), Refusal>) {
        match outcome {
            Ok(()) => self.update(|it| it.accepted += 1),
            Err(Refusal::Empty) => self.update(|it| it.empty += 1),
            Err(Refusal::Store(cause)) => {
                if self.count(Kind::StoreFailure) {
                    tracing::error!(%address, "refused {address}: the peer store failed: {cause}");
                }
            }
            Err(Refusal::Peer(cause)) => {
                let kind = match Error::of(cause) {
                    Some(Error::Handshake(latkex_ake::Error::UnknownPeer(_))) => Kind::UnknownPeer,
                    Some(Error::TimedOut(_)) => Kind::TimedOut,
                    _ => Kind::Refused,
                };
                if self.count(kind) {
                    tracing::warn!(%address, "refused {address}: {cause}");
                }
            }
        }
    }

    pub(super) fn dropped(&self, address: SocketAddr) {
        if self.count(Kind::Dropped) {
            tracing::warn!(%address, "dropped {address} to make room for others");
        }
    }

    pub(super) fn accept_failed(&self, cause: &io::Error) {
        if self.count(Kind::AcceptFailure) {
            tracing::error!("cannot take a connection: {cause}");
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
        let events = {
            let mut state = lock(&self.0);
            (state.window_end, state.shortages) = (None, [false; 2]);
            mem::take(&mut state.events)
        };
        let left_out: u64 = events
            .iter()
            .map(|count| count.saturating_sub(EVENTS_PER_WINDOW))
            .sum();
        if left_out > 0 {
            tracing::warn!(
                left_out,
                "{left_out} more refusals were counted but not reported"
            );
        }
    }

    /// Says whether the event is to be reported.
    fn count(&self, kind: Kind) -> bool {
        let State {
            counters,
            window_end,
            events,
            ..
        } = &mut *lock(&self.0);
        *match kind {
            Kind::UnknownPeer => &mut counters.unknown_peers,
            Kind::StoreFailure => &mut counters.store_failures,
            Kind::TimedOut => &mut counters.timed_out,
            Kind::Dropped => &mut counters.dropped,
            Kind::Refused => &mut counters.refused,
            Kind::AcceptFailure => &mut counters.accept_failures,
        } += 1;
        window_end.get_or_insert_with(|| Instant::now() + WINDOW);
        events[kind as usize] += 1;
        events[kind as usize] <= EVENTS_PER_WINDOW
    }
}
