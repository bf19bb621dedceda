//! No secret steers a branch or an address. All randomness and every stored key is marked secret,
//! and Valgrind follows it from there. `.ci/constant-time` runs this.

use std::convert::Infallible;
use std::hint::black_box;

use latkex_ake::research::*;
use latkex_ake::suites::*;
use latkex_ake::{ConfirmingSuite, Error, Identity, Initiator, Responder, Suite, X25519Hybrid};
use latkex_bliss::signature::{RandomizedSigner, Verifier};
use latkex_bliss::{BlissBI, BlissBIV, BlissIII, ParameterSet, SigningKey};
use latkex_core::{CcaKem, hazmat};
use latkex_lwe_frodo::*;
use latkex_ring_lwe::research::*;
use latkex_ring_lwe::*;
use latkex_simd::taint::{classify, declassify, reports};
use latkex_testkit::{on_each_backend, rng};
use rand::rand_core::utils::next_word_via_fill;
use rand::rngs::StdRng;
use rand::{TryCryptoRng, TryRng};

struct SecretRng(StdRng);

impl TryCryptoRng for SecretRng {}

impl TryRng for SecretRng {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.try_fill_bytes(bytes).map(|()| classify(bytes))
    }
}

fn assert_silent(name: &str, operations: &dyn Fn(&mut SecretRng)) {
    on_each_backend(|backend| {
        let before = reports();
        operations(&mut SecretRng(rng(1)));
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
        let (secret, public) = EphemeralSecret::<NewHope512Cpa>::generate(&mut SecretRng(rng(1)));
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
    });
}

#[test]
#[ignore = "needs Valgrind"]
fn frodo() {
    reusable::<FrodoKem640Shake>();
    reusable::<EFrodoKem976Aes>();
    reusable::<FrodoKem1344Aes>();
    kem::<FrodoRecommended>();
    kem::<FrodoVariant<FrodoParanoid, 8, 8, 1>>();
}

#[test]
#[ignore = "needs Valgrind"]
fn newhope_and_its_transforms() {
    kem::<NewHope2015>();
    kem::<NewHopeUsenix>();
    kem::<JarJar>();
    kem::<NewHope512Cpa>();
    kem::<X25519Hybrid<NewHope1024Cpa>>();
    reusable::<NewHope512Cca>();
    reusable::<X25519Hybrid<NewHope1024Cca>>();
    reusable::<JarJarFo>();
}

#[test]
#[ignore = "needs Valgrind"]
fn the_earlier_ring_exchanges() {
    kem::<Bcns>();
    kem::<Bcns91>();
    kem::<Bcns180>();
    kem::<Dxl76>();
    kem::<Dxl150>();
    kem::<Lpr100>();
    kem::<Lpr192>();
    kem::<Singh256>();
    kem::<Singh512>();
    kem::<Singh1024>();
}

#[test]
#[ignore = "needs Valgrind"]
fn bliss() {
    fn check<P: ParameterSet>() {
        assert_silent(P::NAME, &|rng| {
            let generated = SigningKey::<P>::generate(rng);
            let key = SigningKey::<P>::from_der(generated.as_der()).unwrap();
            for _ in 0..4 {
                let signature = key.sign_with_rng(rng, b"message");
                key.as_ref().verify(b"message", &signature).unwrap();
            }
        });
    }
    check::<BlissBI>();
    check::<BlissIII>();
    check::<BlissBIV>();
}

fn handshake<S: ConfirmingSuite>() {
    assert_silent(S::NAME, &|rng| {
        let (alice, bob) = (Identity::<S>::generate(rng), Identity::generate(rng));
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

/// ML-DSA is another project's code, which does not say where its values become public.
#[test]
#[ignore = "needs Valgrind"]
fn handshakes() {
    handshake::<FsxyX25519FrodoKem976Aes>();
    handshake::<FsxyX25519NewHope1024>();
    handshake::<Peikert192>();
    handshake::<TwoPassZzdsd210>();
    assert_silent(OnePassZzdsd81::NAME, &|rng| {
        let [alice, bob] = [(); 2].map(|()| Identity::<OnePassZzdsd81>::generate(rng));
        let (_, message) = one_pass::send(&alice, bob.public(), b"", rng).unwrap();
        one_pass::receive(&bob, alice.public(), b"", &sent(&message, None), rng).unwrap();
    });
}
