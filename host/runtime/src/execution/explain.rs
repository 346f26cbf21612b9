//! Turns the guest's description of a failure into an error that a reader can act on.

use std::collections::BTreeSet;

use fuelcell_guard::{Issue, Location, nearest_names, rules};

use super::calls::Calls;
use crate::report::warning;
use crate::tools::RunTools;
use crate::wasm::{Cause, Failure, GuestFailure};
use crate::{CallOutcome, CallRecord, ErrorCode, RunError};

const MAX_EXPRESSION_CHARS: usize = 80;

pub(super) fn failure(GuestFailure { cause, name, message, at, call }: GuestFailure) -> Failure {
    let code = match cause {
        Cause::Syntax if name.as_deref() == Some("RangeError") => {
            return RunError::new(ErrorCode::SourceLimit, "the script is nested too deeply").into();
        }
        Cause::Syntax => ErrorCode::SyntaxError,
        Cause::Script => ErrorCode::ScriptError,
        Cause::Tool => ErrorCode::ToolError,
        Cause::InvalidValue => ErrorCode::InvalidValue,
        Cause::TimeZone => return RunError::invalid_request(message).into(),
        Cause::Setup => {
            let message = format!("the prelude or the globals are faulty: {message}");
            return RunError::new(ErrorCode::InternalError, message).into();
        }
    };
    let error = RunError::new(code, message);
    Failure { error: Box::new(RunError { name: name.unwrap_or(error.name), ..error }), at, call }
}

/// Adds the details of the call that failed. If it was denied or may have taken effect, the help
/// warns against making it again.
pub(super) fn of_call(error: RunError, id: Option<u32>, calls: &Calls) -> RunError {
    let Some(call) = id.and_then(|id| calls.records().get(id as usize)) else { return error };
    let error = RunError { data: calls.error_data(call.id).cloned(), ..error };
    match call.outcome {
        CallOutcome::Denied => {
            error.help("do not try it again, or another way: go on without it, or tell the person")
        }
        CallOutcome::Unknown => {
            error.help("find out whether the call took effect before you make it again")
        }
        _ => error,
    }
}

/// What the script is told of a call whose tool does not exist.
pub(super) fn no_such_tool(name: &str) -> String {
    format!("there is no tool named `{name}`")
}

/// Adds the nearest of `names` to the error of an unknown tool, since the guard cannot check a name
/// that the script computes.
pub(super) fn of_unknown_tool<'n>(
    error: RunError,
    calls: &Calls,
    names: impl Iterator<Item = &'n str>,
) -> RunError {
    const SHOWN: usize = 5;
    let mut called = calls.records().iter().map(|call| &*call.tool);
    let unknown = called
        .find(|name| error.code == ErrorCode::ToolError && error.message == no_such_tool(name));
    let Some(unknown) = unknown else { return error };
    let near = nearest_names(unknown, &Vec::from_iter(names));
    let near: Vec<_> = near.iter().take(SHOWN).map(|name| format!("`{name}`")).collect();
    if near.is_empty() {
        error
    } else {
        error.help(format!("the nearest tools are {}", near.join(", ")))
    }
}

/// Adds what a tool says of its lists, if the script took something else for an array.
pub(super) fn of_missing_list(error: RunError, calls: &Calls, tools: &RunTools) -> RunError {
    const SIGNS: &str = "at entries every filter find findIndex findLast flat flatMap forEach \
        includes iterable iterator join length map reduce reverse slice some sort toSorted";
    let mut words = error.message.rsplit(|c: char| !c.is_alphanumeric());
    // The engine names what was missing just before `is not a function`, or `of null`.
    let subject = words.find(|it| !["", "is", "not", "a", "function", "of", "null"].contains(it));
    let wants_list = error.code == ErrorCode::ScriptError
        && error.name == "TypeError"
        && SIGNS.split_whitespace().any(|sign| Some(sign) == subject);
    let mut seen = BTreeSet::new();
    let results =
        calls.records().iter().rev().filter_map(|it| Some((&*it.tool, it.result.as_ref()?)));
    let advice = results.take_while(|_| wants_list).find_map(|(name, result)| {
        let is_other = seen.insert(name) && !result.text().starts_with('[');
        Some((name, tools.find(name)?.list_help().filter(|_| is_other)?))
    });
    let Some((name, advice)) = advice else { return error };
    let usual = error.help.as_ref().map(|help| format!("{help}. ")).unwrap_or_default();
    error.help(format!("{usual}If `{name}` is to give a list: {advice}"))
}

/// Warns of the first call whose arguments hold what an object or a promise turns into as text,
/// unless the script spells that text itself.
pub(super) fn object_as_text(calls: &Calls, script: &str) -> Option<Issue> {
    const MARKS: [(&str, &str); 4] = [
        ("[object Map]", "use JSON.stringify(Object.fromEntries(map))"),
        ("[object Set]", "use JSON.stringify([...set])"),
        ("[object Object]", "pick the field that you want, or use JSON.stringify(value)"),
        ("[object Promise]", "put `await` before the call whose result it should be"),
    ];
    let found =
        calls.with_object_text().flat_map(|call| MARKS.map(|(mark, help)| (call, mark, help)));
    let is_slip = |(call, mark, _): &(&CallRecord, &str, _)| {
        call.args.text().contains(mark) && !script.contains(mark)
    };
    let (call, mark, help) = found.into_iter().find(is_slip)?;
    let message =
        format!("the arguments of call {} to {:?} hold the text {mark}", call.id, call.tool);
    Some(Issue { help: Some(help.into()), ..warning("OBJECT_AS_TEXT", message) })
}

/// Adds the position, and help where the message or the source shows the cause. The engine's
/// wording only ever picks the help, never the code.
pub(super) fn in_script(mut error: RunError, location: Option<Location>, script: &str) -> RunError {
    let (position, callee, unawaited, global_path) = location
        .map(|at| (Some(at.position), at.callee, at.unawaited, at.global_path))
        .unwrap_or_default();
    let is_type_error = error.code == ErrorCode::ScriptError && error.name == "TypeError";
    if let Some(callee) = callee.filter(|_| is_type_error && error.message.starts_with("not a ")) {
        error.message = format!("{} is {}", on_one_line(&callee), error.message);
    }
    let missing_part = global_path.filter(|_| is_type_error).and_then(|path| {
        if let Some(part) = undefined_part(&path, &error.message) {
            error.message = format!("{part} is undefined");
        } else if !error.message.ends_with(&format!("{path} is not a function")) {
            return None;
        }
        Some(match path.starts_with("crypto.") {
            true => rules::INSTEAD_OF_NODE_CRYPTO,
            false => "check the spelling: the sandbox does not provide that part of this global",
        })
    });
    let missing_await = unawaited
        .filter(|_| is_type_error)
        .map(|name| format!("`{name}` is a promise: put `await` before the call that makes it"));
    let advice = missing_part.or_else(|| help(&error)).map(String::from);
    error.help = error.help.take().or(missing_await).or(advice);
    error.at(position, script)
}

/// Puts an expression on one line. A long chain of calls is cut to its end, which is the part that
/// failed.
fn on_one_line(expression: &str) -> String {
    let line: String = expression.lines().map(str::trim).collect();
    match line.char_indices().nth_back(MAX_EXPRESSION_CHARS) {
        Some((start, _)) => format!("…{}", &line[start..]),
        None => line,
    }
}

/// The start of a global's `path` that the message says is undefined, as `Intl.Foo` of `Intl.Foo.bar`.
fn undefined_part<'p>(path: &'p str, message: &str) -> Option<&'p str> {
    let name = message.split_once("of undefined (reading '")?.1.strip_suffix("')")?;
    // The first dot is skipped, since the global itself is defined.
    let mut dots = path.match_indices('.').skip(1).map(|(at, _)| at);
    dots.find(|at| path[at + 1..].split('.').next() == Some(name)).map(|at| &path[..at])
}

fn help(error: &RunError) -> Option<&'static str> {
    const ADVICE: &[(&str, &[&str], &str)] = &[
        (
            "",
            &["is a promise, which"],
            "add `await`, or `await Promise.all(…)` for a list of promises",
        ),
        ("", &["is an iterator, which"], "turn it into an array with [...iterator]"),
        (
            "TypeError",
            &["BigInt", "bigint"],
            "a tool's integer beyond 2^53 arrives as a BigInt: keep it as an id, or convert it with \
             String(id) or Number(id) before you mix it with numbers",
        ),
        (
            "RangeError",
            &["Maximum call stack size"],
            "look for recursion that never ends, or use a loop: the stack holds a few thousand calls",
        ),
        (
            "SyntaxError",
            &["unexpected token: 'object'"],
            "the value is no JSON text: a tool's result arrives already parsed",
        ),
        ("TypeError", &["createHash is", "createHmac is"], rules::INSTEAD_OF_NODE_CRYPTO),
        ("EvalError", &[""], "write the code directly, or use JSON.parse if the text holds data"),
        (
            "TypeError",
            &["of undefined", "of null", "undefined or null"],
            "log the value to see its shape, or use `?.` and `??` if it may be missing",
        ),
        (
            "TypeError",
            &["is not a function", "not iterable"],
            "check the spelling, and log the value: it may be an object that holds what you want",
        ),
        ("TypeError", &["is read-only"], "declare it with `let`, or change a copy of it"),
    ];
    let advice = ADVICE.iter().find(|(name, phrases, _)| {
        error.name.contains(name) && phrases.iter().any(|phrase| error.message.contains(phrase))
    });
    let advice = advice.map(|(.., advice)| *advice);
    match error.code {
        ErrorCode::ScriptError => advice,
        ErrorCode::InvalidValue => {
            advice.or(Some("return plain data: objects, arrays, strings, numbers and booleans"))
        }
        ErrorCode::ToolError => Some("fix the call, or catch its error with try/catch"),
        _ => None,
    }
}
