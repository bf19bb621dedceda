//! The four Gaussian samplers against the exact law.

use latkex_ring_lwe::research::samplers::*;
use latkex_testkit::{assert_on_each_backend, sweep};

const SIGMAS: [f64; 2] = [3.19, 425_396.0];

/// Pearson's statistic in standard deviations from its mean, over the classes that `class` names.
fn misfit(samples: &[i32], sigma: f64, class: impl Fn(i32) -> usize) -> f64 {
    let (mut expected, mut seen) = ([0.0; 1024], [0.0; 1024]);
    let reach = (6.0 * sigma) as i32;
    for x in -reach..=reach {
        expected[class(x)] += (-(f64::from(x) / sigma).powi(2) / 2.0).exp();
    }
    samples.iter().for_each(|&x| seen[class(x)] += 1.0);
    let scale = samples.len() as f64 / expected.iter().sum::<f64>();
    let (mut statistic, mut freedom) = (0.0, -1.0f64);
    for (expected, seen) in expected.map(|weight| weight * scale).into_iter().zip(seen) {
        if expected > 0.0 {
            statistic += (seen - expected).powi(2) / expected;
            freedom += 1.0;
        }
    }
    (statistic - freedom) / (2.0 * freedom).sqrt()
}

fn follows_the_law<S: VartimeSampler>() {
    for sigma in SIGMAS {
        let sampler = S::new(sigma).unwrap();
        let draw = |seed, count| {
            let mut samples = vec![0; count];
            sampler.sample_vartime(seed, &mut samples);
            samples
        };
        let samples: Vec<_> = sweep(512).flat_map(|i| draw(i as u64, 2048)).collect();

        // At the small σ, each value has its own class.
        let (width, edge) = (sigma as i32 / 16 + 1, (3.8 * sigma) as i32);
        let by_size = |x: i32| ((x.clamp(-edge, edge) + edge) / width) as usize;
        let fit = misfit(&samples, sigma, by_size);
        assert!(fit.abs() < 4.0, "σ = {sigma}: {fit}");
        if samples.len() > 1_000_000 {
            assert!(misfit(&samples, sigma * 1.01, by_size) > 6.0);
        }
        if sigma > 1000.0 {
            assert!(misfit(&samples, sigma, |x| x as usize % 1024).abs() < 4.0);
        }

        // Neighbours are drawn from neighbouring bits.
        let count = samples.len() as f64;
        let correlation = |f: &dyn Fn(f64) -> f64| {
            let pair = |x: &[i32]| f(f64::from(x[0]) / sigma) * f(f64::from(x[1]) / sigma);
            samples.windows(2).map(pair).sum::<f64>() / count.sqrt()
        };
        assert!(correlation(&|x| x).abs() < 4.0);
        assert!(correlation(&|x| (x * x - 1.0) / 2f64.sqrt()).abs() < 4.0);

        assert_on_each_backend(samples[..100].to_vec(), || draw(0, 100));
    }
}

#[test]
fn rejection() {
    follows_the_law::<RejectionVartime>();
}

#[test]
fn inverse_cdf() {
    follows_the_law::<InverseCdfVartime>();
}

#[test]
fn knuth_yao() {
    follows_the_law::<KnuthYaoVartime>();
}

#[test]
fn ziggurat() {
    follows_the_law::<ZigguratVartime>();
}

#[test]
fn a_senseless_or_oversized_sigma_is_refused() {
    for sigma in [f64::NAN, f64::INFINITY, -3.19, 0.0, 1.499, 500_000.1] {
        assert!(RejectionVartime::new(sigma).is_err() && InverseCdfVartime::new(sigma).is_err());
        assert!(KnuthYaoVartime::new(sigma).is_err() && ZigguratVartime::new(sigma).is_err());
    }
    assert_eq!(
        KnuthYaoVartime::new(1e300).unwrap_err().to_string(),
        "sigma must be from 1.5 to 500000, got 1e300"
    );
}
