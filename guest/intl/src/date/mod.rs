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
use rquickjs::Object;

use self::calendar::Calendar;
pub(crate) use self::calendar::{CALENDARS, calendar_id, calendar_key};
use self::fields::Moment;
use self::pattern::{Field, Skeleton, Token, Unit};
use self::request::{COMPONENTS, Layout, Request, WIDTHS, ZONE_FIELDS, ZONE_NAMES};
pub(crate) use self::request::{Defaults, HOUR_CYCLES};
use self::zone::Zone;
pub(crate) use self::zone::zones_where;
use crate::call::{Call, put, to_number};
use crate::data::{Data, memo};
use crate::error::{Result, bail, refuse};
use crate::locale::Locale;
use crate::options::Options;
use crate::parts::Parts;
use crate::service::{Method, Service, no_range_parts};

/// How far from 1970 a JavaScript date can be.
const MAX_EPOCH_MS: f64 = 8.64e15;

pub(crate) struct DateTimeFormat {
    locale: Locale,
    calendar: Calendar,
    system: &'static str,
    zone: Rc<Zone>,
    request: Request,
    layout: Rc<Layout>,
}

impl Service for DateTimeFormat {
    const NAME: &str = "DateTimeFormat";
    const METHODS: &[(&str, Method<Self>)] = &[
        ("formatToParts", |this, call| this.parts(time_argument(call)?)?.to_js(call.ctx(), None)),
        ("formatRange", |this, call| call.reply(this.range(call.range_ends(to_number)?)?)),
        ("formatRangeToParts", no_range_parts),
    ];
    const BOUND: Option<(&str, Method<Self>)> =
        Some(("format", |this, call| call.reply(this.format(time_argument(call)?)?)));

    fn new(locale: Locale, options: &Options<'_>) -> Result<Self> {
        Self::with(locale, options, Defaults::Constructor)
    }

    fn resolve(&self, to: &Object<'_>) -> Result<()> {
        let (request, pattern) = (&self.request, &self.layout.pattern);
        put(to, "locale", self.locale.tag())?;
        put(to, "calendar", self.calendar.id())?;
        put(to, "numberingSystem", self.system)?;
        put(to, "timeZone", &self.zone.id)?;
        if Skeleton::of(pattern).get(Unit::Hour).is_some() {
            put(to, "hourCycle", request.hour_cycle)?;
            put(to, "hour12", request::is_twelve_hour(request.hour_cycle))?;
        }
        if request.has_style() {
            put(to, "dateStyle", request.date_style)?;
            return put(to, "timeStyle", request.time_style);
        }
        // V8 searches the pattern's text, and so takes the letters of its words for fields too.
        let spell = |token: &Token| match token {
            Token::Literal(text) => text.clone(),
            Token::Field(Field(letter, width)) => letter.to_string().repeat(*width),
        };
        let text: String = pattern.iter().map(spell).collect();
        for (name, letters, widths) in COMPONENTS {
            let width_of = |&letter: &char| {
                let shortest = if matches!(letter, 'G' | 'E' | 'c') { 3 } else { 1 };
                (shortest..=5).rfind(|&width| text.contains(&letter.to_string().repeat(width)))
            };
            let width = letters.iter().find_map(width_of);
            put(to, name, width.map(|it| WIDTHS[(it - 1).clamp(widths.start, widths.end - 1)]))?;
        }
        let digits = text.matches('S').count().min(3);
        put(to, "fractionalSecondDigits", (digits > 0).then_some(digits))?;
        let zone = ZONE_FIELDS.iter().position(|field| text.contains(field));
        put(to, "timeZoneName", zone.map(|index| ZONE_NAMES[index]))
    }
}

impl DateTimeFormat {
    /// The format for a call to one of `Date`'s locale methods.
    pub(crate) fn for_method(call: &Call<'_, '_>, defaults: Defaults) -> Result<Self> {
        let locale = Locale::from_js(call.arg(0), Self::LOCALES)?;
        Self::with(locale, &Options::from_js(call.arg(1))?, defaults)
    }

    fn with(mut locale: Locale, options: &Options<'_>, defaults: Defaults) -> Result<Self> {
        let (data, option) = (locale.data, options.keyword("calendar")?);
        let chosen = locale.setting("ca", option.as_deref(), |id| Some(Calendar::named(id)?.id()));
        let usual = || memo!(Data, &'static str).get(&data, || data.text(&["gregorian/default"]));
        let calendar = Calendar::named(chosen.unwrap_or_else(usual)).unwrap_or(Calendar::GREGORIAN);
        let system = locale.numbering_system(options)?;
        let zone = options.text("timeZone")?.map_or_else(|| Ok(local_zone::get()), Zone::new)?;
        let request = Request::new(&mut locale, options, defaults)?;
        let layout = request.layout((data, calendar, system));

        // Node garbles these, or reads their patterns in a way of its own.
        let (name, id) = (locale.name, calendar.id());
        if let ("tok", ..) | ("az", "arab", _) | ("cs", _, "dangi") = (data.language(), system, id)
        {
            refuse!(
                "a date in {name} with {system} digits and the calendar {id}",
                "use another locale"
            );
        } else if name == "uz-AF" {
            refuse!("a date in uz-AF", "use uz-Arab");
        }
        let is_name = |it: Field| it.unit() == Unit::Era || it.unit() == Unit::Month && it.1 > 2;
        if id == "iso8601" && pattern::fields(&layout.pattern).any(is_name) {
            refuse!("the name of a month or an era in the calendar iso8601", "use \"gregory\"");
        }
        Ok(Self { locale, calendar, system, zone, request, layout })
    }

    /// V8 turns the narrow space before "AM" into a plain one here, but not in `formatToParts`.
    pub(crate) fn format(&self, epoch_ms: f64) -> Result<String> {
        Ok(self.parts(epoch_ms)?.as_str().replace('\u{202f}', " "))
    }

    fn moment(&self, epoch_ms: f64, numbering: &'static str) -> Result<Moment> {
        if !(-MAX_EPOCH_MS..=MAX_EPOCH_MS).contains(&epoch_ms) {
            bail!(Range, "Invalid time value");
        }
        let time = self.zone.local_time(epoch_ms as i64);
        Ok(Moment { day: self.calendar.day(&time)?, time, numbering })
    }

    fn parts(&self, epoch_ms: f64) -> Result<Parts> {
        self.write(&self.layout.pattern, &self.moment(epoch_ms, self.layout.numbering)?)
    }
}

/// The date given to `format`, or else the present.
fn time_argument(call: &Call<'_, '_>) -> Result<f64> {
    match call.arg(0) {
        date if date.is_undefined() => Ok(intrinsics::call(call.ctx(), "now", ())?),
        date => to_number(date),
    }
}
