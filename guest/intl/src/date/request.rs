//! From the options of a date format to its pattern.

use std::rc::Rc;

use super::matcher::{Matcher, Source};
use super::pattern::{self, Field, Pattern, Skeleton, Unit, on_clock};
use crate::data::{columns, memo};
use crate::error::{Result, bail, refuse};
use crate::locale::{Locale, usual_hour_cycle};
use crate::number::Numerals;
use crate::options::{Options, among, place};

/// A field's letter is repeated once for the first of these, up to five times for the last.
pub(super) const WIDTHS: &[&str] = &["numeric", "2-digit", "short", "long", "narrow"];
const STYLES: &[&str] = &["full", "long", "medium", "short"];

/// The values of `hourCycle`, and the pattern letter for each.
pub(crate) const HOUR_CYCLES: &[&str] = &["h11", "h12", "h23", "h24"];
const HOUR_LETTERS: [char; 4] = ['K', 'h', 'H', 'k'];

/// The values of `timeZoneName`, and the field for each.
pub(super) const ZONE_NAMES: &[&str] =
    &["long", "short", "longOffset", "shortOffset", "longGeneric", "shortGeneric"];
pub(super) const ZONE_FIELDS: [&str; 6] = ["zzzz", "z", "OOOO", "O", "vvvv", "v"];

/// The options that ask for a field, with its letters and the part of [`WIDTHS`] that it takes.
pub(super) const COMPONENTS: [(&str, &[char], std::ops::Range<usize>); 9] = [
    ("weekday", &['E', 'c'], 2..5),
    ("era", &['G'], 2..5),
    ("year", &['y'], 0..2),
    ("month", &['M', 'L'], 0..5),
    ("day", &['d'], 0..2),
    ("dayPeriod", &['B', 'b'], 2..5),
    ("hour", &['H', 'h', 'k', 'K'], 0..2),
    ("minute", &['m'], 0..2),
    ("second", &['s'], 0..2),
];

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
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Request {
    pub(super) skeleton: Skeleton,
    pub(super) date_style: Option<&'static str>,
    pub(super) time_style: Option<&'static str>,
    pub(super) hour_cycle: &'static str,
    /// The clock that the pattern's hour is put on. Where the options name no hour, V8 counts from 0
    /// to 11, or from 1 to 24, only if the tag says so.
    field_clock: Option<&'static str>,
    /// For a tag with `-u-hc-`, or with no data of its own, ICU lays out a time style from its
    /// fields, on this clock.
    style_clock: Option<&'static str>,
}

pub(super) struct Layout {
    pub(super) pattern: Pattern,
    pub(super) numerals: Numerals,
    /// The way to write numbers that a style's pattern comes with, if any.
    pub(super) numbering: &'static str,
}

pub(super) fn is_twelve_hour(cycle: &str) -> bool {
    matches!(cycle, "h11" | "h12")
}

fn hour_letter(cycle: &str) -> char {
    HOUR_LETTERS[place(HOUR_CYCLES, cycle)]
}

impl Request {
    pub(super) fn new(
        locale: &mut Locale,
        options: &Options<'_>,
        defaults: Defaults,
    ) -> Result<Self> {
        let Locale { name, region, .. } = *locale;
        let usual = || usual_hour_cycle(name.split('-').next().unwrap_or(name), region);
        let usual = memo!(&'static str, &'static str).get(&name, usual);
        let known = |cycle: &str| among(HOUR_CYCLES, cycle);
        let in_tag = locale.clone().setting("hc", None, known);
        let option = match (options.flag("hour12")?, options.choice("hourCycle", HOUR_CYCLES)?) {
            (Some(twelve), _) if in_tag.is_some_and(|it| is_twelve_hour(it) == twelve) => in_tag,
            (Some(true), _) if name.ends_with("-JP") => Some("h11"),
            (Some(true), _) => Some("h12"),
            (Some(false), _) => Some("h23"),
            (None, option) => option,
        };
        let hour_cycle = option.or(in_tag).unwrap_or(usual);

        let mut skeleton = Skeleton::default();
        for (name, letters, widths) in COMPONENTS {
            let Some(chosen) = options.choice(name, &WIDTHS[widths])? else { continue };
            skeleton = skeleton.with(match (name, place(WIDTHS, chosen) + 1) {
                ("hour", width) => Field(hour_letter(hour_cycle), width),
                ("dayPeriod", 3) => Field('B', 1),
                (_, width) => Field(letters[0], width),
            });
        }
        if let Some(digits) = options.integer("fractionalSecondDigits", 1..=3)? {
            skeleton = skeleton.with(Field('S', digits as usize));
        }
        if let Some(chosen) = options.choice("timeZoneName", ZONE_NAMES)? {
            let field = ZONE_FIELDS[place(ZONE_NAMES, chosen)];
            skeleton = skeleton.with(Field(field.as_bytes()[0].into(), field.len()));
        }
        let names_hour = skeleton.get(Unit::Hour).is_some();
        let is_alike = |cycle: &&str| is_twelve_hour(cycle) == is_twelve_hour(hour_cycle);
        let mut request = Self {
            skeleton,
            date_style: options.choice("dateStyle", STYLES)?,
            time_style: options.choice("timeStyle", STYLES)?,
            hour_cycle,
            style_clock: in_tag.or(locale.is_implied.then_some(usual)),
            field_clock: names_hour.then_some(hour_cycle).or(in_tag.filter(is_alike)),
        };
        // V8 reports the tag's clock beside an option only if an hour is shown on it.
        if option.is_none() || names_hour || request.time_style.is_some() {
            locale.setting("hc", option, known);
        }
        if request.has_style() {
            request.check_styles(defaults)?;
        } else {
            request.add_defaults(defaults);
            request.check_fields()?;
        }
        Ok(request)
    }

    pub(super) fn has_style(&self) -> bool {
        self.date_style.or(self.time_style).is_some()
    }

    fn check_styles(&self, defaults: Defaults) -> Result<()> {
        if !self.skeleton.is_empty() {
            let fields = "options such as month, hour or timeZoneName";
            bail!(Type, "dateStyle and timeStyle cannot be mixed with {fields}");
        } else if defaults == Defaults::Date && self.time_style.is_some() {
            bail!(Type, "toLocaleDateString takes no timeStyle; use toLocaleString");
        } else if defaults == Defaults::Time && self.date_style.is_some() {
            bail!(Type, "toLocaleTimeString takes no dateStyle; use toLocaleString");
        }
        Ok(())
    }

    /// Refuses the sets of fields from which ICU drops one.
    fn check_fields(&self) -> Result<()> {
        use Unit::*;
        let has = |unit| self.skeleton.get(unit).is_some();
        let any = |units: &[Unit]| units.iter().copied().any(has);
        let lone_era = has(Era) && !has(Year) && any(&[Month, Weekday, Day]);
        let lone_period = has(Period) && !has(Hour) && any(&[Minute, Second, Fraction, Zone]);
        if lone_era || lone_period || has(Hour) && !has(Minute) && any(&[Second, Fraction]) {
            let help = "ask for neighbouring fields, such as era and year, or minute and second";
            refuse!("this combination of date and time fields", help);
        }
        Ok(())
    }

    fn add_defaults(&mut self, defaults: Defaults) {
        let asked = self.skeleton.only(|unit| !matches!(unit, Unit::Era | Unit::Zone));
        let [no_date, no_time] = asked.date_and_time().map(Skeleton::is_empty);
        let (add_date, add_time) = match defaults {
            Defaults::Constructor => (no_date && no_time, false),
            Defaults::DateAndTime => (no_date && no_time, no_date && no_time),
            Defaults::Date => (no_date, false),
            Defaults::Time => (false, no_time),
        };
        let time = if is_twelve_hour(self.hour_cycle) { "hms" } else { "Hms" };
        let added = [if add_date { "yMd" } else { "" }, if add_time { time } else { "" }];
        let added = added.into_iter().flat_map(str::chars).map(|letter| Field(letter, 1));
        self.skeleton = added.fold(self.skeleton, Skeleton::with);
    }

    pub(super) fn layout(self, source: Source) -> Rc<Layout> {
        memo!((Request, Source), Rc<Layout>).get(&(self, source), || {
            let (pattern, numbering) = self.pattern(source);
            Rc::new(Layout { pattern, numerals: Numerals::of(source.2), numbering })
        })
    }

    /// Gives the pattern, and its way to write numbers.
    fn pattern(&self, source: Source) -> (Pattern, &'static str) {
        let hour = hour_letter(self.hour_cycle);
        let matched = |skeleton| Matcher::shared(source, true).as_asked(skeleton);
        let Some((pattern, numbering)) = self.styled(source) else {
            return (on_clock(matched(self.skeleton), self.field_clock.map(hour_letter)), "");
        };
        let fields = Skeleton::of(&pattern).only(|unit| unit != Unit::Period);
        let Some(own) = fields.get(Unit::Hour).filter(|own| own.0 != hour) else {
            return (pattern, numbering);
        };
        // The style's fields are laid out anew for another clock.
        (on_clock(matched(fields.with(Field(hour, own.1))), Some(hour)), "")
    }

    fn styled(&self, source @ (data, calendar, _): Source) -> Option<(Pattern, &'static str)> {
        let [date, time] = [self.date_style, self.time_style].map(|it| Some(place(STYLES, it?)));
        let item = |index: usize| {
            let [pattern, numbering] = columns(calendar.styles(data)[index], '^');
            (pattern::parse(pattern), numbering)
        };
        let time = time.map(|style| match self.style_clock {
            Some(cycle) => {
                let fields = Skeleton::parse(["mmsszzzz", "mmssz", "mmss", "mm"][style]);
                let fields = fields.with(Field(hour_letter(cycle), 1));
                Matcher::shared(source, false).as_listed(fields)
            }
            None => item(style).0,
        });
        let Some(date) = date else { return Some((time?, "")) };
        let (pattern, numbering) = item(4 + date);
        let both = time.map(|time| pattern::join(calendar.glue(data, date), &[&time, &pattern]));
        Some((both.unwrap_or(pattern), numbering))
    }
}
