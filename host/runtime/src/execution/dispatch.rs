//! Takes each call that the script asks for past the policy and to its tool, and its answer back.

use super::Execution;
use super::calls::Stage;
use crate::journal::{Record, Reply};
use crate::tools::Fault;
use crate::{Call, CallOutcome, Decision, Event, Limit, PendingReason, Tool, policy};

/// A call whose `Begin` record must be stored before it goes to its tool.
pub(super) struct Departure {
    tool: Tool,
    call: Call,
    outcome_before: CallOutcome,
}

impl Execution<'_> {
    pub(super) fn record_requests(&mut self) {
        while let Some(call) = self.calls.records.get(self.calls_recorded) {
            self.calls_recorded += 1;
            self.queue.push_back(call.id);
            if let Some(recorder) = &mut self.recorder {
                let (tool, args) = (call.tool.clone(), call.args.clone());
                recorder.push(Record::Call { at: self.clock.reading(), id: call.id, tool, args });
            }
        }
    }

    pub(super) async fn dispatch(&mut self) -> Vec<Departure> {
        self.record_requests();
        let mut departures = Vec::new();
        if self.queue.is_empty() || !self.is_live() || self.is_ahead_of_time() {
            return departures;
        }
        if self.must_stop() {
            self.stop_waiting();
            return departures;
        }
        let places = self.start.limits[Limit::ConcurrentCalls];
        while ((self.flight.len() + departures.len()) as u64) < places
            && let Some(id) = self.queue.pop_front()
        {
            departures.extend(self.admit(id).await);
        }
        departures
    }

    /// Leftover timers run the clock forward, and a call that they make waits for its real time.
    fn is_ahead_of_time(&self) -> bool {
        self.value.is_some() && self.now > self.clock.reading()
    }

    async fn admit(&mut self, id: u32) -> Option<Departure> {
        let settings = &self.sandbox.0.settings;
        let (history, later) = self.calls.records.split_at(id as usize);
        let call = Call::new(&later[0], &self.context);
        let rules = [&settings.rules, &self.start.policy];
        let decision = policy::decide(rules, settings.hook.as_ref(), &call, history);
        let outcome_before = later[0].outcome;
        let tool = Self::tool_for(&self.screening.tools, &call).await;
        let is_distrusted = tool.as_ref().is_ok_and(|tool| self.start.policy.distrusts(tool))
            && !policy::any_match(&self.trusted, call.tool());
        let must_ask = (decision == Decision::Ask || is_distrusted)
            && self.calls.stage(id) != Some(Stage::Approved);
        match (decision, tool) {
            (Decision::Deny(message), _) => self.reply(id, Reply::Denied(message.into())),
            // The call is kept for a resumer that has its tool.
            (_, Err(_)) if self.may_have_lost(call.tool()) => {
                self.hold(id, if must_ask { PendingReason::Ask } else { PendingReason::Deferred });
            }
            // Nobody should be asked to approve a call that cannot work.
            (_, Err(message)) => self.reply(id, Reply::error(&message)),
            _ if must_ask => self.hold(id, PendingReason::Ask),
            (_, Ok(tool)) => {
                self.commit(Record::Begin { at: self.clock.reading(), id });
                return Some(Departure { tool, call, outcome_before });
            }
        }
        None
    }

    /// Whether `tool` is missing now, and may have been there when the run started.
    fn may_have_lost(&self, tool: &str) -> bool {
        let tools = &self.screening.tools;
        self.is_replayed
            && self.start.has_tools
            && tools.find(tool).is_none()
            && self.start.tools_digest.is_none_or(|digest| tools.digest() != Some(digest))
    }

    async fn tool_for(tools: &crate::tools::Layers, call: &Call) -> Result<Tool, String> {
        let tool = tools.find(call.tool());
        let tool = tool.ok_or_else(|| format!("there is no tool named `{}`", call.tool()))?;
        tool.check_args(call).await.map(|()| tool.clone())
    }

    pub(super) fn launch(&mut self, departures: Vec<Departure>) {
        for Departure { tool, call, .. } in departures {
            let record = &self.calls.records[call.id() as usize];
            self.guest.ledger().emit(|| Event::CallStarted(record.clone()));
            self.flight.launch(tool, call, self.start.limits.call_timeout());
        }
    }

    pub(super) fn call_off(&mut self, departures: Vec<Departure>) {
        for Departure { call, outcome_before, .. } in departures {
            self.calls.records[call.id() as usize].outcome = outcome_before;
        }
    }

    pub(super) fn take_answers(&mut self) {
        for (id, answer) in self.flight.take_answers() {
            match answer {
                Ok(value) => self.reply(id, Reply::Ok(value)),
                Err(Fault::Shown(message)) => self.reply(id, Reply::error(&message)),
                Err(Fault::Unknown(message)) => self.reply(id, Reply::unknown(&message)),
                Err(Fault::Hidden(_)) => self.reply(id, Reply::error("tool failed")),
                Err(Fault::TooLarge(bytes)) => {
                    self.fail(crate::RunError::over(
                        Limit::ValueBytes,
                        &self.start.limits,
                        Some(bytes),
                    ));
                }
                Err(Fault::Deferred) if self.recorder.is_some() => {
                    self.hold(id, PendingReason::Deferred)
                }
                Err(Fault::Deferred) => {
                    self.reply(
                        id,
                        Reply::error("the tool deferred its answer, and this run cannot pause"),
                    );
                }
            }
        }
    }

    pub(super) fn reply(&mut self, id: u32, reply: Reply) {
        self.commit(Record::Reply { at: self.clock.reading(), id, reply });
    }

    pub(super) fn hold(&mut self, id: u32, reason: PendingReason) {
        self.freeze();
        self.commit(Record::Hold { at: self.clock.reading(), id, reason });
    }

    /// A run that has failed waits for no answer.
    pub(super) fn freeze(&mut self) {
        if self.is_live() {
            self.clock.freeze();
        }
    }
}
