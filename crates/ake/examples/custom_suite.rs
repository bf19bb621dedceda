//! Suites of one's own: FSXY and Peikert's protocol on ML-KEM-768 from the `ml-kem` crate.
//!
//! Another signature scheme comes in likewise, through `SignatureScheme`.

use latkex_ake::{
    ConfirmingSuite, Error, Fsxy, Identity, Initiator, KeyError, MlDsa65, Peikert, Responder,
    Suite, X25519Hybrid,
};
use latkex_core::hazmat::RawKem;
use latkex_core::{CcaKem, Kem, StaticKem};
use ml_kem::{Decapsulate, DecapsulationKey768, EncapsulationKey768, KeyExport, TryKeyInit};
use rand::{rand_core::UnwrapErr, rngs::SysRng};

const CHECKED: &str = "latkex checks lengths and public keys first";

/// A secret key is FIPS 203's seed.
enum MlKem768 {}

impl Kem for MlKem768 {
    const NAME: &str = "ML-KEM-768";
    const PUBLIC_KEY_SIZE: usize = 1184;
    const CIPHERTEXT_SIZE: usize = 1088;
    const SHARED_SECRET_SIZE: usize = 32;
}

fn expand(seed: &[u8]) -> DecapsulationKey768 {
    DecapsulationKey768::from_seed(seed.try_into().expect(CHECKED))
}

impl RawKem for MlKem768 {
    const SECRET_KEY_SIZE: usize = 64;
    const SEED_SIZE: usize = 64;
    const COINS_SIZE: usize = 32;
    type Prepared = ();

    fn raw_generate(seed: &[u8], public: &mut [u8], secret: &mut [u8]) {
        secret.copy_from_slice(seed);
        Self::raw_public_key(secret, public);
    }

    fn raw_prepare(_: &[u8]) {}

    fn raw_encapsulate(
        public: &[u8],
        _: Option<&()>,
        coins: &[u8],
        ciphertext: &mut [u8],
        shared: &mut [u8],
    ) {
        let key = EncapsulationKey768::new_from_slice(public).expect(CHECKED);
        let (sent, secret) = key.encapsulate_deterministic(coins.try_into().expect(CHECKED));
        ciphertext.copy_from_slice(&sent);
        shared.copy_from_slice(&secret);
    }

    fn raw_decapsulate(secret: &[u8], _: Option<&()>, ciphertext: &[u8], shared: &mut [u8]) {
        shared.copy_from_slice(&expand(secret).decapsulate(ciphertext.try_into().expect(CHECKED)));
    }

    fn check_public_key(public: &[u8]) -> Result<(), KeyError> {
        let refusal = KeyError::CoefficientOutOfRange {
            scheme: Self::NAME,
            item: "public key",
        };
        EncapsulationKey768::new_from_slice(public)
            .map(drop)
            .map_err(|_| refusal)
    }
}

// These two are claims about the KEM's security. Without them it fits the one-use slot only.
impl CcaKem for MlKem768 {
    fn raw_public_key(secret: &[u8], public: &mut [u8]) {
        public.copy_from_slice(&expand(secret).encapsulation_key().to_bytes());
    }
}

impl StaticKem for MlKem768 {}

enum Unsigned {}

impl Suite for Unsigned {
    const NAME: &str = "example.org FSXY-X25519-ML-KEM-768";
    type Protocol = Fsxy<X25519Hybrid<MlKem768>, X25519Hybrid<MlKem768>>;
}

enum Signed {}

impl Suite for Signed {
    const NAME: &str = "example.org Peikert-ML-KEM-768-ML-DSA-65";
    type Protocol = Peikert<MlDsa65, MlKem768>;
}

fn shake_hands<S: ConfirmingSuite>() -> Result<(), Error> {
    let rng = &mut UnwrapErr(SysRng);
    let (alice, bob) = (Identity::<S>::generate(rng), Identity::generate(rng));
    let (initiator, first) = Initiator::start(&alice, bob.public(), b"example", rng)?;
    let (responder, second) = Responder::respond(&bob, alice.public(), b"example", &first, rng)?;
    let (alices, third) = initiator.finish(&second)?;
    assert!(responder.finish(&third)?.key() == alices.key());

    let sizes = [first, second, third].map(|message| message.len());
    println!("{}: agreed, in messages of {sizes:?} bytes", S::NAME);
    Ok(())
}

fn main() -> Result<(), Error> {
    shake_hands::<Unsigned>()?;
    shake_hands::<Signed>()
}
