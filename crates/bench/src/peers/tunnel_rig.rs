//! Starts the two ends of a tunnel before an echo service, all on loopback.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

pub const BLOCK: usize = 64 << 10;

/// The folder for keys and logs, and the echo service.
pub struct Rig {
    program: PathBuf,
    folder: TempDir,
    backend: SocketAddr,
}

impl Rig {
    pub fn new(program: &Path) -> Result<Self> {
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

    pub fn latkex(&self, suite: &str, [for_serve, for_forward]: [&str; 2]) -> Result<Tunnel> {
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

    /// Mutual TLS 1.3 with P-256 certificates, and otherwise as it comes, so it resumes sessions.
    pub fn stunnel(&self) -> Result<Tunnel> {
        self.tunnel(Path::new("stunnel"), |[entrance, middle, backend]| {
            let write = |name: String, text: String| fs::write(self.folder.path().join(name), text);
            let ends = [("server", "client", "no", middle, backend), ("client", "server", "yes", entrance, middle)];
            for (own, other, is_client, from, to) in ends {
                let made = rcgen::generate_simple_self_signed([own.into()])?;
                write(format!("{own}.crt"), made.cert.pem())?;
                write(format!("{own}.pem"), made.signing_key.serialize_pem())?;
                let settings = format!(
                    "foreground = yes\nsyslog = no\n[tunnel]\nclient = {is_client}\naccept = {from}\nconnect = {to}\n\
                     cert = {own}.crt\nkey = {own}.pem\nCAfile = {other}.crt\nverifyPeer = yes\nsslVersionMin = TLSv1.3\n"
                );
                write(format!("{own}.conf"), settings)?;
            }
            Ok(ends.map(|end| format!("{}.conf", end.0)))
        })
    }

    /// With its default handshake, which has forward secrecy.
    pub fn spiped(&self) -> Result<Tunnel> {
        fs::write(
            self.folder.path().join("spiped.key"),
            rand::random::<[u8; 32]>(),
        )?;
        self.tunnel(Path::new("spiped"), |addresses| {
            let [entrance, middle, backend] =
                addresses.map(|it| format!("[{}]:{}", it.ip(), it.port()));
            let ends = [("-d", &middle, &backend), ("-e", &entrance, &middle)];
            Ok(ends
                .map(|(way, from, to)| format!("{way} -F -n 2000 -k spiped.key -s {from} -t {to}")))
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
                fs::read_to_string(&log)?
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
pub struct Tunnel {
    entrance: SocketAddr,
    processes: Vec<Child>,
}

impl Tunnel {
    pub fn connect(&self) -> io::Result<TcpStream> {
        let socket = TcpStream::connect(self.entrance)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(Duration::from_secs(30)))?;
        Ok(socket)
    }

    /// What the two processes have in memory, in MiB. Pages that they share count in part.
    pub fn memory(&self) -> Result<f64> {
        let kibibytes = |process: &Child| {
            let text = fs::read_to_string(format!("/proc/{}/smaps_rollup", process.id()))?;
            let figure = text
                .split_whitespace()
                .skip_while(|it| *it != "Pss:")
                .nth(1);
            Ok(figure.context("Linux gave no figure")?.parse::<f64>()?)
        };
        Ok(self.processes.iter().map(kibibytes).sum::<Result<f64>>()? / 1024.0)
    }
}

impl Drop for Tunnel {
    fn drop(&mut self) {
        for process in &mut self.processes {
            let _ = process.kill().and_then(|()| process.wait());
        }
    }
}
