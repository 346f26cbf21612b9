//! The text of each field of a date.

use super::DateTimeFormat;
use super::calendar::{Calendar, Day};
use super::pattern::{Field, Skeleton, Token, Unit};
use super::zone::LocalTime;
use super::zone_name::offset_name;
use crate::data::{Data, find, memo};
use crate::error::{Result, refuse};
use crate::locale::Week;
use crate::number::Numerals;
use crate::parts::{Parts, fill};

pub(super) struct Moment {
    pub(super) time: LocalTime,
    pub(super) day: Day,
    /// The way to write numbers that a style's pattern comes with, such as `d=hanidays`.
    pub(super) numbering: &'static str,
}

impl DateTimeFormat {
    pub(super) fn write(&self, pattern: &[Token], at: &Moment) -> Result<Parts> {
        let mut parts = Parts::default();
        for token in pattern {
            match *token {
                Token::Literal(ref text) => parts.push("literal", text),
                Token::Field(field) => parts.push(field.part(), &self.text(field, pattern, at)?),
            }
        }
        Ok(parts)
    }

    fn text(&self, field: Field, pattern: &[Token], moment: &Moment) -> Result<String> {
        let (Field(letter, width), Moment { time, day, numbering }) = (field, moment);
        let (data, clock, hour) = (self.locale.data, time.clock, time.clock.hour());
        let number = |value: i64| self.number(field, value, numbering);
        let name = |index| self.names(field).split('|').nth(index).unwrap_or_default().into();
        let year = |year: i64| number(if width == 2 { year % 100 } else { year });
        let leap = |[kind, form]: [&str; 2]| {
            self.calendar.row(data, &["monthPatterns", kind, form, "leap"])
        };
        let month =
            |text: String, form| if day.is_leap_month { fill(leap(form), &[&text]) } else { text };
        Ok(match letter {
            'G' => self.calendar.row(data, &["eras", length(field), &day.era.to_string()]).into(),
            'r' => self.layout.numerals.write(day.related_year.to_string()),
            'U' => name(day.year as usize - 1),
            'Y' => year(self.week_year(time)?),
            'y' if self.counts_era_years(pattern) && day.year == 1 => "元".into(),
            'y' if self.counts_era_years(pattern) => day.year.to_string(),
            'y' | 'u' => year(day.year),
            'M' | 'L' if width < 3 => month(number(day.month.into()), ["numeric", "all"]),
            'M' | 'L' => month(name(day.month_name), [context(field), length(field)]),
            'E' | 'c' | 'e' => name(clock.weekday().to_sunday_zero_offset() as usize),
            'd' => number(day.day.into()),
            'B' if let Some(period) = self.day_period(field, pattern, time) => period.into(),
            'a' | 'b' | 'B' => name(hour as usize / 12),
            'h' => number(((hour + 11) % 12 + 1).into()),
            'H' => number(hour.into()),
            'k' => number(((hour + 23) % 24 + 1).into()),
            'K' => number((hour % 12).into()),
            'm' => number(clock.minute().into()),
            's' => number(clock.second().into()),
            'S' => number(i64::from(clock.millisecond()) / 10_i64.pow(3 - width as u32)),
            _ => self.zone.name(&self.locale, field, time.epoch_ms)?.unwrap_or_else(|| {
                offset_name(data, self.layout.numerals, width == 4, time.offset_seconds)
            }),
        })
    }

    /// Japanese writes the years of an era in its own way, with a word for the first.
    fn counts_era_years(&self, pattern: &[Token]) -> bool {
        let counts_years = |token: &Token| matches!(token, Token::Literal(it) if it.contains('年'));
        (self.calendar.id(), self.locale.data.language()) == ("japanese", "ja")
            && pattern.iter().any(counts_years)
    }

    /// The year that the week belongs to, which a few patterns have by mistake.
    fn week_year(&self, time: &LocalTime) -> Result<i64> {
        let (locale, clock) = (self.locale.name, time.clock);
        if self.calendar != Calendar::GREGORIAN || time.year < 2 {
            refuse!("the year of this date in this format of {locale}", "ask for other fields");
        }
        let Week { first_day, fewest_days, .. } = Week::of(self.locale.region);
        let days_gone =
            (i16::from(clock.weekday().to_monday_one_offset()) - first_day).rem_euclid(7);
        let deciding_day = clock.day_of_year() - days_gone + 7 - fewest_days;
        Ok(time.year - i64::from(deciding_day < 1) + i64::from(deciding_day > clock.days_in_year()))
    }

    fn number(&self, field: Field, value: i64, numbering: &str) -> String {
        const ROMAN: [&str; 13] =
            ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", "xiii"];
        let digits = format!("{value:0width$}", width = field.1);
        match (field.unit(), numbering) {
            (unit, "hebr") if unit <= Unit::Day => hebrew(value % 1000),
            (unit, "hanidec") if unit <= Unit::Day => Numerals::of("hanidec").write(digits),
            (Unit::Day, "d=hanidays") => chinese_day(value as usize),
            (Unit::Month, "M=romanlow") => ROMAN[value as usize - 1].into(),
            _ => self.layout.numerals.write(digits),
        }
    }

    /// The names that a field draws on, with `|` between.
    fn names(&self, field: Field) -> &'static str {
        let (data, calendar) = (self.locale.data, self.calendar);
        let look_up = || match (field.unit(), field.1) {
            (Unit::Year, _) => calendar.row(data, &["cyclicNameSets/years/format/abbreviated"]),
            (Unit::Month, _) => calendar.row(data, &["monthNames", context(field), length(field)]),
            (Unit::Weekday, _) => calendar.row(data, &["dayNames", context(field), length(field)]),
            (_, 5) => data.text(&["gregorian/AmPmMarkersNarrow"]),
            (_, 4) => data.text(&["gregorian/AmPmMarkers"]),
            _ => data.text(&["gregorian/AmPmMarkersAbbr"]),
        };
        memo!((Field, Data, Calendar), &'static str).get(&(field, data, calendar), look_up)
    }

    /// The words for the time of day, such as "in the evening".
    fn day_period(&self, field: Field, shown: &[Token], time: &LocalTime) -> Option<&'static str> {
        let (data, clock) = (self.locale.data, time.clock);
        let rules = self.locale.rules("dayPeriods", "locales");
        let name = |period: &str| {
            let name = |length| data.get(&["gregorian/dayPeriod/format", length, period]);
            name(length(field)).or_else(|| name("abbreviated"))
        };
        let is_zero = |unit, value| value == 0 || Skeleton::of(shown).get(unit).is_none();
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
    let worths = [400, 300, 200].into_iter().chain((1..=10).rev().map(|tens| 10 * tens));
    let mut text = String::new();
    for (letter, worth) in "אבגדהוזחטיכלמנסעפצקרשת".chars().rev().zip(worths.chain((1..10).rev()))
    {
        // 15 and 16 are 9 + 6 and 9 + 7.
        while value >= worth && !(worth == 10 && matches!(value, 15 | 16)) {
            text.push(letter);
            value -= worth;
        }
    }
    // CLDR reorders three numbers that would spell ill words, and gives 80 its final form.
    let mut text = text.replace("שמד", "שדמ").replace("רצח", "רחצ");
    if text.len() > 'פ'.len_utf8() && text.ends_with('פ') {
        text = text.replace('פ', "ף");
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
