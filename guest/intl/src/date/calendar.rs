//! Calendars: the year, month and day of a date in each, and where their patterns and names are.

use icu_calendar::types::{LeapStatus, RataDie, YearInfo};
use icu_calendar::{AnyCalendar, AnyCalendarKind as Kind, Date};

use super::moon;
use super::zone::LocalTime;
use crate::data::{Data, Rows};
use crate::error::{Error, Result};

/// Each calendar's name, and its rules in ICU4X.
pub(crate) const CALENDARS: &[(&str, Kind)] = &[
    ("gregory", Kind::Gregorian),
    ("buddhist", Kind::Buddhist),
    ("chinese", Kind::Chinese),
    ("coptic", Kind::Coptic),
    ("dangi", Kind::Dangi),
    ("ethioaa", Kind::EthiopianAmeteAlem),
    ("ethiopic", Kind::Ethiopian),
    ("hebrew", Kind::Hebrew),
    ("indian", Kind::Indian),
    ("islamic", Kind::HijriSimulatedMecca),
    ("islamic-civil", Kind::HijriTabularTypeIIFriday),
    ("islamic-rgsa", Kind::HijriSimulatedMecca),
    ("islamic-tbla", Kind::HijriTabularTypeIIThursday),
    ("islamic-umalqura", Kind::HijriUmmAlQura),
    ("iso8601", Kind::Gregorian),
    ("japanese", Kind::Japanese),
    ("persian", Kind::Persian),
    ("roc", Kind::Roc),
];
/// The calendars that have another name in CLDR.
const KEYS: [(&str, &str); 2] = [("gregory", "gregorian"), ("ethioaa", "ethiopic-amete-alem")];
const JAPANESE_ERAS: [&str; 5] = ["meiji", "taisho", "showa", "heisei", "reiwa"];
/// 1 January 1970, counted from the start of the year 1.
const EPOCH_DAY: i64 = 719_163;

pub(crate) fn calendar_key(id: &str) -> &str {
    KEYS.iter().find(|names| names.0 == id).map_or(id, |names| names.1)
}

pub(crate) fn calendar_id(key: &str) -> &str {
    KEYS.iter().find(|names| names.1 == key).map_or(key, |names| names.0)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Calendar {
    pub(super) id: &'static str,
    kind: Kind,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Day {
    /// CLDR's number for the era.
    pub(super) era: usize,
    pub(super) year: i64,
    /// The Gregorian year in which a year of a cycle starts.
    pub(super) related_year: i64,
    pub(super) month: u8,
    /// The month's place in CLDR's list of names.
    pub(super) month_name: usize,
    pub(super) is_leap_month: bool,
    pub(super) day: u8,
}

impl Calendar {
    pub(super) const GREGORIAN: Self = Self { id: "gregory", kind: Kind::Gregorian };

    pub(super) fn named(id: &str) -> Option<Self> {
        let id = if id == "islamicc" { "islamic-civil" } else { calendar_id(id) };
        CALENDARS.iter().find(|known| known.0 == id).map(|&(id, kind)| Self { id, kind })
    }

    fn path(self) -> String {
        if self == Self::GREGORIAN {
            "gregorian".into()
        } else {
            format!("calendar/{}", calendar_key(self.id))
        }
    }

    pub(super) fn row(self, data: Data, key: &[&str]) -> &'static str {
        data.text(&[&[self.path().as_str()], key].concat())
    }

    pub(super) fn rows(self, data: Data, key: &str) -> Rows {
        data.under(&[&self.path(), key])
    }

    /// What joins a time and a date of the given style, from 0 for full to 3 for short.
    pub(super) fn glue(self, data: Data, style: usize) -> &'static str {
        let item = |calendar: Self, key, index| {
            calendar.row(data, &[key]).split('|').nth(index).filter(|glue| !glue.is_empty())
        };
        let at_time = |calendar| item(calendar, "DateTimePatterns%atTime", style);
        at_time(self)
            .or_else(|| at_time(Self::GREGORIAN))
            .or_else(|| item(self, "DateTimePatterns", 9 + style))
            .unwrap_or_default()
    }

    pub(super) fn day(self, time: &LocalTime) -> Result<Day> {
        let plain = |era, year, month: u8, day| Day {
            era,
            year,
            related_year: time.year,
            month,
            month_name: usize::from(month) - 1,
            is_leap_month: false,
            day,
        };
        if self.kind == Kind::Gregorian {
            // There is no year zero: before 1 AD comes 1 BC.
            let (era, year) = if time.year > 0 { (1, time.year) } else { (0, 1 - time.year) };
            return Ok(plain(era, year, time.clock.month() as u8, time.clock.day() as u8));
        }
        // Further off, ICU and ICU4X count differently.
        let years = match self.kind {
            Kind::Japanese => 1873..=9999,
            Kind::Chinese | Kind::Dangi => 1900..=2100,
            _ => 1583..=2400,
        };
        if !years.contains(&time.year) {
            let what = format!("the year {} in the calendar {}", time.year, self.id);
            return Err(Error::unsupported(&what, "use the calendar \"gregory\""));
        }
        let days = (time.epoch_ms + i64::from(time.offset_seconds) * 1000).div_euclid(86_400_000);
        if self.kind == Kind::HijriSimulatedMecca {
            let (months, day) = moon::months_and_day(days, time.epoch_ms);
            return Ok(plain(0, months / 12 + 1, (months % 12 + 1) as u8, day));
        }

        let date = Date::from_rata_die(RataDie::new(EPOCH_DAY + days), AnyCalendar::new(self.kind));
        let month = date.month();
        let mut day = plain(
            0,
            date.year().era_year_or_related_iso().into(),
            month.number(),
            date.day_of_month().0,
        );
        match date.year() {
            YearInfo::Cyclic(cycle) => {
                (day.year, day.related_year) = (cycle.year.into(), cycle.related_iso.into());
                day.is_leap_month = month.leap_status() == LeapStatus::Leap;
            }
            year => {
                day.era = match year.era().as_ref().map_or("", |year| year.era.as_str()) {
                    "am" if self.kind != Kind::Hebrew => 1,
                    "roc" => 1,
                    era => JAPANESE_ERAS
                        .iter()
                        .position(|known| *known == era)
                        .map_or(0, |index| 232 + index),
                }
            }
        }
        if self.kind == Kind::Hebrew {
            // The list has Adar I before Adar, and Adar II at its end.
            day.month = month.ordinal;
            day.month_name = match month.leap_status() {
                LeapStatus::Leap => 5,
                LeapStatus::Base => 13,
                _ => day.month_name + usize::from(month.number() > 5),
            };
        }
        Ok(day)
    }
}
