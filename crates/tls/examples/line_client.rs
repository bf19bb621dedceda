//! A client on blocking rustls, for an echo server such as `botan tls_server`. It sends a line and
//! prints the reply. The server's certificate must be for `localhost`.
//!
//! Usage: `cargo run -p latkex-tls --example line_client ADDRESS GROUP CA_FILE LINE`
//!
//! In your own program take `rustls::crypto::aws_lc_rs::default_provider`, which has ML-KEM too.
//! `ring` is here because it builds sooner.

#![allow(
    deprecated,
    reason = "rustls deprecates the ring provider for its lack of ML-KEM"
)]

use std::env;
use std::io::{BufRead, Write};
use std::net::TcpStream;

use latkex_tls::{client, groups};
use rustls::crypto::ring::default_provider;
use rustls::pki_types::{CertificateDer, pem::PemObject};
use rustls::{ClientConnection, RootCertStore, StreamOwned};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [address, name, ca_file, line] = &arguments[..] else {
        return Err("usage: line_client ADDRESS GROUP CA_FILE LINE".into());
    };
    let group = groups::find(name).ok_or(format!("no group is named {name}"))?;

    let mut roots = RootCertStore::empty();
    roots.add(CertificateDer::from_pem_file(ca_file)?)?;
    let config = client::require(default_provider(), &[group])?
        .with_root_certificates(roots)
        .with_no_client_auth();
    let connection = ClientConnection::new(config.into(), "localhost".try_into()?)?;
    let socket = TcpStream::connect(address)?;
    socket.set_nodelay(true)?;
    let mut stream = StreamOwned::new(connection, socket);

    writeln!(stream, "{line}")?;
    let negotiated = stream.conn.negotiated_key_exchange_group();
    println!("negotiated {:?}", negotiated.ok_or("no key exchange")?);

    let mut reply = String::new();
    stream.read_line(&mut reply)?;
    print!("{reply}");

    stream.conn.send_close_notify();
    Ok(stream.flush()?)
}
