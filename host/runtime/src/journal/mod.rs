//! The append-only record of a run, from which it can be resumed or replayed.

mod file;
mod line;
mod record;
mod recorder;
mod store;
mod timeline;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

pub use file::JournalFile;
pub(crate) use record::{End, FORMAT_VERSION, Record, Reply, Stamp, Start, Verdict, clip};
pub(crate) use recorder::Recorder;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
pub(crate) use store::DynStore;
pub use store::JournalStore;

use crate::{Level, Limit, State};

const BOM: &str = "\u{feff}";

/// All that a run was given and did, in order.
///
/// It is text, one line for each record, and serialises as one string. It holds the script, the
/// globals, the state, and every argument and result, so store it as you would those. Whoever can write a
/// journal can approve its calls: never take one from a script's author.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Journal(Vec<Record>);

/// Why a journal cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JournalError {
    /// It has no whole record, so the run never began.
    #[error("the journal is empty: its run never began")]
    Empty,
    /// A record is not as it was written.
    #[error("record {record} of the journal is damaged: {reason}")]
    Damaged {
        /// Counts from 1.
        record: usize,
        /// What is wrong with it.
        reason: String,
    },
    /// A later release wrote it.
    #[error(
        "the journal has format {0}, and this release reads up to {FORMAT_VERSION}: upgrade fuelcell"
    )]
    NewerFormat(u64),
    /// Another process is running it.
    #[error("the journal is in use by another run")]
    InUse,
    /// The file cannot be opened or read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Journal {
    /// Reads the lines that a [`JournalStore`] was given, in order.
    ///
    /// # Errors
    /// If a line is missing, damaged or of a newer format.
    pub fn from_lines(
        lines: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, JournalError> {
        let mut journal = Self(Vec::new());
        for (index, text) in lines.into_iter().enumerate() {
            let run_id = if index == 0 { "" } else { journal.run_id() };
            let record = line::read(text.as_ref(), index, run_id)?;
            let damaged =
                |reason: &str| JournalError::Damaged { record: index + 1, reason: reason.into() };
            if matches!(record, Record::Start(_)) != (index == 0) || journal.end().is_some() {
                return Err(damaged("it is out of place"));
            }
            // Callers put the id in file names and keys.
            let is_id =
                |id: &str| id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
            if matches!(&record, Record::Start(start) if !is_id(&start.run_id)) {
                return Err(damaged("its run id is not 32 hex digits"));
            }
            journal.0.push(record);
        }
        if journal.0.is_empty() { Err(JournalError::Empty) } else { Ok(journal) }
    }

    /// One line of JSON for each record.
    pub fn lines(&self) -> impl ExactSizeIterator<Item = String> {
        self.lines_from(0)
    }

    fn lines_from(&self, first: usize) -> impl ExactSizeIterator<Item = String> {
        (first..self.0.len()).map(|index| line::write(&self.0[index], index, self.run_id()))
    }

    /// 32 hex digits that are unique to the run. Each call's [key](crate::Call::key) starts with them.
    pub fn run_id(&self) -> &str {
        &self.start().run_id
    }

    /// The script as it was sent.
    pub fn script(&self) -> &str {
        &self.start().script
    }

    /// The level that the run started with, and keeps.
    pub fn level(&self) -> Level {
        self.start().level
    }

    /// The value of `limit` that the run started with, and keeps.
    pub fn limit(&self, limit: Limit) -> u64 {
        self.start().limits[limit]
    }

    /// The seed of the script's random numbers: the one that was [given](crate::Run::seed), or one
    /// that the OS drew.
    pub fn seed(&self) -> u128 {
        self.start().whole_seed()
    }

    /// The run's time zone, if it was given one.
    pub fn time_zone(&self) -> Option<&str> {
        self.start().time_zone.as_deref()
    }

    /// The state that the run started with.
    pub fn state(&self) -> &State {
        &self.start().state
    }

    /// Whether the run has its verdict, so that a resume can only give its report again.
    pub fn has_ended(&self) -> bool {
        self.end().is_some()
    }

    pub(crate) fn start(&self) -> &Arc<Start> {
        match &self.0[0] {
            Record::Start(start) => start,
            _ => unreachable!("a journal opens with its start"),
        }
    }

    pub(crate) fn end(&self) -> Option<&End> {
        match self.0.last() {
            Some(Record::End(end)) => Some(end),
            _ => None,
        }
    }

    pub(crate) fn records(&self) -> &[Record] {
        &self.0
    }

    /// The clock's last reading, and the time spent by then. After a crash the readings are all
    /// that is known of the time since the last pause.
    pub(crate) fn last_times(&self) -> (u64, Duration) {
        let reading = self.0.iter().map(Record::at).max().unwrap_or(0);
        let spent_ms = self.0.iter().rev().find_map(|record| match record {
            Record::Pause { at, spent_ms } => Some(spent_ms.saturating_add(reading - at)),
            _ => None,
        });
        (reading, Duration::from_millis(spent_ms.unwrap_or(reading)))
    }
}

/// The text up to the end of its last record, less one that a crash left half written. A whole
/// record is never dropped, whatever follows it: it may be all that says that a call began.
///
/// After a power cut, a file system shows zeros for the blocks that it had yet to write.
fn without_torn_end(bytes: &[u8]) -> &[u8] {
    let is_written = |byte: &u8| *byte != 0 && !byte.is_ascii_whitespace();
    let (text, rest) = bytes.split_at(bytes.iter().rposition(is_written).map_or(0, |at| at + 1));
    let last_line = text.iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
    let line = text[last_line..].strip_prefix(BOM.as_bytes()).unwrap_or(&text[last_line..]);
    let is_whole = IgnoredAny::deserialize(&mut serde_json::Deserializer::from_slice(line)).is_ok();
    let has_line_end = rest.iter().take_while(|&&byte| byte != 0).any(|&byte| byte == b'\n');
    if is_whole || has_line_end && !line.starts_with(&[0]) {
        text
    } else {
        text[..last_line].trim_ascii_end()
    }
}

/// Parses a journal's text. A last record that a crash left half written is dropped.
impl FromStr for Journal {
    type Err = JournalError;

    fn from_str(text: &str) -> Result<Self, JournalError> {
        let text = text.trim_start_matches(BOM);
        let whole = &text[..without_torn_end(text.as_bytes()).len()];
        Self::from_lines(whole.lines().filter(|line| !line.trim().is_empty()))
    }
}

impl fmt::Display for Journal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines().try_for_each(|line| writeln!(f, "{line}"))
    }
}

impl TryFrom<String> for Journal {
    type Error = JournalError;

    fn try_from(text: String) -> Result<Self, JournalError> {
        text.parse()
    }
}

impl From<Journal> for String {
    fn from(journal: Journal) -> Self {
        journal.to_string()
    }
}
