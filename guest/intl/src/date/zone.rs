//! Time zones, and the local time at an instant.

use std::rc::Rc;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use crate::data::{Data, archive, columns, memo};
use crate::error::{Result, quoted, refuse};

pub(super) const DAY_MS: i64 = 86_400_000;
/// After 400 years the calendar repeats, weekdays included.
const CYCLE_MS: i64 = 146_097 * DAY_MS;

pub(super) struct Zone {
    /// The name as Node resolves it.
    pub(super) id: String,
    /// What CLDR files its names under, if anything, such as `Europe:Berlin`.
    pub(super) key: &'static str,
    pub(super) region: &'static str,
    /// Whether it goes by the name of its region.
    pub(super) is_main: bool,
    /// The periods in which it belongs to each metazone.
    pub(super) metazones: &'static str,
    rules: TimeZone,
}

/// An instant as a zone's clocks show it.
pub(super) struct LocalTime {
    pub(super) epoch_ms: i64,
    /// The year, which may be beyond the range of `clock`.
    pub(super) year: i64,
    pub(super) clock: DateTime,
    pub(super) offset_seconds: i32,
}

/// The zones whose region passes a test, in order.
pub(crate) fn zones_where(test: impl Fn(&str) -> bool) -> Vec<&'static str> {
    let rows = Data::ROOT.under(&["zones"]).into_iter().map(|(_, row)| columns(row, '|'));
    let mut zones: Vec<_> = rows.filter(|[_, region]| test(region)).map(|[id, _]| id).collect();
    zones.sort_unstable();
    zones.dedup();
    zones
}

fn rules(iana_name: &str) -> Option<TimeZone> {
    TimeZone::tzif(iana_name, archive::file(format!("rules/{}", iana_name.to_lowercase()))).ok()
}

impl Zone {
    pub(super) fn utc() -> Self {
        Self { key: "Etc:UTC", ..Self::unnamed("UTC".into(), TimeZone::UTC) }
    }

    fn unnamed(id: String, rules: TimeZone) -> Self {
        Self { id, key: "", region: "001", is_main: false, metazones: "", rules }
    }

    /// Takes only the names of the IANA database. `Intl` also knows abbreviations, which mislead:
    /// BST is Bangladesh.
    pub(super) fn iana(name: &str) -> Option<Self> {
        let rules = rules(name)?;
        Some(Self::named(name).unwrap_or_else(|| Self::unnamed(name.into(), rules)))
    }

    /// Takes what the option `timeZone` does.
    pub(super) fn new(name: String) -> Result<Rc<Self>> {
        memo!(String, Rc<Zone>).try_get(&name, || {
            if let Some(zone) = Self::fixed(&name).or_else(|| Self::named(&name)) {
                return Ok(Rc::new(zone));
            }
            let name = quoted(&name);
            let help = "use an IANA name such as \"America/New_York\"";
            refuse!("the time zone {name}", format!("{help}, or an offset such as \"+05:30\""))
        })
    }

    fn named(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        if matches!(name.as_str(), "utc" | "gmt" | "etc/gmt" | "gmt0" | "gmt+0" | "gmt-0") {
            return Some(Self::utc());
        }
        let row = Data::ROOT.get(&["zones", &name])?;
        let [id, region, key, main] = columns(row, '|');
        let rules = rules(id)?;
        let id = if matches!(id, "Etc/UTC" | "Etc/GMT") { "UTC" } else { id }.into();
        let metazones = row.splitn(5, '|').last()?;
        Some(Self { id, key, region, is_main: !main.is_empty(), metazones, rules })
    }

    /// Reads `+05`, `+0530` or `+05:30`.
    fn fixed(name: &str) -> Option<Self> {
        let [sign @ (b'+' | b'-'), a, b, ref rest @ ..] = *name.as_bytes() else { return None };
        let minutes = if rest.is_empty() { b"00" } else { rest };
        let ([c, d] | [b':', c, d]) = *minutes else { return None };
        let digit = |byte| Some(char::from(byte).to_digit(10)? as i32);
        let hours = Some(digit(a)? * 10 + digit(b)?).filter(|&hours| hours < 24)?;
        let minutes = Some(digit(c)? * 10 + digit(d)?).filter(|&minutes| minutes < 60)?;
        let seconds = (hours * 3600 + minutes * 60) * if sign == b'-' { -1 } else { 1 };
        let id = format!("{}{hours:02}:{minutes:02}", if seconds < 0 { '-' } else { '+' });
        let zone = Self::unnamed(id, TimeZone::fixed(Offset::from_seconds(seconds).ok()?));
        // Of the fixed offsets, only +00:00 has a name.
        Some(if seconds == 0 { Self { id: zone.id, ..Self::named("greenwich")? } } else { zone })
    }

    pub(super) fn offset_at(&self, epoch_ms: i64) -> Offset {
        self.rules.to_offset(in_range(epoch_ms - epoch_ms.rem_euclid(1000)).0)
    }

    /// The offset when the zone's clocks show `local_ms`. For a time that they skip or repeat,
    /// JavaScript takes the one from before the change.
    pub(super) fn offset_of_local_time(&self, local_ms: i64) -> Offset {
        let clock = Offset::UTC.to_datetime(in_range(local_ms).0);
        let clock = clock.date().at(clock.hour(), clock.minute(), clock.second(), 0);
        match self.rules.to_ambiguous_timestamp(clock).offset() {
            AmbiguousOffset::Unambiguous { offset } => offset,
            AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => before,
        }
    }

    pub(super) fn local_time(&self, epoch_ms: i64) -> LocalTime {
        let (instant, skipped_years) = in_range(epoch_ms);
        let offset = self.offset_at(epoch_ms);
        let clock = offset.to_datetime(instant);
        let year = i64::from(clock.year()) + skipped_years;
        LocalTime { epoch_ms, year, clock, offset_seconds: offset.seconds() }
    }

    /// Where summer time has become the standard since CLDR named it, it keeps that name.
    pub(super) fn is_summer(&self, epoch_ms: i64) -> bool {
        const JULY_2025: i64 = 1_751_328_000_000;
        let is_dst = |time| self.rules.to_offset_info(in_range(time).0).dst().is_dst();
        is_dst(epoch_ms)
            || epoch_ms > JULY_2025
                && is_dst(JULY_2025)
                && self.offset_at(epoch_ms) == self.offset_at(JULY_2025)
    }

    /// Whether there is summer time within half a year.
    pub(super) fn has_summer_near(&self, epoch_ms: i64) -> bool {
        let now = in_range(epoch_ms).0.as_millisecond();
        let (start, end) = (now - 184 * DAY_MS, now + 184 * DAY_MS);
        let changes =
            self.rules.following(in_range(start).0).map(|it| it.timestamp().as_millisecond());
        [start].into_iter().chain(changes.take_while(|&at| at <= end)).any(|at| self.is_summer(at))
    }
}

/// jiff stops at the year 9999 and JavaScript does not, so a distant time is moved by whole cycles
/// to one that is still before, or after, every change to a zone's rules. Also gives the years that
/// it was moved back by.
fn in_range(epoch_ms: i64) -> (Timestamp, i64) {
    let cycles = epoch_ms / CYCLE_MS;
    let skipped = cycles - cycles.clamp(-2, 2);
    let instant = Timestamp::from_millisecond(epoch_ms - skipped * CYCLE_MS);
    (instant.expect("three cycles from 1970 are in jiff's range"), skipped * 400)
}
