//! Bulk data through the `latkex` program, beside the library's blocking streams on two threads.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use latkex_ake::channel::blocking;
use latkex_ake::suites::FsxyX25519NewHope1024 as Suite;
use latkex_ake::{Identity, keyfile};

use super::{Row, microseconds};

const MEBIBYTES: usize = 256;
const BLOCK: usize = 64 << 10;
const LOOPBACK: &str = "127.0.0.1:0";

/// The time for each MiB, with `program` for latkex and the library as the peer.
pub fn compare(program: &Path, turns: usize) -> Result<Vec<Row>> {
    let (program, folder) = (
        program.canonicalize().context("cannot find the program")?,
        tempfile::tempdir()?,
    );
    let parties = [(); 2].map(|()| Identity::<Suite>::generate(&mut rand::rng()));
    for (name, party) in ["client", "server"].iter().zip(&parties) {
        keyfile::save(folder.path().join(format!("{name}.key")), party)?;
        keyfile::save(folder.path().join(format!("{name}.pub")), party.public())?;
    }
    let data = folder.path().join("data");
    produce(File::create(&data)?)?;
    let latkex = |arguments: &str, keys: &str| {
        let mut command = Command::new(&program);
        command
            .args(arguments.split(' '))
            .args(keys.split(' '))
            .current_dir(&folder);
        command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        command
    };
    let (as_client, as_server) = (
        "--secret client.key --peer server.pub",
        "--secret server.key --peer client.pub",
    );

    let pipe = || {
        let (mut listener, address) =
            Running::start(latkex(&format!("listen {LOOPBACK}"), as_server))?;
        let start = Instant::now();
        let sent = latkex(&format!("connect {address}"), as_client)
            .stdin(File::open(&data)?)
            .status()?;
        ensure!(
            sent.success() && listener.0.wait()?.success(),
            "the transfer failed"
        );
        Ok(microseconds(start) / MEBIBYTES as f64)
    };
    let sink = TcpListener::bind(LOOPBACK)?;
    let serve = format!("serve {LOOPBACK} --to {}", sink.local_addr()?);
    let (_serve, address) = Running::start(latkex(&serve, as_server))?;
    let (_forward, entrance) = Running::start(latkex(
        &format!("forward {LOOPBACK} --to {address}"),
        as_client,
    ))?;
    let through = |entrance: &str| {
        let send = || {
            let socket = TcpStream::connect(entrance)?;
            produce(&socket).and_then(|()| socket.shutdown(Shutdown::Write))
        };
        transfer(send, || consume(sink.accept()?.0))
    };

    let tunnel = || through(&entrance);
    let relays = || {
        let (first, second) = (TcpListener::bind(LOOPBACK)?, TcpListener::bind(LOOPBACK)?);
        let entrance = first.local_addr()?.to_string();
        let hops = [(second.local_addr()?, first), (sink.local_addr()?, second)];
        // A relay that fails loses data, which the transfer reports.
        for (next, listener) in hops {
            thread::spawn(move || relay(&listener, next));
        }
        through(&entrance)
    };

    let row = |what, ours: &dyn Fn() -> Result<f64>| {
        let turns: Result<Vec<_>> = (0..turns)
            .map(|_| Ok([ours()?, library(&parties)?]))
            .collect();
        anyhow::Ok(Row::new(what, turns?))
    };
    Ok(vec![
        row("listen and connect: 1 MiB from a file", &pipe)?,
        row("forward and serve: 1 MiB between sockets", &tunnel)?,
        row("two relays with no cipher: the same", &relays)?,
    ])
}

/// Passes one connection on as it is: what a tunnel costs before it encrypts anything.
fn relay(listener: &TcpListener, next: SocketAddr) -> io::Result<()> {
    let (mut source, mut sink) = (listener.accept()?.0, TcpStream::connect(next)?);
    // `io::copy` would splice, which a tunnel cannot. Like a tunnel's, each write fits one packet.
    let mut block = vec![0; 63 << 10];
    sink.set_nodelay(true)?;
    while let count @ 1.. = source.read(&mut block)? {
        sink.write_all(&block[..count])?;
    }
    Ok(())
}

fn library([client, server]: &[Identity<Suite>; 2]) -> Result<f64> {
    let listener = TcpListener::bind(LOOPBACK)?;
    let socket = TcpStream::connect(listener.local_addr()?)?;
    let send = || {
        let mut stream = blocking::connect(socket, client, server.public())?;
        produce(&mut stream).and_then(|()| stream.close())
    };
    transfer(send, || {
        consume(blocking::accept(
            listener.accept()?.0,
            server,
            client.public(),
        )?)
    })
}

fn transfer(
    send: impl FnOnce() -> io::Result<()> + Send,
    receive: impl FnOnce() -> io::Result<usize>,
) -> Result<f64> {
    let start = Instant::now();
    thread::scope(|scope| {
        let sending = scope.spawn(send);
        ensure!(receive()? == MEBIBYTES << 20, "data was lost");
        sending.join().map_err(|_| anyhow!("the sender failed"))??;
        Ok(microseconds(start) / MEBIBYTES as f64)
    })
}

fn produce(mut sink: impl Write) -> io::Result<()> {
    let block = vec![1; BLOCK];
    (0..(MEBIBYTES << 20) / BLOCK).try_for_each(|_| sink.write_all(&block))
}

fn consume(mut source: impl Read) -> io::Result<usize> {
    let (mut block, mut total) = (vec![0; BLOCK], 0);
    while let count @ 1.. = source.read(&mut block)? {
        total += count;
    }
    Ok(total)
}

/// A program that listens, until this is dropped.
struct Running(Child);

impl Running {
    /// Also gives its address.
    fn start(mut command: Command) -> Result<(Self, String)> {
        let mut running = Self(command.spawn()?);
        let notes = BufReader::new(running.0.stderr.as_mut().context("no pipe")?).lines();
        let address = (notes.map_while(Result::ok))
            .find_map(|note| Some(note.strip_prefix("listening on ")?.to_owned()))
            .context("the program did not listen")?;
        Ok((running, address))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
