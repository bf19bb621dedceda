//! ML-DSA-65 against the `ml-dsa` crate: the same keys and signatures, and the same verdicts.

use ::ml_dsa::{Keypair, Signature, SigningKey, VerifyingKey};
use latkex_ake::{MlDsa65, SignatureScheme};

use crate::{Input, rng};

type Theirs = ::ml_dsa::MlDsa65;

pub fn run(input: &[u8]) {
    let input = &mut Input::new(input);
    let (xi, seed, message) = ([input.take(); 32], input.take(), input.bytes());
    let (ours, public) = MlDsa65::read_secret(&xi).unwrap();
    let theirs = SigningKey::<Theirs>::from_seed(&xi.into());
    assert!(public == theirs.verifying_key().encode()[..]);

    let signature = MlDsa65::sign(&ours, message, &mut rng(seed));
    let expected = theirs
        .expanded_key()
        .sign_randomized(message, &[], &mut rng(seed));
    assert!(signature == expected.unwrap().encode()[..]);

    let (edited, key) = (input.edit(&signature), input.edit(&public));
    let we_accept = MlDsa65::read_public(&key).map(|key| MlDsa65::verify(&key, message, &edited));
    let they_accept = key[..].try_into().ok().map(|key| {
        let key = VerifyingKey::<Theirs>::decode(key);
        Signature::try_from(&edited[..]).is_ok_and(|it| key.verify_with_context(message, &[], &it))
    });
    assert_eq!(we_accept, they_accept);
    assert_eq!(
        we_accept == Some(true),
        edited == signature && key == public
    );
}
