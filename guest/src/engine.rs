//! Runs code and promise jobs, in ways that the engine's safe interface does not offer.

use std::cell::Cell;
use std::ffi::CStr;
use std::mem::ManuallyDrop;

use fuelcell_realm::{context, raw_context};
use javy::quickjs::qjs::{self, JSAtom, JSValue};
use javy::quickjs::{Error, Result, Value};

thread_local! {
    /// The script's own function, and the run's cap on memory.
    static MAIN: Cell<Option<(JSValue, usize)>> = const { Cell::new(None) };
}

/// The engine's number for a name, which it then keeps for good.
pub fn atom(name: &[u8]) -> JSAtom {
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

/// Spares `main` the work of freeing its locals when it ends. The memory is about to be discarded.
pub fn abandon_locals_of(main: &Value<'_>, max_memory_bytes: usize) {
    // The reference is kept for good, so that no other function can get its address.
    MAIN.set(Some((ManuallyDrop::new(main.clone()).as_raw(), max_memory_bytes)));
}

/// The engine asks this as a function ends. Timers and calls may outlast the script, so its locals
/// are abandoned only if most of the memory is left.
#[unsafe(no_mangle)]
extern "C" fn js_may_abandon_locals(function: JSValue) -> bool {
    let used = std::arch::wasm32::memory_size(0) << 16;
    MAIN.get().is_some_and(|(main, cap)| main == function && used <= cap / 4)
}
