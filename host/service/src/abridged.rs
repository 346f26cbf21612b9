//! Keeps the answer to a ruling short, however long the run has been.

use fuelcell::Report;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How many calls an abridged report has at most, and how many lines of the console.
const RECENT: usize = 20;

/// A report of which only the latest calls and lines are left, if its run is paused.
#[derive(Serialize, Deserialize)]
pub struct Abridged {
    pub report: Report,
    pub omitted: Omitted,
}

/// How many of the earliest calls and lines are left out.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Omitted {
    calls: usize,
    console: usize,
}

impl From<Report> for Abridged {
    fn from(mut report: Report) -> Self {
        fn trim<T>(list: &mut Vec<T>) -> usize {
            list.drain(..list.len().saturating_sub(RECENT)).len()
        }
        let omitted = match report.is_paused() {
            true => Omitted { calls: trim(&mut report.calls), console: trim(&mut report.console) },
            false => Omitted::default(),
        };
        Self { report, omitted }
    }
}
