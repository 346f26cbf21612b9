//! What goes with a region: its clock, its week and its calendars.

use crate::data::Data;

/// The items of the region's row in a table, or else of the world's.
pub(super) fn items(table: &str, region: &str) -> Vec<&'static str> {
    let row = |region| Data::ROOT.get(&["places", table, region]);
    row(region).or_else(|| row("001")).unwrap_or_default().split('|').collect()
}

/// The row that tells the region's clock, which every real region has.
pub(super) fn clock(place: &str) -> Option<&'static str> {
    Data::ROOT.get(&["gregorian/hour", place])
}

pub(crate) fn usual_hour_cycle(language: &str, region: &str) -> &'static str {
    let letter = clock(&format!("{language}_{region}")).or_else(|| clock(region));
    if letter == Some("h") { "h12" } else { "h23" }
}

/// Days are counted from 1 for Monday.
pub(crate) struct Week {
    pub(crate) first_day: i16,
    /// How many of its days the first week of a year must have in that year.
    pub(crate) fewest_days: i16,
    pub(crate) weekend: [i16; 2],
}

impl Week {
    pub(crate) fn of(region: &str) -> Self {
        let row = items("week", region);
        let number = |column: usize| row[column].parse().unwrap_or(1);
        // ICU counts from Sunday.
        let day = |column| (number(column) + 5) % 7 + 1;
        Self { first_day: day(0), fewest_days: number(1), weekend: [day(2), day(4)] }
    }
}
