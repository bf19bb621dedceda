//! The groups and configurations, driven through rustls.

#![allow(
    deprecated,
    reason = "rustls deprecates the ring provider for its lack of ML-KEM"
)]

mod channel;
mod fallback;
mod flights;
mod groups;
mod hello;
mod malformed;
mod negotiation;
mod peers;
mod providers;
mod resumption;
mod secrets;
mod transport;
