//! From plain connections to channels.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpStream;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

use super::{capacity, join, report, unix_path};
use crate::admission::Phase;
use crate::destination::{self, Destination};
use crate::meters::Side;
use crate::port::Port;
use crate::{Connector, invalid};

const WARNING_INTERVAL: Duration = Duration::from_secs(10);

/// Takes plain connections in the background, and joins each to a new channel. Dropping it closes its
/// port and resets them.
///
/// Whoever can reach it acts as the connector's identity. It holds as many connections as the
/// connector's [`max_connections`](crate::Options::max_connections) and the [`capacity`] allow, and
/// others wait.
#[derive(Debug)]
#[must_use = "dropping it closes the tunnel"]
pub struct Forwarder {
    addresses: Vec<SocketAddr>,
    /// The task that takes connections holds a receiver, and so does each connection.
    phase: watch::Sender<Phase>,
}

impl Forwarder {
    /// Listens on `address`, which must be on loopback or `unix:PATH`, and carries each connection to
    /// the `HOST:PORT` in `server`.
    ///
    /// A Unix socket has mode 600, and is removed at the end. It takes the place of a socket that
    /// nobody listens on, and of no other file.
    pub async fn bind(address: &str, connector: Connector, server: &str) -> io::Result<Self> {
        Self::start(address, false, connector, server).await
    }

    /// As [`bind`](Self::bind), on any address. Every host that reaches it acts as our identity.
    pub async fn bind_remote(
        address: &str,
        connector: Connector,
        server: &str,
    ) -> io::Result<Self> {
        Self::start(address, true, connector, server).await
    }

    /// The TCP addresses that it listens on.
    pub fn local_addrs(&self) -> &[SocketAddr] {
        &self.addresses
    }

    /// Closes the port, and waits up to `limit` for the connections to end. Then it resets those that
    /// are left, and counts them.
    pub async fn shutdown(&self, limit: Duration) -> usize {
        self.phase.send_replace(Phase::Draining);
        let _ = timeout(limit, self.phase.closed()).await;
        let left = self.phase.receiver_count().saturating_sub(1);
        self.phase.send_replace(Phase::Closed);
        self.phase.closed().await;
        left
    }

    async fn start(
        address: &str,
        allows_remote: bool,
        connector: Connector,
        server: &str,
    ) -> io::Result<Self> {
        destination::check(server)?;
        let (entrance, addresses) = match unix_path(address)? {
            #[cfg(unix)]
            Some(path) => (Entrance::Unix(super::unix::Port::bind(path)?), Vec::new()),
            _ => {
                let wanted = Destination::new(address).addresses().await?;
                let remote = wanted
                    .iter()
                    .find(|it| !it.ip().to_canonical().is_loopback());
                if let (Some(remote), false) = (remote, allows_remote) {
                    return Err(invalid(format!(
                        "whoever can reach {remote} would act as our identity"
                    )));
                }
                let port = Port::bind_plain(&wanted[..]).await?;
                let addresses = port.local_addrs().to_vec();
                (Entrance::Tcp(port), addresses)
            }
        };
        let phase = watch::Sender::default();
        tokio::spawn(run(entrance, connector, server.into(), phase.subscribe()));
        Ok(Self { addresses, phase })
    }
}

async fn run(
    mut entrance: Entrance,
    connector: Connector,
    to: Arc<str>,
    mut phase: watch::Receiver<Phase>,
) {
    let room = capacity().min(connector.options().max_connections);
    let (mut open, mut next_warning) = (JoinSet::new(), Instant::now());
    loop {
        if open.len() == room && Instant::now() >= next_warning {
            tracing::warn!("no room beside {room} connections, so new ones wait");
            next_warning = Instant::now() + WARNING_INTERVAL;
        }
        let (plain, from) = tokio::select! {
            biased;
            _ = phase.changed() => break,
            Some(_) = open.join_next() => continue,
            client = entrance.next_client(), if open.len() < room => client,
        };
        let connecting = connector.connect(to.clone());
        let (to, counted) = (to.clone(), phase.clone());
        open.spawn(async move {
            let _counted = counted;
            match connecting.await {
                Ok(stream) => join(stream, plain, from).await,
                Err(error) => {
                    let cause = format!("cannot connect to {to}: {error}");
                    report(Side::CLIENT, "connect", from, None, cause);
                }
            }
        });
    }
    drop(entrance);
    tokio::select! {
        () = async { while open.join_next().await.is_some() {} } => {}
        _ = phase.wait_for(|&it| it == Phase::Closed) => {}
    }
}

enum Entrance {
    Tcp(Port),
    #[cfg(unix)]
    Unix(super::unix::Port),
}

impl Entrance {
    /// With where it comes from.
    async fn next_client(&mut self) -> (TcpStream, String) {
        loop {
            let accepted = match self {
                Self::Tcp(port) => port.accept().await.map(|(it, from)| (it, from.to_string())),
                #[cfg(unix)]
                Self::Unix(port) => port.accept().await,
            };
            match accepted {
                Ok(client) => return client,
                Err(cause) => tracing::error!(%cause, "cannot take a connection: {cause}"),
            }
            sleep(Duration::from_millis(100)).await;
        }
    }
}
