//! Answers a client's call, and takes a run through its pauses.

use std::collections::BTreeSet;
use std::sync::Arc;

use fuelcell::{Agent, Pending, PendingReason, Reply, Report, Run, Step};
use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock};

use super::consent::{self, Channel};
use super::progress::Progress;
use super::{Context, Server};

impl Server {
    pub(super) async fn answer(
        &self,
        request: &CallToolRequestParams,
        context: &Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let agent = self.source.agent().await.conversation(self.connection.conversation.clone());
        let arguments = serde_json::to_string(&request.arguments).expect("they are JSON");
        let mut run = match (&request.request_state, agent.begin(&request.name, &arguments).await) {
            (_, Step::Reply(reply))
                if ![Agent::SEARCH_TOOLS, Agent::RUN_SCRIPT].contains(&&*request.name) =>
            {
                return Err(ErrorData::invalid_params(reply.text, None));
            }
            (_, Step::Reply(reply)) => return Ok(result(reply)),
            (None, Step::Run(run)) => run,
            (Some(ticket), Step::Run(_)) => {
                let paused = self.waiting.take(ticket)?;
                self.resume(paused, |call| consent::is_granted(request, call))
            }
        };
        let tools = self.source.servers.tools().await;
        let mut progress = Progress::new(context);
        let mut unasked = BTreeSet::new();
        let report = loop {
            let report =
                progress.follow(run.tools(tools.clone()).cancel_on(context.ct.clone())).await;
            if !report.is_paused() {
                break report;
            }
            let only_asks = report.pending.iter().all(|call| call.reason == PendingReason::Ask);
            let approved = match Channel::of(context).filter(|_| only_asks) {
                Some(Channel::Retry) => return self.waiting.hold(report).map(Into::into),
                Some(Channel::Request) => {
                    progress.await_person(consent::elicit(&report.pending, context)).await
                }
                None => None,
            };
            if context.ct.is_cancelled() {
                return Err(ErrorData::internal_error("the run was cancelled", None));
            }
            if approved.is_none() {
                unasked.extend(report.pending.iter().map(|call| Arc::clone(&call.tool)));
                if self.hand_over(&report).await {
                    break report;
                }
            }
            run = self
                .resume(report, |call| approved.as_ref().is_some_and(|it| it.contains(&call.id)));
        };
        let advice = advice(&unasked, &report);
        Ok(result(agent.finish_with(report, advice).await))
    }

    fn resume(&self, paused: Report, is_approved: impl Fn(&Pending) -> bool) -> Run {
        let run = self.sandbox.resume(paused.journal.expect("a paused run has its journal"));
        paused.pending.iter().fold(run, |run, call| {
            if is_approved(call) { run.approve(call.id) } else { run.deny(call.id) }
        })
    }

    /// Whether the embedder has taken the paused run.
    async fn hand_over(&self, paused: &Report) -> bool {
        let Some(keep) = &self.on_pause else { return false };
        let kept = keep(paused.clone()).await;
        kept.inspect_err(|error| tracing::error!("a paused run cannot be kept: {error}")).is_ok()
    }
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
