//! How secure a lattice scheme is, and how often it fails.
//!
//! ```
//! use latkex_estimate::{Convention, Lwe, Scheme};
//!
//! // A scheme of latkex, from the constants that its code runs on.
//! let frodo = Scheme::named("frodo-recommended")?;
//! assert_eq!((frodo.security().classical, frodo.security().quantum), (142, 129));
//! assert_eq!(frodo.log2_failure().map(f64::ceil), Some(-40.0));
//!
//! // Any other: the dimension, the modulus, and the noise's standard deviation.
//! let estimate = Lwe::new(1024, 12289.0, 8f64.sqrt())?.estimate(Convention::NewHopeUsenix);
//! assert_eq!(estimate.primal.map(|attack| attack.block_size), Some(967));
//! assert!(estimate.warnings.is_empty());
//! # Ok::<(), latkex_estimate::Error>(())
//! ```
//!
//! Core-SVP prices an attack as a single shortest-vector search in the dimension of its BKZ blocks.
//! Real attacks cost more than that, so the figure should be on the low side, but nothing proves
//! it, and it knows only the primal and the dual attack. Heed the [`Warning`]s.
//!
//! | for | use |
//! |---|---|
//! | primal and dual attacks | [`Lwe`], under a paper's [`Convention`] |
//! | all that is known of a set or suite | [`Scheme`] |
//! | Rényi divergence, and the security that it leaves | [`Distribution`] |
//! | failure rates | [`FrodoExchange`], [`NewHopeExchange`] |
//! | searching for noise tables, Frodo sets and moduli | [`design`] |
//! | other families' key lengths | [`borges`] |
//!
//! Nothing here is constant-time or meant for secrets. Depending on this crate turns on the scheme
//! crates' features `research` and `bliss`.

#![forbid(unsafe_code)]

mod bliss;
pub mod borges;
mod convention;
pub mod design;
mod distribution;
mod error;
mod failure;
mod lwe;
mod scheme;
#[cfg(feature = "set-file")]
mod set_file;
mod warning;

pub use bliss::BlissAttacks;
pub use convention::Convention;
pub use distribution::Distribution;
pub use error::Error;
pub use failure::{FrodoExchange, NewHopeBound, NewHopeExchange};
pub use lwe::{Attack, Estimate, Lwe};
pub use scheme::{Scheme, Security};
#[cfg(feature = "set-file")]
pub use set_file::SetFile;
pub use warning::Warning;
