//! One connection to a server, from its handshake to its end.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use fuelcell::CancellationToken;
use rmcp::model::{ClientRequest, ProtocolVersion};
use rmcp::service::ClientCacheConfig;
use rmcp::{Peer, RoleClient};
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::connect::{Connection, Listener, connect};
use super::exchange::{Exchange, Outcome, RequestFailure};
use super::headers::Mirrored;
use super::pages::{List, Listed};
use super::wire::{Flag, Wire};
use super::{changes, resources};
use crate::config::{Definition, Endpoint};

/// How long a server has to end when its input closes, and then when it is told to.
const CLOSE_GRACE: Duration = Duration::from_secs(2);
const TERMINATE_GRACE: Duration = Duration::from_millis(500);
/// The most that is kept of what a server says of itself. A model reads less, but masking needs the
/// text around a cut.
const MAX_ABOUT_CHARS: usize = 16 << 10;

pub(super) struct Link {
    /// A number that no other connection of this process has.
    pub number: u64,
    peer: Peer<RoleClient>,
    wire: Arc<Wire>,
    is_http: bool,
    roots: Vec<String>,
    /// Dropping the connection ends it and its processes.
    connection: Mutex<Option<Connection>>,
    dropped: CancellationToken,
}

/// A server's tools.
pub(super) struct ToolList {
    pub tools: Vec<Listed>,
    /// How long the server says that its list stays fresh.
    pub freshness: Option<Duration>,
}

/// What a server says of itself.
#[derive(Clone, Default)]
pub(super) struct About {
    pub description: Option<String>,
    pub instructions: Option<String>,
}

impl Link {
    /// Connects to a server. `is_stale` is set whenever its list of tools may have changed.
    pub async fn open(
        server: &str,
        definition: &Definition,
        is_stale: &Arc<Flag>,
    ) -> Result<Self, String> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let roots = definition.roots.clone();
        let listener = Listener { is_stale: Arc::clone(is_stale), roots: roots.clone() };
        let is_http = !matches!(definition.endpoint, Endpoint::Process(_) | Endpoint::InProcess(_));
        let connection = connect(server, definition, listener, is_http).await?;
        let link = Self {
            number: COUNT.fetch_add(1, Ordering::Relaxed),
            peer: connection.service.peer().clone(),
            wire: Arc::clone(&connection.wire),
            is_http,
            roots,
            connection: Mutex::new(Some(connection)),
            dropped: CancellationToken::new(),
        };
        link.peer.set_response_cache_config(ClientCacheConfig::disabled()).await;
        if link.is_modern() && link.announces_changes() {
            let (peer, wire) = (link.peer.clone(), Arc::clone(&link.wire));
            changes::subscribe(peer, wire, Arc::clone(is_stale), link.dropped.clone()).await;
        }
        Ok(link)
    }

    /// Whether the connection can still be used. A failed request does not end it: only a closed
    /// pipe, a refused connection or a session that the server has forgotten does.
    pub fn is_alive(&self) -> bool {
        !self.wire.is_lost.get() && !self.peer.is_transport_closed()
    }

    /// Whether the server may keep something for this connection, which the next will not find.
    pub fn has_state(&self) -> bool {
        !self.is_http || self.wire.has_session.get()
    }

    /// Whether the server speaks protocol 2026-07-28 or a later one.
    pub fn is_modern(&self) -> bool {
        self.peer.peer_info().is_some_and(|it| it.protocol_version >= ProtocolVersion::V_2026_07_28)
    }

    fn announces_changes(&self) -> bool {
        let announces =
            self.peer.peer_info().and_then(|it| it.capabilities.tools.as_ref()?.list_changed);
        announces == Some(true)
    }

    pub fn roots(&self) -> &[String] {
        &self.roots
    }

    /// Whether a list of this age must be read again, though no change has been announced.
    pub fn has_expired(&self, age: Duration, freshness: Option<Duration>) -> bool {
        match freshness {
            // Servers send 0 by default. The list still stays fresh if its changes are announced.
            Some(Duration::ZERO) => !self.announces_changes() || self.wire.misses_changes.get(),
            Some(freshness) => age >= freshness,
            None => self.wire.misses_changes.get() && self.announces_changes(),
        }
    }

    pub async fn request(&self, request: ClientRequest, exchange: Exchange) -> Outcome {
        self.wire.request(&self.peer, request, exchange).await
    }

    pub async fn list(&self) -> Result<ToolList, RequestFailure> {
        let capabilities =
            self.peer.peer_info().map(|it| it.capabilities.clone()).unwrap_or_default();
        let mut tools = Vec::new();
        let freshness = match List::Tools.read(self, |tool| tools.extend(Listed::read(tool))).await
        {
            Err(RequestFailure::Error(_)) if capabilities.tools.is_none() && tools.is_empty() => {
                None
            }
            freshness => freshness?.filter(|_| self.is_modern()),
        };
        if self.is_http && self.is_modern() {
            tools = tools.into_iter().filter_map(with_headers).collect();
        }
        if capabilities.resources.is_some() {
            tools.extend(resources::tools(&tools));
        }
        Ok(ToolList { tools, freshness })
    }

    pub fn about(&self) -> About {
        let Some(info) = self.peer.peer_info() else { return About::default() };
        let (server, instructions) = (info.server_info.as_ref(), info.instructions.as_ref());
        let description = server.and_then(|it| it.description.as_ref()).or(instructions);
        let description =
            description.or_else(|| server.map(|it| it.title.as_ref().unwrap_or(&it.name)));
        let [description, instructions] = [description, instructions].map(|text| {
            Some(text.filter(|it| !it.is_empty())?.chars().take(MAX_ABOUT_CHARS).collect())
        });
        About { description, instructions }
    }

    pub async fn close(&self) {
        let Some(Connection { mut service, group, .. }) = self.connection.lock().await.take()
        else {
            return;
        };
        let mut closing = std::pin::pin!(service.close());
        let has_ended = timeout(CLOSE_GRACE, &mut closing).await.is_ok();
        let Some(mut group) = group else { return };
        if !has_ended {
            group.terminate().await;
            _ = timeout(TERMINATE_GRACE, closing).await;
        }
        group.kill().await;
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.dropped.cancel();
    }
}

fn with_headers(tool: Listed) -> Option<Listed> {
    let Some(mirrored) = Mirrored::of(&tool.input_schema) else {
        tracing::warn!("the MCP tool {:?} is left out for its faulty `x-mcp-header`", tool.name);
        return None;
    };
    Some(Listed { mirrored, ..tool })
}
