//! A session and its socket, which a stream shares with its tasks and its listener.

use std::future::poll_fn;
use std::io::{self, ErrorKind, Read, Write};
use std::mem::replace;
use std::net::Shutdown;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use latkex_ake::channel::Error;
use latkex_ake::channel::records::OVERHEAD;
use latkex_ake::channel::session::{Link, Reader, Session, Writer};
use metrics::Counter;
use socket2::SockRef;
use tokio::io::Interest;
use tokio::net::TcpStream;
use tokio::sync::SetOnce;
use tokio::task::{AbortHandle, coop};
use tokio::time::{Instant, timeout};

use super::watchdog::{self, Reset};
use crate::meters::Side;
use crate::{Options, Peer, lock, tcp};

/// How long a dropped stream whose data has all arrived still waits for the peer's close. That would
/// be answered with a reset, at which some systems discard what their program has yet to read.
const LAST_CLOSE: Duration = Duration::from_secs(30);
/// How long it waits for a peer that takes nothing at all. Linux gives a closed socket about as long.
const STALL: Duration = Duration::from_secs(300);

pub struct Connection {
    pub tcp: TcpStream,
    pub peer: Peer,
    pub side: Side,
    session: Mutex<Result<Box<Session>, Reset>>,
    /// The socket's first error. It reports that only once, to whoever asks first.
    first_error: SetOnce<io::Error>,
    bytes_moved: AtomicUsize,
    /// For the bytes received, and those sent.
    meters: [Counter; 2],
    watchdog: AbortHandle,
}

impl Connection {
    pub fn new(
        tcp: TcpStream,
        session: Box<Session>,
        peer: Peer,
        side: Side,
        options: &Options,
    ) -> Arc<Self> {
        Arc::new_cyclic(|this| {
            let watch = watchdog::watch(this.clone(), options.idle_limit, options.max_age);
            Self {
                tcp,
                peer,
                side,
                session: Mutex::new(Ok(session)),
                first_error: SetOnce::new(),
                bytes_moved: 0.into(),
                meters: side.bytes(),
                watchdog: tokio::spawn(watch).abort_handle(),
            }
        })
    }

    /// Resets the connection and wipes its keys at once, whatever its owner is doing. Says whether
    /// this is its first reset.
    pub fn abort(&self, cause: Reset) -> bool {
        let mut session = lock(&self.session);
        let is_first = session.is_ok();
        if is_first {
            *session = Err(cause);
            // Otherwise the other end was first.
            if !self.first_error.initialized() {
                self.side.reset(cause.words().0);
            }
            tcp::abort(&self.tcp);
            let _ = self.first_error.set(cause.into());
        }
        is_first
    }

    pub fn is_reset(&self) -> bool {
        lock(&self.session).is_err()
    }

    pub fn bytes_moved(&self) -> usize {
        self.bytes_moved.load(Relaxed)
    }

    /// Runs `step` once. It fails with `WouldBlock` where it would have to wait.
    pub fn attempt<T>(
        &self,
        step: impl FnOnce(&mut Session, &mut dyn Link) -> io::Result<T>,
    ) -> io::Result<T> {
        let mut session = lock(&self.session);
        let session = session.as_mut().map_err(|cause| *cause)?;
        let link = &mut Ready {
            connection: self,
            reads_left: 16,
        };
        step(session, link).or_else(|error| {
            // A write that fails before the acceptance has been read may have met a refusal.
            if error.kind() != ErrorKind::WouldBlock && !session.reader.is_accepted()? {
                let _ = session.reader.receive(link);
                session.reader.is_accepted()?;
            }
            Err(error)
        })
    }

    /// Runs `step` until it no longer would block. Only one task at a time may wait by each `poll_ready`.
    pub fn poll<T>(
        &self,
        cx: &mut Context<'_>,
        poll_ready: fn(&TcpStream, &mut Context<'_>) -> Poll<io::Result<()>>,
        mut step: impl FnMut(&mut Session, &mut dyn Link) -> io::Result<T>,
    ) -> Poll<io::Result<T>> {
        let turn = ready!(coop::poll_proceed(cx));
        loop {
            match self.attempt(&mut step) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                outcome => {
                    turn.made_progress();
                    return Poll::Ready(outcome);
                }
            }
            ready!(poll_ready(&self.tcp, cx))?;
        }
    }

    /// Runs one of the writer's calls to its end.
    pub async fn write<T>(
        &self,
        mut call: impl FnMut(&mut Writer, &mut dyn Write) -> io::Result<T>,
    ) -> io::Result<T> {
        let mut step = |session: &mut Session, link: &mut dyn Link| call(&mut session.writer, link);
        poll_fn(|cx| self.poll(cx, TcpStream::poll_write_ready, &mut step)).await
    }

    /// Receives until `look` finds something.
    pub async fn read<T>(
        &self,
        mut look: impl FnMut(&mut Reader) -> Result<Option<T>, Error>,
    ) -> io::Result<T> {
        let mut step = |session: &mut Session, link: &mut dyn Link| {
            session.reader.receive_until(link, &mut look)
        };
        poll_fn(|cx| self.poll(cx, TcpStream::poll_read_ready, &mut step)).await
    }

    /// Runs `ending` to its end, beside any other task, and also while nothing would wake it.
    pub async fn end(
        &self,
        ending: fn(&mut Session, &mut dyn Link) -> io::Result<()>,
    ) -> io::Result<()> {
        let start = Instant::now();
        loop {
            coop::consume_budget().await;
            let mut wants = [false; 2];
            let outcome = self.attempt(|session, link| {
                let outcome = ending(session, link);
                wants = [
                    session.writer.wants_to_send(),
                    session.reader.wants_to_receive(),
                ];
                outcome
            });
            match outcome {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                outcome => return outcome,
            }
            tokio::select! {
                ready = self.tcp.writable(), if wants[0] => ready?,
                ready = self.tcp.readable(), if wants[1] && !wants[0] => ready?,
                () = tcp::pause(start) => {}
            }
        }
    }

    /// Waits until the connection is over, without reading. `Ok` means that the peer had closed and has
    /// lost none of our data, so that what it sent is still worth passing on.
    pub async fn departure(&self) -> io::Result<()> {
        tokio::select! {
            error = tcp::error(&self.tcp) => drop(self.first_error.set(error)),
            _ = self.first_error.wait() => {}
        }
        let error = self.first_error.wait().await;
        self.attempt(|Session { reader, writer, .. }, link| {
            let has_left = tcp::came_after_end(error) && link.unacknowledged() <= Some(OVERHEAD);
            // A peer that exits with our close unread resets the connection, which a plain one would not.
            let has_only_closed = writer.has_closed() && !writer.has_data();
            if has_left || (has_only_closed && reader.expects_close(&tcp::remains(&self.tcp))) {
                return Ok(());
            }
            writer.lose_transport();
            Err(error.kind().into())
        })
    }

    /// Takes in the peer's close if it has arrived, since a socket that is dropped with unread bytes is
    /// reset. Says whether the stream, which is being dropped, needs [`linger`](Self::linger).
    pub fn release(&self) -> bool {
        let outcome = self.attempt(|session, link| {
            if !session.writer.has_closed() {
                return Ok(false);
            }
            // The runtime may be ending, and then no longer knows what is ready.
            let socket = &mut &*SockRef::from(&self.tcp);
            let read = session.reader.receive_until(socket, discard);
            let has_unread = matches!(read, Ok(1..));
            if has_unread {
                // An orderly end would tell the peer that its data has been read.
                tcp::reset_on_drop(&self.tcp, true);
            }
            let is_open = read.is_err_and(|error| error.kind() == ErrorKind::WouldBlock);
            Ok(is_open
                || has_unread
                || session.writer.wants_to_send()
                || link.unacknowledged() > Some(0))
        });
        outcome.unwrap_or(false)
    }

    /// Keeps the socket of a stream that was dropped after its close, until the peer's host has our
    /// data. What the peer still sends is discarded, and it then gets a reset.
    pub async fn linger(&self) {
        let discarding = async {
            while let Ok(1..) = self.read(discard).await {
                tcp::reset_on_drop(&self.tcp, true);
            }
        };
        let deliver = || async {
            self.write(Writer::send).await?;
            tcp::delivery(&self.tcp, 0).await
        };
        let delivering = async {
            let mut left = tcp::unacknowledged(&self.tcp);
            while timeout(STALL, deliver()).await.is_err()
                && replace(&mut left, tcp::unacknowledged(&self.tcp)) != left
            {}
        };
        tokio::select! {
            () = delivering => {}
            () = async { discarding.await; std::future::pending().await } => {}
        }
        if let Ok(None) = SockRef::from(&self.tcp).linger() {
            let next = timeout(LAST_CLOSE, self.read(discard));
            tcp::reset_on_drop(&self.tcp, matches!(next.await, Ok(Ok(1..))));
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.watchdog.abort();
    }
}

fn discard(reader: &mut Reader) -> Result<Option<usize>, Error> {
    reader.read_in_place(|_| ())
}

/// The socket, as far as it is ready.
struct Ready<'a> {
    connection: &'a Connection,
    /// Or a peer that never stops sending would keep this thread.
    reads_left: u8,
}

impl Ready<'_> {
    /// `direction` is a place in the meters.
    fn noted(&self, direction: usize, outcome: io::Result<usize>) -> io::Result<usize> {
        match &outcome {
            Ok(count) => {
                self.connection.bytes_moved.fetch_add(*count, Relaxed);
                self.connection.meters[direction].increment(*count as u64);
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            Err(error) => drop(self.connection.first_error.set(error.kind().into())),
        }
        outcome
    }
}

impl Read for Ready<'_> {
    fn read(&mut self, space: &mut [u8]) -> io::Result<usize> {
        self.reads_left = (self.reads_left.checked_sub(1)).ok_or(ErrorKind::WouldBlock)?;
        let mut short = None;
        let outcome = self.connection.tcp.try_io(Interest::READABLE, || {
            let count = (&*SockRef::from(&self.connection.tcp)).read(space)?;
            // A short read has emptied the socket. Telling tokio so spares a system call.
            if cfg!(target_os = "linux") && (1..space.len()).contains(&count) {
                short = Some(count);
                return Err(ErrorKind::WouldBlock.into());
            }
            Ok(count)
        });
        self.noted(0, short.map_or(outcome, Ok))
    }
}

impl Write for Ready<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.noted(1, self.connection.tcp.try_write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Link for Ready<'_> {
    fn end_sending(&mut self) -> io::Result<()> {
        SockRef::from(&self.connection.tcp).shutdown(Shutdown::Write)
    }

    fn unacknowledged(&self) -> Option<usize> {
        tcp::unacknowledged(&self.connection.tcp)
    }
}
