//! The sets' lattice problems, for the estimator.

use latkex_core::parameters::{Construction, Described, Noise, Parameters};

use crate::params::*;
use crate::ring::{N, Q};

const fn describe(level: &Level) -> Parameters {
    Parameters {
        n: N,
        q: Q as u64,
        noise: Noise::Sparse {
            ones: level.ones,
            twos: level.twos,
        },
        construction: Construction::Bliss {
            length_limit: level.length_limit,
        },
    }
}

macro_rules! described {
    ($($set:ident)*) => {$(
        impl Described for $set {
            const PARAMETERS: Parameters = describe(Self::PARAMS.level);
        }
    )*};
}

described!(BlissI BlissII BlissIII BlissIV BlissBI BlissBII BlissBIII BlissBIV);
