//! Joins the library's futures to one event loop of the host.

mod executor;
mod mailbox;
mod message;

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use async_task::Task;
pub(crate) use executor::start;
use fuelcell::CancellationToken;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
pub(crate) use mailbox::Host;
use mailbox::Mailbox;
pub use message::{Answer, CallInfo, JobMessage, Message};
use tokio::runtime::Handle;

use crate::{Result, process};

/// How long jobs may have the host's thread before they must come back through its event loop.
const ALLOWANCE: Duration = Duration::from_millis(2);

/// The jobs of one event loop. Dropping it stops them all. A forked child must forget its parent's.
///
/// Each method moves the jobs on, on the caller's thread, and gives the messages that they have.
/// Jobs that take longer go on on other threads, and `notify` then asks the host for a
/// [`take`](Self::take).
pub struct Bridge {
    runtime: Handle,
    mailbox: Arc<Mailbox>,
    jobs: HashMap<u32, Job>,
    allowance: Duration,
}

struct Job {
    cancel: CancellationToken,
    _task: Task<()>,
}

/// Something for a [`Bridge`] to do, whose outcome is JSON text.
pub struct Work(
    Box<dyn FnOnce(Host, CancellationToken) -> BoxFuture<'static, Result<String>> + Send>,
);

impl Work {
    pub(crate) fn new<F>(work: impl FnOnce(Host, CancellationToken) -> F + Send + 'static) -> Self
    where
        F: Future<Output = Result<String>> + Send + 'static,
    {
        Self(Box::new(|host, cancel| work(host, cancel).boxed()))
    }

    /// The same work, cancelled before its script can call a tool.
    #[must_use]
    pub fn cancelled(self) -> Self {
        Self(Box::new(|host, cancel| {
            cancel.cancel();
            (self.0)(host, cancel)
        }))
    }
}

impl Bridge {
    /// Makes a bridge. `notify` is called from any thread, and must not block.
    ///
    /// # Errors
    /// If no thread can be started.
    pub fn new(notify: impl Fn() + Send + Sync + 'static) -> Result<Self> {
        let mailbox = Arc::new(Mailbox::new(notify));
        Ok(Self {
            runtime: process::runtime()?,
            mailbox,
            jobs: HashMap::new(),
            allowance: ALLOWANCE,
        })
    }

    /// Starts `work`, under a number that no other job of this bridge has.
    pub fn begin(&mut self, job: u32, work: Work) -> Vec<JobMessage> {
        let (host, cancel) =
            (Host { mailbox: Arc::clone(&self.mailbox), job }, CancellationToken::new());
        let work = (work.0)(host.clone(), cancel.clone());
        let work = async move {
            host.tell(match AssertUnwindSafe(work).catch_unwind().await {
                Ok(Ok(outcome)) => Message::Done(outcome),
                Ok(Err(error)) => Message::Failed(error.to_string()),
                Err(_) => Message::Failed("fuelcell failed; please report this".into()),
            });
        };
        self.advance(|jobs, _, runtime| {
            jobs.insert(job, Job { cancel, _task: executor::spawn(runtime, work) });
        })
    }

    /// Answers a message. An answer that nobody waits for is dropped.
    pub fn answer(&mut self, ticket: u32, answer: Answer) -> Vec<JobMessage> {
        self.answer_all([(ticket, answer)])
    }

    /// Answers several messages by their tickets, and moves their jobs on only once.
    pub fn answer_all(
        &mut self,
        answers: impl IntoIterator<Item = (u32, Answer)>,
    ) -> Vec<JobMessage> {
        self.advance(|_, mailbox, _| {
            answers.into_iter().for_each(|(ticket, answer)| mailbox.answer(ticket, answer));
        })
    }

    /// Cancels a job's run, which still gives its report.
    pub fn cancel(&mut self, job: u32) -> Vec<JobMessage> {
        self.advance(|jobs, _, _| jobs.get(&job).iter().for_each(|job| job.cancel.cancel()))
    }

    /// Stops a job whose outcome nobody wants. Messages that it has sent may still come.
    pub fn discard(&mut self, job: u32) -> Vec<JobMessage> {
        self.advance(|jobs, _, _| drop(jobs.remove(&job)))
    }

    /// The host's event loop calls this when it has been notified.
    pub fn take(&mut self) -> Vec<JobMessage> {
        self.allowance = ALLOWANCE;
        self.messages()
    }

    /// Whether the bridge has used up its time on the host's thread, so that even a short job may
    /// move to another until the next [`take`](Self::take). A host avoids that if it first lets its
    /// event loop turn.
    pub fn is_spent(&self) -> bool {
        self.allowance < ALLOWANCE / 2
    }

    fn advance(
        &mut self,
        wake: impl FnOnce(&mut HashMap<u32, Job>, &Mailbox, &Handle),
    ) -> Vec<JobMessage> {
        let Self { runtime, mailbox, jobs, allowance } = self;
        if allowance.is_zero() {
            // With no time left, the jobs' messages must reach the host through its event loop,
            // however soon they come.
            wake(jobs, mailbox, runtime);
            return Vec::new();
        }
        mailbox.expect_host();
        let spent = executor::run_here(runtime, *allowance, || wake(jobs, mailbox, runtime));
        *allowance = allowance.saturating_sub(spent);
        self.messages()
    }

    fn messages(&mut self) -> Vec<JobMessage> {
        let messages = self.mailbox.take();
        for (job, message) in &messages {
            if matches!(message, Message::Done(_) | Message::Failed(_)) {
                self.jobs.remove(job);
            }
        }
        messages
    }
}
