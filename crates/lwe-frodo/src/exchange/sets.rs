//! The paper's four sets, as one-use KEMs.

use latkex_core::Kem;
use latkex_core::hazmat::RawKem;
use latkex_core::matrix::{STRIP_ROWS, StoredMatrix};
use latkex_core::parameters::{Described, Parameters};
use latkex_simd::keccak::Function;

use super::cached::CachesA;
use super::params::{Exchange, PARANOID, RECOMMENDED};
use super::{NOISE_SEED_SIZE, key_streams};
use crate::generate::SEED_A_SIZE;

pub trait Sealed {
    const EXCHANGE: &'static Exchange;
}

/// One of the four sets of the 2016 paper. It cannot be implemented elsewhere.
pub trait FrodoSet: CachesA {}

/// The seed of A is sent in the clear. Hashing keeps the generator's own output off the wire.
pub(crate) fn derive_seed_a(drawn: &[u8], seed_a: &mut [u8]) {
    Function::Shake128.hash(&[drawn], seed_a);
    // It is part of the public key.
    latkex_simd::taint::declassify(seed_a);
}

/// The traits of a type that is [`Sealed`].
macro_rules! kem {
    ($type:ty, $name:expr $(, $($generics:tt)*)?) => {
        impl<$($($generics)*)?> Kem for $type {
            const NAME: &'static str = $name;
            const PUBLIC_KEY_SIZE: usize = Self::EXCHANGE.public_key_size();
            const CIPHERTEXT_SIZE: usize = Self::EXCHANGE.reply_size();
            const SHARED_SECRET_SIZE: usize = Self::EXCHANGE.key_size();
        }

        impl<$($($generics)*)?> RawKem for $type {
            const SECRET_KEY_SIZE: usize = Self::EXCHANGE.secret_key_size();
            const SEED_SIZE: usize = NOISE_SEED_SIZE + SEED_A_SIZE;
            const COINS_SIZE: usize = NOISE_SEED_SIZE;
            type Prepared = StoredMatrix;

            fn raw_generate(seed: &[u8], public: &mut [u8], secret: &mut [u8]) {
                let (noise_seed, drawn) = seed.split_at(NOISE_SEED_SIZE);
                derive_seed_a(drawn, &mut public[..SEED_A_SIZE]);
                Self::EXCHANGE.start(None, &mut key_streams(noise_seed), public, secret);
            }

            fn raw_prepare(public: &[u8]) -> StoredMatrix {
                StoredMatrix::new(&Self::EXCHANGE.matrix_a(public))
            }

            fn raw_encapsulate(
                public: &[u8],
                a: Option<&StoredMatrix>,
                coins: &[u8],
                reply: &mut [u8],
                key: &mut [u8],
            ) {
                Self::EXCHANGE.respond(public, a, &mut key_streams(coins), reply, key);
            }

            fn raw_decapsulate(secret: &[u8], _: Option<&StoredMatrix>, reply: &[u8], key: &mut [u8]) {
                Self::EXCHANGE.finish(secret, reply, key);
            }
        }

        impl<$($($generics)*)?> Described for $type {
            const PARAMETERS: Parameters = Self::EXCHANGE.describe();
        }

        impl<$($($generics)*)?> CachesA for $type {}
    };
}

kem!(
    super::variant::FrodoVariant<S, N_BAR, M_BAR, DROPPED_BITS>,
    Self::FULL_NAME.as_str(),
    S: FrodoSet, const N_BAR: usize, const M_BAR: usize, const DROPPED_BITS: usize
);

#[cfg(feature = "research")]
kem!(super::custom::CustomFrodo<D>, D::NAME, D: super::custom::FrodoDesign);

macro_rules! set {
    ($(#[$doc:meta])* $type:ident, $name:literal, $level:ident) => {
        $(#[$doc])*
        ///
        /// A secret key is used once. The shared secret is the reconciliation's raw output, which
        /// **must be hashed**, best with both messages, before it serves as a key.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $type;

        impl Sealed for $type {
            const EXCHANGE: &Exchange = &Exchange::new(&$level, STRIP_ROWS, STRIP_ROWS, 0);
        }

        impl FrodoSet for $type {}
        kem!($type, $name);
    };
}

set! {
    /// Frodo-Recommended, of the 2016 paper: n = 752, and 32 bytes of shared secret.
    ///
    /// Core-SVP estimate: 142 bits classical, 129 quantum. At most one exchange in 2⁴⁰ fails.
    FrodoRecommended, "Frodo-Recommended", RECOMMENDED
}

set! {
    /// Frodo-Paranoid, of the 2016 paper: n = 864, and 32 bytes of shared secret.
    ///
    /// Core-SVP estimate: 169 bits classical, 153 quantum. At most one exchange in 2³⁵ fails.
    FrodoParanoid, "Frodo-Paranoid", PARANOID
}

#[cfg(feature = "research")]
pub(crate) mod research {
    use super::super::params::{CHALLENGE, CLASSICAL};
    use super::*;

    set! {
        /// Frodo-Challenge, which the 2016 paper offers **to be broken**: n = 352, and 8 bytes of
        /// shared secret.
        ///
        /// Core-SVP estimate: **77 bits** classical, 70 quantum, and the shared secret has only 64.
        /// At most one exchange in 2⁴¹ fails.
        FrodoChallenge, "Frodo-Challenge", CHALLENGE
    }

    set! {
        /// Frodo-Classical, of the 2016 paper: n = 592, and 16 bytes of shared secret. It is not
        /// meant to resist a quantum computer.
        ///
        /// Core-SVP estimate: 128 bits classical, 116 quantum. At most one exchange in 2³⁷ fails.
        FrodoClassical, "Frodo-Classical", CLASSICAL
    }
}
