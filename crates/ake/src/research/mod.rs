//! The suites that Bindel et al. compare, for study. **Do not protect secrets with them.** The
//! numbers in their names are estimates from 2015, and each one's docs give today's.

mod zzdsd;

use latkex_ring_lwe::NewHopeUsenix;
use latkex_ring_lwe::research::JarJar;

use crate::handshake::suite::suite;
use crate::{Fsxy, FujisakiOkamoto};

pub(crate) use zzdsd::Zzdsd;
#[cfg(feature = "_steps")]
#[doc(hidden)]
pub use zzdsd::steps;
pub use zzdsd::{OnePassZzdsd81, OnePassZzdsd160, TwoPassZzdsd100, TwoPassZzdsd210, one_pass};

/// `JarJar-FO`. Core-SVP estimate: 131 bits classical, 118 quantum, but it fails at a rate of up to
/// 2⁻²⁸, which [caps its security](FujisakiOkamoto#the-failure-rate-caps-the-claim).
pub type JarJarFo = FujisakiOkamoto<JarJar>;

/// `NewHope-USENIX-FO`. Core-SVP estimate: 281 bits classical, 255 quantum, but it fails at a rate
/// of up to 2⁻⁶⁰, which [caps its security](FujisakiOkamoto#the-failure-rate-caps-the-claim).
pub type NewHopeUsenixFo = FujisakiOkamoto<NewHopeUsenix>;

suite! {
    /// FSXY on JarJar, with the security of [`JarJarFo`].
    Fsxy106, "FSXY-106", Fsxy<JarJarFo, JarJar>
}

suite! {
    /// FSXY on NewHope-USENIX, with the security of [`NewHopeUsenixFo`].
    Fsxy229, "FSXY-229", Fsxy<NewHopeUsenixFo, NewHopeUsenix>
}

#[cfg(feature = "bliss")]
suite! {
    /// Peikert's protocol on JarJar and BLISS-B-I.
    ///
    /// Core-SVP estimate, set by BLISS: **79 bits** classical, 72 quantum.
    Peikert106, "Peikert-106", crate::Peikert<latkex_bliss::BlissBI, JarJar>
}

#[cfg(feature = "_steps")]
#[doc(hidden)]
pub use crate::kem::{hybrid::Curve, p384::P384, x25519::X25519};
