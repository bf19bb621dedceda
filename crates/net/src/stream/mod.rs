//! An open channel, which its listener or connector can close from outside.

mod connection;
mod watchdog;

use std::fmt;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use latkex_ake::channel::Error;
use latkex_ake::channel::session::{Link, Reader, Session};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::runtime::Handle;
use tokio::task::AbortHandle;

use crate::meters::Side;
use crate::open_streams::Registration;
use crate::{Options, Peer, tcp};
pub(crate) use connection::Connection;
pub(crate) use watchdog::Reset;

/// A read's buffer is initialised no further than the session can fill it.
const READ_LIMIT: usize = 64 << 10;

/// An open channel over TCP, whose errors are those of [`latkex_ake::channel`].
///
/// It is used like a plain socket. What a write has taken goes out with no flush, a call that is
/// cancelled loses and repeats nothing, and a host that vanishes is noticed in about two minutes.
///
/// `shutdown` ends our data, and fails if the server has refused us. After it succeeds the stream may
/// be dropped, and the program may end: it has waited until the peer's host has everything, or until
/// the peer has closed too. As with TCP, leaving the peer's data unread resets the connection.
///
/// Dropping it with no `shutdown` closes nothing, so that a task that fails half-way cannot pass off
/// what it has written as complete: the peer gets [`Error::Cut`].
pub struct Stream {
    pub(crate) connection: Arc<Connection>,
    /// Keeps it on its listener's or its connector's list.
    pub(crate) registration: Option<Registration>,
    runtime: Handle,
    /// Sends what the last write left behind.
    flusher: Option<AbortHandle>,
    shutdown: Option<Pin<Box<dyn Future<Output = io::Result<()>> + Send + Sync>>>,
    resets_on_drop: bool,
}

impl Stream {
    pub(crate) fn new(
        tcp: TcpStream,
        session: Box<Session>,
        peer: Peer,
        side: Side,
        options: &Options,
    ) -> Self {
        Self {
            connection: Connection::new(tcp, session, peer, side, options),
            registration: None,
            runtime: Handle::current(),
            flusher: None,
            shutdown: None,
            resets_on_drop: false,
        }
    }

    /// Who is at the other end.
    pub fn peer(&self) -> &Peer {
        &self.connection.peer
    }

    /// Waits until the server has accepted us, and fails with [`Error::Refused`] if it has not. Reads
    /// and `shutdown` do this too. It may be cancelled, and on a listener's stream it returns at once.
    pub async fn accepted(&mut self) -> io::Result<()> {
        let look = |reader: &mut Reader| Ok(reader.is_accepted()?.then_some(()));
        self.connection.read(look).await
    }

    /// Ends the stream, and waits up to `limit` until the peer has read everything. It has the steps and
    /// errors of [`latkex_ake::channel::blocking::Stream::finish`], and may be cancelled.
    pub async fn finish(&mut self, limit: Duration) -> io::Result<()> {
        let ending = self.connection.end(Session::finish);
        (tokio::time::timeout(limit, ending).await).map_err(|_| Error::Unconfirmed(limit))?
    }

    /// Resets the connection, as when what it was for has failed.
    pub fn abort(mut self) {
        self.resets_on_drop = true;
    }

    /// Chooses whether the stream's end, or the program's, resets the connection.
    pub(crate) fn reset_on_drop(&mut self, reset: bool) {
        tcp::reset_on_drop(&self.connection.tcp, reset);
        self.resets_on_drop = reset;
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.flusher.take().inspect(AbortHandle::abort);
        if self.resets_on_drop {
            self.connection.abort(Reset::Aborted);
        } else if self.connection.release() {
            let (connection, registration) = (self.connection.clone(), self.registration.take());
            self.runtime.spawn(async move {
                connection.linger().await;
                drop(registration);
            });
        }
    }
}

impl AsyncRead for Stream {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        output: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let space = output.initialize_unfilled_to(output.remaining().min(READ_LIMIT));
        let outcome = (self.connection).poll(cx, TcpStream::poll_read_ready, |it, link| {
            it.reader.receive_until(link, |reader| reader.read(space))
        });
        outcome.map_ok(|count| output.advance(count))
    }
}

impl AsyncWrite for Stream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        data: &[u8],
    ) -> Poll<io::Result<usize>> {
        let connection = &self.connection;
        let writing = connection.poll(cx, TcpStream::poll_write_ready, |it, link| {
            Ok((it.writer.write(link, data)?, it.writer.wants_to_send()))
        });
        let (taken, is_behind) = ready!(writing)?;
        if is_behind {
            let connection = connection.clone();
            let flush = async move { connection.end(send).await };
            let flusher = self.runtime.spawn(flush).abort_handle();
            self.flusher.replace(flusher).inspect(AbortHandle::abort);
        }
        Poll::Ready(Ok(taken))
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.connection.poll(cx, TcpStream::poll_write_ready, send)
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let this = self.get_mut();
        let shutdown = this.shutdown.get_or_insert_with(|| {
            let connection = this.connection.clone();
            Box::pin(async move {
                connection.end(Session::deliver).await?;
                // The program may end now, and leave the rest to the system.
                if tcp::unacknowledged(&connection.tcp) > Some(0) {
                    tcp::restore_backoff(&connection.tcp);
                }
                Ok(())
            })
        });
        let outcome = ready!(shutdown.as_mut().poll(cx));
        this.shutdown = None;
        Poll::Ready(outcome)
    }
}

fn send(session: &mut Session, link: &mut dyn Link) -> io::Result<()> {
    session.writer.send(link)
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream")
            .field("peer", self.peer())
            .finish_non_exhaustive()
    }
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn both_ends_set_nodelay_and_keepalive() {
    use latkex_ake::{Identity, suites::FsxyX25519NewHope1024 as Suite};

    let [client, server] =
        [1, 2].map(|seed| Identity::<Suite>::generate(&mut latkex_testkit::rng(seed)));
    let peers = crate::MemoryStore::new([client.public()]);
    let connector = crate::Connector::new(client, [server.public()]).unwrap();
    let mut listener = (crate::Listener::bind("127.0.0.1:0", server, peers).await).unwrap();
    let near = connector.connect(listener.local_addr()).await.unwrap();
    for stream in [near, listener.accept().await.unwrap()] {
        let socket = socket2::SockRef::from(&stream.connection.tcp);
        assert!(socket.tcp_nodelay().unwrap() && socket.keepalive().unwrap());
        assert_eq!(socket.tcp_keepalive_time().unwrap().as_secs(), 60);
    }
}
