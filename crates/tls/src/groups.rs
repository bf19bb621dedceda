//! The FrodoKEM and eFrodoKEM groups, under oqs-provider's private-use code points. Botan has the
//! eFrodoKEM ones.
//!
//! If in doubt, take [`P384_FRODOKEM_976_AES`], and list [`P384_EFRODOKEM_976_AES`] after it if a peer
//! may be Botan. Every handshake makes a new key, which is what eFrodoKEM needs. Older libraries call
//! it FrodoKEM, so compare code points and not names.

use latkex_lwe_frodo::*;

use crate::{Curve, Group};

macro_rules! groups {
    (@curve) => { None };
    (@curve $curve:ident) => { Some(Curve::$curve) };
    ($($code_point:literal $name:ident: $kem:ident $(+ $curve:ident)?;)*) => {
        $(
            #[doc = concat!(
                "[`", stringify!($kem), "`]", $(" with ", stringify!($curve),)?
                ", under ", stringify!($code_point), "."
            )]
            pub static $name: Group = Group::new::<$kem>(groups!(@curve $($curve)?), $code_point);
        )*

        /// Every group here, by code point. Some have no curve.
        pub static ALL: &[&Group] = &[$(&$name),*];

        pub(crate) const fn refusal(code_point: u16) -> Option<&'static str> {
            match code_point {
                $($code_point => Some(concat!(
                    "this code point means latkex_tls::groups::", stringify!($name),
                    ": use that, or pick one from 0xFE40 to 0xFEFF"
                )),)*
                _ => None,
            }
        }
    };
}

groups! {
    0xFE00 EFRODOKEM_640_AES: EFrodoKem640Aes;
    0xFE01 P256_EFRODOKEM_640_AES: EFrodoKem640Aes + P256;
    0xFE02 X25519_EFRODOKEM_640_AES: EFrodoKem640Aes + X25519;
    0xFE03 EFRODOKEM_640_SHAKE: EFrodoKem640Shake;
    0xFE04 P256_EFRODOKEM_640_SHAKE: EFrodoKem640Shake + P256;
    0xFE05 X25519_EFRODOKEM_640_SHAKE: EFrodoKem640Shake + X25519;
    0xFE06 EFRODOKEM_976_AES: EFrodoKem976Aes;
    0xFE07 P384_EFRODOKEM_976_AES: EFrodoKem976Aes + P384;
    0xFE08 X448_EFRODOKEM_976_AES: EFrodoKem976Aes + X448;
    0xFE09 EFRODOKEM_976_SHAKE: EFrodoKem976Shake;
    0xFE0A P384_EFRODOKEM_976_SHAKE: EFrodoKem976Shake + P384;
    0xFE0B X448_EFRODOKEM_976_SHAKE: EFrodoKem976Shake + X448;
    0xFE0C EFRODOKEM_1344_AES: EFrodoKem1344Aes;
    0xFE0D P521_EFRODOKEM_1344_AES: EFrodoKem1344Aes + P521;
    0xFE0E EFRODOKEM_1344_SHAKE: EFrodoKem1344Shake;
    0xFE0F P521_EFRODOKEM_1344_SHAKE: EFrodoKem1344Shake + P521;

    0xFE23 FRODOKEM_640_AES: FrodoKem640Aes;
    0xFE24 P256_FRODOKEM_640_AES: FrodoKem640Aes + P256;
    0xFE25 X25519_FRODOKEM_640_AES: FrodoKem640Aes + X25519;
    0xFE26 FRODOKEM_640_SHAKE: FrodoKem640Shake;
    0xFE27 P256_FRODOKEM_640_SHAKE: FrodoKem640Shake + P256;
    0xFE28 X25519_FRODOKEM_640_SHAKE: FrodoKem640Shake + X25519;
    0xFE29 FRODOKEM_976_AES: FrodoKem976Aes;
    0xFE2A P384_FRODOKEM_976_AES: FrodoKem976Aes + P384;
    0xFE2B X448_FRODOKEM_976_AES: FrodoKem976Aes + X448;
    0xFE2C FRODOKEM_976_SHAKE: FrodoKem976Shake;
    0xFE2D P384_FRODOKEM_976_SHAKE: FrodoKem976Shake + P384;
    0xFE2E X448_FRODOKEM_976_SHAKE: FrodoKem976Shake + X448;
    0xFE2F FRODOKEM_1344_AES: FrodoKem1344Aes;
    0xFE30 P521_FRODOKEM_1344_AES: FrodoKem1344Aes + P521;
    0xFE31 FRODOKEM_1344_SHAKE: FrodoKem1344Shake;
    0xFE32 P521_FRODOKEM_1344_SHAKE: FrodoKem1344Shake + P521;
}

/// The group with a name such as `P384-eFrodoKEM-976-AES`, in any letter case.
pub fn find(name: &str) -> Option<&'static Group> {
    let named = |group: &&Group| group.to_string().eq_ignore_ascii_case(name);
    ALL.iter().copied().find(named)
}
