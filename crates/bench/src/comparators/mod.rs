//! What latkex is compared against. **None of the code here is fit to protect a secret.**

pub mod crates;
pub mod dh;
#[cfg(feature = "liboqs")]
pub mod liboqs;
pub mod ntru;
pub mod ouroboros;
mod pi;
pub mod rsa;
pub mod sidh;

use std::marker::PhantomData;

use latkex_ake::research::Curve;
use latkex_core::{EphemeralSecret, Kem, PublicKey};
use latkex_lwe_frodo::research::RuntimeFrodo;
use rand::Rng;
use rand::rngs::StdRng;

/// Turns the reply into the key. It gives none if the scheme noticed a failure.
pub type Finish<'a> = Box<dyn FnOnce(&[u8]) -> Option<Vec<u8>> + 'a>;

/// An exchange of two messages, from bytes to bytes. Both parties are honest, so a malformed
/// message is a bug, and panics.
pub trait Exchange {
    /// The first message, and the initiator's last step.
    fn start(&self, rng: &mut StdRng) -> (Vec<u8>, Finish<'_>);

    /// The reply, and the responder's key.
    fn respond(&self, first: &[u8], rng: &mut StdRng) -> (Vec<u8>, Vec<u8>);
}

/// The [`Exchange`] of a type that implements latkex's [`Kem`].
#[derive(Debug)]
pub struct OfKem<K>(pub PhantomData<K>);

impl<K: Kem> Exchange for OfKem<K> {
    fn start(&self, rng: &mut StdRng) -> (Vec<u8>, Finish<'_>) {
        let (secret, public) = EphemeralSecret::<K>::generate(rng);
        let finish = |reply: &[u8]| Some(secret.decapsulate(reply).ok()?.as_bytes().to_vec());
        (public.as_bytes().to_vec(), Box::new(finish))
    }

    fn respond(&self, first: &[u8], rng: &mut StdRng) -> (Vec<u8>, Vec<u8>) {
        let public = PublicKey::<K>::from_bytes(first).expect("an honest key");
        let (reply, key) = public.encapsulate(rng);
        (reply, key.as_bytes().to_vec())
    }
}

/// Diffie-Hellman by the code that latkex's hybrids run.
#[derive(Debug)]
pub struct OfCurve<C>(pub PhantomData<C>);

impl<C: Curve> Exchange for OfCurve<C> {
    fn start(&self, rng: &mut StdRng) -> (Vec<u8>, Finish<'_>) {
        let (mut scalar, mut point) = (vec![0; C::SCALAR_SIZE], vec![0; C::POINT_SIZE]);
        rng.fill_bytes(&mut scalar);
        C::public_point(&scalar, &mut point);
        let finish = move |reply: &[u8]| {
            let mut shared = vec![0; C::SCALAR_SIZE];
            C::agree(&scalar, reply, &mut shared);
            Some(shared)
        };
        (point, Box::new(finish))
    }

    fn respond(&self, first: &[u8], rng: &mut StdRng) -> (Vec<u8>, Vec<u8>) {
        mirror(self, first, rng)
    }
}

/// A set from a file may fail often, so it gives no keys to compare.
impl Exchange for &RuntimeFrodo {
    fn start(&self, rng: &mut StdRng) -> (Vec<u8>, Finish<'_>) {
        let (secret, public) = self.generate(rng);
        let finish = move |reply: &[u8]| self.decapsulate(&secret, reply).ok().map(|_| Vec::new());
        (public, Box::new(finish))
    }

    fn respond(&self, first: &[u8], rng: &mut StdRng) -> (Vec<u8>, Vec<u8>) {
        (
            self.encapsulate(first, rng).expect("an honest key").0,
            Vec::new(),
        )
    }
}

/// [`Exchange::respond`] for Diffie-Hellman, where the responder does as the initiator does.
fn mirror(exchange: &dyn Exchange, first: &[u8], rng: &mut StdRng) -> (Vec<u8>, Vec<u8>) {
    let (reply, finish) = exchange.start(rng);
    (reply, finish(first).expect("an honest message"))
}
