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
use core::future::{self, poll_fn};
use core::pin::{Pin, pin};
use core::task::{Context, Poll, Waker, ready};
use core::time::Duration;
use std::io::{self, ErrorKind, Read, Write};

use atomic_waker::AtomicWaker;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::task::coop;

use super::opening::{Server, Step, Transfer, initiate};
use super::records::{DATA_LIMIT, OVERHEAD};
use super::session::{Link, Session};
use super::{Error, Options};
use crate::keys::{KeyRing, PeerKey};
use crate::{ConfirmingSuite, Fingerprint, Identity, Peers, PublicIdentity};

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
    let start = initiate(identity.clone(), peer.clone(), options.context.into());
    let nobody = |_| future::ready(Ok(None));
    open(transport, start, options.time_limit, nobody).await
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
    mut peers: impl Peers<S>,
    options: Options<'_>,
) -> io::Result<Stream<T>> {
    let start = Server::new(KeyRing::unprepared(identity.clone()), options.context)?.start();
    let look_up = move |claimed| future::ready(Ok(peers.look_up(&claimed).map(PeerKey::sharing)));
    open(transport, start, options.time_limit, look_up).await
}

/// Drives any [`opening`](super::opening) from its `start`, such as a server's with several
/// identities, until both ends have accepted. `look_up` finds the peer that a client claims to be.
pub fn open<T: AsyncRead + AsyncWrite + Unpin, F: Future<Output = io::Result<Option<PeerKey>>>>(
    mut transport: T,
    start: Step,
    time_limit: Duration,
    mut look_up: impl FnMut(Fingerprint) -> F,
) -> impl Future<Output = io::Result<Stream<T>>> {
    let opening = async move {
        let mut step = start;
        let mut session = loop {
            step = match step {
                Step::Transfer(step) => transfer(&mut transport, step).await?,
                Step::LookUp(step) => {
                    let peer = look_up(*step.claimed()).await?;
                    step.answer(peer)?
                }
                Step::Compute(step) => step.run()?,
                Step::Open(session) => break session,
            }
        };
        poll_fn(|cx| polled(session.conclude(&mut Polled(&mut transport, cx)))).await?;
        let waiting = Arc::<Waiting>::default();
        Ok(Stream {
            transport,
            session,
            waker: waiting.clone().into(),
            waiting,
        })
    };
    // The box keeps the callers' futures small, and is freed when the handshake ends.
    let limited = Box::pin(async move { tokio::time::timeout(time_limit, opening).await });
    async move { limited.await.map_err(|_| Error::TimedOut(time_limit))? }
}

/// Runs one step of an opening that you drive yourself.
pub async fn transfer(
    transport: &mut (impl AsyncRead + AsyncWrite + Unpin),
    mut step: Transfer,
) -> io::Result<Step> {
    poll_fn(|cx| polled(step.run(&mut Polled(transport, cx)))).await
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
    transport: T,
    session: Box<Session>,
    waiting: Arc<Waiting>,
    /// Wakes all of `waiting`. A transport remembers one waker for writes, and both halves send.
    waker: Waker,
}

impl<T> Stream<T> {
    /// Who is at the other end.
    pub fn peer(&self) -> &Fingerprint {
        &self.session.peer
    }

    /// See [`crate::Session::channel_binding`].
    pub fn channel_binding(&self) -> &[u8; 32] {
        &self.session.channel_binding
    }

    /// The transport, for its addresses and settings. Reading or writing it breaks the channel.
    pub fn get_ref(&self) -> &T {
        &self.transport
    }

    /// The transport, as it is. Bytes that the stream has buffered are dropped, so shut it down or
    /// flush it first.
    pub fn into_inner(self) -> T {
        self.transport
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
        let ending =
            poll_fn(|cx| polled(self.session.finish(&mut Polled(&mut self.transport, cx))));
        (tokio::time::timeout(limit, ending).await).map_err(|_| Error::Unconfirmed(limit))?
    }

    /// Runs `step` for the writing half.
    fn send<R>(
        &mut self,
        cx: &mut Context<'_>,
        mut step: impl FnMut(&mut Session, &mut dyn Link) -> io::Result<R>,
    ) -> Poll<io::Result<R>> {
        // Tokio makes a busy task yield by refusing it I/O. That must happen before data is sealed,
        // or the data would stay here though the transport has room.
        let turn = ready!(coop::poll_proceed(cx));
        self.waiting.writer.register(cx.waker());
        let (session, transport) = (&mut self.session, &mut self.transport);
        let step = poll_fn(|cx| polled(step(session, &mut Polled(transport, cx))));
        let outcome = pin!(coop::unconstrained(step)).poll(&mut Context::from_waker(&self.waker));
        if outcome.is_ready() {
            turn.made_progress();
        }
        outcome
    }

    fn read(&mut self, cx: &mut Context<'_>, output: &mut [u8]) -> io::Result<usize> {
        let (Session { reader, writer, .. }, waiting) = (&mut *self.session, &self.waiting);
        let sending = &mut Context::from_waker(&self.waker);
        loop {
            let link = &mut Polled(&mut self.transport, sending);
            let opened = reader.read(output).inspect_err(|_| {
                // Tell the peer, if that can be done at once, and end a write that is waiting.
                if !writer.has_sent_close() {
                    let _ = link.end_sending();
                }
                waiting.writer.wake();
            });
            if let Some(count) = opened? {
                return Ok(count);
            }
            // The peer may be waiting for the rest of a write, an earlier one or one still to come.
            waiting.reader.register(cx.waker());
            if writer.wants_to_send() && polled(writer.send(link)).is_ready() {
                waiting.writer.wake();
            }
            reader.receive(&mut Polled(&mut self.transport, cx))?;
        }
    }
}

impl<T: AsyncRead + AsyncWrite + Unpin> AsyncRead for Stream<T> {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        output: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let space = output.initialize_unfilled_to(output.remaining().min(4 * DATA_LIMIT));
        polled(self.get_mut().read(cx, space)).map_ok(|count| output.advance(count))
    }
}

impl<T: AsyncRead + AsyncWrite + Unpin> AsyncWrite for Stream<T> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        data: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.send(cx, |session, link| session.writer.write(link, data))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.send(cx, |session, link| session.writer.send(link))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.send(cx, |session, link| {
            session.writer.close(link)?;
            // A socket that is dropped with unread bytes resets the connection, and loses what it has
            // yet to send. So take in the peer's close if it has arrived. A read finds any failure.
            let _ = session.reader.receive(&mut link.take(OVERHEAD as u64));
            Ok(())
        }))?;
        self.waiting.reader.wake();
        Poll::Ready(Ok(()))
    }
}

impl<T> fmt::Debug for Stream<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Stream({})", self.peer())
    }
}

/// A transport as a session sees it: one that is not ready would block, and wakes the task later.
struct Polled<'a, 'b, T>(&'a mut T, &'a mut Context<'b>);

fn now<R>(poll: Poll<io::Result<R>>) -> io::Result<R> {
    match poll {
        Poll::Ready(outcome) => outcome,
        Poll::Pending => Err(ErrorKind::WouldBlock.into()),
    }
}

fn polled<R>(outcome: io::Result<R>) -> Poll<io::Result<R>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Poll::Pending,
        outcome => Poll::Ready(outcome),
    }
}

impl<T: AsyncRead + Unpin> Read for Polled<'_, '_, T> {
    fn read(&mut self, space: &mut [u8]) -> io::Result<usize> {
        let mut space = ReadBuf::new(space);
        now(Pin::new(&mut self.0).poll_read(self.1, &mut space)).map(|()| space.filled().len())
    }
}

impl<T: AsyncWrite + Unpin> Write for Polled<'_, '_, T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        now(Pin::new(&mut self.0).poll_write(self.1, bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        now(Pin::new(&mut self.0).poll_flush(self.1))
    }
}

impl<T: AsyncRead + AsyncWrite + Unpin> Link for Polled<'_, '_, T> {
    fn end_sending(&mut self) -> io::Result<()> {
        now(Pin::new(&mut self.0).poll_shutdown(self.1))
    }
}

/// The tasks that last read and wrote.
#[derive(Default)]
struct Waiting {
    reader: AtomicWaker,
    writer: AtomicWaker,
}

impl Wake for Waiting {
    fn wake(self: Arc<Self>) {
        self.reader.wake();
        self.writer.wake();
    }
}
