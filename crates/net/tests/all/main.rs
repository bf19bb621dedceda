//! The listener and the connector, on loopback.

mod connector;
mod control;
mod delivery;
mod fleet;
mod forwarding;
mod frameworks;
mod keys;
#[cfg(target_os = "linux")]
mod like_tcp;
mod listener;
mod memory;
mod meters;
#[cfg(target_os = "linux")]
mod minutes;
mod names;
mod stores;
mod tunnel;

use std::net::SocketAddr;
use std::time::Duration;

use latkex_ake::channel::Error;
use latkex_ake::suites::{
    FsxyX25519FrodoKem976Aes as Frodo, FsxyX25519NewHope1024 as NewHope,
    PeikertX25519NewHope1024MlDsa65 as Peikert,
};
use latkex_ake::{ConfirmingSuite, Identity, Initiator};
use latkex_net::*;
use latkex_testkit::rng;
use tokio::io::{self, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ErrorKind};
use tokio::net::{TcpSocket, TcpStream};
use tokio::time::{sleep, timeout};

const LOOPBACK: &str = "127.0.0.1:0";
/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

fn party<S: ConfirmingSuite>(seed: u64) -> Identity<S> {
    Identity::generate(&mut rng(seed))
}

fn server() -> Identity<NewHope> {
    party(1)
}

fn client() -> Identity<NewHope> {
    party(2)
}

fn name<S: ConfirmingSuite>(identity: &Identity<S>) -> Fingerprint {
    *identity.public().fingerprint()
}

/// A busy machine must not fail a handshake.
fn patient() -> Options {
    Options::new().time_limit(PATIENCE)
}

async fn listen(keys: impl Into<KeyRing>, peers: impl PeerStore) -> Listener {
    Listener::bind_with(LOOPBACK, keys, peers, patient())
        .await
        .unwrap()
}

/// `server`, for `client` alone.
async fn listen_with(options: Options) -> Listener {
    let peers = MemoryStore::new([client().public()]);
    Listener::bind_with(LOOPBACK, server(), peers, options)
        .await
        .unwrap()
}

fn connector<S: ConfirmingSuite>(own: &Identity<S>, server: &Identity<S>) -> Connector {
    Connector::with_options(own.clone(), [server.public()], patient()).unwrap()
}

/// The client's end and the server's.
async fn open(listener: &mut Listener, connector: &Connector) -> (Stream, Stream) {
    let near = connector.connect(listener.local_addr()).await.unwrap();
    (near, soon(listener.accept()).await.unwrap())
}

async fn pair() -> (Stream, Stream) {
    open(
        &mut listen_with(patient()).await,
        &connector(&client(), &server()),
    )
    .await
}

async fn soon<T>(future: impl Future<Output = T>) -> T {
    timeout(PATIENCE, future).await.expect("it never happened")
}

async fn until(mut condition: impl FnMut() -> bool) {
    soon(async {
        while !condition() {
            sleep(Duration::from_millis(2)).await;
        }
    })
    .await;
}

async fn pass(from: &mut (impl AsyncWrite + Unpin), to: &mut (impl AsyncRead + Unpin)) {
    from.write_u32(0xC0FFEE).await.unwrap();
    assert_eq!(soon(to.read_u32()).await.unwrap(), 0xC0FFEE);
}

async fn rest(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    soon(stream.read_to_end(&mut bytes)).await.map(|_| bytes)
}

fn cause<T: std::fmt::Debug>(outcome: io::Result<T>) -> Error {
    let error = outcome.unwrap_err();
    Error::of(&error)
        .unwrap_or_else(|| panic!("{error}"))
        .clone()
}

fn noise(length: usize) -> Vec<u8> {
    latkex_testkit::shake256(&[b"noise"], length)
}
