use latkex_ake::research::one_pass::{self, OnePassSuite};
use latkex_ake::{ConfirmingSuite, Identity, Initiator, PublicIdentity, Responder, Session, Suite};
use latkex_testkit::rng;

use super::Recording;
use super::kems::publish_key;
use super::keys::store;

/// One identity that has been stored and prepared, and one that is fresh.
pub fn identities<S: Suite>(recording: &mut Recording) -> [Identity<S>; 2] {
    let [alice, bob] = [(); 2].map(|()| Identity::<S>::generate(&mut recording.rng));
    let public = store(recording, alice.public(), alice.public().as_bytes()).into_prepared();
    let alice = store(recording, &alice, alice.as_bytes()).into_prepared();
    for identity in [&alice, &bob] {
        publish_key(recording, identity.public().as_bytes());
        recording.publish(identity.public().fingerprint().as_bytes());
        recording.secret(identity.as_bytes());
        // A BLISS identity is DER, whose headers are those of a public key's file.
        if identity.as_bytes().starts_with(b"\x30\x82") {
            recording.publish(&identity.as_bytes()[..22]);
        }
        recording.show(identity);
    }
    recording.show(&public);
    recording.parser("identity", bob.as_bytes(), Identity::<S>::from_bytes);
    recording.parser(
        "public identity",
        public.as_bytes(),
        PublicIdentity::<S>::from_bytes,
    );
    [alice, bob]
}

pub fn sessions<S: ConfirmingSuite>(recording: &mut Recording) -> [Session; 2] {
    let [alice, bob] = &identities::<S>(recording);
    recording
        .facts
        .push(format!("messages: {:?}", S::MESSAGE_SIZES));
    let (initiator, first) =
        Initiator::start(alice, bob.public(), b"", &mut recording.rng).unwrap();
    let (responder, second) =
        Responder::respond(bob, alice.public(), b"", &first, &mut recording.rng).unwrap();
    recording.show(&initiator);
    recording.show(&responder);
    let (alices, third) = initiator.finish(&second).unwrap();
    let bobs = responder.finish(&third).unwrap();
    assert_eq!(alices.key(), bobs.key());
    for key in [alices.key(), alices.sending_key(), alices.receiving_key()] {
        recording.secret(key);
    }
    recording.show(&alices);
    for message in [first, second, third] {
        recording.publish(&message);
    }
    if recording.tries_lengths {
        replay(recording, alice, bob);
    }
    [alices, bobs]
}

/// A step consumes its state, so each length gets the same state made again.
fn replay<S: ConfirmingSuite>(recording: &mut Recording, alice: &Identity<S>, bob: &Identity<S>) {
    let start = || Initiator::start(alice, bob.public(), b"", &mut rng(1)).unwrap();
    let respond = |first: &[u8]| Responder::respond(bob, alice.public(), b"", first, &mut rng(2));
    let (initiator, first) = start();
    let second = respond(&first).unwrap().1;
    let third = initiator.finish(&second).unwrap().1;
    recording.parser("message 1", &first, respond);
    recording.parser("message 2", &second, |second| start().0.finish(second));
    recording.parser("message 3", &third, |third| {
        respond(&first)?.0.finish(third)
    });
}

pub fn confirming<S: ConfirmingSuite>(recording: &mut Recording) {
    sessions::<S>(recording);
}

pub fn one_pass<S: OnePassSuite>(recording: &mut Recording) {
    let [alice, bob] = &identities::<S>(recording);
    recording
        .facts
        .push(format!("message: {}", S::MESSAGE_SIZE));
    let (sent, message) = one_pass::send(alice, bob.public(), b"", &mut recording.rng).unwrap();
    let receive =
        |message: &[u8]| one_pass::receive(bob, alice.public(), b"", message, &mut rng(1));
    assert_eq!(receive(&message).unwrap().key(), sent.key());
    recording.publish(&message);
    recording.secret(sent.key());
    recording.show(&sent);
    recording.parser("message", &message, receive);
}
