//! The MCP server that runs scripts.

mod consent;
mod images;
mod input;
mod outcome;
mod progress;
mod run;
mod search;
mod shorten;
mod structure;

use std::fmt;
use std::sync::{Arc, Mutex};

use fuelcell::{BoxError, CancellationToken, Catalogue, Json, Report, Sandbox};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rmcp::model::{
    self, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::json;
use tokio::io::{AsyncRead, AsyncWrite};

use self::input::Input;
use crate::Servers;

/// The characters in one result, unless [`Server::budget`] says otherwise.
pub const DEFAULT_BUDGET: usize = 24_000;
/// The least budget that leaves room to say what was cut.
pub const MIN_BUDGET: usize = 500;

type PauseHandler = dyn Fn(Report) -> BoxFuture<'static, Result<(), BoxError>> + Send + Sync;
/// A catalogue, with the version of the listing that it was built from.
type Indexed = (u64, Arc<Catalogue>);
type Context = RequestContext<RoleServer>;

/// Offers `search_tools` and `run_script`, over the tools of a sandbox and of some MCP servers.
///
/// It is an [`rmcp::ServerHandler`], so it can be served on any of rmcp's transports.
#[derive(Clone)]
#[must_use]
pub struct Server {
    sandbox: Sandbox,
    servers: Servers,
    trusted: Vec<String>,
    budget: usize,
    on_pause: Option<Arc<PauseHandler>>,
    catalogue: Arc<Mutex<Option<Indexed>>>,
    waiting: Arc<consent::Waiting>,
    input_ended: CancellationToken,
}

impl Server {
    /// No tool is trusted, so each call to a [destructive](fuelcell::Tool::destructive) one needs
    /// the person's consent. For the sandbox's tools alone, pass `Servers::default()`.
    pub fn new(sandbox: Sandbox, servers: Servers) -> Self {
        Self {
            sandbox,
            servers,
            trusted: Vec::new(),
            budget: DEFAULT_BUDGET,
            on_pause: None,
            catalogue: Arc::default(),
            waiting: Arc::default(),
            input_ended: CancellationToken::new(),
        }
    }

    /// Lets scripts call the tools that match `glob` without consent. The sandbox's own ask list
    /// and policy still apply.
    pub fn trust(mut self, glob: impl Into<String>) -> Self {
        self.trusted.push(glob.into());
        self
    }

    /// Shortens each result to this many characters, images aside, and at least [`MIN_BUDGET`].
    pub fn budget(self, characters: usize) -> Self {
        Self { budget: characters.max(MIN_BUDGET), ..self }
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

    /// Serves one client on stdin and stdout, until stdin closes. That cancels every run.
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
        self,
        reader: impl AsyncRead + Send + Unpin + 'static,
        writer: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Result<(), BoxError> {
        let ended = CancellationToken::new();
        let server = Self { input_ended: ended.clone(), ..self };
        match server.serve((Input { reader, ended }, writer)).await {
            Ok(service) => Ok(service.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    fn offered(&self) -> Vec<model::Tool> {
        let mut search = "Finds the tools that run_script can call, and gives their TypeScript \
                          declarations. An empty query lists them all."
            .to_owned();
        let names: Vec<&str> = self.servers.names().collect();
        if !names.is_empty() {
            search += &format!(" They come from: {}.", names.join(", "));
        }
        let run = format!(
            "Runs a script that calls the tools from search_tools. {}",
            self.sandbox.prompt()
        );
        let schema = |key: &str, about: &str, required: &[&str]| {
            let properties = json!({ key: { "type": "string", "description": about } });
            model::object(
                json!({ "type": "object", "properties": properties, "required": required }),
            )
        };
        vec![
            model::Tool::new(
                "search_tools",
                search,
                schema("query", "Keywords or a tool's name", &[]),
            )
            .annotate(ToolAnnotations::new().read_only(true)),
            model::Tool::new("run_script", run, schema("code", "The script", &["code"])),
        ]
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(crate::identity())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.offered()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let argument = |key| request.arguments.as_ref()?.get(key).filter(|value| !value.is_null());
        // These are results and not protocol errors, so that the model reads them.
        let needs = |what| CallToolResult::error(vec![ContentBlock::text(what)]).into();
        match &*request.name {
            "search_tools" => {
                Ok(match argument("query").map_or(Some(""), |query| query.as_str()) {
                    Some(query) => self.search(query).await.into(),
                    None => needs("search_tools takes `query`, a string"),
                })
            }
            "run_script" => match argument("code").and_then(|code| code.as_str()) {
                Some(code) => {
                    let mut run = std::pin::pin!(self.run_script(code, &request, &context));
                    if let Some(response) = self.input_ended.run_until_cancelled(&mut run).await {
                        return response;
                    }
                    context.ct.cancel();
                    run.await
                }
                None => Ok(needs("run_script takes `code`, a string")),
            },
            name => Err(ErrorData::invalid_params(
                format!("there is no tool {name:?}: call it from a script, with run_script"),
                None,
            )),
        }
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("servers", &self.servers).finish_non_exhaustive()
    }
}

/// A tool's name, in a form that cannot pass for the text around it.
fn quoted(name: &str) -> String {
    Json::new(name).expect("it is text").visible()
}
