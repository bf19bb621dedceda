//! The public types: each binds the shared code to a set, and implements the `signature` traits.

mod signature;
mod signing_key;
mod verifying_key;

use sha2::{Digest, Sha512};

pub use self::signature::Signature;
pub use signing_key::SigningKey;
pub use verifying_key::VerifyingKey;

use crate::challenge::MessageDigest;
use crate::{Error, ParameterSet};

fn digest_of(message: &[u8]) -> MessageDigest {
    Sha512::digest(message).into()
}

fn as_digest<P: ParameterSet>(prehash: &[u8]) -> Result<&MessageDigest, Error> {
    prehash.try_into().map_err(|_| Error::Length {
        scheme: P::NAME,
        item: "message digest (SHA-512)",
        expected: size_of::<MessageDigest>(),
        actual: prehash.len(),
    })
}
