//! ML-DSA-65, with the names of FIPS 204.
//!
//! Its polynomials live on the heap, so that a handshake fits a 64 KiB stack. The `ml-dsa` crate
//! takes several times that, and is the tests' oracle.

mod encode;
mod round;
mod sample;
#[cfg(test)]
mod tests;

use alloc::vec::Vec;
use core::array::from_fn;
use core::ops::RangeInclusive;

use latkex_core::rand_core::CryptoRng;
use latkex_core::ring::{Ntt32, NttImage, Poly32, Polynomial, RingElement, WidePolynomial};
use latkex_core::secret::{SecretBuffer, wipe_stack_after};
use latkex_simd::keccak::Function::Shake256;
use latkex_simd::taint::{declassified, declassify};

use super::SignatureScheme;
use crate::framing::exactly;
use encode::Signature;
use round::{decompose, power2round, use_hint};

const Q: i32 = 8_380_417;
const N: usize = 256;
const K: usize = 6;
const L: usize = 5;
const D: u32 = 13;
const ETA: i32 = 4;
const TAU: usize = 49;
const BETA: i32 = TAU as i32 * ETA;
const GAMMA1: i32 = 1 << 19;
const GAMMA2: i32 = (Q - 1) / 32;
const OMEGA: usize = 55;

const STACK_DEPTH: usize = 16 << 10;

type Poly = Poly32<N, { Q as u64 }>;
type Ntt = Ntt32<N, { Q as u64 }>;
/// c̃.
type Commitment = [u8; 48];

/// ML-DSA-65 (FIPS 204), hedged, with an empty context. A secret key is stored as its seed.
#[derive(Debug)]
pub enum MlDsa65 {}

impl SignatureScheme for MlDsa65 {
    const SECRET_KEY_SIZE: usize = 32;
    const PUBLIC_KEY_SIZE: usize = encode::PUBLIC_KEY_SIZE;
    const SIGNATURE_SIZES: RangeInclusive<usize> = exactly(encode::SIGNATURE_SIZE);
    type SigningKey = SigningKey;
    type VerifyingKey = VerifyingKey;

    fn generate(seed: &[u8; 32], secret: &mut [u8]) {
        secret.copy_from_slice(seed);
    }

    fn read_secret(secret: &[u8]) -> Option<(SigningKey, Vec<u8>)> {
        let xi = secret.try_into().ok()?;
        Some(wipe_stack_after(STACK_DEPTH, || SigningKey::expand(xi)))
    }

    fn read_public(public: &[u8]) -> Option<VerifyingKey> {
        // Even work on public data may spill registers that still hold a caller's secrets.
        wipe_stack_after(STACK_DEPTH, || VerifyingKey::decode(public))
    }

    fn sign<R: CryptoRng + ?Sized>(key: &SigningKey, message: &[u8], rng: &mut R) -> Vec<u8> {
        let mut rnd = SecretBuffer::zeroed(32);
        rng.fill_bytes(&mut rnd);
        wipe_stack_after(STACK_DEPTH, || key.sign(message, &rnd))
    }

    fn verify(key: &VerifyingKey, message: &[u8], signature: &[u8]) -> bool {
        wipe_stack_after(STACK_DEPTH, || key.verify(message, signature))
    }
}

/// A key that signs. Every secret in it wipes itself.
#[derive(Debug)]
pub struct SigningKey {
    a: Vec<[Ntt; L]>,
    tr: [u8; 64],
    key: SecretBuffer,
    s1: [Ntt; L],
    s2: [Ntt; K],
    t0: [Ntt; K],
}

impl SigningKey {
    /// Algorithm 6. Also returns the public key.
    fn expand(xi: &[u8; 32]) -> (Self, Vec<u8>) {
        let seeds: [u8; 128] = hash(&[xi, &[K as u8, L as u8]]);
        let (rho, rho_prime, key) = (&seeds[..32], &seeds[32..96], &seeds[96..]);
        // ρ is part of the public key.
        declassify(rho);
        let a = sample::matrix(rho);
        let s1 = from_fn(|r| sample::short(rho_prime, r).ntt());
        let s2 = from_fn(|r| sample::short(rho_prime, L + r).ntt());

        let t: [Poly; K] = from_fn(|r| {
            let mut t = dot(&a[r], &s1);
            t.add_assign(&s2[r]);
            canonical(&t)
        });
        let t1 = t.each_ref().map(|t| map(t, |t| power2round(t).0));
        let public = encode::public_key(rho, &t1);
        // A public key is there to be published.
        declassify(&public[..]);
        let key = Self {
            a,
            tr: hash(&[&public]),
            key: SecretBuffer::copy_of(key),
            s1,
            s2,
            t0: t.each_ref().map(|t| map(t, |t| power2round(t).1).ntt()),
        };
        (key, public)
    }

    /// Algorithm 7.
    fn sign(&self, message: &[u8], rnd: &[u8]) -> Vec<u8> {
        let mu = representative(&self.tr, message);
        let rho_second: [u8; 64] = hash(&[&self.key, rnd, &mu]);
        let signature = (0..).find_map(|turn| self.attempt(&mu, &rho_second, turn * L));
        signature.expect("the attempts never end").encode()
    }

    /// One turn of Algorithm 7's loop. About one in five succeeds.
    fn attempt(&self, mu: &[u8; 64], rho_second: &[u8; 64], kappa: usize) -> Option<Signature> {
        let mut z: [Poly; L] = from_fn(|r| sample::mask(rho_second, kappa + r));
        let y = z.each_ref().map(Poly::ntt);
        let mut w: [Poly; K] = from_fn(|r| canonical(&dot(&self.a[r], &y)));
        let commitment = commit(mu, &w.each_ref().map(|w| map(w, |w| decompose(w).0)));
        // It hashes the high bits of A·y, and y owes nothing to s₁, s₂ or t₀.
        declassify(&commitment);
        let c = sample::challenge(&commitment).ntt();

        let mut too_large = false;
        for (z, s1) in z.iter_mut().zip(&self.s1) {
            z.add_assign(&Poly::product(&c, s1));
            z.centre();
            too_large |= reaches(z, GAMMA1 - BETA);
        }
        for (w, s2) in w.iter_mut().zip(&self.s2) {
            w.sub_assign(&Poly::product(&c, s2));
            w.canonicalize();
            too_large |= reaches(&map(w, |w| decompose(w).1), GAMMA2 - BETA);
        }
        // The chance of this rejection is the same for every key.
        if declassified(too_large) {
            return None;
        }

        // c·t₀ is at most τ·2¹², which is below γ₂, so only the hints' weight can reject.
        let hints: [Poly; K] = from_fn(|r| {
            let mut moved = Poly::product(&c, &self.t0[r]);
            moved.add_assign(&w[r]);
            moved.canonicalize();
            for (moved, &w) in moved.words_mut().iter_mut().zip(w[r].words()) {
                *moved = decompose(*moved).0 ^ decompose(w).0;
            }
            moved
        });
        // z is now independent of the key. The hints follow from it and from t, which the
        // scheme's proof treats as public.
        z.iter().chain(&hints).for_each(|p| declassify(p.words()));
        let hints = hints.map(|h| from_fn(|j| h.words()[j] != 0));
        let weight = hints.as_flattened().iter().filter(|&&hint| hint).count();
        (weight <= OMEGA).then_some(Signature {
            commitment,
            z,
            hints,
        })
    }
}

/// A key that verifies.
#[derive(Debug)]
pub struct VerifyingKey {
    a: Vec<[Ntt; L]>,
    tr: [u8; 64],
    /// t₁·2ᵈ.
    t1: [Ntt; K],
}

impl VerifyingKey {
    fn decode(public: &[u8]) -> Option<Self> {
        let (rho, t1) = encode::split_public_key(public)?;
        Some(Self {
            a: sample::matrix(rho),
            tr: hash(&[public]),
            t1: t1.map(|t1| map(&t1, |t1| t1 << D).ntt()),
        })
    }

    /// Algorithm 8.
    fn verify(&self, message: &[u8], signature: &[u8]) -> bool {
        let Some(signature) = Signature::decode(signature) else {
            return false;
        };
        if signature.z.iter().any(|z| reaches(z, GAMMA1 - BETA)) {
            return false;
        }
        let c = sample::challenge(&signature.commitment).ntt();
        let z = signature.z.each_ref().map(Poly::ntt);
        let w1 = from_fn(|r| {
            let (mut w, mut ct1) = (dot(&self.a[r], &z), c.clone());
            ct1.mul_assign(&self.t1[r]);
            w.sub_assign(&ct1);
            let mut w = canonical(&w);
            for (w, &hint) in w.words_mut().iter_mut().zip(&signature.hints[r]) {
                *w = use_hint(hint, *w);
            }
            w
        });
        commit(&representative(&self.tr, message), &w1) == signature.commitment
    }
}

/// H.
fn hash<const LENGTH: usize>(parts: &[&[u8]]) -> [u8; LENGTH] {
    let mut output = [0; LENGTH];
    Shake256.hash(parts, &mut output);
    output
}

/// μ. The two zeros say that the message is not hashed, and that the context is empty.
fn representative(tr: &[u8; 64], message: &[u8]) -> [u8; 64] {
    hash(&[tr, &[0, 0], message])
}

fn commit(mu: &[u8; 64], w1: &[Poly; K]) -> Commitment {
    hash(&[mu, &encode::high_bits(w1)])
}

fn dot(row: &[Ntt; L], column: &[Ntt; L]) -> Ntt {
    let (mut sum, mut term) = (Ntt::ZERO, Ntt::ZERO);
    for (a, b) in row.iter().zip(column) {
        term.words_mut().copy_from_slice(a.words());
        term.mul_assign(b);
        sum.add_assign(&term);
    }
    sum
}

/// The polynomial of `image`, in 0..q.
fn canonical(image: &Ntt) -> Poly {
    let mut polynomial = Poly::ZERO;
    polynomial.set_inverse_ntt(image);
    polynomial.canonicalize();
    polynomial
}

fn map(polynomial: &Poly, function: impl Fn(i32) -> i32) -> Poly {
    let mut mapped = polynomial.clone();
    for word in mapped.words_mut() {
        *word = function(*word);
    }
    mapped
}

/// Whether a centred polynomial's infinity norm is at least `bound`, in constant time.
fn reaches(polynomial: &Poly, bound: i32) -> bool {
    let margins = |word: &i32| (bound - 1 - word) | (bound - 1 + word);
    let words = polynomial.words().iter();
    core::hint::black_box(words.fold(0, |signs, word| signs | margins(word))) < 0
}
