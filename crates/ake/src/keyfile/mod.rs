//! Keys and identities in files, as PEM or DER.
//!
//! ```
//! use latkex_ake::{Identity, PublicIdentity, keyfile, suites::FsxyX25519FrodoKem976Aes as Suite};
//! # let rng = &mut rand::rand_core::UnwrapErr(rand::rngs::SysRng);
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//!
//! let identity = Identity::<Suite>::generate(rng);
//! keyfile::save("server.key", &identity)?;
//! keyfile::save("server.pub", identity.public())?;
//!
//! let public: PublicIdentity<Suite> = keyfile::load("server.pub")?;
//! assert_eq!(&public, identity.public());
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! | keys | format |
//! |---|---|
//! | FrodoKEM and eFrodoKEM, 976 and 1344 | SPKI and PKCS#8, under ISO's identifiers |
//! | ML-DSA-65 and ML-KEM-1024 | SPKI and PKCS#8, under NIST's identifiers |
//! | BLISS, with the feature `bliss` | strongSwan's |
//! | identities, and all other KEMs' keys | latkex's own, which has a version |
//!
//! A file names its scheme and its [`Kind`], and loads as nothing else. A [`KeyFile`] tells what
//! those are, and needs no file system. Raw keys from other libraries go to their own type's
//! `from_bytes`.

#[cfg(all(feature = "std", not(target_os = "unknown")))]
mod create;
mod der;
mod error;
#[cfg(all(feature = "std", not(target_os = "unknown")))]
mod files;
mod key;
mod pem;
mod seeded;
#[cfg(feature = "serde")]
mod serialise;

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use latkex_core::secret::SecretBuffer;
use zeroize::Zeroizing;

pub use error::Error;
#[cfg(all(feature = "std", not(target_os = "unknown")))]
pub(crate) use files::load_with;
#[cfg(all(feature = "std", not(target_os = "unknown")))]
pub use files::{check_name, load, save};
pub use key::{Key, Kind};
#[cfg(feature = "serde")]
pub use serialise::Exposed;

use crate::Fingerprint;
use crate::handshake::prf::wiping;

/// The most bytes in a key file.
const SIZE_LIMIT: usize = 1 << 20;

/// The hash of a public key and its scheme's name, for people to compare. A public identity's is its
/// own [fingerprint](crate::PublicIdentity::fingerprint). With a secret key this does not compile.
pub fn fingerprint<K: Key>(public: &K) -> Fingerprint {
    const { assert!(!K::KIND.is_secret(), "only public keys have fingerprints") };
    Fingerprint::of(K::SCHEME, public.bytes())
}

/// A key of any scheme, with the names that its file gives it. Wiped on drop.
///
/// ```
/// use latkex_ake::keyfile::{KeyFile, Kind};
/// use latkex_lwe_frodo::{FrodoKem976Aes, FrodoKem976Shake, PublicKey, SecretKey};
///
/// let secret = SecretKey::<FrodoKem976Aes>::generate(&mut rand::rng());
/// let pem = KeyFile::from_key(secret.public_key()).to_pem();
///
/// let file = KeyFile::parse(pem.as_bytes())?;
/// assert_eq!((file.scheme(), file.kind()), ("FrodoKEM-976-AES", Kind::PublicKey));
/// assert_eq!(&file.to_key::<PublicKey<_>>()?, secret.public_key());
/// assert!(file.to_key::<PublicKey<FrodoKem976Shake>>().is_err());
/// # Ok::<(), latkex_ake::keyfile::Error>(())
/// ```
pub struct KeyFile {
    scheme: String,
    kind: Kind,
    key: SecretBuffer,
}

impl KeyFile {
    /// Reads PEM or DER, of at most 1 MiB. The key inside is checked by [`to_key`](Self::to_key).
    pub fn parse(contents: &[u8]) -> Result<Self, Error> {
        if contents.len() > SIZE_LIMIT {
            return Err(Error::TooLarge);
        }
        wiping(|| match der::looks_like(contents) {
            true => der::decode(contents),
            false => der::decode(&pem::decode(contents, pem::KEYS)?),
        })
    }

    /// The public key in one X.509 certificate, as PEM or DER of at most 1 MiB. **It checks no signature,
    /// chain, name or date**, so the certificate must come from a source that you trust.
    pub fn from_certificate(contents: &[u8]) -> Result<Self, Error> {
        if contents.len() > SIZE_LIMIT {
            return Err(Error::TooLarge);
        }
        wiping(|| match der::looks_like(contents) {
            true => der::decode_certificate(contents),
            false => match pem::decode(contents, &[pem::CERTIFICATE]) {
                Err(Error::Unsupported(_) | Error::NotAKeyFile) => Err(Error::NotACertificate),
                outcome => der::decode_certificate(&outcome?),
            },
        })
    }

    /// The file for `key`.
    pub fn from_key<K: Key>(key: &K) -> Self {
        Self::new(K::SCHEME, K::KIND, key.bytes())
    }

    /// The key, if it is of this type and is valid.
    pub fn to_key<K: Key>(&self) -> Result<K, Error> {
        K::from_stored(self.bytes_of(K::SCHEME, K::KIND)?)
    }

    /// The name of the parameter set or suite. It may be any text that the file's author chose.
    pub fn scheme(&self) -> &str {
        &self.scheme
    }

    /// What the key is for.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The file as DER.
    ///
    /// # Panics
    ///
    /// If the key is too large for DER's lengths, as none of latkex's is.
    pub fn to_der(&self) -> Zeroizing<Vec<u8>> {
        wiping(|| der::encode(self).1)
    }

    /// The file as PEM. It panics when [`to_der`](Self::to_der) does.
    pub fn to_pem(&self) -> Zeroizing<String> {
        wiping(|| {
            let (label, der) = der::encode(self);
            pem::encode(label, &der)
        })
    }

    fn new(scheme: &str, kind: Kind, key: &[u8]) -> Self {
        Self {
            scheme: scheme.into(),
            kind,
            key: SecretBuffer::copy_of(key),
        }
    }

    fn bytes_of(&self, scheme: &'static str, kind: Kind) -> Result<&[u8], Error> {
        if (self.scheme(), self.kind) == (scheme, kind) {
            return Ok(&self.key);
        }
        Err(Error::WrongKey {
            expected: (scheme, kind),
            found: (self.scheme.clone(), self.kind),
        })
    }
}

impl zeroize::ZeroizeOnDrop for KeyFile {}

impl fmt::Debug for KeyFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "KeyFile({:?}, {:?})", self.scheme, self.kind)
    }
}
