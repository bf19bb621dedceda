//! The choice of KEMs.

use latkex_core::{Kem, StaticKem};
use latkex_lwe_frodo::{EFrodoKem976Aes, FrodoKem976Aes};
use latkex_ring_lwe::{NewHope1024Cca, NewHope1024Cpa};

use crate::X25519Hybrid;

/// Two KEMs and a name for the pair. Use each static key with one suite only.
///
/// ```
/// # use latkex_ake::{X25519Hybrid, fsxy::Suite};
/// # use latkex_lwe_frodo::*;
/// enum Strongest {}
/// impl Suite for Strongest {
///     const NAME: &str = "example.org FSXY-X25519-FrodoKEM-1344-AES";
///     type Static = X25519Hybrid<FrodoKem1344Aes>;
///     type Ephemeral = X25519Hybrid<EFrodoKem1344Aes>;
/// }
/// ```
///
/// eFrodoKEM cannot be the static KEM, alone or in a hybrid:
///
/// ```compile_fail,E0277
/// # use latkex_ake::{X25519Hybrid, fsxy::Suite};
/// # use latkex_lwe_frodo::*;
/// # enum Unfit {}
/// impl Suite for Unfit {
/// #   const NAME: &str = "unfit";
///     type Static = EFrodoKem1344Aes;
/// #   type Ephemeral = EFrodoKem1344Aes;
/// }
/// ```
///
/// ```compile_fail,E0277
/// # use latkex_ake::{X25519Hybrid, fsxy::Suite};
/// # use latkex_lwe_frodo::*;
/// # enum Unfit {}
/// impl Suite for Unfit {
/// #   const NAME: &str = "unfit";
///     type Static = X25519Hybrid<EFrodoKem1344Aes>;
/// #   type Ephemeral = EFrodoKem1344Aes;
/// }
/// ```
///
/// Nor can a passively secure KEM:
///
/// ```compile_fail,E0277
/// # use latkex_ake::fsxy::Suite;
/// # use latkex_ring_lwe::*;
/// # enum Unfit {}
/// impl Suite for Unfit {
/// #   const NAME: &str = "unfit";
///     type Static = NewHope1024Cpa;
/// #   type Ephemeral = NewHope1024Cpa;
/// }
/// ```
pub trait Suite: 'static {
    /// Sent in the first message and bound into every key. At most 255 bytes, and never given to
    /// another pair of KEMs.
    const NAME: &'static str;
    /// The KEM of the parties' identities.
    type Static: StaticKem;
    /// The KEM of the one-use key.
    type Ephemeral: Kem;
}

/// `FSXY-X25519-FrodoKEM-976-AES`, the default: the conservative choice, at 31 KB each way.
///
/// Core-SVP estimate of the lattice half: 205 bits classical, 186 quantum.
#[derive(Clone, Copy, Debug)]
pub struct X25519FrodoKem976Aes;

impl Suite for X25519FrodoKem976Aes {
    const NAME: &str = "FSXY-X25519-FrodoKEM-976-AES";
    type Static = X25519Hybrid<FrodoKem976Aes>;
    type Ephemeral = X25519Hybrid<EFrodoKem976Aes>;
}

/// `FSXY-X25519-NewHope1024`: faster, at 4 KB each way, on a structured lattice and no standard.
///
/// Core-SVP estimate of the lattice half: 257 bits classical, 233 quantum.
#[derive(Clone, Copy, Debug)]
pub struct X25519NewHope1024;

impl Suite for X25519NewHope1024 {
    const NAME: &str = "FSXY-X25519-NewHope1024";
    type Static = X25519Hybrid<NewHope1024Cca>;
    type Ephemeral = X25519Hybrid<NewHope1024Cpa>;
}
