//! A preferring server on tokio.

use std::net::SocketAddr;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;
use std::{future, io};

use latkex_net::Options;
use latkex_net::admission::{self, Slot, Stage};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Notify, mpsc};
use tokio_rustls::LazyConfigAcceptor;
use tokio_rustls::server::TlsStream;

use super::Configs;

type Accepted = (TlsStream<TcpStream>, SocketAddr);

/// Gives out TLS connections whose handshakes are done. With the feature `axum` it goes to
/// `axum::serve`.
///
/// The handshakes run in the background, each within a time limit, and do their work off the runtime's
/// threads. At most 1,024 are unfinished, and an eighth of the descriptors is left to the program. Each
/// failure is a `tracing` event, at a bounded rate. Dropping the listener closes the port.
#[derive(Debug)]
pub struct Listener {
    connections: mpsc::Receiver<Accepted>,
    address: SocketAddr,
}

impl Configs {
    /// Serves on `socket`, and gives each handshake `time_limit`. It needs the feature `tokio`.
    ///
    /// # Panics
    /// Outside a tokio runtime.
    pub fn listen(self, socket: TcpListener, time_limit: Duration) -> io::Result<Listener> {
        let address = socket.local_addr()?;
        let shake_hands = move |tcp, address, slot: Slot, queue: mpsc::Sender<Accepted>| {
            let configs = self.clone();
            async move {
                let start = LazyConfigAcceptor::new(Default::default(), tcp).await?;
                slot.reach(Stage::Offered);
                let config = configs.choose(&start.client_hello());
                let stream =
                    off_the_runtime(&slot, async { start.into_stream(config).await }).await?;
                slot.reach(Stage::Proving);
                // It fails only if the listener has gone.
                let _ = slot.await_own(queue.send((stream, address))).await;
                Ok(())
            }
        };
        let options = Options::new().time_limit(time_limit);
        let connections = admission::start_on(socket, options, shake_hands)?;
        Ok(Listener {
            connections,
            address,
        })
    }
}

/// Polls `handshake` only on the workers. rustls makes its key exchange in whichever poll has the hello
/// for it, which after a HelloRetryRequest is not the first.
async fn off_the_runtime<T: Send + 'static>(
    slot: &Slot,
    handshake: impl Future<Output = io::Result<T>> + Send + 'static,
) -> io::Result<T> {
    struct Woken(Notify);

    impl Wake for Woken {
        fn wake(self: Arc<Self>) {
            self.0.notify_one();
        }
    }

    let (mut handshake, woken) = (Box::pin(handshake), Arc::new(Woken(Notify::new())));
    loop {
        let waker = Waker::from(woken.clone());
        let poll = move || {
            let outcome = handshake.as_mut().poll(&mut Context::from_waker(&waker));
            (outcome, handshake)
        };
        match slot.compute(poll).await? {
            (Poll::Ready(outcome), _) => return outcome,
            (Poll::Pending, unfinished) => handshake = unfinished,
        }
        woken.0.notified().await;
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
