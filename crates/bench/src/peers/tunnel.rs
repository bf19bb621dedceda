//! `latkex forward` and `serve` before an echo service, with every process on one core.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::tunnel_rig::{BLOCK, Rig, Tunnel};
use super::{Row, microseconds, stay_on_this_core};

const MIXED_SUITE: &str = "FSXY-X25519-ML-KEM-1024-FrodoKEM-976-AES";
const DEFAULT_SUITE: &str = "FSXY-X25519-FrodoKEM-976-AES";
const CONNECTIONS: usize = 40;
const MEBIBYTES: usize = 16;
const ECHOES: usize = 500;
const IDLE_CONNECTIONS: usize = 1000;
const FOR_OPERATORS: &str =
    "--status 127.0.0.1:0 --log json --reload-every 1 --idle 300 --max-age 3600";

/// The tunnel with all of an operator's options, beside the same tunnel with none.
pub fn options(program: &Path, turns: usize) -> Result<Vec<Row>> {
    stay_on_this_core()?;
    let (rig, mut rows) = (Rig::new(program)?, Vec::new());
    for (name, suite) in [
        ("default", DEFAULT_SUITE),
        ("NewHope", "FSXY-X25519-NewHope1024"),
    ] {
        let all_on = rig.latkex(
            suite,
            [&format!("{FOR_OPERATORS} --proxy-protocol"), FOR_OPERATORS],
        )?;
        let pair = [&all_on, &rig.latkex(suite, ["", ""])?];
        rows.push(row(
            format!("{name} suite: a connection"),
            pair,
            turns,
            connection,
        )?);
        if suite == DEFAULT_SUITE {
            rows.push(row("1 MiB there and back".into(), pair, turns, bulk)?);
        }
    }
    Ok(rows)
}

/// Another program's tunnel.
#[derive(Clone, Copy, Debug)]
pub enum Peer {
    /// Debian's `stunnel4`.
    Stunnel,
    /// Debian's `spiped`.
    Spiped,
}

/// The tunnel beside `peer`. The last row is in MiB.
pub fn compare(program: &Path, peer: Peer, turns: usize) -> Result<Vec<Row>> {
    stay_on_this_core()?;
    allow_many_descriptors()?;
    let rig = Rig::new(program)?;
    let start_theirs = || match peer {
        Peer::Stunnel => rig.stunnel(),
        Peer::Spiped => rig.spiped(),
    };
    let start_ours = |suite| rig.latkex(suite, ["", ""]);
    // In processes of their own, which have done nothing else.
    let memory = [
        idle_memory(&start_ours(DEFAULT_SUITE)?)?,
        idle_memory(&start_theirs()?)?,
    ];
    let (default, mixed, theirs) = (
        &start_ours(DEFAULT_SUITE)?,
        &start_ours(MIXED_SUITE)?,
        &start_theirs()?,
    );
    Ok(vec![
        row(
            "1 MiB there and back".into(),
            [default, theirs],
            turns,
            bulk,
        )?,
        row(
            "default suite: a connection".into(),
            [default, theirs],
            turns,
            connection,
        )?,
        row(
            "mixed suite: a connection".into(),
            [mixed, theirs],
            turns,
            connection,
        )?,
        row(
            "an echo of 128 bytes".into(),
            [default, theirs],
            turns,
            echoes,
        )?,
        Row::new("MiB, not µs, with 1,000 idle connections", [memory]),
    ])
}

/// The tunnels inherit it.
fn allow_many_descriptors() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Resource::Nofile, getrlimit, setrlimit};
        let mut limit = getrlimit(Nofile);
        limit.current = Some(limit.maximum.unwrap_or(u64::MAX).min(16_384));
        setrlimit(Nofile, limit)?;
    }
    Ok(())
}

fn echo(mut socket: &TcpStream, bytes: &mut [u8]) -> io::Result<()> {
    socket.write_all(bytes)?;
    socket.read_exact(bytes)
}

fn echoes(tunnel: &Tunnel) -> Result<f64> {
    let (socket, bytes) = (tunnel.connect()?, &mut [1; 128]);
    echo(&socket, bytes)?;
    let start = Instant::now();
    (0..ECHOES).try_for_each(|_| echo(&socket, bytes))?;
    Ok(microseconds(start) / ECHOES as f64)
}

/// Each connection has carried one echo.
fn idle_memory(tunnel: &Tunnel) -> Result<f64> {
    let open = |_| {
        tunnel
            .connect()
            .and_then(|socket| echo(&socket, &mut [1; 128]).map(|()| socket))
    };
    let _sockets = (0..IDLE_CONNECTIONS)
        .map(open)
        .collect::<io::Result<Vec<_>>>()?;
    thread::sleep(Duration::from_secs(1));
    tunnel.memory()
}

fn row(
    what: String,
    [ours, theirs]: [&Tunnel; 2],
    turns: usize,
    time: fn(&Tunnel) -> Result<f64>,
) -> Result<Row> {
    let turns: Result<Vec<_>> = (0..turns)
        .map(|_| Ok([time(ours)?, time(theirs)?]))
        .collect();
    Ok(Row::new(what, turns?))
}

/// From connecting, through one echo, to both ends' close.
fn connection(tunnel: &Tunnel) -> Result<f64> {
    let start = Instant::now();
    for _ in 0..CONNECTIONS {
        let mut socket = tunnel.connect()?;
        echo(&socket, &mut [1])?;
        socket.shutdown(Shutdown::Write)?;
        socket.read_to_end(&mut Vec::new())?;
    }
    Ok(microseconds(start) / CONNECTIONS as f64)
}

fn bulk(tunnel: &Tunnel) -> Result<f64> {
    let (mut socket, start) = (&tunnel.connect()?, Instant::now());
    let received = thread::scope(|scope| {
        scope.spawn(move || {
            let block = vec![1; BLOCK];
            (0..(MEBIBYTES << 20) / BLOCK).try_for_each(|_| socket.write_all(&block))
        });
        let (mut block, mut total) = (vec![0; BLOCK], 0);
        while total < MEBIBYTES << 20
            && let count @ 1.. = socket.read(&mut block)?
        {
            total += count;
        }
        io::Result::Ok(total)
    })?;
    ensure!(received == MEBIBYTES << 20, "data was lost");
    Ok(microseconds(start) / MEBIBYTES as f64)
}
