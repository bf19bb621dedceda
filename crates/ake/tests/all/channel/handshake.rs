//! Opening a channel, and failing to.

use std::io::{ErrorKind, Read, Write};
use std::thread;
use std::time::Duration;

use latkex_ake::Error::{AuthenticationFailed, Length, UnknownPeer, UnknownVersion, WrongSuite};
use latkex_ake::channel::{Options, blocking};
use latkex_ake::suites::*;
use latkex_ake::{ConfirmingSuite, Fingerprint, Suite, research};

use super::wire::framed;
use super::*;

fn works<S: ConfirmingSuite>() {
    let [alice, bob, carol] = [1, 2, 3].map(|seed| Identity::<S>::generate(&mut rng(seed)));
    let call = |caller| {
        let (client, server) = sockets();
        both(
            || blocking::connect(client, caller, bob.public()),
            || blocking::accept(server, &bob, alice.public()),
        )
    };
    let prints = [&alice, &bob, &carol].map(|party| *party.public().fingerprint());
    check_calls(call(&alice), call(&carol), prints);
}

type Call = (io::Result<blocking::Stream>, io::Result<blocking::Stream>);

fn check_calls(known: Call, unknown: Call, [alice, bob, carol]: [Fingerprint; 3]) {
    let (client, server) = (known.0.unwrap(), known.1.unwrap());
    assert_eq!([client.peer(), server.peer()], [&bob, &alice]);
    assert_eq!(client.channel_binding(), server.channel_binding());
    for (mut sender, receiver) in [(&client, &server), (&server, &client)] {
        sender.write_all(b"hello").unwrap();
        sender.close().unwrap();
        assert_eq!(io::read_to_string(receiver).unwrap(), "hello");
    }
    assert_eq!(cause(unknown.0), Error::Refused);
    assert_eq!(cause(unknown.1), Error::Handshake(UnknownPeer(carol)));
}

#[test]
fn every_suite_serves_a_known_client_and_refuses_another() {
    works::<FsxyX25519FrodoKem976Aes>();
    works::<FsxyX25519NewHope1024>();
    works::<PeikertX25519NewHope1024MlDsa65>();
    works::<research::Fsxy106>();
    works::<research::Fsxy229>();
}

#[test]
fn the_context_must_match() {
    let call = |contexts: [&[u8]; 2]| {
        let [ours, theirs] = contexts.map(|context| Options::new().context(context));
        let (client, server) = sockets();
        both(
            || blocking::connect_with(client, &CLIENT, SERVER.public(), ours),
            || blocking::accept_with(server, &SERVER, CLIENT.public(), theirs),
        )
    };
    let [first, second] = [(); 2].map(|()| *call([b"mail"; 2]).0.unwrap().channel_binding());
    assert_ne!(first, second);
    let (client, server) = call([b"mail", b"news"]);
    assert_eq!(
        client.as_ref().unwrap_err().kind(),
        ErrorKind::PermissionDenied
    );
    assert_eq!(cause(client), Error::Handshake(AuthenticationFailed));
    assert_eq!(cause(server), Error::Abandoned);
}

#[test]
fn a_client_of_another_suite_is_named() {
    type Other = FsxyX25519FrodoKem976Aes;
    let [own, peer] = [1, 2].map(|seed| Identity::<Other>::generate(&mut rng(seed)));
    let (client, server) = sockets();
    let (client, server) = both(
        || blocking::connect(client, &own, peer.public()),
        || blocking::accept(server, &SERVER, CLIENT.public()),
    );
    assert!(
        matches!(cause(server), Error::Handshake(WrongSuite { received, .. }) if received == Other::NAME)
    );
    assert!(cause(client).to_string().contains("another suite"));
}

/// The sender stays connected, so an error other than a timeout came from these bytes alone.
#[test]
fn a_bad_start_is_refused_without_waiting_for_the_rest() {
    let refusal = |bytes: &[u8]| {
        let (mut client, server) = sockets();
        client.write_all(bytes).unwrap();
        cause(blocking::accept(server, &SERVER, CLIENT.public()))
    };
    let size = *Quick::MESSAGE_SIZES[0].end() as u32;
    let header = [&[1, Quick::NAME.len() as u8], Quick::NAME.as_bytes()].concat();
    for (length, start) in [
        (u32::MAX, &[][..]),
        (u32::from_be_bytes(*b"GET "), b"/"),
        (0, &[]),
        (3, &header[..3]),
        (size - 1, &header),
        (size + 1, &header),
    ] {
        let error = refusal(&[&length.to_be_bytes(), start].concat());
        assert!(
            matches!(error, Error::Handshake(Length { message: 1, actual, .. }) if actual == length as usize)
        );
    }
    assert_eq!(
        refusal(&[0, 0, 9, 9, 2, 255]),
        Error::Handshake(UnknownVersion(2))
    );

    let (client, mut server) = sockets();
    server.write_all(&[255; 4]).unwrap();
    let error = cause(blocking::connect(client, &CLIENT, SERVER.public()));
    assert!(matches!(error, Error::Handshake(Length { message: 2, .. })));
}

#[test]
fn the_time_limit_covers_the_whole_handshake() {
    let limit = Duration::from_millis(200);
    let options = Options::new().time_limit(limit);
    let (_, first) = Initiator::start(&CLIENT, SERVER.public(), b"", &mut rng(1)).unwrap();
    let (mut client, server) = sockets();
    let drip = move || {
        framed(&first)[..1000].iter().try_for_each(|&byte| {
            thread::sleep(limit / 20);
            client.write_all(&[byte])
        })
    };
    let (dripped, outcome) = both(drip, || {
        blocking::accept_with(server, &SERVER, CLIENT.public(), options)
    });
    assert!(dripped.is_err());
    assert_eq!(cause(outcome), Error::TimedOut(limit));

    let (client, _silent) = sockets();
    let outcome = blocking::connect_with(client, &CLIENT, SERVER.public(), options);
    assert_eq!(cause(outcome), Error::TimedOut(limit));
}

#[test]
fn the_sockets_own_settings_survive_the_handshake() {
    let (client, server) = sockets();
    let own = Some(Duration::from_secs(60));
    client.set_read_timeout(own).unwrap();
    server.set_nonblocking(true).unwrap();
    let unlimited = Options::new().time_limit(Duration::MAX);
    let (client, mut server) = both(
        || blocking::connect_with(client, &CLIENT, SERVER.public(), unlimited).unwrap(),
        || blocking::accept(server, &SERVER, CLIENT.public()).unwrap(),
    );
    assert_eq!(
        blocking::Transport::timeouts(client.get_ref()).unwrap(),
        [own, None]
    );
    assert_eq!(
        server.read(&mut [0]).unwrap_err().kind(),
        ErrorKind::WouldBlock
    );
}
