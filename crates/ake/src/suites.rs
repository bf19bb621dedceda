//! The ready-made suites. If in doubt, take [`FsxyX25519FrodoKem976Aes`].

use latkex_lwe_frodo::{EFrodoKem976Aes, FrodoKem976Aes, FrodoKem1344Aes};
use latkex_ring_lwe::{NewHope1024Cca, NewHope1024Cpa};

use crate::handshake::suite::suite;
use crate::{Fsxy, MlDsa65, MlKem1024, P384Hybrid, Peikert, X25519Hybrid};

suite! {
    /// the default, and the conservative choice, at 31 KB each way.
    ///
    /// Core-SVP estimate of the lattice half: 205 bits classical, 186 quantum.
    FsxyX25519FrodoKem976Aes, "FSXY-X25519-FrodoKEM-976-AES",
    Fsxy<X25519Hybrid<FrodoKem976Aes>, X25519Hybrid<EFrodoKem976Aes>>
}

suite! {
    /// FrodoKEM's secrecy at 17 KB each way, with identities of 1.6 KB. ML-KEM and X25519 authenticate,
    /// so whoever can break both while an identity is in use can pose as either party. It needs
    /// [128 KiB of stack](MlKem1024).
    ///
    /// Core-SVP estimate, set by FrodoKEM: 205 bits classical, 186 quantum.
    FsxyX25519MlKem1024FrodoKem976Aes, "FSXY-X25519-ML-KEM-1024-FrodoKEM-976-AES",
    Fsxy<X25519Hybrid<MlKem1024>, X25519Hybrid<FrodoKem976Aes>>
}

suite! {
    /// small and fast, at 3 KB each way, on a standard and a structured lattice. It needs
    /// [128 KiB of stack](MlKem1024).
    ///
    /// Core-SVP estimate of the lattice half: 253 bits classical, 230 quantum.
    FsxyX25519MlKem1024, "FSXY-X25519-ML-KEM-1024",
    Fsxy<X25519Hybrid<MlKem1024>, X25519Hybrid<MlKem1024>>
}

suite! {
    /// FrodoKEM's level 5 with a NIST curve and NIST's combiner, at 43 KB each way.
    ///
    /// Core-SVP estimate of the lattice half: 270 bits classical, 245 quantum.
    FsxyP384FrodoKem1344Aes, "FSXY-P384-FrodoKEM-1344-AES",
    Fsxy<P384Hybrid<FrodoKem1344Aes>, P384Hybrid<FrodoKem1344Aes>>
}

suite! {
    /// fast, at 4 KB each way, on a structured lattice and no standard.
    ///
    /// Core-SVP estimate of the lattice half: 257 bits classical, 233 quantum.
    FsxyX25519NewHope1024, "FSXY-X25519-NewHope1024",
    Fsxy<X25519Hybrid<NewHope1024Cca>, X25519Hybrid<NewHope1024Cpa>>
}

suite! {
    /// Peikert's protocol, at 5 KB each way. The key exchange is paired with X25519, but authentication
    /// rests on ML-DSA alone. **Sign nothing else with an identity's key**: such a signature could be
    /// used in a handshake.
    ///
    /// Core-SVP estimate, set by ML-DSA-65: 181 bits classical, 164 quantum.
    PeikertX25519NewHope1024MlDsa65, "Peikert-X25519-NewHope1024-ML-DSA-65",
    Peikert<MlDsa65, X25519Hybrid<NewHope1024Cpa>>
}

#[cfg(feature = "bliss")]
suite! {
    /// Peikert's protocol on NewHope-USENIX and BLISS-B-IV. Bindel et al. sign with plain BLISS-IV,
    /// which is slower. **Too weak for new systems.**
    ///
    /// Core-SVP estimate, set by BLISS: **88 bits** classical, 80 quantum.
    Peikert192, "Peikert-192", Peikert<latkex_bliss::BlissBIV, latkex_ring_lwe::NewHopeUsenix>
}
