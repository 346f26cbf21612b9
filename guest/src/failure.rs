//! Describes what a script threw.

use std::cell::RefCell;

use fuelcell_globals::show;
use fuelcell_realm::engine::prototype;
use fuelcell_realm::{context, define, well_formed};
use javy::quickjs::object::Property;
use javy::quickjs::{Exception, Object, Result, Value};

use crate::position::{self, SCRIPT_FILE};
use crate::wit::{Cause, Failure, Position};

/// A longer message is shortened. This is enough for any that is meant for a reader.
const MAX_MESSAGE_BYTES: usize = 8 << 10;
/// How many of an error's classes are looked at, which is more than any real one has.
const MAX_SUBCLASSES: usize = 16;

thread_local! {
    /// The errors of failed calls, known by identity so that no script can forge one.
    static TOOL_ERRORS: RefCell<Vec<(Value<'static>, FailedCall)>> = const { RefCell::new(Vec::new()) };
}

#[derive(Clone, Copy)]
pub struct FailedCall {
    pub id: u32,
    pub at: Option<Position>,
}

pub fn new_tool_error(
    message: &str,
    data: Option<Value<'static>>,
    call: FailedCall,
) -> Result<Value<'static>> {
    let error = Exception::from_message(context(), "")?.into_object();
    for (key, text) in [("message", message), ("stack", &format!("Error: {message}"))] {
        error.remove(key)?;
        define(&error, key, text)?;
    }
    if let Some(data) = data {
        error.prop("data", Property::from(data).writable().enumerable().configurable())?;
    }
    TOOL_ERRORS.with_borrow_mut(|errors| errors.push((error.clone().into_value(), call)));
    Ok(error.into_value())
}

/// Takes the engine's pending exception.
pub fn pending() -> Failure {
    describe(&context().catch())
}

pub fn new(cause: Cause, name: Option<String>, message: String) -> Failure {
    Failure { cause, name: name.map(shorten), message: shorten(message), at: None, call: None }
}

pub fn describe(thrown: &Value<'static>) -> Failure {
    let text = |key| text_property(thrown.as_object()?, key);
    let stack = text("stack").unwrap_or_default();
    let (name, message) = match (text("name"), text("message")) {
        (Some(name), Some(message)) => (Some(name), Some(blame_argument(message, &stack))),
        _ => (None, or_ignore(show(thrown))),
    };
    let message = message.unwrap_or_else(|| "a value that cannot be shown".into());
    let call = TOOL_ERRORS.with_borrow(|errors| {
        errors.iter().find(|(error, _)| error.as_raw() == thrown.as_raw()).map(|(_, call)| *call)
    });
    let (cause, at) = match call {
        Some(call) => (Cause::Tool, call.at),
        None => {
            let created_at = || created_at(thrown.as_object()?, &stack);
            (Cause::Script, position::of_throw(thrown).or_else(created_at))
        }
    };
    Failure { at, call: call.map(|call| call.id), ..new(cause, name, message) }
}

/// The frames that end a stack, innermost first. Each reads `name (script:1:2)` or
/// `name (native)`, or `script:1:2` for a syntax error.
fn frames(stack: &str) -> impl Iterator<Item = &str> {
    let frames: Vec<_> =
        stack.lines().rev().map_while(|line| line.strip_prefix("    at ")).collect();
    frames.into_iter().rev()
}

/// The engine has the same words for `list.mop(f)` and for `list.map(5)`.
fn blame_argument(message: String, stack: &str) -> String {
    match frames(stack).next().and_then(|frame| frame.strip_suffix(" (native)")) {
        Some(built_in) if message.starts_with("not a ") => {
            format!("`{built_in}` was given a value that is {message}")
        }
        _ => message,
    }
}

/// The first frame that is in the script and not in the error's own constructors.
fn created_at(error: &Object<'static>, stack: &str) -> Option<Position> {
    let parent = |object: &Object<'static>| or_ignore(prototype(object))?;
    let constructors: Vec<String> = std::iter::successors(Some(error.clone()), parent)
        .take(MAX_SUBCLASSES)
        .filter_map(|object| text_property(&or_ignore(object.get("constructor"))?, "name"))
        .collect();
    let file = [SCRIPT_FILE.to_str().ok()?, ":"].concat();
    frames(stack).find_map(|frame| {
        let (function, place) = frame.rsplit_once(&file)?;
        if constructors.iter().any(|name| Some(name.as_str()) == function.strip_suffix(" (")) {
            return None;
        }
        let (line, column) = place.trim_end_matches(')').split_once(':')?;
        position::in_body(line.parse().ok()?, column.parse().ok()?)
    })
}

fn text_property(object: &Object<'static>, key: &str) -> Option<String> {
    or_ignore(well_formed(or_ignore(object.get::<_, Value>(key))?.as_string()?))
}

/// Discards the exception of a getter that throws, where a missing value will do.
pub fn or_ignore<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(|_| drop(context().catch())).ok()
}

/// Cuts the middle out of a long text, as the verdict of a log is often its last line.
fn shorten(mut text: String) -> String {
    if text.len() > MAX_MESSAGE_BYTES {
        let head = text.floor_char_boundary(MAX_MESSAGE_BYTES / 3 * 2);
        let tail = text.ceil_char_boundary(text.len() - MAX_MESSAGE_BYTES / 3);
        text.replace_range(head..tail, "…");
    }
    text
}
