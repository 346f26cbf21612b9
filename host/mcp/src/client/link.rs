//! One connection to a server, from its handshake to its end.

use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use fuelcell::Json;
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, ClientConfig, ClientRequest, ProtocolVersion,
    SubscriptionFilter,
};
use rmcp::service::{
    ClientCacheConfig, ClientInitializeError, ClientLifecycleMode, ClientServiceExt,
    NotificationContext, RunningService,
};
use rmcp::{ClientHandler, Peer, RoleClient, ServiceError};
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::headers::Mirrored;
use super::pages::{self, ListError, Listed};
use super::pipes::Pipes;
use super::process::{self, Group};
use super::values::{self, Answer};
use super::wire::{Exchange, Reply, UNREADABLE, Wire};
use crate::config::{Definition, Endpoint};

/// How long a server has to end when its input closes, and again when it is told to.
const GRACE: Duration = Duration::from_millis(500);
/// How much longer than its value a reply may be. A server may send the value twice, once of them
/// indented and with every letter escaped.
const REPLY_TO_VALUE: usize = 8;
const PIPE_BYTES: usize = 64 << 10;

type Service = RunningService<RoleClient, Listener>;

pub(super) struct Link {
    peer: Peer<RoleClient>,
    wire: Arc<Wire>,
    is_http: bool,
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
        let connect = async |mode| {
            let (wire, listener) = (Wire::new(), Listener { is_stale: is_stale.clone() });
            Ok((connect(server, definition, Arc::clone(&wire), listener, mode).await?, wire))
        };
        let ((service, group), wire) = match connect(ClientLifecycleMode::Initialize).await {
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
        let is_http = !matches!(definition.endpoint, Endpoint::Process(_) | Endpoint::InProcess(_));
        Ok(Self { peer, wire, is_http, running, is_suspect: AtomicBool::new(false) })
    }

    pub async fn is_alive(&self) -> bool {
        if self.is_suspect.load(Ordering::Relaxed) {
            // Protocol 2026-07-28 has no `ping`.
            if pages::page(&self.wire, &self.peer, None).await.is_err() {
                return false;
            }
            self.is_suspect.store(false, Ordering::Relaxed);
        }
        !self.peer.is_transport_closed()
    }

    pub async fn list(&self) -> Result<Vec<Listed>, String> {
        let info = self.peer.peer_info();
        let has_tools = info.as_ref().is_some_and(|it| it.capabilities.tools.is_some());
        let has_headers =
            info.is_some_and(|it| it.protocol_version >= ProtocolVersion::STANDARD_HEADERS);
        let with_headers = |tool: Listed| {
            let Some(mirrored) = Mirrored::of(&tool.input_schema) else {
                tracing::warn!(
                    "the MCP tool {:?} is left out for its faulty `x-mcp-header`",
                    tool.name
                );
                return None;
            };
            Some(Listed { mirrored, ..tool })
        };
        match pages::all(&self.wire, &self.peer).await {
            Ok(tools) if self.is_http && has_headers => {
                Ok(tools.into_iter().filter_map(with_headers).collect())
            }
            Ok(tools) => Ok(tools),
            Err(ListError::Failed(ServiceError::McpError(_))) if !has_tools => Ok(Vec::new()),
            Err(error) => {
                self.is_suspect.store(true, Ordering::Relaxed);
                Err(format!("its tools cannot be listed: {}", describe(&error)))
            }
        }
    }

    /// The start of what the server says of itself.
    pub fn about(&self) -> Option<String> {
        const MAX_CHARS: usize = 4096;
        let info = self.peer.peer_info()?;
        let server = info.server_info.as_ref();
        let about = server.and_then(|it| it.description.as_ref()).or(info.instructions.as_ref());
        let about = about.or_else(|| server.map(|it| it.title.as_ref().unwrap_or(&it.name)))?;
        Some(about.chars().take(MAX_CHARS).collect())
    }

    /// A reply that is far over `max_bytes` is neither kept nor parsed.
    pub async fn call(&self, tool: &Listed, args: &Json, max_bytes: usize) -> Answer {
        let request = CallToolRequest::new(CallToolRequestParams::new(tool.name.clone()));
        let exchange = Exchange::new(max_bytes.saturating_mul(REPLY_TO_VALUE))
            .with_args(args.clone(), tool.mirrored.headers(args.text()));
        match self.wire.request(&self.peer, ClientRequest::CallToolRequest(request), exchange).await
        {
            Ok(Reply::Whole(result)) => values::answer(&result),
            Ok(Reply::TooLong { bytes }) => Answer::TooLarge { bytes },
            Err(error) => {
                self.is_suspect.store(true, Ordering::Relaxed);
                match error {
                    ServiceError::McpError(error) if error.code == UNREADABLE => {
                        Answer::Unknown(error.message)
                    }
                    ServiceError::McpError(error) => Answer::Error(error.message.into()),
                    ServiceError::TransportClosed => Answer::Unknown("it stopped".into()),
                    error => Answer::Unknown(describe(&error).into()),
                }
            }
        }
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
    wire: Arc<Wire>,
    listener: Listener,
    mode: ClientLifecycleMode,
) -> Result<(Service, Option<Group>), Refusal> {
    match &definition.endpoint {
        Endpoint::Process(program) => {
            let child = process::spawn(server, program, &definition.secrets, wire)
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
        Endpoint::Http { url, headers, account } => {
            let transport = super::http::transport(wire, url, headers, account.clone())
                .map_err(Refusal::Other)?;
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
            Ok((
                listener.serve_with_lifecycle(Pipes::new(wire, reader, writer, None), mode).await?,
                None,
            ))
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
