//! `Intl.DateTimeFormat`.

mod calendar;
mod fields;
mod interval;
pub mod local_zone;
mod matcher;
mod moon;
mod pattern;
mod request;
mod zone;
mod zone_name;

use std::rc::Rc;

use fuelcell_realm::intrinsics;

use self::calendar::Calendar;
pub(crate) use self::calendar::{CALENDARS, calendar_id, calendar_key};
use self::fields::Moment;
use self::pattern::{Field, Skeleton, Unit};
use self::request::{COMPONENTS, Layout, Request, WIDTHS, ZONE_LETTERS, ZONE_NAMES};
pub(crate) use self::request::{Defaults, HOUR_CYCLES, usual_hour_cycle};
use self::zone::Zone;
pub(crate) use self::zone::zones_where;
use crate::call::{Call, to_number};
use crate::data::{Data, Memo};
use crate::error::{Error, Result};
use crate::locale::Locale;
use crate::options::{Options, Resolved};
use crate::parts::Parts;
use crate::service::{Method, Service};

/// How far from 1970 a JavaScript date can be.
const MAX_EPOCH_MS: f64 = 8.64e15;

pub(crate) struct DateTimeFormat {
    locale: Locale,
    calendar: Calendar,
    system: &'static str,
    zone: Zone,
    request: Request,
    layout: Rc<Layout>,
}

impl Service for DateTimeFormat {
    const NAME: &str = "DateTimeFormat";
    const METHODS: &[(&str, Method<Self>)] = &[
        ("formatToParts", |this, call| this.parts(time_argument(call)?)?.to_js(call.ctx(), None)),
        ("formatRange", |this, call| {
            let ends = range_ends(call)?;
            let (parts, spans) = this.range(ends)?;
            call.reply(if spans[0].is_empty() { this.format(ends[0])? } else { parts.text() })
        }),
        ("formatRangeToParts", |this, call| {
            let (parts, spans) = this.range(range_ends(call)?)?;
            parts.range_to_js(call.ctx(), &spans)
        }),
    ];
    const BOUND: Option<(&str, Method<Self>)> =
        Some(("format", |this, call| call.reply(this.format(time_argument(call)?)?)));

    fn new(locale: Locale, options: &Options<'_>) -> Result<Self> {
        Self::with_defaults(locale, options, Defaults::Constructor)
    }

    fn resolve(&self, resolved: &mut Resolved) {
        let (request, shown) = (&self.request, Skeleton::of(&self.layout.pattern));
        resolved.text("locale", &self.locale.tag());
        resolved.text("calendar", self.calendar.id);
        resolved.text("numberingSystem", self.system);
        resolved.text("timeZone", &self.zone.id);
        if shown.get(Unit::Hour).is_some() {
            resolved.text("hourCycle", request.hour_cycle);
            resolved.flag("hour12", request.is_twelve_hour());
        }
        if request.has_style() {
            let styles = [("dateStyle", request.date_style), ("timeStyle", request.time_style)];
            return styles.into_iter().for_each(|(name, style)| {
                style.into_iter().for_each(|style| resolved.text(name, style))
            });
        }
        for (name, letter, widths) in COMPONENTS {
            let field = shown
                .get(Field(letter, 1).unit())
                .filter(|field| !matches!(field.0, 'a' | 'r' | 'U'));
            if let Some(Field(_, width)) =
                field.filter(|_| letter != 'G' || request.skeleton.get(Unit::Era).is_some())
            {
                resolved.text(name, WIDTHS[(width - 1).clamp(widths.start, widths.end - 1)]);
            }
        }
        if let Some(Field(_, digits)) = shown.get(Unit::Fraction) {
            resolved.integer("fractionalSecondDigits", digits as i16);
        }
        if let Some(Field(letter, width)) = shown.get(Unit::Zone) {
            resolved.text(
                "timeZoneName",
                ZONE_NAMES[2 * ZONE_LETTERS.find(letter).unwrap_or(0) + width / 4],
            );
        }
    }
}

impl DateTimeFormat {
    /// The format for a call to one of `Date`'s locale methods.
    pub(crate) fn for_method(call: &Call<'_, '_>, defaults: Defaults) -> Result<Self> {
        Self::with_defaults(
            Locale::from_js(call.arg(0), Self::LOCALES)?,
            &Options::from_js(call.arg(1))?,
            defaults,
        )
    }

    fn with_defaults(
        mut locale: Locale,
        options: &Options<'_>,
        defaults: Defaults,
    ) -> Result<Self> {
        thread_local! {
            static USUAL: Memo<Data, &'static str> = const { Memo::new() };
        }
        let chosen = locale.setting("ca", options.keyword("calendar")?.as_deref(), |id| {
            Some(Calendar::named(id)?.id)
        });
        let calendar = chosen.unwrap_or_else(|| {
            Memo::get(&USUAL, locale.data, |data| data.text(&["gregorian/default"]))
        });
        let calendar = Calendar::named(calendar).unwrap_or(Calendar::GREGORIAN);
        let system = locale.numbering_system(options)?;
        let zone = match options.text("timeZone")? {
            Some(name) => Zone::new(name)?,
            None => local_zone::get(),
        };
        let request = Request::new(&mut locale, options, defaults)?;
        Ok(Self {
            layout: request.layout(locale.data, calendar, system),
            locale,
            calendar,
            system,
            zone,
            request,
        })
    }

    /// V8 turns the narrow space before "AM" into a plain one here, but not in `formatToParts`.
    pub(crate) fn format(&self, epoch_ms: f64) -> Result<String> {
        Ok(self.parts(epoch_ms)?.as_str().replace('\u{202f}', " "))
    }

    fn moment(&self, epoch_ms: f64) -> Result<Moment> {
        if !(-MAX_EPOCH_MS..=MAX_EPOCH_MS).contains(&epoch_ms) {
            return Err(Error::Range("Invalid time value".into()));
        }
        let time = self.zone.local_time(epoch_ms as i64);
        Ok(Moment { day: self.calendar.day(&time)?, time })
    }

    fn parts(&self, epoch_ms: f64) -> Result<Parts> {
        let (moment, pattern, mut parts) =
            (self.moment(epoch_ms)?, &self.layout.pattern, Parts::default());
        pattern.iter().try_for_each(|token| self.write(token, pattern, &moment, &mut parts))?;
        Ok(parts)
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

fn range_ends(call: &Call<'_, '_>) -> Result<[f64; 2]> {
    if call.arg(0).is_undefined() || call.arg(1).is_undefined() {
        return Err(Error::Type("a range needs a start and an end".into()));
    }
    Ok([to_number(&call.arg(0))?, to_number(&call.arg(1))?])
}
