//! Threads for lattice work and for looking names up, away from those that serve open channels.
//!
//! Tokio's blocking pool panics, or never runs its work, if it cannot start a thread. It is also the
//! application's to fill, and the end of a runtime waits for it.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::{io, thread};

use tokio::sync::{Semaphore, oneshot};

use crate::lock;

struct Pool {
    jobs: VecDeque<Box<dyn FnOnce() + Send>>,
    idle: usize,
    has_thread: bool,
}

static POOL: Mutex<Pool> = Mutex::new(Pool {
    jobs: VecDeque::new(),
    idle: 0,
    has_thread: false,
});
static HAS_JOB: Condvar = Condvar::new();

/// As [`on_thread`], once one of `workers` is free.
pub async fn run<T: Send + 'static>(
    workers: &Arc<Semaphore>,
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<T> {
    let place = workers.clone().acquire_owned().await;
    // The place goes with the work, which runs on even if its handshake is dropped.
    Ok(on_thread(move || (work(), place)).await?.0)
}

/// The callers bound how much runs at once. If no thread can start, the work waits for one that did, or
/// else runs here.
pub async fn on_thread<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<T> {
    let (done, outcome) = oneshot::channel();
    submit(move || drop(done.send(work())));
    (outcome.await).map_err(|_| io::Error::other("the work for this connection panicked"))
}

/// As [`on_thread`], for work that nobody awaits.
pub fn submit(work: impl FnOnce() + Send + 'static) {
    let job: Box<dyn FnOnce() + Send> = Box::new(|| drop(catch_unwind(AssertUnwindSafe(work))));
    let mut pool = lock(&POOL);
    if pool.jobs.len() >= pool.idle {
        let named = thread::Builder::new().name("latkex-worker".into());
        pool.has_thread |= named.spawn(work_for_ever).is_ok();
    }
    if !pool.has_thread {
        drop(pool);
        return job();
    }
    pool.jobs.push_back(job);
    drop(pool);
    HAS_JOB.notify_one();
}

fn work_for_ever() {
    loop {
        let mut pool = lock(&POOL);
        pool.idle += 1;
        let waited = HAS_JOB.wait_while(pool, |pool| pool.jobs.is_empty());
        let mut pool = waited.unwrap_or_else(PoisonError::into_inner);
        pool.idle -= 1;
        let job = pool.jobs.pop_front().expect("it has waited for one");
        drop(pool);
        job();
    }
}
