//! The calls that are with their tools.

use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tracing::Instrument;

use crate::tools::Fault;
use crate::{Call, Json, Tool};

pub(super) type Answer = (u32, Result<Json, Fault>);

/// They run inside the run's own future, so dropping the run drops them.
#[derive(Default)]
pub(super) struct Flight {
    running: FuturesUnordered<BoxFuture<'static, Answer>>,
    landed: Vec<Answer>,
}

impl Flight {
    /// The tool is not called before the next poll.
    pub fn launch(&mut self, tool: Tool, call: Call, timeout: Option<Duration>) {
        let id = call.id();
        // The tool's own name, as a script chooses the name that reaches a fallback.
        let span = tracing::info_span!("call", id, tool = tool.name());
        let answer = tool.call(call, timeout).map(move |answer| {
            if let Err(Fault::Hidden(error)) = &answer {
                tracing::error!(?error, "the tool failed");
            }
            (id, answer)
        });
        self.running.push(answer.instrument(span).boxed());
    }

    pub fn len(&self) -> usize {
        self.running.len() + self.landed.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Lets every tool make progress. Ready once there is an answer to take.
    pub fn poll(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        while let Poll::Ready(Some(answer)) = self.running.poll_next_unpin(cx) {
            self.landed.push(answer);
        }
        if self.landed.is_empty() { Poll::Pending } else { Poll::Ready(()) }
    }

    /// Answers that are ready together come in the order of their calls.
    pub fn take_answers(&mut self) -> Vec<Answer> {
        self.landed.sort_unstable_by_key(|(id, _)| *id);
        std::mem::take(&mut self.landed)
    }
}
