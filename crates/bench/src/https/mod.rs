//! The Frodo paper's HTTPS experiment: a hyper and rustls server on loopback, and clients that make
//! a full TLS 1.3 handshake for each page.

mod client;
mod server;
mod suites;
mod x25519_ml_kem;

pub use client::{Load, Outcome, drive};
pub use server::Server;
pub use suites::{Certificate, Configs, KeyExchange, key_exchanges};

/// The paper's pages, in bytes.
pub const PAGES: [usize; 4] = [1, 1 << 10, 10 << 10, 100 << 10];

/// Every page is the start of this.
static CONTENT: [u8; PAGES[3]] = [b'x'; _];

fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
}
