//! From channels to a plain service.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use ppp::v2::{Builder, Command, Protocol, Version};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::{join, report, unix_path};
use crate::destination::{self, Destination};
use crate::meters::Side;
use crate::{Listener, Stream};

const TIME_LIMIT: Duration = Duration::from_secs(10);

/// The plain service behind [`serve`].
#[derive(Clone, Debug)]
pub struct Backend {
    address: Arc<str>,
    destination: Destination,
    sends_header: bool,
}

impl Backend {
    /// It fails if `address` can never work. A name is looked up for each connection.
    pub fn new(address: &str) -> io::Result<Self> {
        if unix_path(address)?.is_none() {
            destination::check(address)?;
        }
        Ok(Self {
            address: address.into(),
            destination: Destination::new(address),
            sends_header: false,
        })
    }

    /// Starts each connection with a PROXY version 2 header, which has the client's address and three
    /// fields of text: 0xE0 its fingerprint, 0xE1 its name if it has one, and 0xE2 the suite. The
    /// backend believes that header, so let nobody else reach it.
    #[must_use]
    pub fn proxy_protocol(mut self) -> Self {
        self.sends_header = true;
        self
    }

    async fn open(&self, stream: &Stream) -> io::Result<TcpStream> {
        let header = self.sends_header.then(|| header(stream)).transpose()?;
        let mut plain = match unix_path(&self.address)? {
            #[cfg(unix)]
            Some(path) => super::unix::connect(path).await?,
            _ => self.destination.connect().await?,
        };
        plain.write_all(&header.unwrap_or_default()).await?;
        Ok(plain)
    }
}

/// Joins each of the listener's channels to a new connection to `backend`, until the listener has
/// [shut down](crate::Control::shutdown). A backend that is down, or does not answer in ten seconds,
/// fails only its connection. Give the listener no more connections than the [`capacity`](super::capacity).
pub async fn serve(mut listener: Listener, backend: Backend) {
    while let Some(stream) = listener.accept().await {
        tokio::spawn(serve_one(stream, backend.clone()));
    }
}

async fn serve_one(stream: Stream, backend: Backend) {
    let peer = stream.peer();
    let (address, identity, name) = (peer.address, peer.own_identity, peer.name.as_deref());
    tracing::info!(%address, peer = %peer.fingerprint, name, %identity, suite = peer.suite,
        "{peer} connected from {address} to {identity}");
    let late = |_| Err(io::Error::other(format!("no answer in {TIME_LIMIT:?}")));
    match (timeout(TIME_LIMIT, backend.open(&stream)).await).unwrap_or_else(late) {
        Ok(plain) => join(stream, plain, address).await,
        Err(error) => {
            let cause = format!("cannot connect to {}: {error}", backend.address);
            report(Side::SERVER, "connect", address, Some(peer), cause);
            stream.abort();
        }
    }
}

fn header(stream: &Stream) -> io::Result<Vec<u8>> {
    let (peer, own) = (stream.peer(), stream.connection.tcp.local_addr()?);
    let canonical = |it: SocketAddr| SocketAddr::new(it.ip().to_canonical(), it.port());
    let addresses = (canonical(peer.address), canonical(own));
    let mut header =
        Builder::with_addresses(Version::Two | Command::Proxy, Protocol::Stream, addresses);
    let fingerprint = peer.fingerprint.to_string();
    let fields = [Some(&*fingerprint), peer.name.as_deref(), Some(peer.suite)];
    for (kind, text) in (0xE0u8..)
        .zip(fields)
        .filter_map(|(kind, it)| Some((kind, it?)))
    {
        header = header.write_tlv(kind, text.as_bytes())?;
    }
    header.build()
}
