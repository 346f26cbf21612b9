//! Finds a locale's pattern for a skeleton, as "Matching Skeletons" in UTS #35 describes. Where that
//! leaves a choice, it is ICU's.

use std::rc::Rc;

use super::calendar::Calendar;
use super::pattern::{self, Field, Pattern, Skeleton, Token, Unit, join, on_clock};
use crate::data::{Data, columns, memo};
use crate::number::symbol;

const EXTRA_FIELD: i32 = 0x10000;
const MISSING_FIELD: i32 = 0x1000;

/// Each [`Unit`]'s key among CLDR's `appendItems`, and among its `fields`.
const ITEMS: [&str; 11] =
    ["Era", "Year", "Month", "Day-Of-Week", "Day", "", "Hour", "Minute", "Second", "", "Timezone"];
const NAMES: [&str; 11] =
    ["era", "year", "month", "weekday", "day", "dayperiod", "hour", "minute", "second", "", "zone"];

/// What a format's patterns depend on: its locale, its calendar and its numbering system.
pub(super) type Source = (Data, Calendar, &'static str);

pub(super) struct Matcher {
    source: Source,
    formats: Vec<Format>,
}

/// Whether the hour takes the width that was asked for.
#[derive(Clone, Copy, PartialEq)]
enum Hours {
    AsAsked,
    AsListed,
}

struct Format {
    skeleton: Skeleton,
    pattern: &'static str,
    /// Whether CLDR gave the skeleton, or it was read off the pattern.
    is_listed: bool,
}

impl Matcher {
    /// `with_styles` adds the patterns of `dateStyle` and `timeStyle` to the choice.
    pub(super) fn shared(source: Source, with_styles: bool) -> Rc<Self> {
        memo!((Source, bool), Rc<Matcher>).get(&(source, with_styles), || {
            let (data, calendar, _) = source;
            let mut matcher = Self { source, formats: Vec::new() };
            let styles = calendar.styles(data).into_iter().take(if with_styles { 8 } else { 0 });
            for pattern in "G y M E d a H m s S v".split(' ').chain(styles) {
                matcher.add(pattern, None);
            }
            for (skeleton, pattern) in calendar.rows(data, "availableFormats") {
                matcher.add(pattern, Some(skeleton));
            }
            // Of two formats that are as good, ICU takes the one whose first letter comes first.
            matcher.formats.sort_by_key(|it| it.skeleton.fields().next().map(|field| field.0));
            Rc::new(matcher)
        })
    }

    fn add(&mut self, pattern: &'static str, listed: Option<&str>) {
        let [pattern] = columns(pattern, '^');
        let skeleton = completed(Skeleton::parse(listed.unwrap_or(pattern)));
        let format = Format { skeleton, pattern, is_listed: listed.is_some() };
        let base =
            |field: Field| Field(field.0, if field.is_numeric() { 1 } else { field.1.max(3) });
        let is_alike =
            |known: &Format| known.skeleton.fields().map(base).eq(skeleton.fields().map(base));
        if !format.is_listed && self.formats.iter().any(is_alike) {
            return;
        }
        match self.formats.iter_mut().find(|known| known.skeleton == skeleton) {
            Some(known) if known.is_listed => {}
            Some(known) => *known = format,
            None => self.formats.push(format),
        }
    }

    /// The hour takes the width that was asked for, and keeps the locale's letter.
    pub(super) fn as_asked(&self, skeleton: Skeleton) -> Pattern {
        self.pattern(skeleton, Hours::AsAsked)
    }

    /// The hour keeps the locale's width, and takes the letter that was asked for.
    pub(super) fn as_listed(&self, skeleton: Skeleton) -> Pattern {
        on_clock(self.pattern(skeleton, Hours::AsListed), skeleton.get(Unit::Hour).map(|it| it.0))
    }

    fn pattern(&self, skeleton: Skeleton, hours: Hours) -> Pattern {
        let wanted = completed(skeleton);
        let best = self.closest(wanted);
        if best.skeleton.0.map(|field| field.is_some()) == wanted.0.map(|field| field.is_some()) {
            return adjusted(best, wanted, hours);
        }
        let [date, time] = wanted.date_and_time().map(|half| self.appending(half, hours));
        if date.is_empty() || time.is_empty() {
            return [date, time].concat();
        }
        // The words between date and time depend on how fully the date is written.
        let style = match (wanted.width(Unit::Month), wanted.get(Unit::Weekday)) {
            (4, Some(_)) => 0,
            (4, None) => 1,
            (3, _) => 2,
            _ => 3,
        };
        let (data, calendar, _) = self.source;
        join(calendar.glue(data, style), &[&time, &date])
    }

    /// The closest pattern, with the fields that it lacks added at an end.
    fn appending(&self, wanted: Skeleton, hours: Hours) -> Pattern {
        let (data, calendar, system) = self.source;
        let (mut pattern, mut missing) = (Pattern::new(), wanted);
        while !missing.is_empty() {
            let best = self.closest(missing);
            let next = adjusted(best, wanted, hours);
            let last = missing.only(|unit| best.skeleton.get(unit).is_some()).fields().next_back();
            let Some(last) = last else { break };
            let glue = match calendar.row(data, &["appendItems", ITEMS[last.unit() as usize]]) {
                _ if pattern.is_empty() => "{1}",
                "" => "{0} ├{2}: {1}┤",
                glue => glue,
            };
            let name = data.get(&["fields", NAMES[last.unit() as usize], "dn"]).unwrap_or("F14");
            pattern = join(glue, &[&pattern, &next, &[Token::Literal(name.into())]]);
            missing = missing.only(|unit| best.skeleton.get(unit).is_none());

            let seconds = pattern.iter().position(|it| matches!(it, Token::Field(Field('s', _))));
            if let Some((at, fraction)) = seconds.zip(missing.get(Unit::Fraction)) {
                let decimal = Token::Literal(symbol(data, system, "decimal").into());
                pattern.splice(at + 1..at + 1, [decimal, Token::Field(fraction)]);
                missing = missing.only(|unit| unit != Unit::Fraction);
            }
        }
        pattern
    }

    fn closest(&self, wanted: Skeleton) -> &Format {
        let rank = |format: &&Format| {
            let (mut distance, mut missing) = (0, 0);
            for (index, pair) in wanted.0.into_iter().zip(format.skeleton.0).enumerate() {
                distance += match pair {
                    (None, None) => 0,
                    (None, Some(_)) => EXTRA_FIELD,
                    (Some(_), None) => {
                        missing |= 1 << index;
                        MISSING_FIELD
                    }
                    (Some(wanted), Some(found)) => (place(wanted) - place(found)).abs(),
                };
            }
            (distance, -missing)
        };
        self.formats.iter().min_by_key(rank).expect("each field has a format")
    }
}

/// Adds the fields that others imply, and drops a period that a 24-hour clock has no use for.
fn completed(mut skeleton: Skeleton) -> Skeleton {
    let has = |unit| skeleton.get(unit).is_some();
    if has(Unit::Minute) && !has(Unit::Second) && has(Unit::Fraction) {
        skeleton = skeleton.with(Field('s', 1));
    }
    match (skeleton.get(Unit::Hour), skeleton.get(Unit::Period)) {
        (Some(Field('h' | 'K', _)), None) => skeleton.with(Field('a', 1)),
        (Some(Field('H' | 'k', _)), _) => skeleton.only(|unit| unit != Unit::Period),
        _ => skeleton,
    }
}

/// Puts the forms of a field on a line, on which those that are alike lie close.
fn place(field: Field) -> i32 {
    let Field(letter, width) = field;
    let variant = match letter {
        'Y' | 'L' | 'e' | 'b' | 'K' | 'O' | 'Z' => 1,
        'u' | 'c' | 'v' => 2,
        'r' | 'B' => 3,
        'H' => 10,
        'k' => 11,
        _ => 0,
    };
    match width {
        _ if field.is_numeric() => 0x100 + 0x10 * variant + width as i32,
        4 => -0x104 - 0x10 * variant,
        5 => -0x101 - 0x10 * variant,
        _ => -0x103 - 0x10 * variant,
    }
}

/// Gives a format's fields the widths that were asked for.
fn adjusted(format: &Format, wanted: Skeleton, hours: Hours) -> Pattern {
    pattern::map_fields(pattern::parse(format.pattern), |field| {
        let unit = field.unit();
        let Some(asked) = wanted.get(unit) else { return field };
        let width = if asked.0 == 'E' { asked.1.max(3) } else { asked.1 };
        // A pattern that departs from its own skeleton does so on purpose.
        let listed = format.skeleton.get(unit).filter(|_| format.is_listed && asked.0 != 'c');
        let keeps_width = matches!(unit, Unit::Minute | Unit::Second)
            || unit == Unit::Hour && hours == Hours::AsListed
            || listed.is_some_and(|it| it.1 == width || asked.is_numeric() != field.is_numeric());
        let keeps_letter = matches!(unit, Unit::Year | Unit::Month | Unit::Weekday | Unit::Hour);
        let letter = if keeps_letter { field.0 } else { asked.0 };
        Field(letter, if keeps_width { field.1 } else { width })
    })
}
