//! What every KEM promises through the shared key types.

use kem::{Decapsulate, Encapsulate, KeyExport, TryKeyInit};
use latkex_ake::X25519Hybrid;
use latkex_ake::research::{JarJarFo, NewHopeUsenixFo};
use latkex_core::{CcaKem, EphemeralSecret, Error, Kem, PublicKey, SecretKey, hazmat};
use latkex_lwe_frodo::*;
use latkex_ring_lwe::*;
use latkex_testkit::{Replay, on_each_backend, rng};
use rand::Rng;

fn refuses_wrong_lengths<K: Kem, T>(
    item: &'static str,
    expected: usize,
    parse: impl Fn(&[u8]) -> Result<T, Error>,
) {
    for actual in [0, 1, expected - 1, expected + 1, 10 * expected] {
        let error = parse(&vec![0; actual]).err().unwrap();
        assert!(matches!(error, Error::Length { .. }));
        assert_eq!(
            error.to_string(),
            format!("{} {item} must be {expected} bytes, got {actual}", K::NAME)
        );
    }
}

fn check_kem<K: Kem>() {
    let (secret, public) = EphemeralSecret::<K>::generate(&mut rng(1));
    refuses_wrong_lengths::<K, _>("public key", K::PUBLIC_KEY_SIZE, PublicKey::<K>::from_bytes);
    refuses_wrong_lengths::<K, _>("secret key", K::SECRET_KEY_SIZE, hazmat::import_secret::<K>);
    refuses_wrong_lengths::<K, _>("seed", K::SEED_SIZE, hazmat::generate::<K>);
    refuses_wrong_lengths::<K, _>("coins", K::COINS_SIZE, |coins| {
        hazmat::encapsulate(&public, coins)
    });
    refuses_wrong_lengths::<K, _>("ciphertext", K::CIPHERTEXT_SIZE, |bytes| {
        hazmat::decapsulate(&secret, bytes)
    });

    let (ciphertext, shared) = public.encapsulate(&mut rng(2));
    let prepared = public.clone().into_prepared();
    let mut noise = vec![0; K::CIPHERTEXT_SIZE];
    rng(3).fill_bytes(&mut noise);
    let rubbish = [noise, vec![0xff; K::CIPHERTEXT_SIZE]];
    let answers = || {
        rubbish
            .each_ref()
            .map(|bytes| hazmat::decapsulate(&secret, bytes).unwrap())
    };
    let first_answers = answers();
    on_each_backend(|backend| {
        let (again, key) = prepared.encapsulate(&mut rng(2));
        assert!(again == ciphertext && key == shared, "on {backend}");
        assert_eq!(answers(), first_answers, "on {backend}");
    });

    assert_eq!(
        format!("{secret:?} {shared:?}"),
        format!("EphemeralSecret<{}> SharedSecret", K::NAME)
    );
    assert_eq!(secret.decapsulate(&ciphertext).unwrap(), shared);
}

fn check_reusable<K: CcaKem>() {
    check_kem::<K>();
    let mut seed = vec![0; SecretKey::<K>::SEED_SIZE];
    rng(4).fill_bytes(&mut seed);
    let draws: Vec<_> = seed
        .chunks(seed.len() / K::SEED_DRAWS)
        .map(Vec::from)
        .collect();
    let secret = SecretKey::<K>::from_seed(&seed).unwrap();
    assert_eq!(
        SecretKey::<K>::generate(&mut Replay::new(draws)).as_bytes(),
        secret.as_bytes()
    );
    assert_eq!(format!("{secret:?}"), format!("SecretKey<{}>", K::NAME));

    refuses_wrong_lengths::<K, _>("secret key", K::SECRET_KEY_SIZE, SecretKey::<K>::from_bytes);
    // These fall in the lattice secret, the public key, and the key's hash or the X25519 scalar.
    for at in [
        100,
        K::SECRET_KEY_SIZE / 3,
        K::SECRET_KEY_SIZE * 2 / 3,
        K::SECRET_KEY_SIZE - 40,
    ] {
        let mut damaged = secret.as_bytes().to_vec();
        // Clearing a bit cannot take a coefficient out of range, which would be another error.
        let byte = damaged[at..].iter_mut().find(|byte| **byte != 0).unwrap();
        *byte &= *byte - 1;
        let inconsistent = Error::InconsistentSecretKey { scheme: K::NAME };
        assert_eq!(
            SecretKey::<K>::from_bytes(&damaged).err(),
            Some(inconsistent),
            "byte {at}"
        );
    }

    let shared_key = SecretKey::<K>::from_bytes(secret.as_bytes())
        .unwrap()
        .into_prepared();
    assert_eq!(shared_key.public_key(), secret.public_key());
    std::thread::scope(|scope| {
        for thread in 0..2 {
            let (secret, shared_key) = (&secret, &shared_key);
            scope.spawn(move || {
                let (ciphertext, sent) = secret.public_key().encapsulate(&mut rng(thread));
                assert_eq!(shared_key.decapsulate(&ciphertext).unwrap(), sent);
            });
        }
    });
}

/// Code that knows only RustCrypto's traits gets what the inherent methods give.
fn check_rustcrypto<K>()
where
    K: CcaKem + kem::Kem<DecapsulationKey: Decapsulate + KeyExport + TryKeyInit>,
{
    let (secret, public) = K::generate_keypair_from_rng(&mut rng(5));
    let (ciphertext, sent) = public.encapsulate_with_rng(&mut rng(6));
    let imported = K::DecapsulationKey::new(&secret.to_bytes()).unwrap();
    assert_eq!(imported.decapsulate(&ciphertext), sent);
    assert_eq!(
        K::EncapsulationKey::new(&public.to_bytes()).unwrap(),
        public
    );

    let inherent = SecretKey::<K>::generate(&mut rng(5));
    assert_eq!(inherent.as_bytes(), &secret.to_bytes()[..]);
    assert_eq!(
        inherent.decapsulate(&ciphertext).unwrap().as_bytes(),
        &sent[..]
    );
}

#[test]
fn one_use_kems() {
    check_kem::<latkex_ring_lwe::research::JarJar>();
    check_kem::<latkex_ake::MlKem1024>();
    check_kem::<NewHope2015>();
    check_kem::<NewHopeUsenix>();
    check_kem::<NewHope512Cpa>();
    check_kem::<NewHope1024Cpa>();
    check_kem::<X25519Hybrid<NewHope1024Cpa>>();
}

#[test]
fn reusable_kems() {
    check_reusable::<JarJarFo>();
    check_reusable::<NewHopeUsenixFo>();
    check_reusable::<NewHope512Cca>();
    check_reusable::<NewHope1024Cca>();
    check_reusable::<FrodoKem640Shake>();
    check_reusable::<EFrodoKem1344Aes>();
    check_reusable::<X25519Hybrid<FrodoKem976Aes>>();
}

#[test]
fn rustcrypto_traits() {
    check_rustcrypto::<NewHope1024Cca>();
    check_rustcrypto::<FrodoKem640Aes>();
    check_rustcrypto::<latkex_ake::MlKem1024>();
}

/// Includes the bit that X25519 ignores, and a low bit that NewHope's decryption would correct.
#[test]
fn changing_either_half_of_a_hybrid_ciphertext_changes_the_secret() {
    let (secret, public) = EphemeralSecret::<X25519Hybrid<NewHope1024Cpa>>::generate(&mut rng(8));
    let (ciphertext, shared) = public.encapsulate(&mut rng(9));
    for (at, mask) in [(0, 0x01), (1792, 0x01), (2176, 0x01), (2207, 0x80)] {
        let mut altered = ciphertext.clone();
        altered[at] ^= mask;
        assert_ne!(
            hazmat::decapsulate(&secret, &altered).unwrap(),
            shared,
            "byte {at}"
        );
    }
}

#[test]
fn every_reusable_key_recognises_its_own_ciphertexts_and_no_others() {
    fn check<K: latkex_core::CcaKem>() {
        let rng = &mut latkex_testkit::rng(1);
        let [key, other] = &[(); 2].map(|()| latkex_core::SecretKey::<K>::generate(rng));
        let (ciphertext, _) = key.public_key().encapsulate(rng);
        let mut altered = ciphertext.clone();
        altered[K::CIPHERTEXT_SIZE / 2] ^= 1;
        for (key, ciphertext, expected) in [
            (key, &ciphertext, true),
            (other, &ciphertext, false),
            (key, &altered, false),
        ] {
            let (shared, is_ours) = latkex_core::hazmat::recognise(key, ciphertext).unwrap();
            assert_eq!(bool::from(is_ours), expected, "{}", K::NAME);
            assert_eq!(shared, key.decapsulate(ciphertext).unwrap());
        }
    }
    latkex_ake::catalogue::list!((); reusable<K> => check::<K>());
}

fn refuses_low_orders<S: latkex_ake::Suite, K: CcaKem>() {
    use latkex_ake::{Identity, PublicIdentity};
    let identity = Identity::<S>::generate(&mut rng(1));
    let order_8 = "e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800";
    for point in [vec![0; 32], latkex_testkit::unhex(order_8)] {
        let [secret, public] = [identity.as_bytes(), identity.public().as_bytes()]
            .map(|bytes| [&bytes[..bytes.len() - 32], &point].concat());
        let error = PublicIdentity::<S>::from_bytes(&public).unwrap_err();
        assert_eq!(error, Error::LowOrderPoint { scheme: K::NAME });
        assert!(error.to_string().ends_with("has a low order"));
        assert!(Identity::<S>::from_bytes(&secret).is_err());
        // A bare KEM authenticates nobody, and is secure while its other half is.
        assert!(PublicKey::<K>::from_bytes(&public).is_ok());
    }
}

#[test]
fn an_identity_with_a_point_of_low_order_does_not_load() {
    use latkex_ake::suites::*;
    refuses_low_orders::<FsxyX25519FrodoKem976Aes, X25519Hybrid<FrodoKem976Aes>>();
    refuses_low_orders::<FsxyX25519NewHope1024, X25519Hybrid<NewHope1024Cca>>();
}

/// Its seed is wiped here, so only a key that was expanded earlier can still decapsulate.
#[test]
fn a_reusable_ml_kem_key_is_expanded_once() {
    use latkex_core::hazmat::RawKem;
    type Hybrid = X25519Hybrid<latkex_ake::MlKem1024>;
    let key = SecretKey::<Hybrid>::generate(&mut rng(1));
    let (ciphertext, sent) = key.public_key().encapsulate(&mut rng(2));
    let (expanded, mut shared) = (Hybrid::raw_expand_secret(key.as_bytes()), [0; 32]);
    let without_seed = [&[0; 64], &key.as_bytes()[64..]].concat();
    Hybrid::raw_decapsulate(&without_seed, expanded.as_ref(), &ciphertext, &mut shared);
    assert_eq!(shared, sent.as_bytes());
}
