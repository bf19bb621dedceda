//! Reading the keys again, on a thread of its own, since a file can keep its reader waiting.

use std::collections::HashSet;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use latkex_net::{Connector, Control, Peer, PeerKey};

use super::keys::Keys;
use crate::endpoint;
use crate::signals::Order;
use crate::stderr::{self, note, warning};

/// Files that have changed must stay as they are for this long, or a copy could be read half written.
const SETTLING: Duration = Duration::from_millis(100);
/// Files that never stop changing must not hold a revocation up.
const SETTLING_ROUNDS: usize = 10;

/// Our end of the channels.
#[derive(Clone)]
pub enum End {
    Server(Control),
    Client(Connector),
}

impl End {
    pub fn connections(&self) -> Vec<Peer> {
        match self {
            Self::Server(control) => control.connections(),
            Self::Client(connector) => connector.connections(),
        }
    }

    fn revoked(&self) -> usize {
        match self {
            Self::Server(control) => control.counters().revoked as usize,
            Self::Client(_) => 0,
        }
    }

    /// Gives new connections these keys. Closes those of a server that has no file left under its name,
    /// or if `is_strict` all that rest on a key which has gone, and counts them.
    fn apply(&self, keys: &Keys, is_strict: bool) -> usize {
        let peers = keys.peers.peers();
        let [own, known] = [&keys.ring.public(), &peers]
            .map(|keys| HashSet::<_>::from_iter(keys.iter().map(|it| *it.fingerprint())));
        let mut names = keys.names_on_disk();
        names.extend(peers.iter().filter_map(PeerKey::name).map(String::from));
        let is_stale = move |peer: &Peer| {
            let is_replaced =
                !is_strict && peer.name.as_deref().is_some_and(|it| names.contains(it));
            (is_strict && !own.contains(&peer.own_identity))
                || !(known.contains(&peer.fingerprint) || is_replaced)
        };
        match self {
            Self::Server(control) => {
                control.set_keys(keys.ring.clone());
                // Its store has closed those of the peers that have gone.
                if is_strict {
                    control.close(is_stale)
                } else {
                    0
                }
            }
            Self::Client(connector) => {
                let servers = endpoint::fitting(&keys.ring, &peers);
                (connector.replace(keys.ring.clone(), servers))
                    .expect("each is of one of our suites");
                connector.close(is_stale)
            }
        }
    }
}

pub fn run(mut keys: Keys, end: End, every: Option<Duration>, orders: Receiver<Order>) {
    let mut last_faults = Vec::new();
    loop {
        let order = match orders.recv_timeout(every.unwrap_or(Duration::MAX)) {
            Err(RecvTimeoutError::Disconnected) => return,
            order => order.ok(),
        };
        // Those that have piled up need only one reload.
        let orders = Vec::from_iter(order.into_iter().chain(orders.try_iter()));
        let is_due = !orders.is_empty() || has_changed(&keys);
        // A fault may have been ours, such as a shortage of descriptors, so it is tried again.
        if !is_due && last_faults.is_empty() {
            continue;
        }
        let revoked = end.revoked();
        let faults = stderr::quiet_if(!is_due, || keys.reload());
        let is_strict = orders.contains(&Order::ReloadAndClose);
        let closed = end.apply(&keys, is_strict) + end.revoked() - revoked;
        if is_due || faults != last_faults {
            faults.iter().for_each(warning);
            let peers = keys.peers.peers();
            endpoint::note_identities(&keys.ring);
            endpoint::warn_of_unfit(&keys.ring, &peers);
            let partly = if faults.is_empty() { "" } else { "partly " };
            let whose = if is_strict { "keys" } else { "peers" };
            let count = peers.len();
            note(format!(
                "{partly}reloaded; peers: {count}; connections of removed {whose} closed: {closed}"
            ));
        }
        last_faults = faults;
    }
}

fn has_changed(keys: &Keys) -> bool {
    let mut seen = keys.stamps();
    if seen == keys.read_at {
        return false;
    }
    for _ in 0..SETTLING_ROUNDS {
        thread::sleep(SETTLING);
        if std::mem::replace(&mut seen, keys.stamps()) == seen {
            break;
        }
    }
    true
}
