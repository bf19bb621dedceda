//! Two parties who know each other's public identities authenticate each other and agree on a key.
//! The handshake is in [`fsxy`]. It does no I/O: each step takes a message and gives the next.
//!
//! ```
//! use latkex_ake::fsxy::{Identity, Initiator, Responder, X25519FrodoKem976Aes};
//! use rand::{rand_core::UnwrapErr, rngs::SysRng};
//!
//! let mut rng = UnwrapErr(SysRng);
//! let alice = Identity::<X25519FrodoKem976Aes>::generate(&mut rng);
//! let bob = Identity::generate(&mut rng);
//! let known = |id: &_| (id == alice.public().fingerprint()).then(|| alice.public().clone());
//!
//! let (initiator, first) = Initiator::start(&alice, bob.public(), b"my service", &mut rng)?;
//! let (responder, second) = Responder::respond(&bob, known, b"my service", &first, &mut rng)?;
//! let (alices, third) = initiator.finish(&second)?;
//! let bobs = responder.finish(&third)?;
//!
//! assert_eq!(alices.key(), bobs.key());
//! assert_eq!(bobs.peer(), alice.public().fingerprint());
//! # Ok::<(), latkex_ake::Error>(())
//! ```

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod error;
mod fingerprint;
pub mod fsxy;
mod hybrid;
mod prf;
mod session;

pub use error::Error;
pub use fingerprint::Fingerprint;
pub use hybrid::X25519Hybrid;
pub use latkex_core::{PublicKey, SecretKey};
pub use session::Session;

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
