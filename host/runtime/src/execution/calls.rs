//! The table of a run's calls, as its journal records have it.

use std::collections::BTreeMap;
use std::sync::Arc;

use fuelcell_guard::Issue;

use crate::journal::{Record, Reply};
use crate::limits::Limits;
use crate::{CallOutcome, CallRecord, History, Json, Limit, Pending, PendingReason};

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
    /// Every call so far. The policy hook shares the list while it runs.
    records: Arc<Vec<CallRecord>>,
    progress: Vec<Progress>,
    held: BTreeMap<u32, PendingReason>,
    /// How many of the calls have their journal record.
    recorded: usize,
    /// The size of all arguments, results and details of errors.
    value_bytes: u64,
    /// The details of the errors that have any.
    error_data: BTreeMap<u32, Json>,
    /// The ids of the calls whose arguments have the text `[object `.
    with_object_text: Vec<u32>,
    /// What the tools added to the report.
    warnings: Vec<Issue>,
}

#[derive(Clone, Copy)]
struct Progress {
    stage: Stage,
    was_approved: bool,
}

impl Calls {
    pub fn request(&mut self, tool: Arc<str>, args: Json) {
        let (id, outcome) = (self.records.len() as u32, CallOutcome::NotStarted);
        self.value_bytes += args.text().len() as u64;
        self.with_object_text.extend(args.text().contains("[object ").then_some(id));
        Arc::make_mut(&mut self.records).push(CallRecord { id, tool, args, outcome, result: None });
        self.progress.push(Progress { stage: Stage::Requested, was_approved: false });
    }

    /// The first call that has no journal record, and is now to get one.
    pub fn next_unrecorded(&mut self) -> Option<&CallRecord> {
        self.records.get(self.recorded).inspect(|_| self.recorded += 1)
    }

    pub fn get(&self, id: u32) -> &CallRecord {
        &self.records[id as usize]
    }

    pub fn records(&self) -> &[CallRecord] {
        &self.records
    }

    pub fn into_records(self) -> Vec<CallRecord> {
        Arc::unwrap_or_clone(self.records)
    }

    pub fn before(&self, id: u32) -> History {
        History { calls: Arc::clone(&self.records), len: id as usize }
    }

    pub fn warnings(&self) -> &[Issue] {
        &self.warnings
    }

    pub fn stage(&self, id: u32) -> Option<Stage> {
        self.progress.get(id as usize).map(|progress| progress.stage)
    }

    /// The stages of the calls that have their journal record.
    pub fn stages(&self) -> Vec<(u32, Stage)> {
        (0..).zip(self.progress[..self.recorded].iter().map(|progress| progress.stage)).collect()
    }

    pub fn was_approved(&self, id: u32) -> bool {
        self.progress[id as usize].was_approved
    }

    /// Whether a result of this size must end the run, and so is not worth recording.
    pub fn is_too_large(&self, bytes: u64, limits: &Limits) -> bool {
        bytes > limits[Limit::ValueBytes]
            || self.value_bytes + bytes > limits[Limit::TotalValueBytes]
    }

    /// Applies a record. Returns false for one about a call that is unknown or done.
    pub fn apply(&mut self, record: &Record) -> bool {
        let (&id, stage) = match record {
            Record::Begin { id, .. } => (id, Stage::Running),
            Record::Hold { id, reason, .. } => (id, Stage::Held(*reason)),
            Record::Approve { id, .. } => (id, Stage::Approved),
            Record::Reply { id, .. } => (id, Stage::Done),
            Record::Warn { warning, .. } => {
                self.warnings.push(Issue::clone(warning));
                return true;
            }
            _ => return true,
        };
        if self.stage(id).is_none_or(|stage| stage == Stage::Done) {
            return false;
        }
        match record {
            Record::Begin { .. } => self.set_outcome(id, CallOutcome::Unknown),
            Record::Approve { .. } => self.progress[id as usize].was_approved = true,
            Record::Reply { reply, data, .. } => self.settle(id, reply, data.as_ref()),
            _ => {}
        }
        self.set_stage(id, stage);
        true
    }

    fn settle(&mut self, id: u32, reply: &Reply, data: Option<&Json>) {
        let outcome = match reply {
            Reply::Ok(_) | Reply::TooLarge(_) => CallOutcome::Ok,
            Reply::Error(_) => CallOutcome::Error,
            Reply::Unknown(_) => CallOutcome::Unknown,
            // A denial does not undo what an earlier try may have done.
            Reply::Denied(_) if self.is_in_doubt(id) => CallOutcome::Unknown,
            Reply::Denied(_) => CallOutcome::Denied,
        };
        let call = &mut Arc::make_mut(&mut self.records)[id as usize];
        call.outcome = outcome;
        if let Reply::Ok(result) = reply {
            self.value_bytes += result.text().len() as u64;
            call.result = Some(result.clone());
        } else if let Some(data) = data {
            self.value_bytes += data.text().len() as u64;
            self.error_data.insert(id, data.clone());
        }
    }

    pub fn set_outcome(&mut self, id: u32, outcome: CallOutcome) {
        Arc::make_mut(&mut self.records)[id as usize].outcome = outcome;
    }

    /// Lets the policy judge a held call again. This step has no record, because the policy's
    /// verdict will have one.
    pub fn release(&mut self, id: u32) {
        self.set_stage(id, Stage::Requested);
    }

    /// Holds each call that was with its tool as in doubt, because the run has stopped.
    pub fn doubt_running(&mut self) {
        for (id, _) in self.stages().into_iter().filter(|(_, stage)| *stage == Stage::Running) {
            self.set_stage(id, Stage::Held(PendingReason::InDoubt));
        }
    }

    fn set_stage(&mut self, id: u32, stage: Stage) {
        self.progress[id as usize].stage = stage;
        match stage {
            Stage::Held(reason) => self.held.insert(id, reason),
            _ => self.held.remove(&id),
        };
    }

    /// Whether an earlier try of a call that is not done may have taken effect.
    pub fn is_in_doubt(&self, id: u32) -> bool {
        self.stage(id) != Some(Stage::Held(PendingReason::Deferred))
            && self.get(id).outcome == CallOutcome::Unknown
    }

    pub fn error_data(&self, id: u32) -> Option<&Json> {
        self.error_data.get(&id)
    }

    pub fn has_held(&self) -> bool {
        !self.held.is_empty()
    }

    pub fn pending(&self) -> Vec<Pending> {
        self.held.iter().map(|(&id, &reason)| self.get(id).pending(reason)).collect()
    }

    /// The calls whose arguments may hold an object that was turned into text.
    pub fn with_object_text(&self) -> impl Iterator<Item = &CallRecord> {
        self.with_object_text.iter().map(|&id| self.get(id))
    }
}
