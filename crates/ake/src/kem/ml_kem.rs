//! ML-KEM, from the `ml-kem` crate.

use latkex_core::hazmat::RawKem;
use latkex_core::secret::{SecretBuffer, equal};
use latkex_core::subtle::Choice;
use latkex_core::{CcaKem, Error, Kem, StaticKem};
use latkex_simd::WipedBox;
use latkex_simd::keccak::{Function, Lanes};
use ml_kem::{Decapsulate, DecapsulationKey1024, EncapsulationKey1024, KeyExport, TryKeyInit};

const CHECKED: &str = "the key types check every length and public key";

/// `ML-KEM-1024` of FIPS 203, from the `ml-kem` crate. A secret key is its 64-byte seed d ‖ z.
///
/// Core-SVP estimate: 253 bits classical, 230 quantum.
///
/// That crate keeps its matrices on the stack, so this KEM and its suites need a thread with 128 KiB.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MlKem1024;

/// A key as the crate computes with it.
pub enum Expanded {
    Public(WipedBox<EncapsulationKey1024>),
    Secret(WipedBox<DecapsulationKey1024>),
}

opaque_debug::implement!(Expanded);

#[inline(never)]
fn expand(seed: &[u8]) -> WipedBox<DecapsulationKey1024> {
    WipedBox::new(DecapsulationKey1024::from_seed(
        seed.try_into().expect(CHECKED),
    ))
}

#[inline(never)]
fn parse(public: &[u8]) -> Option<WipedBox<EncapsulationKey1024>> {
    EncapsulationKey1024::new_from_slice(public)
        .ok()
        .map(WipedBox::new)
}

impl MlKem1024 {
    /// FIPS 203's decapsulation key and public key, for a `seed` of the right length. The caller wipes the stack.
    pub(crate) fn long_forms(seed: &[u8]) -> (SecretBuffer, alloc::vec::Vec<u8>) {
        let key = expand(seed);
        #[expect(deprecated, reason = "OpenSSL's files hold it beside the seed")]
        let secret = ml_kem::ExpandedKeyEncoding::to_expanded_bytes(&*key);
        (
            SecretBuffer::copy_of(&secret),
            key.encapsulation_key().to_bytes().to_vec(),
        )
    }
}

impl Kem for MlKem1024 {
    const NAME: &str = "ML-KEM-1024";
    const PUBLIC_KEY_SIZE: usize = 1568;
    const CIPHERTEXT_SIZE: usize = 1568;
    const SHARED_SECRET_SIZE: usize = 32;
}

impl RawKem for MlKem1024 {
    const SECRET_KEY_SIZE: usize = 64;
    const SEED_SIZE: usize = 64;
    /// d, and then z.
    const SEED_DRAWS: usize = 2;
    const COINS_SIZE: usize = 32;
    const RECOGNISES_CIPHERTEXTS: bool = true;
    const IS_QUICK: bool = true;
    const STACK_DEPTH: usize = 92 << 10;
    type Prepared = Expanded;

    fn raw_generate(seed: &[u8], public: &mut [u8], secret: &mut [u8]) {
        secret.copy_from_slice(seed);
        Self::raw_public_key(secret, public);
    }

    async fn raw_generate_in(
        _: &Lanes,
        seed: &[u8],
        public: &mut [u8],
        secret: &mut [u8],
    ) -> Option<Expanded> {
        let key = expand(seed);
        secret.copy_from_slice(seed);
        public.copy_from_slice(&key.encapsulation_key().to_bytes());
        Some(Expanded::Secret(key))
    }

    fn raw_prepare(public: &[u8]) -> Expanded {
        Expanded::Public(parse(public).expect(CHECKED))
    }

    fn raw_expand_secret(secret: &[u8]) -> Option<Expanded> {
        Some(Expanded::Secret(expand(secret)))
    }

    fn raw_encapsulate(
        public: &[u8],
        prepared: Option<&Expanded>,
        coins: &[u8],
        ciphertext: &mut [u8],
        shared: &mut [u8],
    ) {
        let key = match prepared {
            Some(Expanded::Public(key)) => key,
            _ => &parse(public).expect(CHECKED),
        };
        let (sent, secret) = key.encapsulate_deterministic(coins.try_into().expect(CHECKED));
        ciphertext.copy_from_slice(&sent);
        shared.copy_from_slice(&secret);
    }

    fn raw_decapsulate(
        secret: &[u8],
        prepared: Option<&Expanded>,
        ciphertext: &[u8],
        shared: &mut [u8],
    ) {
        let key = match prepared {
            Some(Expanded::Secret(key)) => key,
            _ => &expand(secret),
        };
        shared.copy_from_slice(&key.decapsulate(ciphertext.try_into().expect(CHECKED)));
    }

    /// The crate keeps its verdict to itself, but a rejection gives J(z ‖ c) (FIPS 203, algorithm 18).
    fn raw_recognise(
        secret: &[u8],
        prepared: Option<&Expanded>,
        ciphertext: &[u8],
        shared: &mut [u8],
    ) -> Choice {
        Self::raw_decapsulate(secret, prepared, ciphertext, shared);
        let mut rejection = [0; 32];
        Function::Shake256.hash(&[&secret[32..], ciphertext], &mut rejection);
        !equal(shared, &rejection)
    }

    /// FIPS 203, section 7.2: each pair of 12-bit coefficients is below q. The crate would hash the key too.
    fn check_public_key(public: &[u8]) -> Result<(), Error> {
        let (pairs, _) = public[..Self::PUBLIC_KEY_SIZE - 32].as_chunks();
        let words = pairs
            .iter()
            .map(|&[a, b, c]| u32::from_le_bytes([a, b, c, 0]));
        let (scheme, item) = (Self::NAME, "public key");
        match words.map(|word| (word & 0xFFF).max(word >> 12)).max() {
            Some(3329..) => Err(Error::CoefficientOutOfRange { scheme, item }),
            _ => Ok(()),
        }
    }
}

impl CcaKem for MlKem1024 {
    fn raw_public_key(secret: &[u8], public: &mut [u8]) {
        public.copy_from_slice(&expand(secret).encapsulation_key().to_bytes());
    }
}

impl StaticKem for MlKem1024 {}

latkex_core::__impl_rustcrypto!(MlKem1024);
