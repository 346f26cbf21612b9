//! Counts the rounds of the script's loops, with the counter that `patches/` adds to the engine.

use std::cell::Cell;
use std::mem::offset_of;

use javy::quickjs::qjs::JSAtom;

use crate::engine::atom;

#[repr(C)]
struct LoopCounter {
    left: i64,
    tick: JSAtom,
    for_of: JSAtom,
    exhausted: Option<extern "C" fn()>,
}

// The patch that adds the counter asserts the same.
const _: () = assert!(size_of::<LoopCounter>() == 24 && offset_of!(LoopCounter, exhausted) == 16);

unsafe extern "C" {
    static mut js_loop_counter: LoopCounter;
}

thread_local! {
    static MAX_ITERATIONS: Cell<i64> = const { Cell::new(0) };
}

/// Makes the parser count the loops that the transformer marked with `prefix`.
pub fn count(prefix: &str, max_iterations: u64, exhausted: extern "C" fn()) {
    let left = max_iterations.try_into().unwrap_or(i64::MAX);
    MAX_ITERATIONS.set(left);
    let [tick, for_of] = ["tick", "forOf"].map(|name| atom([prefix, name].concat().as_bytes()));
    // SAFETY: Wasm has one thread.
    unsafe { js_loop_counter = LoopCounter { left, tick, for_of, exhausted: Some(exhausted) } };
}

/// How many loop bodies have been entered.
pub fn iterations() -> u64 {
    // SAFETY: Wasm has one thread.
    (MAX_ITERATIONS.get() - unsafe { js_loop_counter.left }.max(0)) as u64
}
