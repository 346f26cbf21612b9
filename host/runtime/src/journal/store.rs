use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use crate::{BoxError, Journal};

/// Where a run writes its journal ahead of acting on it. [`JournalFile`](crate::JournalFile) is one.
///
/// In a database, use a table with the primary key `(run, index)` and one transaction for each
/// `append`. Read it back with [`Journal::from_lines`](crate::Journal::from_lines).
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

    /// Is shown the journal before each `append`, with the records of that append at its end. A store
    /// that also lists its runs can follow it with an [`Account`](crate::Account).
    fn preview(&mut self, _journal: &Journal) {}
}

pub(crate) trait DynStore: Send {
    fn append(&mut self, index: usize, lines: Vec<String>) -> BoxFuture<'_, Result<(), BoxError>>;
    fn preview(&mut self, journal: &Journal);
}

impl<S: JournalStore> DynStore for S {
    fn append(&mut self, index: usize, lines: Vec<String>) -> BoxFuture<'_, Result<(), BoxError>> {
        JournalStore::append(self, index, lines).boxed()
    }

    fn preview(&mut self, journal: &Journal) {
        JournalStore::preview(self, journal);
    }
}
