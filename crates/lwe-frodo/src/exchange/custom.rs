//! The 2016 exchange on parameters of a researcher's own.

use core::marker::PhantomData;

use super::params::{Exchange, Level, MAX_MAGNITUDE};
use super::sets::Sealed;

/// The numbers of a Frodo set, as `latkex design frodo` and `design frodokem` print them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrodoParameters {
    /// The dimension: a multiple of 8, from 64 to 2048.
    pub n: usize,
    /// The modulus: a power of two, from 2⁸ to 2¹⁶.
    pub q: u32,
    /// The variance of the Gaussian that `weights` stand in for, before rounding. Estimates use it, so
    /// it must be within 5% of the table's own.
    pub variance: f64,
    /// Of 0, and then of each of ±1, ±2, … up to ±32. Counting both signs they sum to a power of two,
    /// from 2² to 2¹⁶.
    pub weights: &'static [u32],
    /// B, the key bits that each entry gives: from 1 to lg q − 2.
    pub bits_per_entry: usize,
    /// n̄, the columns of the initiator's secret: from 1 to 64.
    pub n_bar: usize,
    /// m̄, the rows of the responder's: from 1 to 64. n̄·m̄ must be a multiple of 8.
    pub m_bar: usize,
}

impl FrodoParameters {
    /// Names the first field that is impossible. It says nothing of security or of failures.
    pub const fn check(&self) -> Result<(), &'static str> {
        let Self {
            n,
            q,
            variance,
            weights,
            bits_per_entry,
            n_bar,
            m_bar,
        } = *self;
        macro_rules! require {
            ($holds:expr, $requirement:literal) => {
                let holds = $holds;
                if !holds {
                    return Err($requirement);
                }
            };
        }
        require!(
            matches!(n, 64..=2048) && n.is_multiple_of(8),
            "n must be a multiple of 8, from 64 to 2048"
        );
        require!(
            matches!(q, 256..=65536) && q.is_power_of_two(),
            "q must be a power of two, from 256 to 65536"
        );
        require!(
            bits_per_entry >= 1 && bits_per_entry <= q.ilog2() as usize - 2,
            "bits_per_entry must be from 1 to log2(q) - 2"
        );
        require!(matches!(n_bar, 1..=64), "n_bar must be from 1 to 64");
        require!(matches!(m_bar, 1..=64), "m_bar must be from 1 to 64");
        require!(
            (n_bar * m_bar).is_multiple_of(8),
            "n_bar times m_bar must be a multiple of 8"
        );
        require!(
            weights.len() >= 2 && weights.len() <= MAX_MAGNITUDE + 1,
            "weights must have from 2 to 33 numbers"
        );

        let (mut total, mut squares, mut x) = (weights[0] as u64, 0, 1);
        while x < weights.len() {
            total += 2 * weights[x] as u64;
            squares += 2 * (x * x) as u64 * weights[x] as u64;
            x += 1;
        }
        require!(
            matches!(total, 4..=65536) && total.is_power_of_two(),
            "weights must sum to a power of two from 4 to 65536, where all but the first count twice"
        );
        require!(
            variance >= 0.01 && variance <= 400.0,
            "variance must be from 0.01 to 400"
        );
        // Rounding adds 1/12.
        let expected = (variance + 1.0 / 12.0) * total as f64;
        require!(
            squares as f64 >= 0.95 * expected && squares as f64 <= 1.05 * expected,
            "variance must be within 5% of that of the weights"
        );
        Ok(())
    }

    pub(crate) const fn level(&self) -> Level {
        if let Err(requirement) = self.check() {
            panic!("{}", requirement);
        }
        Level::new(
            self.n,
            self.q.ilog2() as usize,
            self.bits_per_entry,
            self.weights,
            self.variance,
        )
    }
}

/// A Frodo set of your own. [`CustomFrodo`] makes a KEM of it.
pub trait FrodoDesign: 'static {
    /// A name that nothing else has. Handshakes bind it into their keys.
    const NAME: &'static str;
    /// A set that fails its [check](FrodoParameters::check) does not compile.
    const PARAMETERS: FrodoParameters;
}

/// The 2016 exchange with the parameters of `D`, as a one-use KEM on the same constant-time kernels.
/// **Nobody has reviewed such a set**, and its shared secret must be hashed, as handshakes and TLS do.
/// For reusable keys, take [`CustomFrodoKem`](crate::research::CustomFrodoKem).
///
/// ```
/// use latkex_lwe_frodo::research::{CustomFrodo, FrodoDesign, FrodoParameters};
/// use latkex_lwe_frodo::{EphemeralSecret, Kem};
///
/// struct Lean;
/// impl FrodoDesign for Lean {
///     const NAME: &str = "example.org Frodo-Lean";
///     const PARAMETERS: FrodoParameters = FrodoParameters {
///         n: 592, q: 4096, variance: 1.0, weights: &[1570, 990, 248, 24, 1],
///         bits_per_entry: 2, n_bar: 8, m_bar: 8,
///     };
/// }
///
/// let (secret, public) = EphemeralSecret::<CustomFrodo<Lean>>::generate(&mut rand::rng());
/// let (reply, bits) = public.encapsulate(&mut rand::rng());
/// assert_eq!(secret.decapsulate(&reply)?, bits);
/// assert_eq!(CustomFrodo::<Lean>::SHARED_SECRET_SIZE, 16);
/// # Ok::<(), latkex_lwe_frodo::Error>(())
/// ```
///
/// ```compile_fail,E0080
/// # use latkex_lwe_frodo::{EphemeralSecret, research::*};
/// # struct Odd;
/// impl FrodoDesign for Odd {
/// #   const NAME: &str = "odd";
///     const PARAMETERS: FrodoParameters = FrodoParameters {
///         n: 591, q: 4096, variance: 1.0, weights: &[1570, 990, 248, 24, 1],
///         bits_per_entry: 2, n_bar: 8, m_bar: 8,
///     };
/// }
/// EphemeralSecret::<CustomFrodo<Odd>>::generate(&mut rand::rng());
/// ```
#[derive(Debug)]
pub struct CustomFrodo<D>(PhantomData<fn() -> D>);

impl<D: FrodoDesign> CustomFrodo<D> {
    const LEVEL: &'static Level = &D::PARAMETERS.level();
}

impl<D: FrodoDesign> Sealed for CustomFrodo<D> {
    const EXCHANGE: &'static Exchange =
        &Exchange::new(Self::LEVEL, D::PARAMETERS.n_bar, D::PARAMETERS.m_bar, 0);
}
