//! Standard input and output, joined to an open channel.

use std::fs::File;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use anyhow::{Context, Result, ensure};
use latkex_ake::channel::blocking::Stream;
use latkex_core::secret::SecretBuffer;

const BUFFER_SIZE: usize = 64 << 10;
const OUTPUT_FAILURE: &str = "cannot write standard output";

/// Returns when both directions are closed, or at the first error. A thread that is still waiting
/// then ends with the program.
pub fn relay(stream: Stream<Arc<TcpStream>>) -> Result<()> {
    stream.get_ref().set_nodelay(true)?;
    let input = unbuffered(io::stdin()).context("cannot use standard input")?;
    let output = unbuffered(io::stdout()).context("cannot use standard output")?;
    let sending = Arc::new((stream, AtomicBool::new(false)));
    let receiving = sending.clone();
    let (sent, outcomes) = mpsc::channel();
    let received = sent.clone();
    thread::spawn(move || {
        let (stream, input_ended) = &*sending;
        let outcome = copy(&input, "cannot read standard input", stream, "cannot send");
        sent.send(outcome.and_then(|()| {
            input_ended.store(true, Ordering::SeqCst);
            stream.close().context("cannot send")
        }))
    });
    thread::spawn(move || {
        let (stream, input_ended) = &*receiving;
        let outcome = copy(stream, "cannot receive", output, OUTPUT_FAILURE);
        received.send(outcome.and_then(|()| close_stdout().context(OUTPUT_FAILURE)))?;
        received.send(watch(stream.get_ref(), input_ended))
    });
    outcomes.iter().take(2).collect()
}

/// A peer that has closed its direction sends nothing more, so whatever comes next is its going
/// away. That is an error while there is input left for it, even if none is being sent.
fn watch(socket: &TcpStream, input_ended: &AtomicBool) -> Result<()> {
    while socket
        .peek(&mut [0])
        .is_err_and(|error| error.kind() == io::ErrorKind::Interrupted)
    {}
    ensure!(
        input_ended.load(Ordering::SeqCst),
        "the peer went away before the end of standard input"
    );
    // The verdict is now the sending thread's.
    loop {
        thread::park();
    }
}

fn copy(
    mut source: impl Read,
    read_failure: &'static str,
    mut sink: impl Write,
    write_failure: &'static str,
) -> Result<()> {
    let mut buffer = SecretBuffer::zeroed(BUFFER_SIZE);
    loop {
        match source.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(count) => sink.write_all(&buffer[..count]).context(write_failure)?,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error).context(read_failure),
        }
    }
}

/// A standard stream without its lock, and without its buffer, which waits for lines and is not wiped.
#[cfg(not(windows))]
fn unbuffered(stream: impl std::os::fd::AsFd) -> io::Result<File> {
    stream.as_fd().try_clone_to_owned().map(File::from)
}

#[cfg(windows)]
fn unbuffered(stream: impl std::os::windows::io::AsHandle) -> io::Result<File> {
    stream.as_handle().try_clone_to_owned().map(File::from)
}

/// Lets the next program see the end, as it may have to before it gives us any more input.
fn close_stdout() -> io::Result<()> {
    #[cfg(unix)]
    rustix::stdio::dup2_stdout(File::options().write(true).open("/dev/null")?)?;
    Ok(())
}
