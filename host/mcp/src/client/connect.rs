//! Reaches a server, and finds the protocol that it speaks.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{ClientCapabilities, ClientConfig, ProtocolVersion};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, NotificationContext,
    RequestContext, RunningService,
};
use rmcp::{ClientHandler, ErrorData, RoleClient};
use tokio::time::timeout;

use super::pipes::Pipes;
use super::process::{self, Group};
use super::wire::{Flag, Wire, describe, is_unauthorised};
use crate::config::{Definition, Endpoint};

/// How long an HTTP server has to show that it knows `server/discover`.
const DISCOVER_PATIENCE: Duration = Duration::from_secs(3);
/// How long the stderr of a server that has stopped may take to end.
const STDERR_WAIT: Duration = Duration::from_millis(500);
const PIPE_BYTES: usize = 64 << 10;

pub(super) struct Connection {
    pub service: RunningService<RoleClient, Listener>,
    pub group: Option<Group>,
    pub wire: Arc<Wire>,
}

/// Takes the server's requests and notifications.
#[derive(Clone)]
pub(super) struct Listener {
    pub is_stale: Arc<Flag>,
    pub roots: Vec<String>,
}

enum ConnectFailure {
    /// The server may speak only a protocol that opens in the other way.
    Handshake(String),
    Other(String),
}

#[allow(
    deprecated,
    reason = "protocol 2026-07-28 deprecates roots, and servers still ask for them"
)]
impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        let mut capabilities = ClientCapabilities::default();
        capabilities.roots = (!self.roots.is_empty()).then(Default::default);
        ClientConfig::new(capabilities, crate::identity())
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn list_roots(
        &self,
        _: RequestContext<RoleClient>,
    ) -> Result<rmcp::model::ListRootsResult, ErrorData> {
        Ok(rmcp::model::ListRootsResult::new(
            self.roots.iter().map(rmcp::model::Root::new).collect(),
        ))
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.is_stale.set(true);
    }
}

/// Connects, trying both ways to open. A child gets `initialize` first, as some older ones hang or
/// exit on any other opening request. Over HTTP the newer `server/discover` comes first. If both
/// fail, the error is that of `initialize`.
pub(super) async fn connect(
    server: &str,
    definition: &Definition,
    listener: Listener,
    is_http: bool,
) -> Result<Connection, String> {
    let open = |mode| Box::pin(open(server, definition, listener.clone(), mode));
    let discover = || {
        open(ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] })
    };
    let mut is_older = false;
    if is_http {
        match timeout(DISCOVER_PATIENCE, discover()).await {
            Ok(Ok(connection)) => return Ok(connection),
            Ok(Err(ConnectFailure::Other(reason))) => return Err(reason),
            answered => is_older = answered.is_ok(),
        }
    }
    match open(ClientLifecycleMode::Initialize).await {
        Ok(connection) => Ok(connection),
        Err(ConnectFailure::Handshake(reason)) if !is_older => discover().await.map_err(|_| reason),
        Err(ConnectFailure::Handshake(reason) | ConnectFailure::Other(reason)) => Err(reason),
    }
}

async fn open(
    server: &str,
    definition: &Definition,
    listener: Listener,
    mode: ClientLifecycleMode,
) -> Result<Connection, ConnectFailure> {
    let wire = Wire::new();
    let (service, group) = match &definition.endpoint {
        Endpoint::Process(program) => {
            let child = process::spawn(server, program, &definition.secrets, Arc::clone(&wire))
                .map_err(|error| {
                    ConnectFailure::Other(format!("its command cannot be run: {error}"))
                })?;
            match listener.serve_with_lifecycle(child.transport, mode).await {
                Err(
                    ClientInitializeError::ConnectionClosed(_)
                    | ClientInitializeError::TransportError { .. },
                ) => {
                    let stderr_tail = timeout(STDERR_WAIT, child.stderr_tail).await;
                    let stderr_tail = stderr_tail.ok().and_then(Result::ok).unwrap_or_default();
                    return Err(ConnectFailure::Other(format!(
                        "it stopped as it started{stderr_tail}"
                    )));
                }
                service => (service?, child.group),
            }
        }
        #[cfg(feature = "http")]
        Endpoint::Http { url, headers, account } => {
            let transport =
                super::http::transport(Arc::clone(&wire), url, headers, account.clone())
                    .map_err(ConnectFailure::Other)?;
            match listener.serve_with_lifecycle(transport, mode).await.map_err(ConnectFailure::from)
            {
                Err(ConnectFailure::Handshake(reason)) if url.ends_with("/sse") => {
                    let reason = format!("the transport \"sse\" is not supported: {reason}");
                    return Err(ConnectFailure::Handshake(reason));
                }
                service => (service?, None),
            }
        }
        Endpoint::InProcess(serve) => {
            let (ours, theirs) = tokio::io::duplex(PIPE_BYTES);
            serve(theirs);
            let (reader, writer) = tokio::io::split(ours);
            let pipes = Pipes::new(Arc::clone(&wire), reader, writer, None);
            (listener.serve_with_lifecycle(pipes, mode).await?, None)
        }
    };
    Ok(Connection { service, group, wire })
}

impl From<ClientInitializeError> for ConnectFailure {
    fn from(error: ClientInitializeError) -> Self {
        match &error {
            ClientInitializeError::TransportError { error, .. }
                if is_unauthorised(&*error.error) =>
            {
                Self::Other(describe(&*error.error))
            }
            ClientInitializeError::TransportError { error, .. } => {
                Self::Handshake(describe(&*error.error))
            }
            error => Self::Handshake(describe(error)),
        }
    }
}
