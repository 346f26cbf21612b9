//! One connection to a server, from its handshake to its end.

use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use fuelcell::ToolError;
use rmcp::model::{
    self, CallToolRequestParams, CallToolResponse, CallToolResult, ClientConfig, ProtocolVersion,
    SubscriptionFilter,
};
use rmcp::service::{
    ClientCacheConfig, ClientInitializeError, ClientLifecycleMode, ClientServiceExt,
    NotificationContext, RunningService,
};
use rmcp::{ClientHandler, Peer, RoleClient, ServiceError};
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::message::UNREADABLE;
use super::pages;
use super::pipes::Pipes;
use super::process::{self, Group};
use crate::config::{Definition, Endpoint, Secrets};

/// How long a server has to end when its input closes, and again when it is told to.
const GRACE: Duration = Duration::from_millis(500);
const PIPE_BYTES: usize = 64 << 10;

type Service = RunningService<RoleClient, Listener>;

pub(super) struct Link {
    server: String,
    peer: Peer<RoleClient>,
    /// Dropping these ends the connection and the processes.
    running: Mutex<Option<(Service, Option<Group>)>>,
    /// Set by a request that failed. Over HTTP nothing else shows that a session is gone.
    is_suspect: AtomicBool,
}

struct Listener {
    is_stale: Arc<AtomicBool>,
}

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        ClientConfig::new(Default::default(), crate::identity())
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.is_stale.store(true, Ordering::Relaxed);
    }
}

enum Refusal {
    /// The server answered, and may speak only a protocol that has no `initialize`.
    Handshake(String),
    Other(String),
}

impl Link {
    /// Tries `initialize` first: some older servers hang or exit on any other opening request.
    pub async fn open(
        server: &str,
        definition: &Definition,
        is_stale: &Arc<AtomicBool>,
    ) -> Result<Self, String> {
        let connect =
            |mode| connect(server, definition, Listener { is_stale: is_stale.clone() }, mode);
        let (service, group) = match connect(ClientLifecycleMode::Initialize).await {
            Ok(running) => running,
            Err(Refusal::Other(reason)) => return Err(reason),
            Err(Refusal::Handshake(reason)) => {
                let preferred_versions = vec![ProtocolVersion::LATEST];
                let discover = ClientLifecycleMode::Discover { preferred_versions };
                connect(discover).await.map_err(|_| reason)?
            }
        };
        let peer = service.peer().clone();
        peer.set_response_cache_config(ClientCacheConfig::disabled()).await;
        subscribe(&peer, Arc::clone(is_stale)).await;
        let running = Mutex::new(Some((service, group)));
        Ok(Self { server: server.into(), peer, running, is_suspect: AtomicBool::new(false) })
    }

    pub async fn is_alive(&self) -> bool {
        if self.is_suspect.load(Ordering::Relaxed) {
            // Protocol 2026-07-28 has no `ping`.
            if pages::page(&self.peer, None).await.is_err() {
                return false;
            }
            self.is_suspect.store(false, Ordering::Relaxed);
        }
        !self.peer.is_transport_closed()
    }

    pub async fn list(&self) -> Result<Vec<model::Tool>, String> {
        let has_tools = self.peer.peer_info().is_some_and(|it| it.capabilities.tools.is_some());
        match pages::all(&self.peer).await {
            Ok(tools) => Ok(tools),
            Err(ServiceError::McpError(_)) if !has_tools => Ok(Vec::new()),
            Err(error) => {
                self.is_suspect.store(true, Ordering::Relaxed);
                Err(format!("its tools cannot be listed: {}", describe(&error)))
            }
        }
    }

    pub async fn call(
        &self,
        request: CallToolRequestParams,
        secrets: &Secrets,
    ) -> Result<CallToolResult, ToolError> {
        let reason = match self.peer.call_tool_once(request).await {
            Ok(CallToolResponse::Complete(result)) => return Ok(result),
            Ok(CallToolResponse::InputRequired(_)) => {
                return Err(ToolError::new(format!(
                    "the MCP server `{}` answered with a question, which a script cannot follow up",
                    self.server
                )));
            }
            Ok(_) => "it started a task, which a script cannot follow up".into(),
            Err(error) => {
                self.is_suspect.store(true, Ordering::Relaxed);
                match error {
                    ServiceError::McpError(error) if error.code == UNREADABLE => {
                        error.message.into()
                    }
                    ServiceError::McpError(error) => {
                        return Err(ToolError::new(secrets.mask_diagnostic(error.message.into())));
                    }
                    ServiceError::TransportClosed => "it stopped".into(),
                    error => secrets.mask_diagnostic(describe(&error)),
                }
            }
        };
        Err(ToolError::unknown(format!(
            "the MCP server `{}` gave no result, and the call may have taken effect: {reason}",
            self.server
        )))
    }

    pub async fn close(&self) {
        let Some((mut service, group)) = self.running.lock().await.take() else { return };
        let mut closing = std::pin::pin!(service.close());
        let has_ended = timeout(GRACE, &mut closing).await.is_ok();
        let Some(mut group) = group else { return };
        if !has_ended {
            group.terminate().await;
            _ = timeout(GRACE, closing).await;
        }
        group.kill().await;
    }
}

async fn connect(
    server: &str,
    definition: &Definition,
    listener: Listener,
    mode: ClientLifecycleMode,
) -> Result<(Service, Option<Group>), Refusal> {
    match &definition.endpoint {
        Endpoint::Process(program) => {
            let child = process::spawn(server, program, &definition.secrets)
                .map_err(|error| Refusal::Other(format!("its command cannot be run: {error}")))?;
            match listener.serve_with_lifecycle(child.transport, mode).await {
                Ok(service) => Ok((service, child.group)),
                Err(
                    ClientInitializeError::ConnectionClosed(_)
                    | ClientInitializeError::TransportError { .. },
                ) => {
                    let last_words = timeout(GRACE, child.last_words).await;
                    let last_words = last_words.ok().and_then(Result::ok).unwrap_or_default();
                    Err(Refusal::Other(format!("it stopped as it started{last_words}")))
                }
                Err(error) => Err(error.into()),
            }
        }
        #[cfg(feature = "http")]
        Endpoint::Http { url, headers } => {
            let transport = super::http::transport(url, headers).map_err(Refusal::Other)?;
            match listener.serve_with_lifecycle(transport, mode).await.map_err(Refusal::from) {
                Err(Refusal::Handshake(reason)) if url.ends_with("/sse") => Err(
                    Refusal::Handshake(format!("the transport \"sse\" is not supported: {reason}")),
                ),
                service => Ok((service?, None)),
            }
        }
        Endpoint::InProcess(serve) => {
            let (ours, theirs) = tokio::io::duplex(PIPE_BYTES);
            serve(theirs);
            let (reader, writer) = tokio::io::split(ours);
            Ok((listener.serve_with_lifecycle(Pipes::new(reader, writer, None), mode).await?, None))
        }
    }
}

impl From<ClientInitializeError> for Refusal {
    fn from(error: ClientInitializeError) -> Self {
        match &error {
            ClientInitializeError::TransportError { error, .. } => {
                Self::Handshake(describe(&*error.error))
            }
            error => Self::Handshake(describe(error)),
        }
    }
}

/// From protocol 2026-07-28, a server tells of a changed list only those who ask.
async fn subscribe(peer: &Peer<RoleClient>, is_stale: Arc<AtomicBool>) {
    let must_ask = peer.peer_info().is_some_and(|info| {
        let changes = info.capabilities.tools.as_ref().and_then(|tools| tools.list_changed);
        changes == Some(true) && !info.protocol_version.has_initialize()
    });
    let mut filter = SubscriptionFilter::new();
    filter.tools_list_changed = Some(true);
    if must_ask && let Ok(mut changes) = peer.listen(filter).await {
        tokio::spawn(async move {
            while let Ok(Some(_)) = changes.next().await {
                is_stale.store(true, Ordering::Relaxed);
            }
            is_stale.store(true, Ordering::Relaxed);
        });
    }
}

/// The root cause alone. The errors around it quote the URL, which may be a credential.
fn describe(error: &(dyn Error + 'static)) -> String {
    let cause = std::iter::successors(Some(error), |error| (*error).source()).last();
    let text = cause.unwrap_or(error).to_string();
    text.split(" for url (").next().unwrap_or_default().into()
}
