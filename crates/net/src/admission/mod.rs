//! The connections that have yet to prove who they are, whatever the handshake. It is also for
//! `latkex-tls`, and **may change in any release**.

mod log;
mod unfinished;

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use latkex_ake::channel::Error;
use tokio::net::{TcpListener, TcpStream, ToSocketAddrs, lookup_host};
use tokio::time::{Instant, sleep_until, timeout};

use crate::{Options, tcp};
pub use log::{Counters, Log, Refusal};
use unfinished::Unfinished;
pub use unfinished::{Slot, Stage};

/// Connections that are open but that nobody has asked for yet. Past this, handshakes wait.
pub const QUEUE_LENGTH: usize = 128;

/// With fewer handshakes than this, something else has used the descriptors up, and dropping one
/// would only put another in its place.
const FEW_HANDSHAKES: usize = 4;
/// How long a shortage of descriptors keeps their number low.
const SHORTAGE: Duration = Duration::from_secs(10);

/// The system lowers it to its own limit.
const BACKLOG: u32 = 4096;

/// As `TcpListener::bind`, whose backlog is too short for a burst.
pub async fn bind(address: impl ToSocketAddrs) -> io::Result<TcpListener> {
    let listen = |address: SocketAddr| {
        let socket = tcp::socket_for(address)?;
        // On Windows this would let another program take the port.
        socket.set_reuseaddr(!cfg!(windows))?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    let mut outcome = Err(crate::invalid("the name has no address".into()));
    for address in lookup_host(address).await? {
        outcome = outcome.or_else(|_| listen(address));
    }
    outcome
}

/// Accepts connections and gives each to `shake_hands`, until `stop` and then the last of those
/// have ended.
pub async fn run<F>(
    listener: TcpListener,
    options: &Options,
    log: Arc<Log>,
    stop: impl Future<Output = ()>,
    shake_hands: impl Fn(TcpStream, SocketAddr, Slot) -> F,
) where
    F: Future<Output = Result<(), Refusal>> + Send + 'static,
{
    let mut unfinished = Unfinished::new(options, log.clone());
    let (mut paused_until, mut short_until) = (None, None);
    let mut stop = std::pin::pin!(stop);
    loop {
        tokio::select! {
            biased;
            () = &mut stop => break,
            () = unfinished.next_ended(), if unfinished.has_tasks() => {}
            () = log.sum_up() => {}
            () = at(short_until) => {
                (unfinished.capacity, short_until) = (options.max_unfinished, None);
            }
            () = at(paused_until) => paused_until = None,
            accepted = listener.accept(), if paused_until.is_none() => match accepted {
                Ok((socket, address)) => {
                    tcp::tune(&socket);
                    unfinished.admit(address, |slot| {
                        let (limit, log) = (options.time_limit, log.clone());
                        let handshake = timeout(limit, shake_hands(socket, address, slot));
                        async move {
                            let late = |_| Err(Refusal::Peer(Error::TimedOut(limit).into()));
                            log.outcome(address, handshake.await.unwrap_or_else(late));
                        }
                    });
                }
                Err(error) if has_left(&error) => {}
                // The likely cause is a lack of descriptors. Half of the handshakes' go back to the service.
                Err(error) => {
                    log.accept_failed(&error);
                    if unfinished.count() > FEW_HANDSHAKES {
                        unfinished.shrink_to((unfinished.count() / 2).max(FEW_HANDSHAKES));
                        short_until = Some(Instant::now() + SHORTAGE);
                    }
                    paused_until = Some(Instant::now() + Duration::from_millis(20));
                }
            },
        }
    }
    drop(listener);
    while unfinished.has_tasks() {
        unfinished.next_ended().await;
    }
}

async fn at(time: Option<Instant>) {
    match time {
        Some(time) => sleep_until(time).await,
        None => std::future::pending().await,
    }
}

fn has_left(error: &io::Error) -> bool {
    use ErrorKind::{ConnectionAborted, ConnectionReset, Interrupted};
    [ConnectionAborted, ConnectionReset, Interrupted].contains(&error.kind())
}
