//! X25519, from whichever library is faster here. The callers wipe the stack.

#[cfg(with_graviola)]
use graviola::key_agreement::x25519::{PublicKey, StaticPrivateKey};
use latkex_core::Error;

use super::hybrid::{Curve, Transcript};
use crate::handshake::prf::Prf;

type Bytes = [u8; 32];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(hidden)]
pub struct X25519;

impl Curve for X25519 {
    const PREFIX: &str = "X25519-";
    const SCALAR_SIZE: usize = 32;
    const POINT_SIZE: usize = 32;
    const HASHES_LATTICE_KEY: bool = false;
    const IS_QUICK: bool = true;
    const STACK_DEPTH: usize = 20 << 10;

    fn public_point(scalar: &[u8], point: &mut [u8]) {
        point.copy_from_slice(&public_point(sized(scalar)));
    }

    fn agree(scalar: &[u8], point: &[u8], shared: &mut [u8]) {
        shared.copy_from_slice(&agree(sized(scalar), sized(point)));
    }

    /// The two secrets alone would not be CCA-secure: X25519 has several ciphertexts for one
    /// secret. Hashing its points also makes a check for small orders unnecessary, except
    /// in an identity.
    fn combine(of: Transcript<'_>, shared: &mut [u8]) {
        let [lattice_ciphertext, sender] = of.ciphertext;
        let fields = [
            of.lattice,
            of.curve,
            sender,
            of.recipient,
            lattice_ciphertext,
        ];
        let fields = &fields[..if of.lattice_hashes_ciphertext { 4 } else { 5 }];
        Prf(of.name).stream("hybrid-secret", fields).squeeze(shared);
    }

    /// Anyone can compute a secret that is shared with a point of low order.
    fn check_identity(scheme: &'static str, point: &[u8]) -> Result<(), Error> {
        match has_low_order(sized(point)) {
            true => Err(Error::LowOrderPoint { scheme }),
            false => Ok(()),
        }
    }
}

fn sized(bytes: &[u8]) -> &Bytes {
    bytes.try_into().expect("the key types check every length")
}

fn public_point(scalar: &Bytes) -> Bytes {
    #[cfg(with_graviola)]
    if crate::graviola_support::is_usable() {
        return StaticPrivateKey::from_array(scalar).public_key().as_bytes();
    }
    x25519_dalek::PublicKey::from(&x25519_dalek::StaticSecret::from(*scalar)).to_bytes()
}

/// A point of low order gives zero, whatever the scalar.
fn agree(scalar: &Bytes, point: &Bytes) -> Bytes {
    #[cfg(with_graviola)]
    if crate::graviola_support::is_usable() {
        let shared =
            StaticPrivateKey::from_array(scalar).diffie_hellman(&PublicKey::from_array(point));
        return shared.map_or([0; 32], |shared| shared.as_bytes());
    }
    x25519_dalek::x25519(*scalar, *point)
}

/// For a public `point`. X25519 makes any scalar a multiple of the cofactor, and of no large order.
fn has_low_order(point: &Bytes) -> bool {
    agree(&[1; 32], point) == [0; 32]
}

#[cfg(test)]
mod tests {
    use alloc::format;

    use latkex_testkit::{assert_on_each_backend, cases, unhex};
    use proptest::prelude::*;

    use super::*;

    fn bytes(hex: &str) -> Bytes {
        unhex(hex).try_into().unwrap()
    }

    /// RFC 7748, section 6.1.
    #[test]
    fn alice_and_bob() {
        let alice = bytes("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a");
        let bob = bytes("5dab087e624a8a4b79e17f8b83800ee66f3bb1292618b6fd1c2f8b27ff88e0eb");
        let shared = bytes("4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742");
        assert_on_each_backend(shared, || agree(&alice, &public_point(&bob)));
    }

    /// 0, 1, a point of order 8, and p - 1, p and p + 1, with and without the unused top bit.
    #[test]
    fn low_orders_give_zero() {
        let near_p = |low: &str| format!("{low}{}7f", "ff".repeat(30));
        let eight = "e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800".into();
        for hex in [
            "00".repeat(32),
            format!("01{}", "00".repeat(31)),
            eight,
            near_p("ec"),
            near_p("ed"),
            near_p("ee"),
        ] {
            for top_bit in [0, 0x80] {
                let mut point = bytes(&hex);
                point[31] |= top_bit;
                assert_on_each_backend([0; 32], || agree(&[7; 32], &point));
                assert_on_each_backend(true, || has_low_order(&point));
            }
        }
    }

    proptest! {
        #![proptest_config(cases(32))]

        #[test]
        fn any_bytes_give_the_same_results(scalar: Bytes, point: Bytes) {
            let expected = [point, x25519_dalek::X25519_BASEPOINT_BYTES].map(|point| x25519_dalek::x25519(scalar, point));
            assert_on_each_backend(expected, || [agree(&scalar, &point), public_point(&scalar)]);
        }
    }
}
