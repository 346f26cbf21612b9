use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::runtime::{Handle, Runtime};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;
use tracing::field::Empty;

use crate::journal::{DynStore, Reply};
use crate::limits::{Overrides, millis};
use crate::policy::{DENIED, Glob};
use crate::{
    Event, Events, Journal, JournalStore, Json, Level, Limit, Report, RunError, Sandbox, Tools,
};

/// One run, not yet started. Await it on a Tokio runtime that has timers on, or call
/// [`blocking`](Self::blocking). Dropping its future stops the script and its tools.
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
    subject: Subject,
    options: Options,
}

pub(crate) enum Subject {
    Script(Arc<str>),
    Resume(Journal),
    Replay(Journal),
}

#[derive(Default)]
pub(crate) struct Options {
    pub level: Option<Level>,
    pub overrides: Overrides,
    pub tools: Option<Tools>,
    pub context: Option<Arc<dyn Any + Send + Sync>>,
    pub seed: Option<u64>,
    pub cancel: CancellationToken,
    pub events: Option<mpsc::UnboundedSender<Event>>,
    pub trust: Option<Vec<Glob>>,
    pub also_trusted: Vec<Glob>,
    pub record: bool,
    pub store: Option<Box<dyn DynStore>>,
    pub rulings: BTreeMap<u32, Ruling>,
    pub approve_all: bool,
}

/// What the resumer says of a pending call.
pub(crate) enum Ruling {
    Approve,
    Reply(Reply),
}

impl Run {
    pub(crate) fn new(sandbox: &Sandbox, subject: Subject) -> Self {
        Self { sandbox: sandbox.clone(), subject, options: Options::default() }
    }

    fn with(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(&mut self.options);
        self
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

    /// Picks another level. Limits that the sandbox overrides stay overridden. A resumed run keeps
    /// the level that it started with.
    pub fn level(self, level: Level) -> Self {
        self.with(|run| run.level = Some(level))
    }

    /// Overrides one limit. A resumed run keeps the limits that it started with.
    pub fn limit(mut self, limit: Limit, value: u64) -> Self {
        self.options.overrides.insert(limit, value);
        self
    }

    /// Sets [`Limit::TimeoutMs`].
    pub fn timeout(self, timeout: Duration) -> Self {
        self.limit(Limit::TimeoutMs, millis(timeout))
    }

    /// Fixes the script's random numbers, which otherwise come from a seed that the OS draws.
    pub fn seed(self, seed: u64) -> Self {
        self.with(|run| run.seed = Some(seed))
    }

    /// Ends the run, with a report, as soon as `token` is cancelled.
    pub fn cancel_on(self, token: CancellationToken) -> Self {
        self.with(|run| run.cancel = token)
    }

    /// A token that cancels this run.
    pub fn cancel_token(&self) -> CancellationToken {
        self.options.cancel.clone()
    }

    /// Streams console lines and calls as they happen. A resumed run does not repeat earlier ones.
    pub fn events(&mut self) -> Events {
        let (sender, receiver) = mpsc::unbounded_channel();
        self.options.events = Some(sender);
        Events(receiver)
    }

    /// Pauses for an approval before each call to a [destructive](crate::Tool::destructive) tool,
    /// unless it matches one of the `trusted` globs. The journal keeps this rule, so it holds
    /// wherever the run is resumed.
    pub fn consent(self, trusted: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let trusted = trusted.into_iter().map(|glob| Glob::from(glob.into()));
        self.with(|run| run.trust = Some(trusted.collect()))
    }

    /// Exempts more tools from the [`consent`](Self::consent) of a resumed run, also in the calls
    /// that are pending. The journal does not keep this, and an ask list still applies.
    pub fn trust(self, glob: impl Into<String>) -> Self {
        self.with(|run| run.also_trusted.push(Glob::from(glob.into())))
    }

    /// Keeps a journal in memory, for [`Report::journal`].
    pub fn record(self) -> Self {
        self.with(|run| run.record = true)
    }

    /// Also writes the journal ahead to `store`, so that the run survives a crash.
    pub fn journal(self, store: impl JournalStore) -> Self {
        self.record().with(|run| run.store = Some(Box::new(store)))
    }

    /// Lets the pending call `id` of a resumed run start, or start again if it is in doubt.
    pub fn approve(self, id: u32) -> Self {
        self.rule(id, Ruling::Approve)
    }

    /// Approves each call that is now pending for the reason [`Ask`](crate::PendingReason::Ask).
    pub fn approve_all(self) -> Self {
        self.with(|run| run.approve_all = true)
    }

    /// Rejects the pending call `id` in the script.
    pub fn deny(self, id: u32) -> Self {
        self.rule(id, Ruling::Reply(Reply::Denied(DENIED.into())))
    }

    /// Gives the pending call `id` a result, without calling its tool.
    pub fn answer(self, id: u32, result: Json) -> Self {
        self.rule(id, Ruling::Reply(Reply::Ok(result)))
    }

    /// Gives the pending call `id` a tool's failure, without calling its tool.
    pub fn fail(self, id: u32, message: &str) -> Self {
        self.rule(id, Ruling::Reply(Reply::error(message)))
    }

    fn rule(mut self, id: u32, ruling: Ruling) -> Self {
        self.options.rulings.insert(id, ruling);
        self
    }

    /// Runs to the end on this thread, with no runtime of yours.
    pub fn blocking(self) -> Report {
        static RUNTIME: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
            let mut runtime = tokio::runtime::Builder::new_multi_thread();
            runtime.worker_threads(1).thread_name("fuelcell").enable_all().build()
        });
        let run = || match &*RUNTIME {
            Ok(runtime) => runtime.block_on(self.into_future()),
            Err(error) => RunError::internal("no runtime could be started", error).into(),
        };
        if Handle::try_current().is_err() {
            return run();
        }
        // Tokio panics if a thread of one runtime blocks on another.
        std::thread::scope(|scope| scope.spawn(run).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl IntoFuture for Run {
    type Output = Report;
    type IntoFuture = BoxFuture<'static, Report>;

    fn into_future(self) -> Self::IntoFuture {
        let Self { sandbox, subject, options } = self;
        let span = tracing::info_span!("run", outcome = Empty, fuel = Empty, calls = Empty);
        let run = async move {
            if Handle::try_current().is_err() {
                let message = "a run must be awaited on a Tokio runtime; elsewhere, use `blocking`";
                return RunError::invalid_request(message).into();
            }
            let report = crate::execution::execute(&sandbox, subject, options).await;
            sandbox.0.metrics.record(&report);
            report
        };
        run.instrument(span).boxed()
    }
}
