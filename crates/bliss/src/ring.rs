//! The ring, and the rounding of its elements modulo 2q.

use latkex_core::ring::{Ntt16, NttImage, Poly16, Polynomial, RingElement};
use latkex_simd::{LINE, Line, Simd, Vector, dispatch};

pub(crate) const N: usize = 512;
pub(crate) const Q: i16 = 12289;

/// strongSwan's public keys are values at the odd powers of 49.
pub(crate) type Poly = Poly16<N, Q, 49>;
pub(crate) type Ntt = Ntt16<N, Q, 49>;

/// Coefficients over the integers.
pub(crate) type Words = [i16; N];

#[inline(always)]
pub(crate) fn lines(words: &Words) -> &[Line; N / LINE] {
    bytemuck::must_cast_ref(words)
}

#[inline(always)]
pub(crate) fn lines_mut(words: &mut Words) -> &mut [Line; N / LINE] {
    bytemuck::must_cast_mut(words)
}

pub(crate) fn transform(words: &Words) -> Ntt {
    let (mut polynomial, mut image) = (Poly::ZERO, Ntt::ZERO);
    polynomial.words_mut().copy_from_slice(words);
    image.set_ntt(&polynomial);
    image
}

/// Writes the even representatives in 0..2q of a·x modulo q.
pub(crate) fn lifted_product(a: &Ntt, x: &Words, lifted: &mut Words) {
    let (mut product, mut image) = (Poly::ZERO, Ntt::ZERO);
    product.words_mut().copy_from_slice(x);
    image.set_ntt(&product);
    image.mul_assign(a);
    product.set_inverse_ntt(&image);
    product.canonicalize();
    let product = product.words().as_chunks().0;
    dispatch!(
        |simd| for (lifted, line) in lines_mut(lifted).iter_mut().zip(product) {
            let line = simd.load(line);
            (line + (((line << 15) >> 15) & simd.splat(Q))).store(lifted);
        }
    );
}

/// ⟨a, b⟩, which must fit.
#[inline(always)]
pub(crate) fn inner_product(a: &[i16], b: &[i16]) -> i32 {
    let mut sum = 0i32;
    for (&a, &b) in a.iter().zip(b) {
        sum = sum.wrapping_add(i32::from(a).wrapping_mul(b.into()));
    }
    sum
}

/// The residue in 0..`modulus` of x in −`modulus`..2·`modulus`.
#[inline(always)]
pub(crate) fn wrap<S: Simd>(simd: S, x: S::Line, modulus: i16) -> S::Line {
    let (below, above) = (x >> 15, x.greater_than(simd.splat(modulus - 1)));
    x + (below & simd.splat(modulus)) - (above & simd.splat(modulus))
}

/// Rounding from modulo 2q to modulo p = ⌊2q/2ᵈ⌋.
#[derive(Clone, Copy)]
pub(crate) struct Rounding(pub u32);

impl Rounding {
    #[inline(always)]
    pub fn modulus(self) -> i16 {
        (2 * Q) >> self.0
    }

    /// Rounds u's residue in 0..2q, as strongSwan does. The paper's lies in −q..q. u ≥ −2q.
    #[inline(always)]
    pub fn high_bits<S: Simd>(self, simd: S, u: S::Line) -> S::Line {
        let rounded = (wrap(simd, u, 2 * Q) + simd.splat(1 << (self.0 - 1))) >> self.0;
        wrap(simd, rounded, self.modulus())
    }
}
