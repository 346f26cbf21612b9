//! Calendars: the year, month and day of a date in each, and where their patterns and names are.

use icu_calendar::types::{LeapStatus, RataDie, YearInfo};
use icu_calendar::{AnyCalendar, AnyCalendarKind as Kind, Date};

use super::moon;
use super::zone::{DAY_MS, LocalTime};
use crate::data::{Data, Rows, columns};
use crate::error::{Result, refuse};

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

/// A place in [`CALENDARS`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Calendar(usize);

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
    pub(super) const GREGORIAN: Self = Self(0);

    pub(super) fn named(id: &str) -> Option<Self> {
        let id = if id == "islamicc" { "islamic-civil" } else { calendar_id(id) };
        CALENDARS.iter().position(|known| known.0 == id).map(Self)
    }

    pub(super) fn id(self) -> &'static str {
        CALENDARS[self.0].0
    }

    fn path(self) -> String {
        let folder = if self == Self::GREGORIAN { "" } else { "calendar/" };
        [folder, calendar_key(self.id())].concat()
    }

    pub(super) fn row(self, data: Data, key: &[&str]) -> &'static str {
        data.text(&[&[self.path().as_str()], key].concat())
    }

    pub(super) fn rows(self, data: Data, key: &str) -> Rows {
        data.under(&[&self.path(), key])
    }

    /// What joins a time and a date of the given style, from 0 for full to 3 for short.
    pub(super) fn glue(self, data: Data, style: usize) -> &'static str {
        let at_time = |calendar: Self| {
            let glues = calendar.row(data, &["DateTimePatterns%atTime"]);
            glues.split('|').nth(style).filter(|glue| !glue.is_empty())
        };
        let glue = at_time(self).or_else(|| at_time(Self::GREGORIAN));
        glue.unwrap_or_else(|| self.styles(data)[9 + style])
    }

    /// The patterns of the four time styles and the four date styles, and then what joins the two.
    pub(super) fn styles(self, data: Data) -> [&'static str; 13] {
        columns(self.row(data, &["DateTimePatterns"]), '|')
    }

    pub(super) fn day(self, time: &LocalTime) -> Result<Day> {
        let ((id, kind), year) = (CALENDARS[self.0], time.year);
        let plain = |era, year, month: u8, day| Day {
            era,
            year,
            related_year: time.year,
            month,
            month_name: usize::from(month) - 1,
            is_leap_month: false,
            day,
        };
        if kind == Kind::Gregorian {
            // There is no year zero: before 1 AD comes 1 BC.
            let (era, year) = if year > 0 { (1, year) } else { (0, 1 - year) };
            return Ok(plain(era, year, time.clock.month() as u8, time.clock.day() as u8));
        }
        // Further off, ICU and ICU4X count differently.
        let years = match kind {
            Kind::Japanese => 1873..=9999,
            Kind::Buddhist | Kind::Roc => 1583..=9999,
            Kind::Chinese | Kind::Dangi => 1900..=2100,
            Kind::Hebrew => 1583..=2238,
            _ => 1583..=2400,
        };
        if !years.contains(&year) {
            refuse!("the year {year} in the calendar {id}", "use the calendar \"gregory\"");
        }
        let days = (time.epoch_ms + i64::from(time.offset_seconds) * 1000).div_euclid(DAY_MS);
        if kind == Kind::HijriSimulatedMecca {
            let (months, day) = moon::months_and_day(days, time.epoch_ms);
            return Ok(plain(0, months / 12 + 1, (months % 12 + 1) as u8, day));
        }

        let date = Date::from_rata_die(RataDie::new(EPOCH_DAY + days), AnyCalendar::new(kind));
        let (year, month) = (date.year(), date.month());
        let era = match year.era().as_ref().map_or("", |year| year.era.as_str()) {
            "am" if kind != Kind::Hebrew => 1,
            "roc" => 1,
            era => JAPANESE_ERAS.iter().position(|it| *it == era).map_or(0, |index| 232 + index),
        };
        let number = year.era_year_or_related_iso().into();
        let mut day = plain(era, number, month.number(), date.day_of_month().0);
        if let YearInfo::Cyclic(cycle) = year {
            (day.year, day.related_year) = (cycle.year.into(), cycle.related_iso.into());
            day.is_leap_month = month.leap_status() == LeapStatus::Leap;
        }
        if kind == Kind::Hebrew {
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
