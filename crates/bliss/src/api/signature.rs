use alloc::boxed::Box;
use core::fmt;
use core::marker::PhantomData;

use signature::SignatureEncoding;

use crate::response::Response;
use crate::sign::Signed;
use crate::{Error, ParameterSet};

/// A signature, of at most [`MAX_SIGNATURE_SIZE`](ParameterSet::MAX_SIGNATURE_SIZE) bytes. The bytes
/// do not name their set, so take it from the key.
#[derive(Clone)]
pub struct Signature<P: ParameterSet> {
    pub(super) response: Box<Response>,
    bytes: Box<[u8]>,
    set: PhantomData<P>,
}

impl<P: ParameterSet> Signature<P> {
    pub(super) fn new((response, bytes): Signed) -> Self {
        Self {
            response,
            bytes,
            set: PhantomData,
        }
    }

    /// Reads strongSwan's encoding, strictly: no two strings give the same signature.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let response = Response::decode_vartime(P::PARAMS, bytes)?;
        Ok(Self::new((response, bytes.into())))
    }

    /// The encoding.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl<P: ParameterSet> SignatureEncoding for Signature<P> {
    type Repr = Box<[u8]>;

    fn to_bytes(&self) -> Box<[u8]> {
        self.bytes.clone()
    }

    fn encoded_len(&self) -> usize {
        self.bytes.len()
    }
}

impl<P: ParameterSet> TryFrom<&[u8]> for Signature<P> {
    type Error = Error;

    fn try_from(bytes: &[u8]) -> Result<Self, Error> {
        Self::from_bytes(bytes)
    }
}

impl<P: ParameterSet> From<Signature<P>> for Box<[u8]> {
    fn from(signature: Signature<P>) -> Self {
        signature.bytes
    }
}

impl<P: ParameterSet> PartialEq for Signature<P> {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl<P: ParameterSet> Eq for Signature<P> {}

impl<P: ParameterSet> fmt::Debug for Signature<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Signature<{}>({} bytes)", P::NAME, self.bytes.len())
    }
}
