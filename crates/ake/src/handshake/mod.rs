//! The protocols, the two parties that run them, and what those hold.

pub mod answered;
pub mod coins;
pub mod confirmation;
pub mod error;
pub mod fingerprint;
pub mod framing;
pub mod fsxy;
pub mod identity;
pub mod initiator;
pub mod peers;
pub mod peikert;
pub mod prf;
pub mod protocol;
pub mod responder;
pub mod session;
pub mod signatures;
pub mod suite;
