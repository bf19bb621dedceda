//! Headline figures of the papers, which need no vector file.

use latkex_estimate::borges::{Problem, fit_line, fit_power, minimum_key_length};
use latkex_estimate::{Attack, Convention, Distribution, Lwe, NewHopeExchange};

use crate::{assert_near, noise, scheme};

/// m, b, and the three costs rounded down.
fn row(attack: Option<Attack>) -> [u32; 5] {
    let attack = attack.unwrap();
    let [c, q, p] = [attack.classical, attack.quantum, attack.plausible].map(|bits| bits as u32);
    [attack.samples, attack.block_size, c, q, p]
}

#[test]
fn frodo_table_3() {
    let frodo = scheme("Frodo-Recommended");
    let estimate = frodo.estimate(Convention::Frodo);
    assert_eq!(row(estimate.primal), [716, 489, 151, 138, 110]);
    assert_eq!(row(estimate.dual), [737, 485, 150, 137, 109]);
    let reduced = |attack: Option<Attack>| row(frodo.after_reduction_as_printed(&attack.unwrap()));
    assert_eq!(reduced(estimate.primal)[2..], [145, 132, 104]);
    assert_eq!(reduced(estimate.dual)[2..], [144, 130, 103]);
    assert_eq!(
        row(frodo.estimate(Convention::FrodoAsWorded).primal)[..3],
        [709, 490, 152]
    );
}

#[test]
fn the_reduction_counts_every_sample() {
    let dual = |name| {
        let attack = scheme(name).estimate(Convention::Frodo).dual.unwrap();
        scheme(name).after_reduction(&attack).unwrap()
    };
    assert_near(dual("Frodo-Recommended").classical, 139.3, 0.06);
    assert_near(dual("Frodo-Recommended").quantum, 126.4, 0.06);
    assert_near(dual("Frodo-Classical").classical, 128.9, 0.06);
}

/// The figures are those of a normal law with the same variance, whose tails are a little thinner.
#[test]
fn singhs_failure_rates() {
    for (name, normal) in [
        ("Singh-256", -47.0),
        ("Singh-512", -67.0),
        ("Singh-1024", -86.0),
    ] {
        assert_near(scheme(name).log2_failure().unwrap(), normal, 1.5);
    }
}

/// BCNS claims 2^-131072 of its own set, and Bindel et al. choose their moduli for 2^-128.
#[test]
fn the_gaussian_rings_fail_less_than_their_papers_claim() {
    for name in [
        "BCNS", "BCNS-91", "BCNS-180", "DXL-76", "DXL-150", "LPR-100", "LPR-192",
    ] {
        assert!(scheme(name).log2_failure().unwrap() < -131_072.0, "{name}");
    }
}

#[test]
fn frodo_tables_1_and_2() {
    for (name, order, divergence, key_bits, failure) in [
        ("Frodo-Challenge", 25.0, 1.0021674, 1.0, -41.8),
        ("Frodo-Classical", 40.0, 1.0001925, 2.0, -36.2),
        ("Frodo-Recommended", 100.0, 1.0003011, 4.0, -38.9),
        ("Frodo-Paranoid", 500.0, 1.0000146, 4.0, -33.8),
    ] {
        let sigma = scheme(name).lwe().sigma();
        assert_near(
            noise(name).renyi_divergence(sigma, order).unwrap(),
            divergence,
            5e-8,
        );
        assert_near(
            scheme(name).log2_failure().unwrap() + f64::log2(key_bits),
            failure,
            0.05,
        );
    }
    assert_near(
        scheme("FrodoKEM-976-AES").log2_failure().unwrap(),
        -199.6,
        0.05,
    );
}

#[test]
fn newhope() {
    let usenix = scheme("NewHope-USENIX").estimate(Convention::NewHopeUsenix);
    assert_eq!(row(usenix.primal), [1100, 967, 282, 256, 200]);
    assert_eq!(row(usenix.dual), [1099, 962, 281, 255, 199]);

    // The first paper prints 934, 691 and 1498, which its formulas do not give.
    let first = |convention| scheme("NewHope-2015").estimate(convention);
    assert_eq!(row(first(Convention::NewHope2015).primal)[1], 935);
    assert_eq!(row(first(Convention::NewHope2015).dual)[1], 695);
    assert_eq!(row(first(Convention::NewHope2015Half).dual)[1], 1502);

    let divergence = Distribution::binomial(12)
        .unwrap()
        .renyi_divergence(6f64.sqrt(), 9.0);
    assert_eq!(divergence.unwrap().powi(5120).ceil(), 195.0);
    let bound = NewHopeExchange::new(1024, 12289, 12)
        .unwrap()
        .bound(77000.0, 0.0055, 13.2);
    assert_near(bound.unwrap().log2_failure.unwrap(), -110.85, 0.01);
}

#[test]
fn the_best_newhope_bound_beats_the_authors_choices_and_matches_a_grid() {
    for (name, n, k, authors, (norm_limit, t)) in [
        ("NewHope-2015", 1024, 12, -110.85, (77_000.0, 0.0055)),
        ("NewHope-USENIX", 1024, 16, -61.41, (102_500.0, 0.0055)),
        // The authors' -55.05 is no bound. This one is from a separate search.
        ("JarJar", 512, 24, -28.1, (33_000.0, 0.005)),
    ] {
        let best = scheme(name).log2_failure().unwrap();
        assert!(best < authors, "{name}: {best}");

        let exchange = NewHopeExchange::new(n, 12289, k).unwrap();
        let tolerance = 0.75 * 12289.0 * f64::from(n) / 1024.0;
        let room = tolerance - f64::from(n / 256 * k) - 0.01;
        let mut least = 0f64;
        for (i, j) in (-70..=10).flat_map(|i| (-18..=2).map(move |j| (i, j))) {
            let norm_limit = norm_limit * 1.002f64.powi(i);
            let tau = room / (norm_limit * f64::from(k) / 2.0).sqrt();
            let bound = exchange.bound(norm_limit, t * 1.06f64.powi(j), tau);
            least = least.min(bound.unwrap().log2_failure.unwrap_or(0.0));
        }
        assert_near(best, least, 0.1);
    }
}

#[test]
fn the_authors_choices_give_no_bound_for_jarjar() {
    let jarjar = NewHopeExchange::new(512, 12289, 24).unwrap();
    let bound = jarjar.bound(36_000.0, 0.006, 9.5).unwrap();
    assert_near(bound.l1_norm, 6292.0, 0.1);
    assert_eq!(bound.log2_failure, None);
}

#[test]
fn signatures() {
    for (name, blocks) in [
        ("BLISS-I", (270, 357)),
        ("BLISS-II", (270, 375)),
        ("BLISS-B-III", (292, 386)),
        ("BLISS-B-IV", (302, 390)),
    ] {
        let attacks = scheme(name).bliss_attacks().unwrap();
        assert_eq!(
            (attacks.key_recovery.block_size, attacks.forgery.block_size),
            blocks
        );
    }
    let ml_dsa = scheme("ML-DSA-65").estimate(Convention::NewHopeUsenix);
    assert_eq!(row(ml_dsa.primal)[1..4], [624, 182, 165]);
    assert_eq!(row(ml_dsa.dual)[1..4], [622, 181, 164]);
    let kyber = Lwe::new(512, 3329.0, 1.5f64.sqrt())
        .unwrap()
        .with_samples(768)
        .unwrap();
    assert_eq!(
        row(kyber.estimate(Convention::FrodoAsWorded).primal)[1],
        406
    );
}

#[test]
fn borges() {
    use Problem::*;
    let row = |problem| {
        let length = |bits| minimum_key_length(problem, bits).unwrap().ceil();
        [80.0, 112.0, 128.0, 192.0, 256.0].map(|bits| (bits, length(bits)))
    };
    let at_128 = [
        DiscreteLogarithm,
        Factoring,
        IsogenyQuantum,
        CodeClassical,
        RingLweQuantum,
    ];
    assert_eq!(
        at_128.map(|problem| row(problem)[2].1),
        [256.0, 2538.0, 768.0, 2301.0, 1152.0]
    );
    let (line, power) = (
        fit_line(&row(CodeQuantum)).unwrap(),
        fit_power(&row(Factoring)).unwrap(),
    );
    for (fitted, printed) in [
        (line.0, 35.95),
        (line.1, 0.11),
        (power.0, 0.02),
        (power.1, 2.42),
    ] {
        assert_near(fitted, printed, 0.005);
    }
}
