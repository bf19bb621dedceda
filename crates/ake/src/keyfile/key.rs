//! The types that a key file can hold.

use core::fmt;

use latkex_core::CcaKem;
use latkex_ml_dsa::{SigningKey, VerifyingKey};

use super::Error;
use crate::{Identity, PublicIdentity, PublicKey, SecretKey, Suite};

/// What a key is for. No key loads as another kind, so an identity never serves as a KEM's key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// A KEM's [`PublicKey`].
    PublicKey,
    /// A KEM's [`SecretKey`].
    SecretKey,
    /// A signature scheme's public key.
    VerifyingKey,
    /// A signature scheme's secret key.
    SigningKey,
    /// A [`PublicIdentity`].
    PublicIdentity,
    /// An [`Identity`].
    Identity,
}

impl Kind {
    /// Whether a key of this kind must be kept secret.
    pub const fn is_secret(self) -> bool {
        matches!(self, Self::SecretKey | Self::SigningKey | Self::Identity)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::PublicKey => "public KEM key",
            Self::SecretKey => "secret KEM key",
            Self::VerifyingKey => "public signature key",
            Self::SigningKey => "secret signature key",
            Self::PublicIdentity => "public identity",
            Self::Identity => "secret identity",
        })
    }
}

/// A type that a key file can hold: an [`Identity`] or [`PublicIdentity`], a reusable KEM's
/// [`SecretKey`] or [`PublicKey`], the keys of `latkex-ml-dsa`, and with the feature `bliss`
/// those of `latkex-bliss`.
pub trait Key: Stored {}

impl<K: Stored> Key for K {}

/// Users cannot name this trait, so it is free to change.
pub trait Stored: Sized {
    #[doc(hidden)]
    const SCHEME: &'static str;
    #[doc(hidden)]
    const KIND: Kind;

    #[doc(hidden)]
    fn bytes(&self) -> &[u8];
    #[doc(hidden)]
    fn from_stored(bytes: &[u8]) -> Result<Self, Error>;
}

/// Each type has the name of its kind.
macro_rules! stored {
    ($($type:ident $(<$S:ident: $bound:path>)?, $scheme:expr, $bytes:ident, $from:ident;)*) => {$(
        impl $(<$S: $bound>)? Stored for $type $(<$S>)? {
            const SCHEME: &'static str = $scheme;
            const KIND: Kind = Kind::$type;

            fn bytes(&self) -> &[u8] {
                self.$bytes()
            }

            fn from_stored(bytes: &[u8]) -> Result<Self, Error> {
                Ok(Self::$from(bytes)?)
            }
        }
    )*};
}

stored! {
    PublicKey<K: CcaKem>, K::NAME, as_bytes, from_bytes;
    SecretKey<K: CcaKem>, K::NAME, as_bytes, from_bytes;
    PublicIdentity<S: Suite>, S::NAME, as_bytes, from_bytes;
    Identity<S: Suite>, S::NAME, as_bytes, from_bytes;
    VerifyingKey, latkex_ml_dsa::NAME, as_bytes, from_bytes;
    SigningKey, latkex_ml_dsa::NAME, as_seed, from_seed;
}

#[cfg(feature = "bliss")]
mod bliss {
    use latkex_bliss::{ParameterSet, SigningKey, VerifyingKey};

    use super::{Error, Kind, Stored};

    stored! {
        VerifyingKey<P: ParameterSet>, P::NAME, as_der, from_der;
        SigningKey<P: ParameterSet>, P::NAME, as_der, from_der;
    }
}
