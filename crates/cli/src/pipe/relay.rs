//! Standard input and output, joined to an open channel.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use latkex_ake::channel::{Error, blocking::Transport};
use latkex_core::secret::SecretBuffer;

use super::Stream;
use crate::stderr::note;
use crate::stdio::{self, Stdio};

/// Whole pages that, once sealed, fit the system's largest packet, which is just under 64 KiB.
const INPUT_SIZE: usize = 60 << 10;
/// Four full records.
const OUTPUT_SIZE: usize = 64 << 10;
const OUTPUT_FAILURE: &str = "cannot write standard output";
/// How often the socket is looked at while something else is awaited.
const TICK: Duration = Duration::from_millis(250);
/// How long a peer may keep the connection once all our data has reached its host.
const PATIENCE: Duration = Duration::from_secs(10);

/// Every descriptor that the relay needs, taken before strangers can use them up.
pub struct Relay {
    input: Stdio,
    output: Output,
}

enum Event {
    Sent(Result<()>),
    /// The connection is dead, but what came before that can still be read.
    CannotSend(anyhow::Error),
    Received(Result<()>),
}

impl Relay {
    /// `secret` has been read already.
    pub fn new(secret: &Path) -> Result<Self> {
        let input = stdio::input().context("cannot use standard input")?;
        ensure!(
            !holds_unread(input.file(), secret),
            "standard input is the secret key's file, which would be sent to the peer; \
             to read the key from there and send nothing, use --secret -"
        );
        let output = Output::new(input.file()).context("cannot use standard output")?;
        Ok(Self { input, output })
    }

    /// Returns when the peer has all the input and has closed, or at a failure. A thread that is
    /// still waiting then ends with the program.
    pub fn run(self, stream: Stream) -> Result<()> {
        let Self { input, mut output } = self;
        stream.get_ref().reset_at_exit(true);
        let stream = Arc::new(stream);
        let (sending, receiving) = (stream.clone(), stream.clone());
        let (sent, events) = mpsc::channel();
        let received = sent.clone();
        thread::Builder::new().spawn(move || sent.send(send(input, sending)))?;
        thread::Builder::new().spawn(move || {
            let outcome = receive(receiving, &mut output.stream);
            let outcome = outcome.and_then(|()| output.end().context(OUTPUT_FAILURE));
            received.send(Event::Received(outcome))
        })?;
        wait_for_both(&events, &stream)?;
        deliver(Arc::into_inner(stream).expect("both threads have dropped theirs"))
    }
}

fn send(input: Stdio, stream: Arc<Stream>) -> Event {
    match copy(input, &*stream, INPUT_SIZE) {
        Err(Failure::Read(error)) => Event::Sent(Err(error).context("cannot read standard input")),
        Err(Failure::Write(error)) => Event::CannotSend(anyhow::Error::new(error)),
        Ok(()) => {
            // The stream remembers a failure, and `finish` reports it if there was data to lose.
            let _ = stream.close();
            Event::Sent(Ok(()))
        }
    }
}

fn receive(stream: Arc<Stream>, output: &mut Stdio) -> Result<()> {
    match copy(&*stream, output, OUTPUT_SIZE) {
        Err(Failure::Read(error)) => Err(error).context("cannot receive"),
        Err(Failure::Write(error)) => Err(error).context(OUTPUT_FAILURE),
        Ok(()) => Ok(()),
    }
}

fn wait_for_both(events: &mpsc::Receiver<Event>, stream: &Stream) -> Result<()> {
    let mut sent = None;
    loop {
        match events.recv()? {
            Event::Sent(outcome) => sent = Some(Ok(outcome?)),
            Event::CannotSend(error) => sent = Some(Err(error)),
            Event::Received(outcome) => break outcome?,
        }
    }
    // A peer that has closed sends nothing more, so any news is its going away. That is a failure
    // while input may follow, though the end of the input gets a moment to be noticed.
    let mut ticks_alone = 0;
    let sent = loop {
        match sent.take() {
            Some(outcome) => break outcome,
            None => match events.recv_timeout(TICK) {
                Ok(Event::CannotSend(error)) => break Err(error),
                Ok(Event::Sent(outcome) | Event::Received(outcome)) => return outcome,
                Err(_) => ticks_alone += usize::from(stream.get_ref().has_news()),
            },
        }
        ensure!(
            ticks_alone < 4,
            "the peer went away before the end of standard input"
        );
    };
    sent.context("cannot send")
}

/// Waits as long as data is on its way, as a write would, and then for [`PATIENCE`].
fn deliver(mut stream: Stream) -> Result<()> {
    let connection = stream.get_ref().clone();
    // All that was received has been passed on, so there is no failure left to tell the peer of.
    connection.reset_at_exit(false);
    let mut since = Instant::now();
    while since.elapsed() < PATIENCE {
        let step = connection.unacknowledged().map_or(PATIENCE, |_| TICK);
        match stream.finish(step) {
            Err(error) if matches!(Error::of(&error), Some(Error::Unconfirmed(_))) => {}
            outcome => return outcome.context("cannot send"),
        }
        match connection.unacknowledged() {
            Some(0) => {}
            Some(_) => since = Instant::now(),
            None => bail!("{}, so data may be missing", Error::Unconfirmed(PATIENCE)),
        }
    }
    note(format_args!(
        "warning: {}; its host has all the data, but it may not have read it",
        Error::Unconfirmed(PATIENCE)
    ));
    Ok(())
}

enum Failure {
    Read(io::Error),
    Write(io::Error),
}

fn copy(mut source: impl Read, mut sink: impl Write, size: usize) -> Result<(), Failure> {
    let mut buffer = SecretBuffer::zeroed(size);
    loop {
        match source.read(&mut buffer).map_err(Failure::Read)? {
            0 => return Ok(()),
            count => sink.write_all(&buffer[..count]).map_err(Failure::Write)?,
        }
    }
}

/// Standard output, which can be ended while the program goes on.
struct Output {
    stream: Stdio,
    /// Takes its place.
    #[cfg(unix)]
    null: File,
    #[cfg(unix)]
    is_also_input: bool,
}

#[cfg(unix)]
impl Output {
    fn new(input: &File) -> io::Result<Self> {
        let (stream, input) = (stdio::output()?, input.metadata()?);
        let is_also_input = is_same(&input, &stream.file().metadata()?);
        if is_also_input && input.is_file() {
            return Err(io::Error::other("it is the same file as standard input"));
        }
        Ok(Self {
            is_also_input,
            null: File::options().write(true).open("/dev/null")?,
            stream,
        })
    }

    /// Lets the next program see the end, as it may have to before it gives us any more input.
    fn end(self) -> io::Result<()> {
        // Closing would not end a socket that standard input keeps open. Any other may be shared
        // with programs that still want to write. It fails for what is no socket, or has ended.
        if self.is_also_input {
            let _ = rustix::net::shutdown(self.stream.file(), rustix::net::Shutdown::Write);
        }
        Ok(rustix::stdio::dup2_stdout(self.null)?)
    }
}

#[cfg(not(unix))]
impl Output {
    fn new(_: &File) -> io::Result<Self> {
        stdio::output().map(|stream| Self { stream })
    }

    fn end(self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(unix)]
fn is_same(one: &std::fs::Metadata, other: &std::fs::Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    (one.dev(), one.ino()) == (other.dev(), other.ino())
}

/// Whether `input` would give the file at `path`. Linux opens `/dev/stdin` anew if it is a regular
/// file, so reading a key by that name leaves it there to be read again.
#[cfg(unix)]
fn holds_unread(mut input: &File, path: &Path) -> bool {
    use std::io::Seek;
    let (Ok(own), Ok(named)) = (input.metadata(), path.metadata()) else {
        return false;
    };
    own.is_file() && is_same(&own, &named) && input.stream_position().is_ok_and(|at| at < own.len())
}

#[cfg(not(unix))]
fn holds_unread(_: &File, _: &Path) -> bool {
    false
}
