//! How often the two parties end up with different keys.

pub(crate) mod bitwise;
pub(crate) mod encryption;
mod frodo;
mod law;
mod newhope;

pub use frodo::FrodoExchange;
pub use newhope::{NewHopeBound, NewHopeExchange};
