//! A service and its client as the manual has them, through this crate alone.

#![cfg(unix)]

use axum::extract::{ConnectInfo, connect_info::MockConnectInfo};
use axum::{Router, http::StatusCode, routing::post};
use latkex::net::tunnel::Forwarder;
use latkex::net::{Connector, KeyFile, KeyRing, Listener, MemoryStore, Options, Peer, PeerKey};
use latkex::{Identity, SysRng, UnwrapErr, suites::FsxyX25519NewHope1024 as Suite};

fn app() -> Router {
    let charge = async |ConnectInfo(peer): ConnectInfo<Peer>| match peer.is_named("billing") {
        true => StatusCode::OK,
        false => StatusCode::FORBIDDEN,
    };
    Router::new().route("/charge", post(charge))
}

async fn charge(socket: &std::path::Path) -> StatusCode {
    // Other tests in the workspace give reqwest its TLS, which then wants a provider.
    #[expect(deprecated, reason = "it makes no connection")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = reqwest::Client::builder()
        .unix_socket(socket)
        .build()
        .unwrap();
    client
        .post("http://ledger/charge")
        .send()
        .await
        .unwrap()
        .status()
}

const VERDICTS: [(&str, StatusCode); 2] = [
    ("billing", StatusCode::OK),
    ("reports", StatusCode::FORBIDDEN),
];

#[tokio::test]
async fn reqwest_reaches_a_route_that_admits_by_name() -> std::io::Result<()> {
    let generate = || Identity::<Suite>::generate(&mut UnwrapErr(SysRng));
    let (server, clients, folder) = (generate(), MemoryStore::default(), tempfile::tempdir()?);
    let pem = KeyFile::from_key(&server).to_pem();
    let keys = KeyRing::from_file(&KeyFile::parse(pem.as_bytes())?)?;
    let patient = Options::new().time_limit(std::time::Duration::from_secs(60));
    let listener =
        Listener::bind_with("127.0.0.1:0", keys, clients.clone(), patient.clone()).await?;
    let address = listener.local_addr().to_string();
    tokio::spawn(
        axum::serve(
            listener,
            app().into_make_service_with_connect_info::<Peer>(),
        )
        .into_future(),
    );
    for (name, verdict) in VERDICTS {
        let (own, socket) = (generate(), folder.path().join(name));
        clients.insert(PeerKey::from(own.public()).with_name(name));
        let connector = Connector::with_options(own, [server.public()], patient.clone())?;
        let _tunnel =
            Forwarder::bind(&format!("unix:{}", socket.display()), connector, &address).await?;
        assert_eq!(charge(&socket).await, verdict);
    }
    Ok(())
}

#[tokio::test]
async fn a_test_needs_no_channel_for_its_peer() -> std::io::Result<()> {
    let folder = tempfile::tempdir()?;
    for (name, verdict) in VERDICTS {
        let (socket, app) = (
            folder.path().join(name),
            app().layer(MockConnectInfo(Peer::for_tests(name))),
        );
        tokio::spawn(axum::serve(tokio::net::UnixListener::bind(&socket)?, app).into_future());
        assert_eq!(charge(&socket).await, verdict);
    }
    Ok(())
}
