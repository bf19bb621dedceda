//! The core of NTRU EES743EP1, in Z₂₀₄₈\[X\]/(X⁷⁴³ − 1).
//!
//! It lacks the standard's padding, so it is faster than the real scheme, does not interoperate
//! with it, and falls to chosen ciphertexts. It is not constant-time.

use crypto_bigint::U768;
use latkex_core::pack::Packing;
use latkex_core::{Kem, hazmat::RawKem};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::index};
use sha2::{Digest, Sha256};

const N: usize = 743;
const Q: i16 = 2048;
/// The coefficients +1, and as many −1, in the three parts of a [`Product`].
const WEIGHTS: [usize; 3] = [11, 11, 15];
/// The coefficients −1 in g, which has one more +1.
const G_WEIGHT: usize = 247;

const PACKING: &Packing = &Packing::lsb_first(11);
const PACKED_SIZE: usize = (11 * N).div_ceil(8);
/// The packing works on whole lines.
const PADDED: usize = N.next_multiple_of(32);

/// Coefficients modulo 2¹⁶, which q divides.
type Poly = [i16; N];

/// Adds `factor`·Xˢʰⁱᶠᵗ·`a`.
#[inline(always)]
fn add_shifted(sum: &mut Poly, a: &Poly, shift: usize, factor: i16) {
    let ((wrapped, rest), (low, high)) = (sum.split_at_mut(shift), a.split_at(N - shift));
    for (sums, terms) in [(rest, low), (wrapped, high)] {
        for (sum, term) in sums.iter_mut().zip(terms) {
            *sum = sum.wrapping_add(term.wrapping_mul(factor));
        }
    }
}

fn multiply(a: &Poly, b: &Poly) -> Poly {
    let mut product = [0; N];
    for (shift, &factor) in b.iter().enumerate() {
        add_shifted(&mut product, a, shift, factor);
    }
    product
}

/// Adds `a` times the polynomial that is −1 at the first half of `places` and +1 at the others.
fn add_ternary_multiple(sum: &mut Poly, a: &Poly, places: &[usize]) {
    let (minus, plus) = places.split_at(places.len() / 2);
    minus
        .iter()
        .for_each(|&shift| add_shifted(sum, a, shift, -1));
    plus.iter().for_each(|&shift| add_shifted(sum, a, shift, 1));
}

/// F₁·F₂ + F₃, as the places of the three parts' coefficients, one part after another.
struct Product(Vec<usize>);

impl Product {
    fn random(rng: &mut StdRng) -> Self {
        let parts = WEIGHTS.map(|weight| index::sample(rng, N, 2 * weight));
        Self(parts.into_iter().flatten().collect())
    }

    fn times(&self, a: &Poly) -> Poly {
        let (first, rest) = self.0.split_at(2 * WEIGHTS[0]);
        let (second, third) = rest.split_at(2 * WEIGHTS[1]);
        let (mut inner, mut product) = ([0; N], [0; N]);
        add_ternary_multiple(&mut inner, a, first);
        add_ternary_multiple(&mut product, &inner, second);
        add_ternary_multiple(&mut product, a, third);
        product
    }

    /// f·`a`, for the secret key f = 1 + 3F.
    fn key_times(&self, a: &Poly) -> Poly {
        let mut product = *a;
        add_shifted(&mut product, &self.times(a), 0, 3);
        product
    }

    /// f⁻¹. Each of Newton's steps squares the modulus, from 2 to 2¹⁶.
    fn key_inverse(&self) -> Option<Poly> {
        let one = std::array::from_fn(|i| (i == 0).into());
        let mut inverse = invert_modulo_2(&self.key_times(&one))?;
        for _ in 0..4 {
            let mut correction = self.key_times(&inverse).map(i16::wrapping_neg);
            correction[0] = correction[0].wrapping_add(2);
            inverse = multiply(&inverse, &correction);
        }
        Some(inverse)
    }
}

/// The extended Euclidean algorithm, on polynomials held as the bits of a number.
fn invert_modulo_2(f: &Poly) -> Option<Poly> {
    let term = |power: usize| U768::ONE.shl_vartime(power as u32);
    let odd_places = (0..N).filter(|&i| f[i] & 1 == 1);
    let f = odd_places.fold(U768::ZERO, |sum, i| sum | term(i));
    // Remainders, each with its factor of f.
    let (mut larger, mut smaller) = ((term(N) | U768::ONE, U768::ZERO), (f, U768::ONE));
    while smaller.0.bits_vartime() > 1 {
        while let Some(shift) = larger
            .0
            .bits_vartime()
            .checked_sub(smaller.0.bits_vartime())
        {
            larger.0 ^= smaller.0.shl_vartime(shift);
            larger.1 ^= smaller.1.shl_vartime(shift);
        }
        std::mem::swap(&mut larger, &mut smaller);
    }
    (smaller.0 == U768::ONE)
        .then(|| std::array::from_fn(|i| smaller.1.bit_vartime(i as u32).into()))
}

fn pack(poly: &Poly, bytes: &mut [u8]) {
    let (mut words, mut packed) = ([0; PADDED], [0; PACKING.size(PADDED)]);
    words[..N].copy_from_slice(poly);
    PACKING.pack(&words, &mut packed);
    bytes.copy_from_slice(&packed[..PACKED_SIZE]);
}

fn unpack(bytes: &[u8]) -> Poly {
    let (mut words, mut packed) = ([0; PADDED], [0; PACKING.size(PADDED)]);
    packed[..PACKED_SIZE].copy_from_slice(bytes);
    PACKING.unpack(&packed, &mut words);
    std::array::from_fn(|i| words[i])
}

fn generator(seed: &[u8]) -> StdRng {
    StdRng::from_seed(seed.try_into().expect("the key types check the length"))
}

fn derive_key(message: &Poly, key: &mut [u8]) {
    key.copy_from_slice(&Sha256::digest(message.map(|trit| trit as u8)));
}

/// It is a [`Kem`] so that it can be a TLS group.
#[derive(Debug)]
pub enum Ntru743 {}

impl Kem for Ntru743 {
    const NAME: &str = "NTRU-EES743EP1-core";
    const PUBLIC_KEY_SIZE: usize = PACKED_SIZE;
    const CIPHERTEXT_SIZE: usize = PACKED_SIZE;
    const SHARED_SECRET_SIZE: usize = 32;
}

impl RawKem for Ntru743 {
    /// Two bytes for each place in F.
    const SECRET_KEY_SIZE: usize = 4 * (WEIGHTS[0] + WEIGHTS[1] + WEIGHTS[2]);
    const SEED_SIZE: usize = 32;
    const COINS_SIZE: usize = 32;
    type Prepared = ();

    fn raw_generate(seed: &[u8], public: &mut [u8], secret: &mut [u8]) {
        let rng = &mut generator(seed);
        let (f, inverse) = loop {
            let f = Product::random(rng);
            if let Some(inverse) = f.key_inverse() {
                break (f, inverse);
            }
        };
        let (g, mut h) = (index::sample(rng, N, 2 * G_WEIGHT + 1).into_vec(), [0; N]);
        add_ternary_multiple(&mut h, &inverse, &g);
        pack(&h.map(|word| word.wrapping_mul(3)), public);
        for (bytes, place) in secret.as_chunks_mut().0.iter_mut().zip(f.0) {
            *bytes = (place as u16).to_le_bytes();
        }
    }

    fn raw_prepare(_: &[u8]) {}

    fn raw_encapsulate(
        public: &[u8],
        _: Option<&()>,
        coins: &[u8],
        ciphertext: &mut [u8],
        key: &mut [u8],
    ) {
        let rng = &mut generator(coins);
        let message = std::array::from_fn(|_| rng.random_range(-1..=1));
        let mut masked = Product::random(rng).times(&unpack(public));
        add_shifted(&mut masked, &message, 0, 1);
        pack(&masked, ciphertext);
        derive_key(&message, key);
    }

    fn raw_decapsulate(secret: &[u8], _: Option<&()>, ciphertext: &[u8], key: &mut [u8]) {
        let places = secret.as_chunks().0.iter();
        let f = Product(
            places
                .map(|&bytes| u16::from_le_bytes(bytes).into())
                .collect(),
        );
        let message = f.key_times(&unpack(ciphertext)).map(|word| {
            let centred = (word.wrapping_add(Q / 2) & (Q - 1)) - Q / 2;
            (centred + 1).rem_euclid(3) - 1
        });
        derive_key(&message, key);
    }
}
