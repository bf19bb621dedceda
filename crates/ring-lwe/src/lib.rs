//! Key exchange from ring learning with errors: the three generations of NewHope, which do not
//! interoperate. None is a standard, and none authenticates the peer: for that, use `latkex-ake`.
//!
//! ```
//! use latkex_ring_lwe::{EphemeralSecret, NewHopeUsenix, PublicKey};
//! use rand::{rand_core::UnwrapErr, rngs::SysRng};
//!
//! let mut rng = UnwrapErr(SysRng);
//! let (alice, first) = EphemeralSecret::<NewHopeUsenix>::generate(&mut rng);
//!
//! let received = PublicKey::<NewHopeUsenix>::from_bytes(first.as_bytes())?;
//! let (reply, bobs_key) = received.encapsulate(&mut rng);
//!
//! assert_eq!(alice.decapsulate(&reply)?, bobs_key);
//! # Ok::<(), latkex_ring_lwe::Error>(())
//! ```
//!
//! The feature `research` adds the module of that name, for study: JarJar, the earlier exchanges
//! (BCNS, DXL, LPR and Singh's), and four Gaussian samplers.
//!
//! # Keys are used once
//!
//! Except in the two CCA sets, a peer who may send several replies to one secret learns it. So
//! decapsulation consumes the secret:
//!
//! ```compile_fail,E0382
//! # use latkex_ring_lwe::*;
//! # let rng = &mut rand::rng();
//! let (secret, public) = EphemeralSecret::<NewHope1024Cpa>::generate(rng);
//! let (reply, _) = public.encapsulate(rng);
//! let _ = secret.decapsulate(&reply);
//! let _ = secret.decapsulate(&reply);
//! ```
//!
//! It cannot be cloned:
//!
//! ```compile_fail,E0599
//! # use latkex_ring_lwe::*;
//! # let rng = &mut rand::rng();
//! let (secret, _) = EphemeralSecret::<NewHope1024Cpa>::generate(rng);
//! let _ = secret.clone();
//! ```
//!
//! A reusable key needs a CCA set:
//!
//! ```
//! # use latkex_ring_lwe::*;
//! let _: Option<SecretKey<NewHope1024Cca>> = None;
//! ```
//!
//! ```compile_fail,E0277
//! # use latkex_ring_lwe::*;
//! let _: Option<SecretKey<NewHope1024Cpa>> = None;
//! ```

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod newhope;
#[cfg(feature = "research")]
pub mod research;

pub use latkex_core::{EphemeralSecret, Error, Kem, PublicKey, SecretKey, SharedSecret};
pub use newhope::cached::{CachedA, CachesA};
pub use newhope::sets::*;
