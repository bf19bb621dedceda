//! Which handshakes may go on, and whose turn it is to compute.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::Instant;

use super::{Log, Refusal};
use crate::{Options, lock};

/// A handshake that has waited this long for its peer, in all, may be dropped when room is needed. One
/// that has been answered gets half as long again, and one whose source has been succeeding gets double.
const STALL: Duration = Duration::from_secs(2);
/// A failure counts if the handshake was answered or held its place this long. Junk that ends at once
/// has taken no room, and says nothing about those that do.
const COSTLY: Duration = Duration::from_millis(100);
/// The fewest failures, beyond the successes, that make a flood.
const FLOOD: i32 = 4;
/// A source with fewer handshakes has no record of its own to be judged by.
const CROWD: usize = 8;

/// How far a handshake has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// It has only connected.
    Connected,
    /// Its first message is here.
    Offered,
    /// Work on its answer has begun.
    Answered,
    /// Its last message is here.
    Proving,
}

#[derive(Clone, Copy, Debug)]
struct Progress {
    stage: Stage,
    /// Its start, moved on by the time for which we have kept it waiting. There is none while we do.
    waiting_since: Option<Instant>,
    is_dispensable: bool,
}

/// One handshake's place among the unfinished ones.
#[derive(Clone, Debug)]
pub struct Slot {
    progress: Arc<Mutex<Progress>>,
    source_turns: Arc<Semaphore>,
    workers: Arc<Semaphore>,
}

impl Slot {
    /// Makes it less likely to be dropped.
    pub fn reach(&self, stage: Stage) {
        let progress = &mut lock(&self.progress);
        progress.stage = progress.stage.max(stage);
    }

    /// Awaits something of ours, which is no stall of the peer's.
    pub async fn await_own<T>(&self, delay: impl Future<Output = T>) -> T {
        let (start, since) = (Instant::now(), lock(&self.progress).waiting_since.take());
        let outcome = delay.await;
        lock(&self.progress).waiting_since = since.map(|it| it + start.elapsed());
        outcome
    }

    /// Chooses whether it is the first to be dropped, when room is needed.
    pub(crate) fn set_dispensable(&self, is_dispensable: bool) {
        lock(&self.progress).is_dispensable = is_dispensable;
    }

    /// Whether its listener has no other handshake, each of which would hold `workers` as the listener does.
    pub(crate) fn is_alone(&self) -> bool {
        Arc::strong_count(&self.workers) <= 2
    }

    /// Runs `work` off the runtime's threads. A source queues for its own turns first, so one that
    /// floods has only a few places ahead of anybody else.
    pub async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> io::Result<T> {
        let slot = self.clone();
        let work = move || {
            // Or it would be the oldest of those that wait, and be dropped with its work half done.
            slot.reach(Stage::Answered);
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
    progress: Arc<Mutex<Progress>>,
    task: AbortHandle,
}

impl Entry {
    fn has_stalled(&self, source: &Source, now: Instant) -> bool {
        let progress = *lock(&self.progress);
        let is_answered = progress.stage >= Stage::Answered;
        let limit = STALL * (2 + u32::from(is_answered) + 2 * u32::from(source.failures < 0)) / 2;
        (progress.waiting_since).is_some_and(|since| now >= since + limit)
    }
}

struct Source {
    handshakes: usize,
    /// Its failures less its successes, for as long as it has had a handshake running.
    failures: i32,
    turns: Arc<Semaphore>,
}

impl Source {
    fn is_flooding(&self) -> bool {
        self.failures >= FLOOD.max(self.handshakes as i32 / 4)
    }
}

pub(super) struct Unfinished {
    options: Options,
    workers: Arc<Semaphore>,
    /// The oldest first.
    entries: Vec<Entry>,
    sources: BTreeMap<IpAddr, Source>,
    /// Each gives its part of `failures`.
    tasks: JoinSet<i32>,
    /// Failures less successes, which halves each second, and when it last did.
    failures: (i32, Instant),
    log: Arc<Log>,
}

impl Unfinished {
    pub fn new(options: &Options, log: Arc<Log>) -> Self {
        Self {
            options: options.clone(),
            workers: Semaphore::new(options.workers).into(),
            entries: Vec::new(),
            sources: BTreeMap::new(),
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
        let (source, capacity) = (source_of(address), self.options.max_unfinished);
        // A handshake may have been dropped to free the last place, and one for each newcomer is enough.
        let is_last_place = self.count() + 1 >= capacity;
        let has_enough = |it: &Source| {
            it.handshakes >= self.options.max_unfinished_per_source
                || (it.is_flooding() && it.handshakes >= capacity.div_ceil(4) && !is_last_place)
        };
        if self.sources.get(&source).is_some_and(has_enough) {
            let weakest = self.weakest(Some(source), |_, _| true);
            self.drop_at(weakest.expect("it has handshakes"));
        }
        let share = self.sources.entry(source).or_insert_with(|| Source {
            handshakes: 0,
            failures: 0,
            turns: Semaphore::new(self.options.workers).into(),
        });
        share.handshakes += 1;
        let start = Instant::now();
        let progress = Arc::new(Mutex::new(Progress {
            stage: Stage::Connected,
            waiting_since: Some(start),
            is_dispensable: false,
        }));
        let handshake = handshake(Slot {
            progress: progress.clone(),
            source_turns: share.turns.clone(),
            workers: self.workers.clone(),
        });
        let (log, reached) = (self.log.clone(), progress.clone());
        let task = self.tasks.spawn(async move {
            let outcome = handshake.await;
            log.outcome(address, &outcome, start.elapsed());
            let is_costly = lock(&reached).stage >= Stage::Answered || start.elapsed() >= COSTLY;
            outcome.map_or(is_costly.into(), |()| -1)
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
        if let Some(place) = self.entries.iter().position(|it| it.task.id() == id) {
            self.blame(place, failure);
            self.remove(place);
        }
    }

    /// Drops a handshake that has stalled or is part of a flood, and says whether it did. Honest ones end
    /// soon by themselves, and dropping them would only put others in their places.
    pub fn make_room(&mut self) -> bool {
        let (now, count) = (Instant::now(), self.count());
        let is_flooded = *self.failures() >= FLOOD.max(count as i32 / 16) && count > 1;
        let is_due = |entry: &Entry, source: &Source| {
            source.is_flooding()
                || (is_flooded && source.handshakes < CROWD && source.failures >= 0)
                || entry.has_stalled(source, now)
        };
        let is_dispensable = |entry: &Entry| lock(&entry.progress).is_dispensable;
        let dispensable = self.entries.iter().rposition(is_dispensable);
        let Some(place) = dispensable.or_else(|| self.weakest(None, is_due)) else {
            return false;
        };
        let entry = &self.entries[place];
        let has_stalled = entry.has_stalled(&self.sources[&entry.source], now);
        self.blame(place, has_stalled.into());
        self.drop_at(place);
        true
    }

    fn blame(&mut self, place: usize, failure: i32) {
        *self.failures() += failure;
        let source = self.sources.get_mut(&self.entries[place].source);
        let source = source.expect("it has a handshake");
        // A long record of either kind must not take long to undo.
        let most = 2 * FLOOD + source.handshakes as i32 / 2;
        source.failures = (source.failures + failure).clamp(-most, most);
    }

    fn failures(&mut self) -> &mut i32 {
        let (count, halved) = &mut self.failures;
        if let seconds @ 1.. = halved.elapsed().as_secs() {
            (*count, *halved) = (*count / (1 << seconds.min(30)), Instant::now());
        }
        count
    }

    /// Of those that are due, the least advanced, of the source that has most, and then the oldest. A source
    /// with over a quarter of them goes before any other. The newest quarter is spared, or a crowd of
    /// stalled handshakes would push each newcomer out before it could speak.
    fn weakest(
        &self,
        from: Option<IpAddr>,
        is_due: impl Fn(&Entry, &Source) -> bool,
    ) -> Option<usize> {
        let count = from.map_or(self.count(), |source| self.sources[&source].handshakes);
        let candidates = self.entries.iter().enumerate();
        let candidates = candidates.filter(|(_, entry)| from.is_none_or(|it| it == entry.source));
        let rank = |(place, entry): (usize, &Entry)| {
            let (source, stage) = (&self.sources[&entry.source], lock(&entry.progress).stage);
            let crowd = source.handshakes;
            is_due(entry, source).then_some((crowd <= count / 4, stage, Reverse(crowd), place))
        };
        let least = candidates.take(count - count / 4).filter_map(rank).min();
        least.map(|(.., place)| place)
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
