//! ML-DSA-65's secret key inside PKCS#8 (RFC 9881): its seed, its expanded form, or both.

use alloc::vec::Vec;

use latkex_core::secret::equal;
use latkex_ml_dsa::SigningKey;
use latkex_simd::taint::declassified;
use pkcs8::der::asn1::{AnyRef, OctetStringRef};
use pkcs8::der::{self, Decode, Encode, Reader, Tag, TagNumber, Tagged};
use pkcs8::{AlgorithmIdentifierRef, ObjectIdentifier, PrivateKeyInfoRef};

use super::Error;
use super::der::{FOREIGN_PUBLIC_HALF, NO_KEY};

pub(super) const ALGORITHM: AlgorithmIdentifierRef = AlgorithmIdentifierRef {
    oid: ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.3.18"),
    parameters: None,
};

const SEED_ALONE: Tag = Tag::ContextSpecific {
    constructed: false,
    number: TagNumber(0),
};

const SEED_SIZE: usize = 32;
const EXPANDED_SIZE: usize = 4032;

const NO_SEED: Error =
    Error::Malformed("the ML-DSA key is in its expanded form alone: export it with its seed");

pub(super) fn encode_seed(seed: &[u8]) -> der::Result<Vec<u8>> {
    AnyRef::new(SEED_ALONE, seed)?.to_der()
}

/// The seed, and the expanded key if that is there too.
fn decode_parts(key: &[u8]) -> Result<(&[u8], Option<&[u8]>), Error> {
    // Forms from before the RFC have no tag, and no tagged form has their lengths.
    match key.len() {
        SEED_SIZE => return Ok((key, None)),
        EXPANDED_SIZE => return Err(NO_SEED),
        _ => {}
    }
    let choice = AnyRef::from_der(key).or(Err(NO_KEY))?;
    match choice.tag() {
        SEED_ALONE => Ok((choice.value(), None)),
        Tag::OctetString => Err(NO_SEED),
        _ => {
            let both = choice.sequence(|fields| {
                let mut next = || {
                    fields
                        .decode::<&OctetStringRef>()
                        .map(OctetStringRef::as_bytes)
                };
                Ok::<_, der::Error>((next()?, Some(next()?)))
            });
            both.or(Err(NO_KEY))
        }
    }
}

/// Whatever else the file holds must follow from the seed.
pub(super) fn decode_seed<'a>(info: &PrivateKeyInfoRef<'a>) -> Result<&'a [u8], Error> {
    let (seed, expanded) = decode_parts(info.private_key.as_bytes())?;
    if expanded.is_none() && info.public_key.is_none() {
        return Ok(seed);
    }
    let key = SigningKey::from_seed(seed)?;
    // The caller learns whether the file is whole.
    if expanded.is_some_and(|stated| !declassified(equal(stated, &key.to_expanded()))) {
        return Err(Error::Malformed(
            "the ML-DSA key's expanded form does not belong to its seed",
        ));
    }
    match info.public_key {
        Some(stated) if stated.as_bytes() != Some(key.as_ref().as_bytes()) => {
            Err(FOREIGN_PUBLIC_HALF)
        }
        _ => Ok(seed),
    }
}
