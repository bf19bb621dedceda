//! What runs on top of a key exchange: records, the two streams, and TLS's groups.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use latkex_ake::channel::records::{self, Opener};
use latkex_ake::channel::{self, Error, Options};
use latkex_checks::types::FsxyX25519NewHope1024 as Fast;
use latkex_checks::types::PeikertX25519NewHope1024MlDsa65 as Signing;
use rand::RngExt;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::handshakes::{identities, sessions};
use super::{Exercise, Recording};

pub const UNSEEDED: &[(&str, Exercise)] = &[
    ("the blocking stream", blocking),
    ("the tokio stream", tasks),
    #[cfg(feature = "tls")]
    ("the TLS groups", tls),
];

/// An unoptimised build on a busy machine is slow.
const PATIENT: Options = Options::new().time_limit(std::time::Duration::from_secs(300));

fn plaintext(recording: &mut Recording) -> [u8; 200] {
    recording.rng.random()
}

/// Reads to the close in pieces shorter than a record, which the opener must then hold.
fn read_all(opener: &mut Opener, mut wire: &[u8]) -> Result<usize, Error> {
    let mut total = 0;
    loop {
        match opener.read(&mut [0; 50])? {
            Some(0) => return Ok(total),
            Some(count) => total += count,
            None => {
                let count = Read::read(&mut wire, opener.space()).unwrap();
                opener.received(count);
            }
        }
    }
}

pub fn records(recording: &mut Recording) {
    let pair = || sessions::<Fast>(&mut Recording::new(0)).map(records::split);
    let [(mut sealer, _), (_, mut opener)] = sessions::<Fast>(recording).map(records::split);
    let text = plaintext(recording);
    recording.secret(&text);
    sealer.write(&text).unwrap();
    let record = sealer.pending().unwrap();
    recording.publish(record);
    assert_eq!(opener.read(&mut [0; 50]), Ok(None));
    opener.space()[..record.len()].copy_from_slice(record);
    opener.received(record.len());
    // Most of the text is still in the opener when it is shown and dropped.
    assert_eq!(opener.read(&mut [0; 50]), Ok(Some(50)));
    recording.show(&sealer);
    recording.show(&opener);

    if recording.tries_lengths {
        let [(mut sealer, _), _] = pair();
        sealer.write(&text).unwrap();
        let length = sealer.pending().unwrap().len();
        sealer.close().unwrap();
        let (record, close) = sealer.pending().unwrap().split_at(length);
        recording.parser("record", record, |record| {
            read_all(&mut pair()[1].1, &[record, close].concat())
        });
    }
}

/// The exercise's own thread is the client once, and the server once.
fn blocking(recording: &mut Recording) {
    let [alice, bob] = &identities::<Fast>(recording);
    let text = plaintext(recording);
    recording.secret(&text);
    for is_client in [true, false] {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let near = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let far = listener.accept().unwrap().0;
        let talk = |socket, is_client| {
            let mut stream = match is_client {
                true => channel::blocking::connect_with(socket, alice, bob.public(), PATIENT),
                false => channel::blocking::accept_with(socket, bob, alice.public(), PATIENT),
            }?;
            stream.write_all(&text)?;
            stream.read_exact(&mut [0; 50]).map(|()| stream)
        };
        thread::scope(|scope| {
            let peer = scope.spawn(|| talk(far, !is_client).unwrap());
            recording.show(&talk(near, is_client).unwrap());
            peer.join().unwrap();
        });
    }
}

fn tasks(recording: &mut Recording) {
    let [alice, bob] = &identities::<Signing>(recording);
    let text = plaintext(recording);
    recording.secret(&text);
    let (near, far) = tokio::io::duplex(1 << 16);
    let connect = channel::tokio::connect_with(near, alice, bob.public(), PATIENT);
    let accept = channel::tokio::accept_with(far, bob, alice.public(), PATIENT);
    recording.moved(&connect);
    recording.moved(&accept);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build();
    runtime.unwrap().block_on(async {
        let (mut client, mut server) = tokio::try_join!(connect, accept).unwrap();
        client.write_all(&text).await.unwrap();
        server.read_exact(&mut [0; 50]).await.unwrap();
        recording.show(&server);
    });
}

/// Each curve, with the smallest KEM.
#[cfg(feature = "tls")]
fn tls(recording: &mut Recording) {
    use latkex_tls::{Curve, Group};
    for curve in [
        Curve::X25519,
        Curve::X448,
        Curve::P256,
        Curve::P384,
        Curve::P521,
    ] {
        let group = Group::hybrid::<latkex_ring_lwe::NewHope512Cpa, 0xFE80>(curve);
        let group = group.as_kx_group();
        let offer = group.start().unwrap();
        let reply = group.start_and_complete(offer.pub_key()).unwrap();
        recording.parser("client's share", offer.pub_key(), |share| {
            group.start_and_complete(share)
        });
        recording.parser("server's share", &reply.pub_key, |share| {
            group.start()?.complete(share)
        });
        let secret = offer.complete(&reply.pub_key).unwrap();
        assert!(secret.secret_bytes() == reply.secret.secret_bytes());
        recording.secret(secret.secret_bytes());
    }
}
