//! Parsing, printing, maps, `serde` and RustCrypto's traits.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use latkex_ake::keyfile::{Exposed, KeyFile};
use latkex_ake::suites::{FsxyX25519NewHope1024 as Quick, PeikertX25519NewHope1024MlDsa65};
use latkex_ake::*;
use latkex_ring_lwe::{NewHope512Cca, NewHope1024Cca};
use latkex_testkit::rng;
use serde_json::{from_value, json, to_value};
use serde_test::{Configure, Token, assert_tokens};

#[test]
fn a_fingerprint_is_parsed_and_padded_as_text_is() {
    let fingerprint = Fingerprint::from(std::array::from_fn(|i| 0xe0 + i as u8));
    let text = hex::encode(fingerprint.as_bytes());
    assert_eq!(
        format!("{fingerprint} {fingerprint:.8} {fingerprint:>5.3}"),
        format!("{text} e0e1e2e3   e0e")
    );
    assert_eq!(
        [text.parse(), text.to_uppercase().parse()],
        [Ok(fingerprint); 2]
    );
    for wrong in [
        "",
        &text[2..],
        &text[1..],
        &format!("{text}00"),
        &text.replace('e', "é"),
    ] {
        let refusal = wrong.parse::<Fingerprint>().unwrap_err();
        assert_eq!(refusal.to_string(), "a fingerprint must be 64 hex digits");
    }
}

#[test]
fn maps_are_peers() {
    let [known, stranger] =
        [1, 2].map(|seed| Identity::<Quick>::generate(&mut rng(seed)).public().clone());
    let entries = [(*known.fingerprint(), known.clone())];
    let (hashed, sorted) = (HashMap::from(entries.clone()), BTreeMap::from(entries));
    let all: [&mut dyn Peers<Quick>; 4] = [
        &mut &hashed,
        &mut &sorted,
        &mut Arc::new(hashed.clone()),
        &mut Arc::new(sorted.clone()),
    ];
    for peers in all {
        assert_eq!(peers.look_up(known.fingerprint()), Some(known.clone()));
        assert_eq!(peers.look_up(stranger.fingerprint()), None);
    }
}

#[test]
fn a_bad_local_key_is_not_blamed_on_a_message() {
    let load = || Ok::<_, Error>(Identity::<Quick>::from_bytes(&[0; 5])?);
    let message = load().unwrap_err().to_string();
    assert!(
        message.starts_with("invalid key: ") && message.ends_with("got 5"),
        "{message}"
    );
}

#[test]
fn public_values_are_hex_or_pem_in_text_and_bytes_elsewhere() {
    let identity = Identity::<Quick>::generate(&mut rng(1)).public().clone();
    let key = SecretKey::<NewHope512Cca>::generate(&mut rng(1))
        .public_key()
        .clone();
    let signer = latkex_ml_dsa::SigningKey::generate(&mut rng(1));
    let all = (
        *identity.fingerprint(),
        identity.clone(),
        key.clone(),
        signer.as_ref().clone(),
    );
    let file = KeyFile::from_key(&identity);
    let expected = json!([
        identity.fingerprint().to_string(),
        *file.to_pem(),
        hex::encode(key.as_bytes()),
        hex::encode(signer.as_ref().as_bytes()),
    ]);
    assert_eq!(to_value(&all).unwrap(), expected);
    assert_eq!(from_value(expected).ok(), Some(all));
    assert_tokens(
        &identity.compact(),
        &[Token::Bytes(file.to_der().to_vec().leak())],
    );
    assert_tokens(
        &key.clone().compact(),
        &[Token::Bytes(key.as_bytes().to_vec().leak())],
    );

    let short = from_value::<PublicKey<NewHope512Cca>>(json!("00ff")).unwrap_err();
    assert!(
        short.to_string().contains("must be 928 bytes, got 2"),
        "{short}"
    );
    assert!(from_value::<PublicKey<NewHope512Cca>>(json!("00".repeat(929))).is_err());
}

#[test]
fn an_exposed_secret_loads_as_nothing_else() {
    let value = to_value(Exposed(Identity::<Quick>::generate(&mut rng(1)))).unwrap();
    let as_public = from_value::<PublicIdentity<Quick>>(value.clone()).unwrap_err();
    let as_other =
        from_value::<Exposed<Identity<PeikertX25519NewHope1024MlDsa65>>>(value).unwrap_err();
    for error in [as_public, as_other] {
        assert!(
            error
                .to_string()
                .ends_with("got a secret identity of FSXY-X25519-NewHope1024")
        );
    }
}

#[test]
fn newhopes_hybrids_have_the_kem_traits() {
    fn check<
        K: latkex_core::CcaKem
            + kem::Kem<DecapsulationKey = SecretKey<K>, EncapsulationKey = PublicKey<K>>,
    >()
    where
        PublicKey<K>: kem::Encapsulate<Kem = K>,
        SecretKey<K>: kem::Decapsulate<Kem = K>,
    {
        let (secret, public) = K::generate_keypair_from_rng(&mut rng(1));
        let (ciphertext, sent) = kem::Encapsulate::encapsulate_with_rng(&public, &mut rng(2));
        assert_eq!(kem::Decapsulate::decapsulate(&secret, &ciphertext), sent);
        assert_eq!(
            secret.decapsulate(&ciphertext).unwrap().as_bytes(),
            &sent[..]
        );
    }
    check::<X25519Hybrid<NewHope512Cca>>();
    check::<X25519Hybrid<NewHope1024Cca>>();
}
