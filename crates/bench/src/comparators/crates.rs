//! Other people's crates, each as an [`Exchange`].

use std::marker::PhantomData;

use elliptic_curve::sec1::{FromSec1Point, ModulusSize, ToSec1Point};
use elliptic_curve::{CurveArithmetic, Generate, ecdh};
use kem::{Encapsulate, KeyExport, TryDecapsulate, TryKeyInit};
use rand::rngs::StdRng;
use rustls::crypto::SupportedKxGroup;

use super::{Exchange, Finish, mirror};

/// X25519, by `x25519-dalek`.
#[derive(Debug)]
pub struct X25519;

impl Exchange for X25519 {
    fn start(&self, rng: &mut StdRng) -> (Vec<u8>, Finish<'_>) {
        let secret = x25519_dalek::EphemeralSecret::random_from_rng(rng);
        let first = x25519_dalek::PublicKey::from(&secret).as_bytes().to_vec();
        let finish = |reply: &[u8]| {
            let point = <[u8; 32]>::try_from(reply).ok()?.into();
            Some(secret.diffie_hellman(&point).as_bytes().to_vec())
        };
        (first, Box::new(finish))
    }

    fn respond(&self, first: &[u8], rng: &mut StdRng) -> (Vec<u8>, Vec<u8>) {
        mirror(self, first, rng)
    }
}

/// ECDH on one of RustCrypto's NIST curves, with uncompressed points.
#[derive(Debug)]
pub struct Ecdh<C>(pub PhantomData<C>);

impl<C> Exchange for Ecdh<C>
where
    C: CurveArithmetic<FieldBytesSize: ModulusSize>,
    C::AffinePoint: FromSec1Point<C> + ToSec1Point<C>,
{
    fn start(&self, rng: &mut StdRng) -> (Vec<u8>, Finish<'_>) {
        let secret = ecdh::EphemeralSecret::<C>::generate_from_rng(rng);
        let first = secret.public_key().to_sec1_point(false).as_bytes().to_vec();
        let finish = move |reply: &[u8]| {
            let point = elliptic_curve::PublicKey::from_sec1_bytes(reply).ok()?;
            Some(secret.diffie_hellman(&point).raw_secret_bytes().to_vec())
        };
        (first, Box::new(finish))
    }

    fn respond(&self, first: &[u8], rng: &mut StdRng) -> (Vec<u8>, Vec<u8>) {
        mirror(self, first, rng)
    }
}

/// A group of rustls, which draws on the system's generator.
#[derive(Debug)]
pub struct TlsGroup(pub &'static dyn SupportedKxGroup);

impl Exchange for TlsGroup {
    fn start(&self, _: &mut StdRng) -> (Vec<u8>, Finish<'_>) {
        let active = self.0.start().expect("the system's generator");
        let first = active.pub_key().to_vec();
        let finish = |reply: &[u8]| Some(active.complete(reply).ok()?.secret_bytes().to_vec());
        (first, Box::new(finish))
    }

    fn respond(&self, first: &[u8], rng: &mut StdRng) -> (Vec<u8>, Vec<u8>) {
        mirror(self, first, rng)
    }
}

/// A KEM behind RustCrypto's traits, such as `ml-kem`'s.
#[derive(Debug)]
pub struct RustCrypto<K>(pub PhantomData<K>);

impl<K: kem::Kem> Exchange for RustCrypto<K> {
    fn start(&self, rng: &mut StdRng) -> (Vec<u8>, Finish<'_>) {
        let (secret, public) = K::generate_keypair_from_rng(rng);
        let finish = move |reply: &[u8]| {
            Some(
                secret
                    .try_decapsulate(reply.try_into().ok()?)
                    .ok()?
                    .to_vec(),
            )
        };
        (public.to_bytes().to_vec(), Box::new(finish))
    }

    fn respond(&self, first: &[u8], rng: &mut StdRng) -> (Vec<u8>, Vec<u8>) {
        let public = K::EncapsulationKey::new_from_slice(first).expect("an honest key");
        let (reply, key) = public.encapsulate_with_rng(rng);
        (reply.to_vec(), key.to_vec())
    }
}

impl Exchange for frodo_kem::Algorithm {
    fn start(&self, rng: &mut StdRng) -> (Vec<u8>, Finish<'_>) {
        let (public, secret) = self.generate_keypair(rng);
        let finish = move |reply: &[u8]| {
            let reply = self.ciphertext_from_bytes(reply).ok()?;
            Some(self.decapsulate(&secret, &reply).ok()?.0.value().to_vec())
        };
        (public.value().to_vec(), Box::new(finish))
    }

    fn respond(&self, first: &[u8], rng: &mut StdRng) -> (Vec<u8>, Vec<u8>) {
        let public = self
            .encryption_key_from_bytes(first)
            .expect("an honest key");
        let (reply, key) = self
            .encapsulate_with_rng(&public, rng)
            .expect("an honest key");
        (reply.value().to_vec(), key.value().to_vec())
    }
}
