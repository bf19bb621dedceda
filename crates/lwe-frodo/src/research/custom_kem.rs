//! FrodoKEM on parameters of a researcher's own.

use core::marker::PhantomData;

use latkex_core::StaticKem;
use latkex_core::parameters::{Described, Parameters};

use super::{FrodoParameters, Generator};
use crate::exchange::params::Level as Table;
use crate::kem_traits::kem_traits;
use crate::params::{Level, MAX_SECRET_SIZE, N_BAR, Params};

/// lg of the highest failure rate that a static key may have. FrodoKEM-640's is −138.8.
const STATIC_FAILURE_LIMIT: f64 = -128.0;
/// More than the error of the rate that is computed at compile time.
const TOLERANCE: f64 = 0.25;

/// A FrodoKEM set of your own. [`CustomFrodoKem`] makes a KEM of it.
pub trait FrodoKemDesign: 'static {
    /// A name that nothing else has. Handshakes bind it into their keys.
    const NAME: &'static str;
    /// A set that fails its [check](FrodoParameters::check_for_frodokem) does not compile.
    const PARAMETERS: FrodoParameters;
    /// How the matrix is expanded.
    const GENERATOR: Generator;
}

/// The salted FrodoKEM with the parameters of `D`, on the code of the standard sets. Its keys may be
/// reused. **Nobody has reviewed such a set.**
///
/// The shared secret has 64·B bits. The seeds, the salt and the choice of SHAKE follow from that length as
/// they do in the standard.
///
/// ```
/// use latkex_lwe_frodo::SecretKey;
/// use latkex_lwe_frodo::research::{CustomFrodoKem, FrodoKemDesign, FrodoParameters, Generator};
///
/// enum Lean {}
/// impl FrodoKemDesign for Lean {
///     const NAME: &str = "example.org FrodoKEM-Lean";
///     const PARAMETERS: FrodoParameters = FrodoParameters {
///         n: 696, q: 16384, variance: 1.75, weights: &[19304, 14700, 6490, 1659, 245, 21, 1],
///         bits_per_entry: 2, n_bar: 8, m_bar: 8,
///     };
///     const GENERATOR: Generator = Generator::Aes;
/// }
///
/// let secret = SecretKey::<CustomFrodoKem<Lean>>::generate(&mut rand::rng());
/// for _ in 0..3 {
///     let (ciphertext, sent) = secret.public_key().encapsulate(&mut rand::rng());
///     assert_eq!(secret.decapsulate(&ciphertext)?, sent);
/// }
/// # Ok::<(), latkex_lwe_frodo::Error>(())
/// ```
///
/// Each failure tells its sender something about a reused key, so the failure rate caps the security.
/// A handshake with this as its static KEM **does not build** if the rate is above about 2⁻¹²⁸, or if
/// `bits_per_entry` is 1, which gives a secret of 64 bits.
#[derive(Debug)]
pub struct CustomFrodoKem<D>(PhantomData<fn() -> D>);

impl FrodoParameters {
    /// As [`check`](Self::check). FrodoKEM also needs an n̄ and an m̄ of 8, and a B of at most 4.
    pub const fn check_for_frodokem(&self) -> Result<(), &'static str> {
        if self.n_bar != N_BAR || self.m_bar != N_BAR {
            return Err("n_bar and m_bar must be 8 in FrodoKEM");
        }
        if self.bits_per_entry > MAX_SECRET_SIZE >> 3 {
            return Err("bits_per_entry must be at most 4 in FrodoKEM, for a secret of 256 bits");
        }
        self.check()
    }

    /// `table` is this set's own.
    pub(super) const fn kem_level(&self, table: &'static Table) -> Level {
        if let Err(requirement) = self.check_for_frodokem() {
            panic!("{}", requirement);
        }
        Level::new(
            self.n,
            self.q.ilog2() as usize,
            self.bits_per_entry,
            table.thresholds(),
        )
    }
}

impl<D: FrodoKemDesign> CustomFrodoKem<D> {
    const TABLE: &Table = &D::PARAMETERS.level();
    const LEVEL: &Level = &D::PARAMETERS.kem_level(Self::TABLE);
    const PARAMS: &Params = &Params {
        level: Self::LEVEL,
        generator: D::GENERATOR,
        salted: true,
    };
}

kem_traits!([D: FrodoKemDesign] CustomFrodoKem<D>, D::NAME);

impl<D: FrodoKemDesign> Described for CustomFrodoKem<D> {
    const PARAMETERS: Parameters = Self::LEVEL.describe(D::PARAMETERS.variance);
}

impl<D: FrodoKemDesign> StaticKem for CustomFrodoKem<D> {
    const IS_FIT: () = {
        assert!(
            D::PARAMETERS.approximate_frodokem_failure() <= STATIC_FAILURE_LIMIT + TOLERANCE,
            "this set fails more often than once in 2^128, which is too often for a static key"
        );
        assert!(
            D::PARAMETERS.bits_per_entry >= 2,
            "this set's secret has 64 bits, which is too few for a static key"
        );
    };
}
