//! The channel's opening, around the handshake.

use std::collections::VecDeque;
use std::io::{self, Read, Write};

use latkex_ake::channel::opening::{Client, Server, Step};
use latkex_ake::keys::{KeyRing, PeerKey};

use super::*;

/// Gives what it holds, and then would block. It keeps what it is sent.
struct Link(VecDeque<u8>, Vec<u8>);

impl Link {
    fn holding(bytes: &[u8]) -> Self {
        Self(sent(bytes, None).into(), Vec::new())
    }
}

impl Read for Link {
    fn read(&mut self, space: &mut [u8]) -> io::Result<usize> {
        let count = Some(self.0.read(space)?).filter(|&count| count > 0);
        count.ok_or(io::ErrorKind::WouldBlock.into())
    }
}

impl Write for Link {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn framed(message: &[u8]) -> Vec<u8> {
    [&(message.len() as u32).to_be_bytes(), message].concat()
}

/// Runs one end until it needs another message or is open, and gives what it has sent.
fn feed(
    mut step: Step,
    bytes: &[u8],
    peer: &PeerKey,
    rng: &mut SecretRng,
) -> Option<(Step, Vec<u8>)> {
    let mut link = Link::holding(bytes);
    loop {
        step = match step {
            Step::Transfer(mut step) => match step.run(&mut link) {
                Err(_) if !link.1.is_empty() => return Some((Step::Transfer(step), link.1)),
                outcome => outcome.ok()?,
            },
            Step::LookUp(step) => step.answer(Some(peer.clone())).ok()?,
            Step::Compute(step) => step.run_with(rng).ok()?,
            Step::Open(mut session) => {
                session.writer.send(&mut link).unwrap();
                return Some((Step::Open(session), link.1));
            }
        }
    }
}

/// Which identity a client asked for stays secret until it has proved its own.
#[test]
#[ignore = "needs Valgrind"]
fn the_choice_among_identities() {
    fn check<S: ConfirmingSuite>() {
        assert_silent(S::NAME, &|rng| {
            let [client, outsider, own @ ..] = [(); 4].map(|()| Identity::<S>::generate(rng));
            let keys = KeyRing::from(own[0].clone()).with(own[1].clone()).unwrap();
            let (server, known) = (Server::new(keys, b"").unwrap(), client.public().into());
            for wanted in [&own[0], &own[1], &outsider].map(Identity::public) {
                let (initiator, first) = Initiator::start(&client, wanted, b"", rng).unwrap();
                let (step, second) = feed(server.start(), &framed(&first), &known, rng).unwrap();
                let concluded = initiator.finish(&sent(&second[4..], None));
                let third = concluded.map_or(vec![0; 32], |(_, third)| third);
                let reached = match feed(step, &framed(&third), &known, rng) {
                    Some((Step::Open(session), _)) => Some(session.own_identity),
                    _ => None,
                };
                let is_ours = wanted != outsider.public();
                assert_eq!(reached, is_ours.then_some(*wanted.fingerprint()));
            }
        });
    }
    check::<FsxyX25519FrodoKem976Aes>();
    check::<FsxyX25519NewHope1024>();
    check::<FsxyX25519MlKem1024>();
    check::<Fsxy106>();
}

/// The message 4 that a client expects is secret until the right one has come.
#[test]
#[ignore = "needs Valgrind"]
fn the_comparison_of_message_4() {
    assert_silent("message 4", &|rng| {
        let identities = [(); 2].map(|()| Identity::<FsxyX25519NewHope1024>::generate(rng));
        let [client_key, server_key] = identities.each_ref().map(|it| PeerKey::from(it.public()));
        let [client, server] = identities.map(KeyRing::from);
        let client = Client::new(&client, &server_key, b"").unwrap();
        let server = Server::new(server, b"").unwrap();
        // The first and the last byte after the length.
        for spoilt in [None, Some(4), Some(35)] {
            let (client, first) = feed(client.start(), &[], &server_key, rng).unwrap();
            let (server, second) = feed(server.start(), &first, &client_key, rng).unwrap();
            let (client, third) = feed(client, &second, &server_key, rng).unwrap();
            let (_, fourth) = feed(server, &third, &client_key, rng).unwrap();
            assert_eq!(latkex_simd::taint::count_undefined(&fourth), 32);
            let Step::Open(mut session) = client else {
                panic!("the client is not open");
            };
            let mut link = Link::holding(&sent(&fourth, spoilt));
            session.reader.receive(&mut link).unwrap();
            let expected = spoilt.map_or(Ok(true), |_| Err(Error::AuthenticationFailed.into()));
            assert_eq!(session.reader.is_accepted(), expected);
        }
    });
}
