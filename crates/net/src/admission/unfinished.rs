//! Which handshakes may go on, and whose turn it is to compute.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::Instant;

use super::{Log, Refusal};
use crate::{Options, lock};

/// A handshake that has waited this long for its peer may be dropped when room is needed.
const STALL: Duration = Duration::from_secs(1);
/// With this many more failures than successes of late, the crowd is a flood and not a burst.
const FLOOD: i32 = 4;
/// The same for one source, which then gets only a quarter of the room.
const SOURCE_FLOOD: i32 = 16;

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

#[derive(Debug)]
struct Progress {
    stage: AtomicU8,
    /// There is none while it is we who keep it waiting.
    waiting_since: Mutex<Option<Instant>>,
}

/// One handshake's place among the unfinished ones.
#[derive(Debug)]
pub struct Slot {
    progress: Arc<Progress>,
    source_turns: Arc<Semaphore>,
    workers: Arc<Semaphore>,
}

impl Slot {
    /// Makes it less likely to be dropped.
    pub fn reach(&self, stage: Stage) {
        self.progress.stage.store(stage as u8, Relaxed);
    }

    /// Awaits something of ours, which is no stall of the peer's.
    pub async fn await_own<T>(&self, delay: impl Future<Output = T>) -> T {
        *lock(&self.progress.waiting_since) = None;
        let outcome = delay.await;
        *lock(&self.progress.waiting_since) = Some(Instant::now());
        outcome
    }

    /// Runs `work` off the runtime's threads. A source queues for its own turns first, so one that
    /// floods has only a few places ahead of anybody else.
    pub async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> io::Result<T> {
        let progress = self.progress.clone();
        let work = move || {
            // Or it would be the oldest of those that wait, and be dropped with its work half done.
            progress.stage.fetch_max(Stage::Answered as u8, Relaxed);
            work()
        };
        let _turn = self.await_own(self.source_turns.acquire()).await;
        self.await_own(crate::workers::run(&self.workers, work))
            .await
    }
}

struct Entry {
    address: SocketAddr,
    source: IpAddr,
    progress: Arc<Progress>,
    task: AbortHandle,
}

impl Entry {
    fn has_stalled(&self) -> bool {
        lock(&self.progress.waiting_since).is_some_and(|since| since.elapsed() >= STALL)
    }
}

struct Source {
    handshakes: usize,
    /// Its failures less its successes, for as long as it has had a handshake running.
    failures: i32,
    turns: Arc<Semaphore>,
}

pub(super) struct Unfinished {
    capacity_per_source: usize,
    capacity_per_flooder: usize,
    turns_per_source: usize,
    workers: Arc<Semaphore>,
    /// The oldest first.
    entries: Vec<Entry>,
    sources: HashMap<IpAddr, Source>,
    /// Each gives its part of `failures`.
    tasks: JoinSet<i32>,
    /// Failures less successes, which halves each second, and when it last did.
    failures: (i32, Instant),
    log: Arc<Log>,
}

impl Unfinished {
    pub fn new(options: &Options, log: Arc<Log>) -> Self {
        Self {
            capacity_per_source: options.max_unfinished_per_source,
            capacity_per_flooder: options.max_unfinished.div_ceil(4),
            turns_per_source: options.workers,
            workers: Semaphore::new(options.workers).into(),
            entries: Vec::new(),
            sources: HashMap::new(),
            tasks: JoinSet::new(),
            failures: (0, Instant::now()),
            log,
        }
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn has_tasks(&self) -> bool {
        !self.tasks.is_empty()
    }

    pub fn admit<F: Future<Output = Result<(), Refusal>> + Send + 'static>(
        &mut self,
        address: SocketAddr,
        handshake: impl FnOnce(Slot) -> F,
    ) {
        let source = source_of(address);
        let has_enough = |it: &Source| {
            it.handshakes >= self.capacity_per_source
                || (it.failures >= SOURCE_FLOOD && it.handshakes >= self.capacity_per_flooder)
        };
        if self.sources.get(&source).is_some_and(has_enough) {
            self.drop_at(self.weakest(Some(source)).expect("it has handshakes"));
        }
        let share = self.sources.entry(source).or_insert_with(|| Source {
            handshakes: 0,
            failures: 0,
            turns: Semaphore::new(self.turns_per_source).into(),
        });
        share.handshakes += 1;
        let progress = Arc::new(Progress {
            stage: AtomicU8::new(0),
            waiting_since: Some(Instant::now()).into(),
        });
        let handshake = handshake(Slot {
            progress: progress.clone(),
            source_turns: share.turns.clone(),
            workers: self.workers.clone(),
        });
        let log = self.log.clone();
        let task = self.tasks.spawn(async move {
            let outcome = handshake.await;
            log.outcome(address, &outcome);
            outcome.map_or_else(
                |refusal| i32::from(!matches!(refusal, Refusal::Empty)),
                |()| -1,
            )
        });
        self.entries.push(Entry {
            address,
            source,
            progress,
            task,
        });
        self.log.update(|it| it.unfinished = self.count());
    }

    /// Waits for a handshake to end.
    pub async fn next_ended(&mut self) {
        let Some(ended) = self.tasks.join_next_with_id().await else {
            return;
        };
        let (id, failure) = ended.unwrap_or_else(|error| (error.id(), 0));
        *self.failures() += failure;
        if let Some(place) = self.entries.iter().position(|it| it.task.id() == id) {
            let source = self.sources.entry(self.entries[place].source);
            source.and_modify(|it| {
                it.failures = (it.failures + failure).clamp(-SOURCE_FLOOD, 2 * SOURCE_FLOOD)
            });
            self.remove(place);
        }
    }

    /// Drops a handshake that has stalled, or any in a flood, and says whether it did. Honest ones end
    /// soon by themselves, and dropping them would only put others in their places.
    pub fn make_room(&mut self) -> bool {
        let Some(place) = self.weakest(None) else {
            return false;
        };
        let has_stalled = self.entries[place].has_stalled();
        *self.failures() += i32::from(has_stalled);
        let is_due = has_stalled || (*self.failures() >= FLOOD && self.count() > 1);
        if is_due {
            self.drop_at(place);
        }
        is_due
    }

    fn failures(&mut self) -> &mut i32 {
        let (count, halved) = &mut self.failures;
        if let seconds @ 1.. = halved.elapsed().as_secs() {
            (*count, *halved) = (*count / (1 << seconds.min(30)), Instant::now());
        }
        count
    }

    /// The least advanced, of the source that has most, and then the oldest. A source with over a quarter
    /// of them goes before any other. The newest quarter is spared, or a crowd of stalled handshakes
    /// would push each newcomer out before it could speak.
    fn weakest(&self, from: Option<IpAddr>) -> Option<usize> {
        let count = from.map_or(self.count(), |source| self.sources[&source].handshakes);
        let candidates = self.entries.iter().enumerate();
        let candidates =
            candidates.filter(|(_, entry)| from.is_none_or(|source| source == entry.source));
        // Neighbours mostly share their source, which spares the table.
        let mut known = (None, 0);
        let least = candidates.take(count - count / 4).min_by_key(|(_, entry)| {
            if known.0 != Some(entry.source) {
                known = (Some(entry.source), self.sources[&entry.source].handshakes);
            }
            (
                known.1 <= count / 4,
                entry.progress.stage.load(Relaxed),
                Reverse(known.1),
            )
        });
        least.map(|(place, _)| place)
    }

    fn drop_at(&mut self, place: usize) {
        let entry = self.remove(place);
        if !entry.task.is_finished() {
            entry.task.abort();
            self.log.dropped(entry.address);
        }
    }

    fn remove(&mut self, place: usize) -> Entry {
        let entry = self.entries.remove(place);
        match self.sources.get_mut(&entry.source) {
            Some(source) if source.handshakes > 1 => source.handshakes -= 1,
            _ => drop(self.sources.remove(&entry.source)),
        }
        self.log.update(|it| it.unfinished = self.count());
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
