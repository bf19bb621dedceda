//! The eight parameter sets.

use core::fmt::Debug;

use latkex_core::gaussian::{Gaussian, Sigma};
use latkex_core::pack::Packing;

use crate::code::{self, Code};
use crate::der;

/// The largest κ.
pub(crate) const MAX_KAPPA: usize = 39;

/// What a plain set shares with its BLISS-B twin.
#[derive(Debug)]
pub(crate) struct Level {
    /// How many coefficients of f, and of g, are ±1 and ±2.
    pub ones: usize,
    pub twos: usize,
    /// How f and g are stored.
    pub packing: Packing,
    pub gaussian: Gaussian,
    /// The weight of a challenge.
    pub kappa: usize,
    /// d, the low bits that rounding drops.
    pub dropped_bits: u32,
    /// B₂ and B∞.
    pub length_limit: u32,
    pub coefficient_limit: i16,
    pub code: &'static Code,
    pub max_signature_size: usize,
}

static I: Level = Level {
    ones: 154,
    twos: 0,
    packing: Packing::msb_first(2),
    gaussian: Gaussian::new(Sigma::ratio(215, 1)),
    kappa: 23,
    dropped_bits: 10,
    length_limit: 12872,
    // The paper has 2100, which strongSwan's code words do not reach.
    coefficient_limit: 2047,
    code: &code::I_AND_II,
    max_signature_size: 924,
};

static II: Level = Level {
    ones: 154,
    twos: 0,
    packing: Packing::msb_first(2),
    gaussian: Gaussian::new(Sigma::ratio(107, 1)),
    kappa: 23,
    dropped_bits: 10,
    length_limit: 11074,
    coefficient_limit: 1563,
    code: &code::I_AND_II,
    max_signature_size: 924,
};

static III: Level = Level {
    ones: 216,
    twos: 16,
    packing: Packing::msb_first(3),
    gaussian: Gaussian::new(Sigma::ratio(250, 1)),
    kappa: 30,
    dropped_bits: 9,
    length_limit: 10206,
    coefficient_limit: 1760,
    code: &code::III,
    max_signature_size: 996,
};

static IV: Level = Level {
    ones: 231,
    twos: 31,
    packing: Packing::msb_first(3),
    gaussian: Gaussian::new(Sigma::ratio(271, 1)),
    kappa: MAX_KAPPA,
    dropped_bits: 8,
    length_limit: 9901,
    coefficient_limit: 1613,
    code: &code::IV,
    max_signature_size: 1068,
};

/// A parameter set as a value, so that no code is compiled once for each.
#[derive(Debug)]
pub struct Params {
    pub(crate) name: &'static str,
    /// The last byte of the object identifier.
    pub(crate) oid: u8,
    pub(crate) level: &'static Level,
    /// Whether the signer picks the challenge's signs, as BLISS-B does.
    pub(crate) greedy: bool,
    /// K, the most that ‖v‖² can be. A signature takes exp(K/2σ²) attempts on average.
    pub(crate) shift_bound: i32,
}

impl Params {
    /// K = ⌊5C²κ(d₁ + 4d₂)⌋, which key generation enforces.
    const fn plain(name: &'static str, oid: u8, level: &'static Level, c_percent: u64) -> Self {
        let weight = (level.kappa * (level.ones + 4 * level.twos)) as u64;
        Self {
            name,
            oid,
            level,
            greedy: false,
            shift_bound: (5 * c_percent * c_percent * weight / 10_000) as i32,
        }
    }

    /// K is κ times the largest ‖S‖², to which the 1 in 2g + 1 adds up to 4·max|gᵢ| + 1.
    const fn greedy(name: &'static str, oid: u8, level: &'static Level) -> Self {
        let constant_term = if level.twos == 0 { 5 } else { 9 };
        let key_length = 5 * (level.ones + 4 * level.twos) + constant_term;
        Self {
            name,
            oid,
            level,
            greedy: true,
            shift_bound: (level.kappa * key_length) as i32,
        }
    }
}

pub trait Sealed {
    const PARAMS: &'static Params;
}

/// One of the eight sets. It cannot be implemented elsewhere.
pub trait ParameterSet: Sealed + Copy + Debug + Eq + Send + Sync + 'static {
    /// The set's name, such as `BLISS-B-I`.
    const NAME: &'static str = Self::PARAMS.name;
    /// The bytes of a raw public key.
    const PUBLIC_KEY_SIZE: usize = der::RAW_PUBLIC_SIZE;
    /// The bytes of a public key in DER.
    const PUBLIC_KEY_DER_SIZE: usize = der::PUBLIC_SIZE;
    /// The bytes of a secret key in DER, which holds the public key too.
    const SECRET_KEY_DER_SIZE: usize = der::secret_size(Self::PARAMS);
    /// The most bytes that a signature has. Their lengths vary.
    const MAX_SIGNATURE_SIZE: usize = Self::PARAMS.level.max_signature_size;
}

macro_rules! sets {
    ($($(#[$doc:meta])* $set:ident = $params:expr;)*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub enum $set {}

            impl Sealed for $set {
                const PARAMS: &'static Params = &$params;
            }

            impl ParameterSet for $set {}
        )*

        pub(crate) const ALL: &[&Params] = &[$($set::PARAMS),*];
    };
}

sets! {
    /// BLISS-I, estimated at **79 bits**. A signature takes 1.7 attempts on average.
    BlissI = Params::plain("BLISS-I", 1, &I, 162);
    /// BLISS-II, estimated at **79 bits**. A signature takes 7.6 attempts on average.
    BlissII = Params::plain("BLISS-II", 2, &II, 162);
    /// BLISS-III, estimated at **85 bits**. A signature takes 2.8 attempts on average.
    BlissIII = Params::plain("BLISS-III", 3, &III, 175);
    /// BLISS-IV, estimated at **88 bits**. A signature takes 5.3 attempts on average.
    BlissIV = Params::plain("BLISS-IV", 4, &IV, 188);
    /// BLISS-B-I, estimated at **79 bits**. A signature takes 1.2 attempts on average.
    BlissBI = Params::greedy("BLISS-B-I", 5, &I);
    /// BLISS-B-II, estimated at **79 bits**. A signature takes 2.2 attempts on average.
    BlissBII = Params::greedy("BLISS-B-II", 6, &II);
    /// BLISS-B-III, estimated at **85 bits**. A signature takes 1.4 attempts on average.
    BlissBIII = Params::greedy("BLISS-B-III", 7, &III);
    /// BLISS-B-IV, estimated at **88 bits**. A signature takes 1.6 attempts on average.
    BlissBIV = Params::greedy("BLISS-B-IV", 8, &IV);
}
