//! Strangers, limits and shutting down.

use std::sync::{Arc, Mutex};

use super::*;

/// A handshake by hand, which has had its answer and has yet to send message 3.
struct HalfOpen(TcpStream, Vec<u8>);

fn framed(message: &[u8]) -> Vec<u8> {
    [&(message.len() as u32).to_be_bytes()[..], message].concat()
}

async fn message(socket: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut message = vec![0; soon(socket.read_u32()).await? as usize];
    socket.read_exact(&mut message).await.map(|_| message)
}

impl HalfOpen {
    async fn new(mut socket: TcpStream) -> Self {
        let (initiator, first) =
            Initiator::start(&client(), server().public(), b"", &mut rng(5)).unwrap();
        socket.write_all(&framed(&first)).await.unwrap();
        let (_, third) = initiator
            .finish(&message(&mut socket).await.unwrap())
            .unwrap();
        Self(socket, third)
    }

    async fn gets_in(mut self) -> bool {
        self.0.write_all(&framed(&self.1)).await.is_ok() && message(&mut self.0).await.is_ok()
    }
}

/// A connection from 127.0.0.`host`. Only Linux has any but the first.
async fn from(host: u8, address: SocketAddr) -> TcpStream {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, host], 0).into()).unwrap();
    socket.connect(address).await.unwrap()
}

#[tokio::test]
async fn silent_connections_push_each_other_out_and_not_one_that_is_further_on() {
    let listener = listen_with(patient().max_unfinished(8)).await;
    let (control, address) = (listener.control(), listener.local_addr());
    let honest = HalfOpen::new(from(1, address).await).await;
    let mut silent = Vec::new();
    for _ in 0..50 {
        silent.push(from(1, address).await);
    }
    until(|| control.counters().dropped == 43).await;
    assert_eq!(control.counters().unfinished, 8);
    assert_eq!(rest(&mut silent[0]).await.unwrap(), b"");
    assert!(honest.gets_in().await);
}

#[tokio::test]
async fn stalled_handshakes_do_not_keep_a_newcomer_out() {
    let listener = listen_with(patient().max_unfinished(8)).await;
    let (address, mut stalled) = (listener.local_addr(), Vec::new());
    for _ in 0..8 {
        stalled.push(HalfOpen::new(from(1, address).await).await);
    }
    let (newcomer, _next) = (from(1, address).await, from(1, address).await);
    until(|| listener.control().counters().dropped == 2).await;
    assert!(HalfOpen::new(newcomer).await.gets_in().await);
    assert!(!stalled.remove(0).gets_in().await);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs 127.0.0.2")]
async fn a_source_that_crowds_pushes_out_only_its_own() {
    for options in [
        patient().max_unfinished_per_source(4),
        patient().max_unfinished(5),
    ] {
        let listener = listen_with(options).await;
        let (control, address) = (listener.control(), listener.local_addr());
        let (quiet, mut crowd) = (from(2, address).await, Vec::new());
        for _ in 0..20 {
            crowd.push(from(1, address).await);
        }
        until(|| control.counters().dropped == 16).await;
        assert_eq!(control.counters().unfinished, 5);
        assert!(HalfOpen::new(quiet).await.gets_in().await);
    }
}

#[tokio::test]
async fn an_honest_burst_from_one_address_waits_and_loses_nothing_even_beside_junk() {
    let mut listener = listen_with(patient().max_unfinished(200)).await;
    let (control, address) = (listener.control(), listener.local_addr());
    tokio::spawn(async move { while listener.accept().await.is_some() {} });
    for _ in 0..50 {
        from(1, address).await.write_all(b"GET ").await.unwrap();
    }
    until(|| control.counters().refused == 50).await;
    let mut burst = tokio::task::JoinSet::new();
    for connector in [(); 5].map(|()| connector(&client(), &server())) {
        for connecting in [(); 64].map(|()| connector.connect(address)) {
            burst.spawn(async { connecting.await?.accepted().await });
        }
    }
    burst.join_all().await.into_iter().for_each(Result::unwrap);
    assert_eq!(control.counters().dropped, 0);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs 127.0.0.2")]
async fn silent_connections_that_leave_before_they_stall_are_a_flood_too() {
    let listener = listen_with(patient().max_unfinished(8)).await;
    let (control, address) = (listener.control(), listener.local_addr());
    let mut crowd = std::collections::VecDeque::new();
    while control.counters().dropped == 0 {
        assert!(control.counters().empty < 100, "none is dropped");
        while crowd.len() < 30 {
            crowd.push_back(from(2, address).await);
        }
        sleep(Duration::from_millis(40)).await;
        crowd.pop_front();
    }
    assert!(HalfOpen::new(from(1, address).await).await.gets_in().await);
}

#[tokio::test]
async fn connections_past_a_cap_wait_for_room_and_keep_no_other_peer_out() {
    let (hog, other) = (connector(&client(), &server()), party(3));
    let peers = MemoryStore::new([client().public(), other.public()]);
    let (other, options) = (
        connector(&other, &server()),
        patient().max_connections(4).max_per_peer(2),
    );
    let mut listener = Listener::bind_with(LOOPBACK, server(), peers, options)
        .await
        .unwrap();
    let mut held = vec![
        open(&mut listener, &hog).await,
        open(&mut listener, &hog).await,
    ];
    let (address, brief) = (listener.local_addr(), Duration::from_millis(200));

    let mut third = hog.connect(address).await.unwrap();
    timeout(brief, third.accepted()).await.unwrap_err();
    held.push(open(&mut listener, &other).await);
    held.remove(0);
    soon(third.accepted()).await.unwrap();
    held.push((third, listener.accept().await.unwrap()));
    held.push(open(&mut listener, &other).await);

    let mut fifth = tokio::spawn(other.connect(address));
    timeout(brief, &mut fifth).await.unwrap_err();
    held.pop();
    soon(fifth.await.unwrap().unwrap().accepted())
        .await
        .unwrap();
    assert_eq!(listener.control().counters().dropped, 0);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs 127.0.0.2")]
async fn every_address_is_served_on_one_port_and_none_may_be_taken() {
    let at = |hosts: &[[u8; 4]], port| {
        Vec::from_iter(hosts.iter().map(|&it| SocketAddr::from((it, port))))
    };
    let bind = async |addresses: Vec<_>| {
        Listener::bind(
            &addresses[..],
            server(),
            MemoryStore::new([client().public()]),
        )
        .await
    };
    // This host does not have the second.
    let hosts = [
        [127, 0, 0, 2],
        [192, 0, 2, 1],
        [127, 0, 0, 3],
        [127, 0, 0, 2],
    ];
    let listener = bind(at(&hosts, 0)).await.unwrap();
    let port = listener.local_addr().port();
    assert_eq!(listener.local_addrs(), at(&[hosts[0], hosts[2]], port));
    for address in listener.local_addrs() {
        connector(&client(), &server())
            .connect(address)
            .await
            .unwrap();
    }
    let second = bind(at(&[[127, 0, 0, 4], hosts[2]], port)).await;
    assert_eq!(second.unwrap_err().kind(), ErrorKind::AddrInUse);
}

#[derive(Clone, Default)]
struct Events(Arc<Mutex<Vec<u8>>>);

impl std::io::Write for Events {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        std::io::Write::write(&mut *self.0.lock().unwrap(), bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[tokio::test]
async fn each_refusal_is_counted_and_reported_with_its_cause_up_to_a_rate() {
    let events = Events::default();
    let writer = events.clone();
    let subscriber = tracing_subscriber::fmt()
        .with_writer(move || writer.clone())
        .finish();
    // With a single subscriber, tracing would let another test's thread switch these events off.
    let _second = tracing::Dispatch::new(tracing::subscriber::NoSubscriber::new());
    let _guard = tracing::subscriber::set_default(subscriber);
    let count = |text: &str| {
        String::from_utf8_lossy(&events.0.lock().unwrap())
            .lines()
            .filter(|line| line.contains(text))
            .count()
    };

    let listener = listen_with(patient()).await;
    let (control, address) = (listener.control(), listener.local_addr());
    let _silent = from(1, address).await;
    for _ in 0..120 {
        drop(from(1, address).await);
    }
    for start in [&b"GET / HTTP/1.1"[..], &[0x16, 3, 1, 2, 0]] {
        from(1, address).await.write_all(start).await.unwrap();
    }
    until(|| (control.counters().empty, control.counters().refused) == (120, 2)).await;
    assert_eq!(
        [count("refused"), count("speaks HTTP"), count("speaks TLS")],
        [2, 1, 1]
    );
    for _ in 0..130 {
        from(1, address)
            .await
            .write_all(&framed(&[9; 20]))
            .await
            .unwrap();
    }
    let stranger = party(3);
    connector(&stranger, &server())
        .connect(address)
        .await
        .unwrap_err();
    until(|| control.counters().refused == 132).await;
    assert_eq!(count("version 9"), 98);
    assert_eq!(count(&format!("unknown peer {}", name(&stranger))), 1);

    tokio::time::pause();
    sleep(2 * PATIENCE).await;
    assert_eq!(count("32 more refusals"), 1);
    assert_eq!(count("the handshake took more than 60s"), 1);
    let counters = control.counters();
    assert_eq!(
        (
            counters.unknown_peers,
            counters.timed_out,
            counters.unfinished
        ),
        (1, 1, 0)
    );
}

#[tokio::test]
async fn a_shutdown_closes_the_port_and_waits_for_handshakes_and_streams() {
    let mut listener = listen_with(patient()).await;
    let (control, address) = (listener.control(), listener.local_addr());
    let late = HalfOpen::new(from(1, address).await).await;
    let (mut near, mut far) = open(&mut listener, &connector(&client(), &server())).await;
    let shutdown = tokio::spawn(async move { control.shutdown(PATIENCE).await });
    soon(async { while TcpStream::connect(address).await.is_ok() {} }).await;

    assert!(late.gets_in().await);
    assert!(listener.accept().await.is_some());
    assert!(soon(listener.accept()).await.is_none());
    pass(&mut near, &mut far).await;
    assert!(!shutdown.is_finished());
    drop(far);
    assert_eq!(soon(shutdown).await.unwrap(), 0);
}

#[tokio::test]
async fn a_shutdown_resets_what_outlasts_it() {
    let mut listener = listen_with(patient()).await;
    let (control, address) = (listener.control(), listener.local_addr());
    let late = HalfOpen::new(from(1, address).await).await;
    let (mut near, mut far) = open(&mut listener, &connector(&client(), &server())).await;
    pass(&mut far, &mut near).await;
    assert_eq!(control.shutdown(Duration::from_millis(20)).await, 1);
    rest(&mut near).await.unwrap_err();
    assert!(soon(listener.accept()).await.is_none());
    assert!(!late.gets_in().await);
}

#[tokio::test]
async fn senseless_options_are_refused_at_once() {
    for (options, cause) in [
        (patient().workers(0), "workers must be from 1"),
        (
            patient().max_unfinished(usize::MAX),
            "max_unfinished must be from 1 to 2^20",
        ),
        (
            patient().context([0; 65536]),
            "at most 65535 bytes, got 65536",
        ),
    ] {
        let outcome =
            Listener::bind_with(LOOPBACK, server(), MemoryStore::default(), options).await;
        assert!(outcome.unwrap_err().to_string().contains(cause), "{cause}");
    }
}
