use alloc::boxed::Box;
use core::fmt;

use latkex_core::rand_core::{CryptoRng, TryCryptoRng};
use latkex_core::secret::wipe_stack_after;
use signature::hazmat::{PrehashSigner, RandomizedPrehashSigner};
use signature::{KeypairRef, RandomizedSigner, Signer};

use super::{Signature, VerifyingKey, as_digest, digest_of};
use crate::challenge::MessageDigest;
use crate::public::Public;
use crate::secret::Secret;
use crate::{Error, ParameterSet, keygen, sign};

/// More stack than making a key, reading one or signing uses.
const STACK_DEPTH: usize = 32 << 10;

/// A secret key, with its public key. Wiped on drop.
///
/// Prefer [`RandomizedSigner`]. Its randomness is hashed with the key and the message, so a broken
/// generator does not expose the key. [`Signer`] is the same with no randomness: one message always
/// gets one signature, which helps an attacker who can induce faults. The public key comes from
/// [`Keypair`](signature::Keypair), or by reference from [`AsRef`].
pub struct SigningKey<P: ParameterSet> {
    secret: Secret,
    public: VerifyingKey<P>,
}

impl<P: ParameterSet> SigningKey<P> {
    fn new((secret, public): (Secret, Box<Public>)) -> Self {
        Self {
            secret,
            public: VerifyingKey::new(public),
        }
    }

    /// A fresh key.
    pub fn generate<R: CryptoRng + ?Sized>(rng: &mut R) -> Self {
        Self::new(wipe_stack_after(STACK_DEPTH, || {
            let mut seed = [0; 32];
            rng.fill_bytes(&mut seed);
            keygen::generate(P::PARAMS, &seed)
        }))
    }

    /// The key that [`generate`](Self::generate) makes when its generator gives `seed`, which must
    /// be uniformly random and kept as secret as the key. Each set makes an unrelated key of it.
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        Self::new(wipe_stack_after(STACK_DEPTH, || {
            keygen::generate(P::PARAMS, seed)
        }))
    }

    /// Reads strongSwan's DER, which must name this set. Checks that the key is one that the set's
    /// key generation could make, and that it fits the public key inside it.
    pub fn from_der(der: &[u8]) -> Result<Self, Error> {
        wipe_stack_after(STACK_DEPTH, || Secret::from_der(P::PARAMS, der)).map(Self::new)
    }

    /// strongSwan's DER, to be kept secret.
    pub fn as_der(&self) -> &[u8] {
        &self.secret.der
    }

    /// `draw` may fill in fresh randomness.
    fn sign_digest(
        &self,
        digest: &MessageDigest,
        draw: impl FnOnce(&mut [u8]) -> Result<(), Error>,
    ) -> signature::Result<Signature<P>> {
        let signed = wipe_stack_after(STACK_DEPTH, || {
            let mut fresh = [0; 32];
            draw(&mut fresh).map(|()| sign::sign(&self.secret, &self.public.public, digest, &fresh))
        });
        Ok(Signature::new(signed?))
    }
}

impl<P: ParameterSet> RandomizedSigner<Signature<P>> for SigningKey<P> {
    fn try_sign_with_rng<R: TryCryptoRng + ?Sized>(
        &self,
        rng: &mut R,
        message: &[u8],
    ) -> signature::Result<Signature<P>> {
        self.sign_prehash_with_rng(rng, &digest_of(message))
    }
}

/// The prehash is the message's SHA-512 digest.
impl<P: ParameterSet> RandomizedPrehashSigner<Signature<P>> for SigningKey<P> {
    fn sign_prehash_with_rng<R: TryCryptoRng + ?Sized>(
        &self,
        rng: &mut R,
        prehash: &[u8],
    ) -> signature::Result<Signature<P>> {
        self.sign_digest(as_digest::<P>(prehash)?, |fresh| {
            rng.try_fill_bytes(fresh).map_err(|_| Error::Randomness)
        })
    }
}

impl<P: ParameterSet> Signer<Signature<P>> for SigningKey<P> {
    fn try_sign(&self, message: &[u8]) -> signature::Result<Signature<P>> {
        self.sign_prehash(&digest_of(message))
    }
}

/// The prehash is the message's SHA-512 digest.
impl<P: ParameterSet> PrehashSigner<Signature<P>> for SigningKey<P> {
    fn sign_prehash(&self, prehash: &[u8]) -> signature::Result<Signature<P>> {
        self.sign_digest(as_digest::<P>(prehash)?, |_| Ok(()))
    }
}

impl<P: ParameterSet> AsRef<VerifyingKey<P>> for SigningKey<P> {
    fn as_ref(&self) -> &VerifyingKey<P> {
        &self.public
    }
}

impl<P: ParameterSet> KeypairRef for SigningKey<P> {
    type VerifyingKey = VerifyingKey<P>;
}

impl<P: ParameterSet> zeroize::ZeroizeOnDrop for SigningKey<P> {}

impl<P: ParameterSet> fmt::Debug for SigningKey<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SigningKey<{}>", P::NAME)
    }
}
