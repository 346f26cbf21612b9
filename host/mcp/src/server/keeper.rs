//! Keeps runs beyond the request that started them.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard};

use fuelcell::{BoxError, Conversation, Report, Run, RunHandle};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;

/// The most runs whose conversations are remembered. An older run's result can still be read, but
/// what it stored is dropped.
const MAX_UNFINISHED: usize = 10_000;

/// Records a [`Server`](crate::Server)'s runs, and has them ruled on where the client cannot ask.
/// The model reads the text of any error.
pub trait Keeper: Send + Sync + 'static {
    /// Starts `run`, and keeps it for as long as it waits for a ruling.
    fn start(&self, run: Run) -> impl Future<Output = Result<Kept, BoxError>> + Send;

    /// Finds a run that was started for this server's client. The id comes from the model.
    fn find(&self, id: &str) -> impl Future<Output = Result<Found, BoxError>> + Send;
}

/// A run that goes on in this process.
#[derive(Debug)]
pub struct Kept {
    pub(super) handle: RunHandle,
    _guard: Box<dyn Any + Send + Sync>,
}

/// What [`Keeper::find`] finds.
#[derive(Debug)]
pub enum Found {
    /// The run itself.
    Live(Kept),
    /// The report, with its journal, of one that has ended or waits in another process.
    Report(Box<Report>),
}

impl Kept {
    /// Wraps a run's handle. `guard` is dropped when the server no longer attends to the run.
    pub fn new(handle: RunHandle, guard: impl Any + Send + Sync) -> Self {
        Self { handle, _guard: Box::new(guard) }
    }
}

trait DynKeeper: Send + Sync {
    fn start(&self, run: Run) -> BoxFuture<'_, Result<Kept, BoxError>>;
    fn find<'a>(&'a self, id: &'a str) -> BoxFuture<'a, Result<Found, BoxError>>;
}

impl<K: Keeper> DynKeeper for K {
    fn start(&self, run: Run) -> BoxFuture<'_, Result<Kept, BoxError>> {
        Keeper::start(self, run).boxed()
    }

    fn find<'a>(&'a self, id: &'a str) -> BoxFuture<'a, Result<Found, BoxError>> {
        Keeper::find(self, id).boxed()
    }
}

/// A keeper, and the runs whose results the model has yet to read.
pub(super) struct KeptRuns {
    keeper: Box<dyn DynKeeper>,
    unfinished: Mutex<VecDeque<(Arc<str>, Conversation)>>,
    /// Whether any run has been left paused, so that the model has a result to come back for.
    pub has_left_one: AtomicBool,
}

impl KeptRuns {
    pub fn new(keeper: impl Keeper) -> Self {
        let (unfinished, has_left_one) = Default::default();
        Self { keeper: Box::new(keeper), unfinished, has_left_one }
    }

    fn unfinished(&self) -> MutexGuard<'_, VecDeque<(Arc<str>, Conversation)>> {
        self.unfinished.lock().expect("nothing panics under this lock")
    }

    /// Starts a run. `conversation` gets what the run stores, if it is in this process.
    pub async fn start(
        &self,
        run: Run,
        conversation: Option<&Conversation>,
    ) -> Result<Kept, BoxError> {
        let kept = self.keeper.start(run).await?;
        let Some(conversation) = conversation else { return Ok(kept) };
        let mut unfinished = self.unfinished();
        if unfinished.len() == MAX_UNFINISHED {
            unfinished.pop_front();
        }
        unfinished.push_back((kept.handle.id().into(), conversation.clone()));
        Ok(kept)
    }

    /// Finds a run, or with no id the latest one: a client that gave up on its request never saw
    /// the id.
    pub async fn find(&self, id: Option<&str>) -> Result<Found, BoxError> {
        let latest = self.unfinished().back().map(|(id, _)| Arc::clone(id));
        self.keeper
            .find(id.or(latest.as_deref()).ok_or("no run is unfinished: give a `runId`")?)
            .await
    }

    /// Gives the conversation that is to get what the run stored, the first time only.
    pub fn finish(&self, id: &str) -> Option<Conversation> {
        let mut unfinished = self.unfinished();
        let at = unfinished.iter().rposition(|(known, _)| **known == *id)?;
        unfinished.remove(at).map(|(_, conversation)| conversation)
    }
}
