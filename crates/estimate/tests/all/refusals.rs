//! Senseless and oversized questions.

use latkex_estimate::borges::*;
use latkex_estimate::*;

use crate::noise;

const SENSELESS: [f64; 5] = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -1.0, 1e308];

#[track_caller]
fn refused<T: std::fmt::Debug>(result: Result<T, Error>, culprit: &str) {
    match result {
        Err(Error::Parameter { name, .. }) => assert_eq!(name, culprit),
        other => panic!("{culprit} gave {other:?}"),
    }
}

#[test]
fn every_real_number_is_checked() {
    let (d3, usenix) = (
        noise("Frodo-Recommended"),
        NewHopeExchange::new(512, 12289, 4).unwrap(),
    );
    for bad in SENSELESS {
        refused(Lwe::new(512, bad, 3.0), "q");
        refused(Lwe::new(512, 12289.0, bad), "sigma");
        refused(d3.renyi_divergence(bad, 2.0), "sigma");
        refused(d3.renyi_divergence(1.0, bad), "the order");
        refused(d3.security_after_reduction(bad, 1, 100.0), "sigma");
        refused(d3.security_after_reduction(1.0, 1, bad), "bits");
        refused(usenix.bound(bad, 0.1, 1.0), "the norm's limit");
        refused(usenix.bound(1.0, bad, 1.0), "t");
        refused(usenix.bound(1.0, 0.1, bad), "tau");
        refused(minimum_key_length(Problem::Factoring, bad), "bits");
        refused(fit_line(&[(1.0, 1.0), (bad, 1.0)]), "x");
        refused(fit_power(&[(1.0, 1.0), (2.0, bad)]), "y");
    }
}

#[test]
fn limits_are_kept() {
    let problem = Lwe::new(512, 12289.0, 3.0).unwrap();
    for bad in [0, (1 << 18) + 1, u32::MAX] {
        refused(Lwe::new(bad, 12289.0, 3.0), "n");
        refused(problem.with_samples(bad), "samples");
        refused(Distribution::binomial(bad), "k");
        refused(NewHopeExchange::new(bad, 12289, 16), "n");
        refused(NewHopeExchange::new(1024, 12289, bad), "k");
        let frodo = |n, d, b| FrodoExchange::new(n, d, b, noise("Frodo-Paranoid")).log2_failure();
        refused(frodo(bad, 15, 4), "n");
        refused(frodo(864, bad, 4), "modulus_bits");
        refused(frodo(864, 15, bad), "key_bits");
    }
    for bad in [0.0, 1.0, 12289.5] {
        refused(Lwe::new(512, bad, 0.1), "q");
    }
    refused(Lwe::new(512, 12289.0, 0.0), "sigma");
    refused(Lwe::new(512, 12289.0, 3548.0), "sigma");
    refused(Distribution::from_weights(&[]), "the number of weights");
    refused(
        Distribution::from_weights(&[1; 130]),
        "the number of weights",
    );
    refused(Distribution::from_weights(&[0, 0]), "the weights' sum");
    refused(fit_line(&[(1.0, 1.0)]), "the number of points");
    refused(
        fit_power(&[(1.0, 1.0), (1.0, 2.0)]),
        "the number of different x",
    );
}

#[test]
fn noise_too_wide_to_sum_is_refused() {
    let failure = |n, weights: &[u64]| {
        FrodoExchange::new(n, 30, 1, Distribution::from_weights(weights).unwrap()).log2_failure()
    };
    refused(failure(65536, &[1; 20]), "the deviation of the noise's sum");
    // A small variance, and a long tail.
    let mut weights = [0; 129];
    (weights[0], weights[128]) = (1 << 20, 1);
    refused(failure(1024, &weights), "the span of the noise's sum");
}

#[test]
fn messages_name_the_cause() {
    let message = |result: Result<Lwe, Error>| result.unwrap_err().to_string();
    assert_eq!(
        message(Lwe::new(0, 7.0, 1.0)),
        "n must be from 1 to 65536, got 0"
    );
    assert_eq!(
        message(Lwe::new(1, 1e308, 1.0)),
        "q must be a whole number from 2 to 2^1000, got 1e308"
    );
    let unknown = Scheme::named("Kyber\x1b").unwrap_err();
    assert_eq!(unknown.to_string(), r#"no scheme is named "Kyber\u{1b}""#);
}
