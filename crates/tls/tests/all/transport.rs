//! The largest shares, however the bytes arrive.

use std::io::ErrorKind;
use std::time::Duration;

use latkex_tls::groups::P521_FRODOKEM_1344_AES;
use latkex_tls::{Group, server};
use rustls::crypto::ring::{default_provider, kx_group::X25519};
use rustls::{ALL_VERSIONS, ClientConnection, HandshakeKind};
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::{LazyConfigAcceptor, TlsConnector};

use crate::hello::handshake_records;
use crate::peers::*;

static LARGEST: &Group = &P521_FRODOKEM_1344_AES;

#[test]
fn shares_cross_records_retries_and_one_byte_reads() {
    for server in [
        Server::requiring(&[LARGEST]),
        Server::preferring(&[LARGEST]),
    ] {
        for read_size in [usize::MAX, 1] {
            let retrying = listing(&[X25519, LARGEST.as_kx_group()], ALL_VERSIONS);
            for (client, kind, expected) in [
                (insisting(&[LARGEST]), HandshakeKind::Full, &[2, 2][..]),
                (
                    retrying,
                    HandshakeKind::FullWithHelloRetryRequest,
                    &[1, 1, 2, 2],
                ),
            ] {
                let mut records = Vec::new();
                let mut count =
                    |_, flight: &mut Vec<u8>| records.push(handshake_records(flight).len());
                let connected = connect_through(&client, &server, read_size, &mut count).unwrap();
                assert_eq!(connected.group(), LARGEST.to_string());
                assert_eq!(connected.kind(), kind);
                records.retain(|&count| count > 0);
                assert_eq!(records, expected, "records in each hello");
            }
        }
    }
}

#[test]
fn accept_reports_a_cut_hello_and_one_that_is_not_tls() {
    let configs = server::prefer(default_provider(), &[LARGEST], certified).unwrap();
    let accept = |bytes: &[u8]| {
        let mut socket = Socket::new(usize::MAX);
        socket.incoming.extend(bytes);
        let error = configs.accept(&mut socket).unwrap_err();
        (error.kind(), socket.outgoing)
    };

    let name = "localhost".try_into().unwrap();
    let mut client = ClientConnection::new(insisting(&[LARGEST]), name).unwrap();
    let mut hello = Vec::new();
    client.write_tls(&mut hello).unwrap();
    for length in [0, 1, 5 + (1 << 14), hello.len() - 1] {
        assert_eq!(accept(&hello[..length]), (ErrorKind::UnexpectedEof, vec![]));
    }

    let decode_error = vec![21, 3, 3, 0, 2, 2, 50];
    let refused = accept(b"GET / HTTP/1.1\r\n\r\n");
    assert_eq!(refused, (ErrorKind::InvalidData, decode_error));
}

#[tokio::test]
async fn the_lazy_acceptor_prefers_ours() {
    let configs = server::prefer(default_provider(), &[LARGEST], certified).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    for (list, expected) in [
        (&[X25519, LARGEST.as_kx_group()][..], true),
        (&[X25519], false),
    ] {
        let client = async {
            let socket = TcpStream::connect(listener.local_addr()?).await?;
            let connector = TlsConnector::from(listing(list, ALL_VERSIONS));
            connector
                .connect("localhost".try_into().unwrap(), socket)
                .await
        };
        let server = async {
            let (socket, _) = listener.accept().await?;
            let start = LazyConfigAcceptor::new(Default::default(), socket).await?;
            let config = configs.choose(&start.client_hello());
            start.into_stream(config).await
        };
        let (client, server) = tokio::try_join!(client, server).unwrap();
        assert_eq!(LARGEST.was_negotiated(client.get_ref().1), expected);
        assert_eq!(LARGEST.was_negotiated(server.get_ref().1), expected);
    }
}

#[tokio::test]
async fn the_listener_serves_others_while_one_stalls_and_then_drops_it() {
    let configs = server::prefer(default_provider(), &[LARGEST], certified).unwrap();
    let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut listener = configs.listen(socket, Duration::from_secs(2)).unwrap();
    let mut stalled = TcpStream::connect(listener.local_addr()).await.unwrap();

    let socket = TcpStream::connect(listener.local_addr()).await.unwrap();
    let connector = TlsConnector::from(insisting(&[LARGEST]));
    let client = connector
        .connect("localhost".try_into().unwrap(), socket)
        .await
        .unwrap();
    let (server, from) = listener.accept().await;
    assert!(LARGEST.was_negotiated(server.get_ref().1));
    assert_eq!(from, client.get_ref().0.local_addr().unwrap());
    assert_eq!(stalled.read(&mut [0]).await.unwrap(), 0);
}

/// Certificates are chosen in the same call as the key exchange, for each hello.
#[tokio::test]
async fn the_listener_works_off_the_runtimes_thread_also_after_a_retry() {
    use std::sync::{Arc, Mutex};
    use std::thread::{self, ThreadId};

    use rustls::server::{ClientHello, ResolvesServerCert};

    #[derive(Debug)]
    struct Noting(Arc<dyn ResolvesServerCert>, Arc<Mutex<Vec<ThreadId>>>);

    impl ResolvesServerCert for Noting {
        fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<rustls::sign::CertifiedKey>> {
            self.1.lock().unwrap().push(thread::current().id());
            self.0.resolve(hello)
        }
    }

    let threads = Arc::<Mutex<Vec<_>>>::default();
    let configs = server::prefer(default_provider(), &[LARGEST], |builder| {
        let mut config = certified(builder)?;
        config.cert_resolver = Arc::new(Noting(config.cert_resolver, threads.clone()));
        Ok(config)
    });
    let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut listener = configs
        .unwrap()
        .listen(socket, Duration::from_secs(60))
        .unwrap();
    let socket = TcpStream::connect(listener.local_addr()).await.unwrap();
    let connector = TlsConnector::from(listing(&[X25519, LARGEST.as_kx_group()], ALL_VERSIONS));
    let _client = connector
        .connect("localhost".try_into().unwrap(), socket)
        .await
        .unwrap();
    assert!(LARGEST.was_negotiated(listener.accept().await.0.get_ref().1));
    let threads = threads.lock().unwrap();
    assert!(threads.len() == 2 && !threads.contains(&thread::current().id()));
}
