//! Signing and verifying.

use std::error::Error as _;

use latkex_bliss::rand_core::{TryCryptoRng, TryRng};
use latkex_bliss::signature::hazmat::{PrehashSigner, PrehashVerifier, RandomizedPrehashSigner};
use latkex_bliss::signature::{self, RandomizedSigner, SignatureEncoding, Signer, Verifier};
use latkex_bliss::{BlissBI, Error, ParameterSet, Signature, SigningKey};
use latkex_testkit::{Replay, assert_on_each_backend, rng, shake256, sweep};
use sha2::{Digest, Sha512};

fn cause<T: std::fmt::Debug>(result: signature::Result<T>) -> Error {
    *result
        .unwrap_err()
        .source()
        .unwrap()
        .downcast_ref()
        .unwrap()
}

/// A digest of one key, and of signatures that it has verified.
fn transcript<P: ParameterSet>() -> String {
    let key = SigningKey::<P>::from_seed(&[7; 32]);
    let mut transcript = [key.as_der(), key.as_ref().as_der()].concat();
    for i in 0..2 {
        let message = vec![i; usize::from(i) * 200];
        let hedged = key.sign_with_rng(&mut Replay::new([vec![i + 1; 32]]), &message);
        for signature in [hedged, key.sign(&message)] {
            let parsed = Signature::from_bytes(signature.as_bytes()).unwrap();
            key.as_ref().verify(&message, &parsed).unwrap();
            transcript.extend(signature.to_bytes());
        }
    }
    let digest = shake256(&[&transcript], 8);
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A stored seed must give the same key in every release.
#[test]
fn seeded_keys_and_signatures_are_pinned() {
    let pinned = [
        "1d9164df130035a9",
        "d75a3b70e15af7ee",
        "8d2b38376548bbce",
        "be5784a526892efa",
        "facab5a83db59963",
        "a91f8564523db410",
        "48c53bcbb732353e",
        "08927ac146d80cd1",
    ];
    assert_on_each_backend(pinned.map(String::from), || for_each_set!(transcript));
}

/// Returns the mean size.
fn sign_many<P: ParameterSet>() -> (f64, usize) {
    let rng = &mut rng(1);
    let [key, other] = [(); 2].map(|()| SigningKey::<P>::generate(rng));
    let sizes: Vec<_> = sweep(300)
        .map(|i| {
            let message = i.to_le_bytes();
            let signature =
                Signature::try_from(key.sign_with_rng(rng, &message).as_bytes()).unwrap();
            key.as_ref().verify(&message, &signature).unwrap();
            assert_eq!(
                cause(key.as_ref().verify(b"", &signature)),
                Error::InvalidSignature
            );
            assert_eq!(
                cause(other.as_ref().verify(&message, &signature)),
                Error::InvalidSignature
            );
            signature.encoded_len()
        })
        .collect();
    (
        sizes.iter().sum::<usize>() as f64 / sizes.len() as f64,
        sizes.len(),
    )
}

#[test]
fn signatures_bind_key_and_message_and_have_the_documented_sizes() {
    let documented = [723.0, 686.0, 771.0, 841.0].into_iter().cycle();
    for ((mean, count), documented) in for_each_set!(sign_many).into_iter().zip(documented) {
        assert!(
            (mean - documented).abs() < 1.0 + 16.0 / (count as f64).sqrt(),
            "{mean}"
        );
    }
}

#[test]
fn a_stuck_generator_does_not_repeat_the_mask() {
    let [key, other] = [1, 2].map(|seed| SigningKey::<BlissBI>::from_seed(&[seed; 32]));
    let sign = |key: &SigningKey<_>, fresh, message| {
        key.sign_with_rng(&mut Replay::new([vec![fresh; 32]]), message)
    };
    // The first byte is z₁'s first sign and seven of its bits, which one mask would keep close.
    let related = |a: Signature<_>, b: Signature<_>| a.as_bytes()[0].abs_diff(b.as_bytes()[0]) < 6;
    let count = |pair: &dyn Fn(u8) -> bool| (0..40).filter(|&fresh| pair(fresh)).count();
    assert_eq!(
        count(&|i| related(sign(&key, i, b"a"), sign(&key, i, b"a"))),
        40
    );
    assert!(count(&|i| related(sign(&key, i, b"a"), sign(&key, i, b"b"))) < 10);
    assert!(count(&|i| related(sign(&key, i, b"a"), sign(&other, i, b"a"))) < 10);
    assert!(count(&|i| related(sign(&key, i, b"a"), sign(&key, !i, b"a"))) < 10);
}

#[test]
fn the_prehash_is_the_sha_512_digest() {
    let key = SigningKey::<BlissBI>::from_seed(&[1; 32]);
    let (digest, signature) = (Sha512::digest(b"m"), key.sign(b"m"));
    assert_eq!(key.sign_prehash(&digest).unwrap(), signature);
    assert_eq!(
        key.sign_prehash_with_rng(&mut rng(1), &digest).unwrap(),
        key.sign_with_rng(&mut rng(1), b"m")
    );
    key.as_ref().verify_prehash(&digest, &signature).unwrap();
    for error in [
        cause(key.sign_prehash(&digest[..32])),
        cause(key.as_ref().verify_prehash(&digest[..32], &signature)),
    ] {
        let expected = "BLISS-B-I message digest (SHA-512) must be 64 bytes, got 32";
        assert_eq!(error.to_string(), expected);
    }
}

#[test]
fn refusals_name_their_cause() {
    let refusal = |bytes: &[u8]| {
        Signature::<BlissBI>::from_bytes(bytes)
            .unwrap_err()
            .to_string()
    };
    assert_eq!(refusal(&[]), "not a BLISS-B-I signature: it ends early");
    assert_eq!(
        refusal(&[0; 925]),
        "BLISS-B-I signature must be at most 924 bytes, got 925"
    );
}

#[test]
fn a_failing_generator_is_an_error() {
    struct Failing;
    impl TryCryptoRng for Failing {}
    impl TryRng for Failing {
        type Error = std::fmt::Error;
        fn try_next_u32(&mut self) -> Result<u32, Self::Error> {
            Err(std::fmt::Error)
        }
        fn try_next_u64(&mut self) -> Result<u64, Self::Error> {
            Err(std::fmt::Error)
        }
        fn try_fill_bytes(&mut self, _: &mut [u8]) -> Result<(), Self::Error> {
            Err(std::fmt::Error)
        }
    }
    let key = SigningKey::<BlissBI>::from_seed(&[1; 32]);
    let result = key.try_sign_with_rng(&mut Failing, b"");
    assert_eq!(cause(result), Error::Randomness);
}
