//! The handshake, run honestly and with every kind of interference.

use latkex_ake::fsxy::*;
use latkex_ake::{Error, SecretKey, Session};
use latkex_core::Kem;
use latkex_testkit::{cases, rng, sweep};
use proptest::prelude::*;

const CONTEXT: &[u8] = b"context";

struct Parties<S: Suite> {
    alice: Identity<S>,
    bob: Identity<S>,
    carol: Identity<S>,
}

/// How a handshake went: who got a session, and the error that stopped it.
#[derive(Debug, Default)]
struct Run {
    messages: Vec<Vec<u8>>,
    initiator: Option<Session>,
    responder: Option<Session>,
    error: Option<Error>,
}

impl<S: Suite> Parties<S> {
    fn new() -> Self {
        let [alice, bob, carol] = [1, 2, 3].map(|seed| Identity::generate(&mut rng(seed)));
        Self { alice, bob, carol }
    }

    fn start(&self, seed: u64) -> (Initiator<S>, Vec<u8>) {
        Initiator::start(&self.alice, self.bob.public(), CONTEXT, &mut rng(seed)).unwrap()
    }

    /// `who` answers, and knows all three parties.
    fn respond(
        &self,
        who: &Identity<S>,
        first: &[u8],
        seed: u64,
    ) -> Result<(Responder<S>, Vec<u8>), Error> {
        let all = [&self.alice, &self.bob, &self.carol].map(Identity::public);
        let look_up = |claimed: &_| {
            all.into_iter()
                .find(|peer| peer.fingerprint() == claimed)
                .cloned()
        };
        Responder::respond(who, look_up, CONTEXT, first, &mut rng(!seed))
    }

    /// Alice calls Bob. `tamper` gets each message and its number on the way.
    fn run(&self, seed: u64, tamper: impl Fn(usize, &mut Vec<u8>)) -> Run {
        let mut run = Run::default();
        let mut carry = |mut message: Vec<u8>| {
            tamper(run.messages.len() + 1, &mut message);
            run.messages.push(message.clone());
            message
        };
        let outcome = (|| {
            let (initiator, first) = self.start(seed);
            let (responder, second) = self.respond(&self.bob, &carry(first), seed)?;
            let (session, third) = initiator.finish(&carry(second))?;
            run.initiator = Some(session);
            run.responder = Some(responder.finish(&carry(third))?);
            Ok(())
        })();
        Run {
            error: outcome.err(),
            ..run
        }
    }

    /// The error when `change` is made to one message. Nobody who receives it gets a key.
    fn spoil(&self, number: usize, change: impl Fn(&mut Vec<u8>)) -> Error {
        let run = self.run(1, |at, message| {
            if at == number {
                change(message);
            }
        });
        assert!(run.responder.is_none());
        assert_eq!(run.initiator.is_some(), number == 3);
        run.error.unwrap()
    }
}

fn agrees<S: Suite>(sizes: [usize; 3]) {
    let parties = Parties::<S>::new();
    let [first, second] = [1, 2].map(|seed| {
        let run = parties.run(seed, |_, _| ());
        assert_eq!(run.messages.iter().map(Vec::len).collect::<Vec<_>>(), sizes);
        let (alices, bobs) = (run.initiator.unwrap(), run.responder.unwrap());
        assert_eq!(
            (alices.key(), alices.channel_binding()),
            (bobs.key(), bobs.channel_binding())
        );
        assert_eq!(alices.sending_key(), bobs.receiving_key());
        assert_eq!(alices.receiving_key(), bobs.sending_key());
        assert_eq!(alices.peer(), parties.bob.public().fingerprint());
        assert_eq!(bobs.peer(), parties.alice.public().fingerprint());
        assert_eq!(
            format!("{bobs:?}"),
            format!("Session {{ peer: {:?}, .. }}", bobs.peer())
        );
        alices
    });
    assert_eq!(message_sizes::<S>(), sizes);
    assert_ne!(first.key(), second.key());
    assert_ne!(first.key(), first.channel_binding());
    assert_ne!(first.channel_binding(), second.channel_binding());

    let prepare = |identity: &Identity<S>| {
        Identity::new(
            SecretKey::from_bytes(identity.secret_key().as_bytes())
                .unwrap()
                .into_prepared(),
        )
    };
    let prepared = Parties {
        alice: prepare(&parties.alice),
        bob: prepare(&parties.bob),
        ..parties
    };
    assert_eq!(
        prepared.run(1, |_, _| ()).responder.unwrap().key(),
        first.key()
    );
}

/// Changes the bytes at both ends of every field, both halves of the hybrids included.
fn notices_alterations<S: Suite>() {
    let parties = Parties::<S>::new();
    let hybrid = |size: usize| [size - 32, 32];
    let static_ciphertext = hybrid(S::Static::CIPHERTEXT_SIZE);
    let layouts = [
        [
            &[1, 1, S::NAME.len(), 32][..],
            &static_ciphertext,
            &hybrid(S::Ephemeral::PUBLIC_KEY_SIZE),
        ]
        .concat(),
        [
            &static_ciphertext[..],
            &hybrid(S::Ephemeral::CIPHERTEXT_SIZE),
            &[32],
        ]
        .concat(),
        vec![32],
    ];
    let mut changes = Vec::new();
    for (number, fields) in (1..).zip(layouts) {
        let mut start = 0;
        for (field, length) in fields.into_iter().enumerate() {
            changes.extend([
                (number, field, start, 0x01),
                (number, field, start + length - 1, 0x80),
            ]);
            start += length;
        }
        assert_eq!(start, message_sizes::<S>()[number - 1]);
    }
    for case in sweep(changes.len()) {
        let (number, field, at, mask) = changes[case];
        let error = parties.spoil(number, |message| message[at] ^= mask);
        let as_expected = match (number, field) {
            (1, 0) => matches!(error, Error::UnknownVersion(_)),
            (1, 1 | 2) => matches!(error, Error::WrongSuite { .. }),
            (1, 3) => matches!(error, Error::UnknownPeer(_)),
            _ => error == Error::AuthenticationFailed,
        };
        assert!(as_expected, "message {number}, byte {at}: {error}");
    }
}

fn refuses_wrong_lengths<S: Suite>() {
    let parties = Parties::<S>::new();
    for (message, expected) in (1..).zip(message_sizes::<S>()) {
        for actual in [0, 1, 5, expected - 1, expected + 1, 10 * expected] {
            let error = parties.spoil(message.into(), |bytes| bytes.resize(actual, 0));
            assert!(matches!(error, Error::Length { message: number, .. } if number == message));
            assert!(
                error
                    .to_string()
                    .ends_with(&format!("{expected} bytes, got {actual}"))
            );
        }
    }
}

fn notices_replays<S: Suite>() {
    let parties = Parties::<S>::new();
    let recorded = parties.run(2, |_, _| ()).messages;
    for (number, old) in (1..).zip(&recorded) {
        assert_eq!(
            parties.spoil(number, |message| message.clone_from(old)),
            Error::AuthenticationFailed
        );
    }
    // All of Alice's side is played to Bob again.
    let (responder, _) = parties.respond(&parties.bob, &recorded[0], 3).unwrap();
    assert_eq!(
        responder.finish(&recorded[2]).unwrap_err(),
        Error::AuthenticationFailed
    );
}

fn notices_reflections<S: Suite>() {
    let parties = Parties::<S>::new();
    let to_oneself = Initiator::start(&parties.alice, parties.alice.public(), CONTEXT, &mut rng(1));
    assert_eq!(to_oneself.unwrap_err(), Error::OwnIdentity);

    let (initiator, first) = parties.start(1);
    assert_eq!(
        parties.respond(&parties.alice, &first, 1).unwrap_err(),
        Error::OwnIdentity
    );
    assert!(matches!(
        initiator.finish(&first),
        Err(Error::Length { message: 2, .. })
    ));

    let (responder, second) = parties.respond(&parties.bob, &first, 1).unwrap();
    let own_tag = &second[second.len() - 32..];
    assert_eq!(
        responder.finish(own_tag).unwrap_err(),
        Error::AuthenticationFailed
    );
}

fn notices_wrong_peers<S: Suite>() {
    let parties = Parties::<S>::new();
    let (initiator, first) = parties.start(1);
    let unknown = Error::UnknownPeer(*parties.alice.public().fingerprint());
    for found in [None, Some(parties.carol.public().clone())] {
        let answer = Responder::respond(&parties.bob, |_| found, CONTEXT, &first, &mut rng(1));
        assert_eq!(answer.unwrap_err(), unknown);
    }

    // Carol answers in Bob's place.
    let (_, second) = parties.respond(&parties.carol, &first, 1).unwrap();
    assert_eq!(
        initiator.finish(&second).unwrap_err(),
        Error::AuthenticationFailed
    );

    // Alice claims to be Carol.
    let carol = parties.carol.public().fingerprint().as_bytes();
    let claim = |message: &mut Vec<u8>| message[2 + S::NAME.len()..][..32].copy_from_slice(carol);
    assert_eq!(parties.spoil(1, claim), Error::AuthenticationFailed);
}

fn binds_the_context<S: Suite>() {
    let Parties { alice, bob, .. } = Parties::<S>::new();
    let start = |context: &[u8]| Initiator::start(&alice, bob.public(), context, &mut rng(1));
    let (initiator, first) = start(&[0; 65535]).unwrap();
    let respond = |context: &[u8]| {
        Responder::respond(
            &bob,
            |_| Some(alice.public().clone()),
            context,
            &first,
            &mut rng(2),
        )
    };
    let (_, second) = respond(&[0; 65534]).unwrap();
    assert_eq!(
        initiator.finish(&second).unwrap_err(),
        Error::AuthenticationFailed
    );

    let too_long = Error::ContextTooLong {
        limit: 65535,
        actual: 65536,
    };
    assert_eq!(start(&[0; 65536]).unwrap_err(), too_long);
    assert_eq!(respond(&[0; 65536]).unwrap_err(), too_long);
}

macro_rules! suites {
    ($($module:ident: $suite:ident, $sizes:expr;)*) => {$(
        mod $module {
            use super::*;

            #[test]
            fn honest_parties_agree() {
                agrees::<$suite>($sizes);
            }

            suites!($suite: notices_alterations refuses_wrong_lengths notices_replays
                notices_reflections notices_wrong_peers binds_the_context);
        }
    )*};
    ($suite:ident: $($test:ident)*) => {$(
        #[test]
        fn $test() {
            super::$test::<$suite>();
        }
    )*};
}

suites! {
    frodo: X25519FrodoKem976Aes, [31550, 31632, 32];
    newhope: X25519NewHope1024, [4153, 4480, 32];
}

#[test]
fn another_suite_is_refused_by_name_and_the_name_stays_text() {
    let (_, mut first) = Parties::<X25519NewHope1024>::new().start(1);
    let frodo = Parties::<X25519FrodoKem976Aes>::new();
    let refusal = |first: &[u8]| frodo.respond(&frodo.bob, first, 1).unwrap_err().to_string();
    assert_eq!(
        refusal(&first),
        r#"the initiator uses the suite "FSXY-X25519-NewHope1024", not FSXY-X25519-FrodoKEM-976-AES"#
    );
    first[2..6].copy_from_slice(b"\x1b\n\"\xff");
    assert!(refusal(&first).contains(r#""\x1b\n\"\xff-X25519"#));
}

#[test]
fn a_malformed_ephemeral_key_is_refused() {
    let error = Parties::<X25519NewHope1024>::new()
        .spoil(1, |message| message[57 + 2240..][..2].fill(0xff));
    assert!(matches!(
        error,
        Error::Malformed(latkex_core::Error::CoefficientOutOfRange { .. })
    ));
}

/// A responder that reused its noise for two keys would give it away.
#[test]
fn a_stuck_generator_still_gives_each_message_its_own_coins() {
    let parties = Parties::<X25519NewHope1024>::new();
    let [first, second] = [1, 2].map(|seed| {
        parties
            .respond(&parties.bob, &parties.start(seed).1, 9)
            .unwrap()
            .1
    });
    // c_R goes to the same key both times, so it changes only with the coins.
    assert_ne!(first[..2240], second[..2240]);
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn no_changed_byte_goes_unnoticed(number in 1..=3usize, at: prop::sample::Index, mask in 1..=255u8) {
        Parties::<X25519NewHope1024>::new().spoil(number, |message| *at.get_mut(message) ^= mask);
    }
}
