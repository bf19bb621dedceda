//! A server on one thread.

use std::net::{Ipv4Addr, SocketAddr};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result};
use http_body_util::Full;
use hyper::{Request, Response, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::runtime::RuntimeMetrics;
use tokio::sync::oneshot;
use tokio_rustls::TlsAcceptor;

use super::{CONTENT, Configs, runtime};

/// Answers `GET /N` with N bytes, on a free port of the loopback address, until it is dropped.
#[derive(Debug)]
pub struct Server {
    pub(super) address: SocketAddr,
    pub(super) configs: Configs,
    metrics: RuntimeMetrics,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    /// Starts to listen.
    pub fn start(configs: Configs) -> Result<Self> {
        let (runtime, socket) = (runtime()?, TcpSocket::new_v4()?);
        socket
            .bind((Ipv4Addr::LOCALHOST, 0).into())
            .context("cannot listen on loopback")?;
        let listener = runtime.block_on(async { socket.listen(1024) })?;
        let (address, metrics) = (listener.local_addr()?, runtime.metrics());
        runtime.spawn(accept(listener, configs.server.clone().into()));
        let (stop, stopped) = oneshot::channel();
        let thread = thread::spawn(move || _ = runtime.block_on(stopped));
        Ok(Self {
            address,
            configs,
            metrics,
            running: Some((stop, thread)),
        })
    }

    /// How long its thread has worked and not waited, up to its latest pause.
    pub(super) fn busy(&self) -> Duration {
        self.metrics.worker_total_busy_duration(0)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

/// Errors end a connection or the listening, and the clients report that.
async fn accept(listener: TcpListener, acceptor: TlsAcceptor) {
    while let Ok((socket, _)) = listener.accept().await {
        tokio::spawn(serve(socket, acceptor.clone()));
    }
}

async fn serve(socket: TcpStream, acceptor: TlsAcceptor) -> Result<()> {
    socket.set_nodelay(true)?;
    let stream = TokioIo::new(acceptor.accept(socket).await?);
    let page = service_fn(|request: Request<_>| {
        let size = request
            .uri()
            .path()
            .strip_prefix('/')
            .and_then(|size| size.parse().ok());
        let content = size.and_then(|size: usize| CONTENT.get(..size));
        std::future::ready(
            content
                .map(Full::new)
                .map(Response::new)
                .ok_or("no such page"),
        )
    });
    Ok(http1::Builder::new().serve_connection(stream, page).await?)
}
