//! The rejections that nobody has handled yet.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use javy::quickjs::Value;

use crate::wit::{Failure, Position};
use crate::{engine, failure};

struct Rejection {
    serial: u64,
    /// Held so that no other promise gets its address.
    _promise: Value<'static>,
    reason: Value<'static>,
    thrown_at: Option<Position>,
}

thread_local! {
    static UNHANDLED: RefCell<BTreeMap<u64, Rejection>> = const { RefCell::new(BTreeMap::new()) };
    static SERIAL: Cell<u64> = const { Cell::new(0) };
}

pub fn track(promise: Value<'static>, reason: Value<'static>, is_handled: bool) {
    UNHANDLED.with_borrow_mut(|unhandled| {
        if is_handled {
            unhandled.remove(&promise.as_raw());
        } else {
            let (serial, thrown_at) =
                (SERIAL.replace(SERIAL.get() + 1), engine::thrown_at(&reason));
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

/// Forgets them all.
pub fn take_oldest() -> Option<Failure> {
    let oldest = UNHANDLED.take().into_values().min_by_key(|rejection| rejection.serial)?;
    let failure = failure::describe(&oldest.reason);
    Some(Failure { at: failure.at.or(oldest.thrown_at), ..failure })
}
