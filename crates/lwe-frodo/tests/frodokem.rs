//! Each of the twelve sets against the `frodo-kem` crate and the designers' software.

use frodo_kem::Algorithm;
use latkex_core::{CcaKem, hazmat};
use latkex_lwe_frodo::*;
use latkex_testkit::{
    assert_on_each_backend, on_each_backend, rng, shake256, sweep, unhex, vector_file,
};
use shake::Shake128;
use shake::digest::ExtendableOutput;

fn interoperates<K: CcaKem>(peer: Algorithm) {
    let rng = &mut rng(1);
    on_each_backend(|_| {
        let ours = SecretKey::<K>::generate(rng);
        let public = peer
            .encryption_key_from_bytes(ours.public_key().as_bytes())
            .unwrap();
        let (ciphertext, sent) = peer.encapsulate_with_rng(&public, rng).unwrap();
        assert_eq!(
            ours.decapsulate(ciphertext.value()).unwrap().as_bytes(),
            sent.value()
        );

        let (public, theirs) = peer.generate_keypair(rng);
        let (ciphertext, sent) = PublicKey::<K>::from_bytes(public.value())
            .unwrap()
            .encapsulate(rng);
        let (received, _) = peer
            .decapsulate(&theirs, &peer.ciphertext_from_bytes(&ciphertext).unwrap())
            .unwrap();
        assert_eq!(received.value(), sent.as_bytes());

        let imported = SecretKey::<K>::from_bytes(theirs.value()).unwrap();
        assert_eq!(imported.decapsulate(&ciphertext).unwrap(), sent);
    });
}

/// A copy of `bytes` that starts `offset` bytes into a cache line.
fn placed(bytes: &[u8], offset: usize) -> &'static mut [u8] {
    let room = vec![0; bytes.len() + 128].leak();
    let start = room.as_ptr().align_offset(64) + offset;
    room[start..][..bytes.len()].copy_from_slice(bytes);
    &mut room[start..][..bytes.len()]
}

/// The key types copy keys to blocks of their own, so this calls the functions beneath them.
fn takes_any_address<K: CcaKem>() {
    let (seed, coins) = (vec![1; K::SEED_SIZE], vec![2; K::COINS_SIZE]);
    let key = SecretKey::<K>::from_seed(&seed).unwrap();
    let (ciphertext, sent) = hazmat::encapsulate(key.public_key(), &coins).unwrap();
    let (public, sent) = (key.public_key().as_bytes(), sent.as_bytes());
    let expected = [public, key.as_bytes(), &ciphertext, sent, sent].map(Vec::from);
    for offset in [1, 2, 39] {
        assert_on_each_backend(expected.clone(), || {
            let [pk, sk, ct, sent, received] =
                (expected.each_ref()).map(|bytes| placed(&vec![0; bytes.len()], offset));
            K::raw_generate(placed(&seed, offset), pk, sk);
            K::raw_encapsulate(pk, None, placed(&coins, offset), ct, sent);
            K::raw_decapsulate(sk, None, ct, received);
            [pk, sk, ct, sent, received].map(Vec::from)
        });
    }
}

/// H(ct ‖ s).
fn rejection_secret<K: CcaKem>(secret: &SecretKey<K>, ciphertext: &[u8]) -> Vec<u8> {
    let input = [ciphertext, &secret.as_bytes()[..K::SHARED_SECRET_SIZE]].concat();
    if K::SHARED_SECRET_SIZE > 16 {
        return shake256(&[&input], K::SHARED_SECRET_SIZE);
    }
    let mut output = vec![0; 16];
    Shake128::digest_xof(input, &mut output);
    output
}

/// Changes each of the first and last 16 bits of c1, c2 and the salt, and one bit of each of c2's
/// entries: high ones change the decoded message and low ones do not. Then bits all over c1.
fn rejects_exactly<K: CcaKem>(n: usize) {
    let c1_end = 8 * (K::PUBLIC_KEY_SIZE - 16);
    let d = c1_end / (8 * n);
    let (c2_end, end) = (c1_end + 64 * d, 8 * K::CIPHERTEXT_SIZE);
    let mut bits = Vec::new();
    for (start, end) in [(0, c1_end), (c1_end, c2_end), (c2_end, end)] {
        if start < end {
            bits.extend((start..start + 16).chain(end - 16..end));
        }
    }
    bits.extend((0..64).map(|entry| c1_end + entry * d + entry % d));
    bits.extend((0..c1_end).step_by(2039));

    let secret = SecretKey::<K>::generate(&mut rng(2));
    let prepared = SecretKey::<K>::from_bytes(secret.as_bytes())
        .unwrap()
        .into_prepared();
    let (ciphertext, _) = secret.public_key().encapsulate(&mut rng(3));
    for case in sweep(bits.len()) {
        let mut altered = ciphertext.clone();
        altered[bits[case] / 8] ^= 0x80 >> (bits[case] % 8);
        // Both kinds of key compare alike, and the prepared one is far quicker.
        let key = if case % 16 == 0 { &secret } else { &prepared };
        assert_on_each_backend(rejection_secret(&secret, &altered), || {
            key.decapsulate(&altered).unwrap().as_bytes().to_vec()
        });
    }
}

fn stays_within_256_kib<K: CcaKem>() {
    let rng = &mut rng(4);
    let secret = SecretKey::<K>::generate(rng);
    let (ciphertext, _) = secret.public_key().encapsulate(rng);
    for usage in [
        allocation_counter::measure(|| drop(SecretKey::<K>::generate(rng))),
        allocation_counter::measure(|| drop(secret.public_key().encapsulate(rng))),
        allocation_counter::measure(|| drop(secret.decapsulate(&ciphertext))),
    ] {
        assert!(
            (1..=256 << 10).contains(&usage.bytes_max),
            "{} bytes",
            usage.bytes_max
        );
    }
}

#[test]
fn a_batch_takes_no_more_heap_beside_its_results_as_it_grows() {
    let secret = SecretKey::<FrodoKem640Aes>::generate(&mut rng(4)).into_prepared();
    let beside_results =
        |usage: allocation_counter::AllocationInfo| usage.bytes_max as i64 - usage.bytes_current;
    let (mut sent, mut received) = (Vec::new(), Vec::new());
    let keys = [secret.public_key(); 200];
    let sending =
        allocation_counter::measure(|| sent = PublicKey::encapsulate_batch(keys, &mut rng(5)));
    let ciphertexts = Vec::from_iter(sent.iter().map(|it| &it.0));
    let receiving =
        allocation_counter::measure(|| received = secret.decapsulate_batch(&ciphertexts));
    for bytes in [sending, receiving].map(beside_results) {
        assert!((1..=1 << 20).contains(&bytes), "{bytes} bytes");
    }
}

fn prepares_in<K: CcaKem>(tenths_of_a_megabyte: i64) {
    let secret = SecretKey::<K>::generate(&mut rng(5));
    let mut prepared = None;
    let kept =
        allocation_counter::measure(|| prepared = Some(secret.into_prepared())).bytes_current;
    assert_eq!((kept + 50_000) / 100_000, tenths_of_a_megabyte);
}

fn matches_the_designers<K: CcaKem>() {
    let entry = vector_file(&format!("frodo/kem/{}.count0.rsp", K::NAME));
    let field = |name| {
        unhex(
            entry
                .lines()
                .find_map(|line| line.strip_prefix(name))
                .unwrap(),
        )
    };
    let secret = SecretKey::<K>::from_bytes(&field("sk = ")).unwrap();
    let decapsulate =
        |ciphertext: &[u8]| secret.decapsulate(ciphertext).unwrap().as_bytes().to_vec();
    assert_eq!(secret.public_key().as_bytes(), field("pk = "));
    assert_on_each_backend(field("ss = "), || decapsulate(&field("ct = ")));

    let mut checked = 0;
    for line in vector_file("frodo/kem/rejection.txt").lines() {
        if let [set, offset, mask, expected] = line.split(' ').collect::<Vec<_>>()[..]
            && set == K::NAME
        {
            let mut ciphertext = field("ct = ");
            ciphertext[offset.parse::<usize>().unwrap()] ^= unhex(mask)[0];
            assert_on_each_backend(unhex(expected), || decapsulate(&ciphertext));
            checked += 1;
        }
    }
    assert_eq!(checked, 8);
}

macro_rules! sets {
    ($($module:ident: $set:ident, $peer:ident, $n:literal, $prepared:literal;)*) => {$(
        mod $module {
            use super::*;

            #[test]
            fn interoperates_both_ways() {
                interoperates::<$set>(Algorithm::$peer);
            }

            #[test]
            fn a_changed_bit_gives_exactly_the_rejection_secret() {
                rejects_exactly::<$set>($n);
            }

            #[test]
            fn keys_and_ciphertexts_may_be_unaligned() {
                takes_any_address::<$set>();
            }

            #[test]
            fn takes_the_documented_heap() {
                stays_within_256_kib::<$set>();
                prepares_in::<$set>($prepared);
            }

            #[test]
            #[ignore = "needs LATKEX_VECTORS"]
            fn accepts_and_rejects_as_the_designers_do() {
                matches_the_designers::<$set>();
            }
        }
    )*};
}

sets! {
    frodo_640_aes: FrodoKem640Aes, FrodoKem640Aes, 640, 8;
    frodo_976_aes: FrodoKem976Aes, FrodoKem976Aes, 976, 19;
    frodo_1344_aes: FrodoKem1344Aes, FrodoKem1344Aes, 1344, 36;
    frodo_640_shake: FrodoKem640Shake, FrodoKem640Shake, 640, 8;
    frodo_976_shake: FrodoKem976Shake, FrodoKem976Shake, 976, 19;
    frodo_1344_shake: FrodoKem1344Shake, FrodoKem1344Shake, 1344, 36;
    efrodo_640_aes: EFrodoKem640Aes, EphemeralFrodoKem640Aes, 640, 8;
    efrodo_976_aes: EFrodoKem976Aes, EphemeralFrodoKem976Aes, 976, 19;
    efrodo_1344_aes: EFrodoKem1344Aes, EphemeralFrodoKem1344Aes, 1344, 36;
    efrodo_640_shake: EFrodoKem640Shake, EphemeralFrodoKem640Shake, 640, 8;
    efrodo_976_shake: EFrodoKem976Shake, EphemeralFrodoKem976Shake, 976, 19;
    efrodo_1344_shake: EFrodoKem1344Shake, EphemeralFrodoKem1344Shake, 1344, 36;
}

mod own_sets {
    use latkex_lwe_frodo::research::{CustomFrodoKem, FrodoKemDesign, FrodoParameters, Generator};

    use super::*;

    struct Like640<const N: usize, const Q: u32, const B: usize, const SHAKE: bool>;

    impl<const N: usize, const Q: u32, const B: usize, const SHAKE: bool> FrodoKemDesign
        for Like640<N, Q, B, SHAKE>
    {
        const NAME: &str = "own";
        const PARAMETERS: FrodoParameters = FrodoParameters {
            n: N,
            q: Q,
            variance: 7.84,
            weights: &[
                9288, 8720, 7216, 5264, 3384, 1918, 958, 422, 164, 56, 17, 4, 1,
            ],
            bits_per_entry: B,
            n_bar: 8,
            m_bar: 8,
        };
        const GENERATOR: Generator = if SHAKE {
            Generator::Shake
        } else {
            Generator::Aes
        };
    }

    /// A secret key, a ciphertext, its secret and a rejection, which a prepared key must agree with.
    fn transcript<K: CcaKem>() -> Vec<u8> {
        let plain = SecretKey::<K>::generate(&mut rng(1));
        let [one, other] = [plain.clone(), plain.into_prepared()].map(|key| {
            let (mut ciphertext, sent) = key.public_key().encapsulate(&mut rng(2));
            assert_eq!(key.decapsulate(&ciphertext).unwrap(), sent);
            ciphertext[0] ^= 1;
            let rejection = key.decapsulate(&ciphertext).unwrap();
            assert_ne!(rejection, sent);
            [
                key.as_bytes(),
                &ciphertext,
                sent.as_bytes(),
                rejection.as_bytes(),
            ]
            .concat()
        });
        assert!(one == other);
        one
    }

    #[test]
    fn a_standard_sets_numbers_give_that_set() {
        assert!(
            transcript::<CustomFrodoKem<Like640<640, 32768, 2, false>>>()
                == transcript::<FrodoKem640Aes>()
        );
        assert!(
            transcript::<CustomFrodoKem<Like640<640, 32768, 2, true>>>()
                == transcript::<FrodoKem640Shake>()
        );
    }

    /// These have an odd number of strips, and the shortest and the longest secret.
    #[test]
    fn other_shapes_agree_on_every_backend() {
        for run in [
            transcript::<CustomFrodoKem<Like640<72, 4096, 1, true>>>,
            transcript::<CustomFrodoKem<Like640<200, 65536, 4, false>>>,
            transcript::<CustomFrodoKem<Like640<104, 16384, 3, true>>>,
        ] {
            latkex_testkit::assert_on_each_backend(run(), run);
        }
    }
}
