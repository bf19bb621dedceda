//! When X25519, P-384 and AES-GCM come from `graviola`, which is several times as fast as the other
//! crates but needs `std`, and panics on a processor that lacks an instruction.

use latkex_core::Backend;

/// The portable backend keeps to RustCrypto, so that tests compare the two.
pub(crate) fn is_usable() -> bool {
    #[cfg(target_arch = "x86_64")]
    let has_instructions = {
        use std::arch::is_x86_feature_detected as has;
        has!("aes")
            && has!("pclmulqdq")
            // Valgrind runs ADX but hides it. This is the switch that `graviola` has for that.
            && (has!("adx") || option_env!("VALGRIND_BUG_494162").is_some())
            && has!("avx2")
            && has!("bmi1")
            && has!("bmi2")
    };
    #[cfg(target_arch = "aarch64")]
    let has_instructions = {
        use std::arch::is_aarch64_feature_detected as has;
        has!("neon") && has!("aes") && has!("pmull") && has!("sha2")
    };
    has_instructions && Backend::active() != Backend::Portable
}
