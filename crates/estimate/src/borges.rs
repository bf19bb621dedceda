//! The least key lengths of Borges, Reis and Pereira, "A Comparison of Security and its Performance
//! for Key Agreements in Post-Quantum Cryptography" (2020), and the curves that they fit.
//!
//! These recompute that paper, and are **no advice on key lengths**: see each [`Problem`].
//!
//! ```
//! use latkex_estimate::borges::{Problem, minimum_key_length};
//!
//! assert_eq!(minimum_key_length(Problem::Factoring, 128.0)?.ceil(), 2538.0);
//! # Ok::<(), latkex_estimate::Error>(())
//! ```

use std::f64::consts::{FRAC_PI_2, LN_2, TAU};

use crate::error::{require, within};
use crate::lwe::least;
use crate::{Convention, Error, Lwe};

/// A row of the paper's Table 2: a problem, and who attacks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Problem {
    /// The bits of a group's order, against Pollard's rho.
    DiscreteLogarithm,
    /// The bits of a modulus, against the number field sieve.
    Factoring,
    /// The bits of SIDH's prime. SIDH has since been broken at every size.
    IsogenyClassical,
    /// The same, against a quantum computer.
    IsogenyQuantum,
    /// A code's length, by a decoding exponent that does not apply to McEliece's codes.
    CodeClassical,
    /// The same, against a quantum computer.
    CodeQuantum,
    /// A ring's degree, against the primal attack. The paper gives neither q nor σ. This takes 2³¹
    /// and 8/√(2π), which come within 3% of its lengths.
    RingLweClassical,
    /// The same, against a quantum computer.
    RingLweQuantum,
}

/// The length at which the attack costs 2^`bits`. Round it up to get the table's.
///
/// # Errors
/// Unless the bits are from 48 to 1024.
pub fn minimum_key_length(problem: Problem, bits: f64) -> Result<f64, Error> {
    within("bits", bits, 48.0..=1024.0)?;
    Ok(match problem {
        Problem::DiscreteLogarithm => 2.0 * bits - FRAC_PI_2.log2(),
        Problem::Factoring => factoring_length(bits),
        Problem::IsogenyClassical => 4.0 * bits,
        Problem::IsogenyQuantum => 6.0 * bits,
        Problem::CodeClassical => bits / 0.05564,
        Problem::CodeQuantum => bits / 0.02782,
        Problem::RingLweClassical => ring_degree(0.292, bits),
        Problem::RingLweQuantum => ring_degree(0.265, bits),
    })
}

/// Solves (64/9)·u·ln²u = (bits·ln 2)³ for u, the logarithm of the modulus.
fn factoring_length(bits: f64) -> f64 {
    let target = (bits * LN_2).powi(3) * 9.0 / 64.0;
    // Each step shrinks the error by a factor of ln u / 2, which is above 2.
    (0..64).fold(target, |u, _| target / u.ln().powi(2)) / LN_2
}

/// The least n at which 8d calls of a sieve that costs `exponent`·b + 16.4 bits reach `bits`.
fn ring_degree(exponent: f64, bits: f64) -> f64 {
    let suffices = |n: u32| {
        let problem = Lwe::new(n, 2f64.powi(31), 8.0 / TAU.sqrt()).ok();
        let attack = problem.and_then(|problem| problem.primal(Convention::NewHope2015));
        attack.is_none_or(|attack| {
            let calls = 8.0 * f64::from(2 * n + 1);
            calls.log2() + exponent * f64::from(attack.block_size) + 16.4 >= bits
        })
    };
    least(64, 1 << 14, suffices).into()
}

/// The a and b of the line y = a·x + b with the least squared error at the `points` (x, y).
///
/// # Errors
/// Unless there are 2 to 10000 points, with every coordinate from 10⁻¹⁵ to 10¹⁵, and two x differ.
pub fn fit_line(points: &[(f64, f64)]) -> Result<(f64, f64), Error> {
    check(points)?;
    let mean = |f: &dyn Fn(f64, f64) -> f64| sum(points, f) / points.len() as f64;
    let (mean_x, mean_y) = (mean(&|x, _| x), mean(&|_, y| y));
    let slope = mean(&|x, y| (x - mean_x) * (y - mean_y)) / mean(&|x, _| (x - mean_x).powi(2));
    Ok((slope, mean_y - slope * mean_x))
}

/// The same for y = a·xᵇ, with b between −8 and 8. The error is that of y, not of its logarithm.
///
/// # Errors
/// As [`fit_line`].
pub fn fit_power(points: &[(f64, f64)]) -> Result<(f64, f64), Error> {
    check(points)?;
    let factor = |b: f64| sum(points, &|x, y| y * x.powf(b)) / sum(points, &|x, _| x.powf(2.0 * b));
    let error = |b: f64| {
        let a = factor(b);
        sum(points, &|x, y| (y - a * x.powf(b)).powi(2))
    };
    // Ever finer grids, each around the best point of the last.
    let (mut b, mut step) = (0.0, 0.5);
    for _ in 0..8 {
        let grid = (-16..=16).map(|i| (b + f64::from(i) * step).clamp(-8.0, 8.0));
        let best = grid
            .map(|b| (error(b), b))
            .min_by(|x, y| x.0.total_cmp(&y.0));
        (b, step) = (best.map_or(b, |(_, b)| b), step / 16.0);
    }
    Ok((factor(b), b))
}

fn sum(points: &[(f64, f64)], term: &dyn Fn(f64, f64) -> f64) -> f64 {
    points.iter().map(|&(x, y)| term(x, y)).sum()
}

fn check(points: &[(f64, f64)]) -> Result<(), Error> {
    within("the number of points", points.len() as f64, 2.0..=1e4)?;
    for &(x, y) in points {
        within("x", x, 1e-15..=1e15)?;
        within("y", y, 1e-15..=1e15)?;
    }
    let spread = points.iter().any(|point| point.0 != points[0].0);
    require(spread, "the number of different x", 1.0, "at least 2")
}
