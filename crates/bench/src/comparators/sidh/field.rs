//! The field Fₚ(i), with i² = −1.

use std::ops::{Add, Mul, Sub};

use crypto_bigint::Uint;
use crypto_bigint::modular::{ConstMontyForm, ConstMontyParams};

/// A residue modulo p.
pub trait Residue: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    /// Reads a little-endian number that is no longer than p.
    fn read(bytes: &[u8]) -> Self;
    /// The least representative, in `size` little-endian bytes.
    fn to_bytes(self, size: usize) -> Vec<u8>;
    /// The inverse, or 0 for 0.
    fn inverse(self) -> Self;
}

impl<M: ConstMontyParams<LIMBS>, const LIMBS: usize> Residue for ConstMontyForm<M, LIMBS> {
    fn read(bytes: &[u8]) -> Self {
        let mut padded = bytes.to_vec();
        padded.resize(Uint::<LIMBS>::BYTES, 0);
        Self::new(&Uint::from_le_slice(&padded))
    }

    fn to_bytes(self, size: usize) -> Vec<u8> {
        let words = self.retrieve().to_words().into_iter();
        words
            .flat_map(|word| word.to_le_bytes())
            .take(size)
            .collect()
    }

    fn inverse(self) -> Self {
        self.invert().unwrap_or(Self::ZERO)
    }
}

/// The real and the imaginary part.
#[derive(Clone, Copy, Debug)]
pub struct Fp2<F>(pub F, pub F);

// The operations are not inlined, as each is hundreds of instructions.
impl<F: Residue> Fp2<F> {
    pub fn small(value: u8) -> Self {
        Self(F::read(&[value]), F::read(&[]))
    }

    pub fn read(bytes: &[u8]) -> Self {
        let (real, imaginary) = bytes.split_at(bytes.len() / 2);
        Self(F::read(real), F::read(imaginary))
    }

    pub fn to_bytes(self, part_size: usize) -> Vec<u8> {
        [self.0.to_bytes(part_size), self.1.to_bytes(part_size)].concat()
    }

    pub fn double(self) -> Self {
        self + self
    }

    #[inline(never)]
    pub fn square(self) -> Self {
        let Self(a, b) = self;
        Self((a + b) * (a - b), (a + a) * b)
    }

    #[inline(never)]
    pub fn inverse(self) -> Self {
        let conjugate = Self(self.0, F::read(&[]) - self.1);
        conjugate * Self((self * conjugate).0.inverse(), F::read(&[]))
    }
}

impl<F: Residue> Add for Fp2<F> {
    type Output = Self;

    #[inline(never)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl<F: Residue> Sub for Fp2<F> {
    type Output = Self;

    #[inline(never)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl<F: Residue> Mul for Fp2<F> {
    type Output = Self;

    /// Karatsuba's three products.
    #[inline(never)]
    fn mul(self, other: Self) -> Self {
        let (real, imaginary) = (self.0 * other.0, self.1 * other.1);
        let mixed = (self.0 + self.1) * (other.0 + other.1);
        Self(real - imaginary, mixed - real - imaginary)
    }
}
