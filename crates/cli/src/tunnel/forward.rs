//! `latkex forward`, which joins each plain connection to a new channel.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use clap::Args;
use latkex_net::tunnel::Port;
use latkex_net::{Connector, Stream};
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::{Tunnel, join, report_drain, target};
use crate::endpoint;
use crate::stderr::{note, note_if_room};

#[derive(Args)]
pub struct Forward {
    #[command(flatten)]
    tunnel: Tunnel,
    /// The server's public identity; repeat it for others to try in order
    #[arg(long, value_name = "FILE", required = true)]
    peer: Vec<PathBuf>,
    /// Listen beyond loopback, so that other hosts can act as our identity
    #[arg(long)]
    allow_remote: bool,
}

struct Server {
    address: String,
    connector: Connector,
    /// The connector keeps its old identities when a reload leaves it none.
    is_trusted: AtomicBool,
}

pub fn run(forward: Forward) -> Result<()> {
    let tunnel = &forward.tunnel;
    tunnel.run(&forward.peer, async |mut operator, keys| {
        let addresses = endpoint::addresses(&tunnel.address)?;
        let remote = addresses.iter().find(|it| !it.ip().to_canonical().is_loopback());
        if let (Some(remote), false) = (remote, forward.allow_remote) {
            bail!("whoever can reach {remote} would act as our identity: listen on loopback, or give --allow-remote");
        }
        let options = tunnel.service.options();
        let server = Arc::new(Server {
            address: tunnel.to.clone(),
            connector: Connector::with_options(keys.ring.clone(), keys.peers.peers(), options)?,
            is_trusted: true.into(),
        });
        let port = Port::bind(&addresses[..]).await;
        let mut port = port.with_context(|| format!("cannot listen on {}", tunnel.address))?;
        target::refuse_loop(&tunnel.to, port.local_addrs())?;
        let reloaded = server.clone();
        operator.begin(keys, port.local_addrs(), move |keys| {
            let servers = endpoint::fitting(&keys.ring, &keys.peers.peers());
            let outcome = reloaded.connector.replace(keys.ring.clone(), servers);
            reloaded.is_trusted.store(outcome.is_ok(), SeqCst);
            String::new()
        });

        let (mut open, room, mut warned) = (JoinSet::new(), tunnel.room(), None::<Instant>);
        loop {
            if open.len() == room && warned.is_none_or(|at| at.elapsed().as_secs() >= 10) {
                note_if_room(format_args!("no room beside {room} connections, so new ones wait"));
                warned = Some(Instant::now());
            }
            tokio::select! {
                (plain, from) = next_client(&mut port), if open.len() < room => {
                    open.spawn(forward_one(plain, from, server.clone()));
                }
                Some(_) = open.join_next() => {}
                () = operator.stop() => break,
            }
        }
        drop(port);
        note("draining");
        tokio::select! {
            _ = timeout(tunnel.drain_limit(), async { while open.join_next().await.is_some() {} }) => {}
            () = operator.stop() => {}
        }
        report_drain(open.len());
        Ok(())
    })
}

async fn next_client(port: &mut Port) -> (TcpStream, SocketAddr) {
    loop {
        match port.accept().await {
            Ok(client) => return client,
            Err(error) => {
                note_if_room(format_args!("cannot take a connection: {error}"));
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

async fn forward_one(plain: TcpStream, from: SocketAddr, server: Arc<Server>) {
    match server.connect().await {
        Ok(stream) => join(stream, plain, from).await,
        Err(error) => note_if_room(format_args!(
            "reset {from}: cannot connect to {}: {error}",
            server.address
        )),
    }
}

impl Server {
    async fn connect(&self) -> io::Result<Stream> {
        let check = || {
            let refusal = || io::Error::other("the last reload left no server's identity to trust");
            self.is_trusted
                .load(SeqCst)
                .then_some(())
                .ok_or_else(refusal)
        };
        check()?;
        let stream = self.connector.connect(&self.address).await?;
        check().map(|()| stream)
    }
}
