//! Caps the runs that hold an instance at once.

use tokio::sync::{Semaphore, SemaphorePermit, watch};

pub(crate) struct Turns {
    free: Semaphore,
    /// How many runs wait for a turn.
    queued: watch::Sender<usize>,
}

/// Counts as one run in the queue until it is dropped.
struct Queued<'a>(&'a watch::Sender<usize>);

impl Turns {
    pub fn new(count: usize) -> Self {
        let free = Semaphore::new(count.clamp(1, Semaphore::MAX_PERMITS));
        Self { free, queued: watch::Sender::new(0) }
    }

    pub async fn take(&self) -> SemaphorePermit<'_> {
        if let Ok(turn) = self.free.try_acquire() {
            return turn;
        }
        self.queued.send_modify(|count| *count += 1);
        let _queued = Queued(&self.queued);
        self.free.acquire().await.expect("it is never closed")
    }

    /// Waits until a run is in the queue, so that one which is idle can give up its turn.
    pub async fn wanted(&self) {
        _ = self.queued.subscribe().wait_for(|count| *count > 0).await;
    }
}

impl Drop for Queued<'_> {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}
