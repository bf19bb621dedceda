//! An HTTPS client that insists on a Frodo group. Start `https_server` first.
//!
//! Usage: `cargo run -p latkex-tls --example https_client [ADDRESS [GROUP]]`

#![allow(
    deprecated,
    reason = "rustls deprecates the ring provider for its lack of ML-KEM"
)]

use std::env;
use std::sync::Arc;

use http_body_util::BodyExt;
use hyper::Request;
use hyper::client::conn::http1;
use hyper_util::rt::TokioIo;
use latkex_tls::{client, groups};
use rustls::RootCertStore;
use rustls::crypto::ring::default_provider;
use rustls::pki_types::{CertificateDer, pem::PemObject};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let address = env::args().nth(1).unwrap_or("127.0.0.1:4433".into());
    let group = match env::args().nth(2) {
        Some(name) => groups::find(&name).ok_or(format!("no group is named {name}"))?,
        None => &groups::P384_EFRODOKEM_976_AES,
    };
    let socket = TcpStream::connect(&address)
        .await
        .map_err(|error| format!("is https_server running on {address}? {error}"))?;
    socket.set_nodelay(true)?;

    let mut roots = RootCertStore::empty();
    let path = env::current_exe()?.with_file_name("localhost.pem");
    roots.add(CertificateDer::from_pem_file(path)?)?;

    let config = client::require(default_provider(), &[group])?
        .with_root_certificates(roots)
        .with_no_client_auth();
    let connector = TlsConnector::from(Arc::new(config));
    let stream = connector.connect("localhost".try_into()?, socket).await?;

    let negotiated = stream.get_ref().1.negotiated_key_exchange_group();
    println!("negotiated {:?}", negotiated.ok_or("no key exchange")?);

    let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
    let connection = tokio::spawn(connection);
    let request = Request::get("/").header("host", "localhost");
    let response = sender.send_request(request.body(String::new())?).await?;
    println!("{}", response.status());
    let body = response.collect().await?.to_bytes();
    print!("{}", String::from_utf8_lossy(&body));

    drop(sender);
    Ok(connection.await??)
}
