//! A preferring server on tokio.

use std::net::SocketAddr;
use std::time::Duration;
use std::{fmt, future, io};

use latkex_net::Options;
use latkex_net::admission::{self, Slot, Stage};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::task::AbortHandle;
use tokio_rustls::LazyConfigAcceptor;
use tokio_rustls::server::TlsStream;

use super::Configs;

type Accepted = (TlsStream<TcpStream>, SocketAddr);

/// Gives out TLS connections whose handshakes are done. With the feature `axum` it goes to
/// `axum::serve`.
///
/// The handshakes run in the background, each within a time limit. At most 1,024 are unfinished, and
/// 256 from one source. Each failure is a `tracing` event, at a bounded rate. Dropping the listener
/// closes the port.
pub struct Listener {
    connections: mpsc::Receiver<Accepted>,
    address: SocketAddr,
    admission: AbortHandle,
}

impl Configs {
    /// Serves on `socket`, and gives each handshake `time_limit`. It needs the feature `tokio`.
    ///
    /// # Panics
    /// Outside a tokio runtime.
    pub fn listen(self, socket: TcpListener, time_limit: Duration) -> io::Result<Listener> {
        let address = socket.local_addr()?;
        let (queue, connections) = mpsc::channel(admission::QUEUE_LENGTH);
        let shake_hands = move |tcp, address, slot: Slot| {
            let (configs, queue) = (self.clone(), queue.clone());
            async move {
                let start = LazyConfigAcceptor::new(Default::default(), tcp).await?;
                slot.reach(Stage::Answered);
                let config = configs.choose(&start.client_hello());
                let stream = start.into_stream(config).await?;
                slot.reach(Stage::Proving);
                // It fails only if the listener has gone.
                let _ = queue.send((stream, address)).await;
                Ok(())
            }
        };
        let admission = tokio::spawn(async move {
            let options = Options::new().time_limit(time_limit);
            admission::run(
                socket,
                &options,
                Default::default(),
                future::pending(),
                shake_hands,
            )
            .await;
        });
        let admission = admission.abort_handle();
        Ok(Listener {
            connections,
            address,
            admission,
        })
    }
}

impl Listener {
    /// The next connection, and its client's address. Cancelling it loses nothing.
    pub async fn accept(&mut self) -> (TlsStream<TcpStream>, SocketAddr) {
        match self.connections.recv().await {
            Some(accepted) => accepted,
            // The runtime is shutting down.
            None => future::pending().await,
        }
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }
}

#[cfg(feature = "axum")]
impl axum::serve::Listener for Listener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> Accepted {
        Self::accept(self).await
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        Ok(self.address)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.admission.abort();
    }
}

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Listener")
            .field("address", &self.address)
            .finish_non_exhaustive()
    }
}
