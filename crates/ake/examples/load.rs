//! The channel's load test, for Linux. An echo service on loopback takes 10,000 handshakes, with
//! 1,000 connections open at once, among clients that stall or send garbage. Then 1 GiB crosses it
//! both ways. Any honest failure, or growth in memory, fails the run.
//!
//! Usage: `ulimit -n 4096; cargo run --release -p latkex-ake --example load`

use std::net::SocketAddr;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use latkex_ake::channel::Error;
use latkex_ake::channel::tokio::{Stream, accept, connect};
use latkex_ake::{Identity, Initiator, Suite as _};
use latkex_testkit::rng;
use rand::Rng;
use tokio::io::{self, AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

#[cfg(not(debug_assertions))]
type Suite = latkex_ake::suites::FsxyX25519FrodoKem976Aes;
/// With its overflow checks, a debug build would spend minutes on FrodoKEM.
#[cfg(debug_assertions)]
type Suite = latkex_ake::suites::FsxyX25519NewHope1024;

const ROUNDS: usize = 10;
const OPEN_AT_ONCE: usize = 1000;
const HANDSHAKES_AT_ONCE: usize = 100;
const GARBAGE_PER_ROUND: usize = 100;
const STALLED_AT_ONCE: usize = 100;
/// The allocator takes about three rounds to settle. None after these may need a tenth more memory.
const WARM_UP_ROUNDS: usize = ROUNDS / 2;

static SERVER: LazyLock<Identity<Suite>> = LazyLock::new(|| Identity::generate(&mut rng(1)));
static CLIENT: LazyLock<Identity<Suite>> = LazyLock::new(|| Identity::generate(&mut rng(2)));

/// A true first message after its length, as an eavesdropper would have it.
static OPENING: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let (_, first) = Initiator::start(&CLIENT, SERVER.public(), b"", &mut rng(3)).unwrap();
    [&(first.len() as u32).to_be_bytes(), &first[..]].concat()
});

// What the service has seen.
static OPEN: AtomicUsize = AtomicUsize::new(0);
static SERVED: AtomicUsize = AtomicUsize::new(0);
static REFUSED: AtomicUsize = AtomicUsize::new(0);
static TIMED_OUT: AtomicUsize = AtomicUsize::new(0);

static FINISHED: AtomicBool = AtomicBool::new(false);

#[tokio::main]
async fn main() -> io::Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    tokio::select! {
        outcome = tokio::spawn(serve(listener)) => outcome?,
        outcome = timeout(Duration::from_secs(600), run(address)) => outcome?,
    }
}

async fn run(address: SocketAddr) -> io::Result<()> {
    println!("{}", Suite::NAME);
    let stalled: JoinSet<_> = (0..STALLED_AT_ONCE).map(|n| stall(address, n)).collect();
    let (start, mut memory) = (Instant::now(), Vec::new());
    for _ in 0..ROUNDS {
        memory.push(round(address).await?);
    }
    let (served, seconds) = (SERVED.load(SeqCst), start.elapsed().as_secs_f64());
    println!("{served} handshakes in {seconds:.1} s, {OPEN_AT_ONCE} connections open at once");
    println!("resident KiB, both ends, at each round's peak: {memory:?}");
    assert_eq!(served, ROUNDS * OPEN_AT_ONCE);
    let (early, late) = memory.split_at(WARM_UP_ROUNDS);
    let limit = early.iter().max().unwrap() * 11 / 10;
    assert!(late.iter().all(|&peak| peak <= limit), "memory grew");

    FINISHED.store(true, SeqCst);
    let start = Instant::now();
    echo_a_gibibyte(address).await?;
    let seconds = start.elapsed().as_secs_f64();
    println!("1 GiB went there and back whole in {seconds:.1} s");

    let stalls: usize = all(stalled).await?.iter().sum();
    settle().await;
    let (refused, timed_out) = (REFUSED.load(SeqCst), TIMED_OUT.load(SeqCst));
    println!("{refused} garbage clients refused, {timed_out} stalled ones timed out");
    assert_eq!((refused, timed_out), (ROUNDS * GARBAGE_PER_ROUND, stalls));
    Ok(())
}

async fn serve(listener: TcpListener) -> io::Result<()> {
    loop {
        let (mut socket, _) = listener.accept().await?;
        socket.set_nodelay(true)?;
        // Each outcome is counted before the socket closes, and so before its client knows.
        tokio::spawn(async move {
            match accept(&mut socket, &SERVER, CLIENT.public()).await {
                Ok(stream) => {
                    OPEN.fetch_add(1, SeqCst);
                    let (mut reader, mut writer) = io::split(stream);
                    io::copy(&mut reader, &mut writer).await.unwrap();
                    writer.shutdown().await.unwrap();
                    SERVED.fetch_add(1, SeqCst);
                    OPEN.fetch_sub(1, SeqCst)
                }
                Err(error) => match Error::of(&error) {
                    Some(Error::TimedOut(_)) => TIMED_OUT.fetch_add(1, SeqCst),
                    Some(Error::Handshake(_)) => REFUSED.fetch_add(1, SeqCst),
                    _ => panic!("the service failed: {error}"),
                },
            }
        });
    }
}

/// Opens the connections, uses and closes them. Returns the memory in use while all were open.
async fn round(address: SocketAddr) -> io::Result<usize> {
    let garbage: JoinSet<_> = (0..GARBAGE_PER_ROUND).map(|n| babble(address, n)).collect();
    let streams = all((0..OPEN_AT_ONCE).map(|n| greet(address, n)).collect()).await?;
    assert_eq!(OPEN.load(SeqCst), OPEN_AT_ONCE);
    let memory = resident_kib()?;
    all(streams.into_iter().map(take_leave).collect()).await?;
    all(garbage).await?;
    settle().await;
    Ok(memory)
}

async fn open(address: SocketAddr) -> io::Result<Stream<TcpStream>> {
    static TURNS: Semaphore = Semaphore::const_new(HANDSHAKES_AT_ONCE);
    let _turn = TURNS.acquire().await;
    let socket = TcpStream::connect(address).await?;
    socket.set_nodelay(true)?;
    connect(socket, &CLIENT, SERVER.public()).await
}

async fn greet(address: SocketAddr, number: usize) -> io::Result<Stream<TcpStream>> {
    let mut stream = open(address).await?;
    stream.write_u64(number as u64).await?;
    assert_eq!(stream.read_u64().await?, number as u64);
    Ok(stream)
}

async fn take_leave(mut stream: Stream<TcpStream>) -> io::Result<()> {
    stream.write_all(b"goodbye").await?;
    stream.shutdown().await?;
    let mut reply = Vec::new();
    stream.read_to_end(&mut reply).await?;
    assert_eq!(reply, b"goodbye");
    Ok(())
}

/// Sends noise, another protocol, a huge length, or a replayed opening and a wrong third message.
async fn babble(address: SocketAddr, number: usize) -> io::Result<()> {
    sleep(Duration::from_millis(10 * number as u64)).await;
    let mut noise = vec![0; 1000];
    rng(number as u64).fill_bytes(&mut noise);
    let bytes = match number % 4 {
        0 => noise,
        1 => b"GET / HTTP/1.1\r\n\r\n".to_vec(),
        2 => vec![0xFF; 4],
        _ => [&OPENING, &32u32.to_be_bytes()[..], &noise[..32]].concat(),
    };
    send_and_wait(address, &bytes).await
}

/// Sends nothing, half an opening or all of one, and comes back whenever it is dropped. Returns how
/// often it came.
async fn stall(address: SocketAddr, number: usize) -> io::Result<usize> {
    let mut visits = 0;
    while !FINISHED.load(SeqCst) {
        send_and_wait(address, &OPENING[..OPENING.len() * (number % 3) / 2]).await?;
        visits += 1;
    }
    Ok(visits)
}

async fn send_and_wait(address: SocketAddr, bytes: &[u8]) -> io::Result<()> {
    let mut socket = TcpStream::connect(address).await?;
    socket.write_all(bytes).await?;
    // The service may hang up with a reset.
    let _ = io::copy(&mut socket, &mut io::sink()).await;
    Ok(())
}

async fn echo_a_gibibyte(address: SocketAddr) -> io::Result<()> {
    const BLOCK: usize = 1 << 16;
    const BLOCKS: usize = (1 << 30) / BLOCK;
    let (mut reader, mut writer) = io::split(open(address).await?);
    let sending = tokio::spawn(async move {
        let (mut source, mut block) = (rng(4), vec![0; BLOCK]);
        for _ in 0..BLOCKS {
            source.fill_bytes(&mut block);
            writer.write_all(&block).await?;
        }
        writer.shutdown().await
    });
    let (mut source, mut expected, mut block) = (rng(4), vec![0; BLOCK], vec![0; BLOCK]);
    for number in 0..BLOCKS {
        source.fill_bytes(&mut expected);
        reader.read_exact(&mut block).await?;
        assert!(block == expected, "block {number} differs");
    }
    assert_eq!(reader.read(&mut block).await?, 0);
    sending.await?
}

async fn all<T: 'static>(tasks: JoinSet<io::Result<T>>) -> io::Result<Vec<T>> {
    tasks.join_all().await.into_iter().collect()
}

/// Waits until the service has ended every channel.
async fn settle() {
    while OPEN.load(SeqCst) != 0 {
        sleep(Duration::from_millis(1)).await;
    }
}

fn resident_kib() -> io::Result<usize> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let mut words = status
        .split_whitespace()
        .skip_while(|&word| word != "VmRSS:");
    Ok(words.nth(1).unwrap().parse().unwrap())
}
