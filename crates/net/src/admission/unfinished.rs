//! Which handshakes may go on, and whose turn it is to compute.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use tokio::sync::Semaphore;
use tokio::task::{AbortHandle, JoinSet};

use super::Log;
use crate::Options;

/// How far a handshake has come since it connected.
#[derive(Clone, Copy, Debug)]
pub enum Stage {
    /// Its first message is here.
    Offered = 1,
    /// Work on its answer has begun.
    Answered,
    /// Its last message is here.
    Proving,
}

/// One handshake's place among the unfinished ones.
#[derive(Debug)]
pub struct Slot {
    stage: Arc<AtomicU8>,
    source_turns: Arc<Semaphore>,
    workers: Arc<Semaphore>,
}

impl Slot {
    /// Makes it less likely to be dropped.
    pub fn reach(&self, stage: Stage) {
        self.stage.store(stage as u8, Relaxed);
    }

    /// Runs `work` off the runtime's threads. A source queues for its own turns first, so one that
    /// floods has only a few places ahead of anybody else.
    pub async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> io::Result<T> {
        let _turn = self.source_turns.acquire().await;
        let stage = self.stage.clone();
        let work = move || {
            // Or it would be the oldest of those that wait, and be dropped with its work half done.
            stage.fetch_max(Stage::Answered as u8, Relaxed);
            work()
        };
        crate::workers::run(&self.workers, work).await
    }
}

struct Entry {
    address: SocketAddr,
    source: IpAddr,
    stage: Arc<AtomicU8>,
    task: AbortHandle,
}

struct Source {
    handshakes: usize,
    turns: Arc<Semaphore>,
}

pub(super) struct Unfinished {
    pub capacity: usize,
    capacity_per_source: usize,
    turns_per_source: usize,
    workers: Arc<Semaphore>,
    /// The oldest first.
    entries: Vec<Entry>,
    sources: HashMap<IpAddr, Source>,
    tasks: JoinSet<()>,
    log: Arc<Log>,
}

impl Unfinished {
    pub fn new(options: &Options, log: Arc<Log>) -> Self {
        Self {
            capacity: options.max_unfinished,
            capacity_per_source: options.max_unfinished_per_source,
            turns_per_source: options.workers,
            workers: Semaphore::new(options.workers).into(),
            entries: Vec::new(),
            sources: HashMap::new(),
            tasks: JoinSet::new(),
            log,
        }
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn has_tasks(&self) -> bool {
        !self.tasks.is_empty()
    }

    pub fn admit<F: Future<Output = ()> + Send + 'static>(
        &mut self,
        address: SocketAddr,
        handshake: impl FnOnce(Slot) -> F,
    ) {
        let source = source_of(address);
        if self
            .sources
            .get(&source)
            .is_some_and(|it| it.handshakes >= self.capacity_per_source)
        {
            self.drop_one(Some(source));
        }
        if self.count() >= self.capacity {
            self.drop_one(None);
        }
        let share = self.sources.entry(source).or_insert_with(|| Source {
            handshakes: 0,
            turns: Semaphore::new(self.turns_per_source).into(),
        });
        share.handshakes += 1;
        let stage = Arc::<AtomicU8>::default();
        let task = self.tasks.spawn(handshake(Slot {
            stage: stage.clone(),
            source_turns: share.turns.clone(),
            workers: self.workers.clone(),
        }));
        self.entries.push(Entry {
            address,
            source,
            stage,
            task,
        });
        self.log.set_unfinished(self.count());
    }

    /// Waits for a handshake to end.
    pub async fn next_ended(&mut self) {
        let ended = self.tasks.join_next_with_id().await;
        let id = ended.map(|ended| ended.map_or_else(|error| error.id(), |(id, ())| id));
        if let Some(place) = self
            .entries
            .iter()
            .position(|entry| Some(entry.task.id()) == id)
        {
            self.remove(place);
        }
    }

    pub fn shrink_to(&mut self, capacity: usize) {
        self.capacity = capacity;
        while self.count() > capacity {
            self.drop_one(None);
        }
    }

    /// Drops the least advanced, of the source that has most, and then the oldest. The newest quarter
    /// is spared, or a crowd of stalled handshakes would push each newcomer out before it could speak.
    fn drop_one(&mut self, from: Option<IpAddr>) {
        let count = from.map_or(self.count(), |source| self.sources[&source].handshakes);
        let candidates = self.entries.iter().enumerate();
        let candidates =
            candidates.filter(|(_, entry)| from.is_none_or(|source| source == entry.source));
        let least = candidates.take(count - count / 4).min_by_key(|(_, entry)| {
            let crowd = from.map_or_else(|| self.sources[&entry.source].handshakes, |_| count);
            (entry.stage.load(Relaxed), Reverse(crowd))
        });
        if let Some((place, _)) = least {
            let entry = self.remove(place);
            if !entry.task.is_finished() {
                entry.task.abort();
                self.log.dropped(entry.address);
            }
        }
    }

    fn remove(&mut self, place: usize) -> Entry {
        let entry = self.entries.remove(place);
        match self.sources.get_mut(&entry.source) {
            Some(source) if source.handshakes > 1 => source.handshakes -= 1,
            _ => drop(self.sources.remove(&entry.source)),
        }
        self.log.set_unfinished(self.count());
        entry
    }
}

/// One customer has a whole /64 of IPv6 addresses.
fn source_of(address: SocketAddr) -> IpAddr {
    match address.ip().to_canonical() {
        IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
        ip => ip,
    }
}

#[test]
fn a_source_is_an_ipv4_address_or_an_ipv6_network() {
    let source = |text: &str| source_of(text.parse().unwrap()).to_string();
    assert_eq!(source("[::ffff:192.0.2.7]:1"), "192.0.2.7");
    assert_eq!(source("[2001:db8:1:2:3:4:5:6]:1"), "2001:db8:1:2::");
}
