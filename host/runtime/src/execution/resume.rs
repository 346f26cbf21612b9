//! Hands a replayed run back to the run loop, with the resumer's answers.

use std::collections::{BTreeMap, BTreeSet};

use super::Execution;
use super::calls::Stage;
use super::replay::{reproduce, with_journal};
use crate::journal::{Record, Recorder, Reply};
use crate::run::{Options, Ruling};
use crate::{Journal, PendingReason, Report, RunError, Sandbox, Tool, policy};

/// A resume that cannot go on writes nothing.
pub(super) async fn resume(sandbox: &Sandbox, journal: Journal, mut options: Options) -> Report {
    // The events of the records were seen when those were made.
    let events = options.events.take();
    let rulings = std::mem::take(&mut options.rulings);
    if journal.end().is_some() {
        let report = reproduce(sandbox, &journal, &mut options).await;
        let report = report.and_then(|report| repeat(report, &journal, &rulings));
        return with_journal(report, journal);
    }
    let restored = Execution::restore(sandbox, &journal, &mut options).await;
    let checked = restored.and_then(|run| {
        let rulings = run.complete_rulings(rulings, options.approve_all)?;
        Ok((run, rulings))
    });
    let (mut run, rulings) = match checked {
        Ok(checked) => checked,
        Err(error) => return with_journal(Err(error), journal),
    };
    run.recorder = Some(Recorder::resume(journal, options.store));
    run.guest.ledger().events = events;
    run.take_over(rulings);
    let halt = run.drive().await;
    run.conclude(halt).await
}

/// A run that has ended gives its report again, but never to someone who would take it for the
/// result of another answer than the one that it got.
fn repeat(
    report: Report,
    journal: &Journal,
    rulings: &BTreeMap<u32, Ruling>,
) -> Result<Report, Box<RunError>> {
    let denied = journal.records().iter().filter_map(|record| match record {
        Record::Reply { id, reply: Reply::Denied(_), .. } => Some(*id),
        _ => None,
    });
    let denied: BTreeSet<u32> = denied.collect();
    let is_too_late = |(id, ruling): &(&u32, &Ruling)| {
        let is_denial = matches!(ruling, Ruling::Reply(Reply::Denied(_)));
        **id as usize >= report.calls.len() || denied.contains(id) != is_denial
    };
    match rulings.iter().find(is_too_late) {
        Some((id, _)) => {
            let message = format!("call {id} is not pending: the run has ended");
            Err(RunError::invalid_request(message).into())
        }
        None => Ok(report),
    }
}

impl Execution<'_> {
    /// Checks the resumer's rulings, and adds the approvals that need no id.
    fn complete_rulings(
        &self,
        mut rulings: BTreeMap<u32, Ruling>,
        approve_all: bool,
    ) -> Result<BTreeMap<u32, Ruling>, Box<RunError>> {
        let pending = self.calls.pending();
        if let Some(id) = rulings.keys().find(|&&id| pending.iter().all(|call| call.id != id)) {
            return Err(RunError::invalid_request(format!("call {id} is not pending")).into());
        }
        for call in pending {
            let tool = self.screening.tools.find(&call.tool);
            let may_start = match call.reason {
                PendingReason::Ask => approve_all,
                PendingReason::InDoubt => self.is_live() && tool.is_some_and(Tool::is_idempotent),
                PendingReason::Deferred => false,
            };
            if may_start {
                rulings.entry(call.id).or_insert(Ruling::Approve);
            }
            // The call would fail for good, because of a slip that is easy to put right.
            if tool.is_none() && matches!(rulings.get(&call.id), Some(Ruling::Approve)) {
                let message = format!("call {} needs the tool `{}`", call.id, call.tool);
                let help = "resume the run with the tools that it had";
                return Err(RunError::invalid_request(message).help(help).into());
            }
        }
        Ok(rulings)
    }

    fn is_newly_trusted(&self, id: u32) -> bool {
        let name = &self.calls.records[id as usize].tool;
        policy::any_match(&self.trusted, name)
            && self.screening.tools.find(name).is_some_and(|it| self.start.policy.distrusts(it))
    }

    /// Records the rulings, and queues the calls that may start.
    fn take_over(&mut self, mut rulings: BTreeMap<u32, Ruling>) {
        self.commit(Record::Resume { at: self.clock.reading() });
        let stages: Vec<_> = self.calls.stages().take(self.calls_recorded).collect();
        for (id, stage) in stages {
            match (rulings.remove(&id), stage) {
                (Some(Ruling::Approve), _) => {
                    self.commit(Record::Approve { at: self.clock.reading(), id });
                    self.queue.push_back(id);
                }
                (Some(Ruling::Reply(reply)), _) => self.reply(id, reply),
                (None, Stage::Requested | Stage::Approved) => self.queue.push_back(id),
                (None, Stage::Running) => self.hold(id, PendingReason::InDoubt),
                // It is not approved: the policy judges it again.
                (None, Stage::Held(PendingReason::Ask)) if self.is_newly_trusted(id) => {
                    self.queue.push_back(id);
                }
                (None, Stage::Held(_)) => self.freeze(),
                (None, Stage::Done) => {}
            }
        }
    }
}
