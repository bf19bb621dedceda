//! The lattice problems behind each scheme, read from its type.

use latkex_core::parameters::{Construction, Described, Noise, Parameters};
use latkex_core::{Kem, StaticKem};

use crate::kem::hybrid::{Curve, Hybrid};
use crate::{Fsxy, FujisakiOkamoto, MlDsa65, MlKem1024, Peikert, SignatureScheme};

/// One lattice problem that a scheme rests on.
#[derive(Clone, Copy, Debug)]
pub struct Problem {
    /// The set whose own problem it is.
    pub name: &'static str,
    /// The problem.
    pub parameters: Parameters,
    /// What an attacker gets, where that is not the estimator's usual number.
    pub samples: Option<u32>,
    /// Whether a key is reused although the set's failures would give it away.
    pub is_capped_by_failures: bool,
}

impl Problem {
    /// The problem of the set `T`.
    pub const fn of<T: Described>(name: &'static str) -> Self {
        Self {
            name,
            parameters: T::PARAMETERS,
            samples: None,
            is_capped_by_failures: false,
        }
    }
}

pub trait KemProblem: Kem {
    const PROBLEM: Problem;
}

impl<K: Kem + Described> KemProblem for K {
    const PROBLEM: Problem = Problem::of::<K>(K::NAME);
}

/// FIPS 203 has k = 4 polynomials of degree 256 and η = 2, and a ciphertext has one more.
impl KemProblem for MlKem1024 {
    const PROBLEM: Problem = Problem {
        name: Self::NAME,
        parameters: Parameters {
            n: 4 * 256,
            q: 3329,
            noise: Noise::Binomial(2),
            construction: Construction::Other,
        },
        samples: Some(5 * 256),
        is_capped_by_failures: false,
    };
}

/// The curve counts for nothing, as a quantum computer breaks it.
impl<C: Curve, K: KemProblem> KemProblem for Hybrid<C, K> {
    const PROBLEM: Problem = K::PROBLEM;
}

impl<K: KemProblem + crate::RarelyFails> KemProblem for FujisakiOkamoto<K> {
    const PROBLEM: Problem = Problem {
        is_capped_by_failures: true,
        ..K::PROBLEM
    };
}

pub trait SignatureProblem: SignatureScheme {
    const PROBLEM: Problem;
}

#[cfg(feature = "bliss")]
impl<P: latkex_bliss::ParameterSet + Described + SignatureScheme> SignatureProblem for P {
    const PROBLEM: Problem = Problem {
        samples: Some(P::PARAMETERS.n as u32),
        ..Problem::of::<P>(P::NAME)
    };
}

/// FIPS 204 has ℓ = 5 secret and k = 6 public polynomials of degree 256, and η = 4.
impl SignatureProblem for MlDsa65 {
    const PROBLEM: Problem = Problem {
        name: latkex_ml_dsa::NAME,
        parameters: Parameters {
            n: 5 * 256,
            q: 8_380_417,
            noise: Noise::Uniform(4),
            construction: Construction::Other,
        },
        samples: Some(6 * 256),
        is_capped_by_failures: false,
    };
}

pub trait ProtocolProblems {
    const PROBLEMS: &[Problem];
}

impl<S: StaticKem + KemProblem, E: KemProblem> ProtocolProblems for Fsxy<S, E> {
    const PROBLEMS: &[Problem] = &[S::PROBLEM, E::PROBLEM];
}

impl<S: SignatureProblem, E: KemProblem> ProtocolProblems for Peikert<S, E> {
    const PROBLEMS: &[Problem] = &[S::PROBLEM, E::PROBLEM];
}

#[cfg(feature = "research")]
impl<P: crate::Suite + Described> ProtocolProblems for crate::research::Zzdsd<P> {
    const PROBLEMS: &[Problem] = &[Problem::of::<P>(P::NAME)];
}
