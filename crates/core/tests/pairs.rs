//! The 16-bit steps that take two words, on all 2³² pairs, with the fastest backend.

use latkex_core::ring::{Ntt16, NttImage, RingElement};
use latkex_core::sample::kernels::binomial_16;

fn all_words() -> Vec<i16> {
    (i16::MIN..=i16::MAX).collect()
}

fn multiplies<const Q: i16, const ROOT: i16>() {
    let words = all_words();
    let (mut product, mut factor) = (Ntt16::<256, Q, ROOT>::ZERO, Ntt16::ZERO);
    for &b in &words {
        factor.words_mut().fill(b);
        for a in words.chunks(256) {
            product.words_mut().copy_from_slice(a);
            product.mul_assign(&factor);
            let residue = |(&a, &product): (&i16, &i16)| {
                (i32::from(a) * i32::from(b) - i32::from(product)) % i32::from(Q)
            };
            let wrong = (a.iter().zip(product.words())).fold(0, |any, pair| any | residue(pair));
            assert_eq!(wrong, 0, "{b} times one of {a:?}");
        }
    }
}

#[test]
#[ignore = "takes seconds"]
fn every_pair_multiplies_modulo_12289() {
    multiplies::<12289, 3>();
}

#[test]
#[ignore = "takes seconds"]
fn every_pair_multiplies_modulo_7681() {
    multiplies::<7681, 62>();
}

#[test]
#[ignore = "takes seconds"]
fn every_pair_gives_its_difference_of_weights() {
    let words = all_words();
    let weights = Vec::from_iter(words.iter().map(|word| word.count_ones() as i16));
    let mut random = Vec::from_iter(words.iter().map(|&word| [word, 0]));
    let mut samples = vec![0; words.len()];
    for (&minus, weight) in words.iter().zip(&weights) {
        random.iter_mut().for_each(|pair| pair[1] = minus);
        binomial_16(random.as_flattened(), &mut samples);
        samples.iter_mut().for_each(|sample| *sample += weight);
        assert!(samples == weights, "with {minus}");
    }
}
