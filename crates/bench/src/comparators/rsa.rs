//! RSA-3072 key transport, by the `rsa` crate.

use std::sync::LazyLock;

use rand::{RngExt, SeedableRng, rngs::StdRng};
use rsa::traits::PublicKeyParts;
use rsa::{BoxedUint, Oaep, PrivateKey};
use sha2::Sha256;

use super::{Exchange, Finish, pi};

/// A key that **everyone knows**, as finding primes takes seconds. Its factors are the first
/// primes after ⌊2¹⁵³⁴·π⌋ and ⌊2¹⁵³⁴·(π + ½)⌋.
pub static KEY: LazyLock<PrivateKey> = LazyLock::new(|| {
    let pi = pi::leading_bits(1536);
    let half = BoxedUint::one_with_precision(1536).shl(1533);
    let p = pi.wrapping_add(half).wrapping_add(BoxedUint::from(698u32));
    let q = pi.wrapping_add(BoxedUint::from(584u32));
    PrivateKey::from_p_q(p, q, BoxedUint::from(65537u32)).expect("two primes")
});

/// The responder encrypts a key with OAEP and SHA-256. Both parties hold [`KEY`] in parsed form,
/// as after a certificate, so the first message counts only for its size.
#[derive(Debug)]
pub struct Rsa3072;

impl Exchange for Rsa3072 {
    fn start(&self, rng: &mut StdRng) -> (Vec<u8>, Finish<'_>) {
        let mut blinding = StdRng::from_rng(rng);
        let finish = move |reply: &[u8]| {
            KEY.decrypt_blinded(&mut blinding, Oaep::<Sha256>::new(), reply)
                .ok()
        };
        (KEY.n_bytes().into(), Box::new(finish))
    }

    fn respond(&self, _: &[u8], rng: &mut StdRng) -> (Vec<u8>, Vec<u8>) {
        let key: [u8; 32] = rng.random();
        let reply = KEY
            .as_public_key()
            .encrypt(rng, Oaep::<Sha256>::new(), &key);
        (reply.expect("a short message"), key.into())
    }
}
