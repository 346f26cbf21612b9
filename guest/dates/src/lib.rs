//! Reads a date from text as Node does, in one pass.
//!
//! The language defines only the ISO form. For all other text, scripts are written against V8, so
//! its answers are the rule here, odd ones included. `tests/dates` compares the two.

mod cursor;
mod free_form;
mod iso;
mod moment;

use cursor::Cursor;
use moment::{Fields, Moment};

/// The milliseconds since 1970 that `text` names, if it is a date. `text` is Latin-1 or UTF-16.
///
/// For a text in local time, `local_offset` is given what the clocks show, in milliseconds since
/// they showed 1970, and says how many seconds they are then ahead of UTC.
pub fn parse(text: &[impl Copy + Into<u16>], local_offset: impl FnOnce(i64) -> i32) -> Option<i64> {
    let mut text = Cursor::new(text);
    let mut date = Fields::EMPTY;
    let moment = match iso::date(&mut text, &mut date) {
        // An ISO date with no time is in UTC.
        Some(()) if text.at_end() => {
            Moment { date: date.or(1), time: [0; 4], offset_seconds: Some(0) }
        }
        Some(()) if text.eat_letter(b't') => iso::time(text, date.or(1))?,
        _ => free_form::read(text, date)?,
    };
    moment.epoch_ms(local_offset)
}
