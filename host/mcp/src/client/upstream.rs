//! One configured server, over all its restarts.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use fuelcell::{Call, CancellationToken, Json, Limit, Tool, ToolError};
use tokio::time::{Instant, timeout, timeout_at};

use super::Failure;
use super::link::Link;
use super::pages::Listed;
use super::values::{self, Answer};
use crate::config::Definition;

/// Long enough for `npx` or `uvx` to download a server.
const START_TIMEOUT: Duration = Duration::from_secs(120);
/// How long runs wait for the first list. After that they go on without it, until it comes.
const FIRST_PATIENCE: Duration = Duration::from_secs(15);
/// The same for each later one.
const LATER_PATIENCE: Duration = Duration::from_secs(3);
/// Past this, masking cuts a description or an error short.
const MAX_TEXT_BYTES: usize = 64 << 10;
const MAX_BACKOFF: Duration = Duration::from_secs(60);

pub(super) struct Upstream {
    name: String,
    definition: Definition,
    link: tokio::sync::Mutex<Option<Arc<Link>>>,
    /// Set when the server says that its list changed, or has been restarted.
    is_stale: Arc<AtomicBool>,
    state: Mutex<State>,
    closed: CancellationToken,
}

/// What is known of the server's tools. The last list outlives the server, as a call restarts it.
#[derive(Default)]
struct State {
    tools: Vec<Arc<Listed>>,
    about: Option<String>,
    version: u64,
    reading: Option<Reading>,
    setback: Option<Setback>,
}

/// A task that is reading the list.
#[derive(Clone)]
struct Reading {
    done: CancellationToken,
    wait_until: Instant,
}

struct Setback {
    reason: String,
    retry_at: Instant,
    next_backoff: Duration,
}

impl Upstream {
    pub fn start(name: String, definition: Definition) -> Arc<Self> {
        let upstream = Arc::new(Self {
            name,
            definition,
            link: Default::default(),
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

    pub fn about(&self) -> Option<String> {
        self.state().about.clone()
    }

    pub fn version(&self) -> u64 {
        self.state().version
    }

    pub fn failure(&self) -> Option<Failure> {
        let state = self.state();
        let reason = state.setback.as_ref().map_or("it is still starting", |it| &it.reason);
        (state.version == 0).then(|| self.failed(reason))
    }

    fn failed(&self, reason: &str) -> Failure {
        Failure {
            server: self.name.clone(),
            reason: self.definition.secrets.mask_diagnostic(reason),
        }
    }

    fn masked(&self, description: String) -> String {
        self.definition.secrets.mask(&description, MAX_TEXT_BYTES).unwrap_or(description)
    }

    /// Brings the list up to date, unless that takes too long.
    pub async fn refresh(self: &Arc<Self>) {
        let reading = {
            let mut state = self.state();
            let is_due = match &state.setback {
                Some(setback) => {
                    Instant::now() >= setback.retry_at || self.definition.has_new_login()
                }
                None => self.is_stale.load(Ordering::Relaxed),
            };
            if is_due && state.reading.is_none() {
                self.read_list(&mut state, LATER_PATIENCE);
            }
            state.reading.clone()
        };
        if let Some(Reading { done, wait_until }) = reading {
            _ = timeout_at(wait_until, done.cancelled()).await;
        }
    }

    fn read_list(self: &Arc<Self>, state: &mut State, patience: Duration) {
        let (this, done) = (Arc::clone(self), CancellationToken::new());
        let wait_until = Instant::now() + patience;
        state.reading = Some(Reading { done: done.clone(), wait_until });
        tokio::spawn(async move {
            let _done = done.drop_guard();
            let list = timeout(this.definition.start_timeout.unwrap_or(START_TIMEOUT), async {
                let link = this.link().await?;
                this.is_stale.store(false, Ordering::Relaxed);
                this.state().about = link.about().map(|about| this.masked(about));
                link.list().await
            });
            let list = async {
                let mut list = std::pin::pin!(list);
                if let Ok(list) = timeout_at(wait_until, &mut list).await {
                    return list;
                }
                tracing::warn!("the MCP server `{}` is slow to list its tools", this.name);
                list.await
            };
            if let Some(list) = this.closed.run_until_cancelled(list).await {
                this.keep(list.unwrap_or_else(|_| Err("it does not answer".into())));
            }
        });
    }

    fn keep(&self, list: Result<Vec<Listed>, String>) {
        let mut state = self.state();
        state.reading = None;
        let earlier = state.setback.take();
        match list {
            Ok(tools) => {
                state.tools = tools.into_iter().map(Arc::new).collect();
                state.version += 1;
            }
            Err(reason) => {
                if earlier.as_ref().is_none_or(|earlier| earlier.reason != reason) {
                    tracing::warn!("{}", self.failed(&reason));
                }
                let backoff = earlier.map_or(Duration::ZERO, |earlier| earlier.next_backoff);
                let next_backoff = (backoff * 2).clamp(Duration::from_secs(1), MAX_BACKOFF);
                let retry_at = Instant::now() + backoff;
                state.setback = Some(Setback { reason, retry_at, next_backoff });
            }
        }
    }

    pub fn tools(self: &Arc<Self>) -> Vec<Tool> {
        let state = self.state();
        let enabled = state.tools.iter().filter(|tool| self.definition.allows(&tool.name));
        enabled.map(|listed| self.tool(listed)).collect()
    }

    fn tool(self: &Arc<Self>, listed: &Arc<Listed>) -> Tool {
        // Only one that is nested too deeply fails to parse.
        let schema = |text: &str| serde_json::from_str(text).unwrap_or(serde_json::json!({}));
        let (this, target) = (Arc::clone(self), Arc::clone(listed));
        let mut tool = Tool::raw(&format!("{}:{}", self.name, listed.name), move |call| {
            in_time(this.definition.call_timeout, Arc::clone(&this).call(Arc::clone(&target), call))
        })
        .with_lenient_input_schema(schema(&listed.input_schema));
        if let Some(description) = &listed.description {
            tool = tool.with_description(self.masked(description.clone()));
        }
        if let Some(output) = &listed.output_schema {
            tool = tool.with_output_schema(schema(output));
        }
        if self.definition.asks(&listed.name, listed.is_read_only) {
            tool = tool.ask();
        }
        if listed.is_idempotent {
            tool = tool.idempotent();
        }
        if listed.is_destructive { tool.destructive() } else { tool }
    }

    /// Sends the call once at most. Dropping the future cancels the request.
    async fn call(self: Arc<Self>, tool: Arc<Listed>, call: Call) -> Result<Json, ToolError> {
        let (server, secrets) = (&self.name, &self.definition.secrets);
        let max_bytes = call.limit(Limit::ValueBytes) as usize;
        let too_large = |bytes: usize| ToolError::too_large(bytes as u64);
        let warn = |_: &String| {
            let message = format!(
                "a secret of the MCP server `{server}` was redacted from what `{}` gave",
                call.tool()
            );
            call.warn("SECRET_REDACTED", message);
        };
        values::check_arguments(call.args()).map_err(ToolError::new)?;
        let link = self.link().await.map_err(|it| ToolError::new(self.failed(&it).to_string()))?;
        match link.call(&tool, call.args(), max_bytes).await {
            Answer::Value(value) if value.text().len() > max_bytes => {
                Err(too_large(value.text().len()))
            }
            Answer::Value(value) => {
                match secrets.mask_json(value.text(), max_bytes).inspect(warn) {
                    None => Ok(value),
                    Some(masked) if masked.len() > max_bytes => Err(too_large(masked.len())),
                    Some(masked) => masked.try_into().map_err(|_| {
                        ToolError::unknown("the call was made, but its result holds a secret")
                    }),
                }
            }
            Answer::TooLarge { bytes } => Err(too_large(bytes)),
            Answer::Error(said) => Err(ToolError::new(
                secrets.mask(&said, MAX_TEXT_BYTES).inspect(warn).unwrap_or(said),
            )),
            Answer::Question => Err(ToolError::new(format!(
                "the MCP server `{server}` answered with a question, which a script cannot follow up"
            ))),
            Answer::Unknown(reason) => Err(ToolError::unknown(format!(
                "the MCP server `{server}` gave no result, and the call may have taken effect: {}",
                secrets.mask_diagnostic(&reason)
            ))),
        }
    }

    /// The live connection, which is opened if there is none.
    async fn link(&self) -> Result<Arc<Link>, String> {
        let link = async {
            let mut current = self.link.lock().await;
            if let Some(link) = &*current
                && link.is_alive().await
            {
                return Ok(Arc::clone(link));
            }
            if current.take().is_some() {
                tracing::warn!("the MCP server `{}` stopped, and is being restarted", self.name);
            }
            // Boxed, so that each call's future does not carry room for a handshake.
            let link = Box::pin(Link::open(&self.name, &self.definition, &self.is_stale)).await?;
            self.is_stale.store(true, Ordering::Relaxed);
            Ok(Arc::clone(current.insert(Arc::new(link))))
        };
        self.closed.run_until_cancelled(link).await.unwrap_or_else(|| Err("it was closed".into()))
    }

    pub async fn close(&self) {
        self.closed.cancel();
        self.definition.settle().await;
        let link = self.link.lock().await.take();
        if let Some(link) = link {
            link.close().await;
        }
    }
}

/// Holds a call to its entry's own timeout.
async fn in_time(
    limit: Option<Duration>,
    call: impl Future<Output = Result<Json, ToolError>>,
) -> Result<Json, ToolError> {
    let Some(limit) = limit else { return call.await };
    timeout(limit, call).await.unwrap_or_else(|_| {
        Err(ToolError::unknown(format!(
            "the call passed its server's timeout of {limit:?}, and may have taken effect"
        )))
    })
}
