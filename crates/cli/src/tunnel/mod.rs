//! `latkex serve` and `latkex forward`, and what they share: options, keys, reloads and signals.

pub mod forward;
pub mod serve;
mod target;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, value_parser};
use latkex_net::tunnel::descriptors_for_connections;
use latkex_net::{FolderStore, KeyRing, Stream};
use tokio::net::TcpStream;
use tokio::runtime::{Builder, Runtime};

use crate::endpoint::{self, Service};
use crate::signals::{Order, Signals};
use crate::stderr::{self, note, note_if_room};
use crate::{files, process};

/// About as many as the program has open before its first connection.
const OWN_DESCRIPTORS: usize = 16;

#[derive(Args)]
struct Tunnel {
    /// The HOST:PORT to listen on
    #[arg(value_name = "ADDR")]
    address: String,
    /// The HOST:PORT that each connection goes on to
    #[arg(long, value_name = "ADDR", value_parser = target::parse)]
    to: String,
    /// An identity of our own, from `latkex keygen`; may be repeated
    #[arg(long, value_name = "FILE", required = true)]
    secret: Vec<PathBuf>,
    #[command(flatten)]
    service: Service,
    /// How long open connections may go on after SIGTERM
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    drain: u32,
    /// The most connections at once, or fewer if the descriptors allow no more
    #[arg(long, value_name = "N", default_value_t = 1 << 16, value_parser = value_parser!(u32).range(1..=1 << 20))]
    max_connections: u32,
}

impl Tunnel {
    fn run(
        &self,
        peers: &[PathBuf],
        tunnel: impl AsyncFnOnce(Operator, Keys) -> Result<()>,
    ) -> Result<()> {
        ensure!(
            !self
                .secret
                .iter()
                .chain(peers)
                .any(|it| files::is_standard(it)),
            "keys are read again at SIGHUP, so they cannot come from standard input"
        );
        // If this fails, fewer connections fit.
        let _ = rlimit::increase_nofile_limit(u64::MAX);
        // These two threads start first. The runtime and the workers make do with as many as they get.
        stderr::never_wait()?;
        let (reloads, orders) = mpsc::sync_channel(1);
        let (handover, reload) = mpsc::channel::<Reload>();
        let reloader = move || {
            reload
                .recv()
                .map(|mut reload| orders.iter().for_each(|()| reload()))
        };
        process::with_thread(|| thread::spawn(reloader))?;
        let runtime = process::with_thread(Runtime::new).flatten().or_else(|_| {
            note(
                "warning: a thread for each processor cannot start, so one serves all connections",
            );
            Builder::new_current_thread().enable_all().build()
        })?;
        let outcome = runtime.block_on(async {
            let signals = Signals::new()?;
            let operator = Operator {
                signals,
                reloads,
                handover,
            };
            tunnel(operator, Keys::load(&self.secret, peers)?).await
        });
        runtime.shutdown_background();
        outcome
    }

    /// Each takes two descriptors.
    fn room(&self) -> usize {
        let fitting = descriptors_for_connections().saturating_sub(OWN_DESCRIPTORS) / 2;
        fitting.clamp(1, self.max_connections as usize)
    }

    fn drain_limit(&self) -> Duration {
        Duration::from_secs(self.drain.into())
    }
}

type Reload = Box<dyn FnMut() + Send>;

/// Takes the signals. Reloads run on a thread of their own, since a file can keep its reader waiting.
struct Operator {
    signals: Signals,
    reloads: mpsc::SyncSender<()>,
    handover: mpsc::Sender<Reload>,
}

impl Operator {
    /// Says that we are ready. After each reload, `apply` takes the keys and gives its part of the report.
    fn begin(
        &self,
        mut keys: Keys,
        addresses: &[SocketAddr],
        mut apply: impl FnMut(&Keys) -> String + Send + 'static,
    ) {
        self.signals.take_over();
        endpoint::announce(&keys.ring, &keys.peers.peers(), addresses);
        let _ = self.handover.send(Box::new(move || {
            let faults = keys.reload();
            faults
                .iter()
                .for_each(|it| note(format_args!("warning: {it}")));
            let partly = if faults.is_empty() { "" } else { "partly " };
            let (report, peers) = (apply(&keys), keys.peers.peers());
            endpoint::warn_of_unfit(&keys.ring, &peers);
            note(format_args!(
                "{partly}reloaded; peers: {}{report}",
                peers.len()
            ));
        }));
    }

    /// Waits for an order to stop, and passes the others on.
    async fn stop(&mut self) {
        while let Order::Reload = self.signals.next().await {
            // It is full only if a reload is due anyway.
            let _ = self.reloads.try_send(());
        }
    }
}

struct Keys {
    /// What each of our own files held when it could last be read. A pipe has no path to read again.
    own: Vec<(Option<PathBuf>, KeyRing)>,
    ring: KeyRing,
    peers: FolderStore,
}

impl Keys {
    fn load(secrets: &[PathBuf], peers: &[PathBuf]) -> Result<Self> {
        let load = |path: &PathBuf| {
            let (keys, _) = endpoint::own_identity(path)?;
            Ok((path.is_file().then(|| path.clone()), keys))
        };
        for pipe in peers
            .iter()
            .filter(|it| it.exists() && !it.is_file() && !it.is_dir())
        {
            note(format_args!(
                "warning: {} cannot be read again, so SIGHUP will remove its peer",
                pipe.display()
            ));
        }
        let own: Vec<_> = secrets.iter().map(load).collect::<Result<_>>()?;
        let (ring, peers) = (joined(&own)?, FolderStore::open(peers)?);
        Ok(Self { own, ring, peers })
    }

    /// Gives what went wrong. The peers go first, so that nothing stands in the way of a revocation.
    fn reload(&mut self) -> Vec<String> {
        let mut faults = Vec::new();
        if let Err(error) = self.peers.reload() {
            faults.push(format!("not every peer's file could be read: {error}"));
        }
        for (path, keys) in &mut self.own {
            let Some(path) = path else { continue };
            // Opening a pipe that has taken its place would wait for ever.
            let read = match path.is_file() || !path.exists() {
                true => endpoint::own_identity(path),
                false => Err(anyhow!("{} is no regular file", path.display())),
            };
            match read {
                Ok((new, _)) => *keys = new,
                Err(error) => faults.push(format!("our old identity stays in force: {error:#}")),
            }
        }
        match joined(&self.own) {
            Ok(ring) => self.ring = ring,
            Err(error) => faults.push(format!("our old identities stay in force: {error:#}")),
        }
        faults
    }
}

fn joined(own: &[(Option<PathBuf>, KeyRing)]) -> Result<KeyRing> {
    let mut rings = own.iter().map(|(_, keys)| keys.clone());
    let first = rings.next().context("there is no identity")?;
    Ok(rings.try_fold(first, KeyRing::with)?)
}

async fn join(stream: Stream, plain: TcpStream, from: SocketAddr) {
    if let Err(error) = stream.join(plain).await {
        note_if_room(format_args!("reset {from}: {error}"));
    }
}

fn report_drain(cut: usize) {
    if cut > 0 {
        note(format_args!(
            "warning: connections that were still open and have been reset: {cut}"
        ));
    }
}
