//! Turns the guest's account of a failure into one that a reader can act on.

use fuelcell_guard::Location;

use crate::wasm::{Cause, Failure, Stop};
use crate::{ErrorCode, RunError};

const MAX_EXPRESSION_CHARS: usize = 80;
const STACK_OVERFLOW: &str = "Maximum call stack size exceeded";

pub(super) fn failure(Failure { cause, name, message, at }: Failure) -> Stop {
    let code = match cause {
        Cause::Syntax if name.as_deref() == Some("RangeError") => {
            return RunError::new(ErrorCode::SourceLimit, "the script is nested too deeply").into();
        }
        Cause::Syntax => ErrorCode::SyntaxError,
        Cause::Script => ErrorCode::ScriptError,
        Cause::Tool => ErrorCode::ToolError,
        Cause::InvalidValue => ErrorCode::InvalidValue,
        Cause::Setup => {
            return RunError::internal("the sandbox's prelude or globals are faulty", &message)
                .into();
        }
    };
    let error = RunError::new(code, message);
    Stop { error: Box::new(RunError { name: name.unwrap_or(error.name), ..error }), at }
}

/// Adds the position, and help where the message or the source shows the cause. The engine's
/// wording only ever picks the help, never the code.
pub(super) fn in_script(mut error: RunError, location: Option<Location>, script: &str) -> RunError {
    let (position, callee, unawaited) =
        location.map_or((None, None, None), |at| (Some(at.position), at.callee, at.unawaited));
    let is_type_error = error.code == ErrorCode::ScriptError && error.name == "TypeError";
    if let Some(callee) = callee.filter(|_| is_type_error && error.message.starts_with("not a ")) {
        error.message = format!("{} is {}", on_one_line(&callee), error.message);
    }
    let missing_await = unawaited
        .filter(|_| is_type_error)
        .map(|name| format!("`{name}` is a promise: put `await` before the call that makes it"));
    error.help = error.help.take().or(missing_await).or_else(|| help(&error).map(String::from));
    error.at(position, script)
}

/// A long chain of calls is cut to its end, which is the part that failed.
fn on_one_line(expression: &str) -> String {
    let line: String = expression.lines().map(str::trim).collect();
    match line.char_indices().nth_back(MAX_EXPRESSION_CHARS) {
        Some((start, _)) => format!("…{}", &line[start..]),
        None => line,
    }
}

fn help(error: &RunError) -> Option<&'static str> {
    let says = |text| error.message.contains(text);
    let is_type_error = error.name == "TypeError";
    Some(match error.code {
        ErrorCode::ToolError => "fix the call, or catch its error with try/catch",
        ErrorCode::ScriptError | ErrorCode::InvalidValue if says("is a promise, which") => {
            "add `await`, or `await Promise.all(…)` for a list of promises"
        }
        ErrorCode::ScriptError | ErrorCode::InvalidValue if says("is an iterator, which") => {
            "turn it into an array with [...iterator]"
        }
        ErrorCode::InvalidValue => {
            "return plain data: objects, arrays, strings, numbers and booleans"
        }
        ErrorCode::ScriptError
            if is_type_error && error.message.to_lowercase().contains("bigint") =>
        {
            "a tool's integer beyond 2^53 arrives as a BigInt: keep it as an id, or convert it with \
             String(id) or Number(id) before you mix it with numbers"
        }
        ErrorCode::ScriptError if says(STACK_OVERFLOW) => {
            "look for recursion that never ends, or use a loop: the stack holds about 3,000 calls"
        }
        ErrorCode::ScriptError if error.name == "EvalError" => {
            "write the code directly, or use JSON.parse if the text holds data"
        }
        ErrorCode::ScriptError if is_type_error && (says("of undefined") || says("of null")) => {
            "log the value to see its shape, or use `?.` if it may be missing"
        }
        ErrorCode::ScriptError
            if is_type_error && (says("is not a function") || says("not iterable")) =>
        {
            "check the spelling, and log the value: it may be an object that holds what you want"
        }
        _ => return None,
    })
}
