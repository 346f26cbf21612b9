//! Takes each call that the script asks for past the policy and to its tool, and its answer back.

use std::time::Duration;

use super::Execution;
use super::calls::Stage;
use crate::journal::{Record, Reply};
use crate::tools::Fault;
use crate::{Call, Decision, Level, Limit, PendingReason, policy};

/// A tool's message is for a reader, and is not counted as a value.
const MAX_MESSAGE_BYTES: usize = 16 << 10;

impl Execution<'_> {
    pub(super) fn record_requests(&mut self) {
        while let Some(call) = self.calls.records.get(self.calls_recorded) {
            self.calls_recorded += 1;
            self.queue.push_back(call.id);
            if let Some(recorder) = &mut self.recorder {
                let (tool, args) = (call.tool.clone(), call.args.clone());
                recorder.push(Record::Call { at: self.now, id: call.id, tool, args });
            }
        }
    }

    pub(super) fn dispatch(&mut self) {
        self.record_requests();
        if self.queue.is_empty() || !self.is_live() || self.is_ahead_of_time() {
            return;
        }
        if self.must_stop() {
            return self.stop_waiting();
        }
        while (self.flight.len() as u64) < self.start.limits[Limit::ConcurrentCalls]
            && let Some(id) = self.queue.pop_front()
        {
            self.admit(id);
        }
    }

    /// Leftover timers run the clock forward, and a call that they make waits for its real time.
    pub(super) fn is_ahead_of_time(&self) -> bool {
        self.value.is_some() && self.now > self.clock.reading()
    }

    fn admit(&mut self, id: u32) {
        let settings = &self.sandbox.0.settings;
        let (history, later) = self.calls.records.split_at(id as usize);
        let call = Call::new(&later[0], &self.context);
        let rules = [&settings.rules, &self.start.policy];
        let decision = policy::decide(rules, settings.hook.as_ref(), &call, history);
        if let Decision::Deny(message) = decision {
            return self.reply(id, Reply::Denied(message.into()));
        }
        let Some(tool) = self.screening.tools.find(call.tool()).cloned() else {
            return self.reply(
                id,
                Reply::Error(format!("there is no tool named `{}`", call.tool()).into()),
            );
        };
        // Nobody should be asked to approve a call that cannot work.
        if let Err(message) = tool.check_args(&call) {
            return self.reply(id, error_reply(&message));
        }
        if decision == Decision::Ask && self.calls.stage(id) != Some(Stage::Approved) {
            return self.hold(id, PendingReason::Ask);
        }
        self.commit(Record::Begin { at: self.at(), id });
        let timeout_ms = self.start.limits[Limit::CallTimeoutMs];
        let is_set = timeout_ms != Level::default().limit(Limit::CallTimeoutMs);
        self.flight.launch(tool, call, is_set.then(|| Duration::from_millis(timeout_ms)));
    }

    pub(super) fn take_answers(&mut self) {
        for (id, answer) in self.flight.take_answers() {
            match answer {
                Ok(value) => self.reply(id, Reply::Ok(value)),
                Err(Fault::Shown(message)) => self.reply(id, error_reply(&message)),
                Err(Fault::Hidden(_)) => self.reply(id, error_reply("tool failed")),
                Err(Fault::Deferred) if self.recorder.is_some() => {
                    self.hold(id, PendingReason::Deferred)
                }
                Err(Fault::Deferred) => {
                    self.reply(
                        id,
                        error_reply("the tool deferred its answer, and this run cannot pause"),
                    );
                }
            }
        }
    }

    pub(super) fn reply(&mut self, id: u32, reply: Reply) {
        self.commit(Record::Reply { at: self.at(), id, reply });
    }

    pub(super) fn hold(&mut self, id: u32, reason: PendingReason) {
        if self.is_live() {
            self.clock.freeze();
        }
        self.commit(Record::Hold { at: self.at(), id, reason });
    }
}

fn error_reply(message: &str) -> Reply {
    Reply::Error(message[..message.floor_char_boundary(MAX_MESSAGE_BYTES)].into())
}
