//! The caller's side of a run that has been started.

use std::fmt;
use std::sync::Arc;

use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;

use crate::events::Log;
use crate::execution::Command;
use crate::{Action, Events, NumberedEvent, Pending, PendingReason, Report, Ruling, RunError};

/// A run that goes on by itself, from [`Run::start`](crate::Run::start). Clones share the run.
///
/// While a handle lives, a call that needs a ruling waits for it, and the script then goes on where
/// it was. A run that waits for [long](crate::SandboxBuilder::park_after) parks into its journal
/// and wakes at the next ruling. With no handle left, a run parks for good when it needs a ruling.
///
/// ```
/// use fuelcell::{Ruling, Sandbox};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let sandbox = Sandbox::builder().tool("mail:send", || async { Ok("sent") }).ask("mail:*").build()?;
/// let run = sandbox.run("await tools.mail.send()").start();
///
/// let pending = run.pending().await;
/// run.rule([Ruling::approve(pending[0].id).by("the owner")]).await?;
/// assert_eq!(run.report().await.parse::<&str>()?, "sent");
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct RunHandle {
    pub(crate) id: Arc<str>,
    pub(crate) commands: mpsc::UnboundedSender<Command>,
    pub(crate) log: watch::Receiver<Log>,
    pub(crate) last_report: watch::Receiver<Option<Report>>,
    pub(crate) cancel: CancellationToken,
}

impl RunHandle {
    /// The run's id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The run's events from the number `from` on, past ones included.
    pub fn events(&self, from: u64) -> Events<NumberedEvent> {
        Events::new(self.log.clone(), Arc::clone(&self.id), Some(from)).numbered()
    }

    /// Waits until nothing can move without a ruling, and gives the calls that need one. There are
    /// none once the run has ended.
    pub async fn pending(&self) -> Vec<Pending> {
        match self.ask(Command::Pending).await {
            Some(pending) => pending,
            None => self.last_report().await.pending,
        }
    }

    /// Waits as [`pending`](Self::pending) does, and gives the report so far. While the run still
    /// waits, the report has no journal, because the run could then go on twice.
    pub async fn report(&self) -> Report {
        match self.ask(Command::Report).await {
            Some(report) => report,
            None => self.last_report().await,
        }
    }

    /// Rules on pending calls, and returns once the journal has the rulings.
    ///
    /// An approval is taken to be [pending for](Ruling::pending_for) the reason `Ask` unless it
    /// names another, so that one which is sent twice cannot make its call twice.
    ///
    /// # Errors
    /// If one of them is faulty or its call is not pending, none is taken.
    pub async fn rule(
        &self,
        rulings: impl IntoIterator<Item = Ruling>,
    ) -> Result<(), Box<RunError>> {
        let mut rulings = Vec::from_iter(rulings);
        for approval in rulings.iter_mut().filter(|ruling| ruling.action == Action::Approve) {
            approval.pending_for.get_or_insert(PendingReason::Ask);
        }
        if let Some(taken) = self.ask(|taken| Command::Rule(rulings, taken)).await {
            return taken;
        }
        Err(Box::new(match self.last_report().await.is_paused() {
            true => RunError::invalid_request("the run is parked").help("resume its journal"),
            false => RunError::invalid_request("no call is pending: the run has ended"),
        }))
    }

    /// Starts no further call, waits for those in flight, and parks the run for good. The report
    /// has the journal to resume, unless the run ended first.
    pub async fn pause(&self) -> Report {
        // A run that takes no more commands has stopped already.
        _ = self.commands.send(Command::Pause);
        self.last_report().await
    }

    /// Ends the run, also one that waits or is parked until its next ruling.
    pub fn cancel(&self) {
        self.cancel.cancel();
    }

    /// Sees the run to its report, and calls `ask` each time that it needs rulings. The run is
    /// [paused](Self::pause) if `ask` gives none that it can take.
    pub async fn attend<F>(&self, mut ask: impl FnMut(Vec<Pending>) -> F) -> Report
    where
        F: Future<Output = Option<Vec<Ruling>>>,
    {
        let mut pending = self.pending().await;
        while !pending.is_empty()
            && self.last_report.borrow().is_none()
            && let Some(mut rulings) = ask(pending.clone()).await.filter(|it| !it.is_empty())
        {
            for ruling in &mut rulings {
                let shown = pending.binary_search_by_key(&ruling.id, |call| call.id).ok();
                ruling.pending_for = ruling.pending_for.or(shown.map(|at| pending[at].reason));
            }
            let taken = self.rule(rulings).await;
            let before = std::mem::replace(&mut pending, self.pending().await);
            // Another handle may have ruled first, and then there is something new to ask.
            if let Err(error) = taken
                && pending == before
            {
                tracing::warn!("the run is paused, as its rulings were refused: {error}");
                break;
            }
        }
        self.pause().await
    }

    /// Sends a command and waits for its answer. Gives nothing if the run stops first.
    async fn ask<T>(&self, command: impl FnOnce(oneshot::Sender<T>) -> Command) -> Option<T> {
        let (sender, answer) = oneshot::channel();
        self.commands.send(command(sender)).ok()?;
        answer.await.ok()
    }

    async fn last_report(&self) -> Report {
        let mut reports = self.last_report.clone();
        let report = reports.wait_for(Option::is_some).await.ok().and_then(|it| it.clone());
        // The run's task was dropped, as when its runtime shuts down.
        report.unwrap_or_else(|| Report::failed(&self.id, RunError::cancelled()))
    }
}

impl fmt::Debug for RunHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RunHandle").field(&self.id).finish()
    }
}
