use latkex_testkit::{on_each_backend, rng};
use ml_dsa::Keypair;
use rand::RngExt;

use super::*;

type TheirKey = ml_dsa::SigningKey<ml_dsa::MlDsa65>;

fn they_accept(key: &TheirKey, message: &[u8], signature: &[u8]) -> bool {
    let key = key.verifying_key();
    ml_dsa::Signature::try_from(signature)
        .is_ok_and(|signature| key.verify_with_context(message, &[], &signature))
}

#[test]
fn rounding_follows_the_definitions_on_every_input() {
    let centred = |r: i32, m: i32| m / 2 - (m / 2 - r).rem_euclid(m);
    for r in 0..Q {
        let low = centred(r, 1 << D);
        assert_eq!(power2round(r), ((r - low) >> D, low));
        let low = centred(r, 2 * GAMMA2);
        let expected = match r - low == Q - 1 {
            true => (0, low - 1),
            false => ((r - low) / (2 * GAMMA2), low),
        };
        assert_eq!(decompose(r), expected);
    }
}

#[test]
fn the_norm_s_bound_is_exclusive_on_both_sides() {
    for (word, expected) in [(-10, true), (-9, false), (9, false), (10, true)] {
        let mut polynomial = Poly::ZERO;
        polynomial.words_mut()[N - 1] = word;
        assert_eq!(reaches(&polynomial, 10), expected);
    }
}

#[test]
fn keys_and_signatures_are_those_of_the_ml_dsa_crate() {
    for seed in 0..100 {
        let xi: [u8; 32] = rng(seed).random();
        let theirs = TheirKey::from_seed(&xi.into());
        let messages = [0, 1, 32, 69, 70, 71, 136, 500].map(|length| alloc::vec![7; length]);
        let expected = messages.each_ref().map(|message| {
            let signed = theirs
                .expanded_key()
                .sign_randomized(message, &[], &mut rng(seed));
            signed.unwrap().encode()
        });
        on_each_backend(|_| {
            let (ours, public) = MlDsa65::read_secret(&xi).unwrap();
            assert_eq!(public, theirs.verifying_key().encode()[..]);
            let public = MlDsa65::read_public(&public).unwrap();
            for (message, expected) in messages.iter().zip(&expected) {
                assert_eq!(MlDsa65::sign(&ours, message, &mut rng(seed)), expected[..]);
                assert!(MlDsa65::verify(&public, message, expected));
            }
        });
    }
}

#[test]
fn both_refuse_every_other_encoding() {
    let theirs = TheirKey::from_seed(&[1; 32].into());
    let (ours, public) = MlDsa65::read_secret(&[1; 32]).unwrap();
    let public = MlDsa65::read_public(&public).unwrap();
    let signature = MlDsa65::sign(&ours, b"text", &mut rng(0));
    assert!(they_accept(&theirs, b"text", &signature));
    assert!(!MlDsa65::verify(&public, b"test", &signature));

    let (size, places) = (signature.len(), signature.len() - OMEGA - K);
    let changed = |change: &dyn Fn(&mut Vec<u8>)| {
        let mut changed = signature.clone();
        change(&mut changed);
        changed
    };
    let flipped = (0..places).step_by(47).chain(places..size);
    let flipped = flipped.flat_map(|at| [1, 0x80].map(|bit| changed(&|bytes| bytes[at] ^= bit)));
    // The first two mean the same hints: two of them swapped, and the last named twice.
    let weight = usize::from(signature[size - 1]);
    assert!(weight < OMEGA && signature[size - K] > 1);
    let others = [
        changed(&|bytes| bytes.swap(places, places + 1)),
        changed(&|bytes| {
            bytes[places + weight] = bytes[places + weight - 1];
            bytes[size - 1] += 1;
        }),
        changed(&|bytes| bytes.push(0)),
        Vec::new(),
    ];
    for wrong in flipped.chain(others) {
        assert!(!MlDsa65::verify(&public, b"text", &wrong));
        assert!(!they_accept(&theirs, b"text", &wrong));
    }
}

/// With t₁ = 0 anyone can make the commitment fit any z, so only z's size is left to refuse it.
#[test]
fn a_response_at_the_bound_is_refused() {
    let public = MlDsa65::read_public(&[0; encode::PUBLIC_KEY_SIZE]).unwrap();
    let verifies = |word| {
        let mut z = [Poly::ZERO; L];
        z[L - 1].words_mut()[N - 1] = word;
        let image = z.each_ref().map(Poly::ntt);
        let w1 = from_fn(|r| map(&canonical(&dot(&public.a[r], &image)), |w| decompose(w).0));
        let signature = Signature {
            commitment: commit(&representative(&public.tr, b""), &w1),
            z,
            hints: [[false; N]; K],
        };
        MlDsa65::verify(&public, b"", &signature.encode())
    };
    let bound = GAMMA1 - BETA;
    let verdicts = [-bound, 1 - bound, bound - 1, bound].map(verifies);
    assert_eq!(verdicts, [false, true, true, false]);
}
