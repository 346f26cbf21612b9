//! What the guest needs of the engine beyond its safe interface, most of it added by `patches/`.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString, c_char, c_void};
use std::mem::{ManuallyDrop, offset_of};

use fuelcell_codec::context;
use fuelcell_intl::local_zone;
use javy::quickjs::qjs::{self, JSAtom, JSContext, JSValue};
use javy::quickjs::{Error, Result, Value};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::wit::{Limit, Position};

/// The file name of the script's own code in stack traces.
pub const SCRIPT_FILE: &CStr = c"script";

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
    static mut js_on_plain_throw: Option<extern "C" fn(JSValue)>;
    fn JS_GetPosition(ctx: *mut JSContext, file: JSAtom, line: &mut u32, column: &mut u32) -> bool;
    fn __wasm_call_ctors();
}

thread_local! {
    /// Kept apart from the codec's copy, as `position` must not allocate or count references.
    static SCRIPT: Cell<Option<(*mut JSContext, JSAtom)>> = const { Cell::new(None) };
    static MAX_ITERATIONS: Cell<i64> = const { Cell::new(0) };
    /// The script's own function, and the run's cap on memory.
    static MAIN: Cell<Option<(JSValue, usize)>> = const { Cell::new(None) };
    static LAST_PLAIN_THROW: Cell<Option<(JSValue, Position)>> = const { Cell::new(None) };
}

/// Runs once, at build time. Every run starts from a snapshot of the memory that it leaves.
#[unsafe(export_name = "wizer-initialize")]
extern "C" fn initialize() {
    // SAFETY: Calling it by hand stops the linker from running it again before every export.
    unsafe { __wasm_call_ctors() };
    let runtime = Box::leak(Box::new(crate::setup::runtime()));
    // SAFETY: The runtime is leaked, and wasm has one thread.
    runtime.context().with(|ctx| unsafe { fuelcell_codec::adopt(&ctx) });
    SCRIPT.set(Some((raw_context(), atom(SCRIPT_FILE.to_bytes()))));
    // SAFETY: Wasm has one thread, and the functions have the types that the engine calls.
    unsafe {
        js_on_plain_throw = Some(note_plain_throw);
        let runtime = qjs::JS_GetRuntime(raw_context());
        qjs::JS_SetHostPromiseRejectionTracker(runtime, Some(note_rejection), std::ptr::null_mut());
    }
    crate::setup::install().expect("the globals install");
    crate::heap::prepare_snapshot();
}

fn raw_context() -> *mut JSContext {
    context().as_raw().as_ptr()
}

fn atom(name: &[u8]) -> JSAtom {
    // SAFETY: The engine copies `name`.
    unsafe { qjs::JS_NewAtomLen(raw_context(), name.as_ptr().cast(), name.len() as _) }
}

/// Runs sloppy-mode global code. Unlike `Ctx::eval` it takes source that holds a NUL.
pub fn eval(mut source: String, file: &CStr) -> Result<Value<'static>> {
    let len = source.len();
    source.push('\0');
    let mut options = qjs::JSEvalOptions {
        version: qjs::JS_EVAL_OPTIONS_VERSION as _,
        eval_flags: qjs::JS_EVAL_TYPE_GLOBAL as _,
        filename: file.as_ptr(),
        line_num: 1,
    };
    // SAFETY: The source ends with the NUL that the engine needs, and we own the result.
    unsafe {
        let value = qjs::JS_Eval2(raw_context(), source.as_ptr().cast(), len as _, &mut options);
        if qjs::JS_IsException(value) {
            Err(Error::Exception)
        } else {
            Ok(Value::from_raw(context(), value))
        }
    }
}

/// Runs the oldest promise job, if there is one.
pub fn run_job() -> Result<bool> {
    let mut ctx = raw_context();
    // SAFETY: The context lives for ever.
    match unsafe { qjs::JS_ExecutePendingJob(qjs::JS_GetRuntime(ctx), &mut ctx) } {
        ..0 => Err(Error::Exception),
        ran => Ok(ran > 0),
    }
}

/// Makes the parser count the loops that the transformer marked with `prefix`.
pub fn count_loops(prefix: &str, max_iterations: u64) {
    extern "C" fn exhausted() {
        crate::halt(Limit::Iterations)
    }
    let left = max_iterations.try_into().unwrap_or(i64::MAX);
    MAX_ITERATIONS.set(left);
    let [tick, for_of] = ["tick", "forOf"].map(|name| atom([prefix, name].concat().as_bytes()));
    // SAFETY: Wasm has one thread.
    unsafe { js_loop_counter = LoopCounter { left, tick, for_of, exhausted: Some(exhausted) } };
}

/// Spares `main` the work of freeing its locals when it ends. The memory is about to be discarded.
pub fn abandon_locals_of(main: &Value<'_>, max_memory_bytes: usize) {
    // The reference is kept for good, so that no other function can get its address.
    MAIN.set(Some((ManuallyDrop::new(main.clone()).as_raw(), max_memory_bytes)));
}

/// Timers and calls may outlast the script, so most of the memory must be left for them.
#[unsafe(no_mangle)]
extern "C" fn js_may_abandon_locals(function: JSValue) -> bool {
    let used = std::arch::wasm32::memory_size(0) << 16;
    MAIN.get().is_some_and(|(main, cap)| main == function && used <= cap / 4)
}

/// How many loop bodies have been entered.
pub fn iterations() -> u64 {
    // SAFETY: Wasm has one thread.
    (MAX_ITERATIONS.get() - unsafe { js_loop_counter.left }.max(0)) as u64
}

/// Where the script is now.
pub fn position() -> Option<Position> {
    let (ctx, file) = SCRIPT.get()?;
    let (mut line, mut column) = (0, 0);
    // SAFETY: The context lives for ever, and this only reads its stack.
    unsafe { JS_GetPosition(ctx, file, &mut line, &mut column) }
        .then(|| body_position(line, column))?
}

/// The wrapper takes the first line of the script's file.
pub fn body_position(line: u32, column: u32) -> Option<Position> {
    (line > 1).then(|| Position { line: line - 1, column })
}

unsafe extern "C" fn note_rejection(
    ctx: *mut JSContext,
    promise: JSValue,
    reason: JSValue,
    is_handled: bool,
    _: *mut c_void,
) {
    // SAFETY: The engine lends both values, so each gets a reference of its own.
    let own = |value| unsafe { Value::from_raw(context(), qjs::JS_DupValue(ctx, value)) };
    crate::rejections::track(own(promise), own(reason), is_handled);
}

extern "C" fn note_plain_throw(value: JSValue) {
    // A `finally` block throws again what was thrown before it.
    if LAST_PLAIN_THROW.get().is_none_or(|(last, _)| last != value) {
        LAST_PLAIN_THROW.set(position().map(|at| (value, at)));
    }
}

/// Where `value`, which is no Error, was thrown.
pub fn thrown_at(value: &Value<'_>) -> Option<Position> {
    LAST_PLAIN_THROW.get().filter(|(last, _)| *last == value.as_raw()).map(|(_, at)| at)
}

/// `Date` reads the time through this libc function.
#[unsafe(no_mangle)]
extern "C" fn gettimeofday(time: &mut [i64; 2], _zone: *mut c_void) -> i32 {
    let ms = crate::clock::unix_ms() as i64;
    *time = [ms / 1000, ms % 1000 * 1000];
    0
}

/// The engine keys its hashes through this libc function, once, at build time. The key need not be
/// secret where fuel bounds the work, but one of zeros would hash badly.
#[unsafe(no_mangle)]
unsafe extern "C" fn getentropy(buffer: *mut u8, len: usize) -> i32 {
    let mut key = vec![0; len];
    ChaCha8Rng::seed_from_u64(0).fill_bytes(&mut key);
    // SAFETY: The caller gives room for `len` bytes.
    unsafe { buffer.copy_from_nonoverlapping(key.as_ptr(), len) };
    0
}

/// `Date` asks this how many milliseconds local time is ahead of UTC.
#[unsafe(no_mangle)]
extern "C" fn js_zone_offset(time_ms: i64, is_local: bool) -> i32 {
    1000 * if is_local {
        local_zone::offset_of_local_time(time_ms)
    } else {
        local_zone::offset_at(time_ms)
    }
}

/// `Date` asks this for the instant that a string names, or NaN.
#[unsafe(no_mangle)]
unsafe extern "C" fn js_parse_date(text: *const c_void, len: usize, is_wide: bool) -> f64 {
    use fuelcell_dates::parse;
    let zone = local_zone::offset_of_local_time;
    // SAFETY: The engine holds the string during the call. It has `len` units of this width.
    let instant = unsafe {
        if is_wide {
            parse(std::slice::from_raw_parts(text.cast::<u16>(), len), zone)
        } else {
            parse(std::slice::from_raw_parts(text.cast::<u8>(), len), zone)
        }
    };
    instant.map_or(f64::NAN, |ms| ms as f64)
}

/// `Date` asks this for the words that end its `toString`. They last until the next call.
#[unsafe(no_mangle)]
extern "C" fn js_zone_name(year: i32, offset_minutes: i32) -> *const c_char {
    thread_local! {
        static NAME: RefCell<Option<CString>> = const { RefCell::new(None) };
    }
    let name = local_zone::name(year.into(), offset_minutes * 60);
    let Some(name) = name.and_then(|name| CString::new(name).ok()) else {
        return c"Coordinated Universal Time".as_ptr();
    };
    NAME.with_borrow_mut(|kept| kept.insert(name).as_ptr())
}
