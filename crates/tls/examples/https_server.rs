//! An axum server that prefers a Frodo group, and tells each client which group it got.
//!
//! Usage: `cargo run -p latkex-tls --example https_server [ADDRESS [GROUP]]`
//!
//! It makes a new certificate at each start, and leaves it beside the program for `https_client`.
//! The private key stays in memory.
//!
//! In your own program take `rustls::crypto::aws_lc_rs::default_provider`, which has ML-KEM too.
//! `ring` is here because it builds sooner.

#![allow(
    deprecated,
    reason = "rustls deprecates the ring provider for its lack of ML-KEM"
)]

use std::time::Duration;
use std::{env, fs};

use axum::extract::connect_info::{ConnectInfo, Connected};
use axum::serve::IncomingStream;
use axum::{Router, routing::get};
use latkex_tls::{groups, server};
use rustls::crypto::ring::default_provider;
use rustls::pki_types::PrivateKeyDer;
use tokio::net::TcpListener;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let address = env::args().nth(1).unwrap_or("127.0.0.1:4433".into());
    let group = match env::args().nth(2) {
        Some(name) => groups::find(&name).ok_or(format!("no group is named {name}"))?,
        None => &groups::P384_FRODOKEM_976_AES,
    };
    let socket = TcpListener::bind(address).await?;

    let made = rcgen::generate_simple_self_signed(["localhost".into()])?;
    let path = env::current_exe()?.with_file_name("localhost.pem");
    fs::write(&path, made.cert.pem())?;
    let chain = vec![made.cert.der().clone()];
    let key = PrivateKeyDer::from(made.signing_key);

    let configs = server::prefer(default_provider(), &[group], |builder| {
        let builder = builder.with_no_client_auth();
        builder.with_single_cert(chain.clone(), key.clone_key())
    })?;
    let listener = configs.listen(socket, Duration::from_secs(10))?;

    println!("certificate in {}", path.display());
    println!("listening on {}", listener.local_addr());
    let app = Router::new().route("/", get(greet));
    Ok(axum::serve(
        listener,
        app.into_make_service_with_connect_info::<Negotiated>(),
    )
    .await?)
}

async fn greet(ConnectInfo(Negotiated(group)): ConnectInfo<Negotiated>) -> String {
    println!("negotiated {group}");
    format!("Hello over {group}\n")
}

/// The name of a connection's group.
#[derive(Clone)]
struct Negotiated(String);

impl Connected<IncomingStream<'_, server::Listener>> for Negotiated {
    fn connect_info(incoming: IncomingStream<'_, server::Listener>) -> Self {
        Self(
            match incoming.io().get_ref().1.negotiated_key_exchange_group() {
                Some(group) => format!("{group:?}"),
                None => "nothing, as this is a resumed TLS 1.2 session".into(),
            },
        )
    }
}
