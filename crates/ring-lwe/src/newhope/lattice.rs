//! The noisy products at the heart of every generation.

use latkex_core::ring::{NttImage, Polynomial, RingElement};

use super::{COEFFICIENTS, Q, SEED_SIZE, Seed, seed_at};

/// How a generation makes its polynomials and writes its first message.
pub trait Generation: 'static {
    type Poly: Polynomial<Word = i16, Ntt = Self::Ntt>;
    type Ntt: NttImage<Word = i16, Polynomial = Self::Poly>;

    /// The bytes in Pack₁₄ of a ring element.
    const PACKED_SIZE: usize = COEFFICIENTS.size(Self::Poly::N);
    const PUBLIC_KEY_SIZE: usize = Self::PACKED_SIZE + SEED_SIZE;

    /// â, from its seed ρ.
    fn expand_a(rho: &Seed, a: &mut [i16]);

    /// The noise polynomial with this number, from the seed σ.
    fn noise(sigma: &Seed, number: u8, noise: &mut [i16]);

    /// Pack₁₄(b̂) ‖ ρ.
    fn encode_public(b: &mut [i16], rho: &Seed, public: &mut [u8]) {
        let (packed, seed) = public.split_at_mut(Self::PACKED_SIZE);
        COEFFICIENTS.pack(b, packed);
        seed.copy_from_slice(rho);
    }

    /// Fills b̂ and returns ρ.
    fn decode_public(public: &[u8], b: &mut [i16]) -> Seed {
        let (packed, seed) = public.split_at(Self::PACKED_SIZE);
        COEFFICIENTS.unpack(packed, b);
        *seed_at(seed)
    }
}

/// â and b̂.
#[derive(Debug)]
pub struct Expanded<G: Generation> {
    a: G::Ntt,
    b: G::Ntt,
}

impl<G: Generation> Expanded<G> {
    #[inline(always)]
    pub fn new(public: &[u8]) -> Self {
        let mut key = Self {
            a: G::Ntt::zero(),
            b: G::Ntt::zero(),
        };
        let rho = G::decode_public(public, key.b.words_mut());
        G::expand_a(&rho, key.a.words_mut());
        key
    }
}

/// Whether every coefficient of b̂ is below q, as an honest sender's are.
pub fn is_canonical<G: Generation>(public: &[u8]) -> bool {
    let mut b = G::Ntt::zero();
    G::decode_public(public, b.words_mut());
    b.words().iter().fold(0, |largest, &word| word.max(largest)) < Q
}

/// Alice's start: b̂ = â∘ŝ + ê for the public key, and Pack₁₄(ŝ) as the secret one.
pub fn generate<G: Generation>(
    rho: &Seed,
    cached_a: Option<&G::Ntt>,
    sigma: &Seed,
    public: &mut [u8],
    secret: &mut [u8],
) {
    let (mut b, mut s, mut e) = (G::Ntt::zero(), G::Ntt::zero(), G::Ntt::zero());
    match cached_a {
        Some(a) => b.words_mut().copy_from_slice(a.words()),
        None => G::expand_a(rho, b.words_mut()),
    }
    let mut scratch = G::Poly::zero();
    transformed_noise::<G>(sigma, 0, &mut scratch, &mut s);
    transformed_noise::<G>(sigma, 1, &mut scratch, &mut e);
    b.mul_assign(&s);
    b.add_assign(&e);

    b.canonicalize();
    G::encode_public(b.words_mut(), rho, public);
    s.canonicalize();
    COEFFICIENTS.pack(s.words(), secret);
}

/// Bob's part: û = â∘t̂ + ê', in 0..q, and v = INTT(b̂∘t̂) + e''.
pub fn respond<G: Generation>(
    public: &[u8],
    prepared: Option<&Expanded<G>>,
    sigma: &Seed,
    u: &mut G::Ntt,
    v: &mut G::Poly,
) {
    let (mut t, mut product, mut noise) = (G::Ntt::zero(), G::Ntt::zero(), G::Poly::zero());
    match prepared {
        Some(key) => {
            u.words_mut().copy_from_slice(key.a.words());
            product.words_mut().copy_from_slice(key.b.words());
        }
        None => G::expand_a(
            &G::decode_public(public, product.words_mut()),
            u.words_mut(),
        ),
    }
    transformed_noise::<G>(sigma, 0, &mut noise, &mut t);
    u.mul_assign(&t);
    product.mul_assign(&t);

    v.set_inverse_ntt(&product);
    G::noise(sigma, 2, noise.words_mut());
    v.add_assign(&noise);

    let e = &mut product;
    transformed_noise::<G>(sigma, 1, &mut noise, e);
    u.add_assign(e);
    u.canonicalize();
}

/// Alice's finish: INTT(û∘ŝ), which is close to v.
pub fn approximate<G: Generation>(secret: &[u8], u: &G::Ntt, v: &mut G::Poly) {
    let mut product = G::Ntt::zero();
    COEFFICIENTS.unpack(secret, product.words_mut());
    product.mul_assign(u);
    v.set_inverse_ntt(&product);
}

/// The authors' software reads noise in bit-reversed order, and the known answers follow it.
fn transformed_noise<G: Generation>(
    sigma: &Seed,
    number: u8,
    scratch: &mut G::Poly,
    image: &mut G::Ntt,
) {
    G::noise(sigma, number, scratch.words_mut());
    image.set_ntt_bit_reversed(scratch);
}
