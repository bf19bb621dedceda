//! Lattice key exchange for TLS 1.3 in [rustls], with any crypto provider. Take aws-lc-rs if you
//! can: with it, a peer that lacks your group can still get ML-KEM.
//!
//! Pick a group from [`groups`], or make one of any latkex KEM with [`Group::hybrid`]. Then start
//! your configuration from one of these:
//!
//! | function | a peer without the group |
//! |---|---|
//! | [`client::require`], [`server::require`] | is refused with an alert |
//! | [`client::prefer`], [`server::prefer`] | gets the provider's own groups |
//!
//! With the feature `tokio`, a preferring server's `Configs::listen` runs the handshakes for you, and
//! with `axum` its listener goes to `axum::serve`.
//!
//! ```
//! use latkex_tls::{client, groups::P384_FRODOKEM_976_AES, server};
//! # #[cfg(any())] // The tests build only ring.
//! use rustls::crypto::aws_lc_rs::default_provider;
//! # use rustls::crypto::ring::default_provider;
//! use rustls::{ClientConnection, StreamOwned};
//! # use std::io::{Read, Write};
//! # use std::net::{TcpListener, TcpStream};
//! # let made = rcgen::generate_simple_self_signed(["localhost".into()])?;
//! # let chain = vec![made.cert.der().clone()];
//! # let key = rustls::pki_types::PrivateKeyDer::from(made.signing_key);
//! # let mut roots = rustls::RootCertStore::empty();
//! # roots.add(chain[0].clone())?;
//! # let listener = TcpListener::bind("127.0.0.1:0")?;
//! # let address = listener.local_addr()?;
//!
//! let groups = [&P384_FRODOKEM_976_AES];
//!
//! let configs = server::prefer(default_provider(), &groups, |builder| {
//!     builder.with_no_client_auth().with_single_cert(chain.clone(), key.clone_key())
//! })?;
//! std::thread::spawn(move || {
//!     let (mut socket, _) = listener.accept()?;
//!     let connection = configs.accept(&mut socket)?;
//!     StreamOwned::new(connection, socket).write_all(b"hello")
//! });
//!
//! let config = client::require(default_provider(), &groups)?
//!     .with_root_certificates(roots)
//!     .with_no_client_auth();
//! let connection = ClientConnection::new(config.into(), "localhost".try_into()?)?;
//! let mut stream = StreamOwned::new(connection, TcpStream::connect(address)?);
//! let mut greeting = [0; 5];
//! stream.read_exact(&mut greeting)?;
//! assert!(P384_FRODOKEM_976_AES.was_negotiated(&stream.conn));
//! # assert_eq!(&greeting, b"hello");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The groups protect recorded traffic from a later quantum computer. Certificates, and so
//! authentication, stay classical.

#![forbid(unsafe_code)]

pub mod client;
mod curve;
mod error;
mod exchange;
mod group;
pub mod groups;
mod lattice;
mod provider;
pub mod server;

pub use curve::Curve;
pub use error::Error;
pub use group::Group;
