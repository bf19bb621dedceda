//! A quinn server and client that both require a Frodo group, on loopback.
//!
//! In your own program take `rustls::crypto::aws_lc_rs::default_provider`, which has ML-KEM too.
//! `ring` is here because it builds sooner.

#![allow(
    deprecated,
    reason = "rustls deprecates the ring provider for its lack of ML-KEM"
)]

use std::error::Error;
use std::sync::Arc;

use latkex_tls::{client, groups::P384_FRODOKEM_976_AES, server};
use quinn::crypto::rustls::{QuicClientConfig, QuicServerConfig};
use quinn::{ClientConfig, Endpoint, ServerConfig, TransportConfig};
use rustls::crypto::ring::default_provider;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let groups = [&P384_FRODOKEM_976_AES];
    let made = rcgen::generate_simple_self_signed(["localhost".into()])?;
    let mut roots = rustls::RootCertStore::empty();
    roots.add(made.cert.der().clone())?;
    // By default quinn holds 16 KiB of a hello that arrives out of order.
    let mut transport = TransportConfig::default();
    transport.crypto_buffer_size(64 << 10);
    let transport = Arc::new(transport);

    let tls = server::require(default_provider(), &groups)?
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.into()], made.signing_key.into())?;
    let mut config = ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(tls)?));
    config.transport_config(transport.clone());
    let server = Endpoint::server(config, "127.0.0.1:0".parse()?)?;

    let tls = client::require(default_provider(), &groups)?
        .with_root_certificates(roots)
        .with_no_client_auth();
    let mut config = ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls)?));
    config.transport_config(transport);
    let client = Endpoint::client("127.0.0.1:0".parse()?)?;

    let connecting = client.connect_with(config, server.local_addr()?, "localhost")?;
    let incoming = server.accept().await.ok_or("the server has closed")?;
    let (near, far) = tokio::try_join!(connecting, incoming.accept()?)?;

    let mut sending = near.open_uni().await?;
    sending.write_all(b"hello").await?;
    sending.finish()?;
    assert_eq!(far.accept_uni().await?.read_to_end(100).await?, b"hello");
    println!("data crossed over QUIC with {}", groups[0]);
    Ok(())
}
