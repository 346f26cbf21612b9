//! What a time zone is called. Most zones take their names from a metazone, such as
//! `Europe_Central`, that they belong to for a period.

use jiff::Timestamp;

use super::pattern::Field;
use super::zone::{LocalTime, Zone, zones_where};
use crate::data::{Data, Memo};
use crate::error::{Error, Result};
use crate::locale::{Locale, likely_region, parse};
use crate::number::Numerals;
use crate::parts::fill;

const DAY_MS: i64 = 86_400_000;

impl Zone {
    /// The text for a pattern's `z` (name), `v` (name for all the year) or `O` (offset) field, which
    /// is long if written four times.
    pub(super) fn name(
        &self,
        locale: &Locale,
        numerals: Numerals,
        field: Field,
        time: &LocalTime,
    ) -> Result<String> {
        let (data, is_long) = (locale.data, field.1 == 4);
        let length = if is_long { "l" } else { "s" };
        let name = match field.0 {
            'z' => self
                .row(
                    data,
                    time.epoch_ms,
                    length,
                    if self.is_summer(time.epoch_ms) { "d" } else { "s" },
                )
                .map(String::from),
            'v' => self.generic_name(locale, length, time)?,
            _ => None,
        };
        Ok(name.unwrap_or_else(|| offset_name(data, numerals, is_long, time.offset_seconds)))
    }

    /// The name that ends a date's `toString`. As in Node, it is one of the zone's present names.
    pub(super) fn name_in_date_text(&self, year: i64, offset_seconds: i32) -> String {
        let mut months = (0..12).map(|month| (year - 1970) * 31_556_952_000 + month * 30 * DAY_MS);
        let is_summer = months
            .any(|time| self.offset_at(time).seconds() == offset_seconds && self.is_summer(time));
        let far_ahead = 100 * 365 * DAY_MS;
        let name = self.row(Data::ENGLISH, far_ahead, "l", if is_summer { "d" } else { "s" });
        name.map_or_else(
            || offset_name(Data::ENGLISH, Numerals::of("latn"), true, offset_seconds),
            String::from,
        )
    }

    /// The zone's own name of some kind, or else its metazone's.
    fn row(
        &self,
        data: Data,
        epoch_ms: i64,
        length: &'static str,
        season: &'static str,
    ) -> Option<&'static str> {
        type Key = (Data, [&'static str; 4]);
        thread_local! {
            static NAMES: Memo<Key, Option<&'static str>> = const { Memo::new() };
        }
        let metazone = self.metazone(epoch_ms).unwrap_or_default();
        Memo::get(&NAMES, (data, [self.cldr_id, metazone, length, season]), |_| {
            let name = |zone: &str| data.get(&["zone", zone, &[length, season].concat()]);
            name(&self.key()).or_else(|| name(&format!("meta:{metazone}")))
        })
    }

    fn key(&self) -> String {
        self.cldr_id.replace('/', ":")
    }

    fn metazone(&self, epoch_ms: i64) -> Option<&'static str> {
        thread_local! {
            static PERIODS: Memo<&'static str, &'static str> = const { Memo::new() };
        }
        let periods = Memo::get(&PERIODS, self.cldr_id, |_| {
            Data::ROOT.text(&["metazones/metazoneInfo", &self.key()])
        });
        let time = Timestamp::from_millisecond(epoch_ms).ok().filter(|_| epoch_ms >= 0)?;
        // A period is a name alone, or `name^from^to`.
        if !periods.contains('^') {
            return Some(periods).filter(|name| !name.is_empty());
        }
        let minute = time.to_string()[..16].replace('T', " ");
        periods.split('|').find_map(|period| {
            let (name, times) = period.split_once('^')?;
            let (from, to) = times.split_once('^')?;
            (from..to).contains(&minute.as_str()).then_some(name)
        })
    }

    /// Such as "Pacific Time", or else "Germany Time".
    fn generic_name(
        &self,
        locale: &Locale,
        length: &'static str,
        time: &LocalTime,
    ) -> Result<Option<String>> {
        let (data, now) = (locale.data, time.epoch_ms);
        if let Some(own) = data.get(&["zone", &self.key(), &[length, "g"].concat()]) {
            return Ok(Some(own.into()));
        }
        let generic = self.row(data, now, length, "g");
        let has_summer = (-23..=23).any(|step| self.is_summer(now + step * 8 * DAY_MS));
        let standard =
            self.row(data, now, length, "s").filter(|name| !has_summer && Some(*name) != generic);
        if let Some(standard) = standard.filter(|_| self.metazone(now).is_some()) {
            return Ok(Some(standard.into()));
        }
        let pattern = |name| data.text(&["gregorian/zoneStrings", name]);
        if let Some((generic, metazone)) = generic.zip(self.metazone(now)) {
            let leader =
                |region: &str| Data::ROOT.get(&["metazones/mapTimezones", metazone, region]);
            let leader_of = |region: &str| leader(region).or_else(|| leader("001"));
            let usual = leader_of(&likely_region(&parse(locale.name)?.id)).and_then(Self::iana);
            if usual.is_none_or(|usual| {
                usual.offset_at(now).seconds() == time.offset_seconds
                    && usual.is_summer(now) == self.is_summer(now)
            }) {
                return Ok(Some(generic.into()));
            }
            let place = self.place(locale, leader_of(self.region) == Some(self.cldr_id))?;
            return Ok(Some(fill(pattern("fallbackFormat"), &[&place, generic])));
        }
        if self.region == "001" {
            return Ok(None);
        }
        let is_primary =
            Data::ROOT.get(&["metazones/primaryZones", self.region]) == Some(self.cldr_id);
        let place = self
            .place(locale, is_primary || zones_where(|region| region == self.region).len() == 1)?;
        Ok(Some(fill(pattern("regionFormat"), &[&place])))
    }

    /// The zone's country or its city. Only English has the names of cities.
    fn place(&self, locale: &Locale, by_country: bool) -> Result<String> {
        let data = locale.data;
        let city = || data.get(&["zone", &self.key(), "ec"]).or(self.cldr_id.rsplit('/').next());
        let name = if by_country {
            data.get(&["region/Countries", self.region])
        } else {
            city().filter(|_| data.language() == "en")
        };
        name.map(|name| name.replace('_', " ")).ok_or_else(|| {
            let what = format!("the generic name of {} in the locale {}", self.id, locale.name);
            Error::unsupported(&what, "use timeZoneName \"long\" or \"short\"")
        })
    }
}

/// "GMT-5" and "GMT+5:30", or in the long form "GMT-05:00".
fn offset_name(data: Data, numerals: Numerals, is_long: bool, offset_seconds: i32) -> String {
    let row = |name| data.text(&["gregorian/zoneStrings", name]);
    let pattern =
        row("hourFormat").split(';').nth(usize::from(offset_seconds < 0)).unwrap_or_default();
    let (sign, rest) = pattern.split_once('H').unwrap_or_default();
    let (separator, end) = rest.trim_start_matches('H').split_once("mm").unwrap_or_default();
    let total = offset_seconds.abs();
    let (hours, minutes, seconds) = (total / 3600, total / 60 % 60, total % 60);
    let width = if is_long { 2 } else { 1 };
    let offset = match (minutes, seconds) {
        (0, 0) if !is_long => format!("{sign}{hours}"),
        (_, 0) => format!("{sign}{hours:0width$}{separator}{minutes:02}{end}"),
        _ => format!("{sign}{hours:0width$}{separator}{minutes:02}{separator}{seconds:02}{end}"),
    };
    fill(row("gmtFormat"), &[&numerals.write(offset)])
}
