//! Decides what happens next when the guest has nothing to do.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use tokio::time::Instant;

use super::{Execution, Halt};
use crate::Limit;
use crate::journal::Record;
use crate::wasm::Timer;

impl Execution<'_> {
    pub(super) fn must_stop(&self) -> bool {
        self.cancel.is_cancelled() || Instant::now() >= self.clock.deadline()
    }

    /// Waits for a reply or a timer and records it, unless the run is over.
    pub(super) async fn wait(&mut self) -> Option<Halt> {
        let is_paused = self.is_live() && self.clock.is_frozen();
        let is_moving = self.is_live() && !is_paused;
        let timer = self.next_timer.filter(|_| is_moving);
        let has_queue = is_moving && !self.queue.is_empty();
        if self.flight.is_empty() && timer.is_none() && !has_queue {
            return Some(if is_paused { Halt::Paused } else { Halt::Ended });
        }
        if self.must_stop() {
            self.take_answers();
            if is_paused && !self.cancel.is_cancelled() {
                return Some(Halt::Paused);
            }
            self.stop_waiting();
            return Some(Halt::Ended);
        }
        if self.value.is_some() && self.flight.is_empty() {
            self.run_forward(timer).await;
        } else {
            self.race(timer).await;
        }
        None
    }

    /// A reply wins a tie with a timer, so that a stalled host fakes no timeout in the script.
    async fn race(&mut self, timer: Option<Timer>) {
        if timer.is_some_and(|timer| timer.due <= self.now) {
            return self.fire_timer();
        }
        let due = timer.and_then(|timer| self.clock.when(timer.due));
        if self.sleep(due.unwrap_or(self.clock.deadline())).await {
            self.take_answers();
        } else if due.is_some() && !self.cancel.is_cancelled() {
            self.fire_timer();
        }
    }

    /// The script has returned and no call is in flight, so its timers need not wait. Only a call
    /// that one of them makes waits for its real time.
    async fn run_forward(&mut self, timer: Option<Timer>) {
        match timer.filter(|timer| self.queue.is_empty() || timer.due <= self.now) {
            // A timer that was set after the deadline is part of a chain that may never end.
            Some(timer) if timer.set_at > self.start.limits[Limit::TimeoutMs] => {
                self.has_leftovers = true;
            }
            Some(_) => self.fire_timer(),
            None => match self.clock.when(self.now) {
                Some(due) => _ = self.sleep(due).await,
                None => self.has_leftovers = true,
            },
        }
    }

    fn fire_timer(&mut self) {
        self.commit(Record::Timer { at: self.clock.reading() });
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
