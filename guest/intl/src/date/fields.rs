//! The text of each field of a date.

use super::DateTimeFormat;
use super::calendar::{Calendar, Day};
use super::pattern::{Field, Skeleton, Token, Unit};
use super::zone::LocalTime;
use crate::data::{Data, Memo, find};
use crate::error::{Error, Result};
use crate::number::Numerals;
use crate::parts::{Parts, fill};

pub(super) struct Moment {
    pub(super) time: LocalTime,
    pub(super) day: Day,
}

impl DateTimeFormat {
    /// Adds one token of a pattern.
    pub(super) fn write(
        &self,
        token: &Token,
        pattern: &[Token],
        moment: &Moment,
        parts: &mut Parts,
    ) -> Result<()> {
        let field @ Field(letter, width) = match token {
            Token::Field(field) => *field,
            Token::Literal(text) => {
                parts.push("literal", text);
                return Ok(());
            }
        };
        let Moment { time, day } = moment;
        let (clock, hour) = (time.clock, time.clock.hour());
        let number = |value: i64| self.number(field, value, pattern);
        let (kind, text) = match letter {
            'G' => (
                "era",
                self.calendar
                    .row(self.locale.data, &["eras", length(field), &day.era.to_string()])
                    .into(),
            ),
            'r' => ("relatedYear", self.layout.numerals.write(day.related_year.to_string())),
            'U' => ("yearName", self.name(field, day.year as usize - 1).into()),
            // A few patterns have the year of the week by mistake.
            'Y' if self.calendar != Calendar::GREGORIAN
                || !(7..360).contains(&clock.day_of_year()) =>
            {
                let what = format!("the year of this date in this format of {}", self.locale.name);
                return Err(Error::unsupported(&what, "ask for other fields"));
            }
            'y' | 'Y' | 'u' => ("year", number(if width == 2 { day.year % 100 } else { day.year })),
            'M' | 'L' => {
                let text = if width < 3 {
                    number(day.month.into())
                } else {
                    self.name(field, day.month_name).into()
                };
                let form =
                    if width < 3 { ["numeric", "all"] } else { [context(field), length(field)] };
                let leap = || {
                    self.calendar
                        .row(self.locale.data, &["monthPatterns", form[0], form[1], "leap"])
                };
                ("month", if day.is_leap_month { fill(leap(), &[&text]) } else { text })
            }
            'E' | 'c' | 'e' => (
                "weekday",
                self.name(field, clock.weekday().to_sunday_zero_offset() as usize).into(),
            ),
            'd' => ("day", number(day.day.into())),
            'a' | 'b' | 'B' => {
                let flexible = (letter == 'B')
                    .then(|| self.day_period(field, Skeleton::of(pattern), time))
                    .flatten();
                (
                    "dayPeriod",
                    flexible.unwrap_or_else(|| self.name(field, hour as usize / 12)).into(),
                )
            }
            'h' => ("hour", number(((hour + 11) % 12 + 1).into())),
            'H' => ("hour", number(hour.into())),
            'k' => ("hour", number(((hour + 23) % 24 + 1).into())),
            'K' => ("hour", number((hour % 12).into())),
            'm' => ("minute", number(clock.minute().into())),
            's' => ("second", number(clock.second().into())),
            'S' => (
                "fractionalSecond",
                number(i64::from(clock.millisecond()) / 10_i64.pow(3 - width as u32)),
            ),
            _ => ("timeZoneName", self.zone.name(&self.locale, self.layout.numerals, field, time)?),
        };
        parts.push(kind, &text);
        Ok(())
    }

    /// A few patterns come with a way of their own to write a number, such as `d=hanidays`.
    fn number(&self, field: Field, value: i64, pattern: &[Token]) -> String {
        let digits = format!("{value:0width$}", width = field.1);
        let is_japanese_year = || {
            self.locale.data.language() == "ja"
                && pattern
                    .iter()
                    .any(|token| matches!(token, Token::Literal(text) if text.contains('年')))
        };
        match (field.unit(), self.layout.numbering) {
            (Unit::Year, _)
                if value == 1 && self.calendar.id == "japanese" && is_japanese_year() =>
            {
                "元".into()
            }
            (Unit::Year | Unit::Month | Unit::Day, "hebr") => hebrew(value % 1000),
            (Unit::Year | Unit::Month | Unit::Day, "hanidec") => {
                Numerals::of("hanidec").write(digits)
            }
            (Unit::Day, "d=hanidays") => chinese_day(value as usize),
            (Unit::Month, "M=romanlow") => "i ii iii iv v vi vii viii ix x xi xii xiii"
                .split(' ')
                .nth(value as usize - 1)
                .unwrap_or_default()
                .into(),
            _ => self.layout.numerals.write(digits),
        }
    }

    /// An item from the list of names that a field draws on.
    fn name(&self, field: Field, index: usize) -> &'static str {
        thread_local! {
            static LISTS: Memo<(Field, Data, Calendar), &'static str> = const { Memo::new() };
        }
        let list =
            Memo::get(&LISTS, (field, self.locale.data, self.calendar), |&(_, data, calendar)| {
                match (field.unit(), field.1) {
                    (Unit::Year, _) => {
                        calendar.row(data, &["cyclicNameSets/years/format/abbreviated"])
                    }
                    (Unit::Month, _) => {
                        calendar.row(data, &["monthNames", context(field), length(field)])
                    }
                    (Unit::Weekday, _) => {
                        calendar.row(data, &["dayNames", context(field), length(field)])
                    }
                    (_, 5) => Calendar::GREGORIAN.row(data, &["AmPmMarkersNarrow"]),
                    (_, 4) => Calendar::GREGORIAN.row(data, &["AmPmMarkers"]),
                    _ => Calendar::GREGORIAN.row(data, &["AmPmMarkersAbbr"]),
                }
            });
        list.split('|').nth(index).unwrap_or_default()
    }

    /// Such as "in the evening".
    fn day_period(&self, field: Field, shown: Skeleton, time: &LocalTime) -> Option<&'static str> {
        let (data, clock) = (self.locale.data, time.clock);
        let id = self.locale.name.replace('-', "_");
        let set = [&id, id.split('_').next()?]
            .into_iter()
            .find_map(|name| Data::ROOT.get(&["dayPeriods/locales", name]))?;
        let rules = Data::ROOT.under(&["dayPeriods/rules", set]);
        let name = |period: &str| {
            [length(field), "abbreviated"]
                .iter()
                .find_map(|length| data.get(&["gregorian/dayPeriod/format", length, period]))
        };

        let is_zero = |unit, value| shown.get(unit).is_none() || value == 0;
        let is_noon = clock.hour() == 12
            && is_zero(Unit::Minute, clock.minute())
            && is_zero(Unit::Second, clock.second());
        let noon = find(&rules, "noon/at").filter(|_| is_noon).and_then(|_| name("noon"));
        let now = format!("{:02}:00", clock.hour());
        let period = rules.iter().find_map(|&(key, from)| {
            let period = key.strip_suffix("/from")?;
            let before = find(&rules, &format!("{period}/before"))?;
            let (has_begun, lasts) = (from <= now.as_str(), now.as_str() < before);
            (if from < before { has_begun && lasts } else { has_begun || lasts }).then_some(period)
        });
        noon.or_else(|| name(period?))
    }
}

fn context(field: Field) -> &'static str {
    if matches!(field.0, 'L' | 'c') { "stand-alone" } else { "format" }
}

fn length(field: Field) -> &'static str {
    match field.1 {
        4 => "wide",
        5 => "narrow",
        _ => "abbreviated",
    }
}

/// A number under 1,000 as a sum of letters.
fn hebrew(mut value: i64) -> String {
    let values = (1..10).chain((10..100).step_by(10)).chain((100..=400).step_by(100));
    let mut text = String::new();
    for (letter, worth) in
        "אבגדהוזחטיכלמנסעפצקרשת".chars().zip(values).collect::<Vec<_>>().into_iter().rev()
    {
        // 15 and 16 are 9 + 6 and 9 + 7.
        while value >= worth && !(worth == 10 && matches!(value, 15 | 16)) {
            text.push(letter);
            value -= worth;
        }
    }
    match text.char_indices().next_back() {
        Some((last @ 1.., _)) => text.insert(last, '״'),
        _ => text.push('׳'),
    }
    text
}

fn chinese_day(day: usize) -> String {
    let digit = |index: usize| "十一二三四五六七八九".chars().nth(index).unwrap_or_default();
    let tens = match day {
        ..=10 => '初',
        11..=19 => '十',
        21..=29 => '廿',
        _ => digit(day / 10),
    };
    [tens, digit(day % 10)].iter().collect()
}
