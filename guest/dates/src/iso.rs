//! The ISO form, such as `2025-03-09T14:05:07.123+01:00`.

use std::ops::RangeInclusive;

use crate::cursor::{Cursor, Number};
use crate::moment::{Fields, Moment};

/// Takes as much of `2025-03-09` as the text starts with, into `date`. Succeeds if that is a date
/// in itself, as `2025-03` is and `2025-` is not.
pub fn date(text: &mut Cursor<impl Copy + Into<u16>>, date: &mut Fields<3>) -> Option<()> {
    date.push(year(text)?)?;
    for range in [1..=12, 1..=31] {
        if text.eat(b'-') {
            date.push(digits(text, 2, range)?)?;
        }
    }
    Some(())
}

fn year(text: &mut Cursor<impl Copy + Into<u16>>) -> Option<i32> {
    match text.sign() {
        None => digits(text, 4, 0..=9999),
        // The year -000000 is taken, but counts for nothing.
        Some(sign) => Some(sign * digits(text, 6, 0..=999_999)?).filter(|&n| n != 0 || sign > 0),
    }
}

/// Reads all that follows the `T`, where nothing free-form is allowed.
pub fn time(mut text: Cursor<impl Copy + Into<u16>>, date: [i32; 3]) -> Option<Moment> {
    let hour = digits(&mut text, 2, 0..=24)?;
    text.expect(b':')?;
    let minute = digits(&mut text, 2, 0..=59)?;
    let (mut second, mut fraction) = (0, Number::default());
    if text.eat(b':') {
        second = digits(&mut text, 2, 0..=59)?;
        if text.eat(b'.') {
            // Nothing comes after 24:00, not even less than a millisecond.
            fraction = text.fraction().filter(|fraction| hour < 24 || fraction.value == 0)?;
        }
    }
    let offset_seconds = match text.sign() {
        Some(sign) => Some(sign * offset_minutes(&mut text)? * 60),
        None => text.eat_letter(b'z').then_some(0),
    };
    let time = [hour, minute, second, fraction.thousandths()];
    text.at_end().then_some(Moment { date, time, offset_seconds })
}

/// Takes `05:30` or `0530`.
fn offset_minutes(text: &mut Cursor<impl Copy + Into<u16>>) -> Option<i32> {
    let (hours, minutes) = match text.number() {
        Number { value, width: 2 } if text.eat(b':') => (value, digits(text, 2, 0..=59)?),
        Number { value, width: 4 } => (value / 100, value % 100),
        _ => return None,
    };
    (hours < 24 && minutes < 60).then_some(hours * 60 + minutes)
}

/// Takes a number only if it has this width and is in this range.
#[inline(always)]
fn digits(
    text: &mut Cursor<impl Copy + Into<u16>>,
    width: usize,
    range: RangeInclusive<i32>,
) -> Option<i32> {
    text.attempt(|text| text.number_of_width(width).filter(|number| range.contains(number)))
}
