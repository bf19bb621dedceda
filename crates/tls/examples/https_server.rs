//! An HTTPS server that prefers a Frodo group, and tells each client which group it got.
//!
//! Usage: `cargo run -p latkex-tls --example https_server [ADDRESS [GROUP]]`
//!
//! It makes a new certificate at each start, and leaves it beside the program for `https_client`.
//! The private key stays in memory.

#![allow(
    deprecated,
    reason = "rustls deprecates the ring provider for its lack of ML-KEM"
)]

use std::convert::Infallible;
use std::time::Duration;
use std::{env, fs};

use hyper::server::conn::http1;
use hyper::{Response, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use latkex_tls::{groups, server};
use rustls::crypto::ring::default_provider;
use rustls::pki_types::PrivateKeyDer;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};
use tokio_rustls::LazyConfigAcceptor;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let address = env::args().nth(1).unwrap_or("127.0.0.1:4433".into());
    let group = match env::args().nth(2) {
        Some(name) => groups::find(&name).ok_or(format!("no group is named {name}"))?,
        None => &groups::P384_EFRODOKEM_976_AES,
    };
    let listener = TcpListener::bind(address).await?;

    let made = rcgen::generate_simple_self_signed(["localhost".into()])?;
    let path = env::current_exe()?.with_file_name("localhost.pem");
    fs::write(&path, made.cert.pem())?;
    let chain = vec![made.cert.der().clone()];
    let key = PrivateKeyDer::from(made.signing_key);

    let configs = server::prefer(default_provider(), &[group], |builder| {
        let builder = builder.with_no_client_auth();
        builder.with_single_cert(chain.clone(), key.clone_key())
    })?;

    println!("certificate in {}", path.display());
    println!("listening on {}", listener.local_addr()?);
    loop {
        match listener.accept().await {
            Ok((socket, peer)) => {
                let served = serve(socket, configs.clone());
                tokio::spawn(async move {
                    if let Err(error) = served.await {
                        eprintln!("{peer}: {error}");
                    }
                });
            }
            // Running out of file descriptors passes as connections close.
            Err(error) => {
                eprintln!("cannot accept: {error}");
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

async fn serve(socket: TcpStream, configs: server::Configs) -> Result<()> {
    socket.set_nodelay(true)?;
    let handshake = async {
        let start = LazyConfigAcceptor::new(Default::default(), socket).await?;
        let config = configs.choose(&start.client_hello());
        start.into_stream(config).await
    };
    let stream = timeout(Duration::from_secs(10), handshake).await??;

    let group = match stream.get_ref().1.negotiated_key_exchange_group() {
        Some(group) => format!("{group:?}"),
        None => "nothing, as this is a resumed TLS 1.2 session".into(),
    };
    println!("negotiated {group}");

    let greet = service_fn(|_request| {
        let response = Response::new(format!("Hello over {group}\n"));
        async { Ok::<_, Infallible>(response) }
    });
    // The timer enables hyper's limit on slow headers.
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new());
    Ok(http.serve_connection(TokioIo::new(stream), greet).await?)
}
