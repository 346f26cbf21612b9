use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::{Journal, Record, line};
use crate::{BoxError, RunError};

/// Where a run writes its journal ahead of acting on it. [`JournalFile`](crate::JournalFile) is one.
///
/// In a database, a table with the primary key `(run, index)` and one transaction for each
/// `append` is all that it takes. Read it back with [`Journal::from_lines`].
pub trait JournalStore: Send + 'static {
    /// Stores `lines` durably, the first as line number `index`, counted from 0.
    ///
    /// # Errors
    /// It must fail unless the store holds exactly `index` lines: that is what stops two resumes
    /// of one run from both going on. After any error the run stops, and starts no further call.
    fn append(
        &mut self,
        index: usize,
        lines: Vec<String>,
    ) -> impl Future<Output = Result<(), BoxError>> + Send;
}

pub(crate) trait DynStore: Send {
    fn append(&mut self, index: usize, lines: Vec<String>) -> BoxFuture<'_, Result<(), BoxError>>;
}

impl<S: JournalStore> DynStore for S {
    fn append(&mut self, index: usize, lines: Vec<String>) -> BoxFuture<'_, Result<(), BoxError>> {
        JournalStore::append(self, index, lines).boxed()
    }
}

/// A store that takes longer than this is taken to have failed.
const APPEND_TIMEOUT: Duration = Duration::from_secs(30);

/// A journal in the making.
pub(crate) struct Recorder {
    records: Vec<Record>,
    store: Option<Box<dyn DynStore>>,
    stored: usize,
}

impl Recorder {
    /// `store` already holds `earlier`.
    pub fn new(earlier: Option<Journal>, store: Option<Box<dyn DynStore>>) -> Self {
        let records = earlier.map(|journal| journal.0).unwrap_or_default();
        Self { stored: records.len(), records, store }
    }

    pub fn push(&mut self, record: Record) {
        self.records.push(record);
    }

    /// After a failure the store is left alone, so that it keeps a journal that can be resumed.
    pub async fn flush(&mut self) -> Result<(), Box<RunError>> {
        let Some(store) = self.store.as_mut().filter(|_| self.stored < self.records.len()) else {
            return Ok(());
        };
        let fresh = self.records.iter().enumerate().skip(self.stored);
        let lines = fresh.map(|(index, record)| line::write(record, index)).collect();
        let appended = tokio::time::timeout(APPEND_TIMEOUT, store.append(self.stored, lines)).await;
        if let Err(error) = appended.unwrap_or_else(|elapsed| Err(elapsed.into())) {
            self.store = None;
            let message = "the journal could not be written, or another resume got there first";
            return Err(RunError::internal(message, &error).into());
        }
        self.stored = self.records.len();
        Ok(())
    }

    pub fn into_journal(self) -> Journal {
        Journal(self.records)
    }
}
