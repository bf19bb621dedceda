//! The tunnel as a library: its two ends, Unix sockets and the PROXY header.

use latkex_net::tunnel::{Backend, Forwarder, serve};
use tokio::net::TcpListener;

use super::*;

async fn forwarder(from: &str, backend: Backend) -> (Forwarder, Control) {
    let billing = PeerKey::from(client().public()).with_name("billing");
    let listener = listen(server(), MemoryStore::new([billing])).await;
    let (to, control) = (listener.local_addr().to_string(), listener.control());
    tokio::spawn(serve(listener, backend));
    let forwarder = Forwarder::bind(from, connector(&client(), &server()), &to).await;
    (forwarder.unwrap(), control)
}

async fn tcp_backend() -> (TcpListener, Backend) {
    let port = TcpListener::bind(LOOPBACK).await.unwrap();
    let backend = Backend::new(&port.local_addr().unwrap().to_string());
    (port, backend.unwrap())
}

/// The bytes are those of HAProxy's proxy-protocol.txt, section 2.2.
#[tokio::test]
async fn the_header_has_the_clients_address_fingerprint_name_and_suite() {
    let (port, backend) = tcp_backend().await;
    let (forwarder, control) = forwarder(LOOPBACK, backend.proxy_protocol()).await;
    let mut near = TcpStream::connect(forwarder.local_addrs()[0])
        .await
        .unwrap();
    near.write_all(b"data").await.unwrap();
    near.shutdown().await.unwrap();
    let mut far = soon(port.accept()).await.unwrap().0;
    let received = rest(&mut far).await.unwrap();
    let (peer, fingerprint) = (&control.connections()[0], name(&client()).to_string());
    let expected = [
        &b"\r\n\r\n\0\r\nQUIT\n\x21\x11\0\x73\x7F\0\0\x01\x7F\0\0\x01"[..],
        &peer.address.port().to_be_bytes(),
        &received[26..28],
        b"\xE0\0\x40",
        fingerprint.as_bytes(),
        b"\xE1\0\x07billing\xE2\0\x17FSXY-X25519-NewHope1024data",
    ];
    assert_eq!(received, expected.concat());
}

#[tokio::test]
async fn a_forwarders_end_resets_what_it_carries() {
    for is_dropped in [false, true] {
        let (port, backend) = tcp_backend().await;
        let (forwarder, _) = forwarder(LOOPBACK, backend).await;
        let address = forwarder.local_addrs()[0];
        let mut near = TcpStream::connect(address).await.unwrap();
        let mut far = soon(port.accept()).await.unwrap().0;
        pass(&mut near, &mut far).await;
        match is_dropped {
            true => drop(forwarder),
            false => assert_eq!(forwarder.shutdown(Duration::from_millis(20)).await, 1),
        }
        for socket in [&mut near, &mut far] {
            assert_eq!(
                rest(socket).await.unwrap_err().kind(),
                ErrorKind::ConnectionReset
            );
        }
    }
}

#[tokio::test]
async fn a_plain_client_is_reset_if_the_server_or_its_backend_is_down() {
    // Bound but not listening, so nobody else gets the port.
    let nobody = TcpSocket::new_v4().unwrap();
    nobody.bind(LOOPBACK.parse().unwrap()).unwrap();
    let nobody = nobody
        .local_addr()
        .map(|it| (it.to_string(), nobody))
        .unwrap();
    let no_server = Forwarder::bind(LOOPBACK, connector(&client(), &server()), &nobody.0).await;
    for forwarder in [
        no_server.unwrap(),
        forwarder(LOOPBACK, Backend::new(&nobody.0).unwrap())
            .await
            .0,
    ] {
        let end = async { rest(&mut TcpStream::connect(forwarder.local_addrs()[0]).await?).await };
        assert_eq!(end.await.unwrap_err().kind(), ErrorKind::ConnectionReset);
    }
}

#[tokio::test]
async fn addresses_that_cannot_work_or_are_open_to_others_are_refused() {
    let bind = async |from, to| {
        Forwarder::bind(from, connector(&client(), &server()), to)
            .await
            .unwrap_err()
    };
    assert!(
        bind("0.0.0.0:0", "localhost:1")
            .await
            .to_string()
            .contains("act as our identity")
    );
    assert!(
        bind(LOOPBACK, "localhost")
            .await
            .to_string()
            .contains("HOST:PORT")
    );
    for address in [
        "unix:",
        &format!("unix:{}", "x".repeat(200)),
        "http://ledger:80",
        "ledger",
    ] {
        assert_eq!(
            Backend::new(address).unwrap_err().kind(),
            ErrorKind::InvalidInput
        );
    }
}

#[cfg(unix)]
mod unix {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use tokio::net::{UnixSocket, UnixStream};

    use super::*;

    fn address(folder: &tempfile::TempDir, name: &str) -> (String, std::path::PathBuf) {
        let path = folder.path().join(name);
        (format!("unix:{}", path.display()), path)
    }

    #[tokio::test]
    async fn a_burst_waits_for_a_short_backlog_and_carries_every_byte_and_half_close() {
        let folder = tempfile::tempdir().unwrap();
        let [from, to] = ["from", "to"].map(|it| address(&folder, it));
        let port = UnixSocket::new_stream().unwrap();
        port.bind(&to.1).unwrap();
        let port = port.listen(1).unwrap();
        let (forwarder, control) = forwarder(&from.0, Backend::new(&to.0).unwrap()).await;
        let mut clients = tokio::task::JoinSet::new();
        for number in 0..8 {
            let mut near = UnixStream::connect(&from.1).await.unwrap();
            clients.spawn(async move {
                let question = noise(number * 150_000);
                near.write_all(&question).await.unwrap();
                near.shutdown().await.unwrap();
                assert!(rest(&mut near).await.unwrap() == question);
            });
        }
        until(|| control.counters().open == 8).await;
        for _ in 0..8 {
            let mut far = soon(port.accept()).await.unwrap().0;
            let question = rest(&mut far).await.unwrap();
            far.write_all(&question).await.unwrap();
        }
        soon(clients.join_all()).await;
        assert_eq!(forwarder.shutdown(PATIENCE).await, 0);
        assert!(!from.1.exists());
    }

    #[tokio::test]
    #[cfg(target_os = "linux")]
    async fn a_backend_that_leaves_data_unread_is_a_reset() {
        for half_closes_first in [false, true] {
            let folder = tempfile::tempdir().unwrap();
            let (to, path) = address(&folder, "to");
            let port = tokio::net::UnixListener::bind(path).unwrap();
            let listener = listen_with(patient()).await;
            let mut near = connector(&client(), &server())
                .connect(listener.local_addr())
                .await
                .unwrap();
            let control = listener.control();
            until(|| control.counters().open == 1).await;
            tokio::spawn(serve(listener, Backend::new(&to).unwrap()));
            near.write_all(b"read me").await.unwrap();
            let mut far = soon(port.accept()).await.unwrap().0;
            far.read_u8().await.unwrap();
            if half_closes_first {
                far.shutdown().await.unwrap();
                assert_eq!(rest(&mut near).await.unwrap(), b"");
            }
            drop(far);
            until(|| control.counters().open == 0).await;
            near.finish(PATIENCE).await.unwrap_err();
        }
    }

    #[cfg(target_os = "linux")]
    mod minutes {
        use super::*;

        #[tokio::test]
        #[ignore = "waits for TCP's keepalive"]
        async fn a_backend_that_has_closed_frees_its_place_though_the_client_stays() {
            let folder = tempfile::tempdir().unwrap();
            let (to, path) = address(&folder, "to");
            let port = tokio::net::UnixListener::bind(path).unwrap();
            let (forwarder, control) = forwarder(LOOPBACK, Backend::new(&to).unwrap()).await;
            let mut near = TcpStream::connect(forwarder.local_addrs()[0])
                .await
                .unwrap();
            soon(port.accept())
                .await
                .unwrap()
                .0
                .write_all(b"bye")
                .await
                .unwrap();
            assert_eq!(rest(&mut near).await.unwrap(), b"bye");
            until(|| control.counters().open == 0).await;
        }
    }

    #[tokio::test]
    async fn the_socket_is_private_and_replaces_only_a_dead_one() {
        let folder = tempfile::tempdir().unwrap();
        let (from, path) = address(&folder, "from");
        let bind =
            async || Forwarder::bind(&from, connector(&client(), &server()), "127.0.0.1:1").await;
        fs::write(&path, "precious").unwrap();
        assert_eq!(bind().await.unwrap_err().kind(), ErrorKind::AlreadyExists);
        assert_eq!(fs::read(&path).unwrap(), b"precious");
        fs::remove_file(&path).unwrap();

        let other = std::os::unix::net::UnixListener::bind(&path).unwrap();
        assert_eq!(bind().await.unwrap_err().kind(), ErrorKind::AddrInUse);
        drop(other);
        let _forwarder = bind().await.unwrap();
        assert_eq!(
            fs::metadata(&path).unwrap().permissions().mode() & 0o777,
            0o600
        );
    }
}
