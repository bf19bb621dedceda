//! Listing connections, and ending them by choice or by time.

use std::sync::Arc;

use tokio::sync::Semaphore;
use tokio::time::{Instant, advance, pause, resume};

use super::*;

async fn assert_reset_here(stream: &mut Stream, kind: ErrorKind, cause: &str) {
    let error = rest(stream).await.unwrap_err();
    assert!(
        error.kind() == kind && error.to_string().contains(cause),
        "{error:?}"
    );
}

#[tokio::test]
async fn either_end_lists_its_connections_and_closes_only_those_chosen() {
    let (stolen, next) = (server(), party::<NewHope>(3));
    let keys = KeyRing::from(stolen.clone()).with(next.clone()).unwrap();
    let mut listener = listen(keys, MemoryStore::new([client().public()])).await;
    let (control, connector) = (listener.control(), connector(&client(), &stolen));
    let mut old = [
        open(&mut listener, &connector).await,
        open(&mut listener, &connector).await,
    ];
    connector.replace(client(), [next.public()]).unwrap();
    let (mut near, mut far) = open(&mut listener, &connector).await;
    assert_eq!(
        control.connections(),
        [&old[0].1, &old[1].1, &far].map(|it| it.peer().clone())
    );
    assert_eq!(
        connector.connections(),
        [&old[0].0, &old[1].0, &near].map(|it| it.peer().clone())
    );

    let (stolen, first) = (name(&stolen), old[0].1.peer().address);
    assert_eq!(
        control.close(move |it| it.own_identity == stolen && it.address == first),
        1
    );
    assert_reset_here(&mut old[0].1, ErrorKind::ConnectionAborted, "told to close").await;
    assert_eq!(cause(rest(&mut old[0].0).await), Error::Cut);
    assert_eq!(
        (control.counters().open, control.connections().len()),
        (2, 2)
    );

    assert_eq!(connector.close(move |it| it.fingerprint == stolen), 2);
    assert_eq!(cause(rest(&mut old[1].1).await), Error::Cut);
    assert_eq!(connector.connections(), [near.peer().clone()]);
    pass(&mut near, &mut far).await;
}

/// Holds each look-up until it has a permit.
struct Gated(Arc<Semaphore>, Arc<Semaphore>);

impl PeerStore for Gated {
    async fn look_up(&self, _: &Fingerprint) -> Result<Option<PeerKey>, StoreError> {
        self.1.add_permits(1);
        drop(self.0.acquire().await?);
        Ok(Some(client().public().into()))
    }
}

#[tokio::test]
async fn a_handshake_that_has_begun_is_closed_too_and_a_later_one_is_not() {
    for closes_at_server in [true, false] {
        let [gate, asked] = [(); 2].map(|()| Arc::new(Semaphore::new(0)));
        let mut listener = listen(server(), Gated(gate.clone(), asked.clone())).await;
        let (control, connector) = (listener.control(), connector(&client(), &server()));
        let connecting = tokio::spawn(connector.connect(listener.local_addr()));
        drop(soon(asked.acquire()).await);
        // The order that counts is far down a long chain.
        for number in 0..50_000 {
            let is_chosen = move |_: &Peer| number == 49_990;
            let closed = if closes_at_server {
                control.close(is_chosen)
            } else {
                connector.close(is_chosen)
            };
            assert_eq!(closed, 0);
        }
        gate.add_permits(100);
        let accepted = async { connecting.await.unwrap()?.accepted().await };
        soon(accepted).await.unwrap_err();
        let (mut near, mut far) = open(&mut listener, &connector).await;
        pass(&mut near, &mut far).await;
    }
}

const HOUR: Duration = Duration::from_secs(3600);

/// Moves the clock on by the watchdogs' own steps.
async fn wait(time: Duration) {
    pause();
    let end = Instant::now() + time;
    while Instant::now() < end {
        advance(Duration::from_secs(5)).await;
    }
    resume();
}

#[tokio::test]
async fn an_idle_limit_spares_a_connection_that_moves_either_way() {
    let mut listener = listen_with(patient().idle_limit(HOUR)).await;
    let (mut near, mut far) = open(&mut listener, &connector(&client(), &server())).await;
    for round in 0..4 {
        wait(HOUR * 3 / 4).await;
        match round < 2 {
            true => pass(&mut near, &mut far).await,
            false => pass(&mut far, &mut near).await,
        }
    }
    wait(HOUR * 5 / 4).await;
    assert_eq!(listener.control().connections(), []);
    assert_reset_here(&mut far, ErrorKind::TimedOut, "idle limit").await;
    assert_eq!(cause(rest(&mut near).await), Error::Cut);
}

#[tokio::test]
async fn a_maximum_age_ends_a_busy_connection_and_there_is_none_by_default() {
    let mut listener = listen_with(patient()).await;
    let mortal = Connector::with_options(client(), [server().public()], patient().max_age(HOUR));
    let (mut near, mut far) = open(&mut listener, &mortal.unwrap()).await;
    let (mut other_near, mut other_far) =
        open(&mut listener, &connector(&client(), &server())).await;
    for _ in 0..3 {
        pass(&mut near, &mut far).await;
        wait(HOUR * 2 / 5).await;
    }
    assert_reset_here(&mut near, ErrorKind::TimedOut, "maximum age").await;
    assert_eq!(cause(rest(&mut far).await), Error::Cut);
    pass(&mut other_near, &mut other_far).await;

    for options in [
        patient().time_limit(Duration::ZERO),
        patient().max_age(Duration::ZERO),
        patient().idle_limit(Duration::ZERO),
    ] {
        let refusal = Connector::with_options(client(), [server().public()], options);
        assert!(refusal.unwrap_err().to_string().contains("of zero"));
    }
}
