//! The handshake of Fujioka, Suzuki, Xagawa and Yoneyama, with key confirmation both ways.
//!
//! Each side encapsulates to the other's static key, and the responder also to a one-use key of
//! the initiator's. The session key needs all three secrets, so it is authenticated both ways and
//! stays safe if both static keys leak later. Identities are not hidden.
//!
//! | step | takes | gives |
//! |---|---|---|
//! | [`Initiator::start`] | | message 1 |
//! | [`Responder::respond`] | message 1 | message 2 |
//! | [`Initiator::finish`] | message 2 | the [`Session`](crate::Session), and message 3 |
//! | [`Responder::finish`] | message 3 | the session |
//!
//! A step consumes its state, whether it succeeds or fails:
//!
//! ```compile_fail,E0382
//! # use latkex_ake::fsxy::*;
//! fn retry(initiator: Initiator<X25519NewHope1024>, forged: &[u8], real: &[u8]) {
//!     let _ = initiator.finish(forged);
//!     let _ = initiator.finish(real);
//! }
//! ```
//!
//! # Randomness
//!
//! Give the handshake the operating system's generator, `UnwrapErr(SysRng)`. It draws only 32 bytes.
//! A user-space generator such as `rand::rng()` keeps the key to its recent output in memory, which
//! undoes forward secrecy, and repeats itself after a `fork`, which lets a handshake be replayed.

mod identity;
mod initiator;
mod messages;
mod responder;
mod schedule;
mod suite;

pub use identity::{Identity, PublicIdentity};
pub use initiator::Initiator;
pub use messages::message_sizes;
pub use responder::Responder;
pub use suite::{Suite, X25519FrodoKem976Aes, X25519NewHope1024};
