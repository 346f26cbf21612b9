//! The run's clock, which moves only when a call or a timer settles.

use std::cell::Cell;

thread_local! {
    static START_MS: Cell<u64> = const { Cell::new(0) };
    static ELAPSED_MS: Cell<u64> = const { Cell::new(0) };
}

pub fn start_at(unix_ms: u64) {
    START_MS.set(unix_ms);
}

/// The clock never runs backwards.
pub fn advance_to(elapsed_ms: u64) {
    ELAPSED_MS.set(ELAPSED_MS.get().max(elapsed_ms));
}

pub fn start_ms() -> u64 {
    START_MS.get()
}

pub fn elapsed_ms() -> u64 {
    ELAPSED_MS.get()
}

pub fn unix_ms() -> u64 {
    start_ms().saturating_add(elapsed_ms())
}
