//! The MCP server that runs scripts.

mod consent;
mod input;
mod keeper;
mod offer;
mod progress;
mod question;
mod run;
mod sessions;

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, Mutex};

use fuelcell::{Agent, BoxError, CancellationToken, Conversation, Json, Report, Sandbox};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{RequestContext, ServerInitializeError, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::io::{AsyncRead, AsyncWrite};

use self::input::ClientPipes;
use self::keeper::KeptRuns;
pub use self::keeper::{Found, Keeper, Kept};
use self::offer::Offer;
pub use self::sessions::{Memory, Sessions};
use crate::Servers;
use crate::Source;

/// The length at which Claude Code silently cuts a tool's description, which would hide
/// declarations.
const MAX_DESCRIPTION_CHARS: usize = 2048;
/// The model's tool for a run that was left paused.
const GET_RESULT: &str = "get_result";

type PauseHandler = dyn Fn(Report) -> BoxFuture<'static, Result<(), BoxError>> + Send + Sync;
type Context = RequestContext<RoleServer>;

/// Serves an [`Agent`] over the tools of a sandbox and of some MCP servers.
///
/// It is an [`rmcp::ServerHandler`], so it can be served on any of rmcp's transports. Give each
/// connection a clone: a clone starts with nothing stored, and shares no state with another.
#[derive(Clone)]
#[must_use]
pub struct Server {
    source: Source,
    on_pause: Option<Arc<PauseHandler>>,
    kept_runs: Option<Arc<KeptRuns>>,
    /// Shared storage which, if present, takes the place of `waiting` and of the connection's
    /// conversation.
    sessions: Option<Arc<dyn Sessions>>,
    /// The name under which the client's answers are recorded. With none, the client is not asked.
    approver: Option<String>,
    /// The runs that wait for a retry. Clones share them, because over HTTP a client's answers may
    /// come to another clone.
    waiting: Arc<consent::Waiting>,
    connection: Connection,
}

/// What belongs to one client.
#[derive(Default)]
struct Connection {
    conversation: Conversation,
    offer: Offer,
    input_ended: CancellationToken,
    /// Whether the connection lasts from one request to the next even where the protocol has no
    /// sessions.
    is_piped: bool,
    /// The tools that the person has allowed for as long as the connection lasts.
    allowed: Mutex<BTreeSet<Arc<str>>>,
}

impl Connection {
    fn allow(&self, tools: BTreeSet<Arc<str>>) {
        self.allowed.lock().expect("nothing panics under this lock").extend(tools);
    }

    fn allows(&self, tool: &str) -> bool {
        self.allowed.lock().expect("nothing panics under this lock").contains(tool)
    }
}

/// A clone starts empty, because a server is cloned to serve another client.
impl Clone for Connection {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Server {
    /// No tool is trusted, so each call to a [destructive](fuelcell::Tool::destructive) one needs
    /// the person's consent. For the sandbox's tools alone, pass `Servers::default()`.
    pub fn new(sandbox: Sandbox, servers: Servers) -> Self {
        let agent = Agent::new(sandbox).consent(None::<String>);
        Self {
            source: Source::new(servers, agent.max_description(MAX_DESCRIPTION_CHARS)),
            on_pause: None,
            kept_runs: None,
            sessions: None,
            approver: Some("the MCP client".into()),
            waiting: Arc::default(),
            connection: Connection::default(),
        }
    }

    /// Lets scripts call the tools that match `glob` without consent. The sandbox's own ask list
    /// and policy still apply.
    pub fn trust(self, glob: impl Into<String>) -> Self {
        Self { source: self.source.with(|agent| agent.consent([glob])), ..self }
    }

    /// Shortens each result to this many characters, images aside, and at least
    /// [`MIN_BUDGET`](crate::MIN_BUDGET).
    pub fn budget(self, characters: usize) -> Self {
        Self { source: self.source.with(|agent| agent.budget(characters)), ..self }
    }

    /// Keeps this connection's state in `conversation`, and not that of its clones. It is for a
    /// transport that makes a server for each request, or to read what scripts have stored.
    pub fn conversation(mut self, conversation: Conversation) -> Self {
        self.connection.conversation = conversation;
        self
    }

    /// Takes over a run that needs an approval which the client cannot ask for. `keep` should store
    /// the report's journal and tell the person, by a way that the model cannot read.
    ///
    /// Without this, or if it fails, the calls are denied.
    pub fn on_pause<F>(self, keep: impl Fn(Report) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<(), BoxError>> + Send + 'static,
    {
        Self { on_pause: Some(Arc::new(move |paused| keep(paused).boxed())), ..self }
    }

    /// Has `keeper` start every run, in place of [`on_pause`](Self::on_pause). A run that the client
    /// gives no answer for stays with it, and the model gets the tool `get_result` to come back.
    pub fn keeper(self, keeper: impl Keeper) -> Self {
        Self { kept_runs: Some(Arc::new(KeptRuns::new(keeper))), waiting: Arc::default(), ..self }
    }

    /// Keeps what belongs to each client in `sessions`, so that any server with the same
    /// [keeper](Self::keeper) can answer its next request.
    #[doc(hidden)]
    pub fn sessions(self, sessions: impl Sessions) -> Self {
        Self { sessions: Some(Arc::new(sessions)), ..self }
    }

    /// Says who answers the client's questions, for the journal. With `None` it is asked nothing.
    pub fn approver(self, approver: Option<String>) -> Self {
        Self { approver, ..self }
    }

    /// Serves one client on stdin and stdout, until stdin closes. That cancels every run but those
    /// that wait with a keeper.
    ///
    /// # Errors
    /// If the client does not open with a handshake.
    pub async fn serve_stdio(self) -> Result<(), BoxError> {
        let (reader, writer) = rmcp::transport::io::stdio_pipes();
        self.serve_pipes(reader, writer).await
    }

    /// As [`serve_stdio`](Self::serve_stdio), on any two pipes.
    ///
    /// # Errors
    /// If the client does not open with a handshake.
    pub async fn serve_pipes(
        mut self,
        reader: impl AsyncRead + Send + Unpin + 'static,
        writer: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Result<(), BoxError> {
        self.connection.is_piped = true;
        let ended = self.connection.input_ended.clone();
        match self.serve(ClientPipes::new(reader, writer, ended)).await {
            Ok(service) => Ok(service.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().enable_tool_list_changed();
        ServerConfig::new(capabilities.build()).with_server_info(crate::identity())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.connection.offer.list(self).await;
        self.connection.offer.review(self, &context);
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let mut answer = std::pin::pin!(self.answer(&request, &context));
        let Some(response) = self.connection.input_ended.run_until_cancelled(&mut answer).await
        else {
            context.ct.cancel();
            return answer.await;
        };
        self.connection.offer.review(self, &context);
        response
    }

    /// rmcp narrows the filter to what the server's capabilities name.
    fn accepted_subscription_filter(
        &self,
        asked: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(asked.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = self.connection.offer.changes();
        loop {
            tokio::select! {
                Ok(()) = changes.changed() => drop(context.sink().notify_tool_list_changed().await),
                () = context.cancelled() => return Ok(()),
                () = self.connection.input_ended.cancelled() => return Ok(()),
            }
        }
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("servers", &self.source.servers).finish_non_exhaustive()
    }
}

/// A tool's name, in a form that cannot pass for the text around it.
fn quoted(name: &str) -> String {
    Json::new(name).expect("it is text").visible()
}
