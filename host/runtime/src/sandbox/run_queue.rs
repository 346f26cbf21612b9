//! Caps the runs that hold an instance at once.

use tokio::sync::{Semaphore, SemaphorePermit, watch};

pub(crate) struct RunQueue {
    free: Semaphore,
    /// How many runs wait for a permit.
    queued: watch::Sender<usize>,
}

/// Counts as one run in the queue until it is dropped.
struct Queued<'a>(&'a watch::Sender<usize>);

impl RunQueue {
    pub fn new(count: usize) -> Self {
        let free = Semaphore::new(count.clamp(1, Semaphore::MAX_PERMITS));
        Self { free, queued: watch::Sender::new(0) }
    }

    pub async fn acquire(&self) -> SemaphorePermit<'_> {
        if let Ok(permit) = self.free.try_acquire() {
            return permit;
        }
        self.queued.send_modify(|count| *count += 1);
        let _queued = Queued(&self.queued);
        self.free.acquire().await.expect("it is never closed")
    }

    /// Waits until a run is in the queue, so that one which is idle can give up its permit.
    pub async fn wanted(&self) {
        _ = self.queued.subscribe().wait_for(|count| *count > 0).await;
    }
}

impl Drop for Queued<'_> {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}
