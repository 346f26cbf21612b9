//! The append-only record of a run, from which it can be resumed or replayed.

mod file;
mod line;
mod record;
mod store;
mod timeline;

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

pub use file::JournalFile;
pub(crate) use record::{End, FORMAT_VERSION, Record, Reply, Start, Verdict};
use serde::{Deserialize, Serialize};
pub use store::JournalStore;
pub(crate) use store::{DynStore, Recorder};

/// All that a run was given and did, in order.
///
/// It is text, one line for each record, and serialises as one string. It holds the script, the
/// globals, and every argument and result, so store it as you would those. Whoever can write a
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
        let mut records = Vec::new();
        for (index, text) in lines.into_iter().enumerate() {
            let record = line::read(text.as_ref(), index)?;
            let is_in_place = matches!(record, Record::Start(_)) == (index == 0)
                && !matches!(records.last(), Some(Record::End(_)));
            if !is_in_place {
                return Err(JournalError::Damaged {
                    record: index + 1,
                    reason: "it is out of place".into(),
                });
            }
            records.push(record);
        }
        if records.is_empty() { Err(JournalError::Empty) } else { Ok(Self(records)) }
    }

    /// One line of JSON for each record.
    pub fn lines(&self) -> impl ExactSizeIterator<Item = String> {
        self.0.iter().enumerate().map(|(index, record)| line::write(record, index))
    }

    /// Hex digits that are unique to the run. Each call's [key](crate::Call::key) starts with them.
    pub fn run_id(&self) -> &str {
        &self.start().run_id
    }

    /// The script as it was sent.
    pub fn script(&self) -> &str {
        &self.start().script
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
}

/// The text without a last record that a crash left half written.
fn without_torn_end(bytes: &[u8]) -> &[u8] {
    let last_line = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
    let is_whole = serde_json::from_slice::<serde::de::IgnoredAny>(&bytes[last_line..]).is_ok();
    if is_whole { bytes } else { &bytes[..last_line] }
}

/// A torn last record is dropped.
impl FromStr for Journal {
    type Err = JournalError;

    fn from_str(text: &str) -> Result<Self, JournalError> {
        let text = text.trim_start_matches('\u{feff}');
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
