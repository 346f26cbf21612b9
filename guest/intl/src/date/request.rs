//! From the options of a date format to its pattern.

use std::rc::Rc;

use icu_locale::LanguageIdentifier;

use super::calendar::Calendar;
use super::matcher::{Hours, Matcher};
use super::pattern::{self, Field, Pattern, Skeleton, Unit};
use crate::data::{Data, Memo};
use crate::error::{Error, Result};
use crate::locale::{Locale, Tag, likely_region};
use crate::number::Numerals;
use crate::options::Options;

/// A field's letter is repeated once for the first of these, up to five times for the last.
pub(super) const WIDTHS: &[&str] = &["numeric", "2-digit", "short", "long", "narrow"];
const STYLES: &[&str] = &["full", "long", "medium", "short"];

/// The values of `hourCycle`, and the pattern letter for each.
pub(crate) const HOUR_CYCLES: &[&str] = &["h11", "h12", "h23", "h24"];
const HOUR_LETTERS: [char; 4] = ['K', 'h', 'H', 'k'];

/// The values of `timeZoneName`. Each pair is the short and the long form of one of the letters.
pub(super) const ZONE_NAMES: &[&str] =
    &["short", "long", "shortOffset", "longOffset", "shortGeneric", "longGeneric"];
pub(super) const ZONE_LETTERS: &str = "zOv";

/// The options that ask for a field, with its letter and the part of [`WIDTHS`] that it takes.
pub(super) const COMPONENTS: [(&str, char, std::ops::Range<usize>); 9] = [
    ("weekday", 'E', 2..5),
    ("era", 'G', 2..5),
    ("year", 'y', 0..2),
    ("month", 'M', 0..5),
    ("day", 'd', 0..2),
    ("dayPeriod", 'B', 2..5),
    ("hour", 'h', 0..2),
    ("minute", 'm', 0..2),
    ("second", 's', 0..2),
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
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Request {
    pub(super) skeleton: Skeleton,
    pub(super) date_style: Option<&'static str>,
    pub(super) time_style: Option<&'static str>,
    pub(super) hour_cycle: &'static str,
    /// V8 counts from 0 to 11, or from 1 to 24, only if the options name the hour or a style.
    names_hour: bool,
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

pub(crate) fn usual_hour_cycle(id: &LanguageIdentifier) -> &'static str {
    let region = likely_region(id);
    let row = |place: &str| Data::ROOT.get(&["gregorian/hour", place]);
    if row(&format!("{}_{region}", id.language)).or_else(|| row(&region)) == Some("h") {
        "h12"
    } else {
        "h23"
    }
}

fn hour_letter(cycle: &str) -> char {
    HOUR_LETTERS[HOUR_CYCLES.iter().position(|known| *known == cycle).unwrap_or(0)]
}

/// The `hour_cycle` and the `style_clock` of a [`Request`].
fn hour_cycles(
    locale: &mut Locale,
    options: &Options<'_>,
) -> Result<(&'static str, Option<&'static str>)> {
    thread_local! {
        static USUAL: Memo<&'static str, &'static str> = const { Memo::new() };
    }
    let usual = Memo::get(&USUAL, locale.name, |name| {
        usual_hour_cycle(&name.parse().unwrap_or(Tag::UNKNOWN).id)
    });
    let known = |cycle: &str| HOUR_CYCLES.iter().copied().find(|known| *known == cycle);
    let in_tag = locale.clone().setting("hc", None, known);
    let chosen = match (options.flag("hour12")?, options.choice("hourCycle", HOUR_CYCLES)?) {
        (Some(true), _) if locale.name.ends_with("-JP") => "h11",
        (Some(true), _) => "h12",
        (Some(false), _) => "h23",
        (None, option) => locale.setting("hc", option, known).unwrap_or(usual),
    };
    Ok((chosen, in_tag.or(locale.is_implied.then_some(usual))))
}

impl Request {
    pub(super) fn new(
        locale: &mut Locale,
        options: &Options<'_>,
        defaults: Defaults,
    ) -> Result<Self> {
        let (hour_cycle, style_clock) = hour_cycles(locale, options)?;
        let mut skeleton = Skeleton::default();
        for (name, letter, widths) in COMPONENTS {
            let Some(chosen) = options.choice(name, &WIDTHS[widths])? else { continue };
            let width = WIDTHS.iter().take_while(|width| **width != chosen).count() + 1;
            skeleton = skeleton.with(match (letter, width) {
                ('h', _) => Field(hour_letter(hour_cycle), width),
                ('B', 3) => Field(letter, 1),
                _ => Field(letter, width),
            });
        }
        if let Some(digits) = options.integer("fractionalSecondDigits", 1..=3)? {
            skeleton = skeleton.with(Field('S', digits as usize));
        }
        if let Some(chosen) = options.choice("timeZoneName", ZONE_NAMES)? {
            let index = ZONE_NAMES.iter().take_while(|name| **name != chosen).count();
            skeleton =
                skeleton.with(Field(ZONE_LETTERS.as_bytes()[index / 2].into(), [1, 4][index % 2]));
        }
        let mut request = Self {
            skeleton,
            date_style: options.choice("dateStyle", STYLES)?,
            time_style: options.choice("timeStyle", STYLES)?,
            hour_cycle,
            style_clock,
            names_hour: skeleton.get(Unit::Hour).is_some(),
        };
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

    pub(super) fn is_twelve_hour(&self) -> bool {
        matches!(self.hour_cycle, "h11" | "h12")
    }

    fn check_styles(&self, defaults: Defaults) -> Result<()> {
        let problem = match defaults {
            _ if !self.skeleton.is_empty() => {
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

    /// Refuses the sets of fields from which ICU drops one.
    fn check_fields(&self) -> Result<()> {
        let has = |unit| self.skeleton.get(unit).is_some();
        let lone_era = has(Unit::Era)
            && !has(Unit::Year)
            && [Unit::Month, Unit::Weekday, Unit::Day].into_iter().any(has);
        let lone_period = has(Unit::Period)
            && !has(Unit::Hour)
            && self.skeleton.fields().any(|field| field.unit() > Unit::Hour);
        let has_gap =
            has(Unit::Hour) && !has(Unit::Minute) && (has(Unit::Second) || has(Unit::Fraction));
        if lone_era || lone_period || has_gap {
            let help = "ask for neighbouring fields, such as era and year, or minute and second";
            return Err(Error::unsupported("this combination of date and time fields", help));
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
        let time = if self.is_twelve_hour() { "hms" } else { "Hms" };
        let added = [(add_date, "yMd"), (add_time, time)].into_iter().filter(|added| added.0);
        self.skeleton = added
            .flat_map(|added| added.1.chars())
            .fold(self.skeleton, |skeleton, letter| skeleton.with(Field(letter, 1)));
    }

    pub(super) fn layout(self, data: Data, calendar: Calendar, system: &'static str) -> Rc<Layout> {
        thread_local! {
            static LAYOUTS: Memo<(Request, Data, Calendar, &'static str), Rc<Layout>> = const { Memo::new() };
        }
        Memo::get(&LAYOUTS, (self, data, calendar, system), |_| {
            let hour = hour_letter(self.hour_cycle);
            let matched = |skeleton, sets_hour: bool| {
                let pattern =
                    Matcher::shared(data, calendar, system, true).pattern(skeleton, Hours::AsAsked);
                pattern::map_fields(pattern, |field| {
                    if sets_hour && field.unit() == Unit::Hour {
                        Field(hour, field.1)
                    } else {
                        field
                    }
                })
            };
            let (pattern, numbering) = match self.styled(data, calendar, system) {
                None => (matched(self.skeleton, self.names_hour), ""),
                Some((pattern, numbering)) => {
                    match (Skeleton::of(&pattern), Skeleton::of(&pattern).get(Unit::Hour)) {
                        // The style's fields are laid out anew for another clock.
                        (fields, Some(own)) if own.0 != hour => (
                            matched(
                                fields.only(|unit| unit != Unit::Period).with(Field(hour, own.1)),
                                true,
                            ),
                            "",
                        ),
                        _ => (pattern, numbering),
                    }
                }
            };
            Rc::new(Layout { pattern, numerals: Numerals::of(system), numbering })
        })
    }

    /// The pattern for the styles, and its way to write numbers.
    fn styled(
        &self,
        data: Data,
        calendar: Calendar,
        system: &'static str,
    ) -> Option<(Pattern, &'static str)> {
        let [date, time] = [self.date_style, self.time_style]
            .map(|style| STYLES.iter().position(|known| Some(*known) == style));
        let item = |index: usize| {
            let item =
                calendar.row(data, &["DateTimePatterns"]).split('|').nth(index).unwrap_or_default();
            let (pattern, numbering) = item.split_once('^').unwrap_or((item, ""));
            (pattern::parse(pattern), numbering)
        };
        let time = time.map(|style| match self.style_clock {
            Some(cycle) => {
                let fields = Skeleton::parse(["mmsszzzz", "mmssz", "mmss", "mm"][style])
                    .with(Field(hour_letter(cycle), 1));
                Matcher::shared(data, calendar, system, false).pattern(fields, Hours::AsListed)
            }
            None => item(style).0,
        });
        let Some(date) = date else { return Some((time?, "")) };
        let (pattern, numbering) = item(4 + date);
        let with_time =
            time.map(|time| pattern::join(calendar.glue(data, date), &[&time, &pattern]));
        Some((with_time.unwrap_or(pattern), numbering))
    }
}
