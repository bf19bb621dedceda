//! The traits by which frameworks take a listener or a connector.

#[cfg(feature = "axum")]
mod for_axum {
    use std::io;
    use std::net::SocketAddr;

    use axum::extract::connect_info::Connected;
    use axum::serve::IncomingStream;

    use crate::{Listener, Peer, Stream};

    impl axum::serve::Listener for Listener {
        type Io = Stream;
        type Addr = SocketAddr;

        async fn accept(&mut self) -> (Stream, SocketAddr) {
            // axum has no way to hear that there are no more.
            let Some(stream) = Self::accept(self).await else {
                return std::future::pending().await;
            };
            let address = stream.peer().address;
            (stream, address)
        }

        fn local_addr(&self) -> io::Result<SocketAddr> {
            Ok(Self::local_addr(self))
        }
    }

    impl Connected<IncomingStream<'_, Listener>> for Peer {
        fn connect_info(incoming: IncomingStream<'_, Listener>) -> Self {
            incoming.io().peer().clone()
        }
    }
}

#[cfg(feature = "hyper")]
mod for_hyper {
    use std::io;
    use std::pin::Pin;
    use std::task::{Context, Poll};

    use http::Uri;
    use hyper_util::client::legacy::connect::{Connected, Connection};
    use hyper_util::rt::TokioIo;

    use crate::{Connector, Stream, invalid};

    impl tower_service::Service<Uri> for Connector {
        type Response = TokioIo<Stream>;
        type Error = io::Error;
        type Future = Pin<Box<dyn Future<Output = io::Result<TokioIo<Stream>>> + Send>>;

        fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
            Poll::Ready(Ok(()))
        }

        fn call(&mut self, uri: Uri) -> Self::Future {
            let connecting = match (uri.scheme_str(), uri.host()) {
                (Some("http"), Some(host)) => {
                    Ok(self.connect(format!("{host}:{}", uri.port_u16().unwrap_or(80))))
                }
                _ => Err(invalid(
                    "the address must start with http://, as the channel takes the place of TLS"
                        .into(),
                )),
            };
            Box::pin(async { connecting?.await.map(TokioIo::new) })
        }
    }

    /// Each response's extensions hold the server's [`Peer`](crate::Peer).
    impl Connection for Stream {
        fn connected(&self) -> Connected {
            Connected::new().extra(self.peer().clone())
        }
    }
}

#[cfg(feature = "tonic")]
mod for_tonic {
    use std::convert::Infallible;
    use std::pin::Pin;
    use std::task::{Context, Poll};

    use crate::{Listener, Peer, Stream};

    impl futures_core::Stream for Listener {
        type Item = Result<Stream, Infallible>;

        fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
            self.poll_accept(cx).map(|stream| stream.map(Ok))
        }
    }

    /// Each request's extensions hold the client's [`Peer`], whose `address` takes the place of
    /// `remote_addr()`.
    impl tonic::transport::server::Connected for Stream {
        type ConnectInfo = Peer;

        fn connect_info(&self) -> Peer {
            self.peer().clone()
        }
    }
}
