//! A channel joined to a plain TCP connection.

use std::io::{self, IoSlice, IoSliceMut, Write};
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::Poll;
use std::time::Duration;

use latkex_ake::channel::Error;
use latkex_core::secret::SecretBuffer;
use tokio::io::{AsyncWrite, AsyncWriteExt, Interest, ReadBuf};
use tokio::net::TcpStream;
use tokio::net::tcp::{ReadHalf, WriteHalf};
use tokio::time::timeout;

use crate::Stream;
use crate::socket::{drain, is_sending, reset_on_drop, tune};
use crate::stream::{Half, Line};

/// How long data that arrived before a failure may take to go on, before the reset discards it.
const LAST_WORDS: Duration = Duration::from_secs(2);

impl Stream {
    /// Copies between this channel and a plain connection until both directions have ended.
    ///
    /// Either side's half-close is passed on. Any other end resets the other side, and so does
    /// dropping this future or the end of the process. So nobody takes a cut for a clean end.
    #[doc(hidden)]
    pub async fn join(self, mut plain: TcpStream) -> io::Result<()> {
        tune(&plain);
        let line = self.line.clone();
        let resets = |plain: &TcpStream, reset| {
            reset_on_drop(plain, reset);
            line.with_tcp(|tcp| reset_on_drop(tcp, reset));
        };
        resets(&plain, true);
        let tunnel = async {
            let outcome = copy_both(&line, &mut plain).await;
            if outcome.is_ok() {
                resets(&plain, false);
            } else {
                let last_words = drain(|| is_sending(&plain) || line.with_tcp(is_sending));
                let _ = timeout(LAST_WORDS, last_words).await;
            }
            outcome
        };
        // While both directions wait for the plain side, neither would see the listener cut the line.
        let cut = line.run(Half::Watching, |_, _| Poll::Pending);
        let outcome = tokio::select! {
            biased;
            outcome = cut => outcome,
            outcome = tunnel => outcome,
        };
        if outcome.is_err() {
            line.cut();
        }
        outcome
    }

    /// Resets the connection, as when what it was for has failed.
    #[doc(hidden)]
    pub fn abort(self) {
        self.line.cut();
    }
}

async fn copy_both(line: &Line, plain: &mut TcpStream) -> io::Result<()> {
    let (from_plain, mut to_plain) = plain.split();
    // A direction that has ended still watches its source, as nothing else would see that fail
    // while the other direction is quiet. Whichever ends last ends the tunnel.
    let one_has_ended = AtomicBool::new(false);
    // A socket reports a reset once. If a write takes that, the next read looks like a clean end.
    let plain_has_failed = AtomicBool::new(false);
    let inward = async {
        let copied = async {
            copy_inward(line, &mut to_plain).await?;
            to_plain.shutdown().await.map_err(Failure::Sink)
        };
        (copied.await).inspect_err(|_| plain_has_failed.store(true, Relaxed))?;
        if !one_has_ended.swap(true, Relaxed) {
            departure(line).await.map_err(Failure::Source)?;
        }
        Ok(())
    };
    let outward = async {
        copy_outward(&from_plain, line).await?;
        let reset = || Failure::Source(io::ErrorKind::ConnectionReset.into());
        if plain_has_failed.load(Relaxed) {
            return Err(reset());
        }
        (line.run(Half::Writing, AsyncWrite::poll_shutdown).await).map_err(Failure::Sink)?;
        if one_has_ended.swap(true, Relaxed) {
            return Ok(());
        }
        let _ = from_plain.ready(Interest::ERROR).await;
        Err(reset())
    };
    let (mut inward, mut outward) = (pin!(inward), pin!(outward));
    // A side that takes no more may still have sent something, such as the reason.
    tokio::select! {
        outcome = &mut inward => conclude(outcome, outward).await,
        outcome = &mut outward => conclude(outcome, inward).await,
    }
}

enum Failure {
    Source(io::Error),
    Sink(io::Error),
}

async fn conclude(outcome: Result<(), Failure>, other_direction: impl Future) -> io::Result<()> {
    match outcome {
        Ok(()) => Ok(()),
        Err(Failure::Source(error)) => Err(error),
        Err(Failure::Sink(error)) => {
            let _ = timeout(LAST_WORDS, other_direction).await;
            Err(error)
        }
    }
}

/// After its close a peer sends nothing, so whatever wakes the socket is its going away.
fn departure(line: &Line) -> impl Future<Output = io::Result<()>> {
    line.run(Half::Reading, |channel, cx| {
        let peeked = channel
            .get_ref()
            .tcp
            .poll_peek(cx, &mut ReadBuf::new(&mut [0]));
        peeked.map(|_| Err(Error::Cut.into()))
    })
}

/// Reads straight into the records, so it needs no buffer of its own.
async fn copy_outward(plain: &ReadHalf<'_>, line: &Line) -> Result<(), Failure> {
    loop {
        plain.readable().await.map_err(Failure::Source)?;
        let mut read = Ok(0);
        let mut fill = |places: &mut [IoSliceMut<'_>]| {
            read = plain.try_read_vectored(places);
            *read.as_ref().unwrap_or(&0)
        };
        let writing = line.run(Half::Writing, |mut channel, cx| {
            channel.poll_write_in_place(cx, &mut fill)
        });
        writing.await.map_err(Failure::Sink)?;
        match read {
            Ok(0) => return Ok(()),
            Err(error) if !would_block(&error) => return Err(Failure::Source(error)),
            _ => (line.run(Half::Writing, AsyncWrite::poll_flush).await).map_err(Failure::Sink)?,
        }
    }
}

async fn copy_inward(line: &Line, plain: &mut WriteHalf<'_>) -> Result<(), Failure> {
    loop {
        let mut left = None;
        let reading = line.run(Half::Reading, |mut channel, cx| {
            channel.poll_read_in_place(cx, |data| left = Some(write_at_once(plain, data)))
        });
        reading.await.map_err(Failure::Source)?;
        let Some(left) = left.transpose().map_err(Failure::Sink)? else {
            return Ok(());
        };
        plain.write_all(&left).await.map_err(Failure::Sink)?;
    }
}

/// Writes what the socket has room for, and gives the rest.
fn write_at_once(plain: &WriteHalf<'_>, data: &[IoSlice<'_>]) -> io::Result<SecretBuffer> {
    let taken = match plain.try_write_vectored(data) {
        Err(error) if would_block(&error) => 0,
        outcome => outcome?,
    };
    let mut rest = &mut data.to_vec()[..];
    IoSlice::advance_slices(&mut rest, taken);
    let mut left = SecretBuffer::zeroed(rest.iter().map(|part| part.len()).sum());
    (&mut left[..]).write_vectored(rest).map(drop)?;
    Ok(left)
}

fn would_block(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::WouldBlock
}
