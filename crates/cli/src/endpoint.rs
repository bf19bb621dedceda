//! What the four commands that open channels share: their keys, their context and their listener.

use std::fmt::Display;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::Args;
use latkex_ake::keyfile::Kind;
use latkex_net::{KeyRing, Listener, Options, PeerKey, PeerStore};

use crate::stderr::{note, warning};
use crate::stored_key::StoredKey;
use crate::{files, schemes, security};

/// The handshake's own limit, which would otherwise show only when a peer connects.
const CONTEXT_LIMIT: usize = 65535;

#[derive(Args)]
pub struct Service {
    /// The service's name, which is not sent and which the peer must give too
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true, value_parser = parse_context)]
    pub context: String,
}

impl Service {
    pub fn options(&self) -> Options {
        Options::new().context(&self.context)
    }
}

fn parse_context(text: &str) -> Result<String, String> {
    match text.len() {
        ..=CONTEXT_LIMIT => Ok(text.into()),
        length => Err(format!(
            "it has {length} bytes, and may have {CONTEXT_LIMIT}"
        )),
    }
}

/// An identity of our own and its suite, after any warning about that.
pub fn own_identity(path: &Path) -> Result<(KeyRing, &'static str)> {
    let file = open(path, Kind::Identity)?;
    let suite = file.find(schemes::suite)?;
    security::warn(&suite);
    Ok((file.read_with(KeyRing::from_file)?, suite.name))
}

pub fn open(path: &Path, kind: Kind) -> Result<StoredKey> {
    let key = StoredKey::open(path, kind, None)?;
    ensure!(
        !(files::is_standard(path) && key.has_text_below()),
        "standard input has more after the key, which would not be sent: name a file for the key"
    );
    Ok(key)
}

/// Every address of the name to listen on. It blocks, so call it before anything is served.
pub fn addresses(name: &str) -> Result<Vec<SocketAddr>> {
    let found = name.to_socket_addrs().map(Vec::from_iter);
    found.with_context(|| format!("cannot listen on {name}"))
}

pub async fn listen(
    name: &str,
    keys: KeyRing,
    peers: impl PeerStore,
    options: Options,
) -> Result<Listener> {
    let listener = Listener::bind_with(&addresses(name)?[..], keys, peers, options).await;
    listener.with_context(|| format!("cannot listen on {name}"))
}

/// Says who we are, who may be at the other end, and last of all where we listen.
pub fn announce(keys: &KeyRing, peers: &[PeerKey], addresses: &[impl Display]) {
    note_identities(keys);
    note(format_args!("peers: {}", peers.len()));
    warn_of_unfit(keys, peers);
    for address in addresses {
        note(format_args!("listening on {address}"));
    }
}

pub fn note_identities(keys: &KeyRing) {
    for own in keys.public() {
        note(format!("identity {} of {}", own.fingerprint(), own.suite()));
    }
}

/// The peers that are of one of our suites.
pub fn fitting(keys: &KeyRing, peers: &[PeerKey]) -> Vec<PeerKey> {
    let own = keys.public();
    let fits = |peer: &&PeerKey| own.iter().any(|own| own.suite() == peer.suite());
    peers.iter().filter(fits).cloned().collect()
}

pub fn warn_of_unfit(keys: &KeyRing, peers: &[PeerKey]) {
    match (peers.len(), fitting(keys, peers).len()) {
        (0, _) => warning(
            "there is no peer, so no connection can succeed; a folder's files must be named *.pub",
        ),
        (_, 0) => warning("no peer is of our identities' suites, so no connection can succeed"),
        (all, fit) if fit < all => warning(format_args!(
            "peers of a suite in which we have no identity: {}",
            all - fit
        )),
        _ => {}
    }
}
