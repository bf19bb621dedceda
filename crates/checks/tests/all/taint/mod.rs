//! No secret steers a branch or an address. All randomness and every stored key is marked secret,
//! and Valgrind follows it from there. `.ci/constant-time` runs this.

mod freed;
mod opening;

use std::hint::black_box;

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

fn one_message<S: one_pass::OnePassSuite>() {
    assert_silent(S::NAME, &|rng| {
        let [alice, bob] = [(); 2].map(|()| Identity::<S>::generate(rng));
        let (_, message) = one_pass::send(&alice, bob.public(), b"", rng).unwrap();
        one_pass::receive(&bob, alice.public(), b"", &sent(&message, None), rng).unwrap();
    });
}
