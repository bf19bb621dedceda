//! The group X25519MLKEM768, which `ring` lacks. Each share and the secret are ML-KEM's, then X25519's.

use kem::{Decapsulate, Encapsulate, Kem, KeyExport, TryKeyInit};
use ml_kem::{DecapsulationKey768, EncapsulationKey768, MlKem768};
use rustls::crypto::ring::kx_group::X25519;
use rustls::crypto::{ActiveKeyExchange, CompletedKeyExchange, SharedSecret, SupportedKxGroup};
use rustls::{Error, NamedGroup, PeerMisbehaved};

const BAD_SHARE: Error = Error::PeerMisbehaved(PeerMisbehaved::InvalidKeyShare);

#[derive(Debug)]
pub struct X25519MlKem768;

impl SupportedKxGroup for X25519MlKem768 {
    fn start(&self) -> Result<Box<dyn ActiveKeyExchange>, Error> {
        let ((lattice, public), curve) = (
            MlKem768::generate_keypair_from_rng(&mut rand::rng()),
            X25519.start()?,
        );
        let share = [&public.to_bytes(), curve.pub_key()].concat();
        Ok(Box::new(Started {
            lattice,
            curve,
            share,
        }))
    }

    fn start_and_complete(&self, share: &[u8]) -> Result<CompletedKeyExchange, Error> {
        let (public, point) = share.split_last_chunk::<32>().ok_or(BAD_SHARE)?;
        let public = EncapsulationKey768::new_from_slice(public).or(Err(BAD_SHARE))?;
        let ((ciphertext, lattice), curve) = (
            public.encapsulate_with_rng(&mut rand::rng()),
            X25519.start_and_complete(point)?,
        );
        Ok(CompletedKeyExchange {
            group: self.name(),
            pub_key: [&ciphertext, &curve.pub_key[..]].concat(),
            secret: [&lattice, curve.secret.secret_bytes()].concat().into(),
        })
    }

    fn name(&self) -> NamedGroup {
        NamedGroup::X25519MLKEM768
    }
}

struct Started {
    lattice: DecapsulationKey768,
    curve: Box<dyn ActiveKeyExchange>,
    share: Vec<u8>,
}

impl ActiveKeyExchange for Started {
    fn complete(self: Box<Self>, share: &[u8]) -> Result<SharedSecret, Error> {
        let (ciphertext, point) = share.split_last_chunk::<32>().ok_or(BAD_SHARE)?;
        let lattice = self
            .lattice
            .decapsulate(ciphertext.try_into().or(Err(BAD_SHARE))?);
        Ok([&lattice, self.curve.complete(point)?.secret_bytes()]
            .concat()
            .into())
    }

    fn pub_key(&self) -> &[u8] {
        &self.share
    }

    fn group(&self) -> NamedGroup {
        NamedGroup::X25519MLKEM768
    }
}
