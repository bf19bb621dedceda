//! KEMs that are made from others, or that come from another crate.

pub mod fo;
pub mod hybrid;
pub mod ml_kem;
pub(crate) mod p384;
pub(crate) mod x25519;
