//! KEMs that are made from others, or that come from another crate.

pub mod fo;
pub mod hybrid;
pub mod ml_kem;
mod p384;
mod x25519;
