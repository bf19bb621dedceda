//! The real exchanges, with their noise raised until they fail.

use latkex_core::pack::Packing;
use latkex_core::parameters::Described;
use latkex_core::ring::{NttImage, RingElement};
use latkex_core::{EphemeralSecret, PublicKey, hazmat};
use latkex_estimate::{Distribution, FrodoExchange, NewHopeExchange, Scheme};
use latkex_lwe_frodo::research::FrodoClassical;
use latkex_lwe_frodo::{CachedA, CachesA, FrodoRecommended, FrodoVariant};
use latkex_ring_lwe::NewHopeUsenix;
use latkex_testkit::rng;
use rand::RngExt;

use crate::schemes::{magnitudes, newhope_secret};

fn unpack(packing: &Packing, bytes: &[u8]) -> Vec<i16> {
    let mut words = vec![0; bytes.len() / packing.size(8) * 8];
    packing.unpack(bytes, &mut words);
    words
}

/// The digits of `key_bits` bits in which two keys differ.
fn wrong_digits(sent: &[u8], received: &[u8], key_bits: usize) -> usize {
    let [sent, received] = [sent, received].map(|key| unpack(&Packing::msb_first(key_bits), key));
    sent.iter().zip(received).filter(|(a, b)| *a != b).count()
}

/// Four standard deviations of a count, which is at most 15% here.
#[track_caller]
fn assert_agrees(counted: usize, trials: u32, log2_mean: f64) {
    let expected = f64::from(trials) * log2_mean.exp2();
    println!("{counted} wrong digits in {trials} exchanges, against {expected:.1} predicted");
    assert!(expected > 700.0);
    crate::assert_near(counted as f64, expected, 4.0 * expected.sqrt());
}

#[test]
fn truncated_frodo_fails_as_often_as_predicted() {
    fn check<K: CachesA + Described>(key_bits: usize, trials: u32) {
        let rng = &mut rng(1);
        let exchange = |_| {
            let (secret, public) = EphemeralSecret::<K>::generate(rng);
            let (reply, sent) = public.encapsulate(rng);
            let received = secret.decapsulate(&reply).unwrap();
            wrong_digits(sent.as_bytes(), received.as_bytes(), key_bits)
        };
        let counted = (0..trials).map(exchange).sum();
        let mut mean =
            FrodoExchange::new(592, 12, key_bits as u32, Scheme::of::<K>().noise().unwrap());
        (mean.entries, mean.dropped_bits) = (64 * 56, 3);
        assert_agrees(counted, trials, mean.log2_failure().unwrap());
        // That is several wrong entries in each exchange, and a chance is at most 1.
        assert_eq!(Scheme::of::<K>().log2_failure(), Some(0.0));
    }
    check::<FrodoVariant<FrodoClassical, 64, 56, 3>>(2, 170);
}

/// The law of the sum of so many samples.
fn summed(weights: &[f64], copies: usize) -> Distribution {
    let both_signs: Vec<_> = weights[1..].iter().rev().chain(weights).collect();
    let total: f64 = both_signs.iter().copied().sum();
    let mut law = vec![2f64.powi(60)];
    for _ in 0..copies {
        let mut next = vec![0.0; law.len() + both_signs.len() - 1];
        for (i, p) in law.iter().enumerate() {
            for (sum, &weight) in next[i..].iter_mut().zip(&both_signs) {
                *sum += p * weight / total;
            }
        }
        law = next;
    }
    let upper_half: Vec<_> = law[law.len() / 2..].iter().map(|&p| p as u64).collect();
    Distribution::from_weights(&upper_half).unwrap()
}

/// On one matrix A, a sum of key pairs with any signs is a key pair whose S and E are sums of samples.
#[test]
fn frodo_recommended_with_wider_noise_fails_as_often_as_predicted() {
    const COPIES: usize = 24;
    const TRIALS: u32 = 600;
    let (rng, mut counted) = (&mut rng(2), 0);
    let matrix = CachedA::<FrodoRecommended>::generate(rng);
    // The secret key, and the public key after its seed.
    let layouts = [(Packing::lsb_first(16), 0), (Packing::msb_first(15), 16)];
    let mut keys = [vec![], vec![]];
    let terms = [(); COPIES].map(|()| {
        let (secret, public) = matrix.key_pair(rng);
        keys = [hazmat::export_secret(&secret), public.as_bytes()].map(Vec::from);
        [0, 1].map(|i| unpack(&layouts[i].0, &keys[i][layouts[i].1..]))
    });
    for _ in 0..TRIALS {
        let signs = [(); COPIES].map(|()| if rng.random() { 1 } else { -1 });
        for (i, (packing, start)) in layouts.iter().enumerate() {
            let mut sums = [0i16; 752 * 8];
            for (term, sign) in terms.iter().zip(signs) {
                for (sum, word) in sums.iter_mut().zip(&term[i]) {
                    *sum = sum.wrapping_add(word.wrapping_mul(sign));
                }
            }
            packing.pack(&sums, &mut keys[i][*start..]);
        }
        let secret = hazmat::import_secret::<FrodoRecommended>(&keys[0]).unwrap();
        let public = PublicKey::<FrodoRecommended>::from_bytes(&keys[1]).unwrap();
        let (reply, sent) = public.encapsulate(rng);
        let received = secret.decapsulate(&reply).unwrap();
        counted += wrong_digits(sent.as_bytes(), received.as_bytes(), 4);
    }
    let mut exchange = FrodoExchange::new(752, 15, 4, crate::noise("Frodo-Recommended"));
    exchange.initiator_noise = summed(&[1206.0, 919.0, 406.0, 104.0, 15.0, 1.0], COPIES);
    assert_agrees(counted, TRIALS, exchange.log2_failure().unwrap());
}

fn newhope_bound(q: u32) -> Option<f64> {
    let exchange = NewHopeExchange::new(1024, q, 16).unwrap();
    exchange.best_bound().log2_failure.map(f64::exp2)
}

/// Multiplying a key pair by c multiplies the noise by at most c, so the bound for q/c applies.
#[test]
fn newhope_fails_only_once_the_bound_has_given_out() {
    const TRIALS: usize = 1000;
    let (rng, packing) = (&mut rng(3), Packing::lsb_first(14));
    let mut failures = |factor: i32| {
        let scaled = |key: &[u8]| {
            let mut key = key.to_vec();
            let words = unpack(&packing, &key[..1792]).into_iter();
            let words: Vec<_> = words
                .map(|x| (i32::from(x) * factor % 12289) as i16)
                .collect();
            packing.pack(&words, &mut key[..1792]);
            key
        };
        let fails = |_: &usize| {
            let (secret, public) = EphemeralSecret::<NewHopeUsenix>::generate(rng);
            let secret =
                hazmat::import_secret::<NewHopeUsenix>(&scaled(hazmat::export_secret(&secret)));
            let public = PublicKey::<NewHopeUsenix>::from_bytes(&scaled(public.as_bytes()));
            let (reply, sent) = public.unwrap().encapsulate(rng);
            secret.unwrap().decapsulate(&reply).unwrap() != sent
        };
        (0..TRIALS).filter(fails).count()
    };
    let (doubled, quadrupled) = (failures(2), failures(4));
    let bound = newhope_bound(12289 / 2).unwrap();
    println!(
        "{doubled} of {TRIALS} fail at twice the noise, bound {bound:.4}; {quadrupled} at four times"
    );
    assert!(bound < 0.1 && doubled as f64 <= bound * TRIALS as f64);
    assert!(quadrupled > 0 && newhope_bound(12289 / 4).is_none());
}

/// Real failures are too rare to count while the bound says anything. What it really bounds is
/// commoner: a key bit's noise passing 3q/4, here for a q at which the bound is just below 1.
#[test]
fn newhopes_noise_passes_the_tolerance_less_often_than_the_bound_says() {
    const TRIALS: usize = 3000;
    const Q: u32 = 4450;
    let rng = &mut rng(4);
    let mut draw = || newhope_secret::<NewHopeUsenix, 1024, 7>(rng);
    let mut window = [(); 5].map(|()| draw());
    let passes = |_: &usize| {
        window.rotate_left(1);
        window[4] = draw();
        let [mut sum, e, mut other, s, last] = window.clone();
        sum.mul_assign(&e);
        other.mul_assign(&s);
        sum.sub_assign(&other);
        sum.add_assign(&last);
        let noise = magnitudes(&sum);
        (0..256).any(|bit| noise[bit..].iter().step_by(256).sum::<i32>() >= 3 * Q as i32 / 4)
    };
    let (counted, bound) = (
        (0..TRIALS).filter(passes).count(),
        newhope_bound(Q).unwrap(),
    );
    println!("{counted} of {TRIALS} pass the tolerance, bound {bound:.3}");
    assert!(counted > 0 && counted as f64 <= bound * TRIALS as f64);
}
