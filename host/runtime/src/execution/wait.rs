//! Decides what happens next when the guest has nothing to do.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use tokio::time::{sleep_until, timeout_at};

use super::handles::Confirmation;
use super::phase::Phase;
use super::{Execution, Exit};
use crate::journal::Record;
use crate::wasm::{Failure, Timer};
use crate::{Limit, Ruling, RunError};

/// What ends a wait.
enum Wake {
    Rulings(Vec<Ruling>, Confirmation),
    Answers,
    StoreFailed(Box<RunError>),
    Alarm,
    /// Something that the next round of the loop acts on: the store or the gate is done, a handle
    /// has asked for something, or the run is cancelled.
    Change,
}

impl Execution<'_, '_> {
    /// Waits for the next thing that moves the run, and records it, unless the run has stopped.
    pub(super) async fn wait(&mut self) -> Option<Exit> {
        let is_stored = self.session.recorder.is_stored();
        let is_busy = !is_stored || !self.in_flight.is_empty() || self.gate.is_busy();
        let is_moving = self.phase.is_live() && !self.clock.is_frozen();
        let timer = self.script.next_timer().filter(|_| is_moving && is_stored);
        if !(is_busy || timer.is_some() || is_moving && self.gate.has_queue()) {
            return self.wait_at_rest().await;
        }
        if self.must_stop() {
            self.take_answers();
            if self.clock.is_frozen() && !self.session.cancel.is_cancelled() {
                return self.pause_when_delivered().await;
            }
            self.stop_waiting();
            return Some(Exit::Ended);
        }
        if self.phase.value().is_some() && !is_busy {
            self.run_forward(timer).await;
        } else {
            self.race(timer).await;
        }
        None
    }

    /// Pauses a run whose calls in flight have outlasted their time under a frozen clock. It first
    /// lets the guest see every record, as a resumed guest will.
    async fn pause_when_delivered(&mut self) -> Option<Exit> {
        if !self.session.recorder.is_stored() {
            self.sleep(std::future::pending()).await;
        }
        let recorded = self.session.recorder.journal().records().len();
        (self.delivered == recorded && self.phase.is_live()).then_some(Exit::Paused)
    }

    /// Waits when no call or timer is under way: the run is over, or needs a ruling, or was told to
    /// pause.
    async fn wait_at_rest(&mut self) -> Option<Exit> {
        let has_work =
            self.calls.has_held() || self.gate.has_queue() || self.script.next_timer().is_some();
        if has_work && self.phase.is_live() && self.session.cancel.is_cancelled() {
            self.stop_waiting();
        }
        if !has_work || !self.phase.is_live() {
            return Some(Exit::Ended);
        }
        if !self.session.handles.may_rule() {
            return Some(Exit::Paused);
        }
        self.answer_handles();
        let shared = &self.session.sandbox.0;
        let parks_at = self.session.handles.idle_deadline(shared.settings.park_after);
        let must_park = async {
            match parks_at {
                Some(time) => _ = timeout_at(time, shared.run_queue.wanted()).await,
                None => shared.run_queue.wanted().await,
            }
        };
        self.sleep(must_park).await.then_some(Exit::Paused)
    }

    /// Waits for a reply or the next timer. A reply wins a tie, so that a stalled host does not
    /// make the script's own timeout fire.
    async fn race(&mut self, timer: Option<Timer>) {
        if timer.is_some_and(|timer| timer.due <= self.script.now()) {
            return self.fire_timer();
        }
        let due = timer.and_then(|timer| self.clock.when(timer.due));
        let until = due.unwrap_or(self.clock.deadline());
        let mut alarm = self.alarm.take().filter(|alarm| alarm.deadline() == until);
        let is_time = async { alarm.get_or_insert_with(|| Box::pin(sleep_until(until))).await };
        let is_time = self.sleep(is_time).await;
        self.alarm = alarm;
        if is_time && due.is_some() {
            self.fire_timer();
        }
    }

    /// Fires the timers of a script that has returned, without waiting for them, while no call is
    /// in flight. Only a call that a timer makes waits for its real time.
    async fn run_forward(&mut self, timer: Option<Timer>) {
        let now = self.script.now();
        match timer.filter(|timer| !self.gate.has_queue() || timer.due <= now) {
            // A timer that was set after the deadline is part of a chain that may never end.
            Some(timer) if timer.set_at > self.session.start().limits[Limit::TimeoutMs] => {
                self.phase.drop_leftovers();
            }
            Some(_) => self.fire_timer(),
            None => match self.clock.when(now) {
                Some(due) => _ = self.sleep(sleep_until(due)).await,
                None => self.phase.drop_leftovers(),
            },
        }
    }

    fn fire_timer(&mut self) {
        self.commit(Record::Timer { at: self.clock.reading() });
    }

    /// Waits for the next [`Wake`], and acts on it. Returns true if it was `alarm`.
    async fn sleep(&mut self, alarm: impl Future<Output = ()>) -> bool {
        let wake = self.next_wake(alarm).await;
        self.clock.tick();
        match wake {
            Wake::Alarm => return true,
            Wake::Answers => self.take_answers(),
            Wake::Rulings(rulings, sender) => self.take_live_rulings(rulings, sender),
            Wake::StoreFailed(error) => self.fail_with_store_error(error),
            Wake::Change => self.sync_clock(),
        }
        false
    }

    /// The run's one wait. Tools, the gate and the store all make progress in it, so that none can
    /// block on something that another holds.
    async fn next_wake(&mut self, alarm: impl Future<Output = ()>) -> Wake {
        let session = &mut *self.session;
        let mut cancelled = pin!(session.cancel.cancelled());
        let mut alarm = pin!(alarm);
        poll_fn(|cx| {
            let has_answers = self.in_flight.poll(cx).is_ready();
            let is_judged = self.gate.poll(cx).is_ready();
            if let Poll::Ready(rulings) = session.handles.poll(cx) {
                return Poll::Ready(
                    rulings.map_or(Wake::Change, |(all, to)| Wake::Rulings(all, to)),
                );
            }
            // Answers are not taken during a write, so that they all go into the next one.
            if !session.recorder.is_stored() {
                if let Poll::Ready(written) = session.recorder.poll_write(cx) {
                    return Poll::Ready(written.map_or_else(Wake::StoreFailed, |()| Wake::Change));
                }
            } else if has_answers {
                return Poll::Ready(Wake::Answers);
            }
            if is_judged || cancelled.as_mut().poll(cx).is_ready() {
                return Poll::Ready(Wake::Change);
            }
            alarm.as_mut().poll(cx).map(|()| Wake::Alarm)
        })
        .await
    }

    /// Fails the run with its store's error. Nothing that was not stored takes effect.
    fn fail_with_store_error(&mut self, error: Box<RunError>) {
        for (id, outcome) in self.in_flight.drop_prepared() {
            self.calls.set_outcome(id, outcome);
        }
        self.delivered = self.session.recorder.journal().records().len();
        self.session.handles.confirm_rulings(Err(error.clone()));
        self.phase = Phase::Failed(Failure { error, at: None, call: None });
        self.sync_clock();
    }
}
