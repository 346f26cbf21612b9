//! Brings a fresh guest to where a journal ends, and hands it back to the run loop.

use std::collections::BTreeMap;
use std::time::Duration;

use super::Execution;
use super::calls::Stage;
use super::steps::Step;
use crate::journal::{Record, Reply};
use crate::run::Ruling;
use crate::{Journal, PendingReason, RunError, Tool};

pub(super) fn diverged(how: &str) -> Box<RunError> {
    let error = RunError::invalid_request(format!(
        "the script no longer does what its journal says: {how}"
    ));
    error.help("replay it with the release that wrote it").into()
}

impl Execution<'_> {
    /// Calls no tool and records nothing.
    pub(super) async fn replay(&mut self, journal: &Journal) -> Result<(), Box<RunError>> {
        let (mut reading, mut spent_ms, mut paused_at) = (0, 0, 0);
        self.step(Step::Start).await;
        for (index, record) in journal.records().iter().enumerate() {
            let fits = match record {
                Record::Call { id, tool, args, .. } => {
                    let asked = self.calls.records.get(self.calls_recorded);
                    self.calls_recorded += 1;
                    asked.is_some_and(|call| (call.id, &call.tool, &call.args) == (*id, tool, args))
                }
                Record::Timer { .. } if self.is_live() && self.next_timer.is_none() => false,
                record => self.apply(record),
            };
            if !fits && !self.is_interrupted {
                return Err(diverged(&format!("record {} does not fit", index + 1)));
            }
            while let Some(step) = self.steps.pop_front() {
                self.step(step).await;
            }
            reading = record.at().max(reading);
            if let Record::Pause { at, spent_ms: spent } = record {
                (paused_at, spent_ms) = (*at, *spent);
            }
        }
        // A replay that was itself stopped says nothing about the run.
        if self.is_interrupted
            && (self.cancel.is_cancelled() || !journal.end().is_some_and(|end| end.cut_short))
        {
            self.value = None;
            self.stop_waiting();
            return Err(self.failure.take().expect("it has just failed").error);
        }
        self.clock
            .resume(reading, Duration::from_millis(spent_ms.saturating_add(reading - paused_at)));
        Ok(())
    }

    /// Applies what the resumer says of the pending calls, and queues those that may start.
    pub(super) fn take_over(
        &mut self,
        mut rulings: BTreeMap<u32, Ruling>,
        approve_all: bool,
    ) -> Result<(), Box<RunError>> {
        let is_pending =
            |id: &u32| matches!(self.calls.stage(*id), Some(Stage::Held(_) | Stage::Running));
        if let Some(id) = rulings.keys().find(|id| !is_pending(id)) {
            return Err(RunError::invalid_request(format!("call {id} is not pending")).into());
        }
        self.commit(Record::Resume { at: self.at() });
        let stages: Vec<_> = self.calls.stages().take(self.calls_recorded).collect();
        for (id, stage) in stages {
            let tool = self.screening.tools.find(&self.calls.records[id as usize].tool);
            let may_start = match stage {
                Stage::Held(PendingReason::Ask) => approve_all,
                Stage::Running | Stage::Held(PendingReason::InDoubt) => {
                    tool.is_some_and(Tool::is_idempotent)
                }
                _ => false,
            };
            match (rulings.remove(&id).or(may_start.then_some(Ruling::Approve)), stage) {
                (Some(Ruling::Approve), _) => {
                    self.commit(Record::Approve { at: self.at(), id });
                    self.queue.push_back(id);
                }
                (Some(Ruling::Deny), _) => {
                    self.reply(id, Reply::Denied("the call was denied".into()))
                }
                (Some(Ruling::Answer(value)), _) => self.reply(id, Reply::Ok(value)),
                (None, Stage::Requested | Stage::Approved) => self.queue.push_back(id),
                (None, Stage::Running) => self.hold(id, PendingReason::InDoubt),
                (None, Stage::Held(_)) => self.clock.freeze(),
                (None, Stage::Done) => {}
            }
        }
        Ok(())
    }
}
