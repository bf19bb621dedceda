//! `latkex serve` and `latkex forward`.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use latkex_net::{Connector, Control, FolderStore, KeyRing, PeerKey, Stream, tunnel as plain};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{JoinSet, block_in_place};
use tokio::time::{sleep, timeout};

use crate::endpoint::{self, Service};
use crate::files;
use crate::signals::{Order, Signals};
use crate::stderr::{self, note, note_if_room};

const BACKEND_TIME_LIMIT: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    tunnel: Tunnel,
    /// A public identity that may connect, or a folder of *.pub; may be repeated
    #[arg(long, value_name = "PATH", required = true)]
    peer: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Forward {
    #[command(flatten)]
    tunnel: Tunnel,
    /// The server's public identity; repeat it for others to try in order
    #[arg(long, value_name = "FILE", required = true)]
    peer: Vec<PathBuf>,
}

#[derive(Args)]
struct Tunnel {
    /// The HOST:PORT to listen on
    #[arg(value_name = "ADDR")]
    address: String,
    /// The HOST:PORT that each connection goes on to
    #[arg(long, value_name = "ADDR", value_parser = parse_address)]
    to: Arc<str>,
    /// An identity of our own, from `latkex keygen`; may be repeated
    #[arg(long, value_name = "FILE", required = true)]
    secret: Vec<PathBuf>,
    #[command(flatten)]
    service: Service,
    /// How long open connections may go on after SIGTERM
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    drain: u32,
}

/// The name is looked up for each connection, so only its form can be checked now.
fn parse_address(text: &str) -> Result<Arc<str>, &'static str> {
    let port = text.rsplit_once(':').filter(|(host, _)| !host.is_empty());
    (port.and_then(|(_, port)| port.parse::<u16>().ok()))
        .map(|_| text.into())
        .ok_or("expected HOST:PORT")
}

impl Tunnel {
    fn keys(&self) -> Result<KeyRing> {
        let load = |path: &PathBuf| endpoint::own_identity(path).map(|(keys, _)| keys);
        let mut rings = self.secret.iter().map(load);
        let first = rings.next().expect("clap asks for one")?;
        rings.try_fold(first, |ring, next| Ok(ring.with(next?)?))
    }

    fn drain_limit(&self) -> Duration {
        Duration::from_secs(self.drain.into())
    }

    fn run(
        &self,
        peers: &[PathBuf],
        tunnel: impl AsyncFnOnce(Signals) -> Result<()>,
    ) -> Result<()> {
        ensure!(
            !self
                .secret
                .iter()
                .chain(peers)
                .any(|path| files::is_standard(path)),
            "keys are read again at SIGHUP, so they cannot come from standard input"
        );
        // Each connection takes two descriptors. If this fails, the listener copes.
        let _ = rlimit::increase_nofile_limit(u64::MAX);
        tokio::runtime::Runtime::new()?.block_on(async { tunnel(Signals::new()?).await })
    }
}

/// Joins each channel to a new plain connection.
pub fn serve(Serve { tunnel, peer }: Serve) -> Result<()> {
    tunnel.run(&peer, async |mut signals| {
        let (keys, peers) = (tunnel.keys()?, FolderStore::open(&peer)?);
        let options = tunnel.service.options();
        let mut listener = endpoint::listen(&tunnel.address, keys, peers.clone(), options).await?;
        let (control, backend) = (listener.control(), tunnel.to.clone());
        tokio::spawn(async move {
            while let Some(stream) = listener.accept().await {
                tokio::spawn(serve_one(stream, backend.clone()));
            }
        });
        while let Order::Reload = signals.next().await {
            report_reload(reload_server(&tunnel, &peers, &control).await);
        }
        note("draining");
        let cut = tokio::select! {
            cut = control.shutdown(tunnel.drain_limit()) => cut,
            () = signals.stop() => control.shutdown(Duration::ZERO).await,
        };
        report_drain(cut);
        Ok(())
    })
}

async fn serve_one(stream: Stream, backend: Arc<str>) {
    let peer = stream.peer().clone();
    let from = peer.address;
    note_if_room(format_args!(
        "{} connected from {from} to {}",
        peer.fingerprint, peer.own_identity
    ));
    let connected = timeout(BACKEND_TIME_LIMIT, plain::connect(&*backend)).await;
    match connected.unwrap_or_else(|late| Err(late.into())) {
        Ok(plain) => join(stream, plain, from).await,
        Err(error) => {
            note_if_room(format_args!(
                "reset {from}: cannot connect to {backend}: {error}"
            ));
            stream.abort();
        }
    }
}

async fn reload_server(tunnel: &Tunnel, peers: &FolderStore, control: &Control) -> Result<String> {
    // The keys take effect last, so a bad file of either kind changes nothing.
    let (keys, count) = block_in_place(|| anyhow::Ok((tunnel.keys()?, peers.reload()?)))?;
    control.set_keys(keys);
    let closed = control
        .close_removed_peers()
        .await
        .map_err(anyhow::Error::from_boxed)?;
    Ok(format!(
        "peers: {count}; connections of removed peers closed: {closed}"
    ))
}

/// Joins each plain connection to a new channel.
pub fn forward(Forward { tunnel, peer }: Forward) -> Result<()> {
    let servers = || {
        peer.iter()
            .map(PeerKey::load)
            .collect::<Result<Vec<_>, _>>()
    };
    tunnel.run(&peer, async |mut signals| {
        let connector = Connector::with_options(tunnel.keys()?, servers()?, tunnel.service.options())?;
        let listener = plain::bind(&*tunnel.address).await;
        let listener = listener.with_context(|| format!("cannot listen on {}", tunnel.address))?;
        stderr::never_wait()?;
        note(format_args!("listening on {}", listener.local_addr()?));
        let mut open = JoinSet::new();
        loop {
            tokio::select! {
                (plain, from) = next_client(&listener) => {
                    open.spawn(forward_one(plain, from, connector.clone(), tunnel.to.clone()));
                }
                Some(_) = open.join_next() => {}
                order = signals.next() => match order {
                    Order::Stop => break,
                    Order::Reload => report_reload(block_in_place(|| {
                        connector.replace(tunnel.keys()?, servers()?)?;
                        Ok(format!("peers: {}", peer.len()))
                    })),
                },
            }
        }
        drop(listener);
        note("draining");
        tokio::select! {
            _ = timeout(tunnel.drain_limit(), async { while open.join_next().await.is_some() {} }) => {}
            () = signals.stop() => {}
        }
        report_drain(open.len());
        Ok(())
    })
}

async fn next_client(listener: &TcpListener) -> (TcpStream, SocketAddr) {
    loop {
        match listener.accept().await {
            Ok(client) => return client,
            Err(error) => {
                note_if_room(format_args!("cannot take a connection: {error}"));
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

async fn forward_one(plain: TcpStream, from: SocketAddr, connector: Connector, server: Arc<str>) {
    match connector.connect(&server).await {
        Ok(stream) => join(stream, plain, from).await,
        Err(error) => note_if_room(format_args!(
            "reset {from}: cannot connect to {server}: {error}"
        )),
    }
}

async fn join(stream: Stream, plain: TcpStream, from: SocketAddr) {
    if let Err(error) = stream.join(plain).await {
        note_if_room(format_args!("reset {from}: {error}"));
    }
}

fn report_reload(outcome: Result<String>) {
    match outcome {
        Ok(summary) => note(format_args!("reloaded; {summary}")),
        Err(error) => note(format_args!(
            "cannot reload, so the old keys and peers stay in force: {error:#}"
        )),
    }
}

fn report_drain(cut: usize) {
    if cut > 0 {
        note(format_args!(
            "warning: connections that were still open and have been reset: {cut}"
        ));
    }
}
