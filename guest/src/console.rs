//! Sends each line that the script prints to the host.

use std::cell::Cell;

use crate::halt::halt;
use crate::wit::{self, Level, Limit};

thread_local! {
    static MAX_BYTES: Cell<usize> = const { Cell::new(0) };
}

pub fn set_limit(max_console_bytes: usize) {
    MAX_BYTES.set(max_console_bytes);
}

pub fn print(level: fuelcell_globals::Level, text: &str) {
    let level = match level {
        fuelcell_globals::Level::Log => Level::Log,
        fuelcell_globals::Level::Info => Level::Info,
        fuelcell_globals::Level::Warn => Level::Warn,
        fuelcell_globals::Level::Error => Level::Error,
        fuelcell_globals::Level::Debug => Level::Debug,
    };
    // One byte too many is enough for the host to refuse the line.
    let end = text.ceil_char_boundary(MAX_BYTES.get().saturating_add(1));
    if !wit::console(level, &text[..end]) {
        halt(Limit::Refused);
    }
}
