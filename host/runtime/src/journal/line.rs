//! A record as one line of JSON, with a checksum that also ties it to its run and its place.

use serde::Deserialize;
use serde_json::value::RawValue;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::JournalError;
use super::record::{FORMAT_VERSION, Record};

#[derive(Deserialize)]
struct Line<'a> {
    sum: &'a str,
    #[serde(borrow)]
    record: &'a RawValue,
}

/// The checksum of a record, seeded by its run and its index. The start record holds the run's id,
/// and so is not seeded by it.
fn checksum(record: &str, index: usize, run_id: &str) -> String {
    let seed = if index == 0 { 0 } else { xxh3_64(run_id.as_bytes()).wrapping_add(index as u64) };
    format!("{:016x}", xxh3_64_with_seed(record.as_bytes(), seed))
}

pub(super) fn write(record: &Record, index: usize, run_id: &str) -> String {
    let mut json = serde_json::to_string(record).expect("a record has a JSON form");
    // Only a tool's own spacing can hold these, as JSON escapes them inside strings.
    if memchr::memchr2(b'\n', b'\r', json.as_bytes()).is_some() {
        json = json.replace(['\n', '\r'], " ");
    }
    [r#"{"sum":""#, &checksum(&json, index, run_id), r#"","record":"#, &json, "}"].concat()
}

pub(super) fn read(line: &str, index: usize, run_id: &str) -> Result<Record, JournalError> {
    let damaged = |reason: String| JournalError::Damaged { record: index + 1, reason };
    if index == 0
        && let Some(version) = version(line).filter(|&version| version > FORMAT_VERSION.into())
    {
        return Err(JournalError::NewerFormat(version));
    }
    let Line { sum, record } =
        serde_json::from_str(line).map_err(|error| damaged(error.to_string()))?;
    if sum != checksum(record.get(), index, run_id) {
        return Err(damaged("it was changed, or is out of place".into()));
    }
    serde_json::from_str(record.get()).map_err(|error| damaged(error.to_string()))
}

/// The format's version. Every format keeps it in the same place, so that it can be read before
/// anything else is.
fn version(first_line: &str) -> Option<u64> {
    #[derive(Deserialize)]
    struct Outer {
        record: Inner,
    }
    #[derive(Deserialize)]
    struct Inner {
        start: Versioned,
    }
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    serde_json::from_str(first_line).ok().map(|outer: Outer| outer.record.start.version)
}
