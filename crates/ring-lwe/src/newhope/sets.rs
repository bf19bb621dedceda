//! The parameter sets.

use latkex_core::hazmat::RawKem;
use latkex_core::{CcaKem, Error, Kem, StaticKem};
use latkex_simd::keccak::Lanes;

use super::cached::Sealed;
use super::exchange::{self, Reconciling};
use super::generations::{Nist512, Nist1024, Paper2015, Usenix};
use super::lattice::{self, Expanded, Generation};
use super::nist::{cca, cpa};
use super::{SEED_SIZE, Seed};

macro_rules! set {
    (
        $(#[$doc:meta])* $type:ident, $name:literal, $generation:ident;
        ciphertext: $ciphertext:expr, secret: $secret:expr, draws: $draws:literal, cca: $cca:literal;
        $prepared:ty, $generate:path, $encapsulate:path, $decapsulate:path $(, recognise: $recognise:path)?
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $type;

        impl Kem for $type {
            const NAME: &str = $name;
            const PUBLIC_KEY_SIZE: usize = $generation::PUBLIC_KEY_SIZE;
            const CIPHERTEXT_SIZE: usize = $ciphertext;
            const SHARED_SECRET_SIZE: usize = SEED_SIZE;
        }

        impl RawKem for $type {
            const SECRET_KEY_SIZE: usize = $secret;
            const SEED_SIZE: usize = $draws * SEED_SIZE;
            const SEED_DRAWS: usize = $draws;
            const COINS_SIZE: usize = SEED_SIZE;
            const HASHES_CIPHERTEXT: bool = $cca;
            const IS_QUICK: bool = true;
            const STACK_DEPTH: usize = $generation::STACK_DEPTH;
            // CCA decapsulation encrypts again, beneath the ciphertext that it expects.
            const DECAPSULATION_STACK_DEPTH: usize = if $cca { Self::STACK_DEPTH + (4 << 10) } else { $generation::FINISH_STACK_DEPTH };
            type Prepared = $prepared;

            fn raw_generate(seed: &[u8], public: &mut [u8], secret: &mut [u8]) {
                $generate(seed, public, secret);
            }

            fn raw_prepare(public: &[u8]) -> $prepared {
                <$prepared>::new(public)
            }

            fn raw_encapsulate(
                public: &[u8],
                prepared: Option<&$prepared>,
                coins: &[u8],
                ciphertext: &mut [u8],
                shared: &mut [u8],
            ) {
                $encapsulate(public, prepared, coins, ciphertext, shared);
            }

            fn raw_decapsulate(
                secret: &[u8],
                prepared: Option<&$prepared>,
                ciphertext: &[u8],
                shared: &mut [u8],
            ) {
                $decapsulate(secret, prepared, ciphertext, shared);
            }

            $(
                const RECOGNISES_CIPHERTEXTS: bool = true;

                fn raw_recognise(
                    secret: &[u8],
                    prepared: Option<&$prepared>,
                    ciphertext: &[u8],
                    shared: &mut [u8],
                ) -> latkex_core::subtle::Choice {
                    $recognise(secret, prepared, ciphertext, shared)
                }

                // Its hashes are too short to gain from lanes.
                async fn raw_hash_key_in(_: &Lanes, public: &[u8]) -> Option<Seed> {
                    Some(cca::hash_public_key(public))
                }

                async fn raw_encapsulate_in(
                    _: &Lanes,
                    public: &[u8],
                    prepared: Option<&$prepared>,
                    hash: Option<&Seed>,
                    coins: &[u8],
                    ciphertext: &mut [u8],
                    shared: &mut [u8],
                ) {
                    cca::encapsulate_hashed(public, prepared, hash, coins, ciphertext, shared);
                }
            )?

            fn check_public_key(public: &[u8]) -> Result<(), Error> {
                lattice::check_canonical::<$generation>($name, public)
            }
        }
    };
}

macro_rules! caches_a {
    ($type:ident, $g:ident) => {
        impl Sealed for $type {
            type Ntt = <$g as Generation>::Ntt;

            #[inline(never)]
            fn expand_a(rho: &Seed, a: &mut [i16]) {
                $g::expand_a(rho, a);
            }

            #[inline(never)]
            fn generate_on(rho: &Seed, a: &Self::Ntt, sigma: &Seed, pk: &mut [u8], sk: &mut [u8]) {
                lattice::generate::<$g>(rho, Some(a), sigma, pk, sk);
            }
        }
    };
}

macro_rules! exchange_set {
    ($(#[$doc:meta])* $type:ident, $name:literal, $g:ident) => {
        set! {
            $(#[$doc])* $type, $name, $g;
            ciphertext: $g::REPLY_SIZE, secret: $g::PACKED_SIZE, draws: 2, cca: false;
            Expanded<$g>, exchange::start::<$g>, exchange::respond, exchange::finish
        }

        caches_a!($type, $g);
    };
}

macro_rules! cpa_set {
    ($(#[$doc:meta])* $type:ident, $name:literal, $g:ident) => {
        set! {
            $(#[$doc])* $type, $name, $g;
            ciphertext: cpa::ciphertext_size::<$g>(), secret: $g::PACKED_SIZE, draws: 1, cca: false;
            Expanded<$g>, cpa::generate::<$g>, cpa::encapsulate, cpa::decapsulate
        }

        caches_a!($type, $g);
    };
}

macro_rules! cca_set {
    ($(#[$doc:meta])* $type:ident, $name:literal, $g:ident) => {
        set! {
            $(#[$doc])* $type, $name, $g;
            ciphertext: cca::ciphertext_size::<$g>(), secret: cca::secret_key_size::<$g>(), draws: 2, cca: true;
            cca::Prepared<$g>, cca::generate::<$g>, cca::encapsulate, cca::decapsulate, recognise: cca::decapsulate
        }

        impl CcaKem for $type {
            fn raw_public_key(secret: &[u8], public: &mut [u8]) {
                public.copy_from_slice(cca::public_key::<$g>(secret));
            }
        }

        impl StaticKem for $type {}
        latkex_core::__impl_rustcrypto!($type);
    };
}

exchange_set! {
    /// NewHope-2015: the first paper's protocol, with ψ₁₂ noise and D̃₄ reconciliation. One-use keys.
    ///
    /// Core-SVP estimate: 271 bits classical, 246 quantum.
    NewHope2015, "NewHope-2015", Paper2015
}

exchange_set! {
    /// NewHope-USENIX: the 2016 paper's protocol, with ψ₁₆ noise. One-use keys.
    ///
    /// Core-SVP estimate: 281 bits classical, 255 quantum.
    NewHopeUsenix, "NewHope-USENIX", Usenix
}

cpa_set! {
    /// NewHope512-CPA, version 1.1 of the NIST submission. One-use keys.
    ///
    /// Core-SVP estimate: **112 bits** classical, 101 quantum.
    NewHope512Cpa, "NewHope512-CPA", Nist512
}

cpa_set! {
    /// NewHope1024-CPA, version 1.1 of the NIST submission. One-use keys.
    ///
    /// Core-SVP estimate: 257 bits classical, 233 quantum.
    NewHope1024Cpa, "NewHope1024-CPA", Nist1024
}

cca_set! {
    /// NewHope512-CCA, version 1.1 of the NIST submission. Earlier versions derive other keys.
    ///
    /// Core-SVP estimate: **112 bits** classical, 101 quantum.
    NewHope512Cca, "NewHope512-CCA", Nist512
}

cca_set! {
    /// NewHope1024-CCA, version 1.1 of the NIST submission. Earlier versions derive other keys.
    ///
    /// Core-SVP estimate: 257 bits classical, 233 quantum.
    NewHope1024Cca, "NewHope1024-CCA", Nist1024
}

#[cfg(feature = "research")]
pub(crate) mod research {
    use super::super::generations::UsenixJarJar;
    use super::*;

    exchange_set! {
        /// JarJar: NewHope-USENIX at n = 512 with ψ₂₄ noise, which its authors advise against.
        /// One-use keys. They published no software, so the bytes are this project's own.
        ///
        /// Core-SVP estimate: 131 bits classical, 118 quantum.
        JarJar, "JarJar", UsenixJarJar
    }
}
