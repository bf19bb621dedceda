//! Every KEM's public keys, secret keys and ciphertexts.

use latkex_checks::each;
use latkex_core::{CcaKem, EphemeralSecret, Error, Kem, PublicKey, SecretKey, hazmat};

use super::{Check, fixture, rng};
use crate::Input;

/// The KEMs with longer public keys than this take milliseconds.
const QUICK_SIZE: usize = 2 << 10;

pub fn run(input: &[u8]) {
    let input = &mut Input::new(input);
    let (quick, slow): &(Vec<_>, Vec<_>) = fixture(|| {
        let all = each!((usize, Check);
            one_use<K> => (K::PUBLIC_KEY_SIZE, any::<K>),
            reusable<K> => (K::PUBLIC_KEY_SIZE, reusable::<K>));
        (all.into_iter().map(|(_, entry)| entry)).partition(|(size, _)| *size <= QUICK_SIZE)
    });
    input.mostly(quick, slow, 64).1(input);
}

/// A wrong length is reported as one, and nothing else is.
fn assert_length_decides<T>(outcome: &Result<T, Error>, given: &[u8], expected: usize) {
    let reported = matches!(outcome, Err(Error::Length { .. }));
    assert_eq!(reported, given.len() != expected);
}

fn any<K: Kem>(input: &mut Input) {
    let (secret, public, ciphertext) = fixture(|| {
        let (secret, public) = EphemeralSecret::<K>::generate(&mut rng(0));
        let ciphertext = public.encapsulate(&mut rng(1)).0;
        (secret, public, ciphertext)
    });
    if input.take() {
        let bytes = input.edit(public.as_bytes());
        let parsed = PublicKey::<K>::from_bytes(&bytes);
        assert_length_decides(&parsed, &bytes, K::PUBLIC_KEY_SIZE);
        assert!(parsed.is_ok() || bytes != public.as_bytes());
        if let Ok(parsed) = parsed {
            assert_eq!(parsed.as_bytes(), bytes);
            // Whatever the key, the reply is well formed, and preparing changes nothing.
            let reply = parsed.encapsulate(&mut rng(1));
            assert!(hazmat::decapsulate(secret, &reply.0).is_ok());
            assert_eq!(parsed.into_prepared().encapsulate(&mut rng(1)), reply);
        }
    } else {
        let (key, bytes) = (
            input.edit(hazmat::export_secret(secret)),
            input.edit(ciphertext),
        );
        let parsed = hazmat::import_secret::<K>(&key);
        assert_length_decides(&parsed, &key, K::SECRET_KEY_SIZE);
        let outcome = hazmat::decapsulate(parsed.as_ref().unwrap_or(secret), &bytes);
        assert_length_decides(&outcome, &bytes, K::CIPHERTEXT_SIZE);
        // A refusal must not depend on the secret.
        assert_eq!(outcome.err(), hazmat::decapsulate(secret, &bytes).err());
    }
}

fn reusable<K: CcaKem>(input: &mut Input) {
    let (plain, prepared, (ciphertext, sent)) = fixture(|| {
        let secret = SecretKey::<K>::generate(&mut rng(0));
        let reply = secret.public_key().encapsulate(&mut rng(1));
        (secret.clone(), secret.into_prepared(), reply)
    });
    match input.below(3) {
        0 => {
            // Implicit rejection: no error, and never the sender's secret.
            let bytes = input.edit(ciphertext);
            let outcome = plain.decapsulate(&bytes);
            let has_new_point =
                K::NAME.starts_with("P384-") && bytes.last_chunk::<97>() != ciphertext.last_chunk();
            if !(has_new_point && matches!(outcome, Err(Error::NotOnCurve { .. }))) {
                assert_eq!(outcome.is_ok(), bytes.len() == K::CIPHERTEXT_SIZE);
            }
            assert_eq!(outcome.as_ref() == Ok(sent), bytes == *ciphertext);
            assert_eq!(prepared.decapsulate(&bytes), outcome);
            let batch = prepared.decapsulate_batch(&[&bytes, ciphertext]);
            assert!(batch[0] == outcome && batch[1].as_ref() == Ok(sent));
        }
        1 => {
            let bytes = input.edit(plain.as_bytes());
            let parsed = SecretKey::<K>::from_bytes(&bytes);
            assert_length_decides(&parsed, &bytes, K::SECRET_KEY_SIZE);
            assert!(parsed.is_ok() || bytes != plain.as_bytes());
            if let Ok(parsed) = parsed {
                assert_eq!(parsed.as_bytes(), bytes);
                assert!(PublicKey::<K>::from_bytes(parsed.public_key().as_bytes()).is_ok());
            }
        }
        _ => any::<K>(input),
    }
}
