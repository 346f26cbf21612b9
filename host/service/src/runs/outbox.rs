//! The writes of one run on their way to the store, and what became of them.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use fuelcell::{BoxError, RunError};

use super::lock;
use crate::store::{Write, Writer, Written};

/// The longest that a write waits for the next.
const DELAY: Duration = Duration::from_millis(5);

pub(super) struct Outbox {
    writer: Writer,
    /// The write that is waiting, if any. It is locked for the whole of each write, which keeps
    /// them in order.
    slot: tokio::sync::Mutex<Slot>,
    flags: Mutex<Flags>,
}

enum Slot {
    Empty,
    Delayed(Box<Write>),
    /// A write has failed, so a later one would leave a gap in the journal.
    Failed,
}

/// What the rest of the process may know of the run's writes.
#[derive(Default)]
pub(super) struct Flags {
    /// Whether this process has written to the run's row.
    pub is_recorded: bool,
    pub is_parked: bool,
    /// Since when the run has waited for a person, if it does.
    pub asks_since: Option<Instant>,
    /// Whether no further write will come.
    pub is_closed: bool,
    /// Whether the last write has not been stored. Once the outbox is closed, it never will be.
    pub is_behind: bool,
    /// An error that takes the place of the journal's verdict.
    pub failure: Option<Box<RunError>>,
}

impl Outbox {
    pub fn new(writer: Writer) -> Arc<Self> {
        Arc::new(Self { writer, slot: Slot::Empty.into(), flags: Mutex::default() })
    }

    pub fn flags(&self) -> MutexGuard<'_, Flags> {
        lock(&self.flags)
    }

    /// Returns once `write` is stored, and all before it.
    pub async fn send(&self, mut write: Write) -> Result<(), BoxError> {
        let mut slot = self.slot.lock().await;
        if let Some(earlier) = slot.take()? {
            write.prepend(*earlier);
        }
        self.store(write, &mut slot).await
    }

    /// Has `write` wait a moment, so that it and the next one share a sync of the disk.
    pub async fn delay(self: &Arc<Self>, mut write: Write) -> Result<(), BoxError> {
        let mut slot = self.slot.lock().await;
        if let Some(earlier) = slot.take()? {
            write.prepend(*earlier);
        }
        *slot = Slot::Delayed(write.into());
        self.flags().is_behind = true;
        let outbox = Arc::downgrade(self);
        tokio::spawn(async move {
            tokio::time::sleep(DELAY).await;
            // The run learns of a failure at its next write.
            outbox.upgrade()?.flush().await.ok()
        });
        Ok(())
    }

    /// Returns once all the writes so far are stored.
    pub async fn flush(&self) -> Result<(), BoxError> {
        let mut slot = self.slot.lock().await;
        match slot.take()? {
            Some(write) => self.store(*write, &mut slot).await,
            None => Ok(()),
        }
    }

    async fn store(&self, write: Write, slot: &mut Slot) -> Result<(), BoxError> {
        let (run, has_row) = (Arc::clone(&write.run), write.append.is_some());
        // The slot is marked as failed first, so that it stays so if this future is dropped.
        *slot = Slot::Failed;
        self.flags().is_behind = true;
        match self.writer.send(write).await? {
            Written::Stored(failure) => {
                *slot = Slot::Empty;
                let mut flags = self.flags();
                (flags.is_behind, flags.failure) = (false, failure);
                flags.is_recorded |= has_row;
                Ok(())
            }
            Written::Overtaken => Err("another process or request has the run".into()),
            Written::Failed(error) => {
                tracing::error!("run {run} could not be written: {error}");
                Err(error.into())
            }
        }
    }
}

impl Slot {
    fn take(&mut self) -> Result<Option<Box<Write>>, BoxError> {
        match std::mem::replace(self, Self::Empty) {
            Self::Empty => Ok(None),
            Self::Delayed(write) => Ok(Some(write)),
            Self::Failed => {
                *self = Self::Failed;
                Err("an earlier write of the run failed".into())
            }
        }
    }
}
