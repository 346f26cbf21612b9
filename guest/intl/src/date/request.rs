//! From the options of a date format to its pattern.

use crate::error::{Error, Result};
use crate::locale::Locale;
use crate::options::Options;
use crate::parts::{Token, tokens};

/// A field's letter is repeated once for the first of these, up to five times for the last.
pub(super) const WIDTHS: &[&str] = &["numeric", "2-digit", "short", "long", "narrow"];
const STYLES: &[&str] = &["full", "long", "medium", "short"];

/// The values of `timeZoneName`, and the pattern field for each.
const ZONE_NAMES: [&str; 4] = ["short", "long", "shortOffset", "longOffset"];
const ZONE_FIELDS: [&str; 4] = ["z", "zzzz", "O", "OOOO"];

/// Which fields are added when the options ask for none.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Defaults {
    /// `Intl.DateTimeFormat`: the date, if there is no field at all.
    Constructor,
    /// `toLocaleString`: both, if there is no field at all.
    DateAndTime,
    /// `toLocaleDateString`: the date, if there is no date field.
    Date,
    /// `toLocaleTimeString`: the time, if there is no time field.
    Time,
}

/// What the options ask to see.
pub(super) struct Request {
    /// The letter counts of weekday, year, month and day; zero for a field that is not shown.
    date: [usize; 4],
    /// Likewise of hour, minute and second.
    time: [usize; 3],
    pub(super) fraction_digits: Option<i16>,
    pub(super) zone_name: Option<&'static str>,
    pub(super) date_style: Option<&'static str>,
    pub(super) time_style: Option<&'static str>,
    pub(super) hour_cycle: &'static str,
}

impl Request {
    pub(super) fn new(locale: Locale, options: &Options<'_>, defaults: Defaults) -> Result<Self> {
        options.refuse("era")?;
        options.refuse("dayPeriod")?;
        let count = |name, widths| -> Result<usize> {
            let width = options.choice(name, widths)?;
            Ok(WIDTHS.iter().position(|known| Some(*known) == width).map_or(0, |index| index + 1))
        };
        let (numbers, names) = WIDTHS.split_at(2);
        let [usual_cycle] = locale.columns(&["hour-cycle"]);
        let hour_cycle = options.choice("hourCycle", &["h11", "h12", "h23", "h24"])?;
        let mut request = Self {
            date: [
                count("weekday", names)?,
                count("year", numbers)?,
                count("month", WIDTHS)?,
                count("day", numbers)?,
            ],
            time: [count("hour", numbers)?, count("minute", numbers)?, count("second", numbers)?],
            fraction_digits: options.integer("fractionalSecondDigits", 1..=3)?,
            zone_name: options.choice("timeZoneName", &ZONE_NAMES)?,
            date_style: options.choice("dateStyle", STYLES)?,
            time_style: options.choice("timeStyle", STYLES)?,
            hour_cycle: match options.flag("hour12")? {
                Some(true) => "h12",
                Some(false) => "h23",
                None => hour_cycle.unwrap_or(usual_cycle),
            },
        };
        if request.has_style() {
            request.check_styles(defaults)?;
        } else {
            request.add_defaults(defaults);
        }
        if request.time[0] > 0 || request.time_style.is_some() {
            request.check_hour_cycle(locale)?;
        }
        Ok(request)
    }

    pub(super) fn has_style(&self) -> bool {
        self.date_style.or(self.time_style).is_some()
    }

    pub(super) fn is_twelve_hour(&self) -> bool {
        matches!(self.hour_cycle, "h11" | "h12")
    }

    fn has_date(&self) -> bool {
        self.date != [0; 4]
    }

    fn has_time(&self) -> bool {
        self.time != [0; 3] || self.fraction_digits.is_some()
    }

    fn check_styles(&self, defaults: Defaults) -> Result<()> {
        let problem = match defaults {
            _ if self.has_date() || self.has_time() || self.zone_name.is_some() => {
                "dateStyle and timeStyle cannot be mixed with options such as month, hour or timeZoneName"
            }
            Defaults::Date if self.time_style.is_some() => {
                "toLocaleDateString takes no timeStyle; use toLocaleString"
            }
            Defaults::Time if self.date_style.is_some() => {
                "toLocaleTimeString takes no dateStyle; use toLocaleString"
            }
            _ => return Ok(()),
        };
        Err(Error::Type(problem.into()))
    }

    /// Refuses the clocks for which V8 departs from the locale's patterns.
    fn check_hour_cycle(&self, locale: Locale) -> Result<Locale> {
        match self.hour_cycle {
            "h23" => Ok(locale),
            "h12" => locale.require("a 12-hour clock", |locale| locale.language() != "ja"),
            _ => locale.require("hourCycle \"h11\" or \"h24\"", |locale| {
                matches!(locale.tag, "en" | "en-US")
            }),
        }
    }

    fn add_defaults(&mut self, defaults: Defaults) {
        let empty = !self.has_date() && !self.has_time();
        let (add_date, add_time) = match defaults {
            Defaults::Constructor => (empty, false),
            Defaults::DateAndTime => (empty, empty),
            Defaults::Date => (!self.has_date(), false),
            Defaults::Time => (false, !self.has_time()),
        };
        if add_date {
            self.date = [0, 1, 1, 1];
        }
        if add_time {
            self.time = [1, 1, 1];
            // V8 counts from 0 to 11, or from 1 to 24, only if the options name the hour.
            self.hour_cycle = if self.is_twelve_hour() { "h12" } else { "h23" };
        }
    }

    pub(super) fn pattern(&self, locale: Locale) -> Result<Vec<Token>> {
        let hour = if self.is_twelve_hour() { "h" } else { "H" };
        let pattern = if self.has_style() {
            let [date, time] = [self.date_style, self.time_style].map(Option::unwrap_or_default);
            locale
                .get(&["date-style", date, time, if time.is_empty() { "" } else { hour }])
                .map(|row| tokens(row).collect())
        } else {
            self.pattern_of_fields(locale, hour)
        };
        pattern.ok_or_else(|| {
            let help = "ask for neighbouring fields, such as month and day, or minute and second";
            Error::unsupported("this combination of date and time fields", help)
        })
    }

    fn pattern_of_fields(&self, locale: Locale, hour: &str) -> Option<Vec<Token>> {
        if self.fraction_digits.is_some() && self.time[1..].contains(&0) {
            return None;
        }
        let date = skeleton(&["E", "y", "M", "d"], &self.date);
        let zone = ZONE_NAMES.iter().position(|name| Some(*name) == self.zone_name);
        let time =
            skeleton(&[hour, "m", "s"], &self.time) + zone.map_or("", |index| ZONE_FIELDS[index]);
        let find = |skeleton: &str| locale.get(&["date", skeleton]);
        // No pattern has both a date and a fraction of a second.
        let glued = !date.is_empty() && self.fraction_digits.is_some();
        if let Some(whole) = find(&[date.as_str(), &time].concat()).filter(|_| !glued) {
            return Some(tokens(whole).collect());
        }

        // UTS #35 picks the words between date and time by how fully the date is written.
        let [full, long, medium, short] = locale.columns(&["date-time"]);
        let glue = match self.date {
            [0, _, 4, _] => long,
            [_, _, 4, _] => full,
            [_, _, 3, _] => medium,
            _ => short,
        };
        let mut pattern = Vec::new();
        for token in tokens(glue) {
            match token {
                Token::Field(half) => {
                    pattern.extend(tokens(find(if half == "date" { &date } else { &time })?))
                }
                literal => pattern.push(literal),
            }
        }
        Some(pattern)
    }
}

fn skeleton(letters: &[&str], counts: &[usize]) -> String {
    letters.iter().zip(counts).map(|(letter, &count)| letter.repeat(count)).collect()
}
