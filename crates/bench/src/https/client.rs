//! The load generator.

use std::net::SocketAddr;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_rustls::TlsConnector;

use super::{CONTENT, Configs, Server, runtime};

const PATIENCE: Duration = Duration::from_secs(30);
/// More threads than this would only take the server's share of the processor's power and cache.
const MOST_THREADS: usize = 8;

/// What the clients do.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    /// The bytes in the page.
    pub page: usize,
    /// How many clients there are. Each has one connection at a time, and makes at least one.
    pub clients: usize,
    /// The connections a second of all together. Without it, they never pause.
    pub pace: Option<f64>,
    /// For how long they open connections.
    pub time: Duration,
}

/// What a [`Load`] achieved.
#[derive(Debug)]
pub struct Outcome {
    /// For each connection, from opening the socket to the first byte of the response.
    pub times: Vec<Duration>,
    /// Until the last connection ended.
    pub elapsed: Duration,
    /// How much of that the server's thread worked.
    pub busy: Duration,
}

/// Puts `load` on `server`, from the processors that the server leaves. Any failure ends it.
pub fn drive(server: &Server, load: Load) -> Result<Outcome> {
    let spare = thread::available_parallelism()?.get() - 1;
    let threads = spare.min(load.clients).clamp(1, MOST_THREADS);
    let (busy, start) = (server.busy(), Instant::now());
    let run = |thread: usize| {
        runtime()?.block_on(async {
            let (mut clients, mut times) = (JoinSet::new(), Vec::new());
            for number in (thread..load.clients).step_by(threads) {
                clients.spawn(client(
                    server.address,
                    server.configs.clone(),
                    load,
                    start,
                    number,
                ));
            }
            while let Some(finished) = clients.join_next().await {
                times.extend(finished??);
            }
            anyhow::Ok(times)
        })
    };
    let times: Result<Vec<_>> = thread::scope(|scope| {
        let spawn = |thread| scope.spawn(move || run(thread));
        let running: Vec<_> = (0..threads).map(spawn).collect();
        let join = |thread: thread::ScopedJoinHandle<_>| thread.join().expect("a client panicked");
        running.into_iter().map(join).collect()
    });
    let (times, elapsed) = (times?.concat(), start.elapsed());
    // The server adds up its time when it pauses, which it does just after the last connection.
    thread::sleep(Duration::from_millis(1));
    Ok(Outcome {
        times,
        elapsed,
        busy: server.busy() - busy,
    })
}

async fn client(
    address: SocketAddr,
    configs: Configs,
    load: Load,
    start: Instant,
    number: usize,
) -> Result<Vec<Duration>> {
    let mut times = Vec::new();
    loop {
        let turn = (number + times.len() * load.clients) as f64;
        let due = load.pace.map(|pace| Duration::from_secs_f64(turn / pace));
        if !times.is_empty() && due.unwrap_or_default().max(start.elapsed()) >= load.time {
            return Ok(times);
        }
        if let Some(due) = due {
            sleep_until(start + due).await;
        }
        let fetched = timeout(PATIENCE, fetch(address, &configs, load.page)).await;
        times.push(fetched.context("the server does not answer")??);
    }
}

async fn fetch(address: SocketAddr, configs: &Configs, page: usize) -> Result<Duration> {
    let start = Instant::now();
    let socket = TcpStream::connect(address).await?;
    socket.set_nodelay(true)?;
    let connector = TlsConnector::from(configs.client.clone());
    let mut stream = connector.connect(Configs::host(), socket).await?;
    configs.check(stream.get_ref().1)?;

    let request = format!("GET /{page} HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n\r\n");
    stream.write_all(request.as_bytes()).await?;
    stream.flush().await?;
    let mut response = Vec::with_capacity(page + 256);
    stream.read_buf(&mut response).await?;
    let time = start.elapsed();
    stream.read_to_end(&mut response).await?;

    let head = CONTENT
        .get(..page)
        .and_then(|content| response.strip_suffix(content));
    let whole =
        head.is_some_and(|head| head.starts_with(b"HTTP/1.1 200 ") && head.ends_with(b"\r\n\r\n"));
    ensure!(whole, "the response is not the page of {page} bytes");
    Ok(time)
}
