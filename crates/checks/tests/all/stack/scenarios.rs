//! Each operation on secrets, as a step of its own.

use std::io::Read;

use latkex_ake::channel::records;
use latkex_ake::keyfile::{Key, KeyFile};
use latkex_ake::research::one_pass;
use latkex_ake::{Identity, Initiator, Responder, Session};
use latkex_bliss::signature::{RandomizedSigner, Signer};
use latkex_checks::types::*;
use latkex_testkit::shake256;
use rand::Rng;

use super::probe::{Probe, Scenario, Tape};
use crate::exercise::kems::OurA;

pub fn one_use<K: Kem>(probe: &mut Probe) {
    exchange(probe, EphemeralSecret::<K>::generate);
}

fn exchange<K: Kem>(
    probe: &mut Probe,
    generate: impl FnOnce(&mut Tape) -> (EphemeralSecret<K>, PublicKey<K>),
) {
    let (secret, public) = probe.step("generate", generate);
    let (ciphertext, _) = probe.step("encapsulate", |rng| public.encapsulate(rng));
    probe.step("decapsulate", |_| secret.decapsulate(&ciphertext).unwrap());
}

pub fn reusable<K: CcaKem>(probe: &mut Probe) {
    one_use::<K>(probe);
    let key = probe.step("generate to keep", SecretKey::<K>::generate);
    let key = store(probe, &key).into_prepared();
    let (mut sent, _) = probe.step("encapsulate, prepared", |rng| {
        key.public_key().encapsulate(rng)
    });
    sent[0] ^= 1;
    probe.step("reject, prepared", |_| key.decapsulate(&sent).unwrap());
    let batch = probe.step("encapsulate a batch", |rng| {
        PublicKey::encapsulate_batch([key.public_key(); 2], rng)
    });
    probe.step("decapsulate a batch", |_| {
        key.decapsulate_batch(&[&batch[0].0, &sent])
    });
}

fn store<K: Key>(probe: &mut Probe, key: &K) -> K {
    let file = probe.step("make a file", |_| KeyFile::from_key(key));
    let der = probe.step("write DER", |_| file.to_der());
    let pem = probe.step("write PEM", |_| file.to_pem());
    probe.step("parse DER", |_| KeyFile::parse(&der).unwrap());
    let file = probe.step("parse PEM", |_| KeyFile::parse(pem.as_bytes()).unwrap());
    probe.step("load", |_| file.to_key().unwrap())
}

pub fn bliss<P: ParameterSet>(probe: &mut Probe) {
    let key = probe.step("generate", latkex_bliss::SigningKey::<P>::generate);
    let key = store(probe, &key);
    probe.step("sign", |_| key.sign(b"text"));
    probe.step("sign at random", |rng| key.sign_with_rng(rng, b"text"));
}

pub fn ml_dsa(probe: &mut Probe) {
    let key = probe.step("generate", latkex_ml_dsa::SigningKey::generate);
    // tr, the public key's hash.
    probe.publish(&shake256(&[key.as_ref().as_bytes()], 64));
    let key = store(probe, &key);
    probe.step("sign", |_| key.sign(b"text"));
    probe.step("sign at random", |rng| key.sign_with_rng(rng, b"text"));
}

/// One identity that has been stored and prepared, and one that is fresh.
fn identities<S: Suite>(probe: &mut Probe) -> [Identity<S>; 2] {
    let [alice, bob] = [(); 2].map(|()| probe.step("generate", Identity::<S>::generate));
    for identity in [&alice, &bob] {
        probe.publish(identity.public().fingerprint().as_bytes());
    }
    let alice = store(probe, &alice);
    [probe.step("prepare", |_| alice.into_prepared()), bob]
}

fn sessions<S: ConfirmingSuite>(probe: &mut Probe) -> [Session; 2] {
    let [alice, bob] = &identities::<S>(probe);
    let (initiator, first) = probe.step("start", |rng| {
        Initiator::start(alice, bob.public(), b"", rng).unwrap()
    });
    let (responder, second) = probe.step("respond", |rng| {
        Responder::respond(bob, alice.public(), b"", &first, rng).unwrap()
    });
    let (alices, third) = probe.step("conclude", |_| initiator.finish(&second).unwrap());
    let bobs = probe.step("accept", |_| responder.finish(&third).unwrap());
    probe.publish(bobs.channel_binding());
    [alices, bobs]
}

pub fn confirming<S: ConfirmingSuite>(probe: &mut Probe) {
    sessions::<S>(probe);
}

pub fn one_pass<S: OnePassSuite>(probe: &mut Probe) {
    let [alice, bob] = &identities::<S>(probe);
    let (_, message) = probe.step("send", |rng| {
        one_pass::send(alice, bob.public(), b"", rng).unwrap()
    });
    probe.step("receive", |rng| {
        one_pass::receive(bob, alice.public(), b"", &message, rng).unwrap()
    });
}

/// Short and long records take different paths through the ciphers.
fn records(probe: &mut Probe) {
    let sessions = sessions::<FsxyX25519NewHope1024>(probe);
    let [(mut sealer, _), (_, mut opener)] =
        sessions.map(|session| probe.step("derive keys", |_| records::split(session)));
    for length in [17, 2000] {
        let mut data = vec![0; length];
        probe.rng.fill_bytes(&mut data);
        probe.step("seal", |_| sealer.write(&data).unwrap());
        probe.publish(sealer.pending().unwrap());
        while let count @ 1.. = sealer.pending().unwrap().read(opener.space()).unwrap() {
            sealer.sent(count);
            opener.received(count);
        }
        let read = probe.step("open", |_| opener.read(&mut data));
        assert_eq!(read, Ok(Some(length)));
    }
    probe.step("close", |_| sealer.close().unwrap());
    probe.publish(sealer.pending().unwrap());
}

const LEAN: FrodoParameters = FrodoParameters {
    n: 592,
    q: 4096,
    variance: 1.0,
    weights: &[1570, 990, 248, 24, 1],
    bits_per_entry: 2,
    n_bar: 10,
    m_bar: 4,
};

/// What the catalogue does not list.
pub const OTHERS: [(&str, Scenario); 8] = [
    ("records", records),
    ("a fixed a", one_use::<WithFixedA<OurA>>),
    ("a variant of NewHope", one_use::<NewHopeVariant<1024, 24>>),
    (
        "a variant of Frodo",
        one_use::<FrodoVariant<FrodoChallenge, 16, 4, 1>>,
    ),
    ("NewHope's cached a", |probe| {
        let cached = latkex_ring_lwe::CachedA::<NewHope1024Cpa>::generate(&mut probe.rng);
        exchange(probe, |rng| cached.key_pair(rng));
    }),
    ("Frodo's cached A", |probe| {
        let cached = latkex_lwe_frodo::CachedA::<FrodoChallenge>::generate(&mut probe.rng);
        exchange(probe, |rng| cached.key_pair(rng));
    }),
    ("a Frodo set from a file", |probe| {
        from_file(probe, RuntimeFrodo::new("lean", &LEAN))
    }),
    ("a FrodoKEM set from a file", |probe| {
        let square = FrodoParameters {
            n_bar: 8,
            m_bar: 8,
            ..LEAN
        };
        from_file(
            probe,
            RuntimeFrodo::frodokem("lean", &square, Generator::Shake),
        );
    }),
];

fn from_file(probe: &mut Probe, set: Result<RuntimeFrodo, &str>) {
    let set = set.unwrap();
    let (secret, public) = probe.step("generate", |rng| set.generate(rng));
    let (reply, _) = probe.step("encapsulate", |rng| set.encapsulate(&public, rng).unwrap());
    probe.step("decapsulate", |_| set.decapsulate(&secret, &reply).unwrap());
}
