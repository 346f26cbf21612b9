//! MCP over streamable HTTP. Each token has a server of its own, and so its own sessions.

use std::sync::{Arc, Weak};

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::Method;
use axum::response::Response;
use fuelcell::{BoxError, Conversation, Run};
use fuelcell_mcp::{Found, Keeper, Kept, Server};
use rmcp::model::ProtocolVersion;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::access::{Caller, text};
use super::request::MAX_TREE_BYTES;
use super::tenant::Tenant;
use super::{App, Problem, Service};
use crate::runs::OwnRuns;
use crate::{Error, Runs};

/// rmcp ends a session that has been idle for five minutes.
const MAX_SESSIONS: usize = 1000;

type Endpoint = StreamableHttpService<Server, LocalSessionManager>;

pub(super) struct Endpoints {
    sessions: Arc<LocalSessionManager>,
    with_sessions: Endpoint,
    /// From protocol 2026-07-28 there are none, and all of a token's requests share one state.
    without_sessions: Endpoint,
}

pub(super) async fn serve(
    State(service): App,
    Caller(tenant): Caller,
    request: Request,
) -> Result<Response, Problem> {
    let endpoints = tenant.mcp.get_or_init(|| Endpoints::new(&service, &tenant));
    let version = text(request.headers(), "mcp-protocol-version");
    let version = version.and_then(|it| serde_json::from_value::<ProtocolVersion>(it.into()).ok());
    if version.is_some_and(|version| !version.has_initialize()) {
        return Ok(endpoints.without_sessions.handle(request).await.map(Body::new));
    }
    let is_opening =
        request.method() == Method::POST && !request.headers().contains_key("mcp-session-id");
    if is_opening && endpoints.sessions.sessions.read().await.len() >= MAX_SESSIONS {
        return Err(
            Error::OverQuota(format!("the token has {MAX_SESSIONS} MCP sessions open")).into()
        );
    }
    Ok(endpoints.with_sessions.handle(request).await.map(Body::new))
}

impl Endpoints {
    fn new(service: &Service, tenant: &Arc<Tenant>) -> Self {
        let keeper = TenantsRuns { runs: service.runs.clone(), tenant: Arc::downgrade(tenant) };
        // A question that the client answers is an approval, which takes the role.
        let approver = tenant.is_approver().then(|| tenant.token.name.clone());
        let server = service.mcp.clone().keeper(keeper).approver(approver);

        // The Host and the Origin have been checked, as for every route.
        let mut config = StreamableHttpServerConfig::default().disable_allowed_hosts();
        config.cancellation_token = service.closing.child_token();
        config.max_request_body_bytes = tenant.quotas.body_bytes.min(MAX_TREE_BYTES);
        let (sessions, shared, conversation) =
            (Arc::default(), server.clone(), Conversation::default());
        let in_conversation = move || Ok(shared.clone().conversation(conversation.clone()));
        Self {
            with_sessions: Endpoint::new(
                move || Ok(server.clone()),
                Arc::clone(&sessions),
                config.clone(),
            ),
            without_sessions: Endpoint::new(in_conversation, Arc::clone(&sessions), config),
            sessions,
        }
    }
}

struct TenantsRuns {
    runs: Runs,
    tenant: Weak<Tenant>,
}

impl TenantsRuns {
    fn tenant(&self) -> Result<Arc<Tenant>, BoxError> {
        Ok(self.tenant.upgrade().ok_or("the token was revoked")?)
    }
}

impl Keeper for TenantsRuns {
    async fn start(&self, run: Run) -> Result<Kept, BoxError> {
        let tenant = self.tenant()?;
        tenant.check_room(&self.runs).await.map_err(shown)?;
        OwnRuns(&self.runs, Some(&tenant.token)).start(run, tenant.admit_run()?).map_err(shown)
    }

    async fn find(&self, id: &str) -> Result<Found, BoxError> {
        let tenant = self.tenant()?;
        OwnRuns(&self.runs, Some(&tenant.token)).find(id, tenant.admit_run()?).await.map_err(shown)
    }
}

fn shown(error: Error) -> BoxError {
    Problem::from(error).error.message.into()
}
