use latkex_checks::types::*;
use latkex_core::hazmat;
use latkex_simd::keccak::Function;
use rand::RngExt;

use super::keys::store;
use super::{Exercise, Recording};

pub fn one_use<K: Kem>(recording: &mut Recording) {
    let pair = EphemeralSecret::<K>::generate(&mut recording.rng);
    exchange(recording, pair);
}

fn exchange<K: Kem>(
    recording: &mut Recording,
    (secret, public): (EphemeralSecret<K>, PublicKey<K>),
) {
    let (ciphertext, sent) = public.encapsulate(&mut recording.rng);
    let bytes = hazmat::export_secret(&secret);
    let sizes = [public.as_bytes(), bytes, &ciphertext, sent.as_bytes()].map(<[u8]>::len);
    recording.facts.push(format!(
        "public key, secret key, ciphertext and shared secret: {sizes:?}; seed {}; coins {}",
        K::SEED_SIZE,
        K::COINS_SIZE
    ));
    publish_key(recording, public.as_bytes());
    recording.publish(&ciphertext);
    recording.secret(bytes);
    recording.secret(sent.as_bytes());
    recording.show(&secret);
    recording.show(&public);
    recording.show(&sent);

    recording.parser("public key", public.as_bytes(), PublicKey::<K>::from_bytes);
    recording.parser("one-use secret", bytes, hazmat::import_secret::<K>);
    recording.parser("ciphertext", &ciphertext, |c| {
        hazmat::decapsulate(&secret, c)
    });
    recording.parser("seed", &vec![1; K::SEED_SIZE], hazmat::generate::<K>);
    recording.parser("string of coins", &vec![1; K::COINS_SIZE], |c| {
        hazmat::encapsulate(&public, c)
    });
    assert_eq!(secret.decapsulate(&ciphertext), Ok(sent));
}

/// A secret key may also hold the hash of its public key, or of a hybrid one's lattice half.
pub fn publish_key(recording: &mut Recording, public: &[u8]) {
    recording.publish(public);
    let mut inputs = Vec::from([0, 32, 97].map(|point| public[..public.len() - point].to_vec()));
    for name in [JarJarFo::NAME, NewHopeUsenixFo::NAME] {
        let fields = [b"latkex-ake-v1", name.as_bytes(), b"fo-public-key", public];
        let framed = |field: &[u8]| [&(field.len() as u32).to_le_bytes(), field].concat();
        inputs.push(fields.map(framed).concat());
    }
    for input in inputs {
        for function in [Function::Shake128, Function::Shake256] {
            let mut hash = [0; 32];
            function.hash(&[&input], &mut hash);
            recording.publish(&hash);
        }
    }
}

pub fn reusable<K: CcaKem>(recording: &mut Recording) {
    one_use::<K>(recording);
    let generated = SecretKey::<K>::generate(&mut recording.rng);
    let public = store(
        recording,
        generated.public_key(),
        generated.public_key().as_bytes(),
    );
    let secret = store(recording, &generated.clone(), generated.as_bytes()).into_prepared();
    publish_key(recording, public.as_bytes());
    recording.show(&secret);
    recording.parser("secret key", secret.as_bytes(), SecretKey::<K>::from_bytes);
    recording.parser(
        "key's seed",
        &vec![1; K::SEED_SIZE],
        SecretKey::<K>::from_seed,
    );

    let (mut ciphertext, sent) = secret.public_key().encapsulate(&mut recording.rng);
    recording.publish(&ciphertext);
    recording.parser("reusable key's ciphertext", &ciphertext, |c| {
        secret.decapsulate(c)
    });
    assert_eq!(secret.decapsulate(&ciphertext).as_ref(), Ok(&sent));
    ciphertext[0] ^= 1;
    let rejection = secret.decapsulate(&ciphertext).unwrap();
    assert_ne!(rejection, sent);
    recording.secret(sent.as_bytes());
    recording.secret(rejection.as_bytes());
}

pub struct OurA;

impl FixedA for OurA {
    type Set = Singh256;
    const NAME: &str = "Singh-256 on a fixed a";

    fn write(coefficients: &mut [u32]) {
        latkex_testkit::rng(7).fill(coefficients);
    }
}

fn batches<K: CcaKem>(recording: &mut Recording) {
    let key = SecretKey::<K>::generate(&mut recording.rng).into_prepared();
    publish_key(recording, key.public_key().as_bytes());
    let batch = PublicKey::encapsulate_batch([key.public_key(); 9], &mut recording.rng);
    let opened = key.decapsulate_batch(&Vec::from_iter(batch.iter().map(|it| &it.0)));
    recording.parser("ciphertext in a batch", &batch[0].0, |c| {
        key.decapsulate_batch(&[c]).remove(0)
    });
    for ((ciphertext, sent), received) in batch.iter().zip(opened) {
        recording.publish(ciphertext);
        recording.secret(sent.as_bytes());
        assert_eq!(received.as_ref(), Ok(sent));
    }
}

pub const OTHER_INTERFACES: [(&str, Exercise); 8] = [
    (
        "batches of FrodoKEM",
        batches::<X25519Hybrid<FrodoKem640Aes>>,
    ),
    ("batches of ML-KEM", batches::<X25519Hybrid<MlKem1024>>),
    (OurA::NAME, one_use::<WithFixedA<OurA>>),
    ("NewHope's cached a", |recording| {
        let cached = latkex_ring_lwe::CachedA::<NewHope1024Cpa>::generate(&mut recording.rng);
        recording.show(&cached);
        let pair = cached.key_pair(&mut recording.rng);
        exchange(recording, pair);
    }),
    ("Frodo's cached A", |recording| {
        let cached = latkex_lwe_frodo::CachedA::<FrodoChallenge>::generate(&mut recording.rng);
        recording.show(&cached);
        let pair = cached.key_pair(&mut recording.rng);
        exchange(recording, pair);
    }),
    (
        "a variant of Frodo",
        one_use::<FrodoVariant<FrodoChallenge, 16, 4, 1>>,
    ),
    (
        "the `kem` traits on FrodoKEM-1344-AES",
        traits::<FrodoKem1344Aes>,
    ),
    (
        "the `kem` traits on FrodoKEM-1344-SHAKE",
        traits::<FrodoKem1344Shake>,
    ),
];

/// These return a ciphertext of up to 21 KB on the stack.
fn traits<K>(recording: &mut Recording)
where
    K: kem::Kem<DecapsulationKey: kem::Decapsulate>,
{
    use kem::{Decapsulate, Encapsulate, KeyExport};
    let (secret, public) = K::generate_keypair_from_rng(&mut recording.rng);
    out_of_line(|| publish_key(recording, &public.to_bytes()));
    out_of_line(|| {
        let pair = public.encapsulate_with_rng(&mut recording.rng);
        assert_eq!(secret.decapsulate(&pair.0), pair.1);
        recording.publish(&pair.0);
        recording.secret(&pair.1);
    });
}

#[inline(never)]
fn out_of_line(step: impl FnOnce()) {
    step();
}
