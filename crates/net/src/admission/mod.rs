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
use tokio::time::{sleep, timeout};

use crate::port::Port;
use crate::{Options, tcp};
pub use log::{Counters, Log, Refusal};
use unfinished::Unfinished;
pub use unfinished::{Slot, Stage};

/// Connections that are open but that nobody has asked for yet. Past this, handshakes wait.
pub const QUEUE_LENGTH: usize = 128;

/// How often a full listener looks for room.
const RETRY: Duration = Duration::from_millis(20);

/// The same as the channel's listener does, for another protocol.
pub fn run_on<F: Future<Output = Result<(), Refusal>> + Send + 'static>(
    socket: TcpListener,
    options: Options,
    shake_hands: impl Fn(TcpStream, SocketAddr, Slot) -> F + Send + Sync + 'static,
) -> io::Result<impl Future<Output = ()>> {
    let port = Port::of(socket)?;
    Ok(run(
        port,
        options,
        Arc::default(),
        std::future::pending(),
        shake_hands,
    ))
}

/// Accepts connections and gives each to `shake_hands`, until `stop` and then the last of those have
/// ended. While there is no room they wait in the backlog, unless a handshake deserves to be dropped.
pub(crate) async fn run<F: Future<Output = Result<(), Refusal>> + Send + 'static>(
    mut port: Port,
    options: Options,
    log: Arc<Log>,
    stop: impl Future<Output = ()>,
    shake_hands: impl Fn(TcpStream, SocketAddr, Slot) -> F + Send + Sync + 'static,
) {
    let (mut unfinished, shake_hands) = (
        Unfinished::new(&options, log.clone()),
        Arc::new(shake_hands),
    );
    let (mut next, mut has_failed) = (None, false);
    let mut stop = std::pin::pin!(stop);
    loop {
        let room = options.max_connections.saturating_sub(log.counters().open);
        let is_short = next.is_none() && (has_failed || port.is_short_of_descriptors());
        let is_full =
            |unfinished: &Unfinished| unfinished.count() >= room.min(options.max_unfinished);
        if (is_short || (next.is_some() && is_full(&unfinished))) && !unfinished.make_room() {
            log.full(if is_short {
                "descriptors to spare"
            } else {
                "room"
            });
        }
        if let Some((socket, address)) = next.take_if(|_| !is_full(&unfinished)) {
            let (limit, shake_hands) = (options.time_limit, shake_hands.clone());
            unfinished.admit(address, |slot| async move {
                let handshake = async {
                    first_byte(&socket).await?;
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
            () = &mut stop => break,
            () = unfinished.next_ended(), if unfinished.has_tasks() => has_failed = false,
            () = log.sum_up() => {}
            () = sleep(RETRY), if must_wait => has_failed = false,
            accepted = port.accept(), if !must_wait => match accepted {
                Ok(connection) => next = Some(connection),
                Err(error) if has_left(&error) => {}
                Err(error) => {
                    log.accept_failed(&error);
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

async fn first_byte(socket: &TcpStream) -> Result<(), Refusal> {
    match socket.peek(&mut [0]).await {
        Ok(1..) => Ok(()),
        _ => Err(Refusal::Empty),
    }
}

fn has_left(error: &io::Error) -> bool {
    use ErrorKind::{ConnectionAborted, ConnectionReset, Interrupted};
    [ConnectionAborted, ConnectionReset, Interrupted].contains(&error.kind())
}
