//! The experiments on a handshake's steps.

use std::io::Cursor;

use latkex_ake::channel::opening::{Server, Step};
use latkex_ake::keys::{KeyRing, PeerKey};
use latkex_ake::{ConfirmingSuite, Identity, Initiator, PublicIdentity, Responder};
use latkex_core::secret::equal;

use crate::bench::Bench;
use crate::inputs::generator;

pub fn steps<S: ConfirmingSuite>(bench: &mut Bench) {
    let [alice, bob] = &[(); 2].map(|()| Identity::<S>::generate(&mut rand::rng()));
    let start = |mut rng| Initiator::start(alice, bob.public(), b"", &mut rng).unwrap();
    let (_, first) = start(generator(false));
    let respond = |mut rng| Responder::respond(bob, alice.public(), b"", &first, &mut rng).unwrap();
    let (_, second) = respond(generator(false));

    bench.check(
        &format!("{}: message 1, fixed or random coins", S::NAME),
        generator,
        |rng| ((), equal(&start(rng).1, &first).into()),
    );
    bench.check(
        &format!("{}: message 2, fixed or random coins", S::NAME),
        generator,
        |rng| ((), equal(&respond(rng).1, &second).into()),
    );
    // Both fail, and nothing may tell a rejected ciphertext from a wrong tag.
    let spoil = |in_tag| {
        let mut spoilt = second.clone();
        spoilt[0] ^= 1 ^ u8::from(in_tag);
        spoilt[second.len() - 1] ^= u8::from(in_tag);
        (start(generator(false)).0, spoilt, in_tag)
    };
    bench.check(
        &format!("{}: message 3, wrong ciphertext or tag", S::NAME),
        spoil,
        |(initiator, spoilt, in_tag)| (initiator.finish(&spoilt).unwrap_err(), in_tag),
    );
}

/// Which identity a client asked for stays secret until it has proved its own.
pub fn key_ring<S: ConfirmingSuite>(bench: &mut Bench) {
    let [client, own @ ..] = [(); 3].map(|()| Identity::<S>::generate(&mut rand::rng()));
    // Copies, so that making an input touches nothing of the server's.
    let copy = |own: &Identity<S>| PublicIdentity::from_bytes(own.public().as_bytes()).unwrap();
    let wanted = own.each_ref().map(copy);
    let [older, newer] = own;
    let server = Server::new(KeyRing::from(older).with(newer).unwrap(), b"").unwrap();
    let known = PeerKey::from(client.public());

    let ask = |is_newer| {
        let wanted = &wanted[usize::from(is_newer)];
        let (_, first) = Initiator::start(&client, wanted, b"", &mut rand::rng()).unwrap();
        let mut link = Cursor::new([&(first.len() as u32).to_be_bytes(), &first[..]].concat());
        let mut step = server.start();
        loop {
            step = match step {
                Step::Transfer(mut step) => step.run(&mut link).unwrap(),
                Step::LookUp(step) => step.answer(Some(known.clone())).unwrap(),
                Step::Compute(step) => return (step, is_newer),
                Step::Open(_) => unreachable!("the server has yet to answer"),
            }
        }
    };
    bench.check(
        &format!("{}: a key ring, either identity", S::NAME),
        ask,
        |(step, is_newer)| (step.run().unwrap(), is_newer),
    );
}
