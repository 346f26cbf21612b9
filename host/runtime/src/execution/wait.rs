//! Decides what happens next when the guest has nothing to do.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use tokio::time::Instant;

use super::{Execution, Halt};
use crate::Limit;
use crate::journal::Record;

impl Execution<'_> {
    pub(super) fn must_stop(&self) -> bool {
        self.cancel.is_cancelled() || Instant::now() >= self.clock.deadline()
    }

    /// Waits for a reply or a timer and records it, unless the run is over.
    pub(super) async fn wait(&mut self) -> Option<Halt> {
        let is_live = self.is_live();
        let is_paused = is_live && self.clock.is_frozen();
        let timer = self.next_timer.filter(|_| is_live && !is_paused);
        let has_queue = is_live && !is_paused && !self.queue.is_empty();
        if self.flight.is_empty() && timer.is_none() && !has_queue {
            return Some(if is_paused { Halt::Paused } else { Halt::Ended });
        }
        if self.must_stop() {
            self.take_answers();
            self.steps.clear();
            if is_paused && !self.cancel.is_cancelled() {
                return Some(Halt::Paused);
            }
            self.stop_waiting();
            return Some(Halt::Ended);
        }

        let is_leftover = self.value.is_some() && self.flight.is_empty();
        if let Some(timer) = timer {
            // With nothing else to wait for, the clock runs forward. A timer that was set after
            // the deadline is part of a chain that may never end.
            let runs_forward = is_leftover && !has_queue;
            if runs_forward && timer.set_at > self.start.limits[Limit::TimeoutMs] {
                self.has_leftovers = true;
                return Some(Halt::Ended);
            }
            if runs_forward || timer.due <= self.now {
                self.commit(Record::Timer { at: self.now.max(timer.due) });
                return None;
            }
        }

        let timer_due = timer.and_then(|timer| self.clock.when(timer.due));
        let queue_due = (has_queue && self.is_ahead_of_time()).then(|| self.clock.when(self.now));
        match queue_due {
            Some(None) if is_leftover => {
                self.has_leftovers = true;
                return Some(Halt::Ended);
            }
            // Its time came between the last dispatch and now.
            None if has_queue && self.flight.is_empty() => return None,
            _ => {}
        }
        let wake = [timer_due, queue_due.flatten()].into_iter().flatten().min();
        // A reply wins a tie with a timer, so that a stalled host fakes no timeout in the script.
        if self.sleep(wake.unwrap_or(self.clock.deadline())).await {
            self.take_answers();
        } else if let Some(timer) = timer.filter(|timer| timer.due <= self.clock.reading())
            && timer_due.is_some()
            && !self.cancel.is_cancelled()
        {
            self.commit(Record::Timer { at: self.now.max(timer.due) });
        }
        None
    }

    /// Returns true if a tool answered, and false on reaching `until` or on a cancel.
    async fn sleep(&mut self, until: Instant) -> bool {
        if poll_fn(|cx| Poll::Ready(self.flight.poll(cx))).await.is_ready() {
            return true;
        }
        let answered = pin!(poll_fn(|cx| self.flight.poll(cx)));
        let answered = tokio::time::timeout_at(until, answered);
        matches!(self.cancel.run_until_cancelled(answered).await, Some(Ok(())))
    }
}
