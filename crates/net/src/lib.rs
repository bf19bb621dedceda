//! The latkex channel for a running service, on tokio. It speaks to every other latkex stream.
//!
//! A [`Listener`] holds a [`KeyRing`], asks a [`PeerStore`] who may connect, and bears strangers and
//! floods by default. A [`Connector`] is the other end. Both give a [`Stream`], whose [`Peer`] says
//! who is there. The module [`tunnel`] carries plain connections over them. Events go to `tracing`, and
//! figures named `latkex_*` to the recorder of the `metrics` crate, if you install one first.
//!
//! ```
//! use latkex_net::{Connector, FolderStore, KeyRing, Listener, PeerKey};
//! use tokio::io::{self, AsyncReadExt, AsyncWriteExt};
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> io::Result<()> {
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! # std::fs::create_dir("clients")?;
//! # for (secret, public) in [("server.key", "server.pub"), ("client.key", "clients/one.pub")] {
//! #     let identity = latkex_ake::Identity::<latkex_ake::suites::FsxyX25519NewHope1024>::generate(&mut rand::rng());
//! #     latkex_ake::keyfile::save(secret, &identity)?;
//! #     latkex_ake::keyfile::save(public, identity.public())?;
//! # }
//!
//! let (keys, clients) = (KeyRing::load("server.key")?, FolderStore::open(["clients"])?);
//! let mut listener = Listener::bind("127.0.0.1:0", keys, clients).await?;
//! let address = listener.local_addr();
//! tokio::spawn(async move {
//!     // The handshakes run in the background, and only authenticated peers arrive here.
//!     while let Some(mut stream) = listener.accept().await {
//!         tokio::spawn(async move {
//!             let greeting = format!("hello, {:.8}", stream.peer().fingerprint);
//!             stream.write_all(greeting.as_bytes()).await?;
//!             stream.shutdown().await
//!         });
//!     }
//! });
//!
//! let connector = Connector::new(KeyRing::load("client.key")?, [PeerKey::load("server.pub")?])?;
//! let mut greeting = String::new();
//! connector.connect(address).await?.read_to_string(&mut greeting).await?;
//! assert!(greeting.starts_with("hello, "));
//! # Ok(())
//! # }
//! ```
//!
//! # Features
//!
//! | feature | what it makes of these types |
//! |---|---|
//! | `axum` | A `Listener` goes to `axum::serve`, and a handler takes `ConnectInfo<Peer>`. |
//! | `hyper` | A `Connector` goes to hyper-util's pooled `Client`, for `http://` addresses. |
//! | `tonic` | A `Listener` goes to `serve_with_incoming`, and a request's extensions hold its [`Peer`]. A `Connector` goes to `connect_with_connector`. |
//!
//! The client's address is [`Peer::address`]. tonic's `remote_addr()` gives `None`, and axum has
//! `ConnectInfo<SocketAddr>` only for `listener.tap_io(|_| ())`, in place of `ConnectInfo<Peer>`.
//!
//! The examples `axum_server`, `hyper_client`, `tonic_server` and `tonic_client` show each.

#![forbid(unsafe_code)]

mod adapters;
#[doc(hidden)]
pub mod admission;
mod connector;
mod destination;
mod listener;
mod meters;
mod open_streams;
mod options;
mod peer;
mod port;
mod relay;
mod stores;
mod stream;
mod tcp;
mod trusted_server;
pub mod tunnel;
mod workers;

pub use admission::Counters;
pub use connector::Connector;
pub use latkex_ake::channel::Error as ChannelError;
pub use latkex_ake::keyfile::{self, KeyFile};
pub use latkex_ake::keys::{KeyRing, PeerKey};
pub use latkex_ake::{Fingerprint, Identity, PublicIdentity, suites};
pub use listener::{Control, Listener};
pub use open_streams::Revoker;
pub use options::Options;
pub use peer::Peer;
pub use stores::{FolderStore, MemoryStore, PeerStore, StoreError};
pub use stream::Stream;
pub use trusted_server::TrustedServer;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Nothing under these locks is left half changed by a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn invalid(message: String) -> std::io::Error {
    std::io::Error::new(std::io::ErrorKind::InvalidInput, message)
}
