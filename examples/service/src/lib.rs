//! A service that runs each tenant's scripts on that tenant's rows. See the README.

mod database;
mod journal;
mod stream;
mod tools;

use axum::extract::{FromRequestParts, Path, State};
use axum::http::StatusCode;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use axum::response::Response;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Json, Router};
use fuelcell::{Journal, Report, Ruling, Run, Sandbox};
use serde::Deserialize;
use tokio::net::TcpListener;

pub use crate::database::Database;
use crate::database::Tenant;
use crate::journal::{LiveRuns, RunKey};

/// With the standard level's 128 MiB for each, this bounds the guests' memory at 8 GiB.
const MAX_CONCURRENT_RUNS: usize = 64;

/// The sandbox, which all requests share, and the database.
#[derive(Clone)]
pub struct Service {
    sandbox: Sandbox,
    database: Database,
    live: LiveRuns,
}

impl Service {
    /// Blocks for a few seconds, to compile the guest.
    pub fn new(database: Database) -> anyhow::Result<Self> {
        let sandbox = Sandbox::builder()
            .tools(tools::all())
            .ask("orders:refund")
            .max_concurrent_runs(MAX_CONCURRENT_RUNS)
            .build()?;
        Ok(Self { sandbox, database, live: LiveRuns::default() })
    }

    /// Answers requests for ever.
    pub async fn serve(self, listener: TcpListener) -> std::io::Result<()> {
        let routes = Router::new()
            .route("/runs", post(start))
            .route("/runs/{id}", get(show))
            .route("/runs/{id}/resume", post(resume));
        // Nagle's algorithm would hold each small event back until the last was acknowledged.
        let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        axum::serve(listener, routes.with_state(self)).await
    }
}

async fn start(
    State(service): State<Service>,
    tenant: Tenant,
    script: String,
) -> Result<Response, StatusCode> {
    let run = service.sandbox.run(script);
    let claim = service.live.claim(RunKey { tenant, id: run.id().into() });
    Ok(stream::respond(run, claim.ok_or(StatusCode::CONFLICT)?))
}

async fn show(
    State(service): State<Service>,
    tenant: Tenant,
    Path(id): Path<String>,
) -> Result<Json<Report>, StatusCode> {
    let journal = find(&RunKey { tenant, id }).await?;
    Ok(Json(service.sandbox.replay(journal).await))
}

/// The ids of pending calls.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Rulings {
    approve: Vec<u32>,
    deny: Vec<u32>,
}

async fn resume(
    State(service): State<Service>,
    tenant: Tenant,
    Path(id): Path<String>,
    Json(rulings): Json<Rulings>,
) -> Result<Response, StatusCode> {
    let claim = service.live.claim(RunKey { tenant, id }).ok_or(StatusCode::CONFLICT)?;
    let run = service.sandbox.resume(find(&claim.key).await?);
    let approvals = rulings.approve.into_iter().map(Ruling::approve);
    let rulings = approvals.chain(rulings.deny.into_iter().map(Ruling::deny));
    let run = rulings.map(|ruling| ruling.by(&*claim.key.tenant.name)).fold(run, Run::rule);
    Ok(stream::respond(run, claim))
}

async fn find(key: &RunKey) -> Result<Journal, StatusCode> {
    key.journal().await.map_err(internal)?.ok_or(StatusCode::NOT_FOUND)
}

impl FromRequestParts<Service> for Tenant {
    type Rejection = StatusCode;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self, StatusCode> {
        let header = parts.headers.get(AUTHORIZATION).and_then(|header| header.to_str().ok());
        let key = header.and_then(|header| header.strip_prefix("Bearer ")).unwrap_or_default();
        let tenant = service.database.authenticate(key.into()).await.map_err(internal)?;
        tenant.ok_or(StatusCode::UNAUTHORIZED)
    }
}

fn internal(error: anyhow::Error) -> StatusCode {
    tracing::error!(?error, "the database failed");
    StatusCode::INTERNAL_SERVER_ERROR
}
