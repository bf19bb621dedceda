//! `latkex serve`, which joins each channel to a new plain connection.

use std::mem::replace;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::{Args, value_parser};
use latkex_net::Stream;
use latkex_net::tunnel::Destination;
use tokio::time::timeout;

use super::{Tunnel, join, report_drain, target};
use crate::endpoint;
use crate::stderr::{note, note_if_room};

const BACKEND_TIME_LIMIT: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    tunnel: Tunnel,
    /// A public identity that may connect, or a folder of *.pub; may be repeated
    #[arg(long, value_name = "PATH", required = true)]
    peer: Vec<PathBuf>,
    /// The most connections of one peer [default: three quarters of all]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1 << 20))]
    max_per_peer: Option<u32>,
}

pub fn run(serve: Serve) -> Result<()> {
    let tunnel = &serve.tunnel;
    tunnel.run(&serve.peer, async |mut operator, keys| {
        let mut options = tunnel.service.options().max_connections(tunnel.room());
        if let Some(limit) = serve.max_per_peer {
            options = options.max_per_peer(limit as usize);
        }
        let (ring, peers) = (keys.ring.clone(), keys.peers.clone());
        let mut listener = endpoint::listen(&tunnel.address, ring, peers, options).await?;
        target::refuse_loop(&tunnel.to, listener.local_addrs())?;
        let (control, reloaded, mut reported) = (listener.control(), listener.control(), 0);
        operator.begin(keys, listener.local_addrs(), move |keys| {
            reloaded.set_keys(keys.ring.clone());
            let revoked = reloaded.counters().revoked;
            let closed = revoked - replace(&mut reported, revoked);
            format!("; connections of removed peers closed: {closed}")
        });
        let backend = Destination::new(&tunnel.to);
        tokio::spawn(async move {
            while let Some(stream) = listener.accept().await {
                tokio::spawn(serve_one(stream, backend.clone()));
            }
        });
        operator.stop().await;
        note("draining");
        report_drain(tokio::select! {
            cut = control.shutdown(tunnel.drain_limit()) => cut,
            () = operator.stop() => control.shutdown(Duration::ZERO).await,
        });
        Ok(())
    })
}

async fn serve_one(stream: Stream, backend: Destination) {
    let peer = stream.peer();
    let (from, name, reached) = (peer.address, peer.fingerprint, peer.own_identity);
    note_if_room(format_args!("{name} connected from {from} to {reached}"));
    let connected = timeout(BACKEND_TIME_LIMIT, backend.connect()).await;
    let late = |_| std::io::Error::other(format!("no answer in {BACKEND_TIME_LIMIT:?}"));
    match connected.map_err(late).flatten() {
        Ok(plain) => join(stream, plain, from).await,
        Err(error) => {
            note_if_room(format_args!(
                "reset {from}: cannot connect to {backend}: {error}"
            ));
            stream.abort();
        }
    }
}
