//! The Fujisaki-Okamoto transform against a model written from `docs/schemes.md`.

use latkex_ake::{FujisakiOkamoto, RarelyFails, SecretKey};
use latkex_core::hazmat;
use latkex_ring_lwe::NewHopeUsenix;
use latkex_ring_lwe::research::JarJar;
use latkex_testkit::{assert_on_each_backend, sweep};

use crate::transcript::xof;

const Z: [u8; 32] = [3; 32];

fn check<K: RarelyFails>(name: &str, ciphertext_size: usize) {
    let h = |label: &str, fields: &[&[u8]]| xof(name, label, fields, 32);
    let xor = |a: &[u8], b: &[u8]| -> Vec<u8> { a.iter().zip(b).map(|(a, b)| a ^ b).collect() };
    let (seed, r, k) = ([[1; 32], [2; 32]].concat(), [4; 32], [5; 32]);
    let (_, public) = hazmat::generate::<K>(&seed).unwrap();
    let coins = h(
        "fo-coins",
        &[&r, &k, &h("fo-public-key", &[public.as_bytes()])],
    );
    let (c0, kappa) = hazmat::encapsulate(&public, &coins).unwrap();
    let masked_r = xor(&r, &h("fo-mask-r", &[kappa.as_bytes()]));
    let ciphertext = [c0, masked_r, xor(&k, &h("fo-mask-k", &[&r]))].concat();
    let shared = h("fo-secret", &[&k, &ciphertext]);
    assert_eq!(ciphertext.len(), ciphertext_size);

    let secret = SecretKey::<FujisakiOkamoto<K>>::from_seed(&[&seed[..], &Z].concat()).unwrap();
    assert_eq!(secret.public_key().as_bytes(), public.as_bytes());
    let decapsulate = |bytes: &[u8]| secret.decapsulate(bytes).unwrap().as_bytes().to_vec();
    assert_on_each_backend((ciphertext.clone(), shared.clone(), shared), || {
        let (sent, key) = hazmat::encapsulate(secret.public_key(), &[r, k].concat()).unwrap();
        (sent, key.as_bytes().to_vec(), decapsulate(&ciphertext))
    });

    // Most changes to c₀ leave κ as it was, so only the second encryption can see them.
    for at in sweep(ciphertext.len()) {
        let mut altered = ciphertext.clone();
        altered[at] ^= 1 << (at % 8);
        assert_eq!(
            decapsulate(&altered),
            h("fo-secret", &[&Z, &altered]),
            "byte {at}"
        );
    }
}

#[test]
fn matches_the_model_and_rejects_every_changed_byte_with_the_exact_secret() {
    check::<JarJar>("JarJar-FO", 1088);
    check::<NewHopeUsenix>("NewHope-USENIX-FO", 2112);
}
