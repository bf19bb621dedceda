//! What can be tuned.

use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use crate::invalid;

/// The most that any count may be.
const LIMIT: usize = 1 << 20;

/// How a [`Listener`](crate::Listener) or a [`Connector`](crate::Connector) shakes hands, and its limits.
///
/// ```
/// # use {latkex_net::Options, std::time::Duration};
/// let options = Options::new().context("example.org billing").time_limit(Duration::from_secs(3));
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(crate) context: Arc<[u8]>,
    pub(crate) time_limit: Duration,
    pub(crate) idle_limit: Duration,
    pub(crate) max_age: Duration,
    pub(crate) max_connections: usize,
    pub(crate) max_per_peer: Option<usize>,
    pub(crate) max_unfinished: usize,
    pub(crate) max_unfinished_per_source: usize,
    pub(crate) workers: usize,
}

impl Options {
    /// The defaults that each method states.
    pub fn new() -> Self {
        Self {
            context: Arc::new([]),
            time_limit: Duration::from_secs(10),
            idle_limit: Duration::MAX,
            max_age: Duration::MAX,
            max_connections: 1 << 16,
            max_per_peer: None,
            max_unfinished: 1024,
            max_unfinished_per_source: LIMIT,
            workers: thread::available_parallelism().map_or(1, NonZero::get),
        }
    }

    /// Up to 65,535 bytes that are not sent and that the peer must give too. Name the service here
    /// if one identity runs several. It is empty by default.
    pub fn context(self, context: impl AsRef<[u8]>) -> Self {
        let context = context.as_ref().into();
        Self { context, ..self }
    }

    /// How long a connection may take to open, and before that how long it may wait for a connector's
    /// turn. The default is ten seconds.
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Resets a channel on which no byte has moved either way for this long, or up to a quarter longer.
    /// Its calls then fail with `TimedOut`. By default there is no limit. Data moves in steps of up to
    /// a few hundred kilobytes, so a very slow reader can look idle.
    pub fn idle_limit(self, idle_limit: Duration) -> Self {
        Self { idle_limit, ..self }
    }

    /// Resets a channel this long after it opened, even in the middle of a request. Its calls then fail
    /// with `TimedOut`. By default there is no limit.
    pub fn max_age(self, max_age: Duration) -> Self {
        Self { max_age, ..self }
    }

    /// How many connections a listener or a forwarder holds, authenticated or not. The default is 65,536.
    pub fn max_connections(mut self, limit: usize) -> Self {
        self.max_connections = limit;
        self
    }

    /// How many of them one peer may have open. Its others wait within their time limit. The default is
    /// three quarters of what that limit and the descriptors allow.
    pub fn max_per_peer(mut self, limit: usize) -> Self {
        self.max_per_peer = Some(limit);
        self
    }

    /// How many of them may be unfinished handshakes. The default is 1,024.
    ///
    /// A full listener drops a handshake to make room only in these cases:
    ///
    /// - Its peer is at its own limit, and has got no new connection for a second.
    /// - It has waited two to five seconds for its client: longest if it has been answered, and its
    ///   source has been succeeding.
    /// - Its source's handshakes mostly fail, or it is one of few from its source while many fail in
    ///   all. Junk that fails at once does not count.
    ///
    /// It takes the one that has come least far, and first from a source that has over a quarter of
    /// them. It spares the newest quarter, so that stalled ones cannot keep a newcomer out.
    pub fn max_unfinished(mut self, limit: usize) -> Self {
        self.max_unfinished = limit;
        self
    }

    /// A listener drops a handshake when one IPv4 address or IPv6 /64 network has more than this many. By
    /// default a source may use all the room, or a quarter while its handshakes mostly fail.
    pub fn max_unfinished_per_source(mut self, limit: usize) -> Self {
        self.max_unfinished_per_source = limit;
        self
    }

    /// How many threads may do lattice work at once. The default is the number
    /// of processors.
    pub fn workers(self, workers: usize) -> Self {
        Self { workers, ..self }
    }

    pub(crate) fn check(&self) -> io::Result<()> {
        let limits = [
            ("max_connections", self.max_connections),
            ("max_per_peer", self.max_per_peer.unwrap_or(1)),
            ("max_unfinished", self.max_unfinished),
            ("max_unfinished_per_source", self.max_unfinished_per_source),
            ("workers", self.workers),
        ];
        if let Some((name, limit)) = limits.iter().find(|it| !(1..=LIMIT).contains(&it.1)) {
            return Err(invalid(format!(
                "{name} must be from 1 to 2^20, got {limit}"
            )));
        }
        match [self.time_limit, self.idle_limit, self.max_age].contains(&Duration::ZERO) {
            true => Err(invalid(
                "a time limit, idle limit or maximum age of zero would end every connection".into(),
            )),
            false => Ok(()),
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}
