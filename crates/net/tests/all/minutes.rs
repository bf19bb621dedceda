//! Slow readers and vanished hosts, which meet TCP's own timers. `.ci/release` runs these side by side.

use socket2::{SockFilter, SockRef};
use tokio::time::Instant;

use super::tunnel::{fill, plain_end, tunnel, tunnel_over};
use super::*;

/// Longer than a host remembers a closed socket, or may be silent.
const LONG: Duration = Duration::from_secs(150);
const LENGTH: usize = 1_400_000;

/// At 10 kB a second.
async fn read_slowly(reader: &mut (impl AsyncRead + Unpin)) {
    let (mut data, mut piece) = (Vec::<u8>::new(), [0; 2500]);
    while let count @ 1.. = reader.read(&mut piece).await.unwrap() {
        data.extend(&piece[..count]);
        sleep(Duration::from_micros(100 * count as u64)).await;
    }
    assert!(data == noise(LENGTH));
}

async fn send_and_drop(mut writer: impl AsyncWrite + Unpin) {
    writer.write_all(&noise(LENGTH)).await.unwrap();
    writer.shutdown().await.unwrap();
}

#[tokio::test]
#[ignore = "takes minutes"]
async fn a_slow_reader_gets_all_that_a_plain_sender_left_behind() {
    let case = async |closes_after: Option<u64>| {
        let [(sender, first), (reader, second)] = tunnel().await;
        let (mut reader, mut writer) = io::split(reader);
        let closing = async {
            if let Some(seconds) = closes_after {
                sleep(Duration::from_secs(seconds)).await;
                writer.shutdown().await.unwrap();
            }
        };
        tokio::join!(send_and_drop(sender), read_slowly(&mut reader), closing);
        drop((reader, writer));
        soon(first).await.unwrap().unwrap();
        soon(second).await.unwrap().unwrap();
    };
    tokio::join!(case(None), case(Some(0)), case(Some(90)));
}

#[tokio::test]
#[ignore = "takes minutes"]
async fn a_slow_reader_gets_all_that_a_dropped_stream_left_behind() {
    let tunnelled = async {
        let (near, far) = pair().await;
        let (mut reader, joined) = plain_end(near).await;
        tokio::join!(send_and_drop(far), read_slowly(&mut reader));
        drop(reader);
        soon(joined).await.unwrap().unwrap();
    };
    let direct = async {
        let (mut near, far) = pair().await;
        tokio::join!(send_and_drop(far), read_slowly(&mut near));
    };
    tokio::join!(tunnelled, direct);
}

#[tokio::test]
#[ignore = "takes minutes"]
async fn a_live_reader_that_pauses_is_never_cut() {
    let [(mut sender, _), (mut reader, _)] = tunnel().await;
    let text = noise(1_000_000).repeat(100);
    let sending = async { sender.write_all(&text).await.and(sender.shutdown().await) };
    let reading = async {
        sleep(LONG).await;
        rest(&mut reader).await
    };
    assert!(tokio::try_join!(sending, reading).unwrap().1 == text);
}

/// From now on the socket hears nothing, as if its cable had been pulled.
fn deafen(socket: &TcpStream) {
    const RETURN: u16 = 6;
    let drop_all = [SockFilter::new(RETURN, 0, 0, 0)];
    SockRef::from(socket).attach_filter(&drop_all).unwrap();
}

/// A channel through a relay that has stopped, and the relay's sockets.
async fn pair_over_cable() -> ((Stream, Stream), [TcpStream; 2]) {
    let mut listener = listen_with(patient()).await;
    let cable = tokio::net::TcpListener::bind(LOOPBACK).await.unwrap();
    let connecting = connector(&client(), &server()).connect(cable.local_addr().unwrap());
    let connecting = tokio::spawn(connecting);
    let mut one = cable.accept().await.unwrap().0;
    let mut other = TcpStream::connect(listener.local_addr()).await.unwrap();
    let opening = async {
        let mut near = connecting.await.unwrap().unwrap();
        near.accepted().await.unwrap();
        // Or the relay would repeat what it has not seen acknowledged, and so not be silent.
        sleep(Duration::from_secs(1)).await;
        (near, listener.accept().await.unwrap())
    };
    tokio::select! {
        streams = opening => (streams, [one, other]),
        _ = io::copy_bidirectional(&mut one, &mut other) => unreachable!(),
    }
}

async fn fails_in_about_two_minutes<T: std::fmt::Debug>(call: impl Future<Output = io::Result<T>>) {
    let start = Instant::now();
    timeout(LONG, call).await.expect("unnoticed").unwrap_err();
    assert!(start.elapsed() > Duration::from_secs(60));
}

#[tokio::test]
#[ignore = "takes minutes"]
async fn a_peer_that_vanishes_is_noticed_whether_idle_or_sent_to_or_full() {
    let library = async {
        let ((mut near, mut far), cable) = pair_over_cable().await;
        cable.iter().for_each(deafen);
        near.write_all(b"a request").await.unwrap();
        tokio::join!(
            fails_in_about_two_minutes(near.read_u8()),
            fails_in_about_two_minutes(far.read_u8())
        );
    };
    let full = async {
        let (streams, cable) = pair_over_cable().await;
        let [(mut near, joined), _] = tunnel_over(streams).await;
        fill(&mut near).await;
        cable.iter().for_each(deafen);
        fails_in_about_two_minutes(async { joined.await? }).await;
        until(|| near.peer_addr().is_err()).await;
    };
    let plain = async {
        let [(mut near, _), (far, _)] = tunnel().await;
        deafen(&far);
        near.write_all(b"a request").await.unwrap();
        fails_in_about_two_minutes(near.read_u8()).await;
    };
    tokio::join!(library, full, plain);
}
