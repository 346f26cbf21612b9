//! One configured server, over all its restarts.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use fuelcell::{Call, CancellationToken, Json, Tool, ToolError};
use rmcp::model::{self, CallToolRequestParams};
use serde_json::Value;
use tokio::time::{Instant, timeout, timeout_at};

use super::link::Link;
use super::{Failure, values};
use crate::config::Definition;

/// Long enough for `npx` or `uvx` to download a server.
const START_TIMEOUT: Duration = Duration::from_secs(120);
/// How long runs wait for the first list. After that they go on without it, until it comes.
const FIRST_PATIENCE: Duration = Duration::from_secs(15);
/// The same for each later one.
const LATER_PATIENCE: Duration = Duration::from_secs(3);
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
    tools: Vec<model::Tool>,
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
            reason: self.definition.secrets.mask_diagnostic(reason.into()),
        }
    }

    /// Brings the list up to date, unless that takes too long.
    pub async fn refresh(self: &Arc<Self>) {
        let reading = {
            let mut state = self.state();
            let is_due = match &state.setback {
                Some(setback) => Instant::now() >= setback.retry_at,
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
            let list = timeout(START_TIMEOUT, async {
                let link = this.link().await?;
                this.is_stale.store(false, Ordering::Relaxed);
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

    fn keep(&self, list: Result<Vec<model::Tool>, String>) {
        let mut state = self.state();
        state.reading = None;
        let earlier = state.setback.take();
        match list {
            Ok(tools) => (state.tools, state.version) = (tools, state.version + 1),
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
        let disabled = &self.definition.disabled_tools;
        let state = self.state();
        let enabled = state.tools.iter().filter(|tool| !disabled.iter().any(|it| *it == tool.name));
        enabled.map(|listed| self.tool(listed)).collect()
    }

    fn tool(self: &Arc<Self>, listed: &model::Tool) -> Tool {
        let secrets = &self.definition.secrets;
        let schema = |schema: &model::JsonObject| {
            let schema = Value::Object(schema.clone());
            let masked = secrets.mask_json(&schema.to_string());
            masked.map_or(schema, |masked| serde_json::from_str(&masked).unwrap_or_default())
        };
        let (this, name) = (Arc::clone(self), listed.name.clone());
        let mut tool = Tool::raw(&format!("{}:{name}", self.name), move |call| {
            Arc::clone(&this).call(CallToolRequestParams::new(name.clone()), call)
        })
        .with_lenient_input_schema(schema(&listed.input_schema));
        if let Some(description) = listed.description.as_deref().or(listed.title.as_deref()) {
            tool = tool.with_description(secrets.mask(description.into()));
        }
        if let Some(output) = &listed.output_schema {
            tool = tool.with_output_schema(schema(output));
        }
        let hints = listed.annotations.clone().unwrap_or_default();
        let is_read_only = hints.read_only_hint == Some(true);
        if is_read_only || hints.is_idempotent() {
            tool = tool.idempotent();
        }
        if !is_read_only && hints.is_destructive() { tool.destructive() } else { tool }
    }

    /// Sends the call once at most. Dropping the future cancels the request.
    async fn call(
        self: Arc<Self>,
        request: CallToolRequestParams,
        call: Call,
    ) -> Result<Json, ToolError> {
        let secrets = &self.definition.secrets;
        let arguments = values::arguments(call.args()).map_err(ToolError::new)?;
        let link = self.link().await.map_err(|it| ToolError::new(self.failed(&it).to_string()))?;
        let result = link.call(request.with_arguments(arguments), secrets).await?;
        values::plain(&result, secrets)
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
        let link = self.link.lock().await.take();
        if let Some(link) = link {
            link.close().await;
        }
    }
}
