//! An axum service that greets each client by its fingerprint. `hyper_client` is the other end.
//! Ctrl-C gives the open requests five seconds.
//!
//! ```sh
//! latkex keygen --secret server.key --public server.pub
//! latkex keygen --secret client.key --public client.pub
//! cargo run -p latkex-net --example axum_server 127.0.0.1:7000 server.key client.pub
//! ```

use std::time::Duration;

use axum::{Router, extract::ConnectInfo, routing::get};
use latkex_net::{FolderStore, KeyRing, Listener, Peer};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, address, secret, clients] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: axum_server ADDRESS SECRET_FILE CLIENT_FILE_OR_FOLDER".into());
    };
    let (keys, clients) = (KeyRing::load(secret)?, FolderStore::open([clients])?);
    let listener = Listener::bind(address, keys, clients).await?;
    println!("listening on {}", listener.local_addr());

    let (control, app) = (listener.control(), Router::new().route("/", get(greet)));
    let server = axum::serve(listener, app.into_make_service_with_connect_info::<Peer>());
    tokio::spawn(
        server
            .with_graceful_shutdown(control.stopping())
            .into_future(),
    );

    tokio::signal::ctrl_c().await?;
    let reset = control.shutdown(Duration::from_secs(5)).await;
    println!("stopped; connections that had to be reset: {reset}");
    Ok(())
}

async fn greet(ConnectInfo(peer): ConnectInfo<Peer>) -> String {
    format!("hello, {}", peer.fingerprint)
}
