//! Why and when this end resets a connection.

use std::io::{self, ErrorKind};
use std::mem::replace;
use std::sync::Weak;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::Connection;
use crate::tcp;

#[derive(Clone, Copy, Debug)]
pub enum Reset {
    Revoked,
    Closed,
    ShutDown,
    Aborted,
    Idle,
    MaxAge,
    Vanished,
}

impl Reset {
    /// Its label, and its message.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Revoked => (
                "revoked",
                "the listener closed the connection, as its peer was removed",
            ),
            Self::Closed => ("closed", "this end was told to close the connection"),
            Self::ShutDown => (
                "shutdown",
                "the listener closed the connection, as it shut down",
            ),
            Self::Aborted => ("aborted", "the stream was dropped"),
            Self::Idle => ("idle", "the connection reached its idle limit"),
            Self::MaxAge => ("max_age", "the connection reached its maximum age"),
            Self::Vanished => (
                "vanished",
                "the other host has not answered for two minutes",
            ),
        }
    }
}

impl From<Reset> for io::Error {
    fn from(cause: Reset) -> Self {
        let kind = match cause {
            Reset::Idle | Reset::MaxAge | Reset::Vanished => ErrorKind::TimedOut,
            _ => ErrorKind::ConnectionAborted,
        };
        Self::new(kind, cause.words().1)
    }
}

/// It looks eight times in an idle limit, so that moving data need not read the clock.
pub async fn watch(connection: Weak<Connection>, idle_limit: Duration, max_age: Duration) {
    let interval = (idle_limit / 8).clamp(Duration::from_millis(1), tcp::WATCH_INTERVAL);
    let opened = Instant::now();
    let (mut seen, mut was_active) = (None, opened);
    loop {
        sleep(interval.min(max_age.saturating_sub(opened.elapsed()))).await;
        let Some(connection) = connection.upgrade() else {
            return;
        };
        // Data that the peer is still taking from our socket counts too.
        let progress = Some((
            connection.bytes_moved(),
            tcp::unacknowledged(&connection.tcp),
        ));
        if replace(&mut seen, progress) != progress {
            was_active = Instant::now();
        }
        let verdicts = [
            (opened.elapsed() >= max_age, Reset::MaxAge),
            (was_active.elapsed() >= idle_limit, Reset::Idle),
            (tcp::has_vanished(&connection.tcp), Reset::Vanished),
        ];
        if let Some((_, cause)) = verdicts.into_iter().find(|it| it.0) {
            connection.abort(cause);
            return;
        }
    }
}
