//! The public key, and verification.

use alloc::boxed::Box;

use latkex_core::pack::Packing;
use latkex_core::ring::RingElement;
use latkex_simd::taint::declassify;
use latkex_simd::{Simd, Vector, dispatch};

use crate::Error;
use crate::challenge::{Challenge, MessageDigest};
use crate::der::{self, KeyKind, PUBLIC_SIZE, RAW_PUBLIC_SIZE};
use crate::params::Params;
use crate::response::Response;
use crate::ring::{N, Ntt, Q, Rounding, lifted_product, lines, lines_mut, wrap};

static PACKING: Packing = Packing::msb_first(14);

/// a = −s₂/s₁.
#[derive(Clone)]
pub(crate) struct Public {
    pub params: &'static Params,
    /// Canonical.
    pub a: Ntt,
    pub der: [u8; PUBLIC_SIZE],
}

impl Public {
    pub fn new(params: &'static Params, mut a: Ntt) -> Box<Self> {
        a.canonicalize();
        // This is the public key.
        declassify(a.words());
        let mut der = [0; PUBLIC_SIZE];
        let (header, raw) = der.split_at_mut(PUBLIC_SIZE - RAW_PUBLIC_SIZE);
        header.copy_from_slice(&der::header(params, KeyKind::Public));
        PACKING.pack(a.words(), raw);
        Box::new(Self { params, a, der })
    }

    /// `kind` is that of the key which holds these bytes.
    pub fn from_raw(
        params: &'static Params,
        kind: KeyKind,
        raw: &[u8],
    ) -> Result<Box<Self>, Error> {
        der::check_length(params, "raw public key", RAW_PUBLIC_SIZE, raw)?;
        let mut a = Ntt::ZERO;
        PACKING.unpack(raw, a.words_mut());
        if a.words().iter().fold(0, |most, &word| word.max(most)) >= Q {
            let reason = "it has a coefficient that is not below the modulus";
            return Err(der::malformed(params, kind, reason));
        }
        Ok(Self::new(params, a))
    }

    pub fn from_der(params: &'static Params, der: &[u8]) -> Result<Box<Self>, Error> {
        der::check(params, KeyKind::Public, der)?;
        Self::from_raw(
            params,
            KeyKind::Public,
            &der[PUBLIC_SIZE - RAW_PUBLIC_SIZE..],
        )
    }

    pub fn raw(&self) -> &[u8] {
        &self.der[PUBLIC_SIZE - RAW_PUBLIC_SIZE..]
    }

    /// `response` is short, as it came from the signer or the decoder.
    pub fn verify(&self, digest: &MessageDigest, response: &Response) -> Result<(), Error> {
        let level = self.params.level;
        let mut w = [0; N];
        lifted_product(&self.a, &response.z1, &mut w);
        // Modulo 2q this adds q·c, which gives the signer's u − z₂.
        for &index in response.challenge.indices() {
            w[usize::from(index)] -= Q;
        }
        let rounding = Rounding(level.dropped_bits);
        dispatch!(
            |simd| for (w, z2) in lines_mut(&mut w).iter_mut().zip(lines(&response.z2)) {
                let sum = rounding.high_bits(simd, simd.load(w)) + simd.load(z2);
                wrap(simd, sum, rounding.modulus()).store(w);
            }
        );
        if Challenge::derive(digest, &w, level.kappa) == response.challenge {
            Ok(())
        } else {
            Err(Error::InvalidSignature)
        }
    }
}
