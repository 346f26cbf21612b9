//! Counts the live instances, and gives the host's memory back after a burst of them.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// Each instance takes about 40 KiB of the host's heap, so a smaller burst is not worth the time.
const MIN_BURST: usize = 128;

#[derive(Default)]
pub(super) struct Census {
    live: AtomicUsize,
    /// The most that were alive since the heap was last trimmed.
    peak: AtomicUsize,
}

impl Census {
    pub fn is_empty(&self) -> bool {
        self.live.load(Relaxed) == 0
    }

    pub fn enter(&self) {
        self.peak.fetch_max(self.live.fetch_add(1, Relaxed) + 1, Relaxed);
    }

    pub fn leave(&self) {
        let live = self.live.fetch_sub(1, Relaxed) - 1;
        let has_ebbed = |peak: usize| (peak >= MIN_BURST && live <= peak / 8).then_some(live);
        if self.peak.fetch_update(Relaxed, Relaxed, has_ebbed).is_ok() {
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
