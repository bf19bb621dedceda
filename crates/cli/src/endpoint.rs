//! What the four commands that open channels share: their keys, their context and their listener.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::Args;
use latkex_ake::keyfile::Kind;
use latkex_net::{KeyRing, Listener, Options, PeerStore};

use crate::stored_key::StoredKey;
use crate::{files, schemes, security, stderr};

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

/// Listens, says so, and from then on reports each refusal.
pub async fn listen(
    address: &str,
    keys: KeyRing,
    peers: impl PeerStore,
    options: Options,
) -> Result<Listener> {
    stderr::never_wait()?;
    let listener = Listener::bind_with(address, keys, peers, options).await;
    let listener = listener.with_context(|| format!("cannot listen on {address}"))?;
    stderr::note(format_args!("listening on {}", listener.local_addr()));
    Ok(listener)
}
