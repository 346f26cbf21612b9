//! `Intl.DateTimeFormat`, for the Gregorian calendar.

pub mod local_zone;
mod request;
mod zone;

use fuelcell_realm::intrinsics;

pub(crate) use self::request::Defaults;
use self::request::{Request, WIDTHS};
use self::zone::{LocalTime, Zone};
use crate::call::{Call, to_number};
use crate::error::{Error, Result};
use crate::locale::Locale;
use crate::number::Symbols;
use crate::options::{Options, Resolved};
use crate::parts::{Parts, Token};
use crate::service::{Method, Service};

/// How far from 1970 a JavaScript date can be.
const MAX_EPOCH_MS: f64 = 8.64e15;

/// Each component, in the order of `resolvedOptions()`, with the pattern letters that stand for it.
const COMPONENTS: &[(&str, &[char])] = &[
    ("weekday", &['E', 'c']),
    ("year", &['y']),
    ("month", &['M', 'L']),
    ("day", &['d']),
    ("hour", &['h', 'H']),
    ("minute", &['m']),
    ("second", &['s']),
];

pub(crate) struct DateTimeFormat {
    locale: Locale,
    zone: Zone,
    request: Request,
    pattern: Vec<Token>,
}

impl Service for DateTimeFormat {
    const NAME: &str = "DateTimeFormat";
    const METHODS: &[(&str, Method<Self>)] = &[
        ("formatToParts", |this, call| this.parts(time_argument(call)?)?.to_js(call.ctx(), None)),
        ("formatRange", |_, _| Err(Error::unsupported("formatRange", "format each end"))),
    ];
    const BOUND: Option<(&str, Method<Self>)> =
        Some(("format", |this, call| call.reply(this.format(time_argument(call)?)?)));

    fn new(locale: Locale, options: &Options<'_>) -> Result<Self> {
        Self::with_defaults(locale, options, Defaults::Constructor)
    }

    fn resolve(&self, resolved: &mut Resolved) {
        let request = &self.request;
        resolved.text("locale", self.locale.tag);
        resolved.text("calendar", "gregory");
        resolved.text("numberingSystem", "latn");
        resolved.text("timeZone", &self.zone.id);
        if self.width_of(&['h', 'H']).is_some() {
            resolved.text("hourCycle", request.hour_cycle);
            resolved.flag("hour12", request.is_twelve_hour());
        }
        for &(name, letters) in COMPONENTS {
            if let Some(width) = self.width_of(letters).filter(|_| !request.has_style()) {
                resolved.text(name, width);
            }
        }
        if let Some(digits) = request.fraction_digits {
            resolved.integer("fractionalSecondDigits", digits);
        }
        for (name, value) in [
            ("timeZoneName", request.zone_name),
            ("dateStyle", request.date_style),
            ("timeStyle", request.time_style),
        ] {
            if let Some(value) = value {
                resolved.text(name, value);
            }
        }
    }
}

impl DateTimeFormat {
    /// The format for a call to one of `Date`'s locale methods.
    pub(crate) fn for_method(call: &Call<'_, '_>, defaults: Defaults) -> Result<Self> {
        Self::with_defaults(
            Locale::from_js(call.arg(0))?,
            &Options::from_js(call.arg(1))?,
            defaults,
        )
    }

    fn with_defaults(locale: Locale, options: &Options<'_>, defaults: Defaults) -> Result<Self> {
        options.choice("calendar", &["gregory"])?;
        options.choice("numberingSystem", &["latn"])?;
        let zone = match options.text("timeZone")? {
            Some(name) => Zone::new(&name)?,
            None => local_zone::get(),
        };
        let request = Request::new(locale, options, defaults)?;
        Ok(Self { locale, zone, pattern: request.pattern(locale)?, request })
    }

    fn width_of(&self, letters: &[char]) -> Option<&'static str> {
        self.pattern.iter().find_map(|token| match token {
            Token::Field(field) if field.starts_with(letters) => Some(WIDTHS[field.len() - 1]),
            _ => None,
        })
    }

    /// V8 turns the narrow space before "AM" into a plain one here, but not in `formatToParts`.
    pub(crate) fn format(&self, epoch_ms: f64) -> Result<String> {
        Ok(self.parts(epoch_ms)?.as_str().replace('\u{202f}', " "))
    }

    fn parts(&self, epoch_ms: f64) -> Result<Parts> {
        if !(-MAX_EPOCH_MS..=MAX_EPOCH_MS).contains(&epoch_ms) {
            return Err(Error::Range("Invalid time value".into()));
        }
        let time = self.zone.local_time(epoch_ms as i64);
        let mut parts = Parts::default();
        for &token in &self.pattern {
            match token {
                Token::Literal(text) => parts.push("literal", text),
                Token::Field(field) => self.write_field(field, &time, &mut parts)?,
            }
        }
        Ok(parts)
    }

    fn write_field(&self, field: &str, time: &LocalTime, parts: &mut Parts) -> Result<()> {
        let clock = time.clock;
        let number = |value: i64| format!("{value:0width$}", width = field.len());
        let name = |index: i8| self.locale.columns::<12>(&["names", field])[index as usize];
        // There is no year zero: before 1 AD comes 1 BC.
        let year = if time.year > 0 { time.year } else { 1 - time.year };
        match field {
            "y" => parts.push("year", &number(year)),
            "yy" => parts.push("year", &number(year % 100)),
            "M" | "MM" => parts.push("month", &number(clock.month().into())),
            "d" | "dd" => parts.push("day", &number(clock.day().into())),
            "h" | "hh" | "H" | "HH" => parts.push("hour", &number(self.hour(clock.hour()).into())),
            "m" | "mm" => parts.push("minute", &number(clock.minute().into())),
            "s" | "ss" => {
                parts.push("second", &number(clock.second().into()));
                if let Some(digits) = self.request.fraction_digits {
                    parts.push("literal", Symbols::of(self.locale).decimal);
                    parts.push(
                        "fractionalSecond",
                        &format!("{:03}", clock.millisecond())[..digits as usize],
                    );
                }
            }
            "a" | "aa" => parts.push("dayPeriod", name(clock.hour() / 12)),
            "z" | "zzzz" | "O" | "OOOO" => {
                parts.push("timeZoneName", &self.zone.name(self.locale, field, time)?)
            }
            _ if field.starts_with(['M', 'L']) => parts.push("month", name(clock.month() - 1)),
            _ => parts.push("weekday", name(clock.weekday().to_monday_zero_offset())),
        }
        Ok(())
    }

    fn hour(&self, hour_of_day: i8) -> i8 {
        match self.request.hour_cycle {
            "h11" => hour_of_day % 12,
            "h12" => (hour_of_day + 11) % 12 + 1,
            "h24" if hour_of_day == 0 => 24,
            _ => hour_of_day,
        }
    }
}

/// The date given to `format`, or else the present.
fn time_argument(call: &Call<'_, '_>) -> Result<f64> {
    let date = call.arg(0);
    if date.is_undefined() {
        Ok(intrinsics::call(call.ctx(), "now", ())?)
    } else {
        to_number(&date)
    }
}
