//! The server's end.

mod control;
mod handshake;
mod open_streams;

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, OnceLock};
use std::task::{Context, Poll};
use std::{fmt, io};

use latkex_ake::channel::opening::Server;
use tokio::net::{TcpListener, ToSocketAddrs};
use tokio::sync::{mpsc, watch};
use tokio::task::AbortHandle;

use crate::admission::{self, Log};
use crate::{KeyRing, Options, PeerStore, Stream};
pub use control::Control;
use handshake::AnyStore;
use open_streams::OpenStreams;
pub(crate) use open_streams::Registration;

/// Gives out channels from authenticated peers. The handshakes run in the background.
///
/// It caps the unfinished ones, in all and for each source, and drops the least advanced to make
/// room. It does their lattice work on blocking threads, survives running out of descriptors, and
/// sets `TCP_NODELAY` and keepalive. Each refusal is a `tracing` event with its cause: up to 100 of a
/// kind in ten seconds, and then their number.
///
/// Dropping it closes the port and ends the unfinished handshakes. Open streams go on.
pub struct Listener {
    streams: mpsc::Receiver<Stream>,
    address: SocketAddr,
    shared: Arc<Shared>,
}

struct Shared {
    server: Mutex<Server>,
    store: Box<dyn AnyStore>,
    options: Options,
    open_streams: Arc<OpenStreams>,
    log: Arc<Log>,
    /// The task that admits connections holds its one receiver for as long as it runs.
    stop: watch::Sender<bool>,
    admission: OnceLock<AbortHandle>,
}

impl Shared {
    /// Closes the port, and ends the unfinished handshakes.
    fn stop_admitting(&self) {
        self.admission.get().inspect(|admission| admission.abort());
    }
}

impl Listener {
    /// Listens on `address` with the default [`Options`].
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
        Self::new(admission::bind(address).await?, keys, peers, options)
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
        options.check()?;
        let address = socket.local_addr()?;
        let (queue, streams) = mpsc::channel(admission::QUEUE_LENGTH);
        let (stop, mut stopping) = watch::channel(false);
        let shared = Arc::new(Shared {
            server: Server::new(keys, &options.context)?.into(),
            store: Box::new(peers),
            options,
            open_streams: Arc::default(),
            log: Arc::default(),
            stop,
            admission: OnceLock::new(),
        });
        let server = shared.clone();
        let admission = tokio::spawn(async move {
            let stop = async { drop(stopping.wait_for(|&stop| stop).await) };
            let shake_hands = |tcp, address, slot| {
                handshake::respond(server.clone(), queue.clone(), tcp, address, slot)
            };
            admission::run(
                socket,
                &server.options,
                server.log.clone(),
                stop,
                shake_hands,
            )
            .await;
        });
        shared.admission.get_or_init(|| admission.abort_handle());
        Ok(Self {
            streams,
            address,
            shared,
        })
    }

    /// The next peer's channel, or `None` once a [shutdown](Control::shutdown) has seen the last
    /// handshake off. Cancelling it loses nothing.
    pub async fn accept(&mut self) -> Option<Stream> {
        std::future::poll_fn(|cx| self.poll_accept(cx)).await
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    /// A handle that stays with you when the listener goes to a framework.
    pub fn control(&self) -> Control {
        Control(self.shared.clone())
    }

    pub(crate) fn poll_accept(&mut self, cx: &mut Context<'_>) -> Poll<Option<Stream>> {
        self.streams.poll_recv(cx)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.shared.stop_admitting();
    }
}

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Listener")
            .field("address", &self.address)
            .finish_non_exhaustive()
    }
}
