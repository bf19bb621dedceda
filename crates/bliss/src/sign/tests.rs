//! Seeded tests of the signer's distribution. A signer with a wrong one still makes valid
//! signatures, which leak its key.

extern crate std;

use latkex_testkit::{notify, sweep};
use std::{println, sync::Once};

use super::*;
use crate::keygen;
use crate::params::{self, Params};

/// For the sets in the order of `params::ALL`, as the two papers give them.
const SIGMAS: [f64; 8] = [215., 107., 250., 271., 215., 107., 250., 271.];
const BOUNDS: [i32; 8] = [46478, 46478, 128625, 244668, 17825, 17825, 42270, 69576];

/// Enough signatures for a missing rejection step to show at some seven standard deviations.
const COUNTS: [usize; 8] = [16000, 1500, 5000, 2500, 24000, 2000, 8000, 4000];

/// Moments of z₁'s component along v₁, in units of σ, which must be a standard normal variable.
/// Without the rejection step it is one shifted by ±‖v₁‖/σ. The random sign keeps the mean at 0,
/// but the variance grows by ‖v₁‖²/σ².
#[derive(Default)]
struct Moments {
    count: f64,
    first: f64,
    second: f64,
}

impl Moments {
    /// Uses only what a signature shows, and the key.
    fn add(&mut self, secret: &Secret, params: &Params, sigma: f64, z1: &Words, c: &Challenge) {
        let mut v = [[0; N]; 2];
        secret.basis.shift(c, params.greedy, 0.into(), &mut v);
        let length = f64::from(inner_product(&v[0], &v[0])).sqrt();
        let along = f64::from(inner_product(z1, &v[0])) / (length * sigma);
        self.count += 1.0;
        self.first += along;
        self.second += along * along - 1.0;
    }

    /// How far the mean and the variance are off, in standard deviations.
    fn scores(&self) -> [f64; 2] {
        [
            self.first / self.count.sqrt(),
            self.second / (2.0 * self.count).sqrt(),
        ]
    }
}

/// An emulator gets a few signatures of each set.
fn digests(count: usize) -> impl Iterator<Item = MessageDigest> {
    sweep(count).map(|i| bytemuck::must_cast([i as u64; 8]))
}

#[test]
fn signatures_are_independent_of_the_key_and_take_m_attempts() {
    for (set, params) in params::ALL.iter().enumerate() {
        let (secret, public) = keygen::generate(params, &[1; 32]);
        let (mut moments, mut attempts) = (Moments::default(), 0.0);
        for digest in digests(COUNTS[set]) {
            let mut signer = Signer::new(&secret, &public, &digest, &[0; 32]);
            let (response, _) = signer.sign();
            attempts += f64::from(signer.attempts);
            moments.add(
                &secret,
                params,
                SIGMAS[set],
                &response.z1,
                &response.challenge,
            );
        }
        let [mean, variance] = moments.scores();
        let m = (f64::from(BOUNDS[set]) / (2.0 * SIGMAS[set].powi(2))).exp();
        let attempts = attempts / moments.count;
        let excess = (attempts - m) / (m * (m - 1.0) / moments.count).sqrt();
        println!(
            "{}: {mean:.1} {variance:.1}, {attempts:.3} for {m:.3}",
            params.name
        );
        assert!(mean.abs() < 4.0 && variance.abs() < 4.0, "{}", params.name);
        assert!(excess.abs() < 4.0, "{}", params.name);
    }
}

/// Shows that the test above can fail.
#[test]
fn without_the_rejection_step_the_key_shows() {
    static NOTICE: Once = Once::new();
    if digests(100).count() < 100 {
        return notify(&NOTICE, "skipping the signer that does not reject");
    }
    for (set, params) in params::ALL.iter().enumerate() {
        let (secret, public) = keygen::generate(params, &[1; 32]);
        let mut moments = Moments::default();
        for digest in digests(COUNTS[set]) {
            let mut signer = Signer::new(&secret, &public, &digest, &[0; 32]);
            signer.attempt();
            moments.add(
                &secret,
                params,
                SIGMAS[set],
                &signer.z[0],
                &signer.challenge,
            );
        }
        let [mean, variance] = moments.scores();
        println!("{}: {mean:.1} {variance:.1}", params.name);
        assert!(mean.abs() < 4.0 && variance > 5.0, "{}", params.name);
    }
}

#[test]
fn the_rejection_step_has_the_exact_probability() {
    for (set, params) in params::ALL.iter().enumerate() {
        assert_eq!(params.shift_bound, BOUNDS[set]);
        let (gaussian, variance) = (&params.level.gaussian, SIGMAS[set].powi(2));
        for slack in [0, 1, 9999, BOUNDS[set]] {
            for overlap in [0, 1, -1, 23456, -23456, 123_456, -123_456] {
                let exact = (-f64::from(slack) / (2.0 * variance)).exp()
                    / (f64::from(overlap) / variance).cosh();
                let coin = |error: f64| (exact * (1.0 + error) * 2f64.powi(63)) as u64;
                let error = 2f64.powi(-42);
                assert!(passes(gaussian, slack, overlap, coin(-error)));
                assert!(!passes(gaussian, slack, overlap, coin(error)));
            }
        }
        assert!(!passes(gaussian, 0, 1 << 30, 0));
    }
}

#[test]
fn the_shift_is_the_signed_sum_of_rotated_keys() {
    for params in params::ALL {
        let (secret, _) = keygen::generate(params, &[2; 32]);
        for (case, digest) in digests(20).enumerate() {
            let challenge = Challenge::derive(&digest, &[0; N], params.level.kappa);
            let mut expected = [0; 2 * N];
            for &i in challenge.indices() {
                let mut term = [0; 2 * N];
                for (half, term) in term.chunks_mut(N).enumerate() {
                    term.copy_from_slice(secret.basis.half(half));
                    term.rotate_right(i.into());
                    term[..i.into()].iter_mut().for_each(|x| *x = -*x);
                }
                let subtract = params.greedy && inner_product(&expected, &term) >= 0;
                for (sum, x) in expected.iter_mut().zip(term) {
                    *sum += if subtract { -x } else { x };
                }
            }
            let (mut v, flip) = ([[0; N]; 2], case % 2);
            let length =
                (secret.basis).shift(&challenge, params.greedy, choice(flip as u64), &mut v);
            assert_eq!(v.as_flattened(), expected.map(|x| [x, -x][flip]));
            assert_eq!(length, inner_product(&expected, &expected));
            assert!(length <= params.shift_bound);
        }
    }
}
