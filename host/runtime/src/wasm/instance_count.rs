//! Counts the live instances, keeps them within what the system allows, and gives the host's
//! memory back after a burst of them.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use tokio::sync::Semaphore;

/// Each instance takes about 40 KiB of the host's heap, so a smaller burst is not worth the time.
const MIN_BURST: usize = 128;

pub(super) struct InstanceCount {
    capacity: usize,
    room: Semaphore,
    /// The most instances that were alive since the heap was last trimmed.
    peak: AtomicUsize,
}

/// Counts as one instance until it is dropped.
pub(super) struct InstancePermit(Arc<InstanceCount>);

impl InstanceCount {
    pub fn new() -> Self {
        let limit = std::fs::read_to_string("/proc/sys/vm/max_map_count").ok();
        Self::within(limit.and_then(|text| text.trim().parse().ok()))
    }

    /// Allows as many instances as fit in `max_mappings`. A process that runs out of memory mappings
    /// cannot even free memory, and wasmtime then panics.
    pub fn within(max_mappings: Option<usize>) -> Self {
        // A memory is two guards, its snapshot and its growth, and a stack has a guard too.
        const PER_INSTANCE: usize = 6;
        const FOR_THE_REST: usize = 4096;
        let capacity = max_mappings.map_or(Semaphore::MAX_PERMITS, |mappings| {
            (mappings.saturating_sub(FOR_THE_REST) / PER_INSTANCE).max(1)
        });
        Self { capacity, room: Semaphore::new(capacity), peak: AtomicUsize::new(0) }
    }

    pub fn live(&self) -> usize {
        self.capacity - self.room.available_permits()
    }

    /// Waits until there is room for one more instance.
    pub async fn acquire(self: &Arc<Self>) -> InstancePermit {
        self.room.acquire().await.expect("it is never closed").forget();
        self.peak.fetch_max(self.live(), Relaxed);
        InstancePermit(Arc::clone(self))
    }
}

impl Drop for InstancePermit {
    fn drop(&mut self) {
        let Self(instances) = self;
        instances.room.add_permits(1);
        let live = instances.live();
        let has_dropped = |peak: usize| (peak >= MIN_BURST && live <= peak / 8).then_some(live);
        if instances.peak.fetch_update(Relaxed, Relaxed, has_dropped).is_ok() {
            trim_heap();
        }
    }
}

/// Unlike other allocators, glibc keeps the free pages that lie between live blocks.
fn trim_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` may be called at any time. It is slow, so it gets its own thread.
    drop(std::thread::Builder::new().spawn(|| unsafe { libc::malloc_trim(0) }));
}
