//! The routes of `fuelcell serve`.

mod access;
mod answer;
mod api;
mod mcp;
mod openapi;
mod page;
mod problem;
mod request;
mod tenant;

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::routing::{any, get, post};
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use fuelcell::CancellationToken;
use fuelcell_mcp::Server;
pub use tenant::Quotas;
use tokio::net::TcpListener;
use tokio::time::timeout;

use self::problem::Problem;
use self::tenant::Tenants;
use crate::Runs;

/// When the server stops, runs get this long to come to rest, and their calls in flight as long again.
const GRACE: Duration = Duration::from_secs(10);
const LAST_ANSWERS: Duration = Duration::from_secs(2);

pub struct Service {
    runs: Runs,
    /// The MCP server, of which each token's clients get a copy.
    mcp: Server,
    tenants: Tenants,
    hosts: Vec<String>,
    cards: page::Cards,
    /// Ends the streams of MCP.
    closing: CancellationToken,
}

type App = State<Arc<Service>>;

impl Service {
    /// Makes the service. `hosts` are the names by which it may be reached, besides `localhost` and
    /// any address.
    pub fn new(runs: Runs, mcp: Server, quotas: Quotas, hosts: Vec<String>) -> Self {
        let (cards, closing) = Default::default();
        Self { runs, mcp, tenants: Tenants::new(quotas), hosts, cards, closing }
    }

    /// Serves until `stop` is cancelled, and then leaves the runs that have not ended to others.
    pub async fn serve(self, listener: TcpListener, stop: CancellationToken) {
        let (runs, closing, service) = (self.runs.clone(), self.closing.clone(), Arc::new(self));
        let description = openapi::describe().to_string();
        let routes = Router::new()
            .route("/v1/runs", post(api::start).get(api::list))
            .route("/v1/runs/{id}", get(api::show))
            .route("/v1/runs/{id}/resume", post(api::resume))
            .route("/v1/runs/{id}/cancel", post(api::cancel))
            .route("/v1/runs/{id}/events", get(api::events))
            .route("/mcp", any(mcp::serve))
            .route_layer(middleware::from_fn_with_state(Arc::clone(&service), access::check_token))
            .route(
                "/openapi.json",
                get(([(header::CONTENT_TYPE, "application/json")], description)),
            )
            .route("/healthz", get(health))
            .merge(page::routes())
            .fallback(Problem::new(
                StatusCode::NOT_FOUND,
                "there is no such route: see /openapi.json",
            ))
            .method_not_allowed_fallback(Problem::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "the route does not take this method: see /openapi.json",
            ))
            .layer(middleware::from_fn_with_state(Arc::clone(&service), access::check_site))
            .with_state(service);
        // Nagle's algorithm would hold each small event back until the last was acknowledged.
        let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        let serving =
            axum::serve(listener, routes).with_graceful_shutdown(stop.clone().cancelled_owned());
        let mut serving = tokio::spawn(serving.into_future());
        stop.cancelled().await;
        runs.stop(GRACE).await;
        // The last answers get time to go out, since a model that did not learn its run's id would
        // start the script again.
        if timeout(LAST_ANSWERS, &mut serving).await.is_err() {
            closing.cancel();
            _ = timeout(LAST_ANSWERS, serving).await;
        }
    }
}

async fn health(State(service): App) -> Result<&'static str, Problem> {
    service.runs.store().ping().await?;
    Ok("ok\n")
}
