//! `setTimeout` and its kin. The queue stays here, and the host learns only when the next is due.

use std::cell::RefCell;
use std::collections::BTreeMap;

use fuelcell_realm::{context, define_function};
use javy::quickjs::function::{Opt, Rest, This};
use javy::quickjs::object::Property;
use javy::quickjs::{Coerced, Exception, Function, Object, Result, Value};

use crate::failure::or_ignore;
use crate::{clock, wit};

/// Every timer moves the clock, so a chain of them cannot keep later timers from their turn.
const MIN_DELAY_MS: u64 = 1;
/// As in Node, a delay outside this range counts as the shortest.
const DELAYS_MS: std::ops::RangeInclusive<f64> = MIN_DELAY_MS as f64..=i32::MAX as f64;

#[derive(Clone)]
struct Timer {
    id: u64,
    set_at: u64,
    callback: Function<'static>,
    args: Vec<Value<'static>>,
    repeat_ms: Option<u64>,
    /// Whether the timer keeps the run going, which it does until `unref`.
    is_needed: bool,
}

impl Timer {
    fn outlives_script(&self) -> bool {
        self.is_needed && self.repeat_ms.is_none()
    }
}

/// An immediate is due with the shortest timeout, and goes before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Immediate,
    Timeout,
}

/// The due time, the kind, then the order of scheduling.
type Turn = (u64, Kind, u64);

#[derive(Default)]
struct Timers {
    queue: BTreeMap<Turn, Timer>,
    turns: BTreeMap<u64, Turn>,
    serial: u64,
    script_returned: bool,
    dropped_interval: bool,
}

thread_local! {
    static TIMERS: RefCell<Timers> = RefCell::default();
}

impl Timers {
    fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    /// A delay of zero stands for `setImmediate`.
    fn schedule(&mut self, timer: Timer, delay_ms: u64) {
        if !self.script_returned || timer.outlives_script() {
            let kind = if delay_ms == 0 { Kind::Immediate } else { Kind::Timeout };
            let due = timer.set_at.saturating_add(delay_ms.max(MIN_DELAY_MS));
            let turn = (due, kind, self.next_serial());
            self.turns.insert(timer.id, turn);
            self.queue.insert(turn, timer);
        } else {
            self.dropped_interval = true;
        }
    }

    fn cancel(&mut self, id: u64) -> Option<Timer> {
        self.queue.remove(&self.turns.remove(&id)?)
    }
}

pub fn install() -> Result<()> {
    let globals = context().globals();
    let handles = handle_prototype()?;
    for (name, repeats) in [("setTimeout", false), ("setInterval", true)] {
        let handles = handles.clone();
        define_function(&globals, name, move |callback, delay: Opt<Coerced<f64>>, args| {
            let delay = delay.0.map(|delay| delay.0).filter(|delay| DELAYS_MS.contains(delay));
            set(&handles, callback, args, delay.map_or(MIN_DELAY_MS, |delay| delay as u64), repeats)
        })?;
    }
    define_function(&globals, "setImmediate", move |callback, args| {
        set(&handles, callback, args, 0, false)
    })?;
    for name in ["clearTimeout", "clearInterval", "clearImmediate"] {
        define_function(&globals, name, |handle: Opt<Value<'static>>| {
            let id = handle.0.as_ref().and_then(id_of);
            TIMERS.with_borrow_mut(|timers| drop(id.and_then(|id| timers.cancel(id))));
        })?;
    }
    // This puts the empty queue in the snapshot.
    TIMERS.with(|_| Ok(()))
}

/// A handle is an object as in Node, and converts to its number as a browser's would be.
fn handle_prototype() -> Result<Object<'static>> {
    let prototype = Object::new(context())?;
    define_function(&prototype, "valueOf", |This(handle)| id_of(&handle).map(|id| id as f64))?;
    define_function(&prototype, "hasRef", |This(handle)| {
        with_timer(&handle, |timer| timer.is_needed).unwrap_or(false)
    })?;
    for (name, is_needed) in [("ref", true), ("unref", false)] {
        define_function(&prototype, name, move |This(handle): This<Value<'static>>| {
            with_timer(&handle, |timer| timer.is_needed = is_needed);
            handle
        })?;
    }
    Ok(prototype)
}

fn id_of(handle: &Value<'static>) -> Option<u64> {
    let number =
        handle.as_object().map_or(Some(handle.clone()), |handle| or_ignore(handle.get("id")));
    number?.as_number().map(|id| id as u64)
}

fn with_timer<T>(handle: &Value<'static>, read: impl FnOnce(&mut Timer) -> T) -> Option<T> {
    let id = id_of(handle)?;
    TIMERS.with_borrow_mut(|timers| timers.queue.get_mut(timers.turns.get(&id)?).map(read))
}

fn set(
    handles: &Object<'static>,
    callback: Opt<Value<'static>>,
    Rest(args): Rest<Value<'static>>,
    delay_ms: u64,
    repeats: bool,
) -> Result<Object<'static>> {
    let Some(callback) = callback.0.and_then(Value::into_function) else {
        return Err(Exception::throw_type(
            &context(),
            "the callback of a timer must be a function",
        ));
    };
    let id = TIMERS.with_borrow_mut(|timers| {
        let (id, set_at) = (timers.next_serial(), clock::elapsed_ms());
        let repeat_ms = repeats.then_some(delay_ms);
        timers.schedule(Timer { id, set_at, callback, args, repeat_ms, is_needed: true }, delay_ms);
        id
    });
    let handle = Object::new_proto(context(), Some(handles))?;
    handle.prop("id", Property::from(id as f64).enumerable())?;
    Ok(handle)
}

pub fn next() -> Option<wit::Timer> {
    TIMERS.with_borrow(|timers| {
        let (&(due, ..), timer) = timers.queue.first_key_value()?;
        Some(wit::Timer { set_at: timer.set_at, due })
    })
}

pub fn fire_next() -> Result<()> {
    let timer = TIMERS.with_borrow_mut(|timers| {
        let ((due, ..), timer) = timers.queue.pop_first()?;
        timers.turns.remove(&timer.id);
        clock::advance_to(due);
        // An interval is scheduled again first, so that its callback can clear it.
        if let Some(delay_ms) = timer.repeat_ms {
            timers.schedule(Timer { set_at: clock::elapsed_ms(), ..timer.clone() }, delay_ms);
        }
        Some(timer)
    });
    timer.map_or(Ok(()), |timer| timer.callback.call((Rest(timer.args),)))
}

/// Once the script has returned, an interval would keep the run going for ever.
pub fn drop_intervals() {
    TIMERS.with_borrow_mut(|timers| {
        timers.script_returned = true;
        let is_needed_interval = |timer: &Timer| timer.is_needed && timer.repeat_ms.is_some();
        timers.dropped_interval = timers.queue.values().any(is_needed_interval);
        timers.queue.retain(|_, timer| timer.outlives_script());
    });
}

pub fn dropped_interval() -> bool {
    TIMERS.with_borrow(|timers| timers.dropped_interval)
}
