//! The channel for tokio's tasks. The runtime needs its timers, which `#[tokio::main]` enables.
//!
//! **Call `set_nodelay(true)` on a TCP socket first.** The stream takes any transport, so it cannot,
//! and Nagle's algorithm would hold a message's last record back for 40 ms or more.
//!
//! ```
//! use std::time::Duration;
//! use latkex_ake::{Identity, channel, suites::FsxyX25519FrodoKem976Aes};
//! use tokio::io::{self, AsyncReadExt, AsyncWriteExt};
//! use tokio::net::{TcpListener, TcpStream};
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> io::Result<()> {
//! # let rng = &mut rand::rand_core::UnwrapErr(rand::rngs::SysRng);
//! # let server = Identity::<FsxyX25519FrodoKem976Aes>::generate(rng);
//! # let client = Identity::generate(rng);
//! # let (servers_public, clients_public) = (server.public().clone(), client.public().clone());
//!
//! let listener = TcpListener::bind("127.0.0.1:0").await?;
//! let address = listener.local_addr()?;
//! # tokio::spawn(async move {
//! loop {
//!     let socket = listener.accept().await;
//!     let (server, known) = (server.clone(), clients_public.clone());
//!     // The handshake runs in the connection's own task, so a slow client holds up no other.
//!     tokio::spawn(async move {
//!         let (socket, _) = socket?;
//!         socket.set_nodelay(true)?;
//!         let stream = channel::tokio::accept(socket, &server, &known).await?;
//!         let (mut reader, mut writer) = io::split(stream);
//!         io::copy(&mut reader, &mut writer).await?;
//!         reader.unsplit(writer).finish(Duration::from_secs(30)).await
//!     });
//! }
//! # });
//!
//! // The client:
//! let socket = TcpStream::connect(address).await?;
//! socket.set_nodelay(true)?;
//! let mut stream = channel::tokio::connect(socket, &client, &servers_public).await?;
//! stream.write_all(b"hello").await?;
//! stream.shutdown().await?;
//! let mut reply = String::new();
//! stream.read_to_string(&mut reply).await?;
//! assert_eq!(reply, "hello");
//! # Ok(())
//! # }
//! ```

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::task::Wake;
use core::fmt;
use core::future::poll_fn;
use core::pin::{Pin, pin};
use core::task::{Context, Poll, Waker, ready};
use core::time::Duration;
use std::io::{self, IoSlice, IoSliceMut};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::task::coop;

use super::blocking::{self, Transport};
use super::outgoing::Outgoing;
use super::spare::{self, INCOMING, OUTGOING};
use super::{Link, Options, count_received, ending, handshake, is_bare_end, is_timeout};
use crate::channel::Error;
use crate::channel::records::{self, DATA_LIMIT, Opener};
use crate::{ConfirmingSuite, Fingerprint, Identity, Peers, PublicIdentity, Session};

/// Opens a channel to `peer`, which must accept `identity` within ten seconds.
pub async fn connect<S: ConfirmingSuite, T: AsyncRead + AsyncWrite + Unpin>(
    transport: T,
    identity: &Identity<S>,
    peer: &PublicIdentity<S>,
) -> io::Result<Stream<T>> {
    connect_with(transport, identity, peer, Options::new()).await
}

/// [`connect`] with a context or another time limit.
pub async fn connect_with<S: ConfirmingSuite, T: AsyncRead + AsyncWrite + Unpin>(
    transport: T,
    identity: &Identity<S>,
    peer: &PublicIdentity<S>,
    options: Options<'_>,
) -> io::Result<Stream<T>> {
    let mut link = Async(transport);
    let handshake = handshake::initiate(&mut link, identity, peer, options.context);
    let session = within(options, handshake).await?;
    Ok(Stream::new(link.0, session))
}

/// Opens a channel from one of `peers`, which must prove its identity within ten seconds. Await it
/// in the connection's own task, not in the loop that accepts connections.
pub async fn accept<S: ConfirmingSuite, T: AsyncRead + AsyncWrite + Unpin>(
    transport: T,
    identity: &Identity<S>,
    peers: impl Peers<S>,
) -> io::Result<Stream<T>> {
    accept_with(transport, identity, peers, Options::new()).await
}

/// [`accept`] with a context or another time limit.
pub async fn accept_with<S: ConfirmingSuite, T: AsyncRead + AsyncWrite + Unpin>(
    transport: T,
    identity: &Identity<S>,
    peers: impl Peers<S>,
    options: Options<'_>,
) -> io::Result<Stream<T>> {
    let mut link = Async(transport);
    let handshake = handshake::respond(&mut link, identity, peers, options.context);
    let session = within(options, handshake).await?;
    Ok(Stream::new(link.0, session))
}

/// The box keeps the callers' futures small, and is freed when the handshake ends.
fn within(
    options: Options<'_>,
    handshake: impl Future<Output = io::Result<Session>>,
) -> impl Future<Output = io::Result<Session>> {
    let limit = options.time_limit;
    let limited = Box::pin(tokio::time::timeout(limit, handshake));
    async move { limited.await.map_err(|_| Error::TimedOut(limit))? }
}

/// An open channel. `tokio::io::split` gives its two directions to two tasks.
///
/// End it with [`finish`](Self::finish), or with `shutdown` and then by reading until 0. Dropping it
/// closes nothing, so that a task that fails half-way cannot pass off what it has written as
/// complete: the peer gets [`Error::Cut`]. Dropping it straight after `shutdown` can lose data, as
/// TCP discards what it has yet to send if anything arrives at a dropped socket.
/// `shutdown` leaves the transport open both ways, as some proxies know no half-close.
///
/// A write sends its data at once if the transport has room. What is left goes with the next write,
/// flush or shutdown, or while a read waits. So flush only before waiting for something else.
///
/// A `read`, `write`, `flush` or `shutdown` that is cancelled loses and repeats nothing.
pub struct Stream<T> {
    link: Async<T>,
    opener: Opener,
    outgoing: Outgoing,
    waiting: Arc<Waiting>,
    /// Wakes all of `waiting`. A transport remembers one waker for writes, and both halves send.
    waker: Waker,
    peer: Fingerprint,
    channel_binding: [u8; 32],
}

impl<T> Stream<T> {
    /// The stream after a handshake that `latkex-net` has run.
    #[doc(hidden)]
    pub fn new(transport: T, session: Session) -> Self {
        let (peer, channel_binding) = (*session.peer(), *session.channel_binding());
        let (sealer, opener) = records::split(session);
        let waiting = Arc::<Waiting>::default();
        Self {
            link: Async(transport),
            opener,
            outgoing: Outgoing::new(sealer),
            waker: waiting.clone().into(),
            waiting,
            peer,
            channel_binding,
        }
    }

    /// Who is at the other end.
    pub fn peer(&self) -> &Fingerprint {
        &self.peer
    }

    /// See [`Session::channel_binding`].
    pub fn channel_binding(&self) -> &[u8; 32] {
        &self.channel_binding
    }

    /// The transport, for its addresses and settings. Reading or writing it breaks the channel.
    pub fn get_ref(&self) -> &T {
        &self.link.0
    }

    /// The transport, as it is. Bytes that the stream has buffered are dropped, so shut it down or
    /// flush it first.
    pub fn into_inner(self) -> T {
        self.link.0
    }

    /// The same channel for threads, over the transport that `convert` makes.
    #[doc(hidden)]
    pub fn into_blocking<U: Transport>(
        self,
        convert: impl FnOnce(T) -> io::Result<U>,
    ) -> io::Result<blocking::Stream<U>> {
        let names = (self.peer, self.channel_binding);
        Ok(blocking::Stream::new(
            convert(self.link.0)?,
            self.opener,
            self.outgoing,
            names,
        ))
    }

    /// Whether our close has left.
    #[doc(hidden)]
    pub fn has_closed(&self) -> bool {
        self.outgoing.has_closed()
    }

    /// Runs `step` for the writing half.
    fn send<R>(
        &mut self,
        cx: &mut Context<'_>,
        mut step: impl FnMut(&mut Outgoing, &mut Async<T>, &mut Context<'_>) -> Poll<R>,
    ) -> Poll<R> {
        // Tokio makes a busy task yield by refusing it I/O. That must happen before data is sealed,
        // or the data would stay here though the transport has room.
        let turn = ready!(coop::poll_proceed(cx));
        self.waiting.register(WRITER, cx.waker());
        spare::lend(&OUTGOING, self.outgoing.idle_buffer());
        let step = poll_fn(|cx| step(&mut self.outgoing, &mut self.link, cx));
        let cx = &mut Context::from_waker(&self.waker);
        let outcome = pin!(coop::unconstrained(step)).poll(cx);
        spare::take_back(&OUTGOING, self.outgoing.idle_buffer());
        let outcome = ready!(outcome);
        turn.made_progress();
        Poll::Ready(outcome)
    }
}

impl<T: AsyncRead + AsyncWrite + Unpin> Stream<T> {
    /// Ends the stream, and waits up to `limit` in all until the peer has read everything. It shuts
    /// the transport down, so TLS sends its `close_notify`. It may be cancelled and called again.
    ///
    /// It has the steps and errors of [the blocking stream's](super::blocking::Stream::finish), but
    /// cannot ask a socket what has arrived. So it misses a peer that closes and drops its stream,
    /// without reading, while our data is on its way.
    pub async fn finish(&mut self, limit: Duration) -> io::Result<()> {
        let ending = poll_fn(|cx| self.poll_finish(cx));
        (tokio::time::timeout(limit, ending).await).map_err(|_| Error::Unconfirmed(limit))?
    }

    /// `finish` with no limit.
    #[doc(hidden)]
    pub fn poll_finish(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        pin!(ending::finish(
            &mut self.link,
            &mut self.outgoing,
            &mut self.opener
        ))
        .poll(cx)
    }

    /// A write that spares a copy: `fill` puts data where it will be sealed, and says how much.
    #[doc(hidden)]
    pub fn poll_write_in_place(
        &mut self,
        cx: &mut Context<'_>,
        mut fill: impl FnMut(&mut [IoSliceMut<'_>]) -> usize,
    ) -> Poll<io::Result<usize>> {
        self.send(cx, |outgoing, link, cx| {
            outgoing.poll_seal(link, cx, |sealer| sealer.write_in_place(&mut fill))
        })
    }

    /// A read that spares a copy: `take` sees the data once, where it was opened. 0 is the close.
    #[doc(hidden)]
    pub fn poll_read_in_place(
        &mut self,
        cx: &mut Context<'_>,
        mut take: impl FnMut(&[IoSlice<'_>]),
    ) -> Poll<io::Result<usize>> {
        self.receive(cx, |opener| opener.read_in_place(&mut take))
    }

    /// Receives until `open` has something to give.
    fn receive(
        &mut self,
        cx: &mut Context<'_>,
        open: impl FnMut(&mut Opener) -> Result<Option<usize>, Error>,
    ) -> Poll<io::Result<usize>> {
        spare::lend(&INCOMING, self.opener.idle_buffer());
        let outcome = self.receive_with_buffer(cx, open);
        spare::take_back(&INCOMING, self.opener.idle_buffer());
        outcome
    }

    fn receive_with_buffer(
        &mut self,
        cx: &mut Context<'_>,
        mut open: impl FnMut(&mut Opener) -> Result<Option<usize>, Error>,
    ) -> Poll<io::Result<usize>> {
        let sending = &mut Context::from_waker(&self.waker);
        loop {
            match open(&mut self.opener) {
                Ok(Some(count)) => return Poll::Ready(Ok(count)),
                Ok(None) => {}
                Err(error) => {
                    // Tell the peer, if that can be done at once, and end a write that is waiting.
                    if !self.outgoing.has_closed() {
                        let _ = self.link.poll_shutdown(sending);
                    }
                    self.waiting.wake_one(WRITER);
                    return Poll::Ready(Err(error.into()));
                }
            }
            // The peer may be waiting for the rest of a write, an earlier one or one still to come.
            self.waiting.register(READER, cx.waker());
            if self.outgoing.is_behind()
                && self.outgoing.poll_flush(&mut self.link, sending).is_ready()
            {
                spare::take_back(&OUTGOING, self.outgoing.idle_buffer());
                self.waiting.wake_one(WRITER);
            }
            let count = count_received(ready!(self.link.poll_receive(cx, self.opener.space())))?;
            self.opener.received(count);
        }
    }
}

impl<T: AsyncRead + AsyncWrite + Unpin> AsyncRead for Stream<T> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        output: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let room = output.remaining().min(4 * DATA_LIMIT);
        self.receive(cx, |opener| {
            opener.read(output.initialize_unfilled_to(room))
        })
        .map_ok(|count| output.advance(count))
    }
}

impl<T: AsyncRead + AsyncWrite + Unpin> AsyncWrite for Stream<T> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        data: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.send(cx, |outgoing, link, cx| outgoing.poll_write(link, cx, data))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.send(cx, |outgoing, link, cx| outgoing.poll_flush(link, cx))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.send(cx, |outgoing, link, cx| outgoing.poll_close(link, cx)))?;
        // A socket that is dropped with unread bytes resets the connection, and loses what it has yet
        // to send. So take in the peer's close if it has arrived. The next read finds any failure.
        let this = self.get_mut();
        spare::lend(&INCOMING, this.opener.idle_buffer());
        let receive = poll_fn(|cx| this.link.poll_receive(cx, this.opener.space()));
        let cx = &mut Context::from_waker(&this.waker);
        match pin!(coop::unconstrained(receive)).poll(cx) {
            Poll::Ready(Ok(count)) => this.opener.received(count),
            Poll::Ready(Err(error)) if !is_timeout(&error) && !is_bare_end(&error) => {
                this.outgoing.lose_transport();
            }
            _ => {}
        }
        spare::take_back(&INCOMING, this.opener.idle_buffer());
        this.waiting.wake_one(READER);
        Poll::Ready(Ok(()))
    }
}

impl<T> fmt::Debug for Stream<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stream")
            .field("peer", &self.peer)
            .finish_non_exhaustive()
    }
}

/// A transport as the handshake sees it.
#[doc(hidden)]
#[derive(Debug)]
pub struct Async<T>(pub T);

impl<T: AsyncRead + AsyncWrite + Unpin> Link for Async<T> {
    fn poll_receive(&mut self, cx: &mut Context<'_>, space: &mut [u8]) -> Poll<io::Result<usize>> {
        let mut space = ReadBuf::new(space);
        Pin::new(&mut self.0)
            .poll_read(cx, &mut space)
            .map_ok(|()| space.filled().len())
    }

    fn poll_send(&mut self, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(cx, bytes)
    }

    fn poll_flush(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(cx)
    }

    fn poll_shutdown(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(cx)
    }
}

const READER: usize = 0;
const WRITER: usize = 1;

/// The tasks that last read and wrote.
#[derive(Default)]
struct Waiting([Mutex<Option<Waker>>; 2]);

impl Waiting {
    fn slot(&self, half: usize) -> MutexGuard<'_, Option<Waker>> {
        self.0[half].lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn register(&self, half: usize, waker: &Waker) {
        let mut slot = self.slot(half);
        if !slot.as_ref().is_some_and(|known| known.will_wake(waker)) {
            *slot = Some(waker.clone());
        }
    }

    fn wake_one(&self, half: usize) {
        let waker = self.slot(half).take();
        if let Some(waker) = waker {
            waker.wake();
        }
    }
}

impl Wake for Waiting {
    fn wake(self: Arc<Self>) {
        self.wake_one(READER);
        self.wake_one(WRITER);
    }
}
