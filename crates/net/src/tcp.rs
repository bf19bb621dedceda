//! TCP's settings, and what a socket can tell of the other host. Only Linux tells much.

use std::io;
use std::net::{Shutdown, SocketAddr};
use std::time::Duration;

pub use latkex_simd::system::{tcp_status as status, unacknowledged};
use socket2::{SockRef, TcpKeepalive};
use tokio::io::Interest;
use tokio::net::{TcpSocket, TcpStream};
use tokio::time::{Instant, sleep};

/// How long a connection is quiet before its first keepalive probe.
pub const IDLE: Duration = Duration::from_secs(60);
/// A host that answers nothing for this long has vanished.
const SILENCE: Duration = Duration::from_secs(120);
/// How often that is looked for.
pub const WATCH_INTERVAL: Duration = Duration::from_secs(5);
const KEEPALIVE: TcpKeepalive = TcpKeepalive::new()
    .with_time(IDLE)
    .with_interval(Duration::from_secs(10))
    .with_retries(6);

/// These settings fail only if the connection has already ended.
pub fn tune(tcp: &TcpStream) {
    let _ = tcp.set_nodelay(true);
    let _ = SockRef::from(tcp).set_tcp_keepalive(&KEEPALIVE);
    // Or a reader that has long paused would be probed only once in the whole silence.
    latkex_simd::system::limit_backoff(tcp, SILENCE / 4);
}

/// Linux gives a dropped socket up when its probes are as far apart as they may be.
pub fn restore_backoff(tcp: &TcpStream) {
    latkex_simd::system::limit_backoff(tcp, Duration::from_secs(120));
}

/// Keeps the socket from taking megabytes that it cannot send yet. A relay that waits until they have
/// gone would leave its own source stalled so long that a closed socket there is given up.
pub fn limit_unsent(_tcp: &TcpStream) {
    #[cfg(target_os = "linux")]
    let _ = SockRef::from(_tcp).set_tcp_notsent_lowat(128 << 10);
}

/// What a socket that has been reset still holds. Only Linux keeps it.
pub fn remains(_tcp: &TcpStream) -> Vec<u8> {
    #[cfg(target_os = "linux")]
    if let Ok(count) = rustix::io::ioctl_fionread(_tcp) {
        let mut bytes = vec![0; count as usize];
        let _ = rustix::net::recv(_tcp, &mut bytes[..], rustix::net::RecvFlags::PEEK);
        return bytes;
    }
    Vec::new()
}

pub fn socket_for(address: SocketAddr) -> io::Result<TcpSocket> {
    match address {
        SocketAddr::V4(_) => TcpSocket::new_v4(),
        SocketAddr::V6(_) => TcpSocket::new_v6(),
    }
}

/// Chooses whether the socket's end, however it comes, is a reset.
pub fn reset_on_drop<'a>(socket: impl Into<SockRef<'a>>, reset: bool) {
    let _ = socket.into().set_linger(reset.then_some(Duration::ZERO));
}

/// Ends the connection, and wakes whoever waits on it. Linux resets it now, and the others on drop.
pub fn abort(tcp: &TcpStream) {
    reset_on_drop(tcp, true);
    #[cfg(target_os = "linux")]
    let _ = rustix::net::connect_unspec(tcp);
    let _ = SockRef::from(tcp).shutdown(Shutdown::Both);
}

/// Waits for the socket's error, and takes it. It never returns one that a read or a write has taken.
pub async fn error(tcp: &TcpStream) -> io::Error {
    match (tcp.ready(Interest::ERROR).await).and_then(|_| tcp.take_error()) {
        Ok(Some(error)) | Err(error) => error,
        Ok(None) => std::future::pending().await,
    }
}

/// Whether a socket's first error shows that the other host had ended its stream before it left.
pub fn came_after_end(error: &io::Error) -> bool {
    cfg!(target_os = "linux") && error.kind() == io::ErrorKind::BrokenPipe
}

/// TCP sends no keepalive while data waits, and goes on with that data for a quarter of an hour. Its
/// own option for this, `TCP_USER_TIMEOUT`, would also cut a live reader that pauses.
pub fn has_vanished(tcp: &TcpStream) -> bool {
    let is_silent = status(tcp).is_some_and(|status| {
        status.silence >= SILENCE && (status.retransmissions >= 3 || status.probes >= 2)
    });
    is_silent && unacknowledged(tcp) > Some(0)
}

/// Waits until [`has_vanished`] says so.
pub async fn vanishing(tcp: &TcpStream) {
    sleep(WATCH_INTERVAL).await;
    while !has_vanished(tcp) {
        sleep(WATCH_INTERVAL).await;
    }
}

/// Waits until a Unix socket is closed in both directions with no error. For TCP a keepalive probe shows that.
pub async fn hang_up(_socket: &TcpStream) {
    loop {
        sleep(WATCH_INTERVAL).await;
        #[cfg(unix)]
        {
            use rustix::event::{PollFd, PollFlags, Timespec, poll};
            let asked = &mut [PollFd::new(_socket, PollFlags::empty())];
            if poll(asked, Some(&Timespec::default())).is_ok()
                && asked[0].revents() == PollFlags::HUP
            {
                return;
            }
        }
    }
}

/// Waits until the other host has all that was written. If the connection ends first, the last
/// `dispensable` bytes may be missing.
pub async fn delivery(tcp: &TcpStream, dispensable: usize) -> io::Result<()> {
    let start = Instant::now();
    loop {
        let is_over = tcp.peer_addr().is_err();
        match unacknowledged(tcp).unwrap_or(0) {
            0 => return Ok(()),
            _ if !is_over => pause(start).await,
            missing if missing <= dispensable => return Ok(()),
            _ => return Err(io::ErrorKind::ConnectionReset.into()),
        }
    }
}

/// Waits until the other host has no room for what is left.
pub async fn stall(tcp: &TcpStream) {
    loop {
        sleep(Duration::from_millis(20)).await;
        if unacknowledged(tcp) > Some(0) && status(tcp).is_some_and(|it| it.in_flight == 0) {
            return;
        }
    }
}

/// An acknowledgement wakes nobody, so it is looked for, ever less often.
pub async fn pause(waiting_since: Instant) {
    sleep((waiting_since.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_secs(1)))
        .await;
}
