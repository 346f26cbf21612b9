//! The run's time zone, which `Date` uses for local times and `Intl` takes as its default.
//! Offsets are seconds ahead of UTC.

use std::cell::OnceCell;
use std::rc::Rc;

use super::zone::Zone;
use crate::error::quoted;

thread_local! {
    /// The zone stays unset for UTC, which then costs no look-up.
    static ZONE: OnceCell<Rc<Zone>> = const { OnceCell::new() };
}

/// Chooses the zone, once. The error says that `name` is unknown.
pub fn set(name: &str) -> Result<(), String> {
    if name != "UTC" {
        let help = "use an IANA name such as \"America/New_York\"";
        let zone = Zone::iana(name)
            .ok_or_else(|| format!("the time zone {} is unknown: {help}", quoted(name)))?;
        ZONE.with(|chosen| drop(chosen.set(Rc::new(zone))));
    }
    Ok(())
}

/// The offset at an instant.
pub fn offset_at(epoch_ms: i64) -> i32 {
    ask(|zone| zone.offset_at(epoch_ms).seconds()).unwrap_or(0)
}

/// The offset when the zone's clocks show `local_ms`.
pub fn offset_of_local_time(local_ms: i64) -> i32 {
    ask(|zone| zone.offset_of_local_time(local_ms).seconds()).unwrap_or(0)
}

/// What the zone is called at an offset that it had in `year`. UTC gives nothing.
pub fn name(year: i64, offset: i32) -> Option<String> {
    ask(|zone| zone.name_in_date_text(year, offset))
}

pub(super) fn get() -> Rc<Zone> {
    ask(Rc::clone).unwrap_or_else(|| Rc::new(Zone::utc()))
}

fn ask<T>(question: impl FnOnce(&Rc<Zone>) -> T) -> Option<T> {
    ZONE.with(|zone| zone.get().map(question))
}
