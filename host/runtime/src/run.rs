use std::any::Any;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Serialize;
use tokio::runtime::{Handle, Runtime};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;
use tracing::field::Empty;

use crate::execution::{Handles, Options, RunKind};
use crate::limits::millis;
use crate::policy::{Glob, globs};
use crate::random::Entropy;
use crate::{
    Events, Journal, JournalStore, Json, Level, Limit, Reach, Report, Ruling, RunError, RunHandle,
    Sandbox, State, Tools,
};

/// One run, not yet started. Await it on a Tokio runtime that has timers on, call
/// [`blocking`](Self::blocking), or [`start`](Self::start) it to rule on its calls while it lives.
/// Dropping its future stops the script and its tools.
///
/// An option that cannot apply is an [`InvalidRequest`](crate::ErrorCode::InvalidRequest): a
/// ruling on a new run, a tool or a store on a replay, or a setting that differs from a journal's.
///
/// ```
/// use fuelcell::{Call, Event, Sandbox, Tools};
///
/// struct Tenant(&'static str);
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let sandbox = Sandbox::builder().build()?;
/// let tools = Tools::new().tool("whoami", |(): (), call: Call| async move {
///     Ok(call.context::<Tenant>().map(|tenant| tenant.0))
/// });
///
/// let mut run = sandbox.run("console.log(await callTool('whoami'))").tools(tools).context(Tenant("acme"));
/// let mut events = run.events();
/// let report = tokio::spawn(run.into_future());
/// while let Some(event) = events.next().await {
///     if let Event::Console(line) = event {
///         assert_eq!(line.text, "acme");
///     }
/// }
/// assert!(report.await?.success);
/// # Ok(())
/// # }
/// ```
#[must_use = "a run does nothing until it is awaited"]
pub struct Run {
    sandbox: Sandbox,
    kind: RunKind,
    options: Options,
}

/// Drives the runs of callers that have no runtime.
static RUNTIME: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    runtime.worker_threads(1).thread_name("fuelcell").enable_all().build()
});

impl Sandbox {
    /// Prepares a run of `script`. Await it, or call [`Run::blocking`].
    pub fn run(&self, script: impl Into<Arc<str>>) -> Run {
        Run::new(self, RunKind::New(script.into(), Entropy::new()))
    }

    /// Prepares to go on with a paused or interrupted run. Finished calls are not made again.
    ///
    /// The script, globals, prelude, state and limits come from the journal, and the tools from this
    /// sandbox. A call must pass the journal's allow, block and ask lists as well as this sandbox's
    /// policy. A journal that has a verdict gives its report again.
    ///
    /// ```
    /// use fuelcell::Sandbox;
    ///
    /// let sandbox = Sandbox::builder().tool("mail:send", || async { Ok("sent") }).ask("mail:*").build()?;
    ///
    /// let paused = sandbox.run("await callTool('mail:send')").blocking();
    /// let (id, journal) = (paused.pending[0].id, paused.journal.unwrap());
    ///
    /// let report = sandbox.resume(journal).approve(id).blocking();
    /// assert_eq!(report.parse::<&str>()?, "sent");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn resume(&self, journal: Journal) -> Run {
        Run::new(self, RunKind::Resume(journal))
    }

    /// Prepares to run a journal again, with no tools and no waiting, as far as it goes.
    pub fn replay(&self, journal: Journal) -> Run {
        Run::new(self, RunKind::Replay(journal))
    }
}

impl Run {
    fn new(sandbox: &Sandbox, kind: RunKind) -> Self {
        Self { sandbox: sandbox.clone(), kind, options: Options::default() }
    }

    fn with(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(&mut self.options);
        self
    }

    /// The id that the run's report, events and journal have.
    pub fn id(&self) -> &str {
        self.kind.run_id()
    }

    /// The namespaces that the script and its prelude may call.
    pub fn reach(&self) -> Reach {
        let (script, preludes) = match &self.kind {
            RunKind::New(script, _) => {
                (script, [&self.sandbox.0.settings.realm.prelude, &self.options.inputs.prelude])
            }
            RunKind::Resume(journal) | RunKind::Replay(journal) => {
                (&journal.start().script, [&journal.start().prelude, &None])
            }
        };
        Reach::of(preludes.into_iter().flatten().chain([script]).map(|code| &**code))
    }

    /// Gives this run tools of its own, in front of the sandbox's.
    pub fn tools(self, tools: Tools) -> Self {
        self.with(|run| run.tools = Some(tools))
    }

    /// Gives tools and the policy hook a value, such as a tenant, that the script cannot see.
    /// They read it with [`Call::context`](crate::Call::context).
    pub fn context(self, context: impl Any + Send + Sync) -> Self {
        self.with(|run| run.context = Some(Arc::new(context)))
    }

    /// Picks another level. Limits that the sandbox overrides stay overridden.
    pub fn level(self, level: Level) -> Self {
        self.with(|run| run.inputs.level = Some(level))
    }

    /// Overrides one limit.
    pub fn limit(self, limit: Limit, value: u64) -> Self {
        self.with(|run| _ = run.inputs.overrides.insert(limit, value))
    }

    /// Sets [`Limit::TimeoutMs`].
    pub fn timeout(self, timeout: Duration) -> Self {
        self.limit(Limit::TimeoutMs, millis(timeout))
    }

    /// Fixes the script's random numbers, which otherwise come from a seed that the OS draws.
    pub fn seed(self, seed: u64) -> Self {
        self.with(|run| run.inputs.seed = Some(seed))
    }

    /// Gives the script values to `load`. If it stores any and succeeds, [`Report::state`] has the
    /// state for the next run.
    pub fn state(self, state: State) -> Self {
        self.with(|run| run.inputs.state = Some(state))
    }

    /// Gives the script a time zone, by its IANA name, in place of the sandbox's.
    pub fn time_zone(self, name: impl Into<Arc<str>>) -> Self {
        self.with(|run| run.inputs.time_zone = Some(name.into()))
    }

    /// As [`SandboxBuilder::global`](crate::SandboxBuilder::global), for this run alone.
    pub fn global(self, name: impl Into<String>, value: impl Serialize) -> Self {
        self.with(|run| _ = run.inputs.globals.insert(name.into(), Json::new(&value)))
    }

    /// As [`SandboxBuilder::prelude`](crate::SandboxBuilder::prelude), for this run alone. It runs
    /// after the sandbox's.
    pub fn prelude(self, prelude: impl Into<Arc<str>>) -> Self {
        self.with(|run| run.inputs.prelude = Some(prelude.into()))
    }

    /// Ends the run, with a report, as soon as `token` is cancelled.
    pub fn cancel_on(self, token: CancellationToken) -> Self {
        self.with(|run| run.cancel = token)
    }

    /// A token that cancels this run.
    pub fn cancel_token(&self) -> CancellationToken {
        self.options.cancel.clone()
    }

    /// Streams the run's events as they happen. A resumed run does not repeat earlier ones.
    pub fn events(&mut self) -> Events {
        Events::new(self.options.events.subscribe(), Arc::clone(self.kind.run_id()), None)
    }

    /// As [`SandboxBuilder::consent`](crate::SandboxBuilder::consent), for this run, which also
    /// trusts what the sandbox does. On a resume it adds to the rule that the journal has.
    pub fn consent(self, trusted: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.with(|run| run.consent = Some(globs(trusted)))
    }

    /// Exempts more tools from [`consent`](Self::consent), also in the calls that a resumed run has
    /// pending. The journal does not keep this, and an ask list still applies.
    pub fn trust(self, glob: impl Into<String>) -> Self {
        self.with(|run| run.exempt.push(Glob::from(glob.into())))
    }

    /// Puts the journal in [`Report::journal`], even if the run does not pause.
    pub fn record(self) -> Self {
        self.with(|run| run.record = true)
    }

    /// Also writes the journal ahead to `store`, so that the run survives a crash.
    pub fn journal(self, store: impl JournalStore) -> Self {
        self.record().with(|run| run.store = Some(Box::new(store)))
    }

    /// Gives a resumed run the ruling on one of its pending calls.
    pub fn rule(self, ruling: Ruling) -> Self {
        self.with(|run| run.rulings.push(ruling))
    }

    /// Rules [`Ruling::approve`].
    pub fn approve(self, id: u32) -> Self {
        self.rule(Ruling::approve(id))
    }

    /// Approves each call that is now pending for the reason [`Ask`](crate::PendingReason::Ask),
    /// and has no other ruling.
    pub fn approve_all(self) -> Self {
        self.with(|run| run.approve_all = true)
    }

    /// Rules [`Ruling::deny`].
    pub fn deny(self, id: u32) -> Self {
        self.rule(Ruling::deny(id))
    }

    /// Rules [`Ruling::answer`].
    pub fn answer(self, id: u32, result: Json) -> Self {
        self.rule(Ruling::answer(id, result))
    }

    /// Rules [`Ruling::fail`].
    pub fn fail(self, id: u32, message: &str) -> Self {
        self.rule(Ruling::fail(id, message))
    }

    /// Starts the run on a task of its own: of the current Tokio runtime, if there is one.
    pub fn start(self) -> RunHandle {
        match Handle::try_current().or_else(|_| self.own_runtime().map(|it| it.handle().clone())) {
            Ok(runtime) => self.start_with(|task| drop(runtime.spawn(task))),
            Err(report) => {
                let (handle, reports, _) = self.with_handle();
                reports.send_replace(Some(*report));
                handle
            }
        }
    }

    /// As [`start`](Self::start), for an executor of your own. `spawn` gets the run's task, and must
    /// see that it is polled within the context of a Tokio runtime.
    pub fn start_with(self, spawn: impl FnOnce(BoxFuture<'static, ()>)) -> RunHandle {
        let (handle, reports, run) = self.with_handle();
        spawn(
            run.into_future().map(move |report| drop(reports.send_replace(Some(report)))).boxed(),
        );
        handle
    }

    /// Gives the run a handle. Returns the handle, the sender of its last report, and the run.
    fn with_handle(mut self) -> (RunHandle, watch::Sender<Option<Report>>, Self) {
        let (commands, handles) = Handles::new();
        self.options.handles = handles;
        // The handle must not cancel other runs that share the caller's token.
        self.options.cancel = self.options.cancel.child_token();
        let (reports, last_report) = watch::channel(None);
        let (id, log) = (Arc::clone(self.kind.run_id()), self.options.events.subscribe());
        (RunHandle { id, commands, log, last_report, cancel: self.cancel_token() }, reports, self)
    }

    /// Runs to the end on this thread, with no runtime of yours.
    pub fn blocking(self) -> Report {
        let run = || match self.own_runtime() {
            Ok(runtime) => runtime.block_on(self.into_future()),
            Err(report) => *report,
        };
        if Handle::try_current().is_err() {
            return run();
        }
        // Tokio panics if a thread of one runtime blocks on another.
        std::thread::scope(|scope| scope.spawn(run).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn own_runtime(&self) -> Result<&'static Runtime, Box<Report>> {
        RUNTIME.as_ref().map_err(|error| {
            let error = RunError::internal("no runtime could be started", error);
            Box::new(Report::failed(self.kind.run_id(), error))
        })
    }
}

impl IntoFuture for Run {
    type Output = Report;
    type IntoFuture = BoxFuture<'static, Report>;

    fn into_future(self) -> Self::IntoFuture {
        let Self { sandbox, kind, options } = self;
        let span = tracing::info_span!("run", outcome = Empty, fuel = Empty, calls = Empty);
        let run = async move {
            if Handle::try_current().is_err() {
                let message = "a run must be awaited on a Tokio runtime; elsewhere, use `blocking`";
                return Report::failed(kind.run_id(), RunError::invalid_request(message));
            }
            let report = crate::execution::execute(&sandbox, kind, options).await;
            sandbox.0.metrics.record(&report);
            report
        };
        run.instrument(span).boxed()
    }
}
