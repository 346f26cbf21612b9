//! A run that this process holds.

use std::sync::Arc;

use fuelcell::{Report, RunError, RunHandle};

use super::outbox::Outbox;
use crate::{Error, Message, Result, Store};

/// A run in this process. It stays here at least while anyone has a reference to this.
pub(crate) struct Live {
    pub handle: RunHandle,
    pub owner: String,
    pub(super) epoch: i64,
    pub(super) outbox: Arc<Outbox>,
}

impl Live {
    /// Whether the run has stopped here because the store did not take its records.
    pub fn is_lost(&self) -> bool {
        let flags = self.outbox.flags();
        flags.is_closed && flags.is_behind
    }

    pub(super) async fn take(&self, message: Message, store: &Store) -> Result<()> {
        let Message::Rule { mut rulings, by } = message else { return self.cancel(store).await };
        rulings.iter_mut().for_each(|ruling| ruling.by.clone_from(&by));
        let Err(error) = self.handle.rule(rulings).await else { return Ok(()) };
        if self.outbox.flags().is_closed {
            self.report().await?;
        }
        let help = error.help.map(|help| format!(": {help}")).unwrap_or_default();
        Err(Error::Conflict(error.message + &help))
    }

    /// Waits until the store has the rulings that the run has taken, as a report does too.
    pub async fn confirm(&self) -> Result<()> {
        self.outbox.flush().await.map_err(|_| self.loss())
    }

    fn loss(&self) -> Error {
        Error::Unavailable(format!(
            "this server could not write run {}, which goes on from its last record if it has one",
            self.handle.id()
        ))
    }

    async fn cancel(&self, store: &Store) -> Result<()> {
        self.handle.cancel();
        // The events end when the run has left the process.
        self.handle.events(u64::MAX).next().await;
        // A run that is cancelled while it replays its journal writes nothing, so the store may
        // need to be told.
        let is_open = self.handle.report().await.journal.is_none_or(|journal| !journal.has_ended());
        let id = self.handle.id();
        let is_open = is_open && !store.summary(id).await?.status.has_ended();
        if is_open && !store.cancel(id, self.epoch).await? {
            return Err(Error::Unavailable("the run has just moved: cancel it again".into()));
        }
        Ok(())
    }

    /// Waits as [`report`](Self::report) does, and says why if the run could not be resumed.
    pub(super) async fn resume_error(&self) -> Option<RunError> {
        unresumed(&self.handle.report().await).cloned()
    }

    /// Waits until the run has ended or needs a ruling.
    pub(super) async fn report(&self) -> Result<Report> {
        let (mut report, id) = (self.handle.report().await, self.handle.id());
        if self.is_lost() {
            return Err(self.loss());
        }
        if let Some(error) = unresumed(&report) {
            return Err(Error::Unavailable(format!(
                "run {id} could not be resumed: {}",
                error.message
            )));
        }
        self.outbox.flags().failure.iter().for_each(|error| report.fail((**error).clone()));
        Ok(report)
    }
}

/// The error of a resume that failed. Such an error is not in the journal, and leaves the run as it
/// was.
fn unresumed(report: &Report) -> Option<&RunError> {
    report.error.as_ref().filter(|_| report.journal.as_ref().is_some_and(|it| !it.has_ended()))
}
