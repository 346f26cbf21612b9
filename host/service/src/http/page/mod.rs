//! The approvals page: its routes and forms. `views` has its markup.

mod cards;
mod login;
mod text;
mod views;

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use axum::extract::{DefaultBodyLimit, Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Form, Router};
use fuelcell::{Pending, PendingReason, Ruling};
use maud::Markup;
use serde::Deserialize;

pub(super) use self::cards::Cards;
use self::login::Login;
use super::{App, Problem, Service, access};
use crate::runs::Sent;
use crate::secret::hash;
use crate::{Error, Filter, Message, Result, Summary};

const SCRIPT: &str = include_str!("live.js");
const STYLE: &str = include_str!("page.css");
const MAX_FORM_BYTES: usize = 256 << 10;
const WAITING_PER_PAGE: u32 = 20;
const RUNS_PER_PAGE: u32 = 50;

static POLICY: LazyLock<String> = LazyLock::new(|| {
    format!(
        "default-src 'none'; script-src 'sha256-{}'; style-src 'sha256-{}'; connect-src 'self'; \
         img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
        hash([SCRIPT]),
        hash([STYLE]),
    )
});

pub(super) fn routes() -> Router<Arc<Service>> {
    Router::new()
        .route("/", get(login::find_login))
        .route("/runs", get(login::find_login))
        .route("/runs/{id}", get(login::find_login))
        .route("/sign-in", get(login::form).post(login::sign_in))
        .route("/s/{key}/", get(waiting))
        .route("/s/{key}/runs", get(history))
        .route("/s/{key}/runs/{id}", get(run))
        .route("/s/{key}/runs/{id}/rulings", post(rule))
        .route("/s/{key}/sign-out", post(login::sign_out))
        .layer(DefaultBodyLimit::max(MAX_FORM_BYTES))
}

fn page(markup: Markup) -> Response {
    let headers =
        [(header::CONTENT_SECURITY_POLICY, &**POLICY), (header::REFERRER_POLICY, "same-origin")];
    (headers, Html(markup.into_string())).into_response()
}

/// A [`Problem`] as a page for a person.
struct ErrorPage(Problem);

impl From<Error> for ErrorPage {
    fn from(error: Error) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for ErrorPage {
    fn into_response(self) -> Response {
        let Problem { status, error } = self.0;
        let delayed = status == StatusCode::SERVICE_UNAVAILABLE;
        (status, page(views::failure(&error.message, delayed))).into_response()
    }
}

#[derive(Deserialize)]
struct RunPath {
    id: String,
}

#[derive(Deserialize)]
struct Paging {
    after: Option<String>,
}

/// An ETag for what a page shows of `runs`, so that its script can ask whether that has changed.
fn version<'a>(runs: impl IntoIterator<Item = &'a Summary>) -> String {
    let marks = runs.into_iter().map(|run| format!("{} {}", run.run_id, views::mark(run)));
    format!("\"{}\"", hash([&String::from_iter(marks)]))
}

fn unchanged(headers: &HeaderMap, version: &str) -> Option<Response> {
    let is_same = access::text(headers, header::IF_NONE_MATCH) == Some(version);
    is_same.then(|| StatusCode::NOT_MODIFIED.into_response())
}

async fn waiting(
    State(service): App,
    login: Login,
    Query(Paging { after }): Query<Paging>,
    headers: HeaderMap,
) -> Result<Response, ErrorPage> {
    let store = service.runs.store();
    let filter = Filter { asks: true, after, limit: WAITING_PER_PAGE, ..Filter::default() };
    let (runs, next) = store.page(filter).await?;
    let version = version(&runs);
    if let Some(unchanged) = unchanged(&headers, &version) {
        return Ok(unchanged);
    }
    let mut cards = Vec::new();
    for run in runs {
        cards.push(service.cards.of(run, store).await?);
    }
    Ok(page(views::waiting(&login, &cards, next.as_deref(), &version)))
}

async fn history(
    State(service): App,
    login: Login,
    Query(Paging { after }): Query<Paging>,
) -> Result<Response, ErrorPage> {
    let filter = Filter { after, limit: RUNS_PER_PAGE, ..Filter::default() };
    let (runs, next) = service.runs.store().page(filter).await?;
    Ok(page(views::history(&login, &runs, next.as_deref())))
}

async fn run(
    State(service): App,
    login: Login,
    Path(RunPath { id }): Path<RunPath>,
    headers: HeaderMap,
) -> Result<Response, ErrorPage> {
    let summary = service.runs.store().summary(&id).await?;
    let version = version([&summary]);
    if let Some(unchanged) = unchanged(&headers, &version) {
        return Ok(unchanged);
    }
    Ok(page(views::run(&login, &service.runs.store().record(summary).await?, &version)))
}

async fn rule(
    State(service): App,
    login: Login,
    Path(RunPath { id }): Path<RunPath>,
    Form(fields): Form<Vec<(String, String)>>,
) -> Result<Redirect, ErrorPage> {
    let fields = Fields(fields);
    login.check_csrf(fields.get("csrf"))?;
    let (runs, rulings) = (&service.runs, fields.rulings()?);
    if rulings.iter().any(|ruling| ruling.for_tool) {
        check_no_other_call_is_covered(&rulings, &runs.pending(&id).await?)?;
    }
    let owner = runs.find(&id).await?.owner().to_owned();
    service.tenants.quotas.check_rulings(runs, &owner, &rulings).await?;
    let message = Message::Rule { rulings, by: Some(login.token.name) };
    if let Sent::Here(live) = runs.send(&id, message).await? {
        // A browser that hangs up must not cut the write short.
        tokio::spawn(async move { live.confirm().await }).await.expect("it does not panic")?;
    }
    let back = if fields.get("back") == "run" { format!("runs/{id}") } else { String::new() };
    Ok(Redirect::to(&format!("{}/{back}", login.home)))
}

/// Refuses an approval for a whole tool if it would also cover a waiting call that the person has
/// unticked or not seen.
fn check_no_other_call_is_covered(approvals: &[Ruling], pending: &[Pending]) -> Result<()> {
    let ids = BTreeSet::from_iter(approvals.iter().map(|ruling| ruling.id));
    let (ticked, others): (Vec<_>, Vec<_>) = pending.iter().partition(|it| ids.contains(&it.id));
    let tools = BTreeSet::from_iter(ticked.iter().map(|call| &call.tool));
    match others.iter().find(|it| it.reason == PendingReason::Ask && tools.contains(&it.tool)) {
        None => Ok(()),
        Some(Pending { id, tool, .. }) => Err(Error::Conflict(format!(
            "nothing was approved: to approve later calls to {tool} would also let #{id} start, \
             which waits and is not among those that you approved. Deny it first, or approve them together"
        ))),
    }
}

struct Fields(Vec<(String, String)>);

impl Fields {
    fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(field, _)| field == name).map(|(_, value)| &**value)
    }

    fn get(&self, name: &str) -> &str {
        self.all(name).next().unwrap_or_default()
    }

    /// Reads the form's rulings. The button says `ACTION` for the calls that are ticked, or
    /// `ACTION CALL` for one. A call is `ID:REASON`, so a ruling counts only for what the person
    /// saw.
    fn rulings(&self) -> Result<Vec<Ruling>> {
        let (action, calls) = match self.get("action").split_once(' ') {
            Some((action, call)) => (action, vec![call]),
            None => (self.get("action"), self.all("call").collect()),
        };
        if calls.is_empty() {
            return Err(Error::Invalid("no call was ticked".into()));
        }
        let faulty = || Error::Invalid("the form is not this page's".into());
        let ruling = |call: &str| {
            let (id, reason) = call.split_once(':').ok_or_else(faulty)?;
            let id = id.parse().map_err(|_| faulty())?;
            let mut ruling = match action {
                "approve" if self.get("for-tool").is_empty() => Ruling::approve(id),
                "approve" => Ruling::approve(id).for_tool(),
                "deny" => Ruling::deny(id),
                "answer" => {
                    let result = self.get(&format!("result-{id}")).parse();
                    Ruling::answer(
                        id,
                        result.map_err(|it| {
                            Error::Invalid(format!("the result is not JSON: {it}"))
                        })?,
                    )
                }
                _ => return Err(faulty()),
            };
            ruling.message = Some(self.get("reason").trim().to_owned()).filter(|it| !it.is_empty());
            Ok(ruling.pending_for(serde_json::from_value(reason.into()).map_err(|_| faulty())?))
        };
        calls.into_iter().map(ruling).collect()
    }
}
