//! The handshake that authenticates with signatures.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops::RangeInclusive;

use latkex_core::rand_core::CryptoRng;
use latkex_core::secret::SecretBuffer;
use latkex_core::{EphemeralSecret, Kem, PublicKey, SharedSecret, hazmat};
use latkex_simd::taint::declassify;

use super::coins::{Coins, Fresh};
use super::framing::{exactly, lengthened, opening};
use super::prf::{DIGEST_SIZE, Digest, Prf};
use super::protocol::{Confirming, First, LookUp, Protocol};
use crate::{Error, Fingerprint, Identity, KeyError, PublicIdentity, SignatureScheme, Suite};

/// Peikert's protocol: SIGMA with a KEM in place of Diffie-Hellman.
///
/// The responder encapsulates to an `Ephemeral` key of the initiator's. Each side then signs the
/// exchange with its `Static` key, and ties its identity to the secret with a MAC. The session stays
/// safe if both static keys leak later. Identities are not hidden.
///
/// An identity's key must sign nothing else: a signature made elsewhere could be used in a handshake.
#[derive(Debug)]
pub struct Peikert<Static: SignatureScheme, Ephemeral: Kem>(PhantomData<(Static, Ephemeral)>);

/// The session identifier, sid.
const SID_SIZE: usize = 32;
/// The bytes of a proof before its signature.
const PROOF_OVERHEAD: usize = 2 * DIGEST_SIZE;

#[expect(missing_debug_implementations, reason = "users cannot reach it")]
pub struct Signer<G: SignatureScheme> {
    key: G::SigningKey,
    bytes: SecretBuffer,
    public: Verifier<G>,
}

/// The key, unless it is to be read again for each use, and its bytes.
type Verifier<G> = (Option<Arc<<G as SignatureScheme>::VerifyingKey>>, Arc<[u8]>);

impl<G: SignatureScheme, T: Kem> Protocol for Peikert<G, T> {
    const PUBLIC_KEY_SIZE: usize = G::PUBLIC_KEY_SIZE;
    type Secret = Signer<G>;
    type Public = Verifier<G>;

    fn generate<R: CryptoRng + ?Sized>(prf: Prf, rng: &mut R) -> Signer<G> {
        let mut bytes = SecretBuffer::zeroed(G::SECRET_KEY_SIZE);
        G::generate(Fresh::draw(rng).as_bytes(), &mut bytes);
        Self::read_secret(prf, &bytes).expect("a signature scheme reads the keys that it makes")
    }

    fn public(secret: &Signer<G>) -> Verifier<G> {
        secret.public.clone()
    }

    fn read_secret(prf: Prf, bytes: &[u8]) -> Result<Signer<G>, KeyError> {
        let (key, public) = read_key(prf, "secret key", G::SECRET_KEY_SIZE, bytes, G::read_secret)?;
        Ok(Signer {
            key,
            bytes: SecretBuffer::copy_of(bytes),
            public: Self::read_public(prf, &public)?,
        })
    }

    fn read_public(prf: Prf, bytes: &[u8]) -> Result<Verifier<G>, KeyError> {
        let key = read_key(prf, "public key", G::PUBLIC_KEY_SIZE, bytes, G::read_public)?;
        Ok((Some(key.into()), bytes.into()))
    }

    fn secret_bytes(secret: &Signer<G>) -> &[u8] {
        &secret.bytes
    }

    fn public_bytes(public: &Verifier<G>) -> &[u8] {
        &public.1
    }

    fn prepare_public((_, bytes): &Verifier<G>) -> Option<Verifier<G>> {
        Some((G::read_public(bytes).map(Arc::new), bytes.clone()))
    }

    fn shrink_public((_, bytes): &Verifier<G>) -> Option<Verifier<G>> {
        Some((None, bytes.clone()))
    }
}

fn read_key<Key>(
    Prf(scheme): Prf,
    item: &'static str,
    size: usize,
    bytes: &[u8],
    read: fn(&[u8]) -> Option<Key>,
) -> Result<Key, KeyError> {
    hazmat::check_length(scheme, item, size, bytes)?;
    read(bytes).ok_or(KeyError::InvalidEncoding { scheme, item })
}

/// The messages are sid ‖ ek, c ‖ the responder's proof, and the initiator's proof.
impl<G: SignatureScheme, T: Kem> Confirming for Peikert<G, T> {
    const BODY_SIZES: [RangeInclusive<usize>; 3] = [
        exactly(SID_SIZE + T::PUBLIC_KEY_SIZE),
        lengthened(&G::SIGNATURE_SIZES, T::CIPHERTEXT_SIZE + PROOF_OVERHEAD),
        lengthened(&G::SIGNATURE_SIZES, PROOF_OVERHEAD),
    ];
    /// dk, and the coins for signing.
    type Started = (EphemeralSecret<T>, Coins);
    type Answered = Exchange;
    /// Nothing in message 1 depends on the responder.
    const CHOOSES_IDENTITY: bool = false;
    const NAMING_MESSAGE: u8 = 3;

    fn start<S: Suite<Protocol = Self>>(
        _: &Identity<S>,
        _: &PublicIdentity<S>,
        _: &[u8],
        coins: &Coins,
    ) -> Result<(Self::Started, Vec<u8>), Error> {
        let (dk, ek) = coins.generate("seed-T")?;
        let body = [&coins.bytes("sid", SID_SIZE), ek.as_bytes()].concat();
        // It is sent.
        declassify(&body[..]);
        Ok(((dk, coins.for_later("signing")), body))
    }

    fn respond<S: Suite<Protocol = Self>>(
        identities: &[Identity<S>],
        _: LookUp<S>,
        first: First,
        fresh: &Fresh,
    ) -> Result<(Exchange, Vec<u8>), Error> {
        let identity = &identities[0];
        let ek = PublicKey::<T>::from_bytes(&first.body[SID_SIZE..]).map_err(Error::Malformed)?;
        let opening = opening(first.context, identity.public(), first.message);
        let coins = Coins::new(identity, fresh, &opening);
        let (c, k) = coins.encapsulate("coins-T", &ek)?;
        let exchange = Exchange::new(Prf(S::NAME), &opening, &c, &k);
        let proof = exchange.prove(RESPONDER, identity, &coins);
        Ok((exchange, [c, proof].concat()))
    }

    fn conclude<S: Suite<Protocol = Self>>(
        (dk, coins): Self::Started,
        identity: &Identity<S>,
        peer: &PublicIdentity<S>,
        first: First,
        second: &[u8],
    ) -> Result<(Digest, Vec<u8>), Error> {
        let (c, proof) = second.split_at(T::CIPHERTEXT_SIZE);
        let exchange = Exchange::new(
            Prf(S::NAME),
            &opening(first.context, peer, first.message),
            c,
            &dk.decapsulate(c).map_err(Error::Malformed)?,
        );
        exchange.verify(RESPONDER, proof, &mut |claimed| {
            let expected = claimed == *peer.fingerprint();
            expected
                .then(|| peer.clone())
                .ok_or(Error::AuthenticationFailed)
        })?;
        let secret = exchange.secret(identity.public().fingerprint());
        Ok((secret, exchange.prove(INITIATOR, identity, &coins)))
    }

    fn accept<S: Suite<Protocol = Self>>(
        exchange: Exchange,
        look_up: LookUp<S>,
        third: &[u8],
    ) -> Result<(Digest, Fingerprint, usize), Error> {
        let peer = exchange.verify(INITIATOR, third, look_up)?;
        Ok((exchange.secret(&peer), peer, 0))
    }
}

/// A role's labels, which keep a proof from being reflected.
struct Labels {
    signature: &'static str,
    mac: &'static str,
}

const INITIATOR: &Labels = &Labels {
    signature: "sig-S",
    mac: "mac-S",
};
const RESPONDER: &Labels = &Labels {
    signature: "sig-R",
    mac: "mac-R",
};

/// The unauthenticated exchange.
#[derive(Debug)]
pub struct Exchange {
    prf: Prf,
    /// Stands for the opening, and so for the responder, and for c.
    transcript: Box<Digest>,
    k0: SecretBuffer,
    k1: SecretBuffer,
}

impl Exchange {
    fn new(prf: Prf, opening: &Digest, c: &[u8], k: &SharedSecret) -> Self {
        let transcript = prf.digest("transcript", &[opening, c]);
        // It hashes only what was sent, and the context.
        declassify(&transcript);
        let [k0, k1] =
            ["k0", "k1"].map(|label| prf.expand(label, &[k.as_bytes(), &transcript], DIGEST_SIZE));
        Self {
            prf,
            transcript: Box::new(transcript),
            k0,
            k1,
        }
    }

    /// fingerprint ‖ tag ‖ signature. Without the tag, anyone could put their own signature on
    /// another's exchange. It covers the signature too, in case the scheme's are malleable.
    fn prove<G: SignatureScheme, T: Kem, S: Suite<Protocol = Peikert<G, T>>>(
        &self,
        role: &Labels,
        identity: &Identity<S>,
        coins: &Coins,
    ) -> Vec<u8> {
        let own = identity.public().fingerprint().as_bytes();
        let signed = self.prf.digest(role.signature, &[&*self.transcript, own]);
        let signature = G::sign(&identity.key().key, &signed, &mut coins.rng(role.signature));
        let tag = self.prf.digest(role.mac, &[&self.k1, own, &signature]);
        // It is sent.
        declassify(&tag);
        [own, &tag, &signature[..]].concat()
    }

    /// Who made `proof`.
    fn verify<G: SignatureScheme, T: Kem, S: Suite<Protocol = Peikert<G, T>>>(
        &self,
        role: &Labels,
        proof: &[u8],
        look_up: LookUp<S>,
    ) -> Result<Fingerprint, Error> {
        let (claimed, rest) = Fingerprint::split_off(proof);
        let (tag, signature) = rest.split_at(DIGEST_SIZE);
        self.prf
            .verify(role.mac, &[&self.k1, &claimed.0, signature], tag)?;
        let peer = look_up(claimed)?;
        let signed = self
            .prf
            .digest(role.signature, &[&*self.transcript, &claimed.0]);
        let (key, bytes) = peer.key();
        let key = key.clone().or_else(|| G::read_public(bytes).map(Arc::new));
        match key.is_some_and(|key| G::verify(&key, &signed, signature)) {
            true => Ok(claimed),
            false => Err(Error::AuthenticationFailed),
        }
    }

    fn secret(&self, initiator: &Fingerprint) -> Digest {
        self.prf.digest("secret", &[&self.k0, &initiator.0])
    }
}
