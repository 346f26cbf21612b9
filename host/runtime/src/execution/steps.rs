//! Runs the guest, one step at a time.

use std::future::poll_fn;
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use tokio::time::Instant;

use super::{Execution, explain};
use crate::journal::Reply;
use crate::wasm::{Instance, Progress, Script, Stop};
use crate::{Limit, RunError};

/// Time past the deadline in which the guest may still say whether a rejection is unhandled.
const FINISH_GRACE: Duration = Duration::from_millis(5);
/// How long a run may keep its thread from other tasks.
const TURN: Duration = Duration::from_micros(200);

pub(super) enum Step {
    Start,
    Reply { at: u64, id: u32, reply: Reply },
    Timer,
    Finish,
}

impl Execution<'_> {
    /// Does nothing once the run has failed.
    pub(super) async fn step(&mut self, step: Step) {
        let is_finish = matches!(step, Step::Finish);
        if self.failure.is_some() || self.is_interrupted || self.has_leftovers && !is_finish {
            return;
        }
        match &step {
            Step::Reply { at, .. } => self.now = self.now.max(*at),
            Step::Timer => self.now = self.now.max(self.next_timer.map_or(0, |timer| timer.due)),
            Step::Start | Step::Finish => {}
        }
        let began = Instant::now();
        let deadline = self.clock.deadline();
        let deadline = if is_finish { deadline.max(began) + FINISH_GRACE } else { deadline };
        let progress = {
            let mut work = pin!(enter(&mut self.guest, &self.start, step));
            loop {
                // The guest is pending only to give way, so it needs no waker.
                if let Poll::Ready(progress) =
                    work.as_mut().poll(&mut Context::from_waker(Waker::noop()))
                {
                    break Some(progress);
                }
                let now = Instant::now();
                if self.cancel.is_cancelled() || now >= deadline {
                    break None;
                }
                if now < self.gave_way_at + TURN {
                    continue;
                }
                let _ = poll_fn(|cx| Poll::Ready(self.flight.poll(cx))).await;
                // Unlike a plain wake-up, this lets the runtime serve its timers and sockets first.
                tokio::task::yield_now().await;
                self.gave_way_at = Instant::now();
            }
        };
        self.clock.leave_out(began.elapsed());
        for (tool, args) in self.guest.ledger().requests.drain(..) {
            self.calls.request(tool, args);
        }
        match progress {
            Some(progress) => {
                if let Err(stop) = progress.and_then(|progress| self.take_in(progress)) {
                    self.fail(stop);
                }
            }
            None => {
                self.is_interrupted = true;
                self.stop_waiting();
            }
        }
    }

    fn take_in(&mut self, progress: Progress) -> Result<(), Stop> {
        (self.next_timer, self.dropped_interval) = (progress.next_timer, progress.dropped_interval);
        self.has_rejection = progress.has_rejection;
        if let Some(outcome) = progress.outcome {
            self.value =
                Some(self.guest.ledger().receive_value(outcome.map_err(explain::failure)?)?);
        }
        Ok(())
    }

    /// The run was cancelled, or its deadline has come.
    pub(super) fn stop_waiting(&mut self) {
        if self.value.is_some() && !self.cancel.is_cancelled() {
            self.has_leftovers = true;
        } else {
            self.fail(self.interruption());
        }
    }

    pub(super) fn interruption(&self) -> RunError {
        if self.cancel.is_cancelled() {
            RunError::cancelled()
        } else {
            RunError::over(Limit::TimeoutMs, &self.start.limits, None)
        }
    }
}

async fn enter(
    guest: &mut Instance,
    start: &crate::journal::Start,
    step: Step,
) -> Result<Progress, Stop> {
    match step {
        Step::Start => {
            let limit = |limit| start.limits[limit] as u32;
            let script = Script {
                body: start.body.as_deref().unwrap_or_default(),
                prefix: start.prefix.as_deref(),
                prelude: start.prelude.as_deref(),
                globals: start.globals.as_ref().map(crate::Json::text),
                seed: start.seed,
                start_time: start.start_time,
                max_iterations: start.limits[Limit::Iterations],
                max_value_bytes: limit(Limit::ValueBytes),
                max_console_bytes: limit(Limit::ConsoleOutputBytes),
                max_memory_bytes: limit(Limit::MemoryBytes),
            };
            guest.start(script).await
        }
        Step::Reply { at, id, reply: Reply::Ok(value) } => {
            guest.ledger().charge_value(value.text())?;
            guest.settle(id, Ok(value.text()), at).await
        }
        Step::Reply {
            at,
            id,
            reply: Reply::Error(message) | Reply::Denied(message) | Reply::Unknown(message),
        } => guest.settle(id, Err(&message), at).await,
        Step::Timer => {
            guest.ledger().charge_timer()?;
            guest.fire_timer().await
        }
        Step::Finish => guest.finish().await,
    }
}
