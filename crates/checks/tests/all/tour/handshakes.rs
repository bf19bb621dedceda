use latkex_ake::research::one_pass::{self, OnePassSuite};
use latkex_ake::{ConfirmingSuite, Identity, Initiator, PublicIdentity, Responder, Session, Suite};
use latkex_testkit::rng;

use super::Tour;
use super::kems::publish_key;
use super::keys::store;

/// One identity that has been stored and prepared, and one that is fresh.
pub fn identities<S: Suite>(tour: &mut Tour) -> [Identity<S>; 2] {
    let [alice, bob] = [(); 2].map(|()| Identity::<S>::generate(&mut tour.rng));
    let public = store(tour, alice.public(), alice.public().as_bytes()).into_prepared();
    let alice = store(tour, &alice, alice.as_bytes()).into_prepared();
    for identity in [&alice, &bob] {
        publish_key(tour, identity.public().as_bytes());
        tour.publish(identity.public().fingerprint().as_bytes());
        tour.secret(identity.as_bytes());
        // A BLISS identity is DER, whose headers are those of a public key's file.
        if identity.as_bytes().starts_with(b"\x30\x82") {
            tour.publish(&identity.as_bytes()[..22]);
        }
        tour.show(identity);
    }
    tour.show(&public);
    tour.parser("identity", bob.as_bytes(), Identity::<S>::from_bytes);
    tour.parser(
        "public identity",
        public.as_bytes(),
        PublicIdentity::<S>::from_bytes,
    );
    [alice, bob]
}

pub fn sessions<S: ConfirmingSuite>(tour: &mut Tour) -> [Session; 2] {
    let [alice, bob] = &identities::<S>(tour);
    tour.facts.push(format!("messages: {:?}", S::MESSAGE_SIZES));
    let (initiator, first) = Initiator::start(alice, bob.public(), b"", &mut tour.rng).unwrap();
    let (responder, second) =
        Responder::respond(bob, alice.public(), b"", &first, &mut tour.rng).unwrap();
    tour.show(&initiator);
    tour.show(&responder);
    let (alices, third) = initiator.finish(&second).unwrap();
    let bobs = responder.finish(&third).unwrap();
    assert_eq!(alices.key(), bobs.key());
    for key in [alices.key(), alices.sending_key(), alices.receiving_key()] {
        tour.secret(key);
    }
    tour.show(&alices);
    for message in [first, second, third] {
        tour.publish(&message);
    }
    if tour.tries_lengths {
        replay(tour, alice, bob);
    }
    [alices, bobs]
}

/// A step consumes its state, so each length gets the same state made again.
fn replay<S: ConfirmingSuite>(tour: &mut Tour, alice: &Identity<S>, bob: &Identity<S>) {
    let start = || Initiator::start(alice, bob.public(), b"", &mut rng(1)).unwrap();
    let respond = |first: &[u8]| Responder::respond(bob, alice.public(), b"", first, &mut rng(2));
    let (initiator, first) = start();
    let second = respond(&first).unwrap().1;
    let third = initiator.finish(&second).unwrap().1;
    tour.parser("message 1", &first, respond);
    tour.parser("message 2", &second, |second| start().0.finish(second));
    tour.parser("message 3", &third, |third| {
        respond(&first)?.0.finish(third)
    });
}

pub fn confirming<S: ConfirmingSuite>(tour: &mut Tour) {
    sessions::<S>(tour);
}

pub fn one_pass<S: OnePassSuite>(tour: &mut Tour) {
    let [alice, bob] = &identities::<S>(tour);
    tour.facts.push(format!("message: {}", S::MESSAGE_SIZE));
    let (sent, message) = one_pass::send(alice, bob.public(), b"", &mut tour.rng).unwrap();
    let receive =
        |message: &[u8]| one_pass::receive(bob, alice.public(), b"", message, &mut rng(1));
    assert_eq!(receive(&message).unwrap().key(), sent.key());
    tour.publish(&message);
    tour.secret(sent.key());
    tour.show(&sent);
    tour.parser("message", &message, receive);
}
