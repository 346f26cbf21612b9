//! Finds the line and column at which the script is, or at which it threw.

use std::cell::Cell;
use std::ffi::CStr;

use fuelcell_realm::raw_context;
use javy::quickjs::Value;
use javy::quickjs::qjs::{JSAtom, JSContext, JSValue};

use crate::engine::atom;
use crate::wit::Position;

/// The file name of the script's own code in stack traces.
pub const SCRIPT_FILE: &CStr = c"script";

// Added by `patches/`.
unsafe extern "C" {
    static mut js_on_plain_throw: Option<extern "C" fn(JSValue)>;
    fn JS_GetPosition(ctx: *mut JSContext, file: JSAtom, line: &mut u32, column: &mut u32) -> bool;
}

thread_local! {
    /// The atom of [`SCRIPT_FILE`] is made ahead, as the allocator may ask for a position.
    static FILE: Cell<Option<JSAtom>> = const { Cell::new(None) };
    static LAST_PLAIN_THROW: Cell<Option<(JSValue, Position)>> = const { Cell::new(None) };
}

pub fn install() {
    FILE.set(Some(atom(SCRIPT_FILE.to_bytes())));
    // SAFETY: Wasm has one thread.
    unsafe { js_on_plain_throw = Some(note_plain_throw) };
}

/// Where the script is now.
pub fn current() -> Option<Position> {
    let file = FILE.get()?;
    let (mut line, mut column) = (0, 0);
    // SAFETY: The context lives for ever, and this only reads its stack.
    unsafe { JS_GetPosition(raw_context(), file, &mut line, &mut column) }
        .then(|| in_body(line, column))?
}

/// Turns a place in the script's file into one in its body, as the wrapper takes the first line.
pub fn in_body(line: u32, column: u32) -> Option<Position> {
    (line > 1).then(|| Position { line: line - 1, column })
}

extern "C" fn note_plain_throw(value: JSValue) {
    // A `finally` block throws again what was thrown before it.
    if LAST_PLAIN_THROW.get().is_none_or(|(last, _)| last != value) {
        LAST_PLAIN_THROW.set(current().map(|at| (value, at)));
    }
}

/// Where `value`, which is no Error, was thrown.
pub fn of_throw(value: &Value<'_>) -> Option<Position> {
    LAST_PLAIN_THROW.get().filter(|(last, _)| *last == value.as_raw()).map(|(_, at)| at)
}
