//! The calls that are with their tools.

use std::collections::BTreeMap;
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
    /// A call that started while no other ran, as most do. Putting it in `others` would double its
    /// cost.
    sole: Option<BoxFuture<'static, Answer>>,
    others: FuturesUnordered<BoxFuture<'static, Answer>>,
    answers: BTreeMap<u32, Result<Json, ToolFailure>>,
    context: Arc<RunContext>,
}

impl InFlight {
    pub fn new(context: Arc<RunContext>) -> Self {
        Self {
            prepared: Vec::new(),
            sole: None,
            others: FuturesUnordered::new(),
            answers: BTreeMap::new(),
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
            // The span has the tool's own name, because a script chooses the name that reaches a
            // fallback.
            let span = tracing::info_span!("call", id, tool = tool.name());
            let answer = tool.call(call, self.context.limits.call_timeout()).map(move |answer| {
                if let Err(ToolFailure::Hidden(error)) = &answer {
                    tracing::error!(?error, "the tool failed");
                }
                (id, answer)
            });
            let answer = answer.instrument(span).boxed();
            match &self.sole {
                None if self.others.is_empty() => self.sole = Some(answer),
                _ => self.others.push(answer),
            }
        }
    }

    /// Drops the calls that have not started, and gives their ids and earlier outcomes.
    pub fn drop_prepared(&mut self) -> impl Iterator<Item = (u32, CallOutcome)> {
        self.prepared.drain(..).map(|(_, call, outcome)| (call.id(), outcome))
    }

    pub fn len(&self) -> usize {
        self.prepared.len()
            + usize::from(self.sole.is_some())
            + self.others.len()
            + self.answers.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Lets every tool make progress. Ready once there is an answer to take.
    pub fn poll(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        if let Some(Poll::Ready((id, answer))) = self.sole.as_mut().map(|call| call.poll_unpin(cx))
        {
            self.answers.insert(id, answer);
            self.sole = None;
        }
        while !self.others.is_empty()
            && let Poll::Ready(Some((id, answer))) = self.others.poll_next_unpin(cx)
        {
            self.answers.insert(id, answer);
        }
        if self.answers.is_empty() { Poll::Pending } else { Poll::Ready(()) }
    }

    /// Takes the next of the answers that are ready, in the order of their calls.
    pub fn take_answer(&mut self) -> Option<Answer> {
        self.answers.pop_first()
    }

    /// What the tools have [warned](Call::warn) of since the last time.
    pub fn take_warnings(&self) -> Vec<Issue> {
        std::mem::take(&mut self.context.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
