//! What a time zone is called. Most zones take their names from a metazone, such as
//! `Europe_Central`, that they belong to for a period.

use jiff::Timestamp;

use super::pattern::Field;
use super::zone::{DAY_MS, Zone};
use crate::data::{Data, columns};
use crate::error::{Result, refuse};
use crate::locale::Locale;
use crate::number::Numerals;
use crate::parts::fill;

impl Zone {
    /// The text for a pattern's `z` (name) or `v` (name for all the year), which is long if written
    /// four times. Without one, the zone goes by its offset.
    pub(super) fn name(&self, locale: &Locale, field: Field, now: i64) -> Result<Option<String>> {
        let length = if field.1 == 4 { 'l' } else { 's' };
        let season = || if self.is_summer(now) { 'd' } else { 's' };
        Ok(match field.0 {
            'z' => self.row(locale.data, self.metazone(now), [length, season()]).map(String::from),
            'v' => self.generic_name(locale, length, now)?,
            _ => None,
        })
    }

    /// The name that ends a date's `toString`. As in Node, it is one of the zone's present names.
    pub(super) fn name_in_date_text(&self, year: i64, offset: i32) -> String {
        let mut months = (0..12).map(|month| (year - 1970) * 31_556_952_000 + month * 30 * DAY_MS);
        let is_summer =
            months.any(|at| self.offset_at(at).seconds() == offset && self.is_summer(at));
        let metazone = self.metazone(100 * 365 * DAY_MS);
        let name = self.row(Data::ENGLISH, metazone, ['l', if is_summer { 'd' } else { 's' }]);
        name.map_or_else(|| offset_name(Data::ENGLISH, Numerals::LATIN, true, offset), String::from)
    }

    /// The zone's own name, or else its metazone's. `kind` is a length and a season.
    fn row(&self, data: Data, metazone: Option<&str>, kind: [char; 2]) -> Option<&'static str> {
        let name = |zone: &str| data.get(&["zone", zone, &String::from_iter(kind)]);
        name(self.key).or_else(|| name(&["meta:", metazone?].concat()))
    }

    fn metazone(&self, epoch_ms: i64) -> Option<&'static str> {
        let time = Timestamp::from_millisecond(epoch_ms).ok().filter(|_| epoch_ms >= 0)?;
        let minute = || time.to_string()[..16].replace('T', " ");
        // A period is a name alone, or `name^from^to`.
        let minute = if self.metazones.contains('^') { minute() } else { String::new() };
        let mut periods = self.metazones.split_terminator('|').map(|period| columns(period, '^'));
        let found = periods.find(|&[_, from, to]| to.is_empty() || (from..to).contains(&&*minute));
        found.map(|[name, ..]| name)
    }

    /// The name for all the year, such as "Pacific Time", or else "Germany Time".
    fn generic_name(&self, locale: &Locale, length: char, now: i64) -> Result<Option<String>> {
        let data = locale.data;
        let pattern = |name| data.text(&["gregorian/zoneStrings", name]);
        if let Some(own) = self.row(data, None, [length, 'g']) {
            return Ok(Some(own.into()));
        }
        if let Some(metazone) = self.metazone(now) {
            let [generic, standard] =
                ['g', 's'].map(|it| self.row(data, Some(metazone), [length, it]));
            if standard.is_some() && standard != generic && !self.has_summer_near(now) {
                return Ok(standard.map(String::from));
            }
            if let Some(generic) = generic {
                let leader = |region| Data::ROOT.get(&["metazones", metazone, region]);
                let leader =
                    |region| Zone::new(leader(region).or_else(|| leader("001"))?.into()).ok();
                let clock = |zone: &Self| (zone.offset_at(now), zone.is_summer(now));
                if leader(locale.region).is_none_or(|usual| clock(&usual) == clock(self)) {
                    return Ok(Some(generic.into()));
                }
                let leads = leader(self.region).is_some_and(|leader| leader.key == self.key);
                let place = self.place(locale, leads)?;
                return Ok(Some(fill(pattern("fallbackFormat"), &[&place, generic])));
            }
        }
        let place = (self.region != "001").then(|| self.place(locale, self.is_main)).transpose()?;
        Ok(place.map(|place| fill(pattern("regionFormat"), &[&place])))
    }

    /// The zone's country or its city. Only English has the names of cities.
    fn place(&self, locale: &Locale, by_country: bool) -> Result<String> {
        let (Locale { name, data, .. }, id) = (locale, &self.id);
        let place = match (by_country, data.language()) {
            (true, _) => data.get(&["region/Countries", self.region]),
            (_, "en") => data.get(&["zone", self.key, "ec"]).or(self.key.rsplit(':').next()),
            _ => None,
        };
        let help = "use timeZoneName \"long\" or \"short\"";
        let Some(place) = place else {
            refuse!("the generic name of {id} in the locale {name}", help)
        };
        Ok(place.replace('_', " "))
    }
}

/// "GMT-5" and "GMT+5:30", or in the long form "GMT-05:00".
pub(super) fn offset_name(data: Data, numerals: Numerals, is_long: bool, offset: i32) -> String {
    let row = |name| data.text(&["gregorian/zoneStrings", name]);
    let pattern = columns::<2>(row("hourFormat"), ';')[usize::from(offset < 0)];
    let (sign, rest) = pattern.split_once('H').unwrap_or_default();
    let (separator, end) = rest.trim_start_matches('H').split_once("mm").unwrap_or_default();
    let [hours, minutes, seconds] = [offset / 3600, offset / 60 % 60, offset % 60].map(i32::abs);
    let width = if is_long { 2 } else { 1 };
    let offset = match (minutes, seconds) {
        (0, 0) if !is_long => format!("{sign}{hours}"),
        (_, 0) => format!("{sign}{hours:0width$}{separator}{minutes:02}{end}"),
        _ => format!("{sign}{hours:0width$}{separator}{minutes:02}{separator}{seconds:02}{end}"),
    };
    fill(row("gmtFormat"), &[&numerals.write(offset)])
}
