//! liboqs, compiled for this processor. It draws on the system's generator.

use oqs::kem::Kem;
use rand::rngs::StdRng;

use super::{Exchange, Finish};

impl Exchange for Kem {
    fn start(&self, _: &mut StdRng) -> (Vec<u8>, Finish<'_>) {
        let (public, secret) = self.keypair().expect("the system's generator");
        let finish = move |reply: &[u8]| {
            let reply = self.ciphertext_from_bytes(reply)?;
            Some(self.decapsulate(&secret, reply).ok()?.into_vec())
        };
        (public.into_vec(), Box::new(finish))
    }

    fn respond(&self, first: &[u8], _: &mut StdRng) -> (Vec<u8>, Vec<u8>) {
        let public = self.public_key_from_bytes(first).expect("an honest key");
        let (reply, key) = self.encapsulate(public).expect("an honest key");
        (reply.into_vec(), key.into_vec())
    }
}
