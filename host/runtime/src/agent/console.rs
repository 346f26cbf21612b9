//! The console, as a model reads it.

use super::shorten::{ends_first, shorten_list};
use crate::{ConsoleLevel, ConsoleLine, Json};

/// The lines as a JSON array of strings, with warnings and errors marked.
pub(super) fn whole(lines: &[ConsoleLine]) -> Json {
    let text = |line: &ConsoleLine| match line.level {
        ConsoleLevel::Warn => format!("warn: {}", line.text),
        ConsoleLevel::Error => format!("error: {}", line.text),
        _ => line.text.clone(),
    };
    Json::new(&lines.iter().map(text).collect::<Vec<_>>()).expect("it is text")
}

/// Shortens the array that [`whole`] gave. Lines are kept in this order of priority: the last
/// error, the first and last lines, the other errors, and the warnings.
pub(super) fn shortened(whole: &Json, lines: &[ConsoleLine], budget: usize) -> Json {
    let at_level = |level| {
        let places = Vec::from_iter((0..lines.len()).rev().filter(|&at| lines[at].level == level));
        ends_first(places.len()).map(move |at| places[at])
    };
    let mut errors = at_level(ConsoleLevel::Error);
    let last_error = errors.next().into_iter();
    let first = last_error.chain(ends_first(lines.len()).take(2)).chain(errors);
    shorten_list(whole, first.chain(at_level(ConsoleLevel::Warn)), budget)
}
