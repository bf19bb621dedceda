//! An open channel, which its listener can close from outside.

mod line;
mod linger;

use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;
use std::{fmt, io};

use latkex_ake::channel::{Error, blocking};
use latkex_ake::{Fingerprint, Session};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use crate::listener::Membership;
use crate::socket::Socket;
pub(crate) use line::{Half, Line};

/// Who is at the other end of a [`Stream`], and how they got there.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Peer {
    /// The identity that the peer has proved.
    pub fingerprint: Fingerprint,
    /// Which of our own identities it reached. When none shows an old one any more, that can go.
    pub own_identity: Fingerprint,
    /// The name of the suite.
    pub suite: &'static str,
    /// Its network address, which is not authenticated.
    pub address: SocketAddr,
    /// See [`Session::channel_binding`].
    pub channel_binding: [u8; 32],
}

impl Peer {
    pub(crate) fn new(
        session: &Session,
        own_identity: Fingerprint,
        suite: &'static str,
        address: SocketAddr,
    ) -> Self {
        Self {
            fingerprint: *session.peer(),
            own_identity,
            suite,
            address,
            channel_binding: *session.channel_binding(),
        }
    }
}

/// An open channel over TCP. It keeps the promises of [`latkex_ake::channel::tokio::Stream`], and
/// its errors are that stream's.
///
/// It may also be dropped straight after `shutdown`, as hyper does. A task then keeps the connection
/// until the peer has closed too, for at most 30 seconds, so that TCP does not discard our last data.
pub struct Stream {
    pub(crate) line: Arc<Line>,
    peer: Peer,
    /// Keeps an accepted stream on its listener's list.
    pub(crate) membership: Option<Membership>,
}

impl Stream {
    pub(crate) fn new(socket: Socket, session: Session, peer: Peer) -> Self {
        let line = Arc::new(Line::new(socket, session));
        Self {
            line,
            peer,
            membership: None,
        }
    }

    /// Who is at the other end.
    pub fn peer(&self) -> &Peer {
        &self.peer
    }

    /// Ends the stream, and waits up to `limit` until the peer has read everything. See
    /// [`latkex_ake::channel::tokio::Stream::finish`].
    pub async fn finish(&mut self, limit: Duration) -> io::Result<()> {
        let ending = self.line.run(Half::Reading, |channel, cx| {
            channel.get_mut().poll_finish(cx)
        });
        (tokio::time::timeout(limit, ending).await).map_err(|_| Error::Unconfirmed(limit))?
    }

    /// For `latkex listen`, which has a thread for each direction.
    #[doc(hidden)]
    pub fn into_blocking<T: blocking::Transport>(
        self,
        wrap: fn(std::net::TcpStream) -> T,
    ) -> io::Result<blocking::Stream<T>> {
        self.line.take()?.into_blocking(|socket| {
            let tcp = socket.tcp.into_std()?;
            tcp.set_nonblocking(false).map(|()| wrap(tcp))
        })
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        linger::start(&self.line, self.membership.take());
    }
}

impl AsyncRead for Stream {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        space: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.line.poll(Half::Reading, cx, |channel, cx| {
            channel.poll_read(cx, space)
        })
    }
}

impl AsyncWrite for Stream {
    fn poll_write(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        data: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.line.poll(Half::Writing, cx, |channel, cx| {
            channel.poll_write(cx, data)
        })
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.line
            .poll(Half::Writing, cx, |channel, cx| channel.poll_flush(cx))
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.line
            .poll(Half::Writing, cx, |channel, cx| channel.poll_shutdown(cx))
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream")
            .field("peer", &self.peer)
            .finish_non_exhaustive()
    }
}
