//! `latkex listen` and `latkex connect`.

mod connection;
mod relay;

use std::io;
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::Args;
use latkex_ake::catalogue::list;
use latkex_ake::channel::{Options, blocking};
use latkex_ake::keyfile::Kind;
use latkex_ake::{ConfirmingSuite, Identity};
use latkex_net::MemoryStore;

use crate::endpoint::{self, Service, open, open_own};
use crate::stored_key::StoredKey;
use crate::{file_identity, stderr};
use connection::Connection;
use relay::Relay;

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

type Stream = blocking::Stream<Arc<Connection>>;
type Handshake = Box<dyn FnOnce(TcpStream, Options) -> io::Result<Stream>>;

/// Joins standard input and output to the first of the peers that connects.
pub fn listen(Listen { own: end, peer }: Listen) -> Result<()> {
    refuse_aliases(&end.secret, &peer)?;
    let (own, load) = open_own(&end.secret, endpoint::loaders())?;
    let keys = (load.own)(&own)?;
    let peers = peer
        .iter()
        .map(|path| (load.peer)(&open(path, Kind::PublicIdentity)?));
    let peers = MemoryStore::new(peers.collect::<Result<Vec<_>>>()?);
    let relay = Relay::new(&end.secret)?;

    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let stream = runtime.block_on(async {
        let options = end.service.options().max_unfinished(HANDSHAKE_LIMIT);
        let mut listener = endpoint::listen(&end.address, keys, peers, options).await?;
        let stream = listener
            .accept()
            .await
            .context("the listener has stopped")?;
        let peer = stream.peer();
        stderr::note(format_args!(
            "{} connected from {}",
            peer.fingerprint, peer.address
        ));
        anyhow::Ok(stream.into_blocking(Connection::new)?)
    })?;
    // This closes the port, and every other connection.
    drop(runtime);
    relay.run(stream)
}

/// Joins standard input and output to the peer.
pub fn connect(Connect { own: end, peer }: Connect) -> Result<()> {
    refuse_aliases(&end.secret, std::slice::from_ref(&peer))?;
    let table =
        list!(fn(&StoredKey, &StoredKey) -> Result<Handshake>; confirming<S> => handshake::<S>);
    let (own, prepare) = open_own(&end.secret, table)?;
    let handshake = prepare(&own, &open(&peer, Kind::PublicIdentity)?)?;
    let relay = Relay::new(&end.secret)?;
    let options = Options::new().context(end.service.context.as_bytes());
    let stream = TcpStream::connect(&end.address).and_then(|socket| handshake(socket, options));
    relay.run(stream.with_context(|| format!("cannot connect to {}", end.address))?)
}

fn handshake<S: ConfirmingSuite>(own: &StoredKey, peer: &StoredKey) -> Result<Handshake> {
    let (own, peer): (Identity<S>, _) = (own.to_named()?, peer.to_named()?);
    Ok(Box::new(move |socket, options| {
        blocking::connect_with(Connection::new(socket), &own, &peer, options)
    }))
}

fn refuse_aliases(secret: &Path, peers: &[PathBuf]) -> Result<()> {
    let mut inputs = vec![("--secret", secret)];
    inputs.extend(peers.iter().map(|peer| ("--peer", peer.as_path())));
    file_identity::refuse(&inputs, &[("standard output", Path::new("-"))])
}
