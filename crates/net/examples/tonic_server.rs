//! gRPC's health service on tonic, which says who asks. `tonic_client` is the other end.
//! Ctrl-C gives the open calls five seconds.
//!
//! ```sh
//! cargo run -p latkex-net --example tonic_server 127.0.0.1:7000 server.key client.pub
//! ```

use std::time::Duration;

use latkex_net::{FolderStore, KeyRing, Listener, Peer};
use tonic::{Request, Status, service::InterceptorLayer, transport::Server};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, address, secret, clients] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: tonic_server ADDRESS SECRET_FILE CLIENT_FILE_OR_FOLDER".into());
    };
    let (keys, clients) = (KeyRing::load(secret)?, FolderStore::open([clients])?);
    let listener = Listener::bind(address, keys, clients).await?;
    println!("listening on {}", listener.local_addr());

    let (_reporter, health) = tonic_health::server::health_reporter();
    let mut server = Server::builder().layer(InterceptorLayer::new(name_the_caller));
    let (control, router) = (listener.control(), server.add_service(health));
    tokio::spawn(router.serve_with_incoming_shutdown(listener, control.stopping()));

    tokio::signal::ctrl_c().await?;
    let reset = control.shutdown(Duration::from_secs(5)).await;
    println!("stopped; connections that had to be reset: {reset}");
    Ok(())
}

fn name_the_caller(request: Request<()>) -> Result<Request<()>, Status> {
    let peer = request.extensions().get::<Peer>();
    let peer = peer.ok_or_else(|| Status::unauthenticated("not a latkex channel"))?;
    println!("asked by {}", peer.fingerprint);
    Ok(request)
}
