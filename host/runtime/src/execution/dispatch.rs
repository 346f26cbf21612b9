//! Takes each call that the script asks for past the gate and to its tool, and its answer back.

use std::sync::Arc;
use std::task::{Context, Waker};

use super::Execution;
use super::gate::Verdict;
use crate::journal::{Record, Reply, Stamp};
use crate::tools::{ToolFailure, takes_warning};
use crate::{Json, Limit, PendingReason};

/// The size to which an error's details are shortened if they are over a limit.
const SHORT_DATA_CHARS: usize = 4096;

impl Execution<'_, '_> {
    pub(super) fn record_requests(&mut self) {
        while let Some(call) = self.calls.next_unrecorded() {
            let (id, tool, args) = (call.id, call.tool.clone(), call.args.clone());
            self.session.recorder.push(Record::Call { at: self.clock.reading(), id, tool, args });
            self.gate.enqueue(id);
        }
    }

    /// Moves the queued calls on, as far as that takes no waiting.
    pub(super) fn dispatch(&mut self) {
        self.record_requests();
        if !self.phase.is_live() || self.session.handles.wants_pause() {
            return self.gate.withdraw();
        }
        let has_calls = self.gate.has_queue() || self.gate.is_busy();
        if !has_calls || self.is_ahead_of_time() || self.must_stop() {
            return self.gate.withdraw();
        }
        let places = self.session.start().limits[Limit::ConcurrentCalls];
        loop {
            if !self.gate.is_busy() && (self.in_flight.len() as u64) < places {
                let tools = self.session.tools();
                self.gate.judge_next(self.session, &self.calls, |id| {
                    let record = self.calls.get(id);
                    self.in_flight.make_call(record, tools.find(&record.tool).cloned())
                });
            }
            // A judgement that is not ready now is polled again in `wait`, with the task's real
            // waker.
            if self.gate.is_judging() {
                _ = self.gate.poll(&mut Context::from_waker(Waker::noop()));
                self.clock.tick();
            }
            if !self.gate.has_verdict() {
                return;
            }
            match self.gate.take_verdict(self.session, &self.calls) {
                (id, Verdict::Start(tool, call)) => {
                    self.in_flight.prepare(tool, call, self.calls.get(id).outcome);
                    self.commit(Record::Begin { at: self.clock.reading(), id });
                }
                (id, Verdict::Hold(reason)) => self.hold(id, reason),
                (id, Verdict::Reject(reply)) => self.reply(id, reply, None),
            }
        }
    }

    /// Whether timers have run the script's clock ahead since it returned. A call that they make
    /// waits until the real clock catches up.
    pub(super) fn is_ahead_of_time(&self) -> bool {
        self.phase.value().is_some() && self.script.now() > self.clock.reading()
    }

    pub(super) fn take_answers(&mut self) {
        for warning in self.in_flight.take_warnings() {
            if takes_warning(self.calls.warnings(), &warning) {
                self.commit(Record::Warn { at: self.clock.reading(), warning: warning.into() });
            }
        }
        while let Some((id, answer)) = self.in_flight.take_answer() {
            match answer {
                Ok(value) => self.reply(id, Reply::Ok(value), None),
                Err(ToolFailure::Shown(message, data)) => {
                    self.reject(id, Reply::error(&message), data)
                }
                Err(ToolFailure::Unknown(message, data)) => {
                    self.reject(id, Reply::unknown(&message), data)
                }
                Err(ToolFailure::Hidden(_)) => self.reject(id, Reply::error("tool failed"), None),
                Err(ToolFailure::TooLarge(bytes)) => {
                    let least = self.session.start().limits[Limit::ValueBytes] + 1;
                    self.reply(id, Reply::TooLarge(bytes.max(least)), None);
                }
                Err(ToolFailure::Deferred) => self.hold(id, PendingReason::Deferred),
            }
        }
    }

    /// Rejects a call with a tool's error. Details that would go over a limit are shortened, so
    /// that they do not end the run.
    fn reject(&mut self, id: u32, reply: Reply, data: Option<Json>) {
        let limits = &self.session.start().limits;
        let fits = |data: &Json| !self.calls.is_too_large(data.text().len() as u64, limits);
        let shortened = |data: &Json| Some(data.shortened(SHORT_DATA_CHARS)).filter(fits);
        let data = data.and_then(|data| if fits(&data) { Some(data) } else { shortened(&data) });
        self.commit(Record::Reply { at: self.clock.reading(), id, reply, data, ruled: None });
    }

    pub(super) fn reply(&mut self, id: u32, mut reply: Reply, ruled: Option<Arc<Stamp>>) {
        if let Reply::Ok(value) = &reply
            && let bytes = value.text().len() as u64
            && self.calls.is_too_large(bytes, &self.session.start().limits)
        {
            reply = Reply::TooLarge(bytes);
        }
        self.commit(Record::Reply { at: self.clock.reading(), id, reply, data: None, ruled });
    }

    pub(super) fn hold(&mut self, id: u32, reason: PendingReason) {
        self.commit(Record::Hold { at: self.clock.reading(), id, reason });
    }
}
