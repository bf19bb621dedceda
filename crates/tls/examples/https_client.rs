//! A reqwest client that prefers a Frodo group. Start `https_server` first.
//!
//! Usage: `cargo run -p latkex-tls --example https_client [ADDRESS [GROUP]]`
//!
//! In your own program take `rustls::crypto::aws_lc_rs::default_provider`, which has ML-KEM too.
//! `ring` is here because it builds sooner.

#![allow(
    deprecated,
    reason = "rustls deprecates the ring provider for its lack of ML-KEM"
)]

use std::env;
use std::net::SocketAddr;

use latkex_tls::{client, groups};
use rustls::RootCertStore;
use rustls::crypto::ring::default_provider;
use rustls::pki_types::{CertificateDer, pem::PemObject};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let address = env::args().nth(1).unwrap_or("127.0.0.1:4433".into());
    let address: SocketAddr = address.parse()?;
    let group = match env::args().nth(2) {
        Some(name) => groups::find(&name).ok_or(format!("no group is named {name}"))?,
        None => &groups::P384_FRODOKEM_976_AES,
    };

    let mut roots = RootCertStore::empty();
    let path = env::current_exe()?.with_file_name("localhost.pem");
    roots.add(CertificateDer::from_pem_file(path)?)?;

    let config = client::prefer(default_provider(), &[group], |builder| {
        Ok(builder.with_root_certificates(roots).with_no_client_auth())
    })?;
    let client = reqwest::Client::builder().tls_backend_preconfigured(config);

    // The certificate is for `localhost`, which no proxy should be asked for.
    let client = client.no_proxy().resolve("localhost", address).build()?;
    let response = client
        .get(format!("https://localhost:{}", address.port()))
        .send()
        .await?;
    println!("{}", response.status());
    print!("{}", response.text().await?);
    Ok(())
}
