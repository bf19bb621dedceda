//! Post-quantum lattice key exchange. This crate holds nothing of its own: it is the one dependency
//! that leads to all the others.
//!
//! | What do you want to do? | Start at | Feature |
//! |---|---|---|
//! | Serve known clients, with key rotation and limits | `net::Listener`, and `net::Peer` for who is there | `net`, or `axum` or `tonic` |
//! | Call such a service | `net::Connector` | `net`, or `hyper` or `tonic` |
//! | Call it from reqwest, or from anything else that opens its own sockets | `net::tunnel::Forwarder` | `net` |
//! | Encrypt one connection between two parties who know each other | `channel::blocking` or `channel::tokio` | `std`, `tokio` |
//! | Authenticate and agree on a key, over your own transport | [`Initiator`] and [`Responder`] | |
//! | Use FrodoKEM in HTTPS, or in any rustls connection | `tls::client` and `tls::server` | `tls`, and `axum` for its listener |
//! | Send a secret to a public key | [`SecretKey`], of [`MlKem1024`] or of a set from [`frodo`] or [`newhope`] | |
//! | Sign | [`ml_dsa::SigningKey`] | |
//! | Read or write a key, in a file or as text | [`keyfile`] | |
//! | Choose a suite | [`suites`] | |
//! | Estimate a parameter set's security | `estimate::Scheme` and `estimate::Lwe` | `estimate` |
//! | Build a scheme of your own | [`parts`] | |
//!
//! The smallest use is one FrodoKEM call, which builds neither tokio nor rustls:
//!
//! ```
//! use latkex::{SecretKey, SysRng, UnwrapErr, frodo::FrodoKem976Aes};
//!
//! let rng = &mut UnwrapErr(SysRng);
//! let secret = SecretKey::<FrodoKem976Aes>::generate(rng);
//! let (ciphertext, sent) = secret.public_key().encapsulate(rng);
//! assert_eq!(secret.decapsulate(&ciphertext)?, sent);
//! # Ok::<(), latkex::KeyError>(())
//! ```
//!
//! A service can take its key from the environment:
//!
//! ```no_run
//! use latkex::net::{KeyFile, KeyRing};
//!
//! let pem = std::env::var("SERVER_KEY").expect("SERVER_KEY holds an identity");
//! let keys = KeyRing::from_file(&KeyFile::parse(pem.as_bytes())?)?;
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! # Randomness
//!
//! Give every call the operating system's generator, `UnwrapErr(SysRng)`. One in user space keeps the
//! key to its recent output in memory, and repeats itself after a `fork`.
//!
//! # Other features
//!
//! | feature | adds |
//! |---|---|
//! | `std`, on by default | `SysRng`, key files on disk, and the blocking channel. Without it the crate needs only an allocator |
//! | `avx2`, `avx512` and `neon`, on by default | the vector backends, of which the fastest is chosen at run time |
//! | `serde` | serialising public keys and fingerprints, and secrets through `keyfile::Exposed` |
//! | `bliss` | BLISS and its suites, which are estimated at only 79 to 88 bits |
//! | `research` | the modules named `research`: the papers' other sets, for study |
//!
//! The code has had no outside audit, and only a release build is constant-time.

#![no_std]
#![forbid(unsafe_code)]

#[cfg(all(feature = "std", not(target_os = "unknown")))]
pub use getrandom::SysRng;
#[doc(inline)]
pub use latkex_ake::*;
#[cfg(feature = "bliss")]
#[doc(inline)]
pub use latkex_bliss as bliss;
#[doc(inline)]
pub use latkex_core as parts;
pub use latkex_core::rand_core::{self, UnwrapErr};
#[doc(inline)]
pub use latkex_core::{Backend, CcaKem, EphemeralSecret, Kem, SharedSecret, StaticKem};
#[cfg(feature = "estimate")]
#[doc(inline)]
pub use latkex_estimate as estimate;
#[doc(inline)]
pub use latkex_lwe_frodo as frodo;
#[doc(inline)]
pub use latkex_ml_dsa as ml_dsa;
#[cfg(feature = "net")]
#[doc(inline)]
pub use latkex_net as net;
#[doc(inline)]
pub use latkex_ring_lwe as newhope;
#[cfg(feature = "tls")]
#[doc(inline)]
pub use latkex_tls as tls;

/// The examples in the manual are tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
    struct Readme;
    #[doc = include_str!("../../../docs/services.md")]
    struct Services;
    #[doc = include_str!("../../../docs/estimates.md")]
    struct Estimates;
    #[doc = include_str!("../../../docs/own-set.md")]
    struct OwnSet;
    #[doc = include_str!("../../../docs/research.md")]
    struct Research;
}
