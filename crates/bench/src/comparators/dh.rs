//! Diffie-Hellman in the groups of RFC 3526, with short exponents as in Borges et al.

use crypto_bigint::modular::{BoxedMontyForm, BoxedMontyParams};
use crypto_bigint::{BoxedUint, Odd, Resize};
use rand::{Rng, rngs::StdRng};

use super::{Exchange, Finish, mirror, pi};

/// A safe prime, with the generator 2.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    /// The length of the prime.
    pub bits: u32,
    /// The length of a secret exponent.
    exponent_bits: usize,
    /// What the RFC adds to π's bits to reach the prime.
    offset: u32,
}

const fn group(bits: u32, exponent_bits: usize, offset: u32) -> Group {
    Group {
        bits,
        exponent_bits,
        offset,
    }
}

/// The exponents have twice the bits of the levels of Borges et al. The RFC has no larger prime.
pub const GROUPS: [Group; 5] = [
    group(1536, 160, 741_804),
    group(2048, 224, 124_476),
    group(3072, 256, 1_690_314),
    group(6144, 384, 929_484),
    group(8192, 512, 4_743_158),
];

/// A [`Group`] that is ready for use.
#[derive(Debug)]
pub struct Dh {
    group: Group,
    modulus: BoxedMontyParams,
}

impl Dh {
    /// Computes the prime 2ᵇ − 2ᵇ⁻⁶⁴ − 1 + 2⁶⁴·(⌊2ᵇ⁻¹³⁰·π⌋ + offset).
    pub fn new(group: Group) -> Self {
        let bits = group.bits;
        let middle = pi::leading_bits(bits - 128).resize(bits);
        let middle = middle.wrapping_add(BoxedUint::from(group.offset)).shl(64);
        let top = BoxedUint::from(u64::MAX).resize(bits).shl(bits - 64);
        let prime = top.wrapping_add(middle).wrapping_sub(BoxedUint::one());
        let modulus = BoxedMontyParams::new_vartime(Odd::new(prime).expect("an odd prime"));
        Self { group, modulus }
    }

    /// `base` to the power `exponent`. All three numbers are big-endian.
    pub fn power(&self, base: &[u8], exponent: &[u8]) -> Vec<u8> {
        let exponent_bits = 8 * exponent.len() as u32;
        let exponent = BoxedUint::from_be_slice_truncated(exponent, exponent_bits);
        let base = BoxedUint::from_be_slice(base, self.group.bits).expect("an element");
        let power =
            BoxedMontyForm::new(base, &self.modulus).pow_bounded_exp(&exponent, exponent_bits);
        power.retrieve().to_be_bytes().into()
    }
}

impl Exchange for Dh {
    fn start(&self, rng: &mut StdRng) -> (Vec<u8>, Finish<'_>) {
        let mut secret = vec![0; self.group.exponent_bits / 8];
        rng.fill_bytes(&mut secret);
        let first = self.power(&[2], &secret);
        (
            first,
            Box::new(move |reply| Some(self.power(reply, &secret))),
        )
    }

    fn respond(&self, first: &[u8], rng: &mut StdRng) -> (Vec<u8>, Vec<u8>) {
        mirror(self, first, rng)
    }
}
