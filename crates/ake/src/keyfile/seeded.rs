//! Secret keys inside PKCS#8: the seed, the expanded form, or both. These are RFC 9881's forms for
//! ML-DSA, which OpenSSL also uses for ML-KEM.

use alloc::vec::Vec;

use latkex_core::Kem;
use latkex_core::hazmat::{RawKem, check_length};
use latkex_core::secret::{SecretBuffer, equal, wipe_stack_after};
use latkex_simd::taint::declassified;
use pkcs8::der::asn1::{AnyRef, OctetStringRef};
use pkcs8::der::{self, Decode, Encode, Reader, Tag, TagNumber, Tagged};
use pkcs8::{ObjectIdentifier, PrivateKeyInfoRef};

use super::der::{FOREIGN_PUBLIC_HALF, NO_KEY};
use super::{Error, Kind};
use crate::MlKem1024;

/// The expanded secret key, and the public key.
type LongForms = (SecretBuffer, Vec<u8>);

/// A scheme whose secret key is kept as its seed.
pub(super) struct Seeded {
    pub name: &'static str,
    pub oid: ObjectIdentifier,
    /// Of its public key, and of its secret one.
    pub kinds: [Kind; 2],
    seed_size: usize,
    expanded_size: usize,
    expand: fn(&[u8]) -> Result<LongForms, Error>,
}

pub(super) static SCHEMES: [Seeded; 2] = [
    Seeded {
        name: latkex_ml_dsa::NAME,
        oid: ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.3.18"),
        kinds: [Kind::VerifyingKey, Kind::SigningKey],
        seed_size: 32,
        expanded_size: 4032,
        expand: |seed| {
            let key = latkex_ml_dsa::SigningKey::from_seed(seed)?;
            Ok((key.to_expanded(), key.as_ref().as_bytes().into()))
        },
    },
    Seeded {
        name: MlKem1024::NAME,
        oid: ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.4.3"),
        kinds: [Kind::PublicKey, Kind::SecretKey],
        seed_size: MlKem1024::SEED_SIZE,
        expanded_size: 3168,
        expand: |seed| {
            check_length(MlKem1024::NAME, "seed", MlKem1024::SEED_SIZE, seed)?;
            Ok(wipe_stack_after(MlKem1024::STACK_DEPTH, || {
                MlKem1024::long_forms(seed)
            }))
        },
    },
];

const SEED_ALONE: Tag = Tag::ContextSpecific {
    constructed: false,
    number: TagNumber(0),
};

const NO_SEED: Error =
    Error::Malformed("the key is in its expanded form alone: export it with its seed");

pub(super) fn encode_seed(seed: &[u8]) -> der::Result<Vec<u8>> {
    AnyRef::new(SEED_ALONE, seed)?.to_der()
}

impl Seeded {
    /// Whatever else the file holds must follow from the seed.
    pub fn decode_seed<'a>(&self, info: &PrivateKeyInfoRef<'a>) -> Result<&'a [u8], Error> {
        let (seed, expanded) = self.decode_parts(info.private_key.as_bytes())?;
        if expanded.is_none() && info.public_key.is_none() {
            return Ok(seed);
        }
        let (secret, public) = (self.expand)(seed)?;
        // The caller learns whether the file is whole.
        if expanded.is_some_and(|stated| !declassified(equal(stated, &secret))) {
            return Err(Error::Malformed(
                "the key's expanded form does not belong to its seed",
            ));
        }
        match info.public_key {
            Some(stated) if stated.as_bytes() != Some(&public) => Err(FOREIGN_PUBLIC_HALF),
            _ => Ok(seed),
        }
    }

    /// The seed, and the expanded key if that is there too.
    fn decode_parts<'a>(&self, key: &'a [u8]) -> Result<(&'a [u8], Option<&'a [u8]>), Error> {
        // Forms from before the RFC have no tag, and no tagged form has their lengths.
        match key.len() {
            length if length == self.seed_size => return Ok((key, None)),
            length if length == self.expanded_size => return Err(NO_SEED),
            _ => {}
        }
        let choice = AnyRef::from_der(key).or(Err(NO_KEY))?;
        match choice.tag() {
            SEED_ALONE => Ok((choice.value(), None)),
            Tag::OctetString => Err(NO_SEED),
            _ => {
                let both = choice.sequence(|fields| {
                    let [seed, expanded]: [&OctetStringRef; 2] =
                        [fields.decode()?, fields.decode()?];
                    Ok::<_, der::Error>((seed.as_bytes(), Some(expanded.as_bytes())))
                });
                both.or(Err(NO_KEY))
            }
        }
    }
}
