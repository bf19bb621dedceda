use latkex_bliss::signature::{RandomizedSigner, Signer, Verifier};
use latkex_bliss::{ParameterSet, Signature, SigningKey, VerifyingKey};

use super::Recording;
use super::keys::store;

pub fn bliss<P: ParameterSet>(recording: &mut Recording) {
    let generated = SigningKey::<P>::generate(&mut recording.rng);
    let public = store(recording, generated.as_ref(), generated.as_ref().as_der());
    let key = store(recording, &generated, generated.as_der());
    recording.facts.push(format!(
        "raw public key {}; signature at most {}",
        public.as_bytes().len(),
        P::MAX_SIGNATURE_SIZE
    ));
    recording.show(&key);
    recording.show(&public);
    recording.parser("signing key", key.as_der(), SigningKey::<P>::from_der);
    recording.parser(
        "verifying key",
        public.as_der(),
        VerifyingKey::<P>::from_der,
    );
    recording.parser("raw key", public.as_bytes(), VerifyingKey::<P>::from_bytes);

    for signature in [
        key.sign(b"text"),
        key.sign_with_rng(&mut recording.rng, b"text"),
    ] {
        public.verify(b"text", &signature).unwrap();
        recording.publish(signature.as_bytes());
        recording.moved(&signature);
        recording.parser(
            "signature",
            signature.as_bytes(),
            Signature::<P>::from_bytes,
        );
    }
}

pub fn ml_dsa(recording: &mut Recording) {
    use latkex_ml_dsa::{Signature, SigningKey, VerifyingKey};
    let generated = SigningKey::generate(&mut recording.rng);
    let public = store(recording, generated.as_ref(), generated.as_ref().as_bytes());
    let key = store(recording, &generated, generated.as_seed());
    recording
        .facts
        .push(format!("signature {}", Signature::SIZE));
    recording.show(&key);
    recording.show(&public);
    recording.parser("seed", key.as_seed(), SigningKey::from_seed);
    recording.parser("raw key", public.as_bytes(), VerifyingKey::from_bytes);

    let signature = key
        .sign_with_context(&mut recording.rng, b"text", b"purpose")
        .unwrap();
    public
        .verify_with_context(b"text", b"purpose", &signature)
        .unwrap();
    recording.publish(signature.as_bytes());
    recording.parser("signature", signature.as_bytes(), Signature::from_bytes);
}
