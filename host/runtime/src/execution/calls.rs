//! The table of a run's calls, as its journal records have it.

use std::sync::Arc;

use crate::journal::{Record, Reply};
use crate::{CallOutcome, CallRecord, Event, Json, Pending, PendingReason};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stage {
    Requested,
    Approved,
    Running,
    Held(PendingReason),
    Done,
}

#[derive(Default)]
pub(super) struct Calls {
    pub records: Vec<CallRecord>,
    stages: Vec<Stage>,
    /// The messages of the calls that were denied or left in doubt.
    rejections: Vec<(u32, Arc<str>)>,
}

impl Calls {
    pub fn request(&mut self, tool: Arc<str>, args: Json) {
        let id = self.records.len() as u32;
        let outcome = CallOutcome::NotStarted;
        self.records.push(CallRecord { id, tool, args, outcome, result: None });
        self.stages.push(Stage::Requested);
    }

    pub fn stage(&self, id: u32) -> Option<Stage> {
        self.stages.get(id as usize).copied()
    }

    pub fn stages(&self) -> impl Iterator<Item = (u32, Stage)> {
        (0..).zip(self.stages.iter().copied())
    }

    /// Returns false for a record about a call that is unknown or done.
    pub fn apply(&mut self, record: &Record) -> bool {
        let (id, stage, outcome) = match record {
            Record::Begin { id, .. } => (id, Stage::Running, Some(CallOutcome::Unknown)),
            Record::Hold { id, reason, .. } => (id, Stage::Held(*reason), None),
            Record::Approve { id, .. } => (id, Stage::Approved, None),
            Record::Reply { id, reply, .. } => match reply {
                Reply::Ok(_) => (id, Stage::Done, Some(CallOutcome::Ok)),
                Reply::Error(_) => (id, Stage::Done, Some(CallOutcome::Error)),
                Reply::Unknown(_) => (id, Stage::Done, Some(CallOutcome::Unknown)),
                // A denial does not undo what an earlier try may have done.
                Reply::Denied(_) if self.is_in_doubt(*id) => (id, Stage::Done, None),
                Reply::Denied(_) => (id, Stage::Done, Some(CallOutcome::Denied)),
            },
            _ => return true,
        };
        if self.stage(*id).is_none_or(|stage| stage == Stage::Done) {
            return false;
        }
        let call = &mut self.records[*id as usize];
        call.outcome = outcome.unwrap_or(call.outcome);
        if let Record::Reply { reply: Reply::Ok(result), .. } = record {
            call.result = Some(result.clone());
        }
        self.stages[*id as usize] = stage;
        if let Record::Reply { reply: Reply::Denied(message) | Reply::Unknown(message), .. } =
            record
        {
            self.rejections.push((*id, Arc::clone(message)));
        }
        true
    }

    fn is_in_doubt(&self, id: u32) -> bool {
        self.stage(id).is_some_and(|stage| stage != Stage::Held(PendingReason::Deferred))
            && self.records[id as usize].outcome == CallOutcome::Unknown
    }

    /// The outcome of the last call that was denied or left in doubt with this message.
    pub fn rejected_with(&self, message: &str) -> Option<CallOutcome> {
        let (id, _) = self.rejections.iter().rfind(|(_, said)| **said == *message)?;
        Some(self.records[*id as usize].outcome)
    }

    /// What `record`, which has just been applied, shows to a listener.
    pub fn event(&self, record: &Record) -> Option<Event> {
        let call = |id: &u32| self.records[*id as usize].clone();
        match record {
            Record::Begin { id, .. } => Some(Event::CallStarted(call(id))),
            Record::Reply { id, .. } => Some(Event::CallFinished(call(id))),
            _ => None,
        }
    }

    /// For a run that has stopped, in which a call that is still running is in doubt.
    pub fn pending(&self) -> Vec<Pending> {
        let pending = self.records.iter().zip(&self.stages).filter_map(|(call, stage)| {
            let reason = match stage {
                Stage::Held(reason) => *reason,
                Stage::Running => PendingReason::InDoubt,
                _ => return None,
            };
            Some(Pending {
                id: call.id,
                tool: Arc::clone(&call.tool),
                args: call.args.clone(),
                reason,
            })
        });
        pending.collect()
    }
}
