//! The generator of NIST's known-answer tests: AES-256 CTR_DRBG with no derivation function.

use std::convert::Infallible;

use aes::Aes256Enc;
use aes::cipher::{BlockCipherEncrypt, KeyInit};
use rand::rand_core::utils::next_word_via_fill;
use rand::{TryCryptoRng, TryRng};

pub type Entropy = [u8; 48];

pub struct Drbg {
    cipher: Aes256Enc,
    counter: u128,
}

impl Drbg {
    pub fn new(entropy: &Entropy) -> Self {
        let mut drbg = Self {
            cipher: Aes256Enc::new(&[0; 32].into()),
            counter: 0,
        };
        drbg.update(entropy);
        drbg
    }

    fn write_blocks(&mut self, bytes: &mut [u8]) {
        for chunk in bytes.chunks_mut(16) {
            self.counter = self.counter.wrapping_add(1);
            let mut block = self.counter.to_be_bytes().into();
            self.cipher.encrypt_block(&mut block);
            chunk.copy_from_slice(&block[..chunk.len()]);
        }
    }

    fn update(&mut self, input: &Entropy) {
        let mut state = [0; 48];
        self.write_blocks(&mut state);
        let key: [u8; 32] = std::array::from_fn(|i| state[i] ^ input[i]);
        self.cipher = Aes256Enc::new(&key.into());
        self.counter = u128::from_be_bytes(std::array::from_fn(|i| state[32 + i] ^ input[32 + i]));
    }
}

impl TryCryptoRng for Drbg {}

impl TryRng for Drbg {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.write_blocks(bytes);
        self.update(&[0; 48]);
        Ok(())
    }
}
