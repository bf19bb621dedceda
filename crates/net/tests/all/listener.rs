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
    assert_eq!(rest(&mut silent[0]).await.unwrap(), []);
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
            .matches(text)
            .count()
    };

    let listener = listen_with(patient()).await;
    let (control, address) = (listener.control(), listener.local_addr());
    let _silent = from(1, address).await;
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
    until(|| control.counters().refused == 130).await;
    assert_eq!(count("version 9"), 100);
    assert_eq!(count(&format!("unknown peer {}", name(&stranger))), 1);

    tokio::time::pause();
    sleep(2 * PATIENCE).await;
    assert_eq!(count("30 more refusals"), 1);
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
