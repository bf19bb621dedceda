//! A listener's open streams.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use tokio::sync::Notify;

use crate::stream::Connection;
use crate::{Fingerprint, Stream, lock};

#[derive(Default)]
pub struct OpenStreams {
    open: Mutex<HashMap<u64, (Fingerprint, Arc<Connection>)>>,
    next_number: AtomicU64,
    removals: AtomicU64,
    emptied: Notify,
    is_closed: AtomicBool,
}

/// Takes its stream off the list when it is dropped.
pub struct Registration(Arc<OpenStreams>, u64);

impl OpenStreams {
    pub fn add(self: &Arc<Self>, stream: &mut Stream) {
        let number = self.next_number.fetch_add(1, SeqCst);
        lock(&self.open).insert(
            number,
            (stream.peer().fingerprint, stream.connection.clone()),
        );
        stream.registration = Some(Registration(self.clone(), number));
        if self.is_closed.load(SeqCst) {
            self.close();
        }
    }

    /// Resets every stream and counts them, and resets any that comes later.
    pub fn close(&self) -> usize {
        self.is_closed.store(true, SeqCst);
        self.cut(|_| true)
    }

    pub fn count(&self) -> usize {
        lock(&self.open).len()
    }

    /// How many sweeps for removed peers have begun.
    pub fn removals(&self) -> u64 {
        self.removals.load(SeqCst)
    }

    /// Begins a sweep, and gives the peers that it must ask about.
    pub fn begin_removal(&self) -> HashSet<Fingerprint> {
        self.removals.fetch_add(1, SeqCst);
        lock(&self.open).values().map(|(peer, _)| *peer).collect()
    }

    /// Resets the streams of the peers that `is_doomed` picks, and counts them.
    pub fn cut(&self, is_doomed: impl Fn(&Fingerprint) -> bool) -> usize {
        let doomed = Vec::from_iter(lock(&self.open).extract_if(|_, (peer, _)| is_doomed(peer)));
        let cause = "the listener closed the connection, as its peer was removed or it shut down";
        for (_, (_, connection)) in &doomed {
            connection.abort(std::io::ErrorKind::ConnectionAborted, cause);
        }
        self.emptied.notify_waiters();
        doomed.len()
    }

    pub async fn none_left(&self) {
        loop {
            let emptied = self.emptied.notified();
            if self.count() == 0 {
                return;
            }
            emptied.await;
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let mut open = lock(&self.0.open);
        open.remove(&self.1);
        if open.is_empty() {
            self.0.emptied.notify_waiters();
        }
    }
}
