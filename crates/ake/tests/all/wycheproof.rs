//! Project Wycheproof's cases, through the public types and on every backend.

use latkex_ake::{MlKem1024, P384Hybrid, PublicKey, SecretKey, X25519Hybrid};
use latkex_core::Kem;
use latkex_core::hazmat::{self, RawKem};
use latkex_ml_dsa::{Signature, SigningKey, VerifyingKey};
use latkex_testkit::{Replay, on_each_backend};
use sha3::{Digest, Sha3_256};
use wycheproof::{ByteString, TestResult, ecdh, mldsa_sign, mldsa_verify, mlkem, xdh};

use crate::transcript::xof;

/// A case's number, its verdict, and whether we gave its result. `None` means that we refused it.
type Outcome = (usize, TestResult, Option<bool>);

/// There must be so many valid and invalid cases at least, or a filter has left too much out.
fn judge(least: [usize; 2], outcomes: impl Fn() -> Vec<Outcome>) {
    on_each_backend(|backend| {
        let mut counts = [0; 2];
        for (number, verdict, outcome) in outcomes() {
            let is_right = match verdict {
                TestResult::Valid => outcome == Some(true),
                TestResult::Invalid => outcome.is_none(),
                TestResult::Acceptable => outcome != Some(false),
            };
            assert!(
                is_right,
                "case {number} on {backend} is {verdict:?}, and gave {outcome:?}"
            );
            counts[usize::from(verdict == TestResult::Invalid)] += 1;
        }
        assert!(counts[0] >= least[0] && counts[1] >= least[1], "{counts:?}");
    });
}

fn bytes(field: &Option<ByteString>) -> &[u8] {
    field.as_deref().map_or(&[], |it| it)
}

fn ml_kem_cases(name: mlkem::TestName, least: [usize; 2], run: fn(&mlkem::Test) -> Option<bool>) {
    let set = mlkem::TestSet::load(name).unwrap();
    let cases = || set.test_groups.iter().flat_map(|group| &group.tests);
    judge(least, || {
        cases().map(|it| (it.tc_id, it.result, run(it))).collect()
    });
}

#[test]
fn ml_kem() {
    ml_kem_cases(mlkem::TestName::MlKem1024KeyGenSeed, [100, 0], |case| {
        let key = SecretKey::<MlKem1024>::from_seed(bytes(&case.seed)).ok()?;
        Some(key.public_key().as_bytes() == bytes(&case.encaps_key))
    });
    ml_kem_cases(mlkem::TestName::MlKem1024Encaps, [100, 100], |case| {
        let key = PublicKey::<MlKem1024>::from_bytes(bytes(&case.encaps_key)).ok()?;
        let (ciphertext, shared) = hazmat::encapsulate(&key, bytes(&case.msg)).ok()?;
        Some(ciphertext == bytes(&case.ct) && shared.as_bytes() == bytes(&case.shared_secret))
    });
    ml_kem_cases(mlkem::TestName::MlKem1024, [100, 20], |case| {
        let key = SecretKey::<MlKem1024>::from_bytes(bytes(&case.seed)).ok()?;
        Some(key.decapsulate(bytes(&case.ct)).ok()?.as_bytes() == bytes(&case.shared_secret))
    });
}

#[test]
fn ml_dsa_verification() {
    let set = mldsa_verify::TestSet::load(mldsa_verify::TestName::MlDsa65Verify).unwrap();
    let run = |public: &[u8], case: &mldsa_verify::Test| {
        let (key, signature) = (
            VerifyingKey::from_bytes(public).ok()?,
            Signature::from_bytes(&case.sig).ok()?,
        );
        key.verify_with_context(&case.msg, bytes(&case.ctx), &signature)
            .ok()
            .map(|()| true)
    };
    let cases = || {
        set.test_groups
            .iter()
            .flat_map(|group| group.tests.iter().map(move |it| (group, it)))
    };
    judge([50, 50], || {
        cases()
            .map(|(group, it)| (it.tc_id, it.result, run(&group.pubkey, it)))
            .collect()
    });
}

#[test]
fn ml_dsa_signing() {
    let set = mldsa_sign::TestSet::load(mldsa_sign::TestName::MlDsa65SignSeed).unwrap();
    let run = |seed: &[u8], case: &mldsa_sign::Test| {
        let rng = &mut Replay::new([case.rnd.as_deref().map_or(vec![0; 32], Clone::clone)]);
        let signature = SigningKey::from_seed(seed).ok()?.sign_with_context(
            rng,
            bytes(&case.msg),
            bytes(&case.ctx),
        );
        Some(signature.ok()?.as_bytes() == &case.sig[..])
    };
    let cases = || {
        set.test_groups
            .iter()
            .flat_map(|group| group.tests.iter().map(move |it| (group, it)))
    };
    // The others give only the message's hash, which latkex does not take.
    let cases = || cases().filter(|(_, it)| it.msg.is_some());
    judge([50, 1], || {
        cases()
            .map(|(group, it)| (it.tc_id, it.result, run(bytes(&group.privseed), it)))
            .collect()
    });
}

/// Leaves a hybrid nothing but its curve.
enum Nothing {}

impl Kem for Nothing {
    const NAME: &str = "nothing";
    const PUBLIC_KEY_SIZE: usize = 0;
    const CIPHERTEXT_SIZE: usize = 0;
    const SHARED_SECRET_SIZE: usize = 0;
}

impl RawKem for Nothing {
    const SECRET_KEY_SIZE: usize = 0;
    const SEED_SIZE: usize = 0;
    const COINS_SIZE: usize = 0;
    type Prepared = ();

    fn raw_generate(_: &[u8], _: &mut [u8], _: &mut [u8]) {}
    fn raw_prepare(_: &[u8]) {}
    fn raw_encapsulate(_: &[u8], _: Option<&()>, _: &[u8], _: &mut [u8], _: &mut [u8]) {}
    fn raw_decapsulate(_: &[u8], _: Option<&()>, _: &[u8], _: &mut [u8]) {}
}

/// The hybrid's secret for a sender's `point`. The key's own point is only hashed, and is zeros here.
fn agree<K: Kem>(scalar: &[u8], point: &[u8]) -> Option<Vec<u8>> {
    let secret =
        hazmat::import_secret::<K>(&[scalar, &vec![0; K::PUBLIC_KEY_SIZE]].concat()).unwrap();
    Some(secret.decapsulate(point).ok()?.as_bytes().into())
}

#[test]
fn x25519() {
    let set = xdh::TestSet::load(xdh::TestName::X25519).unwrap();
    let run = |case: &xdh::Test| {
        let fields = [
            &[][..],
            &case.shared_secret,
            &case.public_key,
            &[0; 32],
            &[],
        ];
        let expected = xof("X25519-nothing", "hybrid-secret", &fields, 32);
        // The KEM refuses no point.
        Some(agree::<X25519Hybrid<Nothing>>(&case.private_key, &case.public_key) == Some(expected))
    };
    let cases = || set.test_groups.iter().flat_map(|group| &group.tests);
    judge([500, 0], || {
        cases().map(|it| (it.tc_id, it.result, run(it))).collect()
    });
}

#[test]
fn p384() {
    let set = ecdh::TestSet::load(ecdh::TestName::EcdhSecp384r1Ecpoint).unwrap();
    let run = |case: &ecdh::Test| {
        let padded = [&[0; 48], &case.private_key[..]].concat();
        let as_key = PublicKey::<P384Hybrid<Nothing>>::from_bytes(&case.public_key);
        let shared =
            agree::<P384Hybrid<Nothing>>(padded.last_chunk::<48>().unwrap(), &case.public_key);
        assert_eq!(as_key.is_ok(), shared.is_some());
        let fields = [
            &case.shared_secret[..],
            &case.public_key,
            &[0; 97],
            b"P384-nothing",
        ];
        Some(shared? == Sha3_256::digest(fields.concat())[..])
    };
    let cases = || set.test_groups.iter().flat_map(|group| &group.tests);
    judge([700, 15], || {
        cases().map(|it| (it.tc_id, it.result, run(it))).collect()
    });
}
