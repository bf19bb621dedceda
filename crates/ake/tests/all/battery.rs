//! What every suite that confirms its keys must withstand. [`battery!`] runs it all on one suite.

use latkex_ake::Error::{self, AuthenticationFailed};
use latkex_testkit::sweep;

use crate::parties::*;

/// A part of a message.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    /// The initiator's fingerprint, which the responder looks up before it checks anything.
    Claim,
    /// Bytes in which any change shows only as a failure to authenticate.
    Opaque(usize),
    /// Coefficients or a point, which a change may also put out of range.
    Ring(usize),
    /// The rest of the message.
    Signature,
}

/// The fields of each message, after the first one's header.
pub type Layout<'a> = [&'a [Field]; 3];

/// `battery!(module: Suite, layout)` makes a module of tests.
macro_rules! battery {
    ($module:ident: $suite:ty, $layout:expr) => {
        mod $module {
            use super::*;

            #[test]
            fn notices_alterations() {
                $crate::battery::notices_alterations(&*$crate::parties::of::<$suite>(), $layout);
            }

            battery!(@ $suite: agrees refuses_wrong_lengths notices_replays notices_reflections
                notices_wrong_peers notices_a_swapped_identity binds_the_context);
        }
    };
    (@ $suite:ty: $($test:ident)*) => {$(
        #[test]
        fn $test() {
            $crate::battery::$test(&*$crate::parties::of::<$suite>());
        }
    )*};
}

pub(crate) use battery;

pub fn agrees(parties: &dyn Parties) {
    let [first, second] = [1, 2].map(|seed| {
        let run = parties.run(Call { seed, ..HONEST });
        let (alices, bobs) = (run.initiator.unwrap(), run.responder.unwrap());
        assert_eq!(
            (alices.key(), alices.channel_binding()),
            (bobs.key(), bobs.channel_binding())
        );
        assert_eq!(alices.sending_key(), bobs.receiving_key());
        assert_eq!(alices.receiving_key(), bobs.sending_key());
        assert_eq!(*alices.peer(), parties.fingerprint(BOB));
        assert_eq!(*bobs.peer(), parties.fingerprint(ALICE));
        assert_eq!(
            format!("{bobs:?}"),
            format!("Session {{ peer: {:?}, .. }}", bobs.peer())
        );
        alices
    });
    assert_ne!(first.key(), second.key());
    assert_ne!(first.key(), first.channel_binding());
    assert_ne!(first.channel_binding(), second.channel_binding());

    let again = parties.reloaded().run(HONEST);
    assert_eq!(again.responder.unwrap().key(), first.key());
}

/// Changes the bytes at both ends of every field. The layout must account for every byte.
pub fn notices_alterations(parties: &dyn Parties, layout: Layout) {
    let header = 2 + parties.name().len();
    let flip = |number, at: usize, mask| parties.spoil(number, &|message| message[at] ^= mask);
    assert_eq!(flip(1, 0, 0x80), Error::UnknownVersion(0x81));
    for at in [1, 2, header - 1] {
        assert!(matches!(flip(1, at, 1), Error::WrongSuite { .. }));
    }

    let mut changes = Vec::new();
    for ((number, fields), message) in (1..).zip(layout).zip(parties.run(HONEST).messages) {
        let mut end = if number == 1 { header } else { 0 };
        for &field in fields {
            let start = end;
            end = match field {
                Field::Claim => start + 32,
                Field::Opaque(length) | Field::Ring(length) => start + length,
                Field::Signature => message.len(),
            };
            changes.extend([(number, field, start, 0x01), (number, field, end - 1, 0x80)]);
        }
        assert_eq!(end, message.len());
    }
    for case in sweep(changes.len()) {
        let (number, field, at, mask) = changes[case];
        let error = flip(number, at, mask);
        let as_expected = match (field, &error) {
            (Field::Claim, _) => matches!(error, Error::UnknownPeer(_)),
            (Field::Ring(_), Error::Malformed(_)) => true,
            _ => error == AuthenticationFailed,
        };
        assert!(as_expected, "message {number}, byte {at}: {error}");
    }
}

pub fn refuses_wrong_lengths(parties: &dyn Parties) {
    for (number, sizes) in (1..).zip(parties.message_sizes()) {
        let (least, most) = (*sizes.start(), *sizes.end());
        let expected = match least == most {
            true => format!("{most}"),
            false => format!("{least} to {most}"),
        };
        for actual in [0, 1, 5, least - 1, most + 1, 10 * most] {
            assert_eq!(
                parties
                    .spoil(number, &|bytes| bytes.resize(actual, 0))
                    .to_string(),
                format!("handshake message {number} must be {expected} bytes, got {actual}")
            );
        }
        if least < most {
            let shortened = parties.spoil(number, &|bytes| bytes.truncate(bytes.len() - 1));
            assert_eq!(shortened, AuthenticationFailed);
            assert_eq!(
                parties.spoil(number, &|bytes| bytes.push(0)),
                AuthenticationFailed
            );
        }
    }
}

pub fn notices_replays(parties: &dyn Parties) {
    let recorded = parties.run(Call { seed: 2, ..HONEST }).messages;
    for (number, old) in (1..).zip(&recorded) {
        let error = parties.spoil(number, &|message| message.clone_from(old));
        assert_eq!(error, AuthenticationFailed);
    }
    // All of Alice's side is played to Bob again.
    let (responder, _) = parties
        .respond(BOB, EVERYONE, CONTEXT, &recorded[0], 3)
        .unwrap();
    assert_eq!(responder(&recorded[2]).unwrap_err(), AuthenticationFailed);
}

pub fn notices_reflections(parties: &dyn Parties) {
    let to_oneself = parties.start(ALICE, ALICE, CONTEXT, 1);
    assert_eq!(to_oneself.err(), Some(Error::OwnIdentity));

    // Alice is made to answer her own call. She sees that at once if message 1 names her.
    let run = parties.run(Call {
        answered_by: ALICE,
        ..HONEST
    });
    let named = position(&run.messages[0], parties.fingerprint(ALICE).as_bytes()).is_some();
    let expected = if named {
        Error::OwnIdentity
    } else {
        AuthenticationFailed
    };
    assert_eq!((run.error, run.initiator.is_none()), (Some(expected), true));

    // Each gets back what it sent: message 1, or the end of message 2 that looks like message 3.
    let honest = parties.run(HONEST).messages;
    let error = parties.spoil(2, &|message| message.clone_from(&honest[0]));
    assert!(matches!(
        error,
        Error::Length { message: 2, .. } | AuthenticationFailed
    ));
    let [_, second, third] = parties.message_sizes();
    let own_proof = &honest[1][second.end() - third.end()..];
    let error = parties.spoil(3, &|message| own_proof.clone_into(message));
    assert_eq!(error, AuthenticationFailed);
}

pub fn notices_wrong_peers(parties: &dyn Parties) {
    // Bob does not know Alice, or his look-up gives Carol for her.
    for found in [None, Some(CAROL)] {
        let known = [found, None, Some(CAROL)];
        let run = parties.run(Call { known, ..HONEST });
        assert_eq!(
            run.error,
            Some(Error::UnknownPeer(parties.fingerprint(ALICE)))
        );
    }

    let run = parties.run(Call {
        answered_by: CAROL,
        ..HONEST
    });
    assert_eq!(
        (run.error, run.initiator.is_none()),
        (Some(AuthenticationFailed), true)
    );
}

/// Alice's name, which travels in the clear, is replaced by Carol's.
pub fn notices_a_swapped_identity(parties: &dyn Parties) {
    let (alice, carol) = (parties.fingerprint(ALICE), parties.fingerprint(CAROL));
    let messages = parties.run(HONEST).messages;
    let (number, at) = (1..)
        .zip(&messages)
        .find_map(|(number, message)| Some((number, position(message, alice.as_bytes())?)))
        .unwrap();
    let swap = |message: &mut Vec<u8>| message[at..][..32].copy_from_slice(carol.as_bytes());
    assert_eq!(parties.spoil(number, &swap), AuthenticationFailed);
}

pub fn binds_the_context(parties: &dyn Parties) {
    let error = |lengths: [usize; 2]| {
        let contexts = lengths.map(|length| &[0; 65536][..length]);
        let run = parties.run(Call { contexts, ..HONEST });
        assert_eq!(run.initiator.is_some(), run.error.is_none());
        run.error
    };
    assert_eq!(error([65535, 65535]), None);
    assert_eq!(error([65535, 65534]), Some(AuthenticationFailed));
    for lengths in [[65536, 0], [0, 65536]] {
        assert!(matches!(
            error(lengths),
            Some(Error::ContextTooLong {
                limit: 65535,
                actual: 65536,
                ..
            })
        ));
    }
}

fn position(message: &[u8], part: &[u8]) -> Option<usize> {
    message
        .windows(part.len())
        .position(|window| window == part)
}
