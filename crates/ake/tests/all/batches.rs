//! A batch gives what single calls give.

use latkex_ake::{MlKem1024, P384Hybrid, X25519Hybrid};
use latkex_core::{CcaKem, EphemeralSecret, Kem, PublicKey, SecretKey};
use latkex_lwe_frodo::*;
use latkex_ring_lwe::*;
use latkex_testkit::{assert_on_each_backend, rng};

/// The keys differ, and every third is prepared.
fn encapsulates<K: Kem>(count: u64) {
    let keys = Vec::from_iter((0..count).map(|seed| {
        let (_, key) = EphemeralSecret::<K>::generate(&mut rng(seed));
        if seed % 3 == 1 {
            key.into_prepared()
        } else {
            key
        }
    }));
    let singly = &mut rng(99);
    let expected = Vec::from_iter(keys.iter().map(|key| key.encapsulate(singly)));
    assert_on_each_backend(expected, || {
        PublicKey::encapsulate_batch(&keys, &mut rng(99))
    });
}

/// Good ciphertexts lie among altered, short and empty ones.
fn decapsulates<K: CcaKem>(count: usize) {
    let rng = &mut rng(1);
    let key = SecretKey::<K>::generate(rng);
    let ciphertexts = Vec::from_iter((0..count).map(|place| {
        let (mut ciphertext, _) = key.public_key().encapsulate(rng);
        match place % 7 {
            1 => ciphertext[place] ^= 1,
            2 => ciphertext.truncate((place - 2) * 10),
            4 => ciphertext[K::CIPHERTEXT_SIZE - 1] ^= 1,
            _ => {}
        }
        ciphertext
    }));
    for key in [key.clone(), key.into_prepared()] {
        let expected = Vec::from_iter(ciphertexts.iter().map(|it| key.decapsulate(it)));
        assert_eq!(expected.iter().any(Result::is_err), count > 2);
        assert_on_each_backend(expected, || key.decapsulate_batch(&ciphertexts));
    }
}

#[test]
fn every_kind_of_kem_encapsulates() {
    encapsulates::<FrodoKem640Aes>(11);
    encapsulates::<X25519Hybrid<EFrodoKem976Aes>>(9);
    encapsulates::<FrodoRecommended>(2);
    encapsulates::<MlKem1024>(5);
    (0..10).for_each(encapsulates::<NewHope512Cca>);
}

#[test]
fn every_kind_of_kem_decapsulates_and_a_malformed_ciphertext_fails_alone() {
    decapsulates::<FrodoKem640Aes>(17);
    decapsulates::<P384Hybrid<FrodoKem1344Aes>>(5);
    decapsulates::<X25519Hybrid<MlKem1024>>(9);
    (0..18).for_each(decapsulates::<NewHope512Cca>);
}
