//! Which set a raw key or ciphertext may belong to, going by its length.

use core::fmt;

use latkex_core::Kem;
use latkex_lwe_frodo::*;
use latkex_ring_lwe::{NewHope512Cca, NewHope1024Cca, NewHopeUsenix};

use crate::{FujisakiOkamoto, KeyError, X25519Hybrid};

const ITEMS: [&str; 3] = ["public key", "secret key", "ciphertext"];

const SETS: &[(&str, [usize; 3])] = &[
    set::<FrodoKem640Aes>(),
    set::<EFrodoKem640Aes>(),
    set::<FrodoKem976Aes>(),
    set::<EFrodoKem976Aes>(),
    set::<FrodoKem1344Aes>(),
    set::<EFrodoKem1344Aes>(),
    set::<NewHope512Cca>(),
    set::<NewHope1024Cca>(),
    set::<X25519Hybrid<FrodoKem976Aes>>(),
    set::<X25519Hybrid<EFrodoKem976Aes>>(),
    set::<X25519Hybrid<NewHope1024Cca>>(),
    set::<FujisakiOkamoto<NewHopeUsenix>>(),
    #[cfg(feature = "research")]
    set::<crate::research::JarJarFo>(),
];

const fn set<K: Kem>() -> (&'static str, [usize; 3]) {
    let sizes = [K::PUBLIC_KEY_SIZE, K::SECRET_KEY_SIZE, K::CIPHERTEXT_SIZE];
    (K::NAME, sizes)
}

/// Continues the message of `error` with what the bytes may be.
pub(super) fn suggest(error: &KeyError, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match *error {
        KeyError::Length { scheme, actual, .. } => name_owners(scheme, actual, f),
        KeyError::InconsistentSecretKey { scheme } if scheme.contains("FrodoKEM") => {
            let other = if scheme.ends_with("AES") {
                "SHAKE"
            } else {
                "AES"
            };
            write!(f, ", as it would not if it were the {other} set's")
        }
        _ => Ok(()),
    }
}

fn name_owners(scheme: &str, length: usize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    for (place, item) in ITEMS.into_iter().enumerate() {
        // Sets that differ only in their generator have the same lengths.
        let mut owners = (SETS.iter().filter(|(_, sizes)| sizes[place] == length))
            .map(|(name, _)| name.trim_end_matches("-AES"));
        let Some(first) = owners.next() else { continue };
        write!(f, "; that is the length of a {item} of {first}")?;
        owners.try_for_each(|other| write!(f, " or {other}"))?;
        if first.starts_with("eFrodoKEM")
            || (item == "ciphertext" && scheme.starts_with("eFrodoKEM"))
        {
            f.write_str(" (older libraries call eFrodoKEM \"FrodoKEM\")")?;
        }
    }
    Ok(())
}
