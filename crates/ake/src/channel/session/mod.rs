//! An open channel, with no I/O of its own: records, an acceptance that is still due, and the end of
//! each direction. It comes from an [`opening`](super::opening).
//!
//! Data goes into its [`Writer`] and comes out of its [`Reader`], which two threads may use. Bytes move only
//! when you lend them a transport. One that would block, times out or is interrupted passes that error
//! on, and the call may be made again with nothing lost. Any other error is final.
//!
//! ```
//! # use {latkex_ake::channel::session::Session, std::{io, net::TcpStream}};
//! fn ask(session: &mut Session, link: &mut TcpStream, reply: &mut [u8]) -> io::Result<usize> {
//!     session.writer.write(link, b"ping")?;
//!     session.reader.receive_until(link, |reader| reader.read(reply))
//! }
//! ```

mod buffer_pool;
pub(super) mod ending;
mod reader;
mod writer;

use alloc::boxed::Box;
use alloc::vec::Vec;
use std::io::{self, ErrorKind, Read, Write};

use super::opening::{Side, Step, acceptance};
use super::records;
use crate::Fingerprint;
pub use ending::Link;
pub use reader::Reader;
pub use writer::Writer;

/// Both directions of a channel. Its keys are wiped on drop, and it holds no buffer while it is idle.
/// A refusal, a cut or a bad record fails every later read, write and close.
#[derive(Debug)]
#[non_exhaustive]
pub struct Session {
    /// The receiving direction.
    pub reader: Reader,
    /// The sending direction.
    pub writer: Writer,
    /// Who is at the other end.
    pub peer: Fingerprint,
    /// Which of our identities it reached.
    pub own_identity: Fingerprint,
    /// The name of the suite.
    pub suite: &'static str,
    /// See [`crate::Session::channel_binding`].
    pub channel_binding: [u8; 32],
}

impl Session {
    pub(super) fn open<S: crate::Suite>(
        side: Side,
        keys: crate::Session,
        own_identity: Fingerprint,
        last_message: Vec<u8>,
    ) -> Step {
        let (peer, channel_binding) = (*keys.peer(), *keys.channel_binding());
        let due = (side == Side::Client).then(|| acceptance::message(keys.receiving_key()));
        let (sealer, opener) = records::split(keys);
        Step::Open(Box::new(Self {
            reader: Reader::new(opener, due),
            writer: Writer::new(sealer, side, last_message),
            peer,
            own_identity,
            suite: S::NAME,
            channel_binding,
        }))
    }

    /// Sends the opening's last message, and on a client receives until the server has accepted it. A
    /// client may also write first, which saves a round trip.
    pub fn conclude(&mut self, link: &mut (impl Read + Write)) -> io::Result<()> {
        self.writer.send(link)?;
        self.reader
            .receive_until(link, |reader| Ok(reader.is_accepted()?.then_some(())))
    }

    /// Closes, and succeeds once we are accepted and `link` can be dropped with no more risk than a
    /// plain socket. It does not wait for the peer to read or to close.
    ///
    /// TCP discards what it has yet to deliver if anything arrives at a dropped socket, as the peer's
    /// close is bound to. So this waits until the peer's host has everything, or the peer's close is
    /// here. It also stops when 64 KiB wait to be read, as the peer may be waiting for us in turn.
    ///
    /// `link` must not block. After `WouldBlock`, call again when it is ready or a moment has passed.
    pub fn deliver(&mut self, link: &mut dyn Link) -> io::Result<()> {
        ending::deliver(&mut self.reader, &mut self.writer, link)
    }

    /// Closes, and succeeds once the peer has read everything and ended the transport. It has the
    /// steps and errors of the blocking stream's `finish`, with no time limit.
    ///
    /// After `WouldBlock`, call again when `link` is ready or a moment has passed.
    pub fn finish(&mut self, link: &mut dyn Link) -> io::Result<()> {
        ending::finish(&mut self.reader, &mut self.writer, link)
    }
}

/// Whether a call may be made again. A `TimedOut` from the system is no such thing: TCP has given the
/// connection up, or Windows has left it in an unknown state.
pub(super) fn is_transient(error: &io::Error) -> bool {
    match error.kind() {
        ErrorKind::WouldBlock | ErrorKind::Interrupted => true,
        ErrorKind::TimedOut => error.raw_os_error().is_none(),
        _ => false,
    }
}

/// Whether the other end has gone. Which of these errors that causes depends on timing.
pub(super) fn is_hang_up(error: &io::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    matches!(
        error.kind(),
        BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof
    )
}
