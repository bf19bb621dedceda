//! Prepared keys for the peers that come most often. Only a peer that has proved its identity is
//! counted, so a stranger changes nothing here.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use crate::{Fingerprint, PeerKey, workers};

/// That is 15 MB in the default suite. More would not stay in the processor's cache, and a matrix from
/// memory is no faster than a new one.
const PLACES: usize = 8;
/// The counts are halved after this many visits, which also keeps their number below twice that.
const HALF_LIFE: usize = 256;
/// Preparing a key costs what about this many handshakes save.
const MARGIN: usize = 8;

#[derive(Default)]
pub struct FrequentPeers {
    counts: HashMap<Fingerprint, usize>,
    visits: usize,
    /// Each is empty while a worker prepares it.
    prepared: HashMap<Fingerprint, Arc<OnceLock<PeerKey>>>,
}

impl FrequentPeers {
    /// A faster form of the key that a store has given, or else that key. The name may be an old one.
    pub fn fastest<'a>(&'a self, key: &'a PeerKey) -> &'a PeerKey {
        let prepared = self.prepared.get(key.fingerprint());
        prepared.and_then(|it| it.get()).unwrap_or(key)
    }

    /// Counts a handshake that has succeeded.
    pub fn visit(&mut self, key: PeerKey) {
        if self.count(*key.fingerprint()) {
            let place = self.prepared[key.fingerprint()].clone();
            workers::submit(move || drop(place.set(key.into_prepared())));
        }
    }

    /// Says whether `peer` has now been given a place.
    fn count(&mut self, peer: Fingerprint) -> bool {
        *self.counts.entry(peer).or_default() += 1;
        self.visits += 1;
        if self.visits.is_multiple_of(HALF_LIFE) {
            self.counts.retain(|_, count| {
                *count /= 2;
                *count > 0
            });
        }
        if self.prepared.contains_key(&peer) {
            return false;
        }
        if self.prepared.len() == PLACES {
            let count = |peer: &Fingerprint| self.counts.get(peer).copied().unwrap_or(0);
            let rarest = self.prepared.keys().copied().min_by_key(count);
            // Peers that come about equally often must not keep taking each other's places.
            let Some(rarest) = rarest.filter(|it| count(&peer) >= 2 * count(it) + MARGIN) else {
                return false;
            };
            self.prepared.remove(&rarest);
        }
        self.prepared.insert(peer, Arc::default());
        true
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    fn peer(number: u32) -> Fingerprint {
        let mut bytes = [0; 32];
        bytes[..4].copy_from_slice(&number.to_le_bytes());
        bytes.into()
    }

    /// How many places were given out.
    fn visit(peers: &mut FrequentPeers, numbers: impl Iterator<Item = u32>) -> usize {
        let given = numbers.filter(|&it| peers.count(peer(it))).count();
        assert!(peers.prepared.len() <= PLACES && peers.counts.len() <= 2 * HALF_LIFE);
        given
    }

    #[test]
    fn frequent_peers_take_the_places_of_rare_ones_and_keep_them() {
        let peers = &mut FrequentPeers::default();
        assert_eq!(visit(peers, 100..10_000), PLACES);
        let mixed = (0..4_000).flat_map(|turn| [turn % 8, 10_000 + turn]);
        assert_eq!(visit(peers, mixed), PLACES);
        assert_eq!(visit(peers, 20_000..40_000), 0);
        assert!((0..8).all(|it| peers.prepared.contains_key(&peer(it))));
    }

    #[test]
    fn the_key_of_a_visit_is_kept() {
        use latkex_ake::{Identity, suites::FsxyX25519NewHope1024 as S};
        let key = PeerKey::from(Identity::<S>::generate(&mut latkex_testkit::rng(1)).public());
        let mut peers = FrequentPeers::default();
        assert_eq!(peers.fastest(&key).name(), None);
        peers.visit(key.clone().with_name("kept"));
        peers.prepared[key.fingerprint()].wait();
        assert_eq!(peers.fastest(&key).name(), Some("kept"));
    }

    #[test]
    fn equally_frequent_peers_seldom_change_places() {
        for count in [9, 16, 32, 64, 200] {
            let (peers, mut rng) = (&mut FrequentPeers::default(), latkex_testkit::rng(1));
            let given = visit(peers, (0..20_000).map(|_| rng.random_range(0..count)));
            // Or preparing would cost more than the places save.
            assert!(
                given * MARGIN < 20_000 * PLACES / count as usize,
                "{given} of {count}"
            );
        }
    }
}
