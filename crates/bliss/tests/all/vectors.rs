//! Keys and signatures that strongSwan 5.9.8 made. Set II, which it lacks, comes from a model.

use latkex_bliss::signature::{Keypair, Signer, Verifier};
use latkex_bliss::{ParameterSet, Signature, SigningKey, VerifyingKey};
use latkex_testkit::{on_each_backend, unhex, vector_file};
use serde_json::Value;

fn bytes(value: &Value) -> Vec<u8> {
    unhex(value.as_str().unwrap())
}

/// Returns how many cases were accepted and refused.
fn check_file<P: ParameterSet>() -> [usize; 2] {
    let text = vector_file(&format!("bliss/{}.json", P::NAME.to_lowercase()));
    let file: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(file["parameter_set"], P::NAME);
    let cases = |group: &str| file[group].as_array().into_iter().flatten();
    let valid = || cases("signatures").chain(cases("valid_edge"));

    on_each_backend(|_| {
        let secret_der = bytes(&file["private_key_der"]);
        let public_der = bytes(&file["public_key_der"]);
        let key = SigningKey::<P>::from_der(&secret_der).unwrap();
        let public = VerifyingKey::<P>::from_der(&public_der).unwrap();
        assert_eq!(key.as_der(), secret_der);
        assert_eq!(public.as_der(), public_der);
        assert_eq!(key.verifying_key(), public);
        public.verify(b"ours", &key.sign(b"ours")).unwrap();

        let accepts = |case: &Value| {
            Signature::from_bytes(&bytes(&case["signature"]))
                .is_ok_and(|signature| public.verify(&bytes(&case["message"]), &signature).is_ok())
        };
        for case in valid() {
            assert!(accepts(case), "{}: {}", P::NAME, case["message"]);
        }
        for case in cases("invalid") {
            assert!(!accepts(case), "{}: {}", P::NAME, case["reason"]);
        }
    });
    [valid().count(), cases("invalid").count()]
}

#[test]
#[ignore = "needs LATKEX_VECTORS"]
fn every_case_is_accepted_or_refused_as_marked() {
    let counts = for_each_set!(check_file);
    let total = |column: usize| counts.iter().map(|counts| counts[column]).sum::<usize>();
    assert_eq!([total(0), total(1)], [46, 36]);
}
