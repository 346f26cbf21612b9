//! `run_script`: takes a run through its pauses.

use std::sync::Arc;

use fuelcell::{Pending, PendingReason, Report, Run};
use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, CallToolResponse};
use tokio::task::spawn_blocking;

use super::consent::{self, Channel};
use super::outcome::Outcome;
use super::progress::Progress;
use super::{Context, Server};

impl Server {
    pub(super) async fn run_script(
        &self,
        code: &str,
        request: &CallToolRequestParams,
        context: &Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let mut run = match &request.request_state {
            None => self.sandbox.run(code).consent(&self.trusted),
            Some(ticket) => {
                let paused = self.waiting.take(ticket)?;
                self.resume(paused, |call| consent::is_granted(request, call))
            }
        };
        let tools = self.servers.tools().await;
        let mut progress = Progress::new(context);
        let mut unasked = Vec::new();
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
        let outcome = Outcome { report, unasked, failures: self.servers.failures() };
        let budget = self.budget;
        let result = spawn_blocking(move || outcome.render(budget)).await;
        result.map(Into::into).map_err(|error| ErrorData::internal_error(error.to_string(), None))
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
