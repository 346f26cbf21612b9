//! Finds a locale's pattern for a skeleton, as "Matching Skeletons" in UTS #35 describes. Where that
//! leaves a choice, it is ICU's.

use std::rc::Rc;

use super::calendar::Calendar;
use super::pattern::{self, Field, Pattern, Skeleton, Token, Unit, join};
use crate::data::{Data, Memo};

const EXTRA_FIELD: i32 = 0x10000;
const MISSING_FIELD: i32 = 0x1000;

/// For each [`Unit`], its keys among CLDR's `appendItems` and among its `fields`.
const APPENDED: [(&str, &str); 11] = [
    ("Era", "era"),
    ("Year", "year"),
    ("Month", "month"),
    ("Day-Of-Week", "weekday"),
    ("Day", "day"),
    ("", "dayperiod"),
    ("Hour", "hour"),
    ("Minute", "minute"),
    ("Second", "second"),
    ("", ""),
    ("Timezone", "zone"),
];

pub(super) struct Matcher {
    data: Data,
    calendar: Calendar,
    /// The symbol before a fraction of a second.
    decimal: &'static str,
    formats: Vec<Format>,
}

/// Whether the hour takes the width that was asked for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hours {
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
    pub(super) fn shared(
        data: Data,
        calendar: Calendar,
        system: &'static str,
        with_styles: bool,
    ) -> Rc<Self> {
        thread_local! {
            static MATCHERS: Memo<(Data, Calendar, &'static str, bool), Rc<Matcher>> = const { Memo::new() };
        }
        Memo::get(&MATCHERS, (data, calendar, system, with_styles), |_| {
            let decimal = crate::number::symbol(data, system, "decimal");
            let mut matcher = Self { data, calendar, decimal, formats: Vec::new() };
            let styles = calendar
                .row(data, &["DateTimePatterns"])
                .split('|')
                .take(if with_styles { 8 } else { 0 });
            for pattern in "G y M E d a H m s S v".split(' ').chain(styles) {
                matcher.add(pattern, None);
            }
            for (skeleton, pattern) in calendar.rows(data, "availableFormats") {
                matcher.add(pattern, Some(skeleton));
            }
            // Of two formats that are as good, ICU takes the one whose first letter comes first.
            matcher
                .formats
                .sort_by_key(|format| format.skeleton.fields().next().map(|field| field.0));
            Rc::new(matcher)
        })
    }

    fn add(&mut self, pattern: &'static str, listed: Option<&str>) {
        let pattern = pattern.split('^').next().unwrap_or(pattern);
        let skeleton = completed(Skeleton::parse(listed.unwrap_or(pattern)));
        let format = Format { skeleton, pattern, is_listed: listed.is_some() };
        let base = |skeleton: Skeleton| {
            skeleton.0.map(|field| {
                field.map(|field| (field.0, if field.is_numeric() { 1 } else { field.1.max(3) }))
            })
        };
        if !format.is_listed
            && self.formats.iter().any(|known| base(known.skeleton) == base(skeleton))
        {
            return;
        }
        match self.formats.iter_mut().find(|known| known.skeleton == skeleton) {
            Some(known) if known.is_listed => {}
            Some(known) => *known = format,
            None => self.formats.push(format),
        }
    }

    pub(super) fn pattern(&self, skeleton: Skeleton, hours: Hours) -> Pattern {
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
        join(self.calendar.glue(self.data, style), &[&time, &date])
    }

    /// The closest pattern, with the fields that it lacks added at an end.
    fn appending(&self, wanted: Skeleton, hours: Hours) -> Pattern {
        let (mut pattern, mut missing) = (Pattern::new(), wanted);
        while !missing.is_empty() {
            let best = self.closest(missing);
            let next = adjusted(best, wanted, hours);
            let last = missing.only(|unit| best.skeleton.get(unit).is_some()).fields().next_back();
            let Some(last) = last else { break };
            let (item, name) = APPENDED[last.unit() as usize];
            pattern = if pattern.is_empty() {
                next
            } else {
                let glue = Some(self.calendar.row(self.data, &["appendItems", item]))
                    .filter(|glue| !glue.is_empty());
                let name = [Token::Literal(
                    self.data.get(&["fields", name, "dn"]).unwrap_or("F14").into(),
                )];
                join(glue.unwrap_or("{0} ├{2}: {1}┤"), &[&pattern, &next, &name])
            };
            missing = missing.only(|unit| best.skeleton.get(unit).is_none());

            let seconds =
                pattern.iter().position(|token| matches!(token, Token::Field(Field('s', _))));
            if let Some((at, fraction)) = seconds.zip(missing.get(Unit::Fraction)) {
                pattern.splice(
                    at + 1..at + 1,
                    [Token::Literal(self.decimal.into()), Token::Field(fraction)],
                );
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
    if let (Some(_), None, Some(_)) =
        (skeleton.get(Unit::Minute), skeleton.get(Unit::Second), skeleton.get(Unit::Fraction))
    {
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
            || listed.is_some_and(|listed| {
                listed.1 == width
                    || [listed, asked].iter().any(|other| other.is_numeric() != field.is_numeric())
            });
        let keeps_letter = matches!(unit, Unit::Year | Unit::Month | Unit::Weekday | Unit::Hour);
        Field(
            if keeps_letter { field.0 } else { asked.0 },
            if keeps_width { field.1 } else { width },
        )
    })
}
