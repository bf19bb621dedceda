//! The two ways to break a BLISS signature.

use crate::convention::ln_delta;
use crate::lwe::LEAST_BLOCK_SIZE;
use crate::{Attack, Convention, Lwe};

/// What it costs to break a BLISS set. Attacks on the secret's sparsity are left out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BlissAttacks {
    /// The primal attack on the public key's n samples.
    pub key_recovery: Attack,
    /// Finding a vector as short as a signature, in a lattice of dimension 2n and volume (2q)ⁿ. The
    /// bound on each coefficient and the rounding are ignored. Its `samples` is always n.
    pub forgery: Attack,
}

impl BlissAttacks {
    pub(crate) fn new(key: &Lwe, length_limit: u32) -> Option<Self> {
        let (convention, dimension) = (Convention::NewHopeUsenix, 2 * key.n());
        let slack = (f64::from(length_limit) / (2.0 * key.q()).sqrt()).ln();
        let forges = |&b: &u32| f64::from(dimension) * ln_delta(b) <= slack;
        let b = (LEAST_BLOCK_SIZE..=dimension).find(forges)?;
        Some(Self {
            // σ√b < δ^(2b − d)·q^(m/d) with d = m + n + 1 gives Kyber-512 its published 406.
            key_recovery: key.primal_with(convention, 1, 0.0)?,
            forgery: Attack::new(b, key.n(), convention.block_costs(b)),
        })
    }
}
