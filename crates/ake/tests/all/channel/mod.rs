//! The channel, and what its tests share.

mod blocking;
mod ending;
mod handshake;
mod in_place;
mod opening;
mod records;
mod systems;
mod tasks;
mod wire;

use std::fmt::Debug;
use std::io;
use std::net::{TcpListener, TcpStream};
use std::sync::LazyLock;

use latkex_ake::channel::Error;
use latkex_ake::suites::FsxyX25519NewHope1024;
use latkex_ake::{Identity, Initiator, Responder, Session};
use latkex_testkit::{rng, shake256};

type Quick = FsxyX25519NewHope1024;

static CLIENT: LazyLock<Identity<Quick>> = LazyLock::new(|| Identity::generate(&mut rng(1)));
static SERVER: LazyLock<Identity<Quick>> = LazyLock::new(|| Identity::generate(&mut rng(2)));

/// The client's and the server's sessions, the same at each call.
fn sessions() -> (Session, Session) {
    let rng = &mut rng(3);
    let (initiator, first) = Initiator::start(&CLIENT, SERVER.public(), b"", rng).unwrap();
    let (responder, second) =
        Responder::respond(&SERVER, CLIENT.public(), b"", &first, rng).unwrap();
    let (session, third) = initiator.finish(&second).unwrap();
    (session, responder.finish(&third).unwrap())
}

fn sockets() -> (TcpStream, TcpStream) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    (client, listener.accept().unwrap().0)
}

/// Bytes that do not repeat, so that a lost or doubled piece shows.
fn text(length: usize) -> Vec<u8> {
    shake256(&[b"text"], length)
}

#[track_caller]
fn cause<T: Debug>(outcome: io::Result<T>) -> Error {
    let error = outcome.unwrap_err();
    Error::of(&error)
        .unwrap_or_else(|| panic!("untyped: {error:?}"))
        .clone()
}

/// Runs the two at once.
fn both<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    std::thread::scope(|scope| {
        let second = scope.spawn(second);
        (first(), second.join().unwrap())
    })
}
