//! MCP over streamable HTTP. Each token has a server of its own, and so its own sessions.

mod client;

use std::sync::Arc;

use axum::Extension;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::Method;
use axum::response::Response;
use fuelcell_mcp::Server;
use rmcp::model::ProtocolVersion;
use rmcp::transport::streamable_http_server::session::SessionManager;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use self::client::Clients;
use super::access::{Caller, text};
use super::request::MAX_TREE_BYTES;
use super::tenant::Tenant;
use super::{App, Problem, Service};
use crate::Error;

const SESSION_ID: &str = "mcp-session-id";
/// The most sessions that one token may have open. rmcp closes one that has been idle for five
/// minutes.
const MAX_SESSIONS: usize = 1000;

type Endpoint = StreamableHttpService<Server, LocalSessionManager>;

pub(super) struct Endpoints {
    sessions: Arc<LocalSessionManager>,
    with_sessions: Endpoint,
    /// The endpoint for protocol 2026-07-28, which has no sessions. All of a token's requests share
    /// one state there.
    without_sessions: Endpoint,
}

pub(super) async fn serve(
    State(service): App,
    Extension(tenant): Caller,
    request: Request,
) -> Result<Response, Problem> {
    let endpoints = tenant.mcp.get_or_init(|| Endpoints::new(&service, &tenant));
    let version = text(request.headers(), "mcp-protocol-version");
    let version = version.and_then(|it| serde_json::from_value::<ProtocolVersion>(it.into()).ok());
    if version.is_some_and(|version| !version.has_initialize()) {
        return Ok(endpoints.without_sessions.handle(request).await.map(Body::new));
    }
    let (store, owner) = (service.runs.store(), &tenant.token.id);
    match text(request.headers(), SESSION_ID) {
        None if request.method() == Method::POST => {
            if endpoints.sessions.sessions.read().await.len() >= MAX_SESSIONS {
                let problem = format!("the token has {MAX_SESSIONS} MCP sessions open");
                return Err(Error::OverQuota(problem).into());
            }
            tenant.quotas.check_room(&service.runs, owner, 0).await?;
        }
        // The session may have been ended through another replica.
        Some(id) if store.is_shared() && store.mcp_handshake(owner, id).await?.is_none() => {
            _ = endpoints.sessions.close_session(&id.into()).await;
        }
        _ => {}
    }
    Ok(endpoints.with_sessions.handle(request).await.map(Body::new))
}

impl Endpoints {
    fn new(service: &Service, tenant: &Arc<Tenant>) -> Self {
        let clients = Clients { runs: service.runs.clone(), tenant: Arc::downgrade(tenant) };
        let server = service.mcp.clone().keeper(clients.clone()).sessions(clients.clone());
        // Answering a question is an approval, so only a token with that role is asked.
        let approver = tenant.is_approver().then(|| tenant.token.name.clone());
        // On a shared store, a client with a session is not asked. Its answer is a request of its
        // own, which may reach any replica and names its question only by a number. Each replica
        // counts from 0, so it could approve another call.
        let is_shared = service.runs.store().is_shared();
        let in_session = server.clone().approver(approver.clone().filter(|_| !is_shared));
        let alone = server.approver(approver);

        // The Host and the Origin have been checked, as for every route.
        let mut config = StreamableHttpServerConfig::default().disable_allowed_hosts();
        config.cancellation_token = service.closing.child_token();
        config.max_request_body_bytes = tenant.quotas.body_bytes.min(MAX_TREE_BYTES);
        config.session_store = Some(Arc::new(clients));
        let sessions = Arc::default();
        let endpoint = |server: Server| {
            Endpoint::new(move || Ok(server.clone()), Arc::clone(&sessions), config.clone())
        };
        Self { with_sessions: endpoint(in_session), without_sessions: endpoint(alone), sessions }
    }
}
