//! Making, storing and refusing keys.

use latkex_bliss::signature::{Keypair, Signer};
use latkex_bliss::*;
use latkex_testkit::{Replay, sweep};

fn key<P: ParameterSet>() -> SigningKey<P> {
    SigningKey::from_seed(&[1; 32])
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, message: &str) {
    assert_eq!(result.unwrap_err().to_string(), message);
}

fn round_trip<P: ParameterSet>() -> (&'static str, usize, usize) {
    let key = SigningKey::<P>::generate(&mut Replay::new([vec![1; 32]]));
    assert_eq!(key.as_der(), self::key::<P>().as_der());
    let loaded = SigningKey::<P>::from_der(key.as_der()).unwrap();
    assert_eq!(loaded.sign(b"m"), key.sign(b"m"));

    let public = key.verifying_key();
    assert_eq!(VerifyingKey::from_der(public.as_der()).unwrap(), public);
    assert_eq!(VerifyingKey::from_bytes(public.as_bytes()).unwrap(), public);
    for (der, kind, size) in [
        (key.as_der(), KeyKind::Secret, P::SECRET_KEY_DER_SIZE),
        (public.as_der(), KeyKind::Public, P::PUBLIC_KEY_DER_SIZE),
    ] {
        let info = KeyInfo::from_der(der).unwrap();
        assert_eq!((info.scheme, info.kind, der.len()), (P::NAME, kind, size));
    }
    assert_eq!([P::PUBLIC_KEY_SIZE, P::PUBLIC_KEY_DER_SIZE], [896, 933]);
    assert_eq!(format!("{key:?}"), format!("SigningKey<{}>", P::NAME));
    (P::NAME, P::SECRET_KEY_DER_SIZE, P::MAX_SIGNATURE_SIZE)
}

#[test]
fn keys_come_back_from_their_encodings() {
    let expected = [
        ("BLISS-I", 1182, 924),
        ("BLISS-II", 1182, 924),
        ("BLISS-III", 1310, 996),
        ("BLISS-IV", 1310, 1068),
        ("BLISS-B-I", 1182, 924),
        ("BLISS-B-II", 1182, 924),
        ("BLISS-B-III", 1310, 996),
        ("BLISS-B-IV", 1310, 1068),
    ];
    assert_eq!(for_each_set!(round_trip), expected);
}

#[test]
fn the_wrong_key_is_refused_by_name() {
    let key = key::<BlissBI>();
    let (secret, public) = (key.as_der(), key.as_ref().as_der());
    assert_refused(
        SigningKey::<BlissI>::from_der(secret),
        "expected a BLISS-I secret key, got a BLISS-B-I secret key",
    );
    assert_refused(
        VerifyingKey::<BlissBIV>::from_der(public),
        "expected a BLISS-B-IV public key, got a BLISS-B-I public key",
    );
    assert_refused(
        SigningKey::<BlissBI>::from_der(public),
        "expected a BLISS-B-I secret key, got a BLISS-B-I public key",
    );
    assert_refused(
        VerifyingKey::<BlissBI>::from_der(secret),
        "expected a BLISS-B-I public key, got a BLISS-B-I secret key",
    );
    assert_refused(
        VerifyingKey::<BlissBI>::from_der(b"-----BEGIN PUBLIC KEY-----"),
        "not a BLISS-B-I public key: it does not start as BLISS keys in DER do",
    );
    assert_eq!(KeyInfo::from_der(&public[..36]), None);
}

#[test]
fn a_key_of_any_other_length_gives_both_sizes() {
    let key = key::<BlissBI>();
    let resized = |bytes: &[u8], size| [bytes, &[0; 400]].concat()[..size].to_vec();
    for size in sweep(1200).filter(|size| ![896, 933, 1182].contains(size)) {
        assert_refused(
            SigningKey::<BlissBI>::from_der(&resized(key.as_der(), size)),
            &format!("BLISS-B-I secret key must be 1182 bytes, got {size}"),
        );
        assert_refused(
            VerifyingKey::<BlissBI>::from_der(&resized(key.as_ref().as_der(), size)),
            &format!("BLISS-B-I public key must be 933 bytes, got {size}"),
        );
        assert_refused(
            VerifyingKey::<BlissBI>::from_bytes(&resized(key.as_ref().as_bytes(), size)),
            &format!("BLISS-B-I raw public key must be 896 bytes, got {size}"),
        );
    }
}

#[test]
fn a_public_coefficient_must_be_below_q() {
    let ending_in = |value: u16| [&[0; 894][..], &value.to_be_bytes()].concat();
    assert!(VerifyingKey::<BlissI>::from_bytes(&ending_in(12288)).is_ok());
    assert_refused(
        VerifyingKey::<BlissI>::from_bytes(&ending_in(12289)),
        "not a BLISS-I public key: it has a coefficient that is not below the modulus",
    );
}

fn faults_of_changed_bits<P: ParameterSet>() -> Vec<&'static str> {
    let der = key::<P>().as_der().to_vec();
    let mut reasons = Vec::new();
    for bit in sweep(8 * der.len()).step_by(3) {
        let mut damaged = der.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        if let Error::MalformedKey { reason, .. } = SigningKey::<P>::from_der(&damaged).unwrap_err()
            && !reasons.contains(&reason)
        {
            reasons.push(reason);
        }
    }
    reasons
}

#[test]
fn a_secret_key_with_a_changed_bit_is_refused() {
    for reasons in [
        faults_of_changed_bits::<BlissBI>(),
        faults_of_changed_bits::<BlissBIV>(),
    ] {
        // The header, the modulus, the fit, the inner framing and the weights.
        assert!(
            reasons.len() == 5 || sweep(100).count() < 100,
            "{reasons:?}"
        );
    }
}

#[test]
fn the_plain_signer_refuses_a_key_beyond_its_bound() {
    const SET_AT: usize = 16;
    let relabelled = (0..20).map(|seed| {
        let mut der = SigningKey::<BlissBI>::from_seed(&[seed; 32])
            .as_der()
            .to_vec();
        der[SET_AT] = 1;
        SigningKey::<BlissI>::from_der(&der)
    });
    let (fit, unfit): (Vec<_>, Vec<_>) = relabelled.partition(Result::is_ok);
    assert!(!fit.is_empty() && unfit.len() > fit.len());
    for result in unfit {
        assert_refused(
            result,
            "not a BLISS-I secret key: it exceeds the bound of plain BLISS, and signing would leak it",
        );
    }
}
