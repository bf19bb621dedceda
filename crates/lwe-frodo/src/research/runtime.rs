//! A set that is known only at run time, on bytes. It is for `latkex --set`, and may change in any release.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;

use latkex_core::Error;
use latkex_core::hazmat::{RawKem, check_length};
use latkex_core::parameters::Parameters;
use latkex_core::rand_core::CryptoRng;
use latkex_core::secret::{SecretBuffer, wipe_stack_after};
use latkex_simd::taint::declassify;

use super::{FrodoParameters, Generator};
use crate::exchange::params::Exchange;
use crate::exchange::sets::derive_seed_a;
use crate::exchange::{NOISE_SEED_SIZE, key_streams};
use crate::generate::SEED_A_SIZE;
use crate::params::Params;

const STACK_DEPTH: usize = <crate::FrodoKem976Aes as RawKem>::STACK_DEPTH;

/// The 2016 exchange or FrodoKEM. Its tables, under 2 KB, are never freed.
#[doc(hidden)]
#[derive(Debug)]
pub struct RuntimeFrodo {
    name: &'static str,
    description: Parameters,
    sizes: Sizes,
    construction: Construction,
}

#[derive(Debug)]
enum Construction {
    Exchange(&'static Exchange),
    Kem(Params),
}

#[derive(Debug)]
struct Sizes {
    seed: usize,
    coins: usize,
    public: usize,
    secret: usize,
    reply: usize,
    key: usize,
}

impl RuntimeFrodo {
    /// The 2016 exchange.
    pub fn new(name: &'static str, parameters: &FrodoParameters) -> Result<Self, &'static str> {
        parameters.check()?;
        let exchange = leak(Exchange::new(
            leak(parameters.level()),
            parameters.n_bar,
            parameters.m_bar,
            0,
        ));
        Ok(Self {
            name,
            description: exchange.describe(),
            sizes: Sizes {
                seed: NOISE_SEED_SIZE + SEED_A_SIZE,
                coins: NOISE_SEED_SIZE,
                public: exchange.public_key_size(),
                secret: exchange.secret_key_size(),
                reply: exchange.reply_size(),
                key: exchange.key_size(),
            },
            construction: Construction::Exchange(exchange),
        })
    }

    pub fn frodokem(
        name: &'static str,
        parameters: &FrodoParameters,
        generator: Generator,
    ) -> Result<Self, &'static str> {
        parameters.check_for_frodokem()?;
        let level = leak(parameters.kem_level(leak(parameters.level())));
        let params = Params {
            level,
            generator,
            salted: true,
        };
        Ok(Self {
            name,
            description: level.describe(parameters.variance),
            sizes: Sizes {
                seed: params.seed_size(),
                coins: params.coins_size(),
                public: level.public_key_size(),
                secret: level.secret_key_size(),
                reply: params.ciphertext_size(),
                key: level.secret_size(),
            },
            construction: Construction::Kem(params),
        })
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn describe(&self) -> Parameters {
        self.description
    }

    pub fn is_frodokem(&self) -> bool {
        matches!(self.construction, Construction::Kem(_))
    }

    /// The secret key and the public one.
    pub fn generate(&self, rng: &mut dyn CryptoRng) -> (SecretBuffer, Vec<u8>) {
        let seed = draw(rng, self.sizes.seed);
        let (mut secret, mut public) = (
            SecretBuffer::zeroed(self.sizes.secret),
            vec![0; self.sizes.public],
        );
        wipe_stack_after(STACK_DEPTH, || match &self.construction {
            Construction::Exchange(exchange) => {
                let (noise_seed, drawn) = seed.split_at(NOISE_SEED_SIZE);
                derive_seed_a(drawn, &mut public[..SEED_A_SIZE]);
                exchange.start(None, &mut key_streams(noise_seed), &mut public, &mut secret);
            }
            Construction::Kem(params) => params.generate_alone(&seed, &mut public, &mut secret),
        });
        // A public key is there to be published.
        declassify(&public[..]);
        (secret, public)
    }

    /// The reply and the shared secret.
    pub fn encapsulate(
        &self,
        public: &[u8],
        rng: &mut dyn CryptoRng,
    ) -> Result<(Vec<u8>, SecretBuffer), Error> {
        check_length(self.name, "public key", self.sizes.public, public)?;
        let coins = draw(rng, self.sizes.coins);
        let (mut reply, mut key) = (
            vec![0; self.sizes.reply],
            SecretBuffer::zeroed(self.sizes.key),
        );
        wipe_stack_after(STACK_DEPTH, || match &self.construction {
            Construction::Exchange(exchange) => {
                exchange.respond(public, None, &mut key_streams(&coins), &mut reply, &mut key)
            }
            Construction::Kem(params) => {
                params.encapsulate_alone(public, None, &coins, &mut reply, &mut key)
            }
        });
        // The reply is sent.
        declassify(&reply[..]);
        Ok((reply, key))
    }

    /// `secret` is from [`generate`](Self::generate). That of a 2016 exchange must be used for one reply only.
    pub fn decapsulate(&self, secret: &SecretBuffer, reply: &[u8]) -> Result<SecretBuffer, Error> {
        check_length(self.name, "secret key", self.sizes.secret, secret)?;
        check_length(self.name, "ciphertext", self.sizes.reply, reply)?;
        let mut key = SecretBuffer::zeroed(self.sizes.key);
        wipe_stack_after(STACK_DEPTH, || match &self.construction {
            Construction::Exchange(exchange) => exchange.finish(secret, reply, &mut key),
            Construction::Kem(params) => {
                _ = params.decapsulate_alone(secret, None, reply, &mut key)
            }
        });
        Ok(key)
    }
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(value.into())
}

fn draw(rng: &mut dyn CryptoRng, size: usize) -> SecretBuffer {
    let mut bytes = SecretBuffer::zeroed(size);
    rng.fill_bytes(&mut bytes);
    bytes
}
