//! An encrypted, authenticated byte stream between two parties who know each other's identities.
//!
//! | module | for | feature |
//! |---|---|---|
//! | `blocking` | threads: `Read` and `Write` over TCP or a Unix socket | `std` |
//! | `tokio` | tasks: `AsyncRead` and `AsyncWrite` over any transport | `tokio` |
//! | `opening`, `session` | your own I/O: the state machines that every stream drives | `std` |
//! | [`records`] | your own I/O, after your own handshake | |
//!
//! The two streams speak the same protocol, and keep the same promises:
//!
//! - `connect` and `accept` succeed only once the peer is authenticated, and `connect` only once the
//!   peer has accepted us. Both give up after ten seconds in all.
//! - A read gives 0 only after the peer has closed its direction. A connection that ends in any
//!   other way, as when the peer drops its stream, is [`Error::Cut`].
//! - `finish` succeeds only once the peer has taken all our data off the connection and ended it.
//! - After a cut or one bad record, every read and write fails.
//! - A call that times out, would block or is cancelled loses and repeats nothing. TCP's own
//!   timeout is different: it means that the connection is dead. So does a socket's timeout on
//!   Windows, which does not promise that the socket survives one.
//!
//! The sizes and times of writes are not hidden.

#[cfg(all(feature = "std", not(target_os = "unknown")))]
pub mod blocking;
mod error;
#[cfg(feature = "std")]
pub mod opening;
#[cfg(all(feature = "std", not(target_os = "unknown")))]
mod options;
pub mod records;
#[cfg(feature = "std")]
pub mod session;
#[cfg(all(feature = "tokio", not(target_os = "unknown")))]
pub mod tokio;

pub use error::Error;
#[cfg(all(feature = "std", not(target_os = "unknown")))]
pub use options::Options;

/// The channel's derivations are the same in every suite: the session's keys already bind that.
const PRF: crate::handshake::prf::Prf = crate::handshake::prf::Prf("channel");
