//! `latkex listen` and `latkex connect`.

mod streams;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use latkex_ake::channel::Error;
use latkex_ake::keyfile::Kind;
use latkex_net::{Connector, KeyRing, MemoryStore, PeerKey};
use tokio::runtime::Builder;
use tokio::time::timeout;

use crate::endpoint::{self, Service};
use crate::{file_identity, files, stderr};
use streams::Streams;

/// For the whole opening, the server's acceptance included.
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// `listen` waits for one peer, so it needs less room than a service.
const HANDSHAKE_LIMIT: usize = 200;

#[derive(Args)]
pub struct Listen {
    #[command(flatten)]
    own: Endpoint,
    /// The public identities that may connect
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    peer: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Connect {
    #[command(flatten)]
    own: Endpoint,
    /// The listener's public identity
    #[arg(long, value_name = "FILE")]
    peer: PathBuf,
}

#[derive(Args)]
struct Endpoint {
    /// The listener's HOST:PORT
    #[arg(value_name = "ADDR")]
    address: String,
    /// Our own identity, from `latkex keygen`
    #[arg(long, value_name = "FILE")]
    secret: PathBuf,
    #[command(flatten)]
    service: Service,
}

/// Joins standard input and output to the first of the peers that connects.
pub fn listen(Listen { own: end, peer }: Listen) -> Result<()> {
    let (keys, peers) = load(&end.secret, &peer)?;
    run(&end.secret, async {
        stderr::never_wait()?;
        // One worker leaves the threads that the pipe will need.
        let options = end
            .service
            .options()
            .max_unfinished(HANDSHAKE_LIMIT)
            .workers(1);
        let store = MemoryStore::new(peers.clone());
        // Dropping the listener closes the port, and every other connection.
        let mut listener = endpoint::listen(&end.address, keys.clone(), store, options).await?;
        endpoint::announce(&keys, &peers, listener.local_addrs());
        let stream = (listener.accept().await).context("the listener has stopped")?;
        let peer = stream.peer();
        stderr::note(format_args!("{peer} connected from {}", peer.address));
        Ok(stream)
    })
}

/// Joins standard input and output to the peer.
pub fn connect(Connect { own: end, peer }: Connect) -> Result<()> {
    let (keys, servers) = load(&end.secret, &[peer])?;
    let connector = Connector::with_options(keys, servers, end.service.options())?;
    let opening = async {
        let mut stream = connector.connect(&end.address).await?;
        stream.accepted().await.map(|()| stream)
    };
    run(&end.secret, async {
        let outcome = timeout(TIME_LIMIT, opening).await;
        (outcome.unwrap_or_else(|_| Err(Error::TimedOut(TIME_LIMIT).into())))
            .with_context(|| format!("cannot connect to {}", end.address))
    })
}

fn run(secret: &Path, opening: impl Future<Output = Result<latkex_net::Stream>>) -> Result<()> {
    let streams = Streams::new(secret)?;
    let runtime = Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async { streams.join(opening.await?).await })
}

/// Our identity, and the peers, which must be of its suite.
fn load(secret: &Path, peers: &[PathBuf]) -> Result<(KeyRing, Vec<PeerKey>)> {
    let mut inputs = vec![("--secret", secret)];
    inputs.extend(peers.iter().map(|peer| ("--peer", peer.as_path())));
    file_identity::refuse(&inputs, &[("standard output", Path::new("-"))])?;
    let (keys, suite) = endpoint::own_identity(secret)?;
    let peer = |path: &PathBuf| {
        let file = endpoint::open(path, Kind::PublicIdentity)?;
        let peer = file.read_with(PeerKey::from_file)?;
        let expected = format_args!("public identity of {suite}");
        ensure!(peer.suite() == suite, file.mismatch(expected));
        let stem = path.file_stem().filter(|_| !files::is_standard(path));
        Ok(stem.map_or(peer.clone(), |it| peer.with_name(&it.to_string_lossy())))
    };
    Ok((keys, peers.iter().map(peer).collect::<Result<_>>()?))
}
