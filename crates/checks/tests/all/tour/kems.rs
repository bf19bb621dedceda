use latkex_checks::types::*;
use latkex_core::hazmat;
use latkex_simd::keccak::Function;
use rand::RngExt;

use super::keys::store;
use super::{Route, Tour};

pub fn one_use<K: Kem>(tour: &mut Tour) {
    let pair = EphemeralSecret::<K>::generate(&mut tour.rng);
    exchange(tour, pair);
}

fn exchange<K: Kem>(tour: &mut Tour, (secret, public): (EphemeralSecret<K>, PublicKey<K>)) {
    let (ciphertext, sent) = public.encapsulate(&mut tour.rng);
    let bytes = hazmat::export_secret(&secret);
    let sizes = [public.as_bytes(), bytes, &ciphertext, sent.as_bytes()].map(<[u8]>::len);
    tour.facts.push(format!(
        "public key, secret key, ciphertext and shared secret: {sizes:?}; seed {}; coins {}",
        K::SEED_SIZE,
        K::COINS_SIZE
    ));
    publish_key(tour, public.as_bytes());
    tour.publish(&ciphertext);
    tour.secret(bytes);
    tour.secret(sent.as_bytes());
    tour.show(&secret);
    tour.show(&public);
    tour.show(&sent);

    tour.parser("public key", public.as_bytes(), PublicKey::<K>::from_bytes);
    tour.parser("one-use secret", bytes, hazmat::import_secret::<K>);
    tour.parser("ciphertext", &ciphertext, |c| {
        hazmat::decapsulate(&secret, c)
    });
    tour.parser("seed", &vec![1; K::SEED_SIZE], hazmat::generate::<K>);
    tour.parser("string of coins", &vec![1; K::COINS_SIZE], |c| {
        hazmat::encapsulate(&public, c)
    });
    assert_eq!(secret.decapsulate(&ciphertext), Ok(sent));
}

/// A secret key may also hold the hash of its public key, or of a hybrid one's lattice half.
pub fn publish_key(tour: &mut Tour, public: &[u8]) {
    tour.publish(public);
    let mut inputs = vec![public.to_vec(), public[..public.len() - 32].to_vec()];
    for name in [JarJarFo::NAME, NewHopeUsenixFo::NAME] {
        let fields = [b"latkex-ake-v1", name.as_bytes(), b"fo-public-key", public];
        let framed = |field: &[u8]| [&(field.len() as u32).to_le_bytes(), field].concat();
        inputs.push(fields.map(framed).concat());
    }
    for input in inputs {
        for function in [Function::Shake128, Function::Shake256] {
            let mut hash = [0; 32];
            function.hash(&[&input], &mut hash);
            tour.publish(&hash);
        }
    }
}

pub fn reusable<K: CcaKem>(tour: &mut Tour) {
    one_use::<K>(tour);
    let generated = SecretKey::<K>::generate(&mut tour.rng);
    let public = store(
        tour,
        generated.public_key(),
        generated.public_key().as_bytes(),
    );
    let secret = store(tour, &generated.clone(), generated.as_bytes()).into_prepared();
    publish_key(tour, public.as_bytes());
    tour.show(&secret);
    tour.parser("secret key", secret.as_bytes(), SecretKey::<K>::from_bytes);
    tour.parser(
        "key's seed",
        &vec![1; K::SEED_SIZE],
        SecretKey::<K>::from_seed,
    );

    let (mut ciphertext, sent) = secret.public_key().encapsulate(&mut tour.rng);
    tour.publish(&ciphertext);
    tour.parser("reusable key's ciphertext", &ciphertext, |c| {
        secret.decapsulate(c)
    });
    assert_eq!(secret.decapsulate(&ciphertext).as_ref(), Ok(&sent));
    ciphertext[0] ^= 1;
    let rejection = secret.decapsulate(&ciphertext).unwrap();
    assert_ne!(rejection, sent);
    tour.secret(sent.as_bytes());
    tour.secret(rejection.as_bytes());
}

pub struct OurA;

impl FixedA for OurA {
    type Set = Singh256;
    const NAME: &str = "Singh-256 on a fixed a";

    fn write(coefficients: &mut [u32]) {
        latkex_testkit::rng(7).fill(coefficients);
    }
}

pub const OTHER_INTERFACES: [(&str, Route); 6] = [
    (OurA::NAME, one_use::<WithFixedA<OurA>>),
    ("NewHope's cached a", |tour| {
        let cached = latkex_ring_lwe::CachedA::<NewHope1024Cpa>::generate(&mut tour.rng);
        tour.show(&cached);
        let pair = cached.key_pair(&mut tour.rng);
        exchange(tour, pair);
    }),
    ("Frodo's cached A", |tour| {
        let cached = latkex_lwe_frodo::CachedA::<FrodoChallenge>::generate(&mut tour.rng);
        tour.show(&cached);
        let pair = cached.key_pair(&mut tour.rng);
        exchange(tour, pair);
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
fn traits<K>(tour: &mut Tour)
where
    K: kem::Kem<DecapsulationKey: kem::Decapsulate>,
{
    use kem::{Decapsulate, Encapsulate, KeyExport};
    let (secret, public) = K::generate_keypair_from_rng(&mut tour.rng);
    out_of_line(|| publish_key(tour, &public.to_bytes()));
    out_of_line(|| {
        let pair = public.encapsulate_with_rng(&mut tour.rng);
        assert_eq!(secret.decapsulate(&pair.0), pair.1);
        tour.publish(&pair.0);
        tour.secret(&pair.1);
    });
}

#[inline(never)]
fn out_of_line(step: impl FnOnce()) {
    step();
}
