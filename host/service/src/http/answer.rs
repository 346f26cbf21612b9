//! Answers with a run's report, alone or after its events.

use std::any::Any;
use std::convert::Infallible;
use std::sync::Arc;

use axum::Json;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use fuelcell::{NumberedEvent, Report};
use futures_util::{Stream, StreamExt, stream};
use schemars::JsonSchema;
use serde::Serialize;
use tokio::sync::mpsc;

use super::Problem;
use super::access::text;
use crate::abridged::{Abridged, Omitted};
use crate::runs::{Live, Sent};
use crate::{Result, Runs, Status};

/// A run's report so far.
#[derive(Serialize, JsonSchema)]
pub(super) struct Answer {
    status: Status,
    #[serde(flatten)]
    report: Report,
    /// After a ruling, a run that is paused again has only its latest calls and lines of the console
    /// here. This counts the earlier ones, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted: Option<Omitted>,
}

/// How a caller wants to be answered.
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub is_stream: bool,
    /// The number of the first event that the caller lacks.
    pub from: u64,
    /// Whether the caller has just ruled, and so has seen the run's past.
    has_ruled: bool,
}

impl Answer {
    pub fn of((status, report): (Status, Report)) -> Json<Self> {
        Json(Self { status, report, omitted: None })
    }

    fn abridged(status: Status, Abridged { report, omitted }: Abridged) -> Json<Self> {
        Json(Self { status, report, omitted: Some(omitted).filter(|it| *it != Omitted::default()) })
    }
}

impl Form {
    pub fn of(headers: &HeaderMap) -> Result<Self, Problem> {
        let faulty =
            || Problem::new(StatusCode::BAD_REQUEST, "Last-Event-ID is the number of an event");
        let last = headers.get("last-event-id").map(|it| it.to_str().ok()?.parse::<u64>().ok());
        Ok(Self {
            is_stream: text(headers, header::ACCEPT)
                .is_some_and(|it| it.contains("text/event-stream")),
            from: last
                .map(|last| last.ok_or_else(faulty))
                .transpose()?
                .map_or(0, |it| it.saturating_add(1)),
            has_ruled: false,
        })
    }

    fn shape(self, (status, report): (Status, Report)) -> Json<Answer> {
        match self.has_ruled {
            true => Answer::abridged(status, report.into()),
            false => Answer::of((status, report)),
        }
    }

    /// As [`answer`](Self::answer), for a run that has taken the caller's rulings.
    pub async fn answer_rulings(
        self,
        runs: Runs,
        id: String,
        sent: Sent,
        permits: impl Any + Send,
    ) -> Result<Response, Problem> {
        let live = match sent {
            Sent::Here(live) => Some(live),
            Sent::Elsewhere(Some(report)) if !self.is_stream => {
                return Ok(Answer::abridged(Status::Paused, *report).into_response());
            }
            Sent::Elsewhere(_) => None,
        };
        Self { has_ruled: true, ..self }.answer(runs, id, live, permits).await
    }

    /// Answers once the run has ended or needs a ruling, and holds `permits` until then.
    pub async fn answer(
        self,
        runs: Runs,
        id: String,
        live: Option<Arc<Live>>,
        permits: impl Any + Send,
    ) -> Result<Response, Problem> {
        let location = [(header::LOCATION, format!("/v1/runs/{id}"))];
        if !self.is_stream {
            return Ok(self.shape(runs.settle(&id, live).await?).into_response());
        }
        let (to, mut parts) = mpsc::channel(1);
        let mut settled = tokio::spawn({
            let (runs, id, live) = (runs.clone(), id.clone(), live.clone());
            async move { (runs.settle(&id, live).await, drop(permits)).0 }
        });
        tokio::spawn(async move {
            let (mut events, mut next) = (runs.follow(&id, self.from), self.from);
            let settled = loop {
                tokio::select! {
                    settled = &mut settled => break settled.ok()?,
                    Some(event) = events.recv() => {
                        next = event.number + 1;
                        to.send(numbered(event)).await.ok()?;
                    }
                }
            };
            for event in runs.past_events(&id, live.as_deref(), next).await.unwrap_or_default() {
                to.send(numbered(event)).await.ok()?;
            }
            let last = match settled {
                Ok(settled) => named("report", &self.shape(settled).0),
                Err(error) => named("problem", &Problem::from(error)),
            };
            to.send(last).await.ok()
        });
        Ok((location, streamed(stream::poll_fn(move |cx| parts.poll_recv(cx)))).into_response())
    }
}

pub(super) fn streamed(events: impl Stream<Item = Event> + Send + 'static) -> Response {
    Sse::new(events.map(Ok::<_, Infallible>)).keep_alive(KeepAlive::default()).into_response()
}

pub(super) fn numbered(event: NumberedEvent) -> Event {
    Event::default().id(event.number.to_string()).data(one_line(&event))
}

fn named(name: &str, value: &impl Serialize) -> Event {
    Event::default().event(name).data(one_line(value))
}

/// A value as JSON on one line. Only a tool's own spacing can hold a line break, so those become
/// spaces.
fn one_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("it is JSON").replace(['\n', '\r'], " ")
}
