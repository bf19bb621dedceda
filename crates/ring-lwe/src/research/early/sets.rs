//! The parameter sets.

use latkex_core::parameters::{self, Construction, Described};
use latkex_core::ring::{LiftedPoly, Poly32, Poly64, RingElement};

use super::exchange::{Parameters, expand_a};
use super::fixed_a::TakesFixedA;
use super::noise::Noise;
use super::reconcile::Rule;

/// Makes `$type` a KEM whose public key is b, then the `$seed_size` bytes that `$a` turns into `a`.
macro_rules! kem {
    ([$($generics:tt)*] $type:ty, $set:ty, $name:expr, $seed_size:expr, $a:expr) => {
        const _: () = {
            use latkex_core::hazmat::RawKem;
            use latkex_core::ring::RingElement;
            use latkex_core::{Error, Kem};
            use sha3::{Digest, Sha3_256};

            use super::exchange::{self, Expanded, Parameters, SEED_SIZE};
            use super::noise::streams;

            impl<$($generics)*> Kem for $type {
                const NAME: &'static str = $name;
                const PUBLIC_KEY_SIZE: usize = <$set>::POLYNOMIAL_SIZE + $seed_size;
                const CIPHERTEXT_SIZE: usize = <$set>::REPLY_SIZE;
                const SHARED_SECRET_SIZE: usize = <$set>::KEY_SIZE;
            }

            impl<$($generics)*> RawKem for $type {
                const SECRET_KEY_SIZE: usize = <$set as Parameters>::Ring::N;
                const SEED_SIZE: usize = SEED_SIZE + $seed_size;
                const COINS_SIZE: usize = SEED_SIZE;
                type Prepared = Expanded<$set>;

                fn raw_generate(seed: &[u8], public: &mut [u8], secret: &mut [u8]) {
                    let (for_noise, for_a) = seed.split_at(SEED_SIZE);
                    let (b, seed_of_a) = public.split_at_mut(<$set>::POLYNOMIAL_SIZE);
                    // Hashed, to keep the generator's own output off the wire.
                    seed_of_a.copy_from_slice(&Sha3_256::digest(for_a)[..$seed_size]);
                    exchange::start::<$set>(&$a(seed_of_a), &mut streams(for_noise), b, secret);
                }

                fn raw_prepare(public: &[u8]) -> Self::Prepared {
                    let (b, seed_of_a) = public.split_at(<$set>::POLYNOMIAL_SIZE);
                    Expanded::new(&$a(seed_of_a), b)
                }

                fn raw_encapsulate(
                    public: &[u8],
                    prepared: Option<&Self::Prepared>,
                    coins: &[u8],
                    ciphertext: &mut [u8],
                    shared: &mut [u8],
                ) {
                    let expanded = match prepared {
                        Some(prepared) => prepared,
                        None => &Self::raw_prepare(public),
                    };
                    exchange::respond(expanded, &mut streams(coins), ciphertext, shared);
                }

                fn raw_decapsulate(
                    secret: &[u8],
                    _: Option<&Self::Prepared>,
                    ciphertext: &[u8],
                    shared: &mut [u8],
                ) {
                    exchange::finish::<$set>(secret, ciphertext, shared);
                }

                fn check_public_key(public: &[u8]) -> Result<(), Error> {
                    let b = &public[..<$set>::POLYNOMIAL_SIZE];
                    exchange::check_range::<$set>($name, "public key", b)
                }

                fn check_ciphertext(ciphertext: &[u8]) -> Result<(), Error> {
                    let polynomials = exchange::polynomials_of::<$set>(ciphertext);
                    exchange::check_range::<$set>($name, "ciphertext", polynomials)
                }
            }
        };
    };
}

pub(super) use kem;

macro_rules! set {
    ($(#[$doc:meta])* $type:ident, $name:literal, $ring:ty, $noise:ident, $rule:ident) => {
        $(#[$doc])*
        ///
        /// A key is used once. The shared secret is n raw bits, as in the paper: **hash them**,
        /// with both messages, before any use.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $type;

        impl Parameters for $type {
            type Ring = $ring;
            const NOISE: Noise = Noise::$noise;
            const RULE: Rule = Rule::$rule;
        }

        impl Described for $type {
            const PARAMETERS: parameters::Parameters = parameters::Parameters {
                n: <$ring>::N,
                q: <$ring>::Q,
                noise: Self::NOISE.describe(),
                construction: Construction::BitwiseRing { tolerance: Self::RULE.tolerance(<$ring>::Q) },
            };
        }

        impl TakesFixedA for $type {}

        kem!([] $type, $type, $name, SEED_SIZE, expand_a::<$type>);
    };
}

set! {
    /// The exchange of Bos, Costello, Naehrig and Stebila: n = 1024, q = 2³² - 1.
    ///
    /// Core-SVP estimate: **86 bits** classical, 78 quantum.
    Bcns, "BCNS", LiftedPoly<1024, 4294967295>, Gaussian, Doubling
}

set! {
    /// BCNS at Bindel et al.'s smaller set: n = 512, q = 46565383.
    ///
    /// Core-SVP estimate: **45 bits** classical, 41 quantum. Treat it as breakable.
    Bcns91, "BCNS-91", LiftedPoly<512, 46565383>, Gaussian, Doubling
}

set! {
    /// BCNS at Bindel et al.'s larger set: n = 1024, q = 131964963.
    ///
    /// Core-SVP estimate: **112 bits** classical, 101 quantum.
    Bcns180, "BCNS-180", LiftedPoly<1024, 131964963>, Gaussian, Doubling
}

set! {
    /// The exchange of Ding, Xie and Lin at Bindel et al.'s smaller set: n = 512, q = 536881153.
    ///
    /// Core-SVP estimate: **35 bits** classical, 32 quantum. Treat it as breakable.
    Dxl76, "DXL-76", Poly32<512, 536881153>, Gaussian, Parity
}

set! {
    /// The exchange of Ding, Xie and Lin at Bindel et al.'s larger set: n = 1024, q = 2147493889.
    ///
    /// Core-SVP estimate: **90 bits** classical, 82 quantum.
    Dxl150, "DXL-150", Poly64<1024, 2147493889>, Gaussian, Parity
}

set! {
    /// Lyubashevsky, Peikert and Regev's encryption of random bits: n = 512, q = 12865537.
    ///
    /// Core-SVP estimate: **52 bits** classical, 47 quantum. Treat it as breakable.
    Lpr100, "LPR-100", Poly32<512, 12865537>, Gaussian, Encryption
}

set! {
    /// Lyubashevsky, Peikert and Regev's encryption of random bits: n = 1024, q = 52457473.
    ///
    /// Core-SVP estimate: **121 bits** classical, 109 quantum.
    Lpr192, "LPR-192", Poly32<1024, 52457473>, Gaussian, Encryption
}

set! {
    /// Singh's exchange with uniform noise: n = 256, q = 15361.
    ///
    /// Core-SVP estimate: **49 bits** classical, 45 quantum. Treat it as breakable.
    Singh256, "Singh-256", Poly32<256, 15361>, Uniform, Nudging
}

set! {
    /// Singh's exchange with uniform noise: n = 512, q = 25601.
    ///
    /// Core-SVP estimate: **114 bits** classical, 103 quantum.
    Singh512, "Singh-512", Poly32<512, 25601>, Uniform, Nudging
}

set! {
    /// Singh's exchange with uniform noise: n = 1024, q = 40961.
    ///
    /// Core-SVP estimate: 247 bits classical, 224 quantum.
    Singh1024, "Singh-1024", Poly32<1024, 40961>, Uniform, Nudging
}
