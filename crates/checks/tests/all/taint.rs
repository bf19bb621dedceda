//! No secret steers a branch or an address. All randomness and every stored key is marked secret,
//! and Valgrind follows it from there. `.ci/constant-time` runs this.

use std::collections::VecDeque;
use std::hint::black_box;
use std::io::{self, Read, Write};

use latkex_ake::channel::opening::{Server, Step};
use latkex_ake::channel::records;
use latkex_ake::keys::{KeyRing, PeerKey};
use latkex_ake::research::*;
use latkex_ake::suites::*;
use latkex_ake::{
    ConfirmingSuite, Error, Identity, Initiator, MlDsa65, MlKem1024, P384Hybrid, Responder,
    SignatureScheme, X25519Hybrid,
};
use latkex_bliss::signature::{RandomizedSigner, Verifier};
use latkex_bliss::{BlissBI, ParameterSet, SigningKey};
use latkex_checks::each;
use latkex_core::{CcaKem, hazmat};
use latkex_lwe_frodo::research::{FrodoChallenge, FrodoParameters, RuntimeFrodo};
use latkex_lwe_frodo::*;
use latkex_ring_lwe::research::*;
use latkex_ring_lwe::*;
use latkex_simd::taint::{classify, declassify, reports};
use latkex_testkit::{on_each_backend, rng};
use rand::CryptoRng;

use crate::freed::UNDEFINED;
use crate::watched::{Watched, Watcher};

type SecretRng = Watched<Classifier>;

struct Classifier;

impl Watcher for Classifier {
    fn see(&mut self, bytes: &mut [u8]) {
        classify(bytes);
    }
}

fn secret_rng() -> SecretRng {
    Watched(rng(1), Classifier)
}

fn assert_silent(name: &str, operations: &dyn Fn(&mut SecretRng)) {
    on_each_backend(|backend| {
        let before = reports();
        operations(&mut secret_rng());
        assert_eq!(reports(), before, "{name} leaks on {backend}");
    });
}

fn secret_copy(bytes: &[u8]) -> Vec<u8> {
    let mut copy = bytes.to_vec();
    classify(&mut copy[..]);
    copy
}

/// What goes on the wire is public. The copy has one bit changed at `at`, if that is given.
fn sent(message: &[u8], at: Option<usize>) -> Vec<u8> {
    let mut copy = message.to_vec();
    declassify(&copy[..]);
    if let Some(at) = at {
        copy[at] ^= 1;
    }
    copy
}

#[test]
#[ignore = "needs Valgrind"]
fn a_planted_branch_and_look_up_on_a_shared_secret_are_seen() {
    on_each_backend(|backend| {
        let (secret, public) = EphemeralSecret::<NewHope512Cpa>::generate(&mut secret_rng());
        let shared = secret.decapsulate(&public.encapsulate(&mut rng(2)).0);
        let byte = shared.unwrap().as_bytes()[0];
        let before = reports();
        if byte & 1 == 1 {
            black_box(0);
        }
        let between = reports();
        black_box(black_box(&[0u8; 256])[usize::from(byte)]);
        assert!(before < between && between < reports(), "on {backend}");
    });
}

/// For `.ci/divisions` to find, as Valgrind takes no notice.
#[inline(never)]
fn latkex_planted_division(secret: u32, modulus: u32) -> u32 {
    secret % modulus
}

#[inline(never)]
fn latkex_planted_wide_division(secret: u128, modulus: u128) -> u128 {
    secret % modulus
}

#[test]
fn the_planted_divisions_are_in_the_program() {
    assert_eq!(latkex_planted_wide_division(black_box(7), black_box(4)), 3);
    assert_eq!(latkex_planted_division(black_box(7), black_box(4)), 3);
}

fn kem<K: Kem>() {
    assert_silent(K::NAME, &|rng| {
        let (secret, public) = EphemeralSecret::<K>::generate(rng);
        let (ciphertext, shared) = public.encapsulate(rng);
        assert!(hazmat::decapsulate(&secret, &ciphertext).unwrap() == shared);
        black_box(secret.decapsulate(&sent(&ciphertext, Some(0))).unwrap());
    });
}

fn reusable<K: CcaKem>() {
    assert_silent(K::NAME, &|rng| {
        let stored = secret_copy(SecretKey::<K>::generate(rng).as_bytes());
        let secret = SecretKey::<K>::from_bytes(&stored).unwrap().into_prepared();
        let (ciphertext, shared) = secret.public_key().encapsulate(rng);
        assert!(secret.decapsulate(&ciphertext).unwrap() == shared);
        assert!(secret.decapsulate(&sent(&ciphertext, Some(0))).unwrap() != shared);

        let batch = PublicKey::encapsulate_batch([secret.public_key(); 2], rng);
        let opened =
            secret.decapsulate_batch(&[sent(&batch[0].0, None), sent(&batch[1].0, Some(0))]);
        assert!(opened[0].as_ref() == Ok(&batch[0].1) && opened[1].as_ref() != Ok(&batch[1].1));
    });
}

/// FrodoKEM's sets share all their code and are slow here, so three stand for the twelve.
fn is_left_out(name: &str) -> bool {
    let sample = [
        FrodoKem640Shake::NAME,
        EFrodoKem976Aes::NAME,
        FrodoKem1344Aes::NAME,
    ];
    name.contains("FrodoKEM") && !sample.contains(&name)
}

#[test]
#[ignore = "needs Valgrind"]
fn kems() {
    for (name, check) in each!(fn(); one_use<K> => kem::<K>, reusable<K> => reusable::<K>) {
        if !is_left_out(name) {
            check();
        }
    }
    kem::<FrodoVariant<FrodoParanoid, 8, 8, 1>>();
    kem::<WithFixedA<crate::exercise::kems::OurA>>();
    kem::<NewHopeVariant<512, 21>>();
}

/// A set that is a type runs the same code.
#[test]
#[ignore = "needs Valgrind"]
fn a_frodo_set_from_a_file() {
    let parameters = FrodoParameters {
        n: 104,
        q: 8192,
        variance: 1.25,
        weights: &[88, 61, 20, 3],
        bits_per_entry: 3,
        n_bar: 12,
        m_bar: 6,
    };
    let square = FrodoParameters {
        n_bar: 8,
        m_bar: 8,
        ..parameters
    };
    let kem = RuntimeFrodo::frodokem(
        "a KEM",
        &square,
        latkex_lwe_frodo::research::Generator::Shake,
    );
    for set in [RuntimeFrodo::new("a set", &parameters), kem].map(Result::unwrap) {
        assert_silent(set.name(), &|rng| {
            let (secret, public) = set.generate(rng);
            let (reply, _) = set.encapsulate(&public, rng).unwrap();
            black_box(set.decapsulate(&secret, &reply).unwrap());
        });
    }
}

#[test]
#[ignore = "needs Valgrind"]
fn signatures() {
    fn bliss<P: ParameterSet>() {
        assert_silent(P::NAME, &|rng| {
            let generated = SigningKey::<P>::generate(rng);
            let key = SigningKey::<P>::from_der(generated.as_der()).unwrap();
            for _ in 0..4 {
                let signature = key.sign_with_rng(rng, b"message");
                key.as_ref().verify(b"message", &signature).unwrap();
            }
        });
    }
    fn ml_dsa() {
        assert_silent(latkex_ml_dsa::NAME, &|rng| {
            let key = latkex_ml_dsa::SigningKey::generate(rng);
            black_box(key.to_expanded());
            let signature = key.sign_with_rng(rng, b"message");
            key.as_ref().verify(b"message", &signature).unwrap();
        });
    }
    each!((); bliss<P> => bliss::<P>(), ml_dsa => ml_dsa());
}

fn handshake<S: ConfirmingSuite>() {
    assert_silent(S::NAME, &|rng| {
        let bob = Identity::<S>::generate(rng);
        let alice = Identity::from_bytes(Identity::<S>::generate(rng).as_bytes()).unwrap();
        let mut run = |spoil_second, spoil_third| {
            let (initiator, first) = Initiator::start(&alice, bob.public(), b"", rng)?;
            let (responder, second) =
                Responder::respond(&bob, alice.public(), b"", &sent(&first, None), rng)?;
            let (_, third) = initiator.finish(&sent(&second, spoil_second))?;
            responder.finish(&sent(&third, spoil_third)).map(drop)
        };
        assert_eq!(run(None, None), Ok(()));
        assert_eq!(run(Some(0), None), Err(Error::AuthenticationFailed));
        assert_eq!(run(None, Some(0)), Err(Error::AuthenticationFailed));
    });
}

#[test]
#[ignore = "needs Valgrind"]
fn handshakes() {
    each!((); confirming<S> => handshake::<S>(), one_pass<S> => one_message::<S>());
}

/// Which identity a client asked for stays secret until it has proved its own.
#[test]
#[ignore = "needs Valgrind"]
fn the_choice_among_identities() {
    /// Gives the server one message, and then would block.
    struct Link(VecDeque<u8>, Vec<u8>);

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

    /// Runs the server until it needs another message or is open, and gives what it has sent.
    fn feed(
        mut step: Step,
        message: &[u8],
        peer: &PeerKey,
        rng: &mut SecretRng,
    ) -> Option<(Step, Vec<u8>)> {
        let framed = [&(message.len() as u32).to_be_bytes(), message].concat();
        let mut link = Link(sent(&framed, None).into(), Vec::new());
        loop {
            step = match step {
                Step::Transfer(mut step) => match step.run(&mut link) {
                    Err(_) if !link.1.is_empty() => return Some((Step::Transfer(step), link.1)),
                    outcome => outcome.ok()?,
                },
                Step::LookUp(step) => step.answer(Some(peer.clone())).ok()?,
                Step::Compute(step) => step.run_with(rng).ok()?,
                open => return Some((open, link.1)),
            }
        }
    }

    fn check<S: ConfirmingSuite>() {
        assert_silent(S::NAME, &|rng| {
            let [client, outsider, own @ ..] = [(); 4].map(|()| Identity::<S>::generate(rng));
            let keys = KeyRing::from(own[0].clone()).with(own[1].clone()).unwrap();
            let (server, known) = (Server::new(keys, b"").unwrap(), client.public().into());
            for wanted in [&own[0], &own[1], &outsider].map(Identity::public) {
                let (initiator, first) = Initiator::start(&client, wanted, b"", rng).unwrap();
                let (step, second) = feed(server.start(), &first, &known, rng).unwrap();
                let concluded = initiator.finish(&sent(&second[4..], None));
                let third = concluded.map_or(vec![0; 32], |(_, third)| third);
                let reached = match feed(step, &third, &known, rng) {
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

fn one_message<S: one_pass::OnePassSuite>() {
    assert_silent(S::NAME, &|rng| {
        let [alice, bob] = [(); 2].map(|()| Identity::<S>::generate(rng));
        let (_, message) = one_pass::send(&alice, bob.public(), b"", rng).unwrap();
        one_pass::receive(&bob, alice.public(), b"", &sent(&message, None), rng).unwrap();
    });
}

/// How many freed bytes owe something to the generator. Padding is undefined with any generator.
fn secret_bytes_freed(operations: fn(&mut dyn CryptoRng)) -> usize {
    let count = |rng: &mut dyn CryptoRng| {
        UNDEFINED.set(Some(0));
        operations(rng);
        UNDEFINED.take().unwrap()
    };
    count(&mut secret_rng()).abs_diff(count(&mut rng(1)))
}

#[test]
#[ignore = "needs Valgrind"]
fn nothing_computed_from_a_secret_is_freed() {
    fn exchange<K: Kem>(rng: &mut dyn CryptoRng) {
        let (secret, public) = EphemeralSecret::<K>::generate(rng);
        black_box(secret.decapsulate(&public.encapsulate(rng).0).unwrap());
    }
    fn sign<G: SignatureScheme>(rng: &mut dyn CryptoRng) {
        let (mut seed, mut secret) = (
            [0; 32],
            zeroize::Zeroizing::new(vec![0; G::SECRET_KEY_SIZE]),
        );
        rng.fill_bytes(&mut seed);
        G::generate(&seed, &mut secret);
        black_box(G::sign(&G::read_secret(&secret).unwrap().0, b"text", rng));
    }
    fn prepared<K: CcaKem>(rng: &mut dyn CryptoRng) {
        let generated = SecretKey::<K>::generate(rng);
        let secret = SecretKey::<K>::from_bytes(generated.as_bytes());
        let secret = secret.unwrap().into_prepared();
        let (ciphertext, _) = secret.public_key().encapsulate(rng);
        black_box(secret.decapsulate(&sent(&ciphertext, Some(0))).unwrap());
        let batch = PublicKey::encapsulate_batch([secret.public_key(); 2], rng);
        black_box(secret.decapsulate_batch(&[&batch[0].0[..], &[], &batch[1].0]));
    }
    fn agree<S: ConfirmingSuite>(rng: &mut dyn CryptoRng) {
        let [alice, bob] = &[(); 2].map(|()| Identity::<S>::generate(rng));
        let (initiator, first) = Initiator::start(alice, bob.public(), b"", rng).unwrap();
        let first = published(first);
        let (responder, second) =
            Responder::respond(bob, alice.public(), b"", &first, rng).unwrap();
        let (session, third) = initiator.finish(&published(second)).unwrap();
        black_box(responder.finish(&published(third)).unwrap());
        black_box(records::split(session));
    }
    fn send(rng: &mut dyn CryptoRng) {
        let [alice, bob] = &[(); 2].map(|()| Identity::<OnePassZzdsd81>::generate(rng));
        let message = published(one_pass::send(alice, bob.public(), b"", rng).unwrap().1);
        black_box(one_pass::receive(bob, alice.public(), b"", &message, rng).unwrap());
    }
    fn published(message: Vec<u8>) -> Vec<u8> {
        declassify(&message[..]);
        message
    }
    let planted = |rng: &mut dyn CryptoRng| drop(black_box(Box::new(!rng.next_u64())));
    assert_eq!(secret_bytes_freed(planted), 8);

    let operations = [
        exchange::<FrodoKem640Aes>,
        exchange::<FrodoChallenge>,
        exchange::<NewHopeUsenix>,
        exchange::<X25519Hybrid<NewHope1024Cca>>,
        exchange::<P384Hybrid<NewHope512Cpa>>,
        exchange::<JarJarFo>,
        exchange::<Bcns>,
        exchange::<Dxl76>,
        exchange::<Lpr100>,
        exchange::<Singh256>,
        sign::<BlissBI>,
        sign::<MlDsa65>,
        prepared::<FrodoKem640Shake>,
        prepared::<NewHope512Cca>,
        agree::<FsxyX25519NewHope1024>,
        agree::<PeikertX25519NewHope1024MlDsa65>,
        agree::<Peikert192>,
        agree::<TwoPassZzdsd100>,
        send,
    ];
    assert_eq!(operations.map(secret_bytes_freed), [0; 19]);

    // The `ml-kem` crate boxes the public half that it derives from a seed, where it cannot be marked as
    // public: t, ρ and the matrix. Exactly those bytes are freed, once for each expansion.
    let public_half = 4 * 512 + 32 + 16 * 512;
    let operations = [exchange::<X25519Hybrid<MlKem1024>>, prepared::<MlKem1024>];
    assert_eq!(
        operations.map(secret_bytes_freed),
        [2, 4].map(|keys| keys * public_half)
    );
}
