//! The server's end.

mod control;
mod frequent_peers;
mod handshake;

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};
use std::{fmt, io};

use latkex_ake::channel::opening::Server;
use tokio::net::{TcpListener, ToSocketAddrs};
use tokio::sync::{mpsc, watch};

use crate::admission::{self, Log, Phase};
use crate::meters::Side;
use crate::open_streams::OpenStreams;
use crate::port::{Port, descriptors_for_connections};
use crate::{KeyRing, Options, PeerStore, Revoker, Stream};
pub use control::Control;
use frequent_peers::FrequentPeers;
use handshake::{AnyStore, respond};

/// Gives out channels from authenticated peers. The handshakes run in the background.
///
/// It caps the connections and the unfinished handshakes, and leaves the program an eighth of its
/// descriptors. What does not fit waits in the backlog, unless a handshake has stalled or there is a
/// flood: then it drops the least advanced. It does the lattice work on threads of its own, but for
/// a lone handshake's [quick](latkex_ake::channel::opening::Computing::is_quick) steps. It keeps prepared keys
/// for up to eight frequent peers, and sets `TCP_NODELAY` and keepalive.
/// Each refusal is a `tracing` event with its cause: up to 100 of a kind in
/// ten seconds, and then their number.
///
/// Dropping it closes the port and ends the unfinished handshakes. Open streams go on.
pub struct Listener {
    streams: mpsc::Receiver<Stream>,
    addresses: Vec<SocketAddr>,
    shared: Arc<Shared>,
}

struct Shared {
    server: Mutex<Server>,
    store: Box<dyn AnyStore>,
    frequent_peers: Mutex<FrequentPeers>,
    options: Options,
    max_per_peer: usize,
    open_streams: Arc<OpenStreams>,
    log: Arc<Log>,
    /// The task that admits connections holds a receiver for as long as it runs, and nobody else keeps one for long.
    phase: watch::Sender<Phase>,
}

impl Listener {
    /// Listens with the default [`Options`], at each address of the name. It fails if one is taken.
    pub async fn bind(
        address: impl ToSocketAddrs,
        keys: impl Into<KeyRing>,
        peers: impl PeerStore,
    ) -> io::Result<Self> {
        Self::bind_with(address, keys, peers, Options::new()).await
    }

    /// [`bind`](Self::bind) with a context or other limits.
    pub async fn bind_with(
        address: impl ToSocketAddrs,
        keys: impl Into<KeyRing>,
        peers: impl PeerStore,
        options: Options,
    ) -> io::Result<Self> {
        let port = Port::bind(address).await?;
        Self::start(port, keys.into(), peers, options)
    }

    /// Takes over a socket that is listening already, such as one from systemd.
    ///
    /// # Panics
    /// Outside a tokio runtime.
    pub fn new(
        socket: TcpListener,
        keys: impl Into<KeyRing>,
        peers: impl PeerStore,
        options: Options,
    ) -> io::Result<Self> {
        Self::start(Port::of(socket)?, keys.into(), peers, options)
    }

    fn start(
        port: Port,
        keys: KeyRing,
        peers: impl PeerStore,
        options: Options,
    ) -> io::Result<Self> {
        options.check()?;
        let (addresses, log) = (port.local_addrs().to_vec(), Log::new(Side::SERVER));
        let room = options.max_connections.min(descriptors_for_connections());
        let max_per_peer = options.max_per_peer.unwrap_or((room - room / 4).max(1));
        let open_streams = OpenStreams::new(Side::SERVER);
        Side::SERVER.announce(&keys.public());
        peers.attach(Revoker(Arc::downgrade(&open_streams)));
        let shared = Arc::new(Shared {
            server: Server::new(keys, &options.context)?.into(),
            store: Box::new(peers),
            frequent_peers: Mutex::default(),
            options: options.clone(),
            max_per_peer,
            open_streams: open_streams.clone(),
            log: log.clone(),
            phase: watch::Sender::default(),
        });
        let (own, phase) = (shared.clone(), shared.phase.subscribe());
        let shake = move |tcp, from, slot, queue| respond(own.clone(), queue, tcp, from, slot);
        let streams = admission::start(port, options, log, open_streams, phase, shake);
        Ok(Self {
            streams,
            addresses,
            shared,
        })
    }

    /// The next peer's channel, or `None` once a [shutdown](Control::shutdown) has seen the last
    /// handshake off. Cancelling it loses nothing.
    pub async fn accept(&mut self) -> Option<Stream> {
        std::future::poll_fn(|cx| self.poll_accept(cx)).await
    }

    /// The first address that it listens on.
    pub fn local_addr(&self) -> SocketAddr {
        self.addresses[0]
    }

    /// All of them.
    pub fn local_addrs(&self) -> &[SocketAddr] {
        &self.addresses
    }

    /// A handle that stays with you when the listener goes to a framework.
    pub fn control(&self) -> Control {
        Control(self.shared.clone())
    }

    pub(crate) fn poll_accept(&mut self, cx: &mut Context<'_>) -> Poll<Option<Stream>> {
        loop {
            match ready!(self.streams.poll_recv(cx)) {
                // It was reset while it waited.
                Some(stream) if stream.connection.is_reset() => {}
                next => return Poll::Ready(next),
            }
        }
    }
}

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Listener({:?})", self.addresses)
    }
}
