//! What the papers do differently.

use std::f64::consts::{E, LN_2, PI};

/// Whose formulas to use. They differ by a few in the block size, and Frodo's by its logarithm in
/// the cost, so compare schemes under one.
///
/// The lattice has m samples and the dimension d. δ is BKZ's root Hermite factor. A dual vector has the length ℓ, and
/// τ = ℓσ/q. The primal attack succeeds if σ√b < δ^(2b−d−1)·q^(m/d).
///
/// | | `NewHopeUsenix` | `NewHope2015` | `Frodo` |
/// |---|---|---|---|
/// | one sieve, for an exponent c | c·b | c·b, with 0.268 for a quantum computer | c·b + lg b |
/// | primal d | m + n | m + n + 1 | m + n |
/// | ℓ, for d = m + n | δ^d·q^(n/d) | δ^(d−1)·q^(n/d) | δ^d·q^(n/d) |
/// | dual advantage ε | exp(−2π²τ²) | exp(−πτ²) | 4·exp(−2π²τ²) |
/// | dual sieves | enough for 1/ε² vectors | one, which must reach ε = 2^-128 | enough for 1/ε² vectors |
/// | samples | up to 2n − 1 | n | up to n + 8, or n + n̄ or m̄ if that is more |
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Convention {
    /// NewHope's USENIX paper of 2016, with up to 2n − 1 samples. Every figure in latkex's
    /// documentation but BLISS's is by this one.
    #[default]
    NewHopeUsenix,
    /// NewHope's first paper, with exactly n samples and a quantum cost of 0.268·b. Its dual attack
    /// is run once, and counts as a success at an advantage of 2⁻¹²⁸. The paper has no classical
    /// cost, so that is the later papers'.
    NewHope2015,
    /// The same, for a dual attack with an advantage of 1/2.
    NewHope2015Half,
    /// What the Frodo paper's tables were computed with: up to n + 8 samples, and lg b more bits.
    Frodo,
    /// What that paper's text says, which has one more dimension in the primal attack.
    FrodoAsWorded,
}

/// The exponents of one block's classical, quantum and best plausible sieve.
pub(crate) fn sieve_exponents() -> [f64; 3] {
    [3.0 / 2.0, 13.0 / 9.0, 4.0 / 3.0].map(|base: f64| base.log2() / 2.0)
}

/// ln δ, the root Hermite factor of BKZ. The formula holds from a block size of 50.
pub(crate) fn ln_delta(block_size: u32) -> f64 {
    let b = f64::from(block_size);
    ((PI * b).ln() / b + (b / (2.0 * PI * E)).ln()) / (2.0 * (b - 1.0))
}

impl Convention {
    fn is_2015(self) -> bool {
        matches!(self, Self::NewHope2015 | Self::NewHope2015Half)
    }

    pub(crate) fn is_frodo(self) -> bool {
        matches!(self, Self::Frodo | Self::FrodoAsWorded)
    }

    /// The least and the most samples that an attack uses, given the caller's `limit`.
    pub(crate) fn samples(self, n: u32, widest_side: u32, limit: Option<u32>) -> (u32, u32) {
        match self {
            _ if self.is_2015() => (limit.unwrap_or(n), limit.unwrap_or(n)),
            _ if self.is_frodo() => (1, limit.unwrap_or(n + widest_side)),
            _ => (1, limit.unwrap_or(2 * n - 1)),
        }
    }

    /// 1 where the primal lattice has a row for the target and a dual vector has the length
    /// δ^(d−1), and 0 where both round that off.
    pub(crate) fn exactness(self) -> u32 {
        u32::from(self.is_2015() || self == Self::FrodoAsWorded)
    }

    /// The classical, quantum and plausible cost of one block.
    pub(crate) fn block_costs(self, block_size: u32) -> [f64; 3] {
        let (b, mut exponents) = (f64::from(block_size), sieve_exponents());
        if self.is_2015() {
            exponents = [exponents[0], 0.268, 0.2075];
        }
        let factor = if self.is_frodo() { b.log2() } else { 0.0 };
        exponents.map(|exponent| exponent * b + factor)
    }

    /// lg of how often the dual attack must sieve, with vectors of the length τ·q/σ. Infinite if it
    /// may sieve only once and that falls short.
    pub(crate) fn dual_repetitions(self, block_size: u32, tau: f64) -> f64 {
        let once_if = |bits| match PI * tau * tau / LN_2 <= bits {
            true => 0.0,
            false => f64::INFINITY,
        };
        match self {
            Self::NewHope2015 => once_if(128.0),
            Self::NewHope2015Half => once_if(1.0),
            _ => {
                let factor = if self.is_frodo() { 2.0 } else { 0.0 };
                let lg_advantage = factor - 2.0 * (PI * tau).powi(2) / LN_2;
                // It takes 1/ε² vectors, and one sieve yields (4/3)^(b/2).
                let lg_yield = sieve_exponents()[2] * f64::from(block_size);
                (-2.0 * lg_advantage - lg_yield).max(0.0)
            }
        }
    }
}
