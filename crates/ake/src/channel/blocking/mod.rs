//! The channel for threads.
//!
//! ```
//! use std::io::{self, Read, Write};
//! use std::net::{TcpListener, TcpStream};
//! use std::time::Duration;
//! use latkex_ake::{Identity, channel::blocking, suites::FsxyX25519FrodoKem976Aes};
//! # let rng = &mut rand::rand_core::UnwrapErr(rand::rngs::SysRng);
//! # let server = Identity::<FsxyX25519FrodoKem976Aes>::generate(rng);
//! # let client = Identity::generate(rng);
//! # let (servers_public, clients_public) = (server.public().clone(), client.public().clone());
//!
//! let listener = TcpListener::bind("127.0.0.1:0")?;
//! let address = listener.local_addr()?;
//! # std::thread::spawn(move || {
//! for socket in listener.incoming() {
//!     let (server, known) = (server.clone(), clients_public.clone());
//!     // The handshake runs in the connection's own thread, so a slow client holds up no other.
//!     std::thread::spawn(move || {
//!         let mut stream = blocking::accept(socket?, &server, &known)?;
//!         io::copy(&mut &stream, &mut &stream)?;
//!         stream.finish(Duration::from_secs(30))
//!     });
//! }
//! # });
//!
//! // The client:
//! let mut stream = blocking::connect(TcpStream::connect(address)?, &client, &servers_public)?;
//! stream.write_all(b"hello")?;
//! stream.close()?;
//! let mut reply = String::new();
//! stream.read_to_string(&mut reply)?;
//! assert_eq!(reply, "hello");
//! # Ok::<(), io::Error>(())
//! ```

mod transport;

use core::fmt;
use core::time::Duration;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::sync::{Mutex, MutexGuard};

use super::opening::{Server, Step, initiate};
use super::session::{Reader, Session, Writer, ending, is_transient};
use super::{Error, Options};
use crate::keys::{KeyRing, PeerKey};
use crate::{ConfirmingSuite, Fingerprint, Identity, Peers, PublicIdentity};
pub use transport::Transport;
use transport::{Blocking, set_timeouts};

/// Opens a channel to `peer`, which must accept `identity` within ten seconds.
pub fn connect<S: ConfirmingSuite, T: Transport>(
    transport: T,
    identity: &Identity<S>,
    peer: &PublicIdentity<S>,
) -> io::Result<Stream<T>> {
    connect_with(transport, identity, peer, Options::new())
}

/// [`connect`] with a context or another time limit.
pub fn connect_with<S: ConfirmingSuite, T: Transport>(
    transport: T,
    identity: &Identity<S>,
    peer: &PublicIdentity<S>,
    options: Options<'_>,
) -> io::Result<Stream<T>> {
    let start = initiate(identity.clone(), peer.clone(), options.context.into());
    Stream::open(transport, start, options.time_limit, &mut |_| None)
}

/// Opens a channel from one of `peers`, which must prove its identity within ten seconds. Call it
/// in the connection's own thread, not in the loop that accepts connections.
pub fn accept<S: ConfirmingSuite, T: Transport>(
    transport: T,
    identity: &Identity<S>,
    peers: impl Peers<S>,
) -> io::Result<Stream<T>> {
    accept_with(transport, identity, peers, Options::new())
}

/// [`accept`] with a context or another time limit.
pub fn accept_with<S: ConfirmingSuite, T: Transport>(
    transport: T,
    identity: &Identity<S>,
    mut peers: impl Peers<S>,
    options: Options<'_>,
) -> io::Result<Stream<T>> {
    let start = Server::new(KeyRing::unprepared(identity.clone()), options.context)?.start();
    let look_up = &mut |claimed: &Fingerprint| peers.look_up(claimed).map(PeerKey::sharing);
    Stream::open(transport, start, options.time_limit, look_up)
}

const HELD: &str = "a stream has its transport until it is consumed";

type LookUp<'a> = &'a mut dyn FnMut(&Fingerprint) -> Option<PeerKey>;

fn open(mut step: Step, link: &mut Blocking<'_>, look_up: LookUp<'_>) -> io::Result<Session> {
    loop {
        step = match step {
            Step::Transfer(mut step) => step.run(link)?,
            Step::LookUp(step) => {
                let peer = look_up(step.claimed());
                step.answer(peer)?
            }
            Step::Compute(step) => step.run()?,
            Step::Open(mut session) => return session.conclude(link).map(|()| *session),
        }
    }
}

/// An open channel. As with a `TcpStream`, a shared reference reads and writes too, so one thread
/// can do each, by `thread::scope` or an `Arc`.
///
/// End it with [`finish`](Self::finish), or with [`close`](Self::close) and then by reading until 0.
/// Dropping it closes nothing, so that a program that fails half-way cannot pass off what it has
/// written as complete: the peer gets [`Error::Cut`]. On Linux, dropping it straight after `close`
/// waits until the peer's host has the data, as TCP discards what it has yet to deliver if the peer's
/// close arrives at a dropped socket.
///
/// Opening a stream on a `TcpStream` sets `TCP_NODELAY`, so gather small writes in a `BufWriter`.
///
/// A write sends its data before it returns, unless the transport times out or would block. The
/// rest then goes with the next write, flush, close or read.
pub struct Stream<T: Transport = TcpStream> {
    /// Only `into_inner` takes it.
    transport: Option<T>,
    reader: Mutex<Reader>,
    writer: Mutex<Writer>,
    peer: Fingerprint,
    channel_binding: [u8; 32],
}

impl<T: Transport> Stream<T> {
    fn open(transport: T, start: Step, limit: Duration, look_up: LookUp<'_>) -> io::Result<Self> {
        transport.acquire();
        let timeouts = transport.timeouts()?;
        let link = &mut Blocking::within(&transport, limit);
        let session = open(start, link, look_up).inspect_err(|_| transport.disconnect())?;
        set_timeouts(&transport, timeouts)?;
        Ok(Self {
            transport: Some(transport),
            reader: session.reader.into(),
            writer: session.writer.into(),
            peer: session.peer,
            channel_binding: session.channel_binding,
        })
    }

    /// Ends this side's data, so that the peer's reads give 0. This side can still read. It may be
    /// called again, as after a timeout.
    pub fn close(&self) -> io::Result<()> {
        lock(&self.writer).close(&mut Blocking::new(self.get_ref()))
    }

    /// Ends the stream, and waits up to `limit` in all until the peer has read everything.
    ///
    /// It closes this direction if that is still open, waits for the peer's close, and ends the
    /// transport's sending direction, which tells the peer that we have all its data. So deal with
    /// that data first. If we have sent any, it then waits for the peer to end the transport too,
    /// by its own `finish` or by dropping its stream.
    ///
    /// That end is not authenticated, and does not show that the peer has stored the data. Only a
    /// reply shows that.
    ///
    /// # Errors
    ///
    /// [`Error::Undelivered`] if the peer failed or left too soon, [`Error::Unread`] if it has sent
    /// more than was read, and [`Error::Unconfirmed`] at the limit, as with a peer that keeps a
    /// finished stream. After the last two it may be called again.
    pub fn finish(&mut self, limit: Duration) -> io::Result<()> {
        let transport = self.get_ref();
        let timeouts = transport.timeouts()?;
        let (reader, writer) = (&mut lock(&self.reader), &mut lock(&self.writer));
        let link = &mut Blocking::within(transport, limit);
        let outcome = loop {
            match ending::finish(reader, writer, link) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock && link.pause().is_ok() => {
                }
                outcome => break outcome,
            }
        };
        // The verdict must not be lost to a failure here.
        let _ = transport.set_timeouts(timeouts);
        outcome.map_err(|error| match Error::of(&error) {
            Some(Error::TimedOut(_)) => Error::Unconfirmed(limit).into(),
            None if error.kind() == io::ErrorKind::WouldBlock => Error::Unconfirmed(limit).into(),
            _ => error,
        })
    }

    /// Who is at the other end.
    pub fn peer(&self) -> &Fingerprint {
        &self.peer
    }

    /// See [`crate::Session::channel_binding`].
    pub fn channel_binding(&self) -> &[u8; 32] {
        &self.channel_binding
    }

    /// The transport, for its addresses and settings. Reading or writing it breaks the channel.
    pub fn get_ref(&self) -> &T {
        self.transport.as_ref().expect(HELD)
    }

    /// The transport, as it is. Bytes that the stream has buffered are dropped, so
    /// [`close`](Self::close) or flush first.
    pub fn into_inner(mut self) -> T {
        self.transport.take().expect(HELD)
    }

    fn receive(&self, reader: &mut Reader) -> io::Result<()> {
        let transport = self.get_ref();
        let link = &mut Blocking::new(transport);
        // The peer may be waiting for the rest of a write. Whoever holds the lock is sending that.
        let is_stuck = self.writer.try_lock().is_ok_and(|mut writer| {
            writer.wants_to_send() && writer.send(link).is_err_and(|e| is_transient(&e))
        });
        if !is_stuck {
            return reader.receive(link);
        }
        // The peer may be stuck writing too, so read; but no longer than a write would wait.
        let [read, write] = transport.timeouts()?;
        set_timeouts(transport, [read.or(write), write])?;
        let outcome = reader.receive(link);
        // Bytes that have arrived must not be lost to a failure here.
        let _ = transport.set_timeouts([read, write]);
        outcome
    }
}

impl<T: Transport> Read for &Stream<T> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let mut reader = lock(&self.reader);
        loop {
            // A writer that is waiting on the transport must end too.
            let opened = reader.read(output).inspect_err(|_| {
                if !self.writer.try_lock().is_ok_and(|it| it.has_sent_close()) {
                    self.get_ref().disconnect();
                }
            });
            match opened? {
                Some(count) => return Ok(count),
                None => self.receive(&mut reader)?,
            }
        }
    }
}

impl<T: Transport> Write for &Stream<T> {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        lock(&self.writer).write(&mut Blocking::new(self.get_ref()), data)
    }

    fn flush(&mut self) -> io::Result<()> {
        lock(&self.writer).send(&mut Blocking::new(self.get_ref()))
    }
}

impl<T: Transport> Read for Stream<T> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        (&*self).read(output)
    }
}

impl<T: Transport> Write for Stream<T> {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        (&*self).write(data)
    }

    fn flush(&mut self) -> io::Result<()> {
        (&*self).flush()
    }
}

impl<T: Transport> Drop for Stream<T> {
    fn drop(&mut self) {
        let Some(transport) = &self.transport else {
            return;
        };
        if self.writer.get_mut().is_ok_and(|it| it.has_sent_close())
            && self.reader.get_mut().is_ok_and(|it| !it.opener.is_closed())
        {
            transport.linger();
        }
        transport.release();
    }
}

impl<T: Transport> fmt::Debug for Stream<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Stream({})", self.peer)
    }
}

fn lock<T>(direction: &Mutex<T>) -> MutexGuard<'_, T> {
    direction.lock().expect("the transport has not panicked")
}
