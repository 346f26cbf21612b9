use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::{Journal, Record, Start};
use crate::{BoxError, Report, RunError};

/// Where a run writes its journal ahead of acting on it. [`JournalFile`](crate::JournalFile) is one.
///
/// In a database, use a table with the primary key `(run, index)` and one transaction for each
/// `append`. Read it back with [`Journal::from_lines`].
///
/// Hold a lock or a lease on the run from before you read its journal until the store is dropped.
/// A live run's journal looks like a crashed one's, so a second resume would find the call in
/// flight in doubt, and an approval that was sent twice would make that call twice.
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
    journal: Journal,
    store: Option<Box<dyn DynStore>>,
    stored: usize,
}

impl Recorder {
    pub fn begin(start: Arc<Start>, store: Option<Box<dyn DynStore>>) -> Self {
        Self { journal: Journal(vec![Record::Start(start)]), store, stored: 0 }
    }

    /// `store` already holds `journal`.
    pub fn resume(journal: Journal, store: Option<Box<dyn DynStore>>) -> Self {
        Self { stored: journal.0.len(), journal, store }
    }

    pub fn push(&mut self, record: Record) {
        self.journal.0.push(record);
    }

    pub async fn flush(&mut self) -> Result<(), Box<RunError>> {
        let Some(store) = self.store.as_mut().filter(|_| self.stored < self.journal.0.len()) else {
            return Ok(());
        };
        let lines = self.journal.lines_from(self.stored).collect();
        let appended = tokio::time::timeout(APPEND_TIMEOUT, store.append(self.stored, lines)).await;
        if let Err(error) = appended.unwrap_or_else(|elapsed| Err(elapsed.into())) {
            let message = "the journal could not be written, or another resume got there first";
            return Err(RunError::internal(message, &error).into());
        }
        self.stored = self.journal.0.len();
        Ok(())
    }

    /// Writes the last record, and puts the journal in `report`.
    pub async fn close(mut self, last: Record, report: Report) -> Report {
        self.push(last);
        match self.flush().await {
            Ok(()) => Report { journal: Some(self.journal), ..report },
            Err(error) => Report {
                success: false,
                value: None,
                error: Some(*error),
                pending: Vec::new(),
                ..report
            },
        }
    }
}
