use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::{DynStore, Journal, Record, Start};
use crate::{BoxError, RunError};

/// A store that takes longer than this is taken to have failed.
const APPEND_TIMEOUT: Duration = Duration::from_secs(30);

/// A growing journal, and the store to which each record is written before it takes effect.
pub(crate) struct Recorder {
    journal: Journal,
    store: Store,
    /// How many of the records the store has.
    stored: usize,
}

enum Store {
    None,
    Idle(Box<dyn DynStore>),
    /// An append under way. It gives the store back, which then has this many records.
    Appending(BoxFuture<'static, Result<Box<dyn DynStore>, BoxError>>, usize),
    Failed,
}

impl Recorder {
    pub fn begin(start: Arc<Start>, store: Option<Box<dyn DynStore>>) -> Self {
        let mut records = Vec::with_capacity(8);
        records.push(Record::Start(start));
        Self { stored: 0, ..Self::resume(Journal(records), store) }
    }

    /// Goes on with `journal`, which `store` already holds.
    pub fn resume(journal: Journal, store: Option<Box<dyn DynStore>>) -> Self {
        Self { stored: journal.0.len(), journal, store: store.map_or(Store::None, Store::Idle) }
    }

    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    /// The journal, unless the store's copy differs from it.
    pub fn into_journal(self) -> Option<Journal> {
        (self.is_stored() && !self.has_failed()).then_some(self.journal)
    }

    pub fn push(&mut self, record: Record) {
        self.journal.0.push(record);
    }

    /// Whether no record waits to be written, so that all of them may take effect.
    pub fn is_stored(&self) -> bool {
        matches!(self.store, Store::None | Store::Failed) || self.stored == self.journal.0.len()
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.store, Store::Failed)
    }

    /// Writes the records that the store lacks. After an error it is never written again.
    pub fn poll_write(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Box<RunError>>> {
        while !self.is_stored() {
            if let Store::Appending(append, len) = &mut self.store {
                let (appended, stored) = (ready!(append.poll_unpin(cx)), *len);
                self.store = Store::Failed;
                let store = appended.map_err(|error| unwritten(&error))?;
                (self.store, self.stored) = (Store::Idle(store), stored);
            } else if let Store::Idle(mut store) = std::mem::replace(&mut self.store, Store::None) {
                let (index, len) = (self.stored, self.journal.0.len());
                store.preview(&self.journal);
                let lines = self.journal.lines_from(index).collect();
                let append = async move {
                    let append = AssertUnwindSafe(async { store.append(index, lines).await });
                    let appended =
                        tokio::time::timeout(APPEND_TIMEOUT, append.catch_unwind()).await?;
                    appended.map_err(|_| "the store panicked")??;
                    Ok(store)
                };
                self.store = Store::Appending(append.boxed(), len);
            }
        }
        Poll::Ready(Ok(()))
    }

    pub async fn write(&mut self) -> Result<(), Box<RunError>> {
        poll_fn(|cx| self.poll_write(cx)).await
    }
}

/// The error for a failed write. It repeats only the operating system's message, such as that a
/// disk is full, since any other may describe the host.
fn unwritten(error: &BoxError) -> Box<RunError> {
    let cause = error.downcast_ref::<std::io::Error>().filter(|it| it.raw_os_error().is_some());
    let message = match cause {
        Some(cause) => format!("the journal could not be written: {cause}"),
        None => "the journal could not be written, or another resume got there first".into(),
    };
    RunError::internal(&message, error).into()
}
