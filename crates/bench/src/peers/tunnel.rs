//! `latkex forward` and `serve` before an echo service, with every process on one core.

use std::fs::File;
use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::{Row, microseconds, stay_on_this_core};

const DEFAULT_SUITE: &str = "FSXY-X25519-FrodoKEM-976-AES";
const CONNECTIONS: usize = 40;
const MEBIBYTES: usize = 16;
const BLOCK: usize = 64 << 10;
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
        socket.write_all(b"!")?;
        socket.read_exact(&mut [0])?;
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

/// The folder for keys and logs, and the echo service.
struct Rig {
    program: PathBuf,
    folder: TempDir,
    backend: SocketAddr,
}

impl Rig {
    fn new(program: &Path) -> Result<Self> {
        let port = TcpListener::bind("127.0.0.1:0")?;
        let backend = port.local_addr()?;
        thread::spawn(move || {
            for socket in port.incoming().flatten() {
                thread::spawn(move || echo(socket));
            }
        });
        Ok(Self {
            program: program.canonicalize().context("cannot find the program")?,
            folder: tempfile::tempdir()?,
            backend,
        })
    }

    fn latkex(&self, suite: &str, [for_serve, for_forward]: [&str; 2]) -> Result<Tunnel> {
        let [client, server] = ["client", "server"].map(|party| format!("{suite}-{party}"));
        for party in [&client, &server] {
            if !self.folder.path().join(format!("{party}.key")).exists() {
                let keygen = format!("keygen {suite} --secret {party}.key --public {party}.pub");
                ensure!(
                    self.command(&self.program, &keygen).status()?.success(),
                    "{keygen} failed"
                );
            }
        }
        self.tunnel(&self.program, |[entrance, middle, backend]| {
            Ok([
                format!("serve {middle} --to {backend} --secret {server}.key --peer {client}.pub {for_serve}"),
                format!("forward {entrance} --to {middle} --secret {client}.key --peer {server}.pub {for_forward}"),
            ])
        })
    }

    /// `arguments` gives those of the two processes, for the three addresses from the client's on.
    fn tunnel(
        &self,
        program: &Path,
        arguments: impl FnOnce([SocketAddr; 3]) -> Result<[String; 2]>,
    ) -> Result<Tunnel> {
        let free = [
            TcpListener::bind("127.0.0.1:0")?,
            TcpListener::bind("127.0.0.1:0")?,
        ];
        let (entrance, middle) = (free[0].local_addr()?, free[1].local_addr()?);
        drop(free);
        let mut tunnel = Tunnel {
            entrance,
            processes: Vec::new(),
        };
        let log = self.folder.path().join("log");
        for (arguments, address) in arguments([entrance, middle, self.backend])?
            .iter()
            .zip([middle, entrance])
        {
            let mut command = self.command(program, arguments);
            command.stderr(File::options().create(true).append(true).open(&log)?);
            tunnel.processes.push(
                command
                    .spawn()
                    .with_context(|| format!("cannot run {}", program.display()))?,
            );
            let is_up = |_| {
                thread::sleep(Duration::from_millis(50));
                TcpStream::connect(address).is_ok()
            };
            ensure!(
                (0..100).any(is_up),
                "nothing listens: {}",
                std::fs::read_to_string(&log)?
            );
        }
        Ok(tunnel)
    }

    fn command(&self, program: &Path, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.folder);
        command.stdin(Stdio::null()).stdout(Stdio::null());
        command
    }
}

fn echo(mut socket: TcpStream) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let mut block = vec![0; BLOCK];
    // A PROXY header starts with a carriage return, and has its length at byte 14.
    if socket.peek(&mut block[..1])? == 1 && block[0] == b'\r' {
        socket.read_exact(&mut block[..16])?;
        let length = u16::from_be_bytes([block[14], block[15]]);
        socket.read_exact(&mut block[..length.into()])?;
    }
    while let count @ 1.. = socket.read(&mut block)? {
        socket.write_all(&block[..count])?;
    }
    Ok(())
}

/// Two processes, which run until this is dropped.
struct Tunnel {
    entrance: SocketAddr,
    processes: Vec<Child>,
}

impl Tunnel {
    fn connect(&self) -> io::Result<TcpStream> {
        let socket = TcpStream::connect(self.entrance)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(Duration::from_secs(30)))?;
        Ok(socket)
    }
}

impl Drop for Tunnel {
    fn drop(&mut self) {
        for process in &mut self.processes {
            let _ = process.kill().and_then(|()| process.wait());
        }
    }
}
