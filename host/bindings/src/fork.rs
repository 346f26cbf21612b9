//! Brings threads to a stop before a fork, as the child would wait for ever on a lock that one held.
//!
//! It uses only atomics, which a child can reset.

use std::cell::Cell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::sleep;
use std::time::{Duration, Instant};

const NAP: Duration = Duration::from_micros(100);
/// How long a fork waits for the runtime's workers. One whose run only computes never stops, but
/// holds no lock either.
const MAX_WAIT_FOR_WORKERS: Duration = Duration::from_millis(100);

static FORKS: AtomicUsize = AtomicUsize::new(0);
static BUSY_HOSTS: AtomicUsize = AtomicUsize::new(0);
static BUSY_WORKERS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static WORKER: Cell<Option<Busy>> = const { Cell::new(None) };
}

/// Counts its thread as one that may hold a lock.
struct Busy(&'static AtomicUsize);

impl Busy {
    fn enter(count: &'static AtomicUsize) -> Self {
        loop {
            count.fetch_add(1, SeqCst);
            let busy = Self(count);
            if FORKS.load(SeqCst) == 0 {
                return busy;
            }
            drop(busy);
            sleep(NAP);
        }
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

/// Does `work` on a thread of the host, between forks.
pub fn exclude<T>(work: impl FnOnce() -> T) -> T {
    let _busy = Busy::enter(&BUSY_HOSTS);
    work()
}

/// Waits until the other threads have stopped. Follow the fork with one of the next two.
pub fn prepare() {
    FORKS.fetch_add(1, SeqCst);
    let began = Instant::now();
    while BUSY_HOSTS.load(SeqCst) > 0
        || BUSY_WORKERS.load(SeqCst) > 0 && began.elapsed() < MAX_WAIT_FOR_WORKERS
    {
        sleep(NAP);
    }
}

/// Lets the parent's threads go on.
pub fn finish_in_parent() {
    FORKS.fetch_sub(1, SeqCst);
}

/// Forgets the parent's threads.
pub fn finish_in_child() {
    [&FORKS, &BUSY_HOSTS, &BUSY_WORKERS].iter().for_each(|count| count.store(0, SeqCst));
}

/// Marks a worker of the runtime as busy, after any fork that is due. Call it where the worker
/// holds no lock.
pub(crate) fn worker_goes_on() {
    worker_rests();
    WORKER.set(Some(Busy::enter(&BUSY_WORKERS)));
}

pub(crate) fn worker_rests() {
    WORKER.take();
}
