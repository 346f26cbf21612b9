//! A run for as long as this process has it, which may be over several instances of the guest.

use std::collections::BTreeSet;
use std::future::poll_fn;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::time::Instant;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::announce::announce;
use super::start::{self, NewRun};
use super::{Execution, Handles, Options, RunKind, conclude, replay, resume};
use crate::events::Emitter;
use crate::journal::{Record, Recorder, Start};
use crate::policy::Glob;
use crate::random::Entropy;
use crate::sandbox::GuardInput;
use crate::tools::{RunContext, RunTools};
use crate::{Ending, Event, Journal, Report, RunError, Sandbox};

/// How long a cancelled run waits for its store to take the last records.
const CANCEL_GRACE: Duration = Duration::from_secs(1);

pub(super) struct Session<'s> {
    pub sandbox: &'s Sandbox,
    pub guard_input: GuardInput,
    pub recorder: Recorder,
    pub events: Emitter,
    pub handles: Handles,
    pub cancel: CancellationToken,
    /// The trusted globs, if this process requires consent whatever the journal says.
    pub consent: Option<Vec<Glob>>,
    pub exempt: Vec<Glob>,
    /// Whether the journal comes from another process, whose tools and guard may have been
    /// different.
    pub is_foreign: bool,
    pub context: Arc<RunContext>,
    /// Tells the work that tools have spawned when the run is over in this process.
    _ended: DropGuard,
}

pub(crate) async fn execute(sandbox: &Sandbox, kind: RunKind, options: Options) -> Report {
    let checked = options.check(&kind);
    match (kind, checked) {
        (RunKind::New(script, entropy), Ok(())) => run(sandbox, script, entropy, options).await,
        (RunKind::New(_, entropy), Err(error)) => refuse(&entropy, *error, options),
        // These futures are boxed, so that the future of a new run stays small.
        (RunKind::Resume(journal), Ok(())) => resume(sandbox, journal, options).boxed().await,
        (RunKind::Replay(journal), Ok(())) => replay(sandbox, journal, options).boxed().await,
        (RunKind::Resume(journal) | RunKind::Replay(journal), Err(error)) => {
            let report = Report::failed(&journal.start().run_id, *error);
            Report { journal: Some(journal), ..report }
        }
    }
}

fn refuse(entropy: &Entropy, error: RunError, mut options: Options) -> Report {
    options.events.emit(|| Event::Ended(Ending { success: false, code: Some(error.code) }));
    Report::failed(&entropy.run_id, error)
}

async fn run(
    sandbox: &Sandbox,
    script: Arc<str>,
    entropy: Entropy,
    mut options: Options,
) -> Report {
    let began = Instant::now();
    let NewRun { start, guard_input, refusal } =
        match start::prepare(sandbox, script, &entropy, &mut options).await {
            Ok(new_run) => new_run,
            Err(error) => return refuse(&entropy, *error, options),
        };
    let (recorder, wants_journal) = (Recorder::begin(start, options.store.take()), options.record);
    let mut session = Session::new(sandbox, guard_input, recorder, options);
    let mut report = match refusal {
        Some(refusal) => session.end_unstarted(*refusal, began).await,
        None => session.execute_new(began).await,
    };
    if report.is_paused() {
        report = session.stay_parked(report).boxed().await;
    }
    // A paused run cannot go on without its journal, so its report always has one.
    if wants_journal || report.is_paused() {
        report.journal = session.recorder.into_journal();
    }
    report
}

async fn resume(sandbox: &Sandbox, journal: Journal, mut options: Options) -> Report {
    let (rulings, approve_all) = (std::mem::take(&mut options.rulings), options.approve_all);
    let mut session = Session::of_journal(sandbox, journal, options);
    // Listeners heard the events of the old records when those were made.
    session.events.is_catching_up = true;
    let report = match resume::resume(&mut session, rulings, approve_all, None).await {
        Ok(report) if report.is_paused() => Ok(session.stay_parked(report).await),
        other => other,
    };
    session.with_journal(report)
}

async fn replay(sandbox: &Sandbox, journal: Journal, options: Options) -> Report {
    let mut session = Session::of_journal(sandbox, journal, options);
    let report = replay::reproduce(&mut session).await;
    session.with_journal(report)
}

/// The tools that a call has reached.
fn called_tools(journal: &Journal) -> BTreeSet<Arc<str>> {
    let (mut asked, mut called) = (Vec::new(), BTreeSet::new());
    for record in journal.records() {
        match record {
            Record::Call { tool, .. } => asked.push(tool),
            Record::Begin { id, .. } => called.extend(asked.get(*id as usize).copied().cloned()),
            _ => {}
        }
    }
    called
}

impl<'s> Session<'s> {
    fn new(
        sandbox: &'s Sandbox,
        guard_input: GuardInput,
        recorder: Recorder,
        options: Options,
    ) -> Self {
        let Options { events, handles, cancel, consent, exempt, context, .. } = options;
        let consent = sandbox.0.settings.rules.trust_with(consent.as_ref());
        let (start, ended) = (recorder.journal().start(), cancel.child_token());
        let (id, limits) = (Arc::clone(&start.run_id), start.limits);
        let called_before = called_tools(recorder.journal());
        Self {
            sandbox,
            guard_input,
            recorder,
            events,
            handles,
            cancel,
            consent,
            exempt,
            is_foreign: false,
            _ended: ended.clone().drop_guard(),
            context: Arc::new(RunContext {
                id,
                context,
                ended,
                limits,
                warnings: Default::default(),
                called_before,
            }),
        }
    }

    fn of_journal(sandbox: &'s Sandbox, journal: Journal, mut options: Options) -> Self {
        let (start, tools) = (journal.start(), options.tools.take());
        let script = Arc::clone(&start.script);
        let guard_input =
            GuardInput::new(&sandbox.0.settings, script, start.level, &start.limits, tools);
        let recorder = Recorder::resume(journal, options.store.take());
        Self { is_foreign: true, ..Self::new(sandbox, guard_input, recorder, options) }
    }

    /// Puts the journal in the report, even that of an error, since the caller may hold no other
    /// copy.
    fn with_journal(self, report: Result<Report, Box<RunError>>) -> Report {
        let report = report.unwrap_or_else(|error| Report::failed(&self.start().run_id, *error));
        Report { journal: self.recorder.into_journal(), ..report }
    }

    pub fn tools(&self) -> &RunTools {
        &self.guard_input.tools
    }

    pub fn start(&self) -> &Arc<Start> {
        self.recorder.journal().start()
    }

    async fn execute_new(&mut self, began: Instant) -> Report {
        let error = match Execution::new(self, began).await {
            Ok(mut run) => {
                run.clock.start();
                let exit = run.drive().await;
                return run.conclude(exit).await;
            }
            Err(error) => error,
        };
        self.end_unstarted(*error, began).await
    }

    /// Ends a run that was refused, or never got its instance.
    async fn end_unstarted(&mut self, error: RunError, began: Instant) -> Report {
        let mut report = Report::failed(&self.start().run_id, error);
        report.stats.duration = conclude::as_ms(began.elapsed());
        self.close(0, Record::end(0, &report, Some(Vec::new())), report).await
    }

    /// Serves the run's handles while it has no instance, and wakes it for their rulings.
    async fn stay_parked(&mut self, mut report: Report) -> Report {
        while report.is_paused() && self.handles.may_rule() {
            self.handles.answer(|| report.pending.clone(), || report.clone());
            let commanded = poll_fn(|cx| self.handles.poll(cx));
            match self.cancel.run_until_cancelled(commanded).await {
                Some(None) => {}
                Some(Some((rulings, sender))) => {
                    // If the run cannot take the rulings, it stays parked, and their sender gets
                    // the error.
                    report =
                        resume::resume(self, rulings, false, Some(sender)).await.unwrap_or(report);
                }
                None => {
                    report.fail(RunError::cancelled());
                    let (at, _) = self.recorder.journal().last_times();
                    let line_numbers = std::mem::take(&mut self.events.line_numbers);
                    let delivered = self.recorder.journal().records().len();
                    return self
                        .close(delivered, Record::end(at, &report, Some(line_numbers)), report)
                        .await;
                }
            }
        }
        report
    }

    /// Stores the record of a pause or an end. If the store fails, so does the run, whatever its
    /// outcome was: the store holds a journal with no end, and another resume may be using that.
    ///
    /// Listeners have heard of the records that were `delivered`, and now hear of the rest.
    pub async fn close(&mut self, delivered: usize, last: Record, mut report: Report) -> Report {
        self.recorder.push(last);
        let mut written = Ok(());
        if !self.recorder.is_stored() {
            written = self.write_unless_cancelled().boxed().await;
        }
        self.handles.confirm_rulings(written.clone());
        match written {
            Ok(()) if self.recorder.has_failed() => {}
            Ok(()) => {
                for record in &self.recorder.journal().records()[delivered..] {
                    announce(record, &report.calls, &mut self.events);
                }
            }
            Err(error) => report.fail(*error),
        }
        report
    }

    async fn write_unless_cancelled(&mut self) -> Result<(), Box<RunError>> {
        if let Some(written) = self.cancel.run_until_cancelled(self.recorder.write()).await {
            return written;
        }
        let written = tokio::time::timeout(CANCEL_GRACE, self.recorder.write()).await;
        written.unwrap_or_else(|_| Err(RunError::cancelled().into()))
    }
}
