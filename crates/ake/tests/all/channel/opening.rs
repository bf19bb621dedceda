//! The opening and the session, driven by hand with no transport.

use std::collections::VecDeque;
use std::io::{ErrorKind, Read, Write};
use std::time::Duration;

use latkex_ake::Error::{AuthenticationFailed, OwnIdentity, UnknownPeer};
use latkex_ake::channel::opening::{Client, Server, Step};
use latkex_ake::channel::session::{Link, Session};
use latkex_ake::keys::{KeyRing, PeerKey};
use latkex_ake::suites::PeikertX25519NewHope1024MlDsa65 as Signing;

use super::wire::{Model, framed};
use super::*;

/// One end of a transport. Each read takes at most seven bytes.
struct End<'a>([&'a mut VecDeque<u8>; 2]);

impl Read for End<'_> {
    fn read(&mut self, space: &mut [u8]) -> io::Result<usize> {
        match self.0[0].take(7).read(space)? {
            0 => Err(ErrorKind::WouldBlock.into()),
            count => Ok(count),
        }
    }
}

impl Write for End<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0[1].write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Runs until it needs bytes that have not come, or is open.
fn advance(
    mut step: Step,
    queues: [&mut VecDeque<u8>; 2],
    known: &[PeerKey],
    seed: u64,
) -> io::Result<Step> {
    let link = &mut End(queues);
    loop {
        step = match step {
            Step::Transfer(mut step) => match step.run(link) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    return Ok(Step::Transfer(step));
                }
                outcome => outcome?,
            },
            Step::LookUp(step) => step.answer(known.first().cloned())?,
            Step::Compute(step) => step.run_with(&mut rng(seed))?,
            open => return Ok(open),
        }
    }
}

/// The client's session, and the server's, which has not yet accepted it.
fn converse(client: &Client, server: &Server, known: &[PeerKey]) -> io::Result<[Session; 2]> {
    let (outward, inward) = (&mut VecDeque::new(), &mut VecDeque::new());
    let asking = advance(client.start(), [inward, outward], &[], 3)?;
    let answering = advance(server.start(), [outward, inward], known, 4)?;
    let Step::Open(mut near) = advance(asking, [inward, outward], &[], 3)? else {
        panic!("the client wants more than message 2")
    };
    near.writer.send(outward)?;
    let Step::Open(far) = advance(answering, [outward, inward], known, 4)? else {
        panic!("the server wants more than message 3")
    };
    assert!(inward.is_empty() && outward.is_empty());
    Ok([*near, *far])
}

fn unaccepted() -> [Session; 2] {
    let client = Client::new(&CLIENT.clone().into(), &SERVER.public().into(), b"").unwrap();
    let server = Server::new(SERVER.clone(), b"").unwrap();
    converse(&client, &server, &[CLIENT.public().into()]).unwrap()
}

/// The client's and the server's, the same at each call.
pub fn accepted() -> [Session; 2] {
    let [mut near, mut far] = unaccepted();
    near.reader.receive(&mut &sent(&mut far)[..]).unwrap();
    assert_eq!(near.reader.is_accepted(), Ok(true));
    [near, far]
}

fn sent(session: &mut Session) -> Vec<u8> {
    let mut wire = Vec::new();
    session.writer.send(&mut wire).unwrap();
    wire
}

#[test]
fn the_bytes_are_those_of_the_bare_handshake_and_the_model() {
    let (initiator, first) = Initiator::start(&CLIENT, SERVER.public(), b"", &mut rng(3)).unwrap();
    let (_, second) =
        Responder::respond(&SERVER, CLIENT.public(), b"", &first, &mut rng(4)).unwrap();
    let (keys, _) = initiator.finish(&second).unwrap();
    let [mut near, mut far] = unaccepted();
    assert_eq!(&near.channel_binding, keys.channel_binding());
    let fourth = crate::transcript::xof("channel", "accepted", &[keys.receiving_key()], 32);
    for (session, opening, key) in [
        (&mut near, vec![], keys.sending_key()),
        (&mut far, framed(&fourth), keys.receiving_key()),
    ] {
        let mut wire = Vec::new();
        session.writer.write(&mut wire, b"early").unwrap();
        let record = Model::new(key).record(wire::DATA, b"early");
        assert_eq!(wire, [opening, record].concat());
    }
}

#[test]
fn a_server_answers_as_each_of_its_identities_and_only_to_the_peer_that_was_claimed() {
    let other = Identity::<Quick>::generate(&mut rng(5));
    let [signer, caller] = [6, 7].map(|seed| Identity::<Signing>::generate(&mut rng(seed)));
    let ring = KeyRing::from(SERVER.clone()).with(other.clone()).unwrap();
    let server = Server::new(ring.with(signer.clone()).unwrap(), b"mail").unwrap();
    let keys = KeyRing::from(CLIENT.clone()).with(caller.clone()).unwrap();
    let cases: [[PeerKey; 2]; 3] = [
        [CLIENT.public().into(), SERVER.public().into()],
        [CLIENT.public().into(), other.public().into()],
        [caller.public().into(), signer.public().into()],
    ];
    for [own, wanted] in cases {
        let client = Client::new(&keys, &wanted, b"mail").unwrap();
        let [near, far] = converse(&client, &server, std::slice::from_ref(&own)).unwrap();
        let names = [*own.fingerprint(), *wanted.fingerprint()];
        assert_eq!([near.own_identity, near.peer], names);
        assert_eq!([far.peer, far.own_identity], names);
        assert_eq!([near.suite, far.suite], [own.suite(); 2]);
        for wrong in [&[][..], std::slice::from_ref(&wanted)] {
            let unknown = Error::Handshake(UnknownPeer(*own.fingerprint()));
            assert_eq!(cause(converse(&client, &server, wrong)), unknown);
        }
    }
    let mirror = Client::new(&other.clone().into(), &SERVER.public().into(), b"mail").unwrap();
    let outcome = converse(&mirror, &server, &[other.public().into()]);
    assert_eq!(cause(outcome), Error::Handshake(OwnIdentity));
}

/// So the choice takes every part from the matched identity: k_S, the opening, and the secret in the coins.
#[test]
fn a_ring_answers_byte_for_byte_as_the_matched_identity_does_alone() {
    fn check<S: latkex_ake::ConfirmingSuite>() {
        let [client, outsider, own @ ..] =
            [1, 2, 3, 4, 5].map(|seed| Identity::<S>::generate(&mut rng(seed)));
        let Ok(ring) = own[1..]
            .iter()
            .cloned()
            .try_fold(own[0].clone().into(), KeyRing::with)
        else {
            return assert!(!S::NAME.starts_with("FSXY"));
        };
        let server = Server::new(ring, b"").unwrap();
        // One that matches nobody is answered as the first would.
        for (wanted, alone) in own.iter().zip(&own).chain([(&outsider, &own[0])]) {
            let (_, first) = Initiator::start(&client, wanted.public(), b"", &mut rng(6)).unwrap();
            let (_, second) =
                Responder::respond(alone, client.public(), b"", &first, &mut rng(7)).unwrap();
            let (inward, outward) = (&mut framed(&first).into(), &mut VecDeque::new());
            drop(
                advance(
                    server.start(),
                    [inward, outward],
                    &[client.public().into()],
                    7,
                )
                .unwrap(),
            );
            assert!(*outward == framed(&second), "{}", S::NAME);
        }
    }
    latkex_ake::catalogue::list!((); confirming<S> => check::<S>());
}

#[test]
fn a_ring_refuses_two_identities_that_share_their_lattice_key() {
    /// The last `curve` bytes of a secret key are its scalar and its point.
    fn check<S: latkex_ake::ConfirmingSuite>(curve: usize) {
        let [one, other, third] = [1, 2, 3].map(|seed| Identity::<S>::generate(&mut rng(seed)));
        let split = one.as_bytes().len() - curve;
        let twin = Identity::<S>::from_bytes(
            &[&one.as_bytes()[..split], &other.as_bytes()[split..]].concat(),
        );
        let ring = KeyRing::from(third)
            .with(one.clone())
            .unwrap()
            .with(one)
            .unwrap();
        let refusal = ring.with(twin.unwrap()).unwrap_err();
        assert!(refusal.to_string().contains("share their lattice key"));
    }
    check::<latkex_ake::suites::FsxyX25519FrodoKem976Aes>(64);
    check::<Quick>(64);
    check::<latkex_ake::suites::FsxyX25519MlKem1024>(64);
    // Here z differs too.
    check::<latkex_ake::suites::FsxyX25519MlKem1024>(96);
}

#[test]
fn every_change_or_cut_of_the_acceptance_fails_every_later_call() {
    let fourth = sent(&mut unaccepted()[1]);
    for place in 0..fourth.len() {
        let mut changed = fourth.clone();
        changed[place] ^= 1;
        for (mut arriving, is_cut) in [(&changed[..], false), (&fourth[..place], true)] {
            let [mut near, _] = unaccepted();
            while near.reader.is_accepted() == Ok(false) {
                assert_eq!(near.reader.read(&mut [0]), Ok(None));
                near.reader.receive(&mut arriving).unwrap();
            }
            let error = near.reader.is_accepted().unwrap_err();
            let forged = Error::Handshake(AuthenticationFailed);
            assert_eq!(error, if is_cut { Error::Refused } else { forged });
            assert_eq!(near.reader.read(&mut [0]).unwrap_err(), error);
            assert_eq!(cause(near.writer.write(&mut io::sink(), b"late")), error);
            assert_eq!(cause(near.writer.close(&mut io::sink())), error);
            assert_eq!(cause(near.deliver(&mut Socket::default())), error);
            assert_eq!(cause(near.finish(&mut Socket::default())), error);
        }
    }
}

/// A socket whose other host has acknowledged nothing until it is told to.
#[derive(Default)]
struct Socket {
    arrived: VecDeque<u8>,
    has_ended: bool,
    unacknowledged: usize,
}

impl Read for Socket {
    fn read(&mut self, space: &mut [u8]) -> io::Result<usize> {
        match self.arrived.read(space)? {
            0 if !self.has_ended => Err(ErrorKind::WouldBlock.into()),
            count => Ok(count),
        }
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unacknowledged += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Link for Socket {
    fn end_sending(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn unacknowledged(&self) -> Option<usize> {
        Some(self.unacknowledged)
    }
}

#[test]
fn delivery_waits_for_the_acceptance_and_until_dropping_the_socket_is_safe() {
    let waits = Err(ErrorKind::WouldBlock);
    type Event = fn(&mut Socket, &mut Session);
    let cases: [(Event, Result<(), ErrorKind>); 6] = [
        (|socket, _| socket.unacknowledged = 0, Ok(())),
        (
            |socket, far| far.writer.close(&mut socket.arrived).unwrap(),
            Ok(()),
        ),
        (
            |socket, far| _ = far.writer.write(&mut socket.arrived, b"hi"),
            waits,
        ),
        (
            |socket, far| {
                for _ in 0..2 {
                    far.writer.write(&mut socket.arrived, &[0; 60_000]).unwrap();
                }
            },
            Ok(()),
        ),
        (
            |socket, _| (socket.has_ended, socket.unacknowledged) = (true, 19),
            Ok(()),
        ),
        (
            |socket, _| (socket.has_ended, socket.unacknowledged) = (true, 20),
            Err(ErrorKind::ConnectionReset),
        ),
    ];
    for (number, (event, expected)) in cases.into_iter().enumerate() {
        let ([mut near, mut far], socket) = (unaccepted(), &mut Socket::default());
        near.writer.write(socket, b"data").unwrap();
        let mut deliver = |socket: &mut Socket| near.deliver(socket).map_err(|error| error.kind());
        assert_eq!(deliver(socket), waits);
        let written = std::mem::take(&mut socket.unacknowledged);
        assert_eq!((written, deliver(socket)), (4 + 2 * 19, waits));
        socket.unacknowledged = written;
        socket.arrived.extend(sent(&mut far));
        assert_eq!(deliver(socket), waits);
        event(socket, &mut far);
        assert_eq!(deliver(socket), expected, "case {number}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_task_looks_its_peer_up_asynchronously_within_the_time_limit() {
    use latkex_ake::channel::tokio::{connect, open};

    let (server, limit) = (
        Server::new(SERVER.clone(), b"").unwrap(),
        Duration::from_secs(5),
    );
    for (delay, is_in_time) in [(4, true), (6, false)] {
        let (near, far) = tokio::io::duplex(100);
        let database = async |_| {
            tokio::time::sleep(Duration::from_secs(delay)).await;
            Ok(Some(CLIENT.public().into()))
        };
        let (near, far) = tokio::join!(
            connect(near, &CLIENT, SERVER.public()),
            open(far, server.start(), limit, database)
        );
        if is_in_time {
            assert_eq!(
                near.unwrap().channel_binding(),
                far.unwrap().channel_binding()
            );
        } else {
            assert_eq!(
                [cause(near), cause(far)],
                [Error::Refused, Error::TimedOut(limit)]
            );
        }
    }
}
