//! The routes under `/v1`.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use axum::{Extension, Json};
use fuelcell::{Action, PendingReason, Ruling, Run};
use fuelcell_mcp::TraceContext;
use futures_util::stream;
use schemars::JsonSchema;
use serde::Serialize;

use super::access::{self, Caller};
use super::answer::{Answer, Form, numbered, streamed};
use super::request::{MAX_TREE_BYTES, NewRun, Paging, Rulings, check_name, parse, read_body};
use super::tenant::Tenant;
use super::{App, Problem};
use crate::runs::{Live, Sent};
use crate::secret::hash;
use crate::store::Opening;
use crate::{Error, Filter, Message, Result, Runs, Scope, Summary};

type Id = Result<Path<String>, PathRejection>;

/// Some runs, the newest first.
#[derive(Serialize, JsonSchema)]
pub(super) struct RunList {
    runs: Vec<Summary>,
    /// Present if there are more. Send it as `after`.
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
}

pub(super) async fn start(
    State(service): App,
    Extension(tenant): Caller,
    request: Request,
) -> Result<Response, Problem> {
    let (form, permit) = (Form::of(request.headers())?, tenant.admit_run()?);
    let key = request
        .headers()
        .get("idempotency-key")
        .map(|key| String::from_utf8_lossy(key.as_bytes()).into_owned());
    key.iter().try_for_each(|key| check_name("an Idempotency-Key", key))?;
    let [parent, state] =
        ["traceparent", "tracestate"].map(|name| access::text(request.headers(), name));
    let trace = parent.and_then(|parent| TraceContext::new(parent, state));
    let body = read_body(request, tenant.quotas.body_bytes.min(MAX_TREE_BYTES)).await?;
    let new: NewRun = parse(&body)?;
    let key = key.map(|key| (key, hash([&String::from_utf8_lossy(&body)])));
    detached(async move {
        let turn = match &new.session {
            Some(session) => Some(tenant.take_turn(session).await),
            None => None,
        };
        let (id, live) = begin(&service.runs, &tenant, new, key, trace, form.is_stream).await?;
        form.answer(service.runs.clone(), id, live, (permit, turn)).await
    })
    .await
}

/// Starts a run, unless one has the same `key`, which comes with the hash of its request.
async fn begin(
    runs: &Runs,
    tenant: &Arc<Tenant>,
    new: NewRun,
    key: Option<(String, String)>,
    trace: Option<TraceContext>,
    is_stream: bool,
) -> Result<(String, Option<Arc<Live>>)> {
    let owner = &tenant.token.id;
    let earlier = async || {
        let Some((key, request_hash)) = &key else { return Ok(None) };
        match runs.store().by_idempotency_key(owner, key).await? {
            Some(run) if run.origin.request_hash.as_ref() != Some(request_hash) => {
                Err(Error::Invalid("the Idempotency-Key was used with another body".into()))
            }
            run => Ok(run.map(|run| (run.run_id, None))),
        }
    };
    if let Some(earlier) = earlier().await? {
        return Ok(earlier);
    }
    let mut run = trace.into_iter().fold(new.prepare(&runs.setup().sandbox)?, Run::context);
    tenant.quotas.check_start(runs, owner).await?;
    if let Some(session) = &new.session {
        run = run.state(runs.store().state(owner, session, runs.keep()).await?);
    }
    let (idempotency_key, request_hash) = key.clone().unzip();
    let (owner, owner_name, session) = (owner.clone(), tenant.token.name.clone(), new.session);
    let opening =
        Opening { owner, owner_name, session, idempotency_key, request_hash, ..Opening::default() };
    let live =
        runs.begin(run, opening, new.tools.unwrap_or_default(), is_stream || key.is_some()).await?;
    // Another request with the same key may have stored its run first.
    let quicker = if live.is_lost() { earlier().await? } else { None };
    Ok(quicker.unwrap_or_else(|| (live.handle.id().into(), Some(live))))
}

pub(super) async fn resume(
    State(service): App,
    Extension(tenant): Caller,
    id: Id,
    request: Request,
) -> Result<Response, Problem> {
    let (form, permit) = (Form::of(request.headers())?, tenant.admit_run()?);
    let Rulings { rulings } = parse(&read_body(request, tenant.quotas.body_bytes).await?)?;
    let (id, owner) = visible(&service.runs, &tenant, id).await?;
    detached(async move {
        let runs = service.runs.clone();
        if rulings.is_empty() {
            return form.answer(runs, id, None, permit).await;
        }
        let sent = rule(&runs, &tenant, &id, &owner, rulings).await?;
        form.answer_rulings(runs, id, sent, permit).await
    })
    .await
}

async fn rule(
    runs: &Runs,
    tenant: &Tenant,
    id: &str,
    owner: &str,
    mut rulings: Vec<Ruling>,
) -> Result<Sent> {
    tenant.quotas.check_rulings(runs, owner, &rulings).await?;
    let by = Some(tenant.token.name.clone());
    if tenant.is_approver() {
        return runs.send(id, Message::Rule { rulings, by }).await;
    }
    let forbidden = || {
        Error::Forbidden(
            "a token with the role `run` can only answer or fail calls that are deferred".into(),
        )
    };
    // Each ruling is tied to the reason `deferred`, so the run refuses it for a call that waits for
    // anything else.
    for ruling in &mut rulings {
        let reason = *ruling.pending_for.get_or_insert(PendingReason::Deferred);
        if reason != PendingReason::Deferred
            || matches!(ruling.action, Action::Approve | Action::Deny)
        {
            return Err(forbidden());
        }
    }
    let ruled: BTreeSet<u32> = rulings.iter().map(|ruling| ruling.id).collect();
    let sent = runs.send(id, Message::Rule { rulings, by }).await;
    if matches!(sent, Err(Error::Conflict(_)))
        && runs
            .pending(id)
            .await?
            .iter()
            .any(|it| it.reason != PendingReason::Deferred && ruled.contains(&it.id))
    {
        return Err(forbidden());
    }
    sent
}

pub(super) async fn cancel(
    State(service): App,
    Extension(tenant): Caller,
    id: Id,
) -> Result<Json<Answer>, Problem> {
    let ((id, _), _permit) = (visible(&service.runs, &tenant, id).await?, tenant.admit_read()?);
    service.runs.send(&id, Message::Cancel).await?;
    Ok(Answer::of(service.runs.settle(&id, None).await?))
}

pub(super) async fn show(
    State(service): App,
    Extension(tenant): Caller,
    id: Id,
) -> Result<Json<Answer>, Problem> {
    let ((id, _), _permit) = (visible(&service.runs, &tenant, id).await?, tenant.admit_read()?);
    Ok(Answer::of(service.runs.read(service.runs.store().summary(&id).await?).await?))
}

pub(super) async fn events(
    State(service): App,
    Extension(tenant): Caller,
    id: Id,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let ((id, _), permit) = (visible(&service.runs, &tenant, id).await?, tenant.admit_read()?);
    let mut events = service.runs.follow(&id, Form::of(&headers)?.from);
    Ok(streamed(stream::poll_fn(move |cx| {
        let _held = &permit;
        events.poll_recv(cx).map(|event| event.map(numbered))
    })))
}

pub(super) async fn list(
    State(service): App,
    Extension(tenant): Caller,
    paging: Result<Query<Paging>, QueryRejection>,
) -> Result<Json<RunList>, Problem> {
    let Query(Paging { status, limit, after }) =
        paging.map_err(|error| Problem::new(StatusCode::BAD_REQUEST, error))?;
    let limit @ 1..=1000 = limit.unwrap_or(50) else {
        return Err(Error::Invalid("`limit` is from 1 to 1000".into()).into());
    };
    let scope =
        if tenant.is_approver() { Scope::All } else { Scope::Token(tenant.token.id.clone()) };
    let (runs, next) =
        service.runs.store().page(Filter { scope, status, after, limit, asks: false }).await?;
    Ok(Json(RunList { runs, next }))
}

/// The ids of the run and of its owner, if the token may see the run. Another's run is answered as
/// one that does not exist.
async fn visible(runs: &Runs, tenant: &Tenant, id: Id) -> Result<(String, String)> {
    let Path(id) = id.map_err(|_| Error::NoSuchRun)?;
    let owner = runs.find(&id).await?.owner().to_owned();
    let is_visible = owner == tenant.token.id || tenant.is_approver();
    is_visible.then_some((id, owner)).ok_or(Error::NoSuchRun)
}

/// Does `work` on a task of its own. A run goes on when its caller hangs up, and so must the permit
/// that counts it against the token.
async fn detached(
    work: impl Future<Output = Result<Response, Problem>> + Send + 'static,
) -> Result<Response, Problem> {
    let failed = |_| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "the server failed");
    tokio::spawn(work).await.map_err(failed)?
}
