//! The discrete Gaussian against its exact law, and its constants against Python's `decimal`.

use latkex_core::gaussian::{Fixed, Gaussian, Sigma, cumulative};
use latkex_testkit::{assert_on_each_backend, cases, shake256, sweep, unhex};
use proptest::prelude::*;

/// BLISS's, ZZDSD's, and the ends of the range.
const SIGMAS: [(u32, u32); 9] = [
    (107, 1),
    (215, 1),
    (250, 1),
    (271, 1),
    (3_145_728, 100),
    (6_291_456, 100),
    (425_396_146, 1000),
    (1415, 1000),
    (741_455, 1),
];

#[test]
fn series_are_right_to_320_bits() {
    let hex = |x: Fixed| -> String {
        let words = x.fraction::<5>();
        words.iter().rev().map(|w| format!("{w:016x}")).collect()
    };
    for (actual, expected) in [
        (
            Fixed::PI,
            "243f6a8885a308d313198a2e03707344a4093822299f31d0082efa98ec4e6c89452821e638d01377",
        ),
        (
            Fixed::LN_2,
            "b17217f7d1cf79abc9e3b39803f2f6af40f343267298b62d8a0d175b8baafa2be7b876206debac98",
        ),
        (
            Fixed::ratio(22, 7).exp_negative(),
            "0b0c7d0dcbbf5eacdfe7f9da0aada1bb7930bd81a091aa1f4b2bc939e849bf3d732ee7d3f6ba3cc5",
        ),
        (
            Fixed::integer(24).ln(),
            "2d94ef92459f167a01c4a81d111460c380ee0c4d0faab078dbbf34fcf44a241061c0e53356899e19",
        ),
    ] {
        assert_eq!(hex(actual), expected);
    }
    let ln_m = Fixed::ratio(2728, 1000).ln();
    let bound = Sigma::ratio(425_396_146, 1000)
        .twice_variance()
        .product(ln_m);
    assert_eq!(bound.ceil(), 363_215_373_864);
    assert_eq!(Fixed::integer(5).ceil(), 5);
}

#[test]
fn cumulative_tables_have_the_known_entries() {
    for (thousandths, first) in [
        (3192, 1_152_754_722_234_853_141),
        (3200, 1_149_872_835_429_266_008),
        (3397, 1_083_189_011_885_090_146),
    ] {
        let table: [Fixed; 32] = cumulative(Sigma::ratio(thousandths, 1000).falloff());
        assert_eq!(table[0].floor_scaled(63), first);
    }
    // BCNS's first entry falls short of 1/8 by only 2⁻²⁹².
    const BCNS: [Fixed; 52] = cumulative(Fixed::PI.over(64));
    assert_eq!(BCNS[0].fraction(), [u64::MAX, u64::MAX, u64::MAX >> 3]);
    assert_eq!(
        BCNS[1].fraction(),
        [0xe0c81da0d6a8bd22, 0x161abd186da13542, 0x5cef2c248806c827]
    );
    assert_eq!(BCNS[51].fraction(), [u64::MAX; 3]);
}

#[test]
fn exp_is_within_its_bound() {
    for (numerator, denominator) in SIGMAS {
        let sigma = Sigma::ratio(numerator, denominator);
        let gaussian = Gaussian::new(sigma);
        assert_eq!(gaussian.exp(0), 1 << 63);
        let vanishing = sigma.twice_variance().times(50).ceil();
        proptest!(cases(300), |(x in 0..vanishing, large in vanishing..)| {
            let exact = sigma.falloff().times(x).exp_negative().round_scaled(63) as u64;
            prop_assert!(gaussian.exp(x).abs_diff(exact) <= (exact >> 56) + 1);
            prop_assert_eq!(gaussian.exp(large), 0);
        });
    }
}

/// Pearson's statistic in standard deviations from its mean, over the classes that `class` names.
fn misfit(samples: &[i32], sigma: f64, classes: usize, class: impl Fn(i32) -> usize) -> f64 {
    let (mut expected, mut seen) = (vec![0.0; classes], vec![0.0; classes]);
    let reach = (6.0 * sigma) as i32 + 1;
    for x in -reach..=reach {
        expected[class(x)] += (-(f64::from(x) / sigma).powi(2) / 2.0).exp();
    }
    let scale = samples.len() as f64 / expected.iter().sum::<f64>();
    samples.iter().for_each(|&x| seen[class(x)] += 1.0);
    let terms = expected.iter().zip(seen).filter(|(e, _)| **e > 0.0);
    let terms: Vec<_> = terms
        .map(|(expected, seen)| (seen - expected * scale).powi(2) / (expected * scale))
        .collect();
    let freedom = terms.len() as f64 - 1.0;
    (terms.iter().sum::<f64>() - freedom) / (2.0 * freedom).sqrt()
}

#[test]
fn samples_follow_the_exact_law() {
    for (numerator, denominator) in sweep(SIGMAS.len()).map(|i| SIGMAS[i]) {
        let sigma = f64::from(numerator) / f64::from(denominator);
        let mut samples = vec![0; 1 << 21];
        let gaussian = Gaussian::new(Sigma::ratio(numerator, denominator));
        gaussian.sample(&[1; 32], numerator, &mut samples);

        // Up to σ = 512, each value within 3.5σ has its own class.
        let (width, edge) = (sigma as i32 / 512 + 1, (3.5 * sigma) as i32);
        let by_size = |x: i32| ((x.clamp(-edge, edge) + edge) / width) as usize;
        let classes = by_size(edge) + 1;
        assert!(misfit(&samples, sigma, classes, by_size).abs() < 4.0);
        assert!(misfit(&samples, sigma * 1.02, classes, by_size) > 8.0);
        if sigma > 100.0 {
            let low_bits = |x: i32| x as usize % 256;
            assert!(misfit(&samples, sigma, 256, low_bits).abs() < 4.0);
        }

        let count = samples.len() as f64;
        let zeros = samples.iter().filter(|&&x| x == 0).count() as f64;
        let expected = count / (sigma * std::f64::consts::TAU.sqrt());
        assert!((zeros - expected).abs() < 4.0 * expected.sqrt());

        let neighbours = samples
            .windows(2)
            .map(|x| f64::from(x[0]) * f64::from(x[1]));
        assert!(neighbours.sum::<f64>().abs() < 4.0 * sigma * sigma * count.sqrt());
    }
}

#[test]
fn samples_depend_on_seed_and_stream_alone() {
    static GAUSSIAN: Gaussian = Gaussian::new(Sigma::ratio(425_396_146, 1000));
    let draw = |seed, stream, count| {
        let mut samples = vec![0; count];
        GAUSSIAN.sample(&[seed; 32], stream, &mut samples);
        samples
    };
    assert_on_each_backend(unhex("556790267de43f0f0a38f7888c51cc82"), || {
        shake256(&[bytemuck::cast_slice(&draw(1, 2, 4096))], 16)
    });
    assert_eq!(draw(1, 2, 4096)[..9], draw(1, 2, 9));
    assert_ne!(draw(1, 2, 9), draw(1, 3, 9));
    assert_ne!(draw(1, 2, 9), draw(2, 2, 9));
}
