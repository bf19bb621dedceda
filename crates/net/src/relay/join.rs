//! A channel joined to a plain socket.

use std::io::{self, ErrorKind, IoSlice, IoSliceMut, Write};
use std::net::Shutdown;
use std::pin::{Pin, pin};
use std::sync::OnceLock;
use std::time::Duration;

use latkex_ake::channel::Error;
use latkex_ake::channel::records::OVERHEAD;
use latkex_ake::channel::session::Writer;
use latkex_core::secret::SecretBuffer;
use socket2::SockRef;
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::{Failure, LAST_WORDS};
use crate::stream::{Connection, Reset};
use crate::{Stream, tcp};

impl Stream {
    /// Copies between this channel and a plain connection, until both
    /// directions have ended and their data has arrived, however slowly it is read.
    ///
    /// Either side's half-close is passed on. Any other end resets the other side, and so does
    /// dropping this future or the end of the process.
    pub async fn join(mut self, plain: TcpStream) -> io::Result<()> {
        tcp::tune(&plain);
        tcp::limit_unsent(&plain);
        tcp::limit_unsent(&self.connection.tcp);
        tcp::reset_on_drop(&plain, true);
        self.reset_on_drop(true);
        let plain = Plain {
            is_unix: SockRef::from(&plain)
                .local_addr()
                .is_ok_and(|it| it.is_unix()),
            tcp: plain,
            ends_cleanly: OnceLock::new(),
            has_our_end: OnceLock::new(),
        };
        relay(&self.connection, &plain).await?;
        tcp::reset_on_drop(&plain.tcp, false);
        self.reset_on_drop(false);
        Ok(())
    }
}

type Direction<'a> = Pin<&'a mut (dyn Future<Output = Result<(), Failure>> + Send)>;

async fn relay(channel: &Connection, plain: &Plain) -> io::Result<()> {
    let mut inward: Direction = pin!(inward(channel, plain));
    let mut outward: Direction = pin!(outward(plain, channel));
    // A direction that waits for its sink, or has ended, would not see its source fail.
    let (mut plain_departure, mut peer_departure) =
        (pin!(plain.departure()), pin!(channel.departure()));
    let [
        mut inward_ended,
        mut outward_ended,
        mut plain_left,
        mut peer_left,
    ] = [false; 4];
    let failure = loop {
        let (flag, outcome) = tokio::select! {
            outcome = &mut inward, if !inward_ended => (&mut inward_ended, outcome),
            outcome = &mut outward, if !outward_ended => (&mut outward_ended, outcome),
            outcome = &mut plain_departure, if !plain_left => (&mut plain_left, outcome),
            outcome = &mut peer_departure, if !peer_left => {
                (&mut peer_left, outcome.map_err(Failure::Channel))
            }
        };
        *flag = true;
        if let Err(failure) = outcome {
            break failure;
        }
        if (inward_ended && (outward_ended || peer_left)) || (outward_ended && plain_left) {
            return Ok(());
        }
    };

    // As with TCP, the other side gets what came before the failure, as far as its host has room.
    let (mut cause, direction, has_ended, sink) = match failure {
        Failure::Plain(cause) => (cause, outward, outward_ended, &channel.tcp),
        Failure::Channel(cause) => (cause, inward, inward_ended, &plain.tcp),
    };
    let last_words = async {
        // The session knows more than the socket, such as that we were refused.
        if !has_ended
            && let Err(Failure::Channel(error)) = direction.await
            && Error::of(&error).is_some_and(|it| *it != Error::Closed)
        {
            cause = error;
        }
        tcp::delivery(sink, 0).await
    };
    tokio::select! {
        _ = timeout(LAST_WORDS, last_words) => {}
        () = tcp::stall(sink) => {}
    }
    Err(cause)
}

/// Reads straight into the records, so it needs no buffer of its own.
async fn outward(plain: &Plain, channel: &Connection) -> Result<(), Failure> {
    loop {
        plain.tcp.readable().await.map_err(Failure::Plain)?;
        let mut read = Ok(0);
        let mut fill = |places: &mut [IoSliceMut<'_>]| {
            read = plain.tcp.try_read_vectored(places);
            *read.as_ref().unwrap_or(&0)
        };
        let writing = channel.write(|writer, link| writer.write_in_place(link, &mut fill));
        writing.await.map_err(Failure::Channel)?;
        match read {
            Ok(0) if *plain.ends_cleanly.get_or_init(|| true) => break,
            Ok(0) => return Err(Failure::Plain(ErrorKind::ConnectionReset.into())),
            Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(plain.fail(error)),
            _ => channel
                .write(Writer::send)
                .await
                .map_err(Failure::Channel)?,
        }
    }
    // If the connection is over, `departure` says whether that matters.
    let _ = channel.write(Writer::close).await;
    (tcp::delivery(&channel.tcp, OVERHEAD).await).map_err(Failure::Channel)
}

async fn inward(channel: &Connection, plain: &Plain) -> Result<(), Failure> {
    loop {
        let mut left = None;
        let reading = channel.read(|reader| {
            reader.read_in_place(|data| left = Some(write_at_once(&plain.tcp, data)))
        });
        reading.await.map_err(Failure::Channel)?;
        let Some(left) = left else {
            return plain.end().await;
        };
        let writing = async { write_all(&plain.tcp, &left?).await };
        writing.await.map_err(|error| plain.fail(error))?;
    }
}

/// Writes what the socket has room for, and gives the rest.
fn write_at_once(plain: &TcpStream, data: &[IoSlice<'_>]) -> io::Result<SecretBuffer> {
    let taken = match plain.try_write_vectored(data) {
        Err(error) if error.kind() == ErrorKind::WouldBlock => 0,
        outcome => outcome?,
    };
    let mut rest = &mut data.to_vec()[..];
    IoSlice::advance_slices(&mut rest, taken);
    let mut left = SecretBuffer::zeroed(rest.iter().map(|part| part.len()).sum());
    (&mut left[..]).write_vectored(rest).map(drop)?;
    Ok(left)
}

async fn write_all(plain: &TcpStream, mut data: &[u8]) -> io::Result<()> {
    while !data.is_empty() {
        plain.writable().await?;
        match plain.try_write(data) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            outcome => data = &data[outcome?..],
        }
    }
    Ok(())
}

struct Plain {
    tcp: TcpStream,
    /// What is written to a Unix socket has arrived, and nobody forgets such a socket.
    is_unix: bool,
    /// Whether the other host ended its stream before any failure. A socket reports a failure once,
    /// and a read after that looks like a clean end.
    ends_cleanly: OnceLock<bool>,
    has_our_end: OnceLock<()>,
}

impl Plain {
    fn fail(&self, error: io::Error) -> Failure {
        let _ = self.ends_cleanly.set(tcp::came_after_end(&error));
        Failure::Plain(error)
    }

    /// Ends our stream, and waits until all of it has arrived.
    async fn end(&self) -> Result<(), Failure> {
        // Once both have ended, a reset no longer shows whether the other host had.
        if tcp::status(&self.tcp).is_some_and(|status| status.is_half_closed) {
            let _ = self.ends_cleanly.set(true);
        }
        if SockRef::from(&self.tcp).shutdown(Shutdown::Write).is_ok() {
            let _ = self.has_our_end.set(());
        }
        let dispensable = self.has_our_end.get().map_or(0, |()| 1);
        if !self.is_unix {
            (tcp::delivery(&self.tcp, dispensable).await).map_err(Failure::Plain)?;
        }
        match self.tcp.take_error() {
            Ok(None) => Ok(()),
            Ok(Some(error)) | Err(error) => self.judge(error),
        }
    }

    /// As [`Connection::departure`].
    async fn departure(&self) -> Result<(), Failure> {
        tokio::select! {
            error = tcp::error(&self.tcp) => self.judge(error),
            () = tcp::hang_up(&self.tcp), if self.is_unix => Ok(()),
            () = tcp::vanishing(&self.tcp) => Err(Failure::Plain(Reset::Vanished.into())),
        }
    }

    /// A host forgets a socket a minute after its program has closed it, and then answers our keepalive
    /// probe or our end with a reset. That is no failure, and what it sent may still be on its way.
    fn judge(&self, error: io::Error) -> Result<(), Failure> {
        let is_reset = error.kind() != ErrorKind::TimedOut && !self.is_unix;
        let failure = self.fail(error);
        let silence = tcp::status(&self.tcp).map(|it| it.silence + Duration::from_secs(1));
        let is_answer = match tcp::unacknowledged(&self.tcp).unwrap_or(0) {
            0 => silence.is_none_or(|silence| silence >= tcp::IDLE),
            1 => self.has_our_end.get().is_some(),
            _ => false,
        };
        let was_forgotten = is_reset && is_answer && self.ends_cleanly.get() == Some(&true);
        was_forgotten.then_some(()).ok_or(failure)
    }
}
