//! The calls that are with their tools.

use std::sync::{Arc, PoisonError};
use std::task::{Context, Poll};

use fuelcell_guard::Issue;
use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tracing::Instrument;

use crate::tools::{RunContext, ToolFailure};
use crate::{Call, CallOutcome, CallRecord, Json, Tool};

pub(super) type Answer = (u32, Result<Json, ToolFailure>);

/// The calls run inside the run's own future, so dropping the run drops them.
pub(super) struct InFlight {
    /// Calls whose `Begin` record is not yet stored, each with the outcome that it had before.
    prepared: Vec<(Tool, Call, CallOutcome)>,
    running: FuturesUnordered<BoxFuture<'static, Answer>>,
    answers: Vec<Answer>,
    context: Arc<RunContext>,
}

impl InFlight {
    pub fn new(context: Arc<RunContext>) -> Self {
        Self {
            prepared: Vec::new(),
            running: FuturesUnordered::new(),
            answers: Vec::new(),
            context,
        }
    }

    /// The call as its tool and the policy hook see it.
    pub fn make_call(&self, record: &CallRecord, tool: Option<Tool>) -> Call {
        Call::new(record, tool, &self.context)
    }

    pub fn prepare(&mut self, tool: Tool, call: Call, outcome_before: CallOutcome) {
        self.prepared.push((tool, call, outcome_before));
    }

    /// Starts the prepared calls, whose tools are called at the next poll.
    pub fn start_prepared(&mut self) {
        for (tool, call, _) in self.prepared.drain(..) {
            let id = call.id();
            // The tool's own name, as a script chooses the name that reaches a fallback.
            let span = tracing::info_span!("call", id, tool = tool.name());
            let answer = tool.call(call, self.context.limits.call_timeout()).map(move |answer| {
                if let Err(ToolFailure::Hidden(error)) = &answer {
                    tracing::error!(?error, "the tool failed");
                }
                (id, answer)
            });
            self.running.push(answer.instrument(span).boxed());
        }
    }

    /// Gives up the calls that have not started, by their ids and earlier outcomes.
    pub fn drop_prepared(&mut self) -> impl Iterator<Item = (u32, CallOutcome)> {
        self.prepared.drain(..).map(|(_, call, outcome)| (call.id(), outcome))
    }

    pub fn len(&self) -> usize {
        self.prepared.len() + self.running.len() + self.answers.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Lets every tool make progress. Ready once there is an answer to take.
    pub fn poll(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        while let Poll::Ready(Some(answer)) = self.running.poll_next_unpin(cx) {
            self.answers.push(answer);
        }
        if self.answers.is_empty() { Poll::Pending } else { Poll::Ready(()) }
    }

    /// Takes the answers that are ready, in the order of their calls.
    pub fn take_answers(&mut self) -> Vec<Answer> {
        self.answers.sort_unstable_by_key(|(id, _)| *id);
        std::mem::take(&mut self.answers)
    }

    /// What the tools have [warned](Call::warn) of since the last time.
    pub fn take_warnings(&self) -> Vec<Issue> {
        std::mem::take(&mut self.context.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
