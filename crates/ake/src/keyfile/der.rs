//! The DER formats, which the tag of their first field tells apart.

use alloc::string::ToString;
use alloc::vec::Vec;

use latkex_core::CcaKem;
use latkex_lwe_frodo::*;
use pkcs8::der::asn1::{AnyRef, BitStringRef, OctetStringRef, Utf8StringRef};
use pkcs8::der::{self, Decode, Encode, ErrorKind, Reader, SliceReader, Tag, Tagged};
use pkcs8::{AlgorithmIdentifierRef, ObjectIdentifier, PrivateKeyInfoRef, SubjectPublicKeyInfoRef};
use zeroize::Zeroizing;

use super::{Error, KeyFile, Kind, pem, seeded};

const ISO_ARC: &str = "1.0.18033.2.2.7";
/// The sets below that arc, from 1.
const ISO_SETS: [IsoSet; 8] = [
    IsoSet::of::<FrodoKem976Shake>(),
    IsoSet::of::<FrodoKem1344Shake>(),
    IsoSet::of::<EFrodoKem976Shake>(),
    IsoSet::of::<EFrodoKem1344Shake>(),
    IsoSet::of::<FrodoKem976Aes>(),
    IsoSet::of::<FrodoKem1344Aes>(),
    IsoSet::of::<EFrodoKem976Aes>(),
    IsoSet::of::<EFrodoKem1344Aes>(),
];

#[derive(Clone, Copy)]
struct IsoSet {
    name: &'static str,
    /// The public key inside a secret key of the right length.
    public_half: fn(&[u8]) -> Option<Vec<u8>>,
}

impl IsoSet {
    const fn of<K: CcaKem>() -> Self {
        Self {
            name: K::NAME,
            public_half: |secret| {
                (secret.len() == K::SECRET_KEY_SIZE).then(|| {
                    let mut public = alloc::vec![0; K::PUBLIC_KEY_SIZE];
                    K::raw_public_key(secret, &mut public);
                    public
                })
            },
        }
    }
}

const OWN_FORMAT: &str = "latkex";
const OWN_VERSION: u8 = 1;
/// The kinds in latkex's own format, from 0.
const OWN_KINDS: [Kind; 4] = [
    Kind::PublicKey,
    Kind::SecretKey,
    Kind::PublicIdentity,
    Kind::Identity,
];

pub(super) const FOREIGN_PUBLIC_HALF: Error =
    Error::Malformed("the public key in the file does not belong to its secret key");
pub(super) const NO_KEY: Error = Error::Malformed(
    "the DER is damaged, or is no public or secret key in SPKI, PKCS#8 or latkex's format",
);

/// Goes by the header alone, as the rest may be secret. No text that holds a key starts like this.
pub(super) fn looks_like(contents: &[u8]) -> bool {
    match contents {
        [0x30, 0x81..=0x83, ..] => true,
        [0x30, ..] => contents.len() < 130,
        _ => false,
    }
}

pub(super) fn decode(bytes: &[u8]) -> Result<KeyFile, Error> {
    let whole = AnyRef::from_der(bytes).map_err(|error| match error.kind() {
        ErrorKind::Incomplete { .. } => Error::Cut,
        ErrorKind::TrailingData { .. } => Error::Malformed("other bytes follow the key's DER"),
        _ => NO_KEY,
    })?;
    #[cfg(feature = "bliss")]
    if let Some(info) = latkex_bliss::KeyInfo::from_der(bytes) {
        let kind = match info.kind {
            latkex_bliss::KeyKind::Public => Kind::VerifyingKey,
            latkex_bliss::KeyKind::Secret => Kind::SigningKey,
        };
        return Ok(KeyFile::new(info.scheme, kind, bytes));
    }
    let decoded = SliceReader::new(whole.value()).and_then(|fields| match Tag::peek(&fields)? {
        Tag::Sequence => decode_spki(bytes),
        Tag::Integer => decode_pkcs8(bytes),
        Tag::Utf8String => whole.sequence(decode_own),
        other => Err(other.unexpected_error(None).into()),
    });
    decoded.unwrap_or_else(|_| match whole.sequence(read_encrypted) {
        Ok(()) => Err(Error::Encrypted),
        Err(_) => Err(NO_KEY),
    })
}

/// RFC 5280, section 4.1: the key is the sixth of the signed fields, after the version if there is one.
pub(super) fn decode_certificate(bytes: &[u8]) -> Result<KeyFile, Error> {
    let read = || {
        let [signed, _algorithm, _signature] = Vec::<AnyRef>::from_der(bytes)?[..] else {
            return Err(ErrorKind::Failed.into());
        };
        let fields: Vec<AnyRef> = signed.decode_as()?;
        let mut fields = fields
            .iter()
            .skip_while(|it| it.tag().is_context_specific());
        decode_spki(&fields.nth(5).ok_or(ErrorKind::Failed)?.to_der()?)
    };
    read().unwrap_or(Err(Error::NotACertificate))
}

/// The fields of PKCS#8's EncryptedPrivateKeyInfo.
fn read_encrypted<'a>(fields: &mut impl Reader<'a>) -> der::Result<()> {
    fields.decode::<AlgorithmIdentifierRef>()?;
    fields.decode::<&OctetStringRef>().map(drop)
}

/// The parser's verdict on the DER, and inside that ours on what it says.
type Decoded = der::Result<Result<KeyFile, Error>>;

fn decode_spki(bytes: &[u8]) -> Decoded {
    let info = SubjectPublicKeyInfoRef::from_der(bytes)?;
    let owner = match seeded_scheme(&info.algorithm) {
        Some(scheme) => Ok((scheme.name, scheme.kinds[0])),
        None => iso_set(&info.algorithm).map(|set| (set.name, Kind::PublicKey)),
    };
    Ok(owner.and_then(|(scheme, kind)| {
        let key = info.subject_public_key.as_bytes().ok_or(NO_KEY)?;
        Ok(KeyFile::new(scheme, kind, key))
    }))
}

fn decode_pkcs8(bytes: &[u8]) -> Decoded {
    let info = PrivateKeyInfoRef::from_der(bytes)?;
    if let Some(scheme) = seeded_scheme(&info.algorithm) {
        let seed = scheme.decode_seed(&info);
        return Ok(seed.map(|seed| KeyFile::new(scheme.name, scheme.kinds[1], seed)));
    }
    Ok(iso_set(&info.algorithm).and_then(|set| {
        let key = <&OctetStringRef>::from_der(info.private_key.as_bytes()).or(Err(NO_KEY))?;
        // Version 2 may carry the public key a second time.
        if let Some(stated) = info.public_key
            && let Some(own) = (set.public_half)(key.as_bytes())
            && stated.as_bytes() != Some(&own)
        {
            return Err(FOREIGN_PUBLIC_HALF);
        }
        Ok(KeyFile::new(set.name, Kind::SecretKey, key.as_bytes()))
    }))
}

fn decode_own<'a>(fields: &mut impl Reader<'a>) -> Decoded {
    if fields.decode::<Utf8StringRef>()?.as_str() != OWN_FORMAT {
        return Err(Tag::Utf8String.value_error().into());
    }
    let version: u32 = fields.decode()?;
    if version != u32::from(OWN_VERSION) {
        fields.drain(fields.remaining_len())?;
        return Ok(Err(Error::UnknownVersion(version)));
    }
    let kind = OWN_KINDS.get(usize::from(fields.decode::<u8>()?));
    let scheme = fields.decode::<Utf8StringRef>()?.as_str();
    let key = fields.decode::<&OctetStringRef>()?.as_bytes();
    let kind = kind.filter(|_| scheme.len() <= 255).ok_or(NO_KEY);
    Ok(kind.map(|&kind| KeyFile::new(scheme, kind, key)))
}

fn seeded_scheme(algorithm: &AlgorithmIdentifierRef) -> Option<&'static seeded::Seeded> {
    (seeded::SCHEMES.iter()).find(|it| it.oid == algorithm.oid && algorithm.parameters.is_none())
}

/// Each ISO set, with its identifier.
fn iso_sets() -> impl Iterator<Item = (IsoSet, ObjectIdentifier)> {
    let arc = const { ObjectIdentifier::new_unwrap(ISO_ARC) };
    let identifiers = (1..).map(move |last| arc.push_arc(last).expect("the identifier is short"));
    ISO_SETS.into_iter().zip(identifiers)
}

fn iso_set(algorithm: &AlgorithmIdentifierRef) -> Result<IsoSet, Error> {
    match iso_sets().find(|(_, identifier)| *identifier == algorithm.oid) {
        Some(_) if algorithm.parameters.is_some() => Err(Error::Malformed(
            "the key's algorithm has parameters, which FrodoKEM's must not",
        )),
        None if seeded::SCHEMES.iter().any(|it| it.oid == algorithm.oid) => Err(Error::Malformed(
            "the key's algorithm has parameters, which ML-DSA's and ML-KEM's must not",
        )),
        None => Err(Error::Unsupported(algorithm.oid.to_string())),
        Some((set, _)) => Ok(set),
    }
}

/// The PEM label, and the DER.
pub(super) fn encode(file: &KeyFile) -> (&'static str, Zeroizing<Vec<u8>>) {
    let (key, kind) = (&file.key[..], file.kind);
    let is_kem = matches!(kind, Kind::PublicKey | Kind::SecretKey);
    let iso = iso_sets().find_map(|(set, oid)| (is_kem && set.name == file.scheme).then_some(oid));
    let mut seeded = seeded::SCHEMES.iter();
    let seeded = seeded.find(|it| it.name == file.scheme && it.kinds.contains(&kind));
    let standard = iso.or(seeded.map(|it| it.oid));
    let algorithm = standard.map(|oid| AlgorithmIdentifierRef {
        oid,
        parameters: None,
    });
    let nested = || match seeded {
        Some(_) => seeded::encode_seed(key),
        None => OctetStringRef::new(key)?.to_der(),
    };
    let (label, der) = match (kind, algorithm) {
        (_, Some(it)) if kind.is_secret() => (pem::PKCS8, encode_pkcs8(it, nested())),
        (_, Some(it)) => (pem::SPKI, encode_spki(it, key)),
        (Kind::VerifyingKey, ..) => (pem::SPKI, Ok(key.to_vec())),
        (Kind::SigningKey, ..) => (pem::BLISS_SECRET, Ok(key.to_vec())),
        (kind, ..) if kind.is_secret() => (pem::OWN_SECRET, encode_own(file)),
        _ => (pem::OWN_PUBLIC, encode_own(file)),
    };
    (label, Zeroizing::new(der.expect("the key fits in DER")))
}

fn encode_spki(algorithm: AlgorithmIdentifierRef, key: &[u8]) -> der::Result<Vec<u8>> {
    let info = SubjectPublicKeyInfoRef {
        algorithm,
        subject_public_key: BitStringRef::from_bytes(key)?,
    };
    info.to_der()
}

fn encode_pkcs8(
    algorithm: AlgorithmIdentifierRef,
    nested: der::Result<Vec<u8>>,
) -> der::Result<Vec<u8>> {
    let nested = Zeroizing::new(nested?);
    PrivateKeyInfoRef::new(algorithm, OctetStringRef::new(&nested)?).to_der()
}

fn encode_own(file: &KeyFile) -> der::Result<Vec<u8>> {
    let kind = OWN_KINDS.iter().position(|&kind| kind == file.kind);
    let kind = [kind.expect("signature keys have their own format") as u8];
    let fields = [
        AnyRef::new(Tag::Utf8String, OWN_FORMAT.as_bytes())?,
        AnyRef::new(Tag::Integer, &[OWN_VERSION])?,
        AnyRef::new(Tag::Integer, &kind)?,
        AnyRef::new(Tag::Utf8String, file.scheme.as_bytes())?,
        AnyRef::new(Tag::OctetString, &file.key)?,
    ];
    fields.to_der()
}
