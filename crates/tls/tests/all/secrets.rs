//! What goes into a hybrid's secret.

use latkex_core::{EphemeralSecret, Kem, PublicKey};
use latkex_lwe_frodo::{EFrodoKem640Aes, EFrodoKem976Shake, FrodoKem640Shake};
use latkex_ring_lwe::NewHope1024Cpa;
use latkex_testkit::rng;
use latkex_tls::{Group, groups::*};
use rustls::crypto::SupportedKxGroup;
use rustls::crypto::ring::kx_group::{SECP256R1, SECP384R1, X25519};

use crate::peers::X25519_NEWHOPE;

/// Plays each side against `group`, with ring's curve and the bare KEM.
fn assert_concatenates<K: Kem>(group: &Group, curve: &dyn SupportedKxGroup) {
    let (group, rng) = (group.as_kx_group(), &mut rng(1));

    let classical = curve.start().unwrap();
    let point_size = classical.pub_key().len();
    let (secret, public) = EphemeralSecret::<K>::generate(rng);
    let share = [classical.pub_key(), public.as_bytes()].concat();
    let reply = group.start_and_complete(&share).unwrap();
    let (point, ciphertext) = reply.pub_key.split_at(point_size);
    let (classical, lattice) = (
        classical.complete(point).unwrap(),
        secret.decapsulate(ciphertext).unwrap(),
    );
    let expected = [classical.secret_bytes(), lattice.as_bytes()].concat();
    assert_eq!(reply.secret.secret_bytes(), expected);

    let offer = group.start().unwrap();
    let (point, public) = offer.pub_key().split_at(point_size);
    let classical = curve.start_and_complete(point).unwrap();
    let (ciphertext, lattice) = PublicKey::<K>::from_bytes(public).unwrap().encapsulate(rng);
    let secret = offer
        .complete(&[classical.pub_key, ciphertext].concat())
        .unwrap();
    let expected = [classical.secret.secret_bytes(), lattice.as_bytes()].concat();
    assert_eq!(secret.secret_bytes(), expected);
}

#[test]
fn the_classical_half_comes_first() {
    assert_concatenates::<EFrodoKem640Aes>(&X25519_EFRODOKEM_640_AES, X25519);
    assert_concatenates::<FrodoKem640Shake>(&P256_FRODOKEM_640_SHAKE, SECP256R1);
    assert_concatenates::<EFrodoKem976Shake>(&P384_EFRODOKEM_976_SHAKE, SECP384R1);
    assert_concatenates::<NewHope1024Cpa>(&X25519_NEWHOPE, X25519);
}

/// A hybrid for each curve, with the bytes in the curve's point and secret.
static HYBRIDS: [(&Group, usize, usize); 6] = [
    (&X25519_EFRODOKEM_640_AES, 32, 32),
    (&P256_FRODOKEM_640_AES, 65, 32),
    (&X448_FRODOKEM_976_AES, 56, 56),
    (&P384_EFRODOKEM_976_AES, 97, 48),
    (&P521_EFRODOKEM_1344_AES, 133, 66),
    (&X25519_NEWHOPE, 32, 32),
];

/// A whole handshake would fail on its transcript whatever the key, so this looks at the secrets.
/// A half is changed by taking it from another exchange, which also shows that each is fresh.
#[test]
fn changing_either_half_changes_the_key() {
    for (group, point_size, secret_size) in HYBRIDS {
        let kx = group.as_kx_group();
        let other_offer = kx.start().unwrap().pub_key().to_vec();
        let other_reply = kx.start_and_complete(&other_offer).unwrap().pub_key;
        let mix = |own: &[u8], other: &[u8], changed: [bool; 2]| {
            let [classical, lattice] = changed.map(|changed| if changed { other } else { own });
            [&classical[..point_size], &lattice[point_size..]].concat()
        };

        let (neither, classical, lattice) = ([false; 2], [true, false], [false, true]);
        for changed in [neither, classical, lattice] {
            for (in_offer, in_reply) in [(changed, neither), (neither, changed)] {
                let offer = kx.start().unwrap();
                let reply = kx
                    .start_and_complete(&mix(offer.pub_key(), &other_offer, in_offer))
                    .unwrap();
                let secret = offer
                    .complete(&mix(&reply.pub_key, &other_reply, in_reply))
                    .unwrap();
                let [client, server] = [&secret, &reply.secret]
                    .map(|secret| secret.secret_bytes().split_at(secret_size));
                assert_eq!(
                    [client.0 != server.0, client.1 != server.1],
                    changed,
                    "{group}"
                );
            }
        }
    }
}
