//! Answers a client's call, and gets its run the rulings that it needs.

use std::collections::BTreeSet;
use std::sync::Arc;

use fuelcell::{
    Agent, Events, Pending, PendingReason, Reply, Report, Ruling, Run, RunHandle, Step,
};
use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock};

use super::consent::{self, Channel};
use super::progress::Progress;
use super::{Context, Server};
use crate::TraceContext;

/// A run that has started. It outlives its request if the client is to come back with answers, and
/// is cancelled when it is dropped.
pub(super) struct Live {
    agent: Agent,
    run: RunHandle,
    events: Events,
    /// The tools that needed an approval which nobody could be asked for.
    unasked: BTreeSet<Arc<str>>,
}

impl Live {
    fn start(agent: Agent, mut run: Run) -> Self {
        Self { agent, events: run.events(), run: run.start(), unasked: BTreeSet::new() }
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.run.cancel();
    }
}

impl Server {
    pub(super) async fn answer(
        &self,
        request: &CallToolRequestParams,
        context: &Context,
    ) -> Result<CallToolResponse, ErrorData> {
        if let Some(ticket) = &request.request_state {
            let live = self.waiting.take(ticket)?;
            let rulings = consent::answers(request, &asks(&live.run.pending().await));
            return self.attend(live, rulings, context).await;
        }
        let arguments = serde_json::to_string(&request.arguments).expect("they are JSON");
        let agent = self.source.agent_for(&request.name, &arguments).await;
        let agent = agent.conversation(self.connection.conversation.clone());
        let is_known = [Agent::SEARCH_TOOLS, Agent::RUN_SCRIPT].contains(&&*request.name);
        match agent.begin(&request.name, &arguments).await {
            Step::Reply(reply) if is_known => Ok(result(reply)),
            Step::Reply(reply) => Err(ErrorData::invalid_params(reply.text, None)),
            // The wait for the servers can be long enough for a client to give up.
            Step::Run(_) if context.ct.is_cancelled() => Err(cancelled()),
            Step::Run(run) => {
                self.attend(Live::start(agent, traced(run, context)), Vec::new(), context).await
            }
        }
    }

    /// Gives the run `rulings`, and sees it to its end or to the next question for a retry.
    async fn attend(
        &self,
        mut live: Live,
        mut rulings: Vec<Ruling>,
        context: &Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let mut progress = Progress::new(context);
        let report = loop {
            if !rulings.is_empty() && live.run.rule(rulings).await.is_err() {
                break live.run.pause().await;
            }
            let pending = progress.follow(&live.run, &mut live.events).await;
            if pending.is_empty() {
                break live.run.report().await;
            }
            let asks = asks(&pending);
            let answers = match Channel::of(context).filter(|_| !asks.is_empty()) {
                _ if context.ct.is_cancelled() => None,
                Some(Channel::Retry) => return self.waiting.hold(live, &asks).map(Into::into),
                Some(Channel::Request) => {
                    progress.await_person(consent::elicit(&asks, context)).await
                }
                None => None,
            };
            if context.ct.is_cancelled() {
                return Err(cancelled());
            }
            if answers.is_none() {
                live.unasked.extend(asks.iter().map(|call| Arc::clone(&call.tool)));
                if let Some(report) = self.hand_over(&mut live, context).await {
                    break report;
                }
            }
            let deny = |call: &Pending| Ruling::deny(call.id);
            rulings = answers.unwrap_or_else(|| pending.iter().map(deny).collect());
        };
        let advice = advice(&live.unasked, &report);
        Ok(result(live.agent.finish_with(report, advice).await))
    }

    /// Gives the report if the embedder takes the run. Otherwise the run is left waiting.
    async fn hand_over(&self, live: &mut Live, context: &Context) -> Option<Report> {
        let keep = self.on_pause.as_ref()?;
        let report = live.run.pause().await;
        if let Some(journal) = report.journal.clone().filter(|_| report.is_paused())
            && let Err(error) = keep(report.clone()).await
        {
            tracing::error!("a paused run cannot be kept: {error}");
            let mut run = traced(live.agent.resume(journal), context);
            (live.events, live.run) = (run.events(), run.start());
            live.run.pending().await;
            return None;
        }
        Some(report)
    }
}

/// Makes the run's calls a part of the trace that the client's request is in.
fn traced(run: Run, context: &Context) -> Run {
    TraceContext::from_meta(&context.meta).into_iter().fold(run, Run::context)
}

/// The calls that a yes or a no settles. A deferred one needs an answer, which no dialog gives.
fn asks(pending: &[Pending]) -> Vec<Pending> {
    pending.iter().filter(|call| call.reason == PendingReason::Ask).cloned().collect()
}

fn cancelled() -> ErrorData {
    ErrorData::internal_error("the run was cancelled", None)
}

/// What the model can tell the person of the tools that nobody could be asked about.
fn advice(unasked: &BTreeSet<Arc<str>>, report: &Report) -> Option<String> {
    let first = unasked.first()?;
    let denied = (!report.is_paused()).then(|| {
        let tools = Vec::from_iter(unasked.iter().map(|tool| &**tool)).join(", ");
        format!(
            "{tools} was denied: it needs the person's approval, which this client cannot ask for. "
        )
    });
    Some(format!(
        "{}To let a tool run unasked, the person can start fuelcell with --trust {first}, and with no --ask that matches it.",
        denied.unwrap_or_default()
    ))
}

fn result(Reply { text, images, is_error, .. }: Reply) -> CallToolResponse {
    let images = images.into_iter().map(|image| ContentBlock::image(image.data, image.mime_type));
    let content = [ContentBlock::text(text)].into_iter().chain(images).collect();
    if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }.into()
}
