//! `latkex listen` and `latkex connect`.

use std::collections::VecDeque;
use std::fmt::Arguments;
use std::fs::File;
use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use latkex_ake::channel::blocking::{self, Transport};
use latkex_ake::keyfile::Kind;
use latkex_ake::{ConfirmingSuite, Identity, PublicIdentity};
use latkex_core::secret::SecretBuffer;

use crate::files::StoredKey;
use crate::schemes;

/// Past this many handshakes at once the oldest is dropped, so that stalled ones lock nobody out.
const HANDSHAKE_LIMIT: usize = 200;
const BUFFER_SIZE: usize = 64 << 10;
const OUTPUT_FAILURE: &str = "cannot write standard output";

type Socket = Arc<TcpStream>;
type Stream = blocking::Stream<Socket>;
type Handshake = Arc<dyn Fn(Socket) -> io::Result<Stream> + Send + Sync>;

/// Loads a suite's identities, and gives the handshake between them.
pub struct Handshakes {
    accepting: fn(&StoredKey, &[StoredKey]) -> Result<Handshake>,
    connecting: fn(&StoredKey, &StoredKey) -> Result<Handshake>,
}

impl Handshakes {
    pub const fn of<S: ConfirmingSuite>() -> Self {
        Self {
            accepting: |own, peers| {
                let own: Identity<S> = own.to_identity()?;
                let peers = peers.iter().map(StoredKey::to_identity);
                let peers: Vec<PublicIdentity<S>> = peers.collect::<Result<_>>()?;
                Ok(Arc::new(move |socket| {
                    blocking::accept(socket, &own, &peers)
                }))
            },
            connecting: |own, peer| {
                let (own, peer): (Identity<S>, _) = (own.to_identity()?, peer.to_identity()?);
                Ok(Arc::new(move |socket| {
                    blocking::connect(socket, &own, &peer)
                }))
            },
        }
    }
}

/// Joins standard input and output to the first of `peers` that connects.
pub fn listen(address: &str, secret: &Path, peers: &[PathBuf]) -> Result<()> {
    let (own, handshakes) = open_own(secret)?;
    let peers: Result<Vec<_>> = peers.iter().map(|path| open_peer(path)).collect();
    relay(wait_for_peer(
        address,
        (handshakes.accepting)(&own, &peers?)?,
    )?)
}

/// Joins standard input and output to `peer`.
pub fn connect(address: &str, secret: &Path, peer: &Path) -> Result<()> {
    let (own, handshakes) = open_own(secret)?;
    let handshake = (handshakes.connecting)(&own, &open_peer(peer)?)?;
    let stream = TcpStream::connect(address).and_then(|socket| handshake(Arc::new(socket)));
    relay(stream.with_context(|| format!("cannot connect to {address}"))?)
}

fn open_own(path: &Path) -> Result<(StoredKey, &'static Handshakes)> {
    let own = StoredKey::open(path, Kind::Identity, None)?;
    let suite = own.find(schemes::suite)?;
    suite.security.warn(suite.name);
    let refusal = || {
        format!(
            "{} does not confirm its keys, so it has no channel",
            suite.name
        )
    };
    Ok((own, suite.handshakes.as_ref().with_context(refusal)?))
}

fn open_peer(path: &Path) -> Result<StoredKey> {
    StoredKey::open(path, Kind::PublicIdentity, None)
}

enum Event {
    Arrived(io::Result<(TcpStream, SocketAddr)>),
    Finished(Socket, SocketAddr, io::Result<Box<Stream>>),
}

fn wait_for_peer(address: &str, accept: Handshake) -> Result<Stream> {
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
                    let handshake = move || {
                        report.send(Event::Finished(
                            own.clone(),
                            from,
                            accept(own).map(Box::new),
                        ))
                    };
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
                        return Ok(*stream);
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

/// The pipe goes on even if standard error is closed.
fn note(text: Arguments<'_>) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}
