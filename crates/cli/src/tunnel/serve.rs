//! `latkex serve`, which joins each channel to a new plain connection.

use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;
use latkex_net::tunnel::{self, Backend};
use latkex_net::{Control, Options};

use super::options::{Tunnel, count, set};
use super::{End, Keys, Role, addresses};
use crate::endpoint;

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    pub tunnel: Tunnel,
    /// Tell the backend the client's address, fingerprint and name in a PROXY version 2 header
    #[arg(long)]
    proxy_protocol: bool,
    /// The most connections of one peer [default: three quarters of all]
    #[arg(long, value_name = "N", value_parser = count())]
    max_per_peer: Option<usize>,
    /// The most unfinished handshakes [default: 1024]
    #[arg(long, value_name = "N", value_parser = count())]
    max_unfinished: Option<usize>,
    /// The most of those from one address [default: all, or a quarter while they mostly fail]
    #[arg(long, value_name = "N", value_parser = count())]
    max_unfinished_per_source: Option<usize>,
}

pub fn run(serve: Serve) -> Result<()> {
    super::run::<Control>(&serve.tunnel, &serve)
}

impl Role for Control {
    type Arguments = Serve;

    fn check(Serve { tunnel, .. }: &Serve, _: &Keys) -> Result<()> {
        let is_unix = addresses::unix_path(&tunnel.address).is_some();
        ensure!(
            !is_unix,
            "`serve` listens on HOST:PORT, and only its --to can be a Unix socket"
        );
        addresses::refuse_loop(&tunnel.to, &endpoint::addresses(&tunnel.address)?)
    }

    async fn start(serve: &Serve, keys: &Keys) -> Result<(Self, End, Vec<String>)> {
        let options = set(
            serve.tunnel.options(),
            serve.max_per_peer,
            Options::max_per_peer,
        );
        let options = set(options, serve.max_unfinished, Options::max_unfinished);
        let options = set(
            options,
            serve.max_unfinished_per_source,
            Options::max_unfinished_per_source,
        );
        let mut backend = Backend::new(&serve.tunnel.to)?;
        if serve.proxy_protocol {
            backend = backend.proxy_protocol();
        }
        let (ring, peers) = (keys.ring.clone(), keys.peers.clone());
        let listener = endpoint::listen(&serve.tunnel.address, ring, peers, options).await?;
        let (control, addresses) = (
            listener.control(),
            listener
                .local_addrs()
                .iter()
                .map(ToString::to_string)
                .collect(),
        );
        tokio::spawn(tunnel::serve(listener, backend));
        Ok((control.clone(), End::Server(control), addresses))
    }

    async fn drain(&self, limit: Duration) -> usize {
        self.shutdown(limit).await
    }
}
