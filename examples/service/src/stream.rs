//! A run as a response: one JSON object a line, written as things happen.

use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use fuelcell::{BoxError, Report, Run};
use futures_util::{StreamExt, stream};
use serde::Serialize;

use crate::journal::Claim;

/// The first and last lines. The run's own events lie between them.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Frame<'a> {
    Run { id: &'a str },
    Report(&'a Report),
}

pub fn respond(run: Run, claim: Claim) -> Response {
    let first = line(&Frame::Run { id: &claim.key.id });
    let mut run = run.context(claim.key.tenant.clone()).journal(claim);
    let events = run.events().numbered().map(|event| line(&event));
    // A disconnect drops the body, and this guard with it. The run has a task of its own, so it
    // lives on to write in its journal that it was cancelled.
    let cancel_on_drop = run.cancel_token().drop_guard();
    let run = run.start();
    // Rulings come in a later request, perhaps after a restart, so a run that needs one parks.
    let report = tokio::spawn(async move { run.attend(|_| async { None }).await });
    let last = async move {
        let _cancel_on_drop = cancel_on_drop;
        line(&Frame::Report(&report.await?))
    };
    let lines = stream::iter([first]).chain(events).chain(stream::once(last));
    ([(CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(lines)).into_response()
}

fn line(value: &impl Serialize) -> Result<String, BoxError> {
    Ok(serde_json::to_string(value)? + "\n")
}
