//! The opening of a connection to a real listener, on loopback, with a key ring of two suites. It gives
//! out a stream only for a known client's own messages, and counts every connection once.

use std::io;
use std::sync::Mutex;

use latkex_ake::{ConfirmingSuite, Identity, Initiator};
use latkex_fuzz_plain::tiny::{TinyFsxy, TinyPeikert, impostor};
use latkex_net::{
    Counters, Fingerprint, KeyRing, Listener, MemoryStore, PeerKey, PeerStore, StoreError,
};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::runtime::{Builder, Runtime};

use super::{fixture, framed, rng};
use crate::Input;

// Places among a suite's identities. The ring has the first of each suite, and two more of FSXY.
pub(super) const CLIENT: usize = 3;
pub(super) const STRANGER: usize = 4;
const BREAKS_THE_STORE: usize = 5;
pub(super) const IMPOSTOR: usize = 6;

pub(super) fn cast<S: ConfirmingSuite>() -> &'static [Identity<S>] {
    fixture::<Vec<_>, _>(|| {
        let mut cast =
            Vec::from_iter((0..IMPOSTOR).map(|seed| Identity::generate(&mut rng(seed as u8))));
        cast.push(impostor(&cast[CLIENT]));
        cast
    })
}

fn both_suites(place: usize) -> [PeerKey; 2] {
    let (fsxy, peikert) = (&cast::<TinyFsxy>()[place], &cast::<TinyPeikert>()[place]);
    [fsxy.public().into(), peikert.public().into()]
}

struct Store {
    known: MemoryStore,
    failing: [PeerKey; 2],
}

impl PeerStore for Store {
    async fn look_up(&self, claimed: &Fingerprint) -> Result<Option<PeerKey>, StoreError> {
        match self.failing.iter().any(|it| it.fingerprint() == claimed) {
            true => Err("the store is down".into()),
            false => self.known.look_up(claimed).await,
        }
    }
}

pub(super) fn servers_keys() -> KeyRing {
    let mut keys = KeyRing::from(cast::<TinyPeikert>()[0].clone());
    for identity in &cast::<TinyFsxy>()[..CLIENT] {
        keys = keys.with(identity.clone()).unwrap();
    }
    keys
}

fn start() -> (Runtime, Mutex<Listener>) {
    let store = Store {
        known: MemoryStore::new(both_suites(CLIENT)),
        failing: both_suites(BREAKS_THE_STORE),
    };
    let runtime = Builder::new_current_thread().enable_all().build().unwrap();
    let listener = runtime.block_on(Listener::bind("127.0.0.1:0", servers_keys(), store));
    (runtime, listener.unwrap().into())
}

fn total(seen: Counters) -> u64 {
    let failed = seen.unknown_peers + seen.store_failures + seen.refused;
    seen.accepted + failed + seen.timed_out + seen.dropped + seen.empty
}

/// Sends `message`, perhaps edited. After a change it ends its side, or the server might wait for more.
async fn send(
    tcp: &mut TcpStream,
    message: &[u8],
    input: Option<&mut Input<'_>>,
) -> io::Result<bool> {
    let valid = framed(message);
    let sent = input.map_or(valid.clone(), |input| input.edit(&valid));
    tcp.write_all(&sent).await?;
    if sent != valid {
        // The server may have reset the connection already.
        let _ = tcp.shutdown().await;
    }
    Ok(sent.starts_with(&valid))
}

/// The channel binding, if the client has sent both of its messages whole.
async fn shake_hands<S: ConfirmingSuite>(
    tcp: &mut TcpStream,
    [client, server]: [&Identity<S>; 2],
    input: &mut Input<'_>,
) -> Option<[u8; 32]> {
    let edited = input.below(2);
    let (initiator, first) = Initiator::start(client, server.public(), b"", &mut rng(0)).ok()?;
    send(tcp, &first, (edited == 0).then_some(input))
        .await
        .ok()?;
    let mut second = vec![0; tcp.read_u32().await.ok()? as usize];
    tcp.read_exact(&mut second).await.ok()?;
    let (session, third) = initiator.finish(&second).ok()?;
    let is_whole = send(tcp, &third, (edited == 1).then_some(input))
        .await
        .ok()?;
    is_whole.then_some(*session.channel_binding())
}

async fn connection<S: ConfirmingSuite>(
    listener: &mut Listener,
    ring: usize,
    input: &mut Input<'_>,
) {
    let client = *input.choose(&[CLIENT, CLIENT, STRANGER, BREAKS_THE_STORE, IMPOSTOR, 0]);
    let server = input.below(STRANGER + 1);
    let parties = [client, server].map(|place| &cast::<S>()[place]);
    let (control, is_unedited) = (listener.control(), input.is_empty());
    let before = control.counters();

    let mut tcp = TcpStream::connect(listener.local_addr()).await.unwrap();
    // Or closed connections would use the ports up.
    tcp.set_zero_linger().unwrap();
    let binding = shake_hands(&mut tcp, parties, input).await;
    let _ = tcp.shutdown().await;
    // Message 4, or the end.
    let _ = tcp.read(&mut [0; 64]).await;
    while total(control.counters()) == total(before) {
        tokio::task::yield_now().await;
    }
    let after = control.counters();
    assert_eq!(total(after), total(before) + 1);

    let is_welcome = client == CLIENT && server < ring;
    let accepted = after.accepted > before.accepted;
    assert_eq!(accepted, is_welcome && binding.is_some());
    assert!(accepted || !is_welcome || !is_unedited);
    if accepted {
        let stream = listener.accept().await.unwrap();
        let peer = stream.peer();
        let names = parties.map(|party| *party.public().fingerprint());
        assert_eq!([peer.fingerprint, peer.own_identity], names);
        assert_eq!((peer.suite, Some(peer.channel_binding)), (S::NAME, binding));
    }
}

pub fn run(input: &[u8]) {
    let input = &mut Input::new(input);
    let (runtime, listener) = fixture(start);
    let listener = &mut listener.lock().unwrap();
    match input.take() {
        false => runtime.block_on(connection::<TinyFsxy>(listener, CLIENT, input)),
        true => runtime.block_on(connection::<TinyPeikert>(listener, 1, input)),
    }
}
