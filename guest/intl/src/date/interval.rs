//! Ranges of dates, such as "Jan 10 – 12, 2026", as ICU lays them out.

use super::DateTimeFormat;
use super::calendar::Calendar;
use super::fields::Moment;
use super::matcher::{Hours, Matcher};
use super::pattern::{self, Field, Pattern, Skeleton, Token, Unit};
use crate::data::{Rows, find};
use crate::error::Result;
use crate::parts::{Parts, Spans};

/// The patterns for the two ends of a range.
type Halves = [Pattern; 2];

struct Intervals<'a> {
    format: &'a DateTimeFormat,
    matcher: &'a Matcher,
    /// By skeleton and the largest field that differs, as in `yMMMd/d`.
    rows: Rows,
}

impl DateTimeFormat {
    pub(super) fn range(&self, ends: [f64; 2]) -> Result<(Parts, Spans)> {
        let moments = [self.moment(ends[0])?, self.moment(ends[1])?];
        let (data, calendar) = (self.locale.data, self.calendar);
        let intervals = Intervals {
            format: self,
            matcher: &Matcher::shared(data, calendar, self.system, true),
            rows: calendar.rows(data, "intervalFormats"),
        };
        let halves = largest_difference(&moments)
            .and_then(|unit| intervals.halves(Skeleton::of(&self.layout.pattern), unit));

        // Each field, and the bytes that it takes.
        let (mut parts, mut written) = (Parts::default(), Vec::new());
        for (half, moment) in halves.iter().flatten().zip(&moments) {
            for token in half {
                let start = parts.as_str().len();
                self.write(token, half, moment, &mut parts)?;
                if let Token::Field(field) = token {
                    written.push((field.0, start..parts.as_str().len()));
                }
            }
        }
        // An end's span reaches over the fields that are shown twice.
        let mut spans = None::<Spans>;
        for (index, (letter, first)) in written.iter().enumerate() {
            if let Some((_, second)) = written[index + 1..].iter().find(|later| later.0 == *letter)
            {
                let [start, end] = spans.get_or_insert([first.clone(), second.clone()]);
                (*start, *end) =
                    (start.start..first.end, end.start.min(second.start)..end.end.max(second.end));
            }
        }
        match spans {
            Some(spans) => Ok((parts, spans)),
            None => Ok((self.parts(ends[0])?, Spans::default())),
        }
    }
}

fn largest_difference(moments: &[Moment; 2]) -> Option<Unit> {
    let [from, to] = moments.each_ref().map(|Moment { day, time }| {
        let clock =
            [time.clock.hour() / 12, time.clock.hour(), time.clock.minute(), time.clock.second()]
                .map(i64::from);
        let date = [day.era as i64, day.year, day.month_name as i64, day.day.into()];
        [date, clock, [time.clock.millisecond().into(); 4]].concat()
    });
    let units = [
        Unit::Era,
        Unit::Year,
        Unit::Month,
        Unit::Day,
        Unit::Period,
        Unit::Hour,
        Unit::Minute,
        Unit::Second,
        Unit::Fraction,
    ];
    units.into_iter().find_map({
        let mut pairs = from.into_iter().zip(to);
        move |unit| pairs.next().filter(|(from, to)| from != to).map(|_| unit)
    })
}

/// Whether a skeleton shows nothing as small as `unit`.
fn ignores(skeleton: Skeleton, unit: Unit) -> bool {
    !skeleton.fields().any(|field| {
        (unit..Unit::Zone).contains(&field.unit())
            || field.unit() == Unit::Weekday && unit == Unit::Day
    })
}

/// The field that shows a difference in `unit`.
fn field_for(unit: Unit) -> Field {
    Field(char::from(b"GyMEdahmsSz"[unit as usize]), 1)
}

impl Intervals<'_> {
    /// None if the ends look the same.
    fn halves(&self, skeleton: Skeleton, differing: Unit) -> Option<Halves> {
        let (date, time) = self.simplified(skeleton);
        let whole = |skeleton| Some(self.twice(self.pattern(skeleton)));
        let best = self.closest(if time.is_empty() { date } else { time });
        let listed = match best {
            _ if date.is_empty() && differing <= Unit::Day => {
                let full = if differing == Unit::Era { "GyMd" } else { "yMd" };
                let short = time
                    .only(|unit| unit <= Unit::Hour)
                    .fields()
                    .chain(Skeleton::parse(full).fields());
                return whole(
                    short.fold(skeleton.only(|unit| time.get(unit).is_some()), Skeleton::with),
                );
            }
            None => None,
            Some(best) if time.is_empty() => self.for_dates(date, best, differing),
            Some(_)
                if differing <= Unit::Day
                    && skeleton
                        .get(differing)
                        .is_some_and(|field| field.0 == field_for(differing).0) =>
            {
                None
            }
            Some(_) if differing <= Unit::Day => {
                let larger = [Unit::Day, Unit::Month, Unit::Year, Unit::Era].into_iter();
                let lacking =
                    larger.filter(|&unit| unit >= differing && skeleton.get(unit).is_none());
                return whole(lacking.map(field_for).fold(skeleton, Skeleton::with));
            }
            Some(best) => {
                let hours = || self.listed(best, Unit::Hour).filter(|_| differing == Unit::Period);
                self.listed(best, differing)
                    .or_else(hours)
                    .map(|found| self.widened(found, time, best))
            }
        };
        let times = match listed {
            Some(pattern) => split(pattern),
            None if ignores(skeleton, differing) => return None,
            None if date.is_empty() || differing <= Unit::Day => return whole(skeleton),
            None => return Some(self.on_one_day(date, self.twice(self.pattern(time)))),
        };
        Some(if date.is_empty() || time.is_empty() {
            times
        } else {
            self.on_one_day(skeleton.date_and_time()[0], times)
        })
    }

    /// The date and the time of a skeleton, in the forms that interval formats are listed by.
    fn simplified(&self, skeleton: Skeleton) -> (Skeleton, Skeleton) {
        let mut simple = Skeleton(skeleton.0.map(|field| match field? {
            Field('M', ..3) => Some(Field('M', 1)),
            Field('E', ..4) => Some(Field('E', 1)),
            Field(letter @ ('d' | 'h' | 'H' | 'k' | 'K' | 'm' | 'z' | 'v'), _) => {
                Some(Field(letter, 1))
            }
            Field('B', ..5) => Some(Field('B', 1)),
            Field('O', _) => None,
            field => Some(field),
        }));
        if simple.get(Unit::Hour).is_some_and(|hour| matches!(hour.0, 'h' | 'K'))
            && simple.get(Unit::Period).is_none()
        {
            simple = simple.with(Field('a', 1));
        }
        simple.date_and_time().into()
    }

    /// The listed skeleton that has the same letters, and the closest widths.
    fn closest(&self, wanted: Skeleton) -> Option<&'static str> {
        let wanted = plain(wanted);
        let distance = |listed: &str| {
            let pairs = wanted.0.into_iter().zip(Skeleton::parse(listed).0);
            let distances = pairs.map(|pair| match pair {
                (None, None) => Some(0),
                (Some(a), Some(b)) if a.0 == b.0 => {
                    Some(if a.is_numeric() == b.is_numeric() { a.1.abs_diff(b.1) } else { 0x100 })
                }
                _ => None,
            });
            distances.sum::<Option<usize>>()
        };
        let listed = self.rows.iter().filter_map(|row| Some(row.0.split_once('/')?.0));
        listed
            .filter_map(|listed| Some((distance(listed)?, listed)))
            .min_by_key(|found| found.0)
            .map(|found| found.1)
    }

    fn listed(&self, skeleton: &str, differing: Unit) -> Option<&'static str> {
        let letters = match differing {
            Unit::Period => "aB".into(),
            Unit::Hour => "hH".into(),
            unit => field_for(unit).0.to_string(),
        };
        let rows = self.rows.iter().filter_map(|&(key, pattern)| {
            Some((key.strip_prefix(skeleton)?.strip_prefix('/')?, pattern))
        });
        rows.into_iter().find(|row| letters.contains(row.0)).map(|row| row.1)
    }

    /// A skeleton that lacks the field that differs is extended by it, as `MMMd` is to `yMMMd`.
    fn for_dates(
        &self,
        mut wanted: Skeleton,
        mut best: &'static str,
        differing: Unit,
    ) -> Option<Pattern> {
        for unit in [Unit::Month, differing]
            .into_iter()
            .filter(|&unit| differing <= unit && unit <= Unit::Day)
        {
            if self.listed(best, unit).is_none()
                && !ignores(wanted, unit)
                && wanted.get(unit).is_none()
            {
                let extended = Skeleton::parse(best).with(field_for(unit));
                let is_exact = Skeleton::parse(best) == wanted;
                let found = self
                    .closest(extended)
                    .filter(|found| is_exact || Skeleton::parse(found) == extended);
                if let Some(found) = found.filter(|found| self.listed(found, unit).is_some()) {
                    (wanted, best) = (wanted.with(field_for(unit)), found);
                }
            }
        }
        self.listed(best, differing).map(|found| self.widened(found, wanted, best))
    }

    /// Gives a listed pattern the widths and the letters that were asked for.
    fn widened(&self, pattern: &str, wanted: Skeleton, listed: &str) -> Pattern {
        let listed = Skeleton::parse(listed);
        pattern::map_fields(pattern::parse(pattern), |field| {
            let unit = field.unit();
            let Some(asked) = wanted.get(unit) else { return field };
            let width = if field.1 == listed.width(unit) && (asked.0 == field.0 || field.0 == 'L') {
                field.1.max(asked.1)
            } else {
                field.1
            };
            match (field.0, asked.0) {
                ('v', 'z') | ('h', 'K') | ('H', 'k') => Field(asked.0, width),
                _ => Field(field.0, width),
            }
        })
    }

    fn pattern(&self, skeleton: Skeleton) -> Pattern {
        let hour = skeleton.get(Unit::Hour);
        pattern::map_fields(self.matcher.pattern(skeleton, Hours::AsListed), |field| match hour {
            Some(Field(letter, _)) if field.unit() == Unit::Hour => Field(letter, field.1),
            _ => field,
        })
    }

    fn twice(&self, pattern: Pattern) -> Halves {
        let fallback = find(&self.rows, "fallback").unwrap_or_default();
        let [before, between, after] = std::array::from_fn(|index| {
            vec![Token::Literal(
                fallback.split(['{', '}']).nth(2 * index).unwrap_or_default().into(),
            )]
        });
        [[before, pattern.clone(), between].concat(), [pattern, after].concat()]
    }

    fn on_one_day(&self, date: Skeleton, [from, to]: Halves) -> Halves {
        let glue = Calendar::GREGORIAN
            .row(self.format.locale.data, &["DateTimePatterns"])
            .split('|')
            .nth(8);
        let (before, after) = glue.and_then(|glue| glue.split_once("{0}")).unwrap_or_default();
        let date = self.pattern(date);
        let [before, after] = [before, after].map(|glue| pattern::join(glue, &[&[], &date]));
        [[before, from].concat(), [to, after].concat()]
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

/// The second half starts at the first field that is repeated.
fn split(mut pattern: Pattern) -> Halves {
    let repeats = |&at: &usize| matches!(pattern[at], Token::Field(field) if pattern::fields(&pattern[..at]).any(|seen| seen.0 == field.0));
    let second = pattern.split_off((0..pattern.len()).find(repeats).unwrap_or(pattern.len()));
    [pattern, second]
}
