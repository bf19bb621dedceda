//! Plain connections carried over channels, as by `latkex forward` and `latkex serve`.
//!
//! A [`Forwarder`] serves a client that takes no connector, such as reqwest or a database's driver,
//! from inside its own process. [`serve`] is the other end, for a service that takes no listener.
//! A plain address is `HOST:PORT` or `unix:PATH`.
//!
//! The two plain ends see what they would if they were joined directly. Over TCP a cut is always a
//! reset. **A Unix socket has no reset**, so there a cut reads as an end: use it for a protocol that
//! marks the ends of its own messages, as HTTP/1.1 does.

mod backend;
mod forwarder;
#[cfg(unix)]
mod unix;

use std::fmt::Display;
use std::io;

use tokio::net::TcpStream;

use crate::meters::Side;
use crate::{Peer, Stream};
pub use backend::{Backend, serve};
pub use forwarder::Forwarder;

/// About as many as a process has open before its first connection.
const OWN_DESCRIPTORS: usize = 16;

/// How many tunnelled connections fit the process's limit on descriptors, as each takes two.
pub fn capacity() -> usize {
    let free = crate::port::descriptors_for_connections().saturating_sub(OWN_DESCRIPTORS);
    (free / 2).clamp(1, 1 << 20)
}

/// The path in an address of the form `unix:PATH`.
fn unix_path(address: &str) -> io::Result<Option<&std::path::Path>> {
    let Some(path) = address.strip_prefix("unix:") else {
        return Ok(None);
    };
    #[cfg(unix)]
    return unix::checked(path).map(Some);
    #[cfg(not(unix))]
    Err(crate::invalid(format!(
        "there is no Unix socket for {path} on this system"
    )))
}

/// `from` is whoever opened the connection.
async fn join(stream: Stream, plain: TcpStream, from: impl Display) {
    let (peer, side) = (stream.peer().clone(), stream.connection.side);
    match stream.join(plain).await {
        Ok(()) => {
            let (fingerprint, name) = (peer.fingerprint, peer.name.as_deref());
            tracing::debug!(address = %from, peer = %fingerprint, name, "ended {from} with {peer}");
        }
        Err(cause) => report(side, "relay", from, Some(&peer), cause),
    }
}

fn report(
    side: Side,
    stage: &'static str,
    from: impl Display,
    peer: Option<&Peer>,
    cause: impl Display,
) {
    side.tunnel_failure(stage);
    let name = peer.and_then(|it| it.name.as_deref());
    let with = peer.map_or(String::new(), |it| format!("; the peer is {it}"));
    let peer = peer.map(|it| tracing::field::display(it.fingerprint));
    tracing::warn!(address = %from, peer, name, %cause, "reset {from}: {cause}{with}");
}
