//! The closed form for the number of samples against trying them all, and the warnings.

use std::f64::consts::{E, PI};

use latkex_estimate::Warning::*;
use latkex_estimate::{Convention, Lwe};
use latkex_testkit::cases;
use proptest::prelude::*;

type Choice = Option<(u32, u32)>;

/// The primal and the dual attack's b and m, by NewHope-USENIX's formulas.
fn search(n: u32, q: f64, sigma: f64, samples: u32) -> (Choice, Choice) {
    let (mut primal, mut dual, mut least) = (None, None, f64::INFINITY);
    for block in 50..=n + samples {
        let b = f64::from(block);
        let delta = ((PI * b).powf(1.0 / b) * b / (2.0 * PI * E)).powf(0.5 / (b - 1.0));
        for m in block.saturating_sub(n).max(1)..=samples {
            let (d, share) = (f64::from(m + n), f64::from(m) / f64::from(m + n));
            if sigma * b.sqrt() < delta.powf(2.0 * b - d - 1.0) * q.powf(share) {
                primal = primal.or(Some((block, m)));
            }
            let tau = delta.powf(d) * sigma / q.powf(share);
            let vectors = 4.0 * (PI * tau).powi(2) * E.log2();
            let repetitions = (vectors - b * (4f64 / 3.0).sqrt().log2()).max(0.0);
            let cost = b * 1.5f64.sqrt().log2() + repetitions;
            if cost < least {
                (least, dual) = (cost, Some((block, m)));
            }
        }
    }
    (primal, dual)
}

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn the_closed_form_finds_what_a_search_finds(
        n in 1..260u32, lg_q in 5.0..16f64, sigma in 0.3..9f64, samples in 1..300u32,
    ) {
        let q = lg_q.exp2().round();
        let problem = Lwe::new(n, q, sigma).unwrap().with_samples(samples).unwrap();
        let estimate = problem.estimate(Convention::NewHopeUsenix);
        let found = [estimate.primal, estimate.dual].map(|a| a.map(|a| (a.block_size, a.samples)));
        prop_assert_eq!((found[0], found[1]), search(n, q, sigma, samples));
    }
}

#[test]
fn the_model_warns_where_it_does_not_hold() {
    let warnings = |n, q, sigma, samples| {
        let problem = Lwe::new(n, q, sigma).unwrap().with_samples(samples);
        problem.unwrap().estimate(Convention::default()).warnings
    };
    assert_eq!(warnings(1024, 12289.0, 2.83, 2047), []);
    assert_eq!(warnings(512, 536881153.0, 3.19, 1023), [SmallBlocks]);
    assert_eq!(warnings(128, 4e9, 3.0, 255), [SmallBlocks, SmallestBlocks]);
    assert_eq!(warnings(743, 2048.0, 0.82, 1485), [NarrowSecret]);
    assert_eq!(warnings(10, 97.0, 2.0, 19), [NoAttack]);
    assert_eq!(warnings(512, 12289.0, 3000.0, 1023), [NoAttack, FewSecrets]);
}

#[test]
fn every_corner_of_the_limits_gives_finite_costs_or_a_warning() {
    use Convention::*;
    for convention in [
        NewHopeUsenix,
        NewHope2015,
        NewHope2015Half,
        Frodo,
        FrodoAsWorded,
    ] {
        for (n, samples) in [(1, 1), (1, 1 << 18), (1 << 16, 1), (1 << 16, 1 << 18)] {
            for q in [2.0, 2f64.powi(1000)] {
                for sigma in [f64::MIN_POSITIVE, q / 12f64.sqrt()] {
                    let problem = Lwe::new(n, q, sigma).unwrap().with_samples(samples);
                    let estimate = problem.unwrap().estimate(convention);
                    for attack in [estimate.primal, estimate.dual] {
                        match attack {
                            Some(attack) => assert!(attack.classical.is_finite(), "{attack:?}"),
                            None => assert!(estimate.warnings.contains(&NoAttack)),
                        }
                    }
                }
            }
        }
    }
}
