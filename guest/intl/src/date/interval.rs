//! Ranges of dates, such as "Jan 10 – 12, 2026", as ICU lays them out.

use std::rc::Rc;

use super::DateTimeFormat;
use super::calendar::Calendar;
use super::fields::Moment;
use super::matcher::{Matcher, Source};
use super::pattern::Unit::{self, *};
use super::pattern::{self, Field, Pattern, Skeleton, Token};
use super::request::Request;
use crate::data::{Rows, find, memo};
use crate::error::Result;

/// The patterns for the two ends of a range.
type Halves = [Pattern; 2];

struct Intervals {
    source: Source,
    /// The patterns, keyed by skeleton and the largest field that differs, as in `yMMMd/d`.
    rows: Rows,
}

impl DateTimeFormat {
    pub(super) fn range(&self, [start, end]: [f64; 2]) -> Result<String> {
        // A range has none of a style's own ways to write numbers.
        let moments = [self.moment(start, "")?, self.moment(end, "")?];
        let Some(halves) = largest_difference(&moments).and_then(|unit| self.halves(unit)) else {
            return self.format(start);
        };
        let start = self.write(&halves[0], &moments[0])?.text();
        Ok(start + self.write(&halves[1], &moments[1])?.as_str())
    }

    /// The patterns for the two ends, or none if the ends would look the same.
    fn halves(&self, differing: Unit) -> Option<Rc<Halves>> {
        let source @ (data, calendar, _) = (self.locale.data, self.calendar, self.system);
        let key = (self.request, source, differing);
        memo!((Request, Source, Unit), Option<Rc<Halves>>).get(&key, || {
            let intervals = Intervals { source, rows: calendar.rows(data, "intervalFormats") };
            let halves = intervals.halves(Skeleton::of(&self.layout.pattern), differing)?;
            repeated(&halves.concat()).map(|_| Rc::new(halves))
        })
    }
}

fn largest_difference(moments: &[Moment; 2]) -> Option<Unit> {
    let value = |unit, Moment { day, time, .. }: &Moment| match unit {
        Era => day.era as i64,
        Year => day.year,
        Month => day.month_name as i64,
        Day => day.day.into(),
        Period => (time.clock.hour() / 12).into(),
        Hour => time.clock.hour().into(),
        Minute => time.clock.minute().into(),
        Second => time.clock.second().into(),
        _ => time.clock.millisecond().into(),
    };
    let units = [Era, Year, Month, Day, Period, Hour, Minute, Second, Fraction];
    units.into_iter().find(|&unit| value(unit, &moments[0]) != value(unit, &moments[1]))
}

/// Whether a skeleton shows nothing as small as `unit`.
fn ignores(skeleton: Skeleton, unit: Unit) -> bool {
    let shows = |shown| (unit..Zone).contains(&shown) || shown == Weekday && unit == Day;
    !skeleton.fields().map(Field::unit).any(shows)
}

/// The field that shows a difference in `unit`.
fn field_for(unit: Unit) -> Field {
    Field(char::from(b"GyMEdahmsSz"[unit as usize]), 1)
}

impl Intervals {
    fn halves(&self, skeleton: Skeleton, differing: Unit) -> Option<Halves> {
        let [date, time] = simplified(skeleton).date_and_time();
        let whole = |skeleton| Some(self.twice(self.pattern(skeleton)));
        let on_other_days = differing <= Day;
        if date.is_empty() && on_other_days {
            let date = Skeleton::parse(if differing == Era { "GyMd" } else { "yMd" });
            let added = time.only(|unit| unit <= Hour).fields().chain(date.fields());
            return whole(
                added.fold(skeleton.only(|unit| time.get(unit).is_some()), Skeleton::with),
            );
        }
        let is_shown = skeleton.get(differing).is_some_and(|it| it.0 == field_for(differing).0);
        let listed = match self.closest(if time.is_empty() { date } else { time }) {
            None => None,
            Some(best) if time.is_empty() => self.for_dates(date, best, differing),
            Some(_) if on_other_days && is_shown => None,
            Some(_) if on_other_days => {
                let lacks = |&unit: &Unit| unit >= differing && skeleton.get(unit).is_none();
                let lacking = [Day, Month, Year, Era].into_iter().filter(lacks);
                return whole(lacking.map(field_for).fold(skeleton, Skeleton::with));
            }
            Some(best) => {
                let hours = || self.listed(best, Hour).filter(|_| differing == Period);
                self.listed(best, differing).or_else(hours).map(|found| widened(found, time, best))
            }
        };
        match listed.map(split) {
            Some(halves) if date.is_empty() || time.is_empty() => Some(halves),
            Some(times) => Some(self.on_one_day(skeleton.date_and_time()[0], times)),
            None if ignores(skeleton, differing) => None,
            None if date.is_empty() || on_other_days => whole(skeleton),
            None => Some(self.on_one_day(date, self.twice(self.pattern(time)))),
        }
    }

    /// The listed skeleton that has the same letters, and the closest widths.
    fn closest(&self, wanted: Skeleton) -> Option<&'static str> {
        let wanted = plain(wanted);
        let apart = |pair: (Option<Field>, Option<Field>)| match pair {
            (None, None) => Some(0),
            (Some(a), Some(b)) if a.0 != b.0 => None,
            (Some(a), Some(b)) if a.is_numeric() != b.is_numeric() => Some(0x100),
            (a, b) => Some(a?.1.abs_diff(b?.1)),
        };
        let measured = self.rows.iter().filter_map(|row| {
            let listed = row.0.split_once('/')?.0;
            let pairs = wanted.0.into_iter().zip(Skeleton::parse(listed).0);
            Some((pairs.map(apart).sum::<Option<usize>>()?, listed))
        });
        measured.min_by_key(|found| found.0).map(|found| found.1)
    }

    fn listed(&self, skeleton: &str, differing: Unit) -> Option<&'static str> {
        let letters = match differing {
            Period => "aB".into(),
            Hour => "hH".into(),
            unit => field_for(unit).0.to_string(),
        };
        let letter = |key: &'static str| key.strip_prefix(skeleton)?.strip_prefix('/');
        let row = self.rows.iter().find(|row| letter(row.0).is_some_and(|it| letters.contains(it)));
        row.map(|row| row.1)
    }

    /// A skeleton that lacks the field that differs is extended by it, as `MMMd` is to `yMMMd`.
    fn for_dates(&self, mut wanted: Skeleton, mut best: &str, differing: Unit) -> Option<Pattern> {
        for unit in [Month, differing].into_iter().filter(|unit| (differing..=Day).contains(unit)) {
            if self.listed(best, unit).is_some()
                || ignores(wanted, unit)
                || wanted.get(unit).is_some()
            {
                continue;
            }
            let extended = Skeleton::parse(best).with(field_for(unit));
            if let Some(found) = self.closest(extended)
                && (Skeleton::parse(best) == wanted || Skeleton::parse(found) == extended)
                && self.listed(found, unit).is_some()
            {
                (wanted, best) = (wanted.with(field_for(unit)), found);
            }
        }
        self.listed(best, differing).map(|found| widened(found, wanted, best))
    }

    fn pattern(&self, skeleton: Skeleton) -> Pattern {
        Matcher::shared(self.source, true).as_listed(skeleton)
    }

    fn twice(&self, pattern: Pattern) -> Halves {
        let mut words =
            find(&self.rows, "fallback").unwrap_or_default().split(['{', '}']).step_by(2);
        let mut word = || vec![Token::Literal(words.next().unwrap_or_default().into())];
        [[word(), pattern.clone(), word()].concat(), [pattern, word()].concat()]
    }

    fn on_one_day(&self, date: Skeleton, [from, to]: Halves) -> Halves {
        let glue = Calendar::GREGORIAN.styles(self.source.0)[8];
        let (before, after) = glue.split_once("{0}").unwrap_or_default();
        let date = self.pattern(date);
        let [before, after] = [before, after].map(|glue| pattern::join(glue, &[&[], &date]));
        [[before, from].concat(), [to, after].concat()]
    }
}

/// Gives a listed pattern the widths and the letters that were asked for.
fn widened(pattern: &str, wanted: Skeleton, listed: &str) -> Pattern {
    let listed = Skeleton::parse(listed);
    pattern::map_fields(pattern::parse(pattern), |field @ Field(letter, width)| {
        let Some(asked) = wanted.get(field.unit()) else { return field };
        let widens = width == listed.width(field.unit()) && (asked.0 == letter || letter == 'L');
        let is_variant = matches!((letter, asked.0), ('v', 'z') | ('h', 'K') | ('H', 'k'));
        Field(
            if is_variant { asked.0 } else { letter },
            if widens { width.max(asked.1) } else { width },
        )
    })
}

/// A skeleton with the widths that interval formats are listed by.
fn simplified(skeleton: Skeleton) -> Skeleton {
    let simple = Skeleton(skeleton.0.map(|field| match field? {
        Field(letter @ 'M', ..3) | Field(letter @ 'E', ..4) | Field(letter @ 'B', ..5) => {
            Some(Field(letter, 1))
        }
        Field(letter, _) if "dhHkKmzv".contains(letter) => Some(Field(letter, 1)),
        Field('O', _) => None,
        field => Some(field),
    }));
    match (simple.get(Hour), simple.get(Period)) {
        (Some(Field('h' | 'K', _)), None) => simple.with(Field('a', 1)),
        _ => simple,
    }
}

/// Interval formats are listed with `v` for a zone, `h` or `H` for an hour, and no `a`.
fn plain(skeleton: Skeleton) -> Skeleton {
    Skeleton(skeleton.0.map(|field| match field? {
        Field('z', width) => Some(Field('v', width)),
        Field('K', width) => Some(Field('h', width)),
        Field('k', width) => Some(Field('H', width)),
        Field('a' | 'b', _) => None,
        field => Some(field),
    }))
}

/// Where the first field that is repeated stands.
fn repeated(pattern: &[Token]) -> Option<usize> {
    (0..pattern.len()).find(|&at| match pattern[at] {
        Token::Field(field) => pattern::fields(&pattern[..at]).any(|seen| seen.0 == field.0),
        Token::Literal(_) => false,
    })
}

fn split(mut pattern: Pattern) -> Halves {
    let second = pattern.split_off(repeated(&pattern).unwrap_or(pattern.len()));
    [pattern, second]
}
