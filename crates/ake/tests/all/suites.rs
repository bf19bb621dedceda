//! The FSXY and Peikert suites, run honestly and with every kind of interference.

use std::ops::RangeInclusive;
use std::sync::Arc;

use latkex_ake::research::*;
use latkex_ake::suites::*;
use latkex_ake::*;
use latkex_ring_lwe::NewHope1024Cpa;
use latkex_testkit::{cases, rng};
use proptest::prelude::*;
use rand::CryptoRng;

use crate::battery::Field::*;
use crate::battery::{Field, battery};
use crate::parties::{self, BOB, CONTEXT, Call, EVERYONE, HONEST};

/// An X25519 point, a tag, a fingerprint under a tag, a seed, or half of an FO message.
const SHORT: Field = Opaque(32);
const PROOF: &[Field] = &[SHORT, SHORT, Signature];

battery!(fsxy_frodo: FsxyX25519FrodoKem976Aes, [
    &[Claim, Opaque(15792), SHORT, Opaque(15632), SHORT],
    &[Opaque(15792), SHORT, Opaque(15744), SHORT, SHORT],
    &[SHORT],
]);
battery!(fsxy_mixed: FsxyX25519MlKem1024FrodoKem976Aes, [
    &[Claim, Opaque(1568), SHORT, Opaque(15632), SHORT],
    &[Opaque(1568), SHORT, Opaque(15792), SHORT, SHORT],
    &[SHORT],
]);
battery!(fsxy_ml_kem: FsxyX25519MlKem1024, [
    &[Claim, Opaque(1568), SHORT, Ring(1536), SHORT, SHORT],
    &[Opaque(1568), SHORT, Opaque(1568), SHORT, SHORT],
    &[SHORT],
]);
battery!(fsxy_level_5: FsxyP384FrodoKem1344Aes, [
    &[Claim, Opaque(21696), Ring(97), Opaque(21520), Ring(97)],
    &[Opaque(21696), Ring(97), Opaque(21696), Ring(97), SHORT],
    &[SHORT],
]);
battery!(fsxy_newhope: FsxyX25519NewHope1024, [
    &[Claim, Opaque(2208), SHORT, Ring(1792), SHORT, SHORT],
    &[Opaque(2208), SHORT, Opaque(2176), SHORT, SHORT],
    &[SHORT],
]);
battery!(fsxy_106: Fsxy106, [
    &[Claim, Opaque(1024), SHORT, SHORT, Ring(896), SHORT],
    &[Opaque(1024), SHORT, SHORT, Opaque(896), Opaque(128), SHORT],
    &[SHORT],
]);
battery!(fsxy_229: Fsxy229, [
    &[Claim, Opaque(2048), SHORT, SHORT, Ring(1792), SHORT],
    &[Opaque(2048), SHORT, SHORT, Opaque(1792), Opaque(256), SHORT],
    &[SHORT],
]);
battery!(peikert_ml_dsa: PeikertX25519NewHope1024MlDsa65, [
    &[SHORT, Ring(1792), SHORT, SHORT],
    &[Opaque(2176), SHORT, SHORT, SHORT, Signature],
    PROOF,
]);

battery!(peikert_106: Peikert106, [
    &[SHORT, Ring(896), SHORT],
    &[Opaque(896), Opaque(128), SHORT, SHORT, Signature],
    PROOF,
]);
battery!(peikert_192: Peikert192, [
    &[SHORT, Ring(1792), SHORT],
    &[Opaque(1792), Opaque(256), SHORT, SHORT, Signature],
    PROOF,
]);

/// The bits in all messages but the first one's header, at the least and the most.
fn bits<S: ConfirmingSuite>() -> RangeInclusive<usize> {
    let total = |end: fn(&RangeInclusive<usize>) -> &usize| {
        8 * (S::MESSAGE_SIZES.iter().map(end).sum::<usize>() - 2 - S::NAME.len())
    };
    total(RangeInclusive::start)..=total(RangeInclusive::end)
}

#[test]
fn fsxy_sends_what_bindels_table_9_counts() {
    // The initiator's fingerprint, the seed of the one-use key's a, and two tags.
    let framing = 4 * 256;
    assert_eq!(bits::<Fsxy106>(), 32768 + framing..=32768 + framing);
    assert_eq!(bits::<Fsxy229>(), 64512 + framing..=64512 + framing);
}

#[test]
fn peikert_sends_what_bindels_table_9_counts() {
    /// The table's total has two signatures of the size that the BLISS paper gives.
    fn check<S: ConfirmingSuite, G: SignatureScheme>(total: usize, both_signatures: usize) {
        // sid, the seed of a, and two fingerprints.
        let fixed = total - both_signatures + 4 * 256;
        let (least, most) = G::SIGNATURE_SIZES.into_inner();
        assert_eq!(bits::<S>(), fixed + 16 * least..=fixed + 16 * most);

        let sent = parties::of::<S>().run(HONEST).messages.concat().len();
        let signatures = 8 * (sent - 2 - S::NAME.len()) - fixed;
        assert!(signatures.abs_diff(both_signatures) < both_signatures / 40);
    }
    check::<Peikert106, latkex_bliss::BlissBI>(27341, 11469);
    check::<Peikert192, latkex_bliss::BlissBIV>(44544, 13312);
}

#[test]
fn another_suite_is_refused_by_name_and_the_name_stays_text() {
    let mut first = parties::of::<FsxyX25519NewHope1024>()
        .run(HONEST)
        .messages
        .remove(0);
    let frodo = parties::of::<FsxyX25519FrodoKem976Aes>();
    let refusal = |first: &[u8]| {
        let answer = frodo.respond(BOB, EVERYONE, CONTEXT, first, 1);
        answer.err().unwrap().to_string()
    };
    assert_eq!(
        refusal(&first),
        r#"the initiator uses the suite "FSXY-X25519-NewHope1024", not FSXY-X25519-FrodoKEM-976-AES"#
    );
    first[2..6].copy_from_slice(b"\x1b\n\"\xff");
    assert!(refusal(&first).contains(r#""\x1b\n\"\xff-X25519"#));
}

/// The same keys under two names, with the header rewritten on the way.
fn binds_the_name<A: ConfirmingSuite, B: ConfirmingSuite>() {
    let (ours, theirs) = (parties::of::<A>(), parties::of::<B>());
    let (initiator, mut first) = ours.start(parties::ALICE, BOB, CONTEXT, 1).unwrap();
    let (name, body) = first[2..].split_at_mut(B::NAME.len());
    name.copy_from_slice(B::NAME.as_bytes());
    if body.starts_with(ours.fingerprint(parties::ALICE).as_bytes()) {
        body[..32].copy_from_slice(theirs.fingerprint(parties::ALICE).as_bytes());
    }
    let (_, second) = theirs.respond(BOB, EVERYONE, CONTEXT, &first, 1).unwrap();
    assert_eq!(initiator(&second).unwrap_err(), Error::AuthenticationFailed);
}

#[test]
fn a_renamed_suite_does_not_agree() {
    enum OtherFsxy {}
    impl Suite for OtherFsxy {
        const NAME: &str = "FSXY-107";
        type Protocol = <Fsxy106 as Suite>::Protocol;
    }
    enum OtherPeikert {}
    impl Suite for OtherPeikert {
        const NAME: &str = "Peikert-X25519-NewHope1024-ML-DSA-66";
        type Protocol = <PeikertX25519NewHope1024MlDsa65 as Suite>::Protocol;
    }
    binds_the_name::<Fsxy106, OtherFsxy>();
    binds_the_name::<PeikertX25519NewHope1024MlDsa65, OtherPeikert>();
}

/// Knows its victim's public key and takes part in the exchange, so its tags are right, but signs
/// with a key of its own.
enum Impostor {}

impl SignatureScheme for Impostor {
    const SECRET_KEY_SIZE: usize = MlDsa65::SECRET_KEY_SIZE;
    const PUBLIC_KEY_SIZE: usize = MlDsa65::PUBLIC_KEY_SIZE;
    const SIGNATURE_SIZES: RangeInclusive<usize> = MlDsa65::SIGNATURE_SIZES;
    type SigningKey = <MlDsa65 as SignatureScheme>::SigningKey;
    type VerifyingKey = ();

    fn generate(seed: &[u8; 32], secret: &mut [u8]) {
        MlDsa65::generate(seed, secret);
    }

    fn read_secret(victims: &[u8]) -> Option<(Self::SigningKey, Vec<u8>)> {
        Some((
            MlDsa65::read_secret(&[7; 32])?.0,
            MlDsa65::read_secret(victims)?.1,
        ))
    }

    fn read_public(_: &[u8]) -> Option<()> {
        Some(())
    }

    fn sign<R: CryptoRng + ?Sized>(key: &Self::SigningKey, message: &[u8], rng: &mut R) -> Vec<u8> {
        MlDsa65::sign(key, message, rng)
    }

    fn verify(_: &(), _: &[u8], _: &[u8]) -> bool {
        true
    }
}

impl Suite for Impostor {
    const NAME: &str = PeikertX25519NewHope1024MlDsa65::NAME;
    type Protocol = Peikert<Self, X25519Hybrid<NewHope1024Cpa>>;
}

#[test]
fn peikert_refuses_a_good_tag_on_anothers_signature() {
    let honest = parties::of::<PeikertX25519NewHope1024MlDsa65>();
    let impostors = parties::of::<Impostor>();
    assert_eq!(impostors.fingerprint(BOB), honest.fingerprint(BOB));

    let (initiator, first) = honest.start(parties::ALICE, BOB, CONTEXT, 1).unwrap();
    let (_, second) = impostors
        .respond(BOB, EVERYONE, CONTEXT, &first, 1)
        .unwrap();
    assert_eq!(initiator(&second).unwrap_err(), Error::AuthenticationFailed);

    let (initiator, first) = impostors.start(parties::ALICE, BOB, CONTEXT, 1).unwrap();
    let (responder, second) = honest.respond(BOB, EVERYONE, CONTEXT, &first, 1).unwrap();
    let (_, third) = initiator(&second).unwrap();
    assert_eq!(responder(&third).unwrap_err(), Error::AuthenticationFailed);
}

#[test]
fn a_malformed_ephemeral_key_is_refused() {
    let spoil = |message: &mut Vec<u8>| message[57 + 2240..][..2].fill(0xff);
    let error = parties::of::<FsxyX25519NewHope1024>().spoil(1, &spoil);
    assert!(matches!(
        error,
        Error::Malformed(KeyError::CoefficientOutOfRange { .. })
    ));
}

/// A responder that reused its noise for two keys would give it away.
#[test]
fn a_stuck_generator_still_gives_each_message_its_own_coins() {
    let parties = parties::of::<FsxyX25519NewHope1024>();
    let [first, second] = [1, 2].map(|seed| {
        let first = &parties.run(Call { seed, ..HONEST }).messages[0];
        parties.respond(BOB, EVERYONE, CONTEXT, first, 9).unwrap().1
    });
    // c_R goes to the same key both times, so it changes only with the coins.
    assert_ne!(first[..2240], second[..2240]);
}

/// Whoever learns what the generator gave still lacks the static key that went into the coins.
#[test]
fn the_same_randomness_gives_another_party_other_coins() {
    for parties in [
        parties::of::<Fsxy106>(),
        parties::of::<PeikertX25519NewHope1024MlDsa65>(),
    ] {
        let [alices, carols] = [parties::ALICE, parties::CAROL]
            .map(|who| parties.start(who, BOB, CONTEXT, 1).unwrap().1);
        assert_ne!(alices.last_chunk::<32>(), carols.last_chunk());
    }
}

#[test]
fn every_kind_of_list_finds_its_members_only() {
    let [alice, bob, carol] = [1, 2, 3].map(|seed| {
        Identity::<Fsxy106>::generate(&mut rng(seed))
            .public()
            .clone()
    });
    let array = [bob, alice.clone()];
    let (vector, shared) = (array.to_vec(), Arc::<[_]>::from(array.clone()));
    let lists: [&mut dyn Peers<Fsxy106>; 5] = [
        &mut &alice,
        &mut &array,
        &mut &array[..],
        &mut &vector,
        &mut shared.clone(),
    ];
    for peers in lists {
        assert_eq!(peers.look_up(alice.fingerprint()).as_ref(), Some(&alice));
        assert_eq!(peers.look_up(carol.fingerprint()), None);
    }
}

#[test]
fn a_signing_identity_of_the_wrong_length_is_refused() {
    type Ours = PeikertX25519NewHope1024MlDsa65;
    assert_eq!(
        Identity::<Ours>::from_bytes(&[0; 33])
            .unwrap_err()
            .to_string(),
        format!("{} secret key must be 32 bytes, got 33", Ours::NAME)
    );
    assert_eq!(
        PublicIdentity::<Ours>::from_bytes(&[])
            .unwrap_err()
            .to_string(),
        format!("{} public key must be 1952 bytes, got 0", Ours::NAME)
    );
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn no_changed_byte_goes_unnoticed(number in 1..=3usize, at: prop::sample::Index, mask in 1..=255u8) {
        for parties in [parties::of::<FsxyX25519NewHope1024>(), parties::of::<PeikertX25519NewHope1024MlDsa65>()] {
            parties.spoil(number, &|message| *at.get_mut(message) ^= mask);
        }
    }
}
