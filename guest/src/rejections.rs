//! The rejections that nobody has handled yet.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::c_void;

use fuelcell_realm::{context, raw_context};
use javy::quickjs::Value;
use javy::quickjs::qjs::{self, JSContext, JSValue};

use crate::wit::{Failure, Position};
use crate::{failure, position};

struct Rejection {
    serial: u64,
    /// The promise is held so that no other gets its address.
    _promise: Value<'static>,
    reason: Value<'static>,
    thrown_at: Option<Position>,
}

thread_local! {
    static UNHANDLED: RefCell<BTreeMap<u64, Rejection>> = const { RefCell::new(BTreeMap::new()) };
    static SERIAL: Cell<u64> = const { Cell::new(0) };
}

pub fn install() {
    // SAFETY: The context lives for ever, and the tracker needs no data of its own.
    unsafe {
        let runtime = qjs::JS_GetRuntime(raw_context());
        qjs::JS_SetHostPromiseRejectionTracker(runtime, Some(note_rejection), std::ptr::null_mut());
    }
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
    track(own(promise), own(reason), is_handled);
}

fn track(promise: Value<'static>, reason: Value<'static>, is_handled: bool) {
    UNHANDLED.with_borrow_mut(|unhandled| {
        if is_handled {
            unhandled.remove(&promise.as_raw());
        } else {
            let (serial, thrown_at) =
                (SERIAL.replace(SERIAL.get() + 1), position::of_throw(&reason));
            unhandled.insert(
                promise.as_raw(),
                Rejection { serial, _promise: promise, reason, thrown_at },
            );
        }
    });
}

pub fn any() -> bool {
    UNHANDLED.with_borrow(|unhandled| !unhandled.is_empty())
}

/// Gives the oldest rejection, and forgets the others.
pub fn take_oldest() -> Option<Failure> {
    let oldest = UNHANDLED.take().into_values().min_by_key(|rejection| rejection.serial)?;
    let failure = failure::describe(&oldest.reason);
    Some(Failure { at: failure.at.or(oldest.thrown_at), ..failure })
}
