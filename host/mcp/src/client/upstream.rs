//! One configured server, over all its restarts.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use fuelcell::{Call, CancellationToken, Namespace, Reach};
use tokio::time::{Instant, timeout, timeout_at};

use super::Failure;
use super::exchange::RequestFailure;
use super::link::{About, Link, ToolList};
use super::pages::Listed;
use super::restarts::Restarts;
use super::wire::Flag;
use crate::config::Definition;

/// How long a server has to start, which is long enough for `npx` or `uvx` to download it.
const START_TIMEOUT: Duration = Duration::from_secs(120);
/// How long runs wait for the first list. After that they go on without it, until it comes.
const FIRST_PATIENCE: Duration = Duration::from_secs(15);
/// How long runs wait for each later list.
const LATER_PATIENCE: Duration = Duration::from_secs(3);
/// Past this, masking cuts a description or an error short.
pub(super) const MAX_TEXT_BYTES: usize = 64 << 10;
const MAX_BACKOFF: Duration = Duration::from_secs(60);

pub(super) struct Upstream {
    name: String,
    pub definition: Definition,
    /// Held while a connection is opened, so that there is one at a time.
    opening: tokio::sync::Mutex<()>,
    /// Set when the server says that its list changed, or has been restarted.
    is_stale: Arc<Flag>,
    state: Mutex<State>,
    closed: CancellationToken,
}

/// What a caller wants of a server's list.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Need {
    /// The caller does not wait.
    Nothing,
    /// The caller waits for a list that is being read, unless the server has failed.
    Changes,
    /// As `Changes`, and a list that has expired is read again.
    Listing,
    /// As `Listing`, and the caller also waits for a failed server that is being tried again.
    Calls,
}

impl Need {
    pub fn of(reach: &Reach, server: &str) -> Self {
        if reach.includes(server) { Self::Calls } else { Self::Nothing }
    }
}

/// What is known of the server. The last list outlives the server, as a call restarts it.
#[derive(Default)]
struct State {
    link: Option<Arc<Link>>,
    restarts: Restarts,
    tools: Vec<Arc<Listed>>,
    /// When the tools were listed, and how long the server says that they stay fresh.
    listed: Option<(Instant, Option<Duration>)>,
    about: About,
    version: u64,
    reading: Option<Reading>,
    list_failure: Option<ListFailure>,
}

/// A task that is reading the list.
struct Reading {
    done: CancellationToken,
    patience: Duration,
    /// When callers stop waiting. It counts from the first wait, as until then a busy thread may
    /// have kept the task from starting.
    wait_until: Option<Instant>,
}

impl Reading {
    fn new(patience: Duration) -> Self {
        Self { done: CancellationToken::new(), patience, wait_until: None }
    }

    /// When a caller who starts to wait `now` gives up.
    fn deadline(&mut self, now: Instant) -> Instant {
        *self.wait_until.get_or_insert(now + self.patience)
    }
}

struct ListFailure {
    reason: String,
    retry_at: Instant,
    next_backoff: Duration,
}

impl Upstream {
    pub fn start(name: String, definition: Definition) -> Arc<Self> {
        let upstream = Arc::new(Self {
            name,
            definition,
            opening: Default::default(),
            is_stale: Default::default(),
            state: Default::default(),
            closed: CancellationToken::new(),
        });
        upstream.read_list(&mut upstream.state(), FIRST_PATIENCE);
        upstream
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics under this lock")
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_defined_as(&self, name: &str, definition: &Definition) -> bool {
        self.name == name && self.definition == *definition
    }

    /// The server's namespace, or `None` until it has said what it is.
    pub fn namespace(&self) -> Option<Namespace> {
        let About { description, instructions } = self.state().about.clone();
        let description = Some(description?);
        Some(Namespace { name: self.name.clone(), description, instructions, outage: None })
    }

    /// Grows whenever the tools change.
    pub fn version(&self) -> u64 {
        self.state().version
    }

    pub fn listed(&self) -> Vec<Arc<Listed>> {
        self.state().tools.clone()
    }

    pub fn failure(&self) -> Option<Failure> {
        let state = self.state();
        let reason = state.list_failure.as_ref().map_or("it is still starting", |it| &it.reason);
        (state.version == 0).then(|| self.failed(reason))
    }

    pub fn failed(&self, reason: &str) -> Failure {
        Failure {
            server: self.name.clone(),
            reason: self.definition.secrets.mask_diagnostic(reason),
        }
    }

    pub fn masked(&self, description: String) -> String {
        self.definition.secrets.mask(&description, MAX_TEXT_BYTES).unwrap_or(description)
    }

    /// Starts to bring the list up to date, and waits for that as long as `need` calls for. `need`
    /// is not asked while the list is known to be right.
    pub async fn refresh(self: &Arc<Self>, need: impl FnOnce() -> Need) {
        let (done, wait_until, is_first) = {
            let mut state = self.state();
            let is_due = match &state.list_failure {
                // A sign-in can mend a server, or show more of its tools.
                _ if self.definition.has_new_login() => true,
                Some(list_failure) => Instant::now() >= list_failure.retry_at,
                None => self.is_stale.get(),
            };
            let has_expired = state.list_failure.is_none() && state.has_expired();
            if !is_due && !has_expired && state.reading.is_none() {
                return;
            }
            let need = need();
            if state.reading.is_none() && (is_due || need >= Need::Listing) {
                self.read_list(&mut state, LATER_PATIENCE);
            }
            let least = if state.list_failure.is_some() { Need::Calls } else { Need::Changes };
            let Some(reading) = state.reading.as_mut().filter(|_| need >= least) else { return };
            let is_first = reading.wait_until.is_none();
            (reading.done.clone(), reading.deadline(Instant::now()), is_first)
        };
        if timeout_at(wait_until, done.cancelled()).await.is_err() && is_first {
            tracing::warn!("the MCP server `{}` is slow to list its tools", self.name);
        }
    }

    fn read_list(self: &Arc<Self>, state: &mut State, patience: Duration) {
        let this = Arc::clone(self);
        let done = state.reading.insert(Reading::new(patience)).done.clone();
        tokio::spawn(async move {
            let _done = done.drop_guard();
            let list = this.with_link(|link| {
                this.is_stale.set(false);
                let About { description, instructions } = link.about();
                let [description, instructions] =
                    [description, instructions].map(|text| Some(this.masked(text?)));
                this.state().about = About { description, instructions };
                async move { link.list().await }
            });
            let list = timeout(this.definition.start_timeout.unwrap_or(START_TIMEOUT), list);
            let list = this.closed.run_until_cancelled(list).await;
            // A server that is closed as it starts has not failed.
            if let Some(list) = list.filter(|_| !this.closed.is_cancelled()) {
                this.keep(list.unwrap_or_else(|_| Err("it does not answer".into())).and_then(
                    |list| {
                        list.map_err(|it| {
                            format!("its tools cannot be listed: {}", it.into_reason())
                        })
                    },
                ));
            }
        });
    }

    fn keep(&self, list: Result<ToolList, String>) {
        let mut state = self.state();
        state.reading = None;
        let earlier = state.list_failure.take();
        match list {
            Ok(ToolList { tools, freshness }) => {
                if state.version == 0 {
                    let names: Vec<&str> = tools.iter().map(|tool| &*tool.name).collect();
                    self.definition.check_excluded(&self.name, &names);
                }
                // The version grows only if the tools differ, since a new one costs a new index and
                // a list may expire before every run.
                if state.version == 0 || !state.tools.iter().map(|it| &**it).eq(&tools) {
                    state.tools = tools.into_iter().map(Arc::new).collect();
                    state.version += 1;
                }
                state.listed = Some((Instant::now(), freshness));
            }
            Err(reason) => {
                if earlier.as_ref().is_none_or(|earlier| earlier.reason != reason) {
                    tracing::warn!("{}", self.failed(&reason));
                }
                let backoff = earlier.map_or(Duration::ZERO, |earlier| earlier.next_backoff);
                let next_backoff = (backoff * 2).clamp(Duration::from_secs(1), MAX_BACKOFF);
                let retry_at = Instant::now() + backoff;
                state.list_failure = Some(ListFailure { reason, retry_at, next_backoff });
            }
        }
    }

    /// Does `work` on the live connection, and again on a new one if the server was gone before
    /// the request reached it. The outer error is why there is no connection.
    pub async fn with_link<T, F: Future<Output = Result<T, RequestFailure>>>(
        &self,
        work: impl Fn(Arc<Link>) -> F,
    ) -> Result<Result<T, RequestFailure>, String> {
        let mut is_last_try = false;
        loop {
            let live = self.state().live_link();
            let link = match live {
                Some(link) => link,
                // This future is boxed, so that each call's future does not carry room for a
                // handshake.
                None => Box::pin(self.open_link()).await?,
            };
            match work(Arc::clone(&link)).await {
                Err(RequestFailure::Unsent(_)) if !is_last_try && !link.is_alive() => {
                    is_last_try = true
                }
                outcome => return Ok(outcome),
            }
        }
    }

    async fn open_link(&self) -> Result<Arc<Link>, String> {
        let link = async {
            let _turn = self.opening.lock().await;
            if let Some(link) = self.state().live_link() {
                return Ok(link);
            }
            if self.state().link.take().is_some() {
                tracing::warn!("the MCP server `{}` stopped, and is being restarted", self.name);
            }
            let link = Link::open(&self.name, &self.definition, &self.is_stale).await?;
            self.is_stale.set(true);
            Ok(Arc::clone(self.state().link.insert(Arc::new(link))))
        };
        self.closed.run_until_cancelled(link).await.unwrap_or_else(|| Err("it was closed".into()))
    }

    /// Notes that `call` uses `link`, and says whether its run may miss what an earlier connection
    /// kept.
    pub fn is_restarted_for(&self, call: &Call, link: &Link) -> bool {
        link.has_state() && self.state().restarts.is_new_to_run(call, &self.name, link.number)
    }

    pub async fn close(&self) {
        self.closed.cancel();
        let _turn = self.opening.lock().await;
        let link = self.state().link.take();
        if let Some(link) = link {
            link.close().await;
        }
        self.definition.settle().await;
    }
}

impl State {
    fn live_link(&self) -> Option<Arc<Link>> {
        self.link.clone().filter(|link| link.is_alive())
    }

    fn has_expired(&self) -> bool {
        let known = self.link.as_ref().zip(self.listed);
        known.is_some_and(|(link, (at, freshness))| link.has_expired(at.elapsed(), freshness))
    }
}

#[test]
fn a_slow_first_compile_does_not_use_up_the_wait_for_a_server() {
    let mut reading = Reading::new(FIRST_PATIENCE);
    let compiled = Instant::now() + 2 * FIRST_PATIENCE;
    assert_eq!(reading.deadline(compiled), compiled + FIRST_PATIENCE);
    assert_eq!(reading.deadline(compiled + FIRST_PATIENCE), compiled + FIRST_PATIENCE);
}
