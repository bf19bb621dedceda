//! The searches against the papers' choices, and estimates for unequal laws.

use latkex_estimate::design::*;
use latkex_estimate::{Convention, Distribution, FrodoExchange, Lwe};

use crate::{assert_near, noise, scheme};

/// The 2016 paper's Table 1, and then FrodoKEM's three tables at their specification's orders.
#[test]
fn the_closest_tables_are_the_published_ones() {
    for (name, variance, bits, order) in [
        ("Frodo-Challenge", 1.25, 8, 25.0),
        ("Frodo-Classical", 1.0, 12, 40.0),
        ("Frodo-Recommended", 1.75, 12, 100.0),
        ("Frodo-Paranoid", 1.75, 16, 500.0),
        ("FrodoKEM-640-AES", 2.8 * 2.8, 16, 200.0),
        ("FrodoKEM-976-AES", 2.3 * 2.3, 16, 500.0),
        ("FrodoKEM-1344-AES", 1.4 * 1.4, 16, 1000.0),
    ] {
        let weights = closest_weights(variance, bits, order).unwrap();
        assert_eq!(2 * weights.iter().sum::<u64>() - weights[0], 1 << bits);
        assert_eq!(
            Distribution::from_weights(&weights).unwrap(),
            noise(name),
            "{name}"
        );
    }
}

#[test]
fn no_table_of_six_bits_is_closer() {
    for (variance, order) in [(0.3f64, 2.0), (1.0, 40.0), (2.0, 1.01), (2.0, 500.0)] {
        let divergence = |weights: &[u64]| {
            let law = Distribution::from_weights(weights).unwrap();
            law.renyi_divergence(variance.sqrt(), order).unwrap()
        };
        let tails = (0..33 * 17 * 9 * 3).map(|i| [i % 33, i / 33 % 17, i / 561 % 9, i / 5049]);
        let all = tails
            .filter_map(|[a, b, c, d]| Some([64u64.checked_sub(2 * (a + b + c + d))?, a, b, c, d]));
        let least = all
            .map(|weights| divergence(&weights))
            .fold(f64::INFINITY, f64::min);
        assert_near(
            divergence(&closest_weights(variance, 6, order).unwrap()),
            least,
            1e-12,
        );
    }
}

/// Each demand is what the paper's Tables 2 and 3 print for the set. The bytes include A's seed.
fn beats_the_paper(
    (security, attacker, key_bits, failure): (f64, Attacker, u32, f64),
    papers: u32,
    found: u32,
) {
    let mut steps = Vec::new();
    let demands = FrodoDemands::new(security, attacker, key_bits, failure).by(Convention::Frodo);
    let set = demands
        .search(&mut |done, all| steps.push((done, all)))
        .unwrap();
    assert!(set.bytes <= papers && set.bytes == found, "{set:?}");
    assert!(
        set.security >= security && set.log2_failure <= failure,
        "{set:?}"
    );
    assert!(set.bits_per_entry * set.n_bar * set.m_bar >= key_bits);
    assert!(steps.iter().copied().eq((0..10).map(|done| (done, 10))));
}

#[test]
fn the_search_needs_no_more_bytes_than_the_classical_set() {
    beats_the_paper((132.0, Attacker::Classical, 128, -36.2), 14_232, 13_848);
}

#[test]
fn the_search_needs_no_more_bytes_than_the_recommended_set() {
    beats_the_paper((130.0, Attacker::Quantum, 256, -38.9), 22_584, 21_624);
}

#[test]
fn the_search_needs_no_more_bytes_than_the_paranoid_set() {
    beats_the_paper((128.0, Attacker::Plausible, 256, -33.8), 25_944, 25_944);
}

/// The demands are each standard set's own figures.
#[test]
fn the_search_needs_no_more_bytes_than_frodokem() {
    for (security, key_bits, failure, bytes) in [
        (205.0, 192, -199.0, 15_632 + 15_792),
        (270.0, 256, -252.0, 21_520 + 21_696),
    ] {
        let demands = FrodoDemands::new(security, Attacker::Classical, key_bits, failure);
        let set = demands.for_frodokem().search(&mut |_, _| {}).unwrap();
        assert!(
            set.bytes <= bytes && set.security >= security && set.log2_failure <= failure,
            "{set:?}"
        );
        assert_eq!(set.bits_per_entry * 64, key_bits);
    }
}

#[test]
fn the_failure_rate_at_compile_time_is_close_to_the_exact_one() {
    use latkex_lwe_frodo::research::FrodoParameters;
    for (n, d, variance, b) in [
        (640, 15, 7.84, 2),
        (1344, 16, 1.96, 4),
        (592, 12, 1.0, 1),
        (704, 14, 2.6, 3),
        (64, 11, 1.5, 2),
        (2048, 16, 4.0, 4),
    ] {
        let weights = closest_weights(variance, 16, 500.0).unwrap();
        let mut exchange =
            FrodoExchange::new(n, d, b, Distribution::from_weights(&weights).unwrap());
        exchange.hint = false;
        let set = FrodoParameters {
            n: n as usize,
            q: 1 << d,
            variance,
            weights: Vec::from_iter(weights.iter().map(|&it| it as u32)).leak(),
            bits_per_entry: b as usize,
            n_bar: 8,
            m_bar: 8,
        };
        assert_near(
            set.approximate_frodokem_failure(),
            exchange.log2_failure().unwrap(),
            0.2,
        );
    }
}

#[test]
fn a_narrow_secret_with_enough_entropy_is_not_called_guessable() {
    let warns = |n| {
        let problem = Lwe::new(n, 2f64.powi(26), 3.2)
            .unwrap()
            .with_secret_sigma(0.25)
            .unwrap();
        problem
            .estimate(Convention::default())
            .warnings
            .contains(&latkex_estimate::Warning::FewSecrets)
    };
    assert_eq!([warns(1024), warns(32)], [false, true]);
}

#[test]
fn the_hardest_demand_that_is_allowed_can_be_met() {
    let demands = FrodoDemands::new(272.0, Attacker::Plausible, 256, -400.0).for_frodokem();
    let set = demands.search(&mut |_, _| {}).unwrap();
    assert!(
        set.security >= 272.0 && set.log2_failure <= -400.0,
        "{set:?}"
    );
}

#[test]
fn an_impossible_or_senseless_request_is_refused() {
    let search = |security, key_bits, failure| {
        FrodoDemands::new(security, Attacker::Plausible, key_bits, failure).search(&mut |_, _| {})
    };
    for (error, cause) in [
        (
            search(f64::NAN, 256, -30.0).unwrap_err(),
            "the security must be from 32 to 512",
        ),
        (
            search(400.0, 8, -64.0).unwrap_err(),
            "at most 24, as a key of 8 bits can be guessed",
        ),
        (
            search(400.0, 512, -64.0).unwrap_err(),
            "at most 272, as a seed of 256 bits can be guessed",
        ),
        (
            search(128.0, 0, -30.0).unwrap_err(),
            "the key's bits must be from 8",
        ),
        (
            search(128.0, 256, 30.0).unwrap_err(),
            "from -400 to -1, got 30",
        ),
        (
            closest_weights(0.0, 12, 9.0).unwrap_err(),
            "the variance must be",
        ),
        (
            closest_weights(1.0, 64, 9.0).unwrap_err(),
            "bits must be from 2 to 32",
        ),
        (
            closest_weights(1.0, 12, 1.0).unwrap_err(),
            "the order must be",
        ),
        (
            dxl_modulus(500, 3.19).unwrap_err(),
            "n must be a power of two",
        ),
        (lpr_modulus(512, 3.19, 0.0).unwrap_err(), "t must be"),
        (
            bcns_modulus(512, 3.19, 0.0).unwrap_err(),
            "logarithm must be",
        ),
    ] {
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn bindels_six_moduli_follow_from_their_conditions() {
    for (name, modulus) in [
        ("DXL-76", dxl_modulus(512, 3.19)),
        ("DXL-150", dxl_modulus(1024, 3.19)),
        ("BCNS-91", bcns_modulus(512, 3.19, -128.0)),
        ("BCNS-180", bcns_modulus(1024, 3.19, -128.0)),
        ("LPR-100", lpr_modulus(512, 3.19, 7.0)),
        ("LPR-192", lpr_modulus(1024, 3.19, 10.0)),
    ] {
        assert_eq!(modulus.unwrap().q as f64, scheme(name).lwe().q(), "{name}");
    }
}

#[test]
fn a_modulus_is_never_below_the_bound_for_its_own_sigma() {
    for sigma in [0.139, 1.016, 3.2] {
        let exact = 64.0 * std::f64::consts::PI * (1024.0f64 * sigma).powi(2) + 8.0;
        assert!(
            dxl_modulus(1024, sigma).unwrap().q as f64 >= exact,
            "{sigma}"
        );
    }
}

/// Saber's secrets are narrower than its rounding errors. Its authors give these core-SVP figures.
#[test]
fn a_narrower_secret_gives_sabers_figures() {
    for (n, variance, published) in [
        (512, 2.5f64, [118.0, 107.0]),
        (768, 2.0, [189.0, 172.0]),
        (1024, 1.5, [260.0, 236.0]),
    ] {
        let equal = Lwe::new(n, 8192.0, (63.0f64 / 12.0).sqrt())
            .unwrap()
            .with_samples(n)
            .unwrap();
        let estimate = |sigma| {
            equal
                .with_secret_sigma(sigma)
                .unwrap()
                .estimate(Convention::NewHopeUsenix)
        };
        let narrow = estimate(variance.sqrt());
        let (primal, dual) = (narrow.primal.unwrap(), narrow.dual.unwrap());
        assert_near(primal.classical, published[0], 0.6);
        assert_near(primal.quantum, published[1], 0.6);
        assert_near(dual.classical, published[0], 1.5);
        assert_eq!(estimate(100.0), equal.estimate(Convention::NewHopeUsenix));
    }
}

/// Only the products of a secret and an error count, apart from the one term E''.
#[test]
fn the_failure_rate_takes_a_law_for_the_errors() {
    let (narrow, wide) = (noise("Frodo-Classical"), noise("Frodo-Recommended"));
    let rate = |secret: &Distribution, error: Option<&Distribution>| {
        let mut exchange = FrodoExchange::new(592, 12, 2, secret.clone());
        exchange.error_noise = error.cloned();
        exchange.log2_failure().unwrap()
    };
    assert_eq!(rate(&narrow, Some(&narrow)), rate(&narrow, None));
    assert_near(rate(&narrow, Some(&wide)), rate(&wide, Some(&narrow)), 0.02);
    assert!(rate(&narrow, None) + 10.0 < rate(&narrow, Some(&wide)));
    assert!(rate(&narrow, Some(&wide)) + 5.0 < rate(&wide, None));
}
