//! `latkex forward`, which joins each plain connection to a new channel.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use latkex_net::Connector;
use latkex_net::tunnel::Forwarder;

use super::options::Tunnel;
use super::{End, Keys, Role, addresses};
use crate::endpoint;

#[derive(Args)]
pub struct Forward {
    #[command(flatten)]
    pub tunnel: Tunnel,
    /// Listen beyond loopback, so that other hosts can act as our identity
    #[arg(long)]
    allow_remote: bool,
}

pub fn run(forward: Forward) -> Result<()> {
    super::run::<Forwarder>(&forward.tunnel, &forward)
}

impl Role for Forwarder {
    type Arguments = Forward;

    fn check(forward @ Forward { tunnel, .. }: &Forward, keys: &Keys) -> Result<()> {
        let is_unix = addresses::unix_path(&tunnel.to).is_some();
        ensure!(
            !is_unix,
            "`forward` goes --to HOST:PORT, and only its own address can be a Unix socket"
        );
        Connector::new(keys.ring.clone(), keys.peers.peers())?;
        if addresses::unix_path(&tunnel.address).is_some() {
            return addresses::check_unix(&tunnel.address);
        }
        let own = endpoint::addresses(&tunnel.address)?;
        let remote = own.iter().find(|it| !it.ip().to_canonical().is_loopback());
        if let (Some(remote), false) = (remote, forward.allow_remote) {
            bail!(
                "whoever can reach {remote} would act as our identity: listen on loopback, or give --allow-remote"
            );
        }
        addresses::refuse_loop(&tunnel.to, &own)
    }

    async fn start(forward: &Forward, keys: &Keys) -> Result<(Self, End, Vec<String>)> {
        let tunnel @ Tunnel { address, to, .. } = &forward.tunnel;
        let connector =
            Connector::with_options(keys.ring.clone(), keys.peers.peers(), tunnel.options())?;
        let forwarder = match forward.allow_remote {
            true => Self::bind_remote(address, connector.clone(), to).await,
            false => Self::bind(address, connector.clone(), to).await,
        };
        let forwarder = forwarder.with_context(|| format!("cannot listen on {address}"))?;
        let addresses = match forwarder.local_addrs() {
            [] => vec![address.clone()],
            all => all.iter().map(ToString::to_string).collect(),
        };
        Ok((forwarder, End::Client(connector), addresses))
    }

    async fn drain(&self, limit: Duration) -> usize {
        self.shutdown(limit).await
    }
}
