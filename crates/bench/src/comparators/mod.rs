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

use latkex_core::{EphemeralSecret, Kem, PublicKey};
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

/// [`Exchange::respond`] for Diffie-Hellman, where the responder does as the initiator does.
fn mirror(exchange: &dyn Exchange, first: &[u8], rng: &mut StdRng) -> (Vec<u8>, Vec<u8>) {
    let (reply, finish) = exchange.start(rng);
    (reply, finish(first).expect("an honest message"))
}
