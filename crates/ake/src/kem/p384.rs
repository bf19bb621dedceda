//! P-384, from whichever library is faster here, with NIST's combiner. The callers wipe the stack.

#[cfg(with_graviola)]
use graviola::key_agreement::p384::{PublicKey, StaticPrivateKey};
use latkex_core::Error;
use latkex_simd::taint::declassify;
use p384::elliptic_curve::Group;
use p384::elliptic_curve::ops::Reduce;
use p384::elliptic_curve::point::AffineCoordinates;
use p384::{AffinePoint, FieldBytes, ProjectivePoint, Scalar};
use sha3::{Digest, Sha3_256};

use super::hybrid::{Curve, Transcript};
use crate::handshake::prf::wiping;

const SIZE: usize = 48;
/// SEC 1's first byte of a point that has both coordinates.
const UNCOMPRESSED: u8 = 4;
const CHECKED: &str = "the key types check every length and point";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(hidden)]
pub struct P384;

impl Curve for P384 {
    const PREFIX: &str = "P384-";
    const SCALAR_SIZE: usize = SIZE;
    const POINT_SIZE: usize = 1 + 2 * SIZE;
    const HASHES_LATTICE_KEY: bool = true;
    const IS_QUICK: bool = false;
    const STACK_DEPTH: usize = 32 << 10;

    fn public_point(scalar: &[u8], point: &mut [u8]) {
        #[cfg(with_graviola)]
        if let Some(key) = graviola_key(scalar) {
            return point.copy_from_slice(&key.public_key_uncompressed());
        }
        let product = (ProjectivePoint::generator() * reduced(scalar)).to_affine();
        point[0] = UNCOMPRESSED;
        point[1..][..SIZE].copy_from_slice(&product.x());
        point[1 + SIZE..].copy_from_slice(&product.y());
        // It is published.
        declassify(point);
    }

    fn agree(scalar: &[u8], point: &[u8], shared: &mut [u8]) {
        #[cfg(with_graviola)]
        if let Some(key) = graviola_key(scalar) {
            let point = PublicKey::from_x962_uncompressed(point).expect(CHECKED);
            return shared.copy_from_slice(&key.diffie_hellman(&point).expect(CHECKED).0);
        }
        let product = ProjectivePoint::from(parse(point).expect(CHECKED)) * reduced(scalar);
        shared.copy_from_slice(&product.to_affine().x());
    }

    /// SP 800-227, section 4.6: SHA3-256(K₁ ‖ K₂ ‖ c₁ ‖ c₂ ‖ ek₁ ‖ ek₂ ‖ a name).
    fn combine(of: Transcript<'_>, shared: &mut [u8]) {
        let [lattice_ciphertext, sender] = of.ciphertext;
        let mut hasher = Sha3_256::new();
        for field in [
            of.lattice,
            of.curve,
            lattice_ciphertext,
            sender,
            of.recipient,
            of.name.as_bytes(),
        ] {
            hasher.update(field);
        }
        shared.copy_from_slice(&hasher.finalize());
    }

    fn check_point(scheme: &'static str, item: &'static str, point: &[u8]) -> Result<(), Error> {
        // Nothing here is secret, but a stack that is always blank afterwards can be checked.
        let parsed = wiping(|| parse(point).map(drop));
        parsed.ok_or(Error::NotOnCurve { scheme, item })
    }
}

/// The order is within 2¹⁹⁰ of 2³⁸⁴, so reducing 48 random bytes has a bias below 2⁻¹⁹⁴.
fn reduced(scalar: &[u8]) -> Scalar {
    Scalar::reduce(<&FieldBytes>::try_from(scalar).expect(CHECKED))
}

/// `graviola` refuses a scalar that is out of range. That is a branch on a secret, but a random one takes it with a chance of 2⁻¹⁹⁴.
#[cfg(with_graviola)]
fn graviola_key(scalar: &[u8]) -> Option<StaticPrivateKey> {
    crate::graviola_support::is_usable().then(|| StaticPrivateKey::from_bytes(scalar).ok())?
}

fn parse(point: &[u8]) -> Option<AffinePoint> {
    let (x, y) = point.strip_prefix(&[UNCOMPRESSED])?.split_at(SIZE);
    AffinePoint::from_coordinates(x.try_into().ok()?, y.try_into().ok()?).into()
}
