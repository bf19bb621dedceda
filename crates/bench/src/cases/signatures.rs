//! The signature schemes, as a handshake uses them: with parsed keys and a 32-byte message.

use latkex_ake::{MlDsa65, SignatureScheme};
use latkex_bliss::*;
use rand::{RngExt, rngs::StdRng};

use super::{Case, Kind, Round};

fn generate<S: SignatureScheme>(rng: &mut StdRng) -> (S::SigningKey, Vec<u8>) {
    let mut secret = vec![0; S::SECRET_KEY_SIZE];
    S::generate(&rng.random(), &mut secret);
    S::read_secret(&secret).expect("a fresh key")
}

fn prepare<S: SignatureScheme>(mut rng: StdRng) -> Round {
    let (signing, public) = generate::<S>(&mut rng);
    let verifying = S::read_public(&public).expect("a fresh key");
    Box::new(move |watch| {
        if watch.counts("keygen") {
            watch.time("keygen", || generate::<S>(&mut rng));
        }
        let mut sign = || {
            let message: [u8; 32] = rng.random();
            (message, S::sign(&signing, &message, &mut rng))
        };
        // Several to a round, or a slow key generation would leave too few for a mean.
        let mut signed = vec![sign()];
        watch.repeat("sign", &mut || signed.push(sign()));
        let mut in_turn = signed.iter().cycle();
        let mut verify = || {
            let (message, signature) = in_turn.next().expect("a cycle has no end");
            assert!(S::verify(&verifying, message, signature));
        };
        verify();
        watch.repeat("verify", &mut verify);
        (watch.public_key, watch.sent) = (public.len(), signed[0].1.len());
    })
}

fn case<S: SignatureScheme>(name: &str) -> Case {
    let operations = &["keygen", "sign", "verify"];
    Case::ours(Kind::Signature, name, operations, Box::new(prepare::<S>)).retrying()
}

fn bliss<S: SignatureScheme + ParameterSet>() -> Case {
    case::<S>(S::NAME)
}

pub fn all() -> Vec<Case> {
    vec![
        bliss::<BlissI>(),
        bliss::<BlissII>(),
        bliss::<BlissIII>(),
        bliss::<BlissIV>(),
        bliss::<BlissBI>(),
        bliss::<BlissBII>(),
        bliss::<BlissBIII>(),
        bliss::<BlissBIV>(),
        case::<MlDsa65>("ML-DSA-65"),
    ]
}
