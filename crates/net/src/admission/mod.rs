//! The connections that have yet to prove who they are, whatever the handshake. It is also for
//! `latkex-tls`, and **may change in any release**.

mod log;
mod unfinished;

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use latkex_ake::channel::Error;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};

use crate::meters::Side;
use crate::open_streams::OpenStreams;
use crate::port::Port;
use crate::{Options, tcp};
pub use log::{Counters, Refusal};
pub(crate) use log::{Kind, Log};
use unfinished::Unfinished;
pub use unfinished::{Slot, Stage};

/// Connections that are open but that nobody has asked for yet. Past this, handshakes wait.
const QUEUE_LENGTH: usize = 128;

/// How often a full listener looks for room.
const RETRY: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Phase {
    #[default]
    Open,
    /// The port is closed, and the running handshakes go on.
    Draining,
    Closed,
}

/// The same as the channel's listener does, for another protocol.
pub fn start_on<T: Send + 'static, F: Future<Output = Result<(), Refusal>> + Send + 'static>(
    socket: TcpListener,
    options: Options,
    shake: impl Fn(TcpStream, SocketAddr, Slot, mpsc::Sender<T>) -> F + Send + Sync + 'static,
) -> io::Result<mpsc::Receiver<T>> {
    let (port, always_open) = (Port::of(socket)?, watch::channel(Phase::Open).1);
    Side::TLS.announce(&[]);
    let (log, none) = (Log::new(Side::TLS), OpenStreams::new(Side::TLS));
    Ok(start(port, options, log, none, always_open, shake))
}

/// Gives each connection to `shake`, which queues it if its handshake succeeds. Dropping the queue
/// closes the port and ends the handshakes. `phase` is kept until the last of those has ended.
pub(crate) fn start<T: Send + 'static, F: Future<Output = Result<(), Refusal>> + Send + 'static>(
    port: Port,
    options: Options,
    log: Arc<Log>,
    open: Arc<OpenStreams>,
    phase: watch::Receiver<Phase>,
    shake: impl Fn(TcpStream, SocketAddr, Slot, mpsc::Sender<T>) -> F + Send + Sync + 'static,
) -> mpsc::Receiver<T> {
    let (queue, accepted) = mpsc::channel(QUEUE_LENGTH);
    tokio::spawn(async move {
        let (own, mut later) = (queue.clone(), phase.clone());
        let shake = Arc::new(move |tcp, address, slot| shake(tcp, address, slot, own.clone()));
        tokio::select! {
            biased;
            () = queue.closed() => {}
            Ok(_) = later.wait_for(|&it| it == Phase::Closed) => {}
            () = run(port, options, log, open, phase, shake) => {}
        }
    });
    accepted
}

/// While there is no room, connections wait in the backlog, unless a handshake deserves to be dropped.
async fn run<F: Future<Output = Result<(), Refusal>> + Send + 'static>(
    mut port: Port,
    options: Options,
    log: Arc<Log>,
    open: Arc<OpenStreams>,
    mut phase: watch::Receiver<Phase>,
    shake_hands: Arc<impl Fn(TcpStream, SocketAddr, Slot) -> F + Send + Sync + 'static>,
) {
    let mut unfinished = Unfinished::new(&options, log.clone());
    let (mut next, mut has_failed) = (None::<(TcpStream, _)>, false);
    loop {
        let (open, _) = open.counts();
        let room = (options.max_connections.saturating_sub(open)).min(options.max_unfinished);
        let is_short = next.is_none() && (has_failed || port.is_short_of_descriptors());
        let is_full = next.is_some() && unfinished.count() >= room;
        if (is_short || is_full) && !unfinished.make_room() && log.count(Kind::Full) {
            let lack = if is_full {
                "room"
            } else {
                "descriptors to spare"
            };
            let held = format!("{open} connections and {} handshakes", unfinished.count());
            tracing::warn!("no {lack} beside {held}, so new ones wait");
        }
        if let Some((socket, address)) = next.take_if(|_| unfinished.count() < room) {
            let (limit, shake_hands) = (options.time_limit, shake_hands.clone());
            unfinished.admit(address, |slot| async move {
                let handshake = async {
                    let Ok(1..) = socket.peek(&mut [0]).await else {
                        return Err(Refusal::Empty);
                    };
                    tcp::tune(&socket);
                    shake_hands(socket, address, slot).await
                };
                let late = |_| Err(Error::TimedOut(limit).into());
                timeout(limit, handshake).await.unwrap_or_else(late)
            });
            continue;
        }
        let must_wait = is_short || next.is_some();
        tokio::select! {
            biased;
            Ok(()) = phase.changed() => break,
            () = unfinished.next_ended(), if unfinished.has_tasks() => has_failed = false,
            () = log.sum_up() => {}
            () = sleep(RETRY), if must_wait => has_failed = false,
            accepted = port.accept(), if !must_wait => match accepted {
                Ok(connection) => next = Some(connection),
                Err(error) if has_left(&error) => {}
                Err(error) => {
                    if log.count(Kind::AcceptFailure) {
                        tracing::error!(cause = %error, "cannot take a connection: {error}");
                    }
                    has_failed = true;
                }
            },
        }
    }
    drop((port, next));
    while unfinished.has_tasks() {
        unfinished.next_ended().await;
    }
}

fn has_left(error: &io::Error) -> bool {
    use ErrorKind::{ConnectionAborted, ConnectionReset, Interrupted};
    [ConnectionAborted, ConnectionReset, Interrupted].contains(&error.kind())
}
