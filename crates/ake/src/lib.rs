//! Two parties who know each other's public identities authenticate each other and agree on a key.
//! The handshake does no I/O: each step takes a message and gives the next.
//!
//! ```
//! use latkex_ake::{Identity, Initiator, Responder, suites::FsxyX25519FrodoKem976Aes};
//! use rand::{rand_core::UnwrapErr, rngs::SysRng};
//!
//! let mut rng = UnwrapErr(SysRng);
//! let alice = Identity::<FsxyX25519FrodoKem976Aes>::generate(&mut rng);
//! let bob = Identity::generate(&mut rng);
//!
//! let (initiator, first) = Initiator::start(&alice, bob.public(), b"my service", &mut rng)?;
//! let (responder, second) =
//!     Responder::respond(&bob, alice.public(), b"my service", &first, &mut rng)?;
//! let (alices, third) = initiator.finish(&second)?;
//! let bobs = responder.finish(&third)?;
//!
//! assert_eq!(alices.key(), bobs.key());
//! assert_eq!(bobs.peer(), alice.public().fingerprint());
//! # Ok::<(), latkex_ake::Error>(())
//! ```
//!
//! Every one of the [`suites`] has these steps, and [`Suite`] shows how to make another. A step
//! consumes its state, whether it succeeds or fails:
//!
//! ```compile_fail,E0382
//! # use latkex_ake::{Initiator, suites::*};
//! fn retry(initiator: Initiator<FsxyX25519NewHope1024>, forged: &[u8], real: &[u8]) {
//!     let _ = initiator.finish(forged);
//!     let _ = initiator.finish(real);
//! }
//! ```
//!
//! # Randomness
//!
//! Give the handshake the operating system's generator, `UnwrapErr(SysRng)`. It draws only 32 bytes.
//! A user-space generator such as `rand::rng()` keeps the key to its recent output in memory, which
//! undoes forward secrecy, and repeats itself after a `fork`, which lets a handshake be replayed
//! and so gives two sessions the same keys. Any generator may repeat itself after a snapshot.
//!
//! # Features
//!
//! | feature | adds |
//! |---|---|
//! | `bliss` | the suites that sign with BLISS, which is estimated at only 79 to 88 bits |
//! | `research` | the module `research`: the papers' suites, for study |
//! | `serde` | serialising public keys, public identities and fingerprints, and secrets through `keyfile::Exposed` |
//! | `std`, on by default | the [`channel`]'s state machines and blocking stream, the module `keys`, and [`keyfile`]s on disk |
//! | `tokio` | the [`channel`]'s asynchronous stream |

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[doc(hidden)]
pub mod catalogue;
pub mod channel;
#[cfg(with_graviola)]
mod graviola_support;
mod handshake;
mod kem;
pub mod keyfile;
#[cfg(feature = "std")]
pub mod keys;
#[cfg(feature = "research")]
pub mod research;
pub mod suites;

pub use handshake::error::Error;
pub use handshake::fingerprint::{Fingerprint, InvalidFingerprint};
pub use handshake::fsxy::Fsxy;
pub use handshake::identity::{Identity, PublicIdentity};
pub use handshake::initiator::Initiator;
pub use handshake::peers::Peers;
pub use handshake::peikert::Peikert;
pub use handshake::responder::Responder;
pub use handshake::session::Session;
pub use handshake::signatures::{MlDsa65, SignatureScheme};
pub use handshake::suite::{ConfirmingSuite, Suite};
pub use kem::fo::{FujisakiOkamoto, RarelyFails};
pub use kem::hybrid::{P384Hybrid, X25519Hybrid};
pub use kem::ml_kem::MlKem1024;
pub use latkex_core::{Error as KeyError, PublicKey, SecretKey};
