//! The client's end.

use latkex_ake::Responder;
use latkex_ake::channel::records;
use tokio::net::TcpListener;

use super::*;

/// A server by hand, which has verified message 3 and has not sent message 4.
async fn before_acceptance() -> (Stream, TcpStream, latkex_ake::Session) {
    let listener = TcpListener::bind(LOOPBACK).await.unwrap();
    let connecting =
        tokio::spawn(connector(&client(), &server()).connect(listener.local_addr().unwrap()));
    let (mut socket, _) = listener.accept().await.unwrap();
    let message = async |socket: &mut TcpStream| {
        let mut message = vec![0; socket.read_u32().await.unwrap() as usize];
        socket.read_exact(&mut message).await.unwrap();
        message
    };
    let (first, known) = (message(&mut socket).await, client());
    let (responder, second) =
        Responder::respond(&server(), known.public(), b"", &first, &mut rng(5)).unwrap();
    socket.write_u32(second.len() as u32).await.unwrap();
    socket.write_all(&second).await.unwrap();
    let session = responder.finish(&message(&mut socket).await).unwrap();
    (soon(connecting).await.unwrap().unwrap(), socket, session)
}

#[tokio::test]
async fn data_goes_before_the_acceptance_has_come() {
    let (mut near, mut socket, session) = before_acceptance().await;
    near.write_all(b"early").await.unwrap();
    let (_, mut opener) = records::split(session);
    let count = soon(socket.read(opener.space())).await.unwrap();
    opener.received(count);
    let mut data = [0; 5];
    assert_eq!((opener.read(&mut data), &data), (Ok(Some(5)), b"early"));
}

#[tokio::test]
async fn a_wrong_or_missing_acceptance_fails_every_read() {
    let forged = [&32u32.to_be_bytes()[..], &[0; 32]].concat();
    let failed = Error::Handshake(latkex_ake::Error::AuthenticationFailed);
    for (bytes, expected) in [
        (&forged[..], failed),
        (&forged[..35], Error::Refused),
        (&[], Error::Refused),
    ] {
        let (mut near, mut socket, _) = before_acceptance().await;
        socket.write_all(bytes).await.unwrap();
        drop(socket);
        for _ in 0..2 {
            assert_eq!(cause(rest(&mut near).await), expected);
        }
        assert_eq!(cause(near.accepted().await), expected);
        assert_eq!(cause(near.shutdown().await), expected);
        assert_eq!(cause(near.finish(PATIENCE).await), expected);
    }
}

#[tokio::test]
async fn a_plain_server_takes_the_early_data() {
    let listener = TcpListener::bind(LOOPBACK).await.unwrap();
    let connecting = connector(&client(), &server()).connect(listener.local_addr().unwrap());
    let asking = async {
        let mut stream = connecting.await?;
        stream.write_all(b"early").await?;
        stream.finish(PATIENCE).await
    };
    let answering = async {
        let (socket, known) = (listener.accept().await?.0, client());
        let mut stream =
            latkex_ake::channel::tokio::accept(socket, &server(), known.public()).await?;
        assert_eq!(rest(&mut stream).await?, b"early");
        stream.finish(PATIENCE).await
    };
    tokio::try_join!(asking, answering).unwrap();
}

#[tokio::test]
async fn peikerts_refusal_is_the_first_reads_error() {
    let [server, stranger] = [1, 2].map(party::<Peikert>);
    let listener = listen(server.clone(), MemoryStore::default()).await;
    let mut stream = connector(&stranger, &server)
        .connect(listener.local_addr())
        .await
        .unwrap();
    stream.write_all(b"early").await.unwrap();
    assert_eq!(cause(rest(&mut stream).await), Error::Refused);
    assert_eq!(listener.control().counters().unknown_peers, 1);
}

#[tokio::test]
async fn a_client_that_only_writes_learns_of_its_refusal() {
    let [server, stranger] = [1, 2].map(party::<Peikert>);
    let listener = listen(server.clone(), MemoryStore::default()).await;
    for length in [0, 5, 10_000_000] {
        let connecting = connector(&stranger, &server).connect(listener.local_addr());
        let mut stream = connecting.await.unwrap();
        let sending = async {
            stream.write_all(&vec![0; length]).await?;
            stream.shutdown().await
        };
        assert_eq!(cause(soon(sending).await), Error::Refused);
    }
}

#[tokio::test]
async fn a_shutdown_waits_for_the_verdict() {
    let (mut near, socket, _) = before_acceptance().await;
    near.write_all(b"early").await.unwrap();
    let brief = Duration::from_millis(200);
    timeout(brief, near.shutdown()).await.unwrap_err();
    timeout(brief, near.accepted()).await.unwrap_err();
    drop(socket);
    assert_eq!(cause(soon(near.shutdown()).await), Error::Refused);
}

#[tokio::test]
async fn servers_are_tried_in_order_and_the_one_that_worked_is_remembered_for_a_minute() {
    let keys = KeyRing::from(client()).with(party::<Peikert>(3)).unwrap();
    let servers = [
        party::<Peikert>(4).public().into(),
        party::<NewHope>(5).public().into(),
        PeerKey::from(server().public()),
    ];
    let connector = Connector::with_options(keys, servers, patient()).unwrap();
    let mut listener = listen_with(patient()).await;
    let control = listener.control();
    for (pause, failures) in [(0, 2), (30, 2), (31, 4)] {
        tokio::time::pause();
        sleep(Duration::from_secs(pause)).await;
        tokio::time::resume();
        let (near, _far) = open(&mut listener, &connector).await;
        assert_eq!(
            (near.peer().fingerprint, near.peer().own_identity),
            (name(&server()), name(&client()))
        );
        until(|| control.counters().unfinished == 0).await;
        assert_eq!(control.counters().refused, failures);
    }
}

#[tokio::test]
async fn a_context_must_match() {
    let mut listener = listen_with(patient().context("billing")).await;
    connector(&client(), &server())
        .connect(listener.local_addr())
        .await
        .unwrap_err();
    let connector =
        Connector::with_options(client(), [server().public()], patient().context("billing"));
    let (mut near, mut far) = open(&mut listener, &connector.unwrap()).await;
    pass(&mut near, &mut far).await;
}

#[tokio::test]
async fn a_silent_server_meets_the_time_limit() {
    let (listener, limit) = (
        TcpListener::bind(LOOPBACK).await.unwrap(),
        Duration::from_millis(50),
    );
    let connector = Connector::with_options(
        client(),
        [server().public()],
        Options::new().time_limit(limit),
    );
    assert_eq!(
        cause(
            connector
                .unwrap()
                .connect(listener.local_addr().unwrap())
                .await
        ),
        Error::TimedOut(limit)
    );
}

/// The first 64 handshakes stall for their whole time limit, while the others wait.
#[tokio::test]
async fn a_wait_for_a_turn_takes_nothing_from_the_handshake_and_the_newest_goes_first() {
    let (silent, limit) = (TcpListener::bind(LOOPBACK).await.unwrap(), PATIENCE);
    let (connector, address) = (
        connector(&client(), &server()),
        silent.local_addr().unwrap(),
    );
    let connect =
        |count| Vec::from_iter((0..count).map(|_| tokio::spawn(connector.connect(address))));
    let (_first, mut sockets) = (connect(64), Vec::new());
    while sockets.len() < 64 {
        sockets.push(silent.accept().await.unwrap());
    }
    let pass = async |time| {
        tokio::time::pause();
        sleep(time).await;
        tokio::time::resume();
    };
    pass(limit / 4).await;
    let oldest = connect(1).remove(0);
    pass(limit / 4).await;
    let newest = connect(64);
    pass(limit / 2 + limit / 8).await;
    while sockets.len() < 128 {
        sockets.push(silent.accept().await.unwrap());
    }
    pass(limit / 2).await;
    assert!(
        oldest
            .await
            .unwrap()
            .unwrap_err()
            .to_string()
            .starts_with("overloaded")
    );
    assert!(!newest.iter().any(|task| task.is_finished()));
}

#[tokio::test]
async fn a_server_that_is_replaced_during_its_handshake_gets_no_stream() {
    let next = party::<NewHope>(3);
    let (socket, connector) = (
        TcpListener::bind(LOOPBACK).await.unwrap(),
        connector(&client(), &server()),
    );
    let address = socket.local_addr().unwrap();
    let connecting = tokio::spawn(connector.connect(address));
    let (mut begun, _) = socket.accept().await.unwrap();
    connector.replace(client(), [next.public()]).unwrap();

    let keys = KeyRing::from(server()).with(next.clone()).unwrap();
    let listener = Listener::new(
        socket,
        keys,
        MemoryStore::new([client().public()]),
        patient(),
    );
    let mut onward = TcpStream::connect(address).await.unwrap();
    tokio::spawn(async move { io::copy_bidirectional(&mut begun, &mut onward).await });
    assert_eq!(
        soon(connecting).await.unwrap().unwrap().peer().fingerprint,
        name(&next)
    );
    assert_eq!(
        listener
            .unwrap()
            .accept()
            .await
            .unwrap()
            .peer()
            .own_identity,
        name(&next)
    );
}

#[tokio::test]
async fn keys_that_cannot_work_are_refused_and_leave_the_old_ones() {
    let connector = connector(&client(), &server());
    let other_suite = connector.replace(client(), [party::<Peikert>(3).public()]);
    assert!(
        other_suite
            .unwrap_err()
            .to_string()
            .ends_with("we have no identity of that suite")
    );
    let mut listener = listen_with(patient()).await;
    open(&mut listener, &connector).await;
    connector.replace(client(), Vec::<PeerKey>::new()).unwrap();
    let nobody = connector.connect(listener.local_addr()).await.unwrap_err();
    assert!(nobody.to_string().contains("no server's identity to trust"));
    let nobody = Connector::new(client(), Vec::<PeerKey>::new());
    assert!(nobody.unwrap_err().to_string().contains("needs a server"));
}
