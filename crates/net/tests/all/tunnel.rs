//! `Stream::join` at both ends of a channel.

use tokio::net::TcpListener;
use tokio::task::JoinHandle;

use super::*;

pub type Joined = JoinHandle<io::Result<()>>;

/// Two plain sockets that reach each other through a channel, and the tasks between them.
pub async fn tunnel() -> [(TcpStream, Joined); 2] {
    tunnel_over(pair().await).await
}

pub async fn tunnel_over((near, far): (Stream, Stream)) -> [(TcpStream, Joined); 2] {
    [plain_end(near).await, plain_end(far).await]
}

pub async fn plain_end(stream: Stream) -> (TcpStream, Joined) {
    let listener = TcpListener::bind(LOOPBACK).await.unwrap();
    let outer = TcpStream::connect(listener.local_addr().unwrap()).await;
    let inner = listener.accept().await.unwrap().0;
    (outer.unwrap(), tokio::spawn(stream.join(inner)))
}

fn reset(socket: TcpStream) {
    socket2::SockRef::from(&socket)
        .set_linger(Some(Duration::ZERO))
        .unwrap();
}

#[tokio::test]
async fn a_half_close_is_passed_on_and_the_other_direction_goes_on() {
    for first in [0, 1] {
        let mut ends = tunnel().await;
        ends.rotate_left(first);
        let [(mut asker, near), (mut answerer, far)] = ends;
        asker.write_all(b"question").await.unwrap();
        asker.shutdown().await.unwrap();
        assert_eq!(rest(&mut answerer).await.unwrap(), b"question");
        tokio::spawn(async move { answerer.write_all(&noise(5_000_000)).await });
        assert!(rest(&mut asker).await.unwrap() == noise(5_000_000));
        soon(near).await.unwrap().unwrap();
        soon(far).await.unwrap().unwrap();
    }
}

#[tokio::test]
async fn a_reset_is_passed_on_after_what_came_before_it() {
    let [(mut near, _), (mut far, _)] = tunnel().await;
    pass(&mut near, &mut far).await;
    far.write_all(b"why").await.unwrap();
    reset(far);
    let mut heard = Vec::new();
    let end = soon(near.read_to_end(&mut heard)).await;
    assert_eq!(
        (end.unwrap_err().kind(), &heard[..]),
        (ErrorKind::ConnectionReset, &b"why"[..])
    );
}

#[tokio::test]
async fn a_cut_channel_resets_both_sides() {
    let [(mut near, joined), (mut far, other)] = tunnel().await;
    pass(&mut near, &mut far).await;
    joined.abort();
    for socket in [&mut near, &mut far] {
        assert_eq!(
            rest(socket).await.unwrap_err().kind(),
            ErrorKind::ConnectionReset
        );
    }
    soon(other).await.unwrap().unwrap_err();
}

#[tokio::test]
async fn a_side_that_vanishes_after_its_half_close_ends_a_quiet_tunnel() {
    let [(mut near, first), (mut far, second)] = tunnel().await;
    near.shutdown().await.unwrap();
    assert_eq!(rest(&mut far).await.unwrap(), b"");
    reset(near);
    soon(first).await.unwrap().unwrap_err();
    soon(second).await.unwrap().unwrap_err();
}

/// Writes until the tunnel takes no more.
pub async fn fill(socket: &mut TcpStream) {
    while timeout(Duration::from_millis(50), socket.write(&[0; 1 << 16]))
        .await
        .is_ok()
    {}
}

/// Which direction meets the reset first is a matter of chance.
#[tokio::test]
async fn a_reset_that_a_write_meets_is_no_clean_end() {
    for _ in 0..12 {
        let [(mut near, _), (mut far, _)] = tunnel().await;
        fill(&mut near).await;
        far.write_all(b"partial").await.unwrap();
        reset(far);
        assert_eq!(
            rest(&mut near).await.unwrap_err().kind(),
            ErrorKind::ConnectionReset
        );
    }
}

#[tokio::test]
async fn the_listener_can_cut_a_tunnel_whose_plain_side_is_not_reading() {
    let mut listener = listen_with(patient()).await;
    let streams = open(&mut listener, &connector(&client(), &server())).await;
    let [(mut near, _), (mut far, joined)] = tunnel_over(streams).await;
    fill(&mut near).await;
    assert_eq!(listener.control().shutdown(Duration::ZERO).await, 1);
    assert_eq!(
        soon(joined).await.unwrap().unwrap_err().kind(),
        ErrorKind::ConnectionAborted
    );
    rest(&mut far).await.unwrap_err();
}

#[tokio::test]
async fn a_reader_that_is_stalled_is_reset_when_the_far_end_or_its_tunnel_goes() {
    for is_tunnels_death in [false, true] {
        let [(mut near, first), (far, second)] = tunnel().await;
        fill(&mut near).await;
        match is_tunnels_death {
            true => first.abort(),
            false => reset(near),
        }
        soon(second).await.unwrap().unwrap_err();
        until(|| far.peer_addr().is_err()).await;
    }
}

#[tokio::test]
async fn a_tunnel_that_is_dropped_after_a_half_close_still_resets() {
    let [(mut near, first), (mut far, second)] = tunnel().await;
    near.shutdown().await.unwrap();
    assert_eq!(rest(&mut far).await.unwrap(), b"");
    first.abort();
    soon(second).await.unwrap().unwrap_err();
}

#[tokio::test]
#[cfg(target_os = "linux")]
async fn a_plain_end_that_has_left_fails_the_senders_finish() {
    for length in [1, 1000] {
        let (mut sender, far) = pair().await;
        let (backend, joined) = plain_end(far).await;
        drop(backend);
        assert_eq!(rest(&mut sender).await.unwrap(), b"");
        sender.write_all(&noise(length)).await.unwrap();
        assert_eq!(cause(sender.finish(PATIENCE).await), Error::Undelivered);
        soon(joined).await.unwrap().unwrap_err();
    }
}
