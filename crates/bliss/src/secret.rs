//! The secret key: its DER, and the checks on one that is read.

use alloc::boxed::Box;

use latkex_core::ring::{NttImage, RingElement};
use latkex_core::secret::SecretBuffer;
use latkex_simd::keccak::Function;
use latkex_simd::taint::declassified;
use subtle::{Choice, ConstantTimeEq};

use crate::Error;
use crate::basis::Basis;
use crate::der::{self, KeyKind, PUBLIC_IN_SECRET};
use crate::params::{Level, Params};
use crate::public::Public;
use crate::ring::{N, Words, transform};

pub(crate) struct Secret {
    pub basis: Basis,
    pub der: SecretBuffer,
    /// Stands for the key, and its set, when the signer's randomness is derived.
    pub hedge: SecretBuffer,
}

impl Secret {
    pub fn new(public: &Public, key: &[Words; 2], basis: Basis) -> Self {
        let params = public.params;
        let mut der = SecretBuffer::zeroed(der::secret_size(params));
        let (start, polynomials) = der.split_at_mut(PUBLIC_IN_SECRET.end);
        start[..PUBLIC_IN_SECRET.start].copy_from_slice(&der::header(params, KeyKind::Secret));
        start[PUBLIC_IN_SECRET].copy_from_slice(public.raw());
        let framing = der::polynomial_start(params);
        let size = framing.len() + params.level.packing.size(N);
        for (bytes, words) in polynomials.chunks_mut(size).zip(key) {
            let (start, packed) = bytes.split_at_mut(framing.len());
            start.copy_from_slice(&framing);
            params.level.packing.pack(words, packed);
        }
        let mut hedge = SecretBuffer::zeroed(32);
        Function::Shake256.hash(&[b"latkex BLISS hedge", &der], &mut hedge);
        Self { basis, der, hedge }
    }

    /// Leaves the stack for the caller to wipe.
    pub fn from_der(params: &'static Params, der: &[u8]) -> Result<(Self, Box<Public>), Error> {
        der::check(params, KeyKind::Secret, der)?;
        let public = Public::from_raw(params, KeyKind::Secret, &der[PUBLIC_IN_SECRET])?;
        match Self::read(&public, &der[PUBLIC_IN_SECRET.end..]) {
            Ok(secret) => Ok((secret, public)),
            Err(reason) => Err(der::malformed(params, KeyKind::Secret, reason)),
        }
    }

    fn read(public: &Public, mut rest: &[u8]) -> Result<Self, &'static str> {
        let (params, level) = (public.params, public.params.level);
        let mut key = [[0; N]; 2];
        for words in &mut key {
            let framed = rest.strip_prefix(&der::polynomial_start(params));
            let packed;
            (packed, rest) = framed
                .ok_or("its DER is damaged")?
                .split_at(level.packing.size(N));
            level.packing.unpack(packed, words);
            let spare_bits = 16 - level.packing.bits();
            for word in words {
                *word = (*word << spare_bits) >> spare_bits;
            }
        }
        // These three verdicts are the same for every key that is accepted.
        if !declassified(has_weights(&key[0], level) & has_weights(&key[1], level)) {
            return Err("its polynomials do not have the set's weights");
        }

        let basis = Basis::new(&key);
        let mut sum = transform(basis.half(0));
        sum.mul_assign(&public.a);
        sum.add_assign(&transform(basis.half(1)));
        sum.canonicalize();
        if !declassified(sum.words().iter().fold(0, |any, word| any | word).ct_eq(&0)) {
            return Err("it does not fit its own public key");
        }
        if !declassified(basis.is_within_bound(params)) {
            return Err("it exceeds the bound of plain BLISS, and signing would leak it");
        }
        Ok(Self::new(public, &key, basis))
    }
}

/// Whether `words` have the set's numbers of ±1 and ±2, and zeros otherwise.
fn has_weights(words: &Words, level: &Level) -> Choice {
    let count = |square: i16| {
        let matches = words
            .iter()
            .map(|word| word.wrapping_mul(*word).ct_eq(&square));
        matches.fold(0usize, |sum, found| {
            sum.wrapping_add(found.unwrap_u8().into())
        })
    };
    let zeros = N - level.ones - level.twos;
    count(0).ct_eq(&zeros) & count(1).ct_eq(&level.ones) & count(4).ct_eq(&level.twos)
}
