//! Every other form, such as `Sun, 9 Mar 2025 2:05 PM GMT-0500 (EST)`.
//!
//! There is no grammar. Each number or word goes to the date, the time or the offset, according to
//! what follows it and what is still missing. Most punctuation only separates them.

use crate::cursor::{Cursor, Next, Number};
use crate::moment::{Fields, Moment};

/// Reads the rest of a text, whose start gave `date`.
pub fn read(text: Cursor<impl Copy + Into<u16>>, date: Fields<3>) -> Option<Moment> {
    let mut reader = Reader {
        text,
        in_preamble: date.is_empty(),
        date,
        month: None,
        time: Fields::EMPTY,
        half_day: None,
        offset: None,
    };
    loop {
        match reader.text.peek() {
            Next::End => return reader.finish(),
            Next::Digit => reader.number()?,
            Next::Letter => reader.word()?,
            Next::Punctuation(b'(') => reader.text.skip_remark(),
            Next::Punctuation(b'+' | b'-') if reader.may_have_offset() => reader.offset()?,
            Next::Punctuation(b'+' | b'-' | b')') if !reader.in_preamble => return None,
            Next::Punctuation(_) | Next::Space => reader.text.advance(),
        }
    }
}

struct Reader<'a, Unit> {
    text: Cursor<'a, Unit>,
    /// Before the first number, unknown words are passed over. That is how weekdays are allowed.
    in_preamble: bool,
    /// The date's numbers, whose order is settled at the end.
    date: Fields<3>,
    /// The month, if it was named.
    month: Option<i32>,
    time: Fields<4>,
    /// The hour at which AM or PM starts.
    half_day: Option<i32>,
    offset: Option<Offset>,
}

#[derive(Clone, Copy)]
struct Offset {
    sign: i32,
    hours: i32,
    /// Missing after `+05:`, until a number comes that can be minutes.
    minutes: Option<i32>,
}

impl<Unit: Copy + Into<u16>> Reader<'_, Unit> {
    fn number(&mut self) -> Option<()> {
        self.in_preamble = false;
        let value = self.text.number().value;
        if self.text.eat(b':') {
            return self.field_before_colon(value);
        }
        let has_point = self.text.eat(b'.');
        let ends_time = matches!((self.time.len(), value), (1 | 2, ..60) | (3, ..1000));
        match &mut self.offset {
            _ if ends_time && has_point => {
                self.time.push(value);
                // A fraction of a millisecond finds no room, and is dropped.
                self.time.push(self.text.fraction()?.thousandths());
                self.time.close();
            }
            Some(Offset { minutes: minutes @ None, .. }) if value < 60 => *minutes = Some(value),
            _ if ends_time => {
                self.time.push(value);
                self.time.close();
                return self.time_may_end_here().then_some(());
            }
            _ => {
                self.date.push(value)?;
                self.text.eat(b'-');
            }
        }
        Some(())
    }

    fn field_before_colon(&mut self, value: i32) -> Option<()> {
        self.time.push(value)?;
        if self.text.eat(b':') {
            // Only the minutes may be left out, as in `14::07`.
            return self.time.push(0).filter(|()| self.time.len() == 2);
        }
        self.text.eat(b'.');
        Some(())
    }

    /// So `2:05PM` and `14:05, 9 Mar` are no dates.
    fn time_may_end_here(&self) -> bool {
        let mut ahead = self.text;
        matches!(ahead.peek(), Next::End | Next::Space | Next::Punctuation(b'+' | b'-'))
            || ahead.eat_letter(b'z')
    }

    fn word(&mut self) -> Option<()> {
        match meaning(self.text.word(&mut [0; 4])) {
            Some(Word::Month(month)) => {
                self.month = Some(month);
                self.text.eat(b'-');
            }
            Some(Word::HalfDay(hour)) if !self.time.is_empty() => self.half_day = Some(hour),
            Some(Word::HoursWest(hours)) if !self.in_preamble => {
                self.offset = Some(Offset { sign: -1, hours, minutes: Some(0) });
            }
            // An unknown word may not touch a number, so `Q3 2024` is no date.
            _ if self.in_preamble && self.text.peek() != Next::Digit => {}
            _ => return None,
        }
        Some(())
    }

    /// A sign starts an offset only after a time or a name of UTC.
    fn may_have_offset(&self) -> bool {
        !self.time.is_empty()
            || matches!(self.offset, Some(Offset { hours: 0, minutes: Some(0), .. }))
    }

    fn offset(&mut self) -> Option<()> {
        let sign = self.text.sign()?;
        let Number { value, width } = self.text.number();
        let (hours, minutes) = match width {
            _ if self.text.at(b':') => (value, None),
            1 | 2 => (value, Some(0)),
            3 | 4 => (value / 100, Some(value % 100)),
            _ => return None,
        };
        self.offset = Some(Offset { sign, hours, minutes });
        Some(())
    }

    fn finish(self) -> Option<Moment> {
        if self.date.is_empty() {
            return None;
        }
        // A missing number is 1, which is why a date with no year is in 2001.
        let (year, month, day) = match (self.month, self.date.or(1)) {
            (None, [month @ 1..=31, day, year]) | (None, [year, month, day]) => (year, month, day),
            (Some(month), [day @ 1..=31, year, _] | [year, day, _]) => (year, month, day),
        };
        let year = match year {
            0..50 => 2000 + year,
            50..100 => 1900 + year,
            _ => year,
        };
        let mut time = self.time.or(0);
        if let Some(start) = self.half_day {
            time[0] = (time[0] <= 12).then_some(start + time[0] % 12)?;
        }
        let offset_seconds = match self.offset {
            Some(offset) => Some(offset.seconds()?),
            None => None,
        };
        Some(Moment { date: [year, month, day], time, offset_seconds })
    }
}

impl Offset {
    /// The hours have no limit of their own: V8 sums in 32 bits, and refuses a sum that is negative.
    fn seconds(self) -> Option<i32> {
        let seconds = self.hours.wrapping_mul(3600).wrapping_add(self.minutes.unwrap_or(0) * 60);
        (seconds >= 0).then(|| self.sign * seconds)
    }
}

enum Word {
    Month(i32),
    HalfDay(i32),
    HoursWest(i32),
}

fn meaning(word: &[u8]) -> Option<Word> {
    const MONTHS: [&[u8; 3]; 12] = [
        b"jan", b"feb", b"mar", b"apr", b"may", b"jun", b"jul", b"aug", b"sep", b"oct", b"nov",
        b"dec",
    ];
    Some(match word {
        b"am" => Word::HalfDay(0),
        b"pm" => Word::HalfDay(12),
        b"z" | b"ut" | b"utc" | b"gmt" => Word::HoursWest(0),
        b"edt" => Word::HoursWest(4),
        b"est" | b"cdt" => Word::HoursWest(5),
        b"cst" | b"mdt" => Word::HoursWest(6),
        b"mst" | b"pdt" => Word::HoursWest(7),
        b"pst" => Word::HoursWest(8),
        // Three letters make a month, whatever follows them.
        _ => Word::Month((1..).zip(MONTHS).find(|(_, month)| word.starts_with(*month))?.0),
    })
}
