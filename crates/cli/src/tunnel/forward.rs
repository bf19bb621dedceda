//! `latkex forward`, which joins each plain connection to a new channel.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use clap::Args;
use latkex_net::Connector;
use latkex_net::tunnel::Port;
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

pub fn run(forward: Forward) -> Result<()> {
    let tunnel = &forward.tunnel;
    tunnel.run(&forward.peer, async |mut operator, keys| {
        let addresses = endpoint::addresses(&tunnel.address)?;
        let remote = addresses.iter().find(|it| !it.ip().to_canonical().is_loopback());
        if let (Some(remote), false) = (remote, forward.allow_remote) {
            bail!("whoever can reach {remote} would act as our identity: listen on loopback, or give --allow-remote");
        }
        let options = tunnel.service.options();
        let connector = Connector::with_options(keys.ring.clone(), keys.peers.peers(), options)?;
        let port = Port::bind(&addresses[..]).await;
        let mut port = port.with_context(|| format!("cannot listen on {}", tunnel.address))?;
        target::refuse_loop(&tunnel.to, port.local_addrs())?;
        let reloaded = connector.clone();
        operator.begin(keys, port.local_addrs(), move |keys| {
            let servers = endpoint::fitting(&keys.ring, &keys.peers.peers());
            (reloaded.replace(keys.ring.clone(), servers)).expect("each is of one of our suites");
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
                    open.spawn(forward_one(plain, from, connector.clone(), tunnel.to.clone()));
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

async fn forward_one(plain: TcpStream, from: SocketAddr, connector: Connector, to: String) {
    match connector.connect(&to).await {
        Ok(stream) => join(stream, plain, from).await,
        Err(error) => note_if_room(format!("reset {from}: cannot connect to {to}: {error}")),
    }
}
