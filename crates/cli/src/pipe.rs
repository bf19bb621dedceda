//! `latkex listen` and `latkex connect`.

use std::collections::VecDeque;
use std::fmt::Arguments;
use std::fs::File;
use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use latkex_ake::channel::blocking::{self, Transport};
use latkex_ake::{ConfirmingSuite, Identity, PublicIdentity};
use latkex_core::secret::SecretBuffer;

/// Past this many handshakes at once the oldest is dropped, so that stalled ones lock nobody out.
const HANDSHAKE_LIMIT: usize = 200;
const BUFFER_SIZE: usize = 64 << 10;

type Socket = Arc<TcpStream>;
type Stream = blocking::Stream<Socket>;
type Accept = dyn Fn(Socket) -> io::Result<Stream> + Send + Sync;

/// Joins standard input and output to the first of `peers` that connects.
pub fn listen<S: ConfirmingSuite>(
    address: &str,
    identity: Identity<S>,
    peers: Vec<PublicIdentity<S>>,
) -> Result<()> {
    let accept = move |socket| blocking::accept(socket, &identity, &peers);
    relay(wait_for_peer(address, Arc::new(accept))?)
}

/// Joins standard input and output to `peer`.
pub fn connect<S: ConfirmingSuite>(
    address: &str,
    identity: Identity<S>,
    peer: PublicIdentity<S>,
) -> Result<()> {
    let stream = TcpStream::connect(address)
        .and_then(|socket| blocking::connect(Arc::new(socket), &identity, &peer));
    relay(stream.with_context(|| format!("cannot connect to {address}"))?)
}

enum Event {
    Arrived(io::Result<(TcpStream, SocketAddr)>),
    Finished(Socket, SocketAddr, io::Result<Stream>),
}

fn wait_for_peer(address: &str, accept: Arc<Accept>) -> Result<Stream> {
    let listener =
        TcpListener::bind(address).with_context(|| format!("cannot listen on {address}"))?;
    note(format_args!("listening on {}", listener.local_addr()?));
    let (report, events) = mpsc::sync_channel(0);
    let arrivals = report.clone();
    // Once there is a peer, the next connection is dropped and the listener with it.
    thread::spawn(move || while arrivals.send(Event::Arrived(listener.accept())).is_ok() {});

    let mut unproved = VecDeque::<Socket>::new();
    loop {
        match events.recv()? {
            Event::Arrived(arrival) => {
                let started = arrival.and_then(|(socket, from)| {
                    let socket = Arc::new(socket);
                    let (accept, report, own) = (accept.clone(), report.clone(), socket.clone());
                    let handshake =
                        move || report.send(Event::Finished(own.clone(), from, accept(own)));
                    thread::Builder::new().spawn(move || drop(handshake()))?;
                    Ok(socket)
                });
                let crowded = unproved.len() == HANDSHAKE_LIMIT || started.is_err();
                if crowded && let Some(oldest) = unproved.pop_front() {
                    oldest.disconnect();
                }
                match started {
                    Ok(socket) => unproved.push_back(socket),
                    // The likely cause is a lack of descriptors or threads, which lasts a while.
                    Err(error) => {
                        note(format_args!("cannot take a connection: {error}"));
                        thread::sleep(Duration::from_millis(10));
                    }
                }
            }
            Event::Finished(socket, from, outcome) => {
                let place = unproved.iter().position(|it| Arc::ptr_eq(it, &socket));
                match (place.and_then(|place| unproved.remove(place)), outcome) {
                    (None, _) => note(format_args!("dropped {from} to make room for others")),
                    (_, Err(error)) => note(format_args!("refused {from}: {error}")),
                    (_, Ok(stream)) => {
                        note(format_args!("{} connected from {from}", stream.peer()));
                        unproved.iter().for_each(Transport::disconnect);
                        return Ok(stream);
                    }
                }
            }
        }
    }
}

/// Returns when both directions are closed, or at the first error. A thread that is still waiting
/// then ends with the program.
fn relay(stream: Stream) -> Result<()> {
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
        received.send(copy(
            stream,
            "cannot receive",
            &output,
            "cannot write standard output",
        ))?;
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

/// The pipe goes on even if standard error is closed.
fn note(text: Arguments<'_>) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}
