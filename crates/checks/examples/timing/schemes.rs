//! The experiments on KEMs and signatures.

use std::ops::Range;

use latkex_ake::SignatureScheme;
use latkex_checks::types::*;
use latkex_core::{SharedSecret, hazmat};

use crate::bench::Bench;
use crate::inputs::{alter, fixed_or_random, generator, random_bytes, seed};

/// A batch of this size fills the widest lanes.
const BATCH: usize = 8;

pub fn coins<K: Kem>(bench: &mut Bench) {
    let (_, public) = EphemeralSecret::<K>::generate(&mut rand::rng());
    let encapsulate = |coins: &[u8]| hazmat::encapsulate(&public, coins).unwrap().1;
    let coins = random_bytes(K::COINS_SIZE);
    let fixed = encapsulate(&coins);
    bench.check(
        &format!("{}: encapsulation, fixed or random coins", K::NAME),
        |random| fixed_or_random(&coins, random, 0..0),
        |coins| is(encapsulate(&coins), &fixed),
    );
}

pub fn keys<K: Kem>(bench: &mut Bench) {
    let (secret, public) = EphemeralSecret::<K>::generate(&mut rand::rng());
    let (ciphertext, sent) = public.encapsulate(&mut rand::rng());
    let key = hazmat::export_secret(&secret);
    // The public key inside a secret one stays, as expanding it takes a time of its own.
    let kept = find(public.as_bytes(), key);
    bench.check(
        &format!("{}: decapsulation, right or random key", K::NAME),
        |random| hazmat::import_secret::<K>(&fixed_or_random(key, random, kept.clone())).unwrap(),
        |secret| is(hazmat::decapsulate(&secret, &ciphertext).unwrap(), &sent),
    );
}

pub fn ciphertexts<K: Kem>(bench: &mut Bench) {
    let (secret, public) = EphemeralSecret::<K>::generate(&mut rand::rng());
    let (valid, sent) = public.encapsulate(&mut rand::rng());
    let decapsulate = |ciphertext: &[u8]| hazmat::decapsulate(&secret, ciphertext);
    // A coefficient that is pushed out of range is refused early, which tells no secret. And a
    // passively secure scheme rounds a small change away.
    let is_rejected =
        |&at: &usize| decapsulate(&alter(&valid, &[at], true)).is_ok_and(|shared| shared != sent);
    let places = Vec::from_iter((0..valid.len()).filter(is_rejected).take(16));
    bench.check(
        &format!("{}: decapsulation, valid or altered", K::NAME),
        |altered| alter(&valid, &places, altered),
        |ciphertext| is(decapsulate(&ciphertext).unwrap(), &sent),
    );
}

pub fn prepared<K: CcaKem>(bench: &mut Bench) {
    let key = |random| SecretKey::<K>::generate(&mut generator(random)).into_prepared();
    let secret = key(false);
    let encapsulate = |mut rng| secret.public_key().encapsulate(&mut rng);
    let (valid, sent) = encapsulate(generator(false));
    bench.check(
        &format!("{}, prepared: fixed or random coins", K::NAME),
        generator,
        |rng| is(encapsulate(rng).1, &sent),
    );
    bench.check(
        &format!("{}, prepared: valid or altered", K::NAME),
        |altered| alter(&valid, &[0, 1, 2, 3], altered),
        |ciphertext| is(secret.decapsulate(&ciphertext).unwrap(), &sent),
    );
    bench.check(
        &format!("{}, prepared: right or random key", K::NAME),
        key,
        // The key is dropped after the clock has stopped.
        |key| {
            let is_right = key.decapsulate(&valid).unwrap() == sent;
            (key, is_right)
        },
    );
}

pub fn batches<K: CcaKem>(bench: &mut Bench) {
    let secrets = [(); BATCH].map(|()| SecretKey::<K>::generate(&mut rand::rng()));
    let keys = secrets.each_ref().map(SecretKey::public_key);
    let encapsulate = |mut rng| PublicKey::encapsulate_batch(keys, &mut rng).remove(0).1;
    let fixed = encapsulate(generator(false));
    bench.check(
        &format!("{}, a batch: fixed or random coins", K::NAME),
        generator,
        |rng| is(encapsulate(rng), &fixed),
    );

    let secret = SecretKey::<K>::generate(&mut rand::rng()).into_prepared();
    let sent = [(); BATCH].map(|()| secret.public_key().encapsulate(&mut rand::rng()));
    bench.check(
        &format!("{}, a batch: valid or altered", K::NAME),
        |altered| (sent.each_ref()).map(|(valid, _)| alter(valid, &[0, 1, 2, 3], altered)),
        |batch| {
            is(
                secret.decapsulate_batch(&batch).remove(0).unwrap(),
                &sent[0].1,
            )
        },
    );
}

/// The number of attempts varies, by the same law for every key. That hides a small leak, so the
/// planted one is larger.
pub fn signing<G: SignatureScheme>(bench: &mut Bench, name: &str) {
    let key = |random| {
        let mut secret = vec![0; G::SECRET_KEY_SIZE];
        G::generate(&seed(random), &mut secret);
        (G::read_secret(&secret).unwrap().0, random)
    };
    bench.check_with(
        &format!("{name}: signing, fixed or random key"),
        0.2,
        key,
        |(key, random)| (G::sign(&key, b"text", &mut rand::rng()), random),
    );
}

/// Secrets compare in constant time.
fn is(shared: SharedSecret, expected: &SharedSecret) -> ((), bool) {
    ((), shared == *expected)
}

/// Where `part` is in `whole`, or an empty range.
fn find(part: &[u8], whole: &[u8]) -> Range<usize> {
    let start = whole.windows(part.len()).position(|it| it == part);
    start.map_or(0..0, |start| start..start + part.len())
}
