//! Keys and signatures as bytes (section 7.2).

use alloc::vec::Vec;
use core::array::from_fn;

use latkex_core::pack::WidePacking;
use latkex_core::ring::RingElement;

use super::{Commitment, GAMMA1, K, L, N, OMEGA, Poly, map};

const T1: WidePacking = WidePacking::for_modulus(1 << 10);
const W1: WidePacking = WidePacking::for_modulus(16);
const Z: WidePacking = WidePacking::for_modulus(2 * GAMMA1 as u64);

const RHO_SIZE: usize = 32;
pub const PUBLIC_KEY_SIZE: usize = RHO_SIZE + K * T1.size(N);
pub const SIGNATURE_SIZE: usize = size_of::<Commitment>() + L * Z.size(N) + OMEGA + K;

fn pack<const SIZE: usize>(packing: WidePacking, polynomials: &[Poly]) -> [u8; SIZE] {
    let mut bytes = [0; SIZE];
    for (bytes, polynomial) in bytes.chunks_mut(packing.size(N)).zip(polynomials) {
        packing.pack(polynomial.words(), bytes);
    }
    bytes
}

fn unpack(packing: WidePacking, bytes: &[u8]) -> Poly {
    let mut polynomial = Poly::ZERO;
    packing.unpack(bytes, polynomial.words_mut());
    polynomial
}

/// w1Encode.
pub fn high_bits(w1: &[Poly; K]) -> [u8; K * W1.size(N)] {
    pack(W1, w1)
}

/// A polynomial of y or z, which is stored as its distance below γ₁.
pub fn unpack_response(bytes: &[u8; Z.size(N)]) -> Poly {
    map(&unpack(Z, bytes), |word| GAMMA1 - word)
}

pub fn public_key(rho: &[u8], t1: &[Poly; K]) -> Vec<u8> {
    [rho, &pack::<{ K * T1.size(N) }>(T1, t1)].concat()
}

/// ρ and t₁. Every string of the right length is a key.
pub fn split_public_key(public: &[u8]) -> Option<(&[u8], [Poly; K])> {
    let (rho, t1) = <&[u8; PUBLIC_KEY_SIZE]>::try_from(public)
        .ok()?
        .split_at(RHO_SIZE);
    let t1 = t1.as_chunks::<{ T1.size(N) }>().0;
    Some((rho, from_fn(|r| unpack(T1, &t1[r]))))
}

pub struct Signature {
    pub commitment: Commitment,
    pub z: [Poly; L],
    /// At most ω are set.
    pub hints: [[bool; N]; K],
}

impl Signature {
    /// c̃ ‖ z ‖ the places of the hints ‖ where each row's places end.
    pub fn encode(&self) -> Vec<u8> {
        let z = self.z.each_ref().map(|z| map(z, |word| GAMMA1 - word));
        let (mut places, mut ends) = (Vec::with_capacity(OMEGA), [0; K]);
        for (row, end) in self.hints.iter().zip(&mut ends) {
            places.extend((0..=u8::MAX).filter(|&j| row[usize::from(j)]));
            *end = places.len() as u8;
        }
        places.resize(OMEGA, 0);
        let z: [u8; L * Z.size(N)] = pack(Z, &z);
        [&self.commitment[..], &z, &places, &ends].concat()
    }

    /// Refuses every string that [`encode`](Self::encode) does not write, so that nobody can make a
    /// second signature from a first.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let bytes: &[u8; SIGNATURE_SIZE] = bytes.try_into().ok()?;
        let (commitment, rest) = bytes.split_first_chunk()?;
        let (z, rest) = rest.as_chunks();
        let (places, ends) = rest.split_at(OMEGA);

        let (mut hints, mut start) = ([[false; N]; K], 0);
        for (row, &end) in hints.iter_mut().zip(ends) {
            let own = places.get(start..end.into())?;
            if !own.is_sorted_by(|a, b| a < b) {
                return None;
            }
            own.iter().for_each(|&j| row[usize::from(j)] = true);
            start = end.into();
        }
        places[start..]
            .iter()
            .all(|&unused| unused == 0)
            .then(|| Self {
                commitment: *commitment,
                z: from_fn(|r| unpack_response(&z[r])),
                hints,
            })
    }
}
