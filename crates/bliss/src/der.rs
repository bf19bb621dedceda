//! strongSwan's DER for keys. Every length is fixed by the set, so the framing is a template.

use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use crate::Error;
use crate::params::{self, Params};
use crate::ring::N;

pub(crate) const RAW_PUBLIC_SIZE: usize = 14 * N / 8;
pub(crate) const PUBLIC_SIZE: usize = 37 + RAW_PUBLIC_SIZE;
const SECRET_HEADER_SIZE: usize = 22;
/// Where a secret key holds its raw public key.
pub(crate) const PUBLIC_IN_SECRET: Range<usize> =
    SECRET_HEADER_SIZE..SECRET_HEADER_SIZE + RAW_PUBLIC_SIZE;

/// An object identifier below 1.3.6.1.4.1.36906.5, up to its last two bytes.
const OID_START: &[u8] = b"\x06\x0b\x2b\x06\x01\x04\x01\x82\xa0\x2a\x05";
/// The start of the bit string that holds the raw public key.
const RAW_PUBLIC_START: &[u8] = b"\x03\x82\x03\x81\x00";
const POLYNOMIAL_START_SIZE: usize = 4;

/// Which half of a key pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum KeyKind {
    /// A [`VerifyingKey`](crate::VerifyingKey).
    Public,
    /// A [`SigningKey`](crate::SigningKey).
    Secret,
}

impl KeyKind {
    const fn name(self) -> &'static str {
        match self {
            Self::Public => "public key",
            Self::Secret => "secret key",
        }
    }
}

impl fmt::Display for KeyKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What a key's DER says that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct KeyInfo {
    /// The set's [`NAME`](crate::ParameterSet::NAME).
    pub scheme: &'static str,
    /// Public or secret.
    pub kind: KeyKind,
}

impl KeyInfo {
    /// Reads the header, or returns `None` if it is not that of a BLISS key. The rest is checked by
    /// the key's own `from_der`.
    ///
    /// ```
    /// use latkex_bliss::{BlissBIV, KeyInfo, KeyKind, SigningKey};
    ///
    /// let key = SigningKey::<BlissBIV>::generate(&mut rand::rng());
    /// let info = KeyInfo::from_der(key.as_der()).unwrap();
    /// assert_eq!((info.scheme, info.kind), ("BLISS-B-IV", KeyKind::Secret));
    /// ```
    pub fn from_der(der: &[u8]) -> Option<Self> {
        params::ALL.iter().find_map(|params| {
            let mut kinds = [KeyKind::Public, KeyKind::Secret].into_iter();
            let kind = kinds.find(|&kind| der.starts_with(&header(params, kind)))?;
            Some(Self {
                scheme: params.name,
                kind,
            })
        })
    }
}

impl fmt::Display for KeyInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.scheme, self.kind)
    }
}

pub(crate) const fn secret_size(params: &Params) -> usize {
    PUBLIC_IN_SECRET.end + 2 * (POLYNOMIAL_START_SIZE + params.level.packing.size(N))
}

const fn size(params: &Params, kind: KeyKind) -> usize {
    match kind {
        KeyKind::Public => PUBLIC_SIZE,
        KeyKind::Secret => secret_size(params),
    }
}

/// What comes before the raw public key.
pub(crate) fn header(params: &Params, kind: KeyKind) -> Vec<u8> {
    let [high, low] = (size(params, kind) as u16 - 4).to_be_bytes();
    let algorithm: &[&[u8]] = match kind {
        KeyKind::Public => &[b"\x30\x1a", OID_START, &[1, 1]],
        KeyKind::Secret => &[],
    };
    let set: &[&[u8]] = &[OID_START, &[2, params.oid], RAW_PUBLIC_START];
    [&[&[0x30, 0x82, high, low][..]], algorithm, set]
        .concat()
        .concat()
}

/// The start of the bit string that holds f or g.
pub(crate) fn polynomial_start(params: &Params) -> [u8; POLYNOMIAL_START_SIZE] {
    [0x03, 0x81, params.level.packing.size(N) as u8 + 1, 0x00]
}

/// Checks the header and the length.
pub(crate) fn check(params: &Params, kind: KeyKind, der: &[u8]) -> Result<(), Error> {
    let header = header(params, kind);
    // A key that was cut within its header is reported by its length.
    if header.iter().zip(der).all(|(a, b)| a == b) {
        return check_length(params, kind.name(), size(params, kind), der);
    }
    let scheme = params.name;
    Err(match KeyInfo::from_der(der) {
        Some(found) => Error::WrongKey {
            expected: KeyInfo { scheme, kind },
            found,
        },
        None => malformed(params, kind, "it does not start as BLISS keys in DER do"),
    })
}

pub(crate) fn check_length(
    params: &Params,
    item: &'static str,
    expected: usize,
    bytes: &[u8],
) -> Result<(), Error> {
    if bytes.len() == expected {
        return Ok(());
    }
    Err(Error::Length {
        scheme: params.name,
        item,
        expected,
        actual: bytes.len(),
    })
}

pub(crate) fn malformed(params: &Params, kind: KeyKind, reason: &'static str) -> Error {
    Error::MalformedKey {
        scheme: params.name,
        kind,
        reason,
    }
}
