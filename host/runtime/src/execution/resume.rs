//! Hands a replayed run back to the run loop, with the resumer's rulings.

use std::collections::{BTreeMap, BTreeSet};

use super::Execution;
use super::calls::Stage;
use super::handles::Confirmation;
use super::replay::reproduce;
use super::rulings::reply_of;
use super::session::Session;
use crate::journal::{Record, Reply};
use crate::{Journal, PendingReason, Report, Ruling, RunError, Tool};

/// Takes the run to its next pause or its end. A resume that cannot go on writes nothing, and says
/// why to `sender` too.
pub(super) async fn resume(
    session: &mut Session<'_>,
    mut rulings: Vec<Ruling>,
    approve_all: bool,
    sender: Option<Confirmation>,
) -> Result<Report, Box<RunError>> {
    if session.recorder.journal().has_ended() {
        check_repeated(session.recorder.journal(), &rulings)?;
        return reproduce(session).await;
    }
    let restored = Execution::restore(session).await.and_then(|mut run| {
        let stages = run.calls.stages();
        run.calls.doubt_running();
        if approve_all {
            let ruled: BTreeSet<u32> = rulings.iter().map(|ruling| ruling.id).collect();
            let asked =
                run.calls.pending().into_iter().filter(|it| it.reason == PendingReason::Ask);
            rulings.extend(
                asked.map(|it| it.id).filter(|id| !ruled.contains(id)).map(Ruling::approve),
            );
        }
        run.check_rulings(&mut rulings)?;
        Ok((run, stages))
    });
    let (mut run, stages) = match restored {
        Ok(restored) => restored,
        Err(error) => {
            if let Some(sender) = sender {
                _ = sender.send(Err(error.clone()));
            }
            return Err(error);
        }
    };
    if let Some(sender) = sender {
        run.session.handles.confirm_when_stored(sender);
    }
    run.take_over(rulings, stages);
    let exit = run.drive().await;
    Ok(run.conclude(exit).await)
}

/// Refuses rulings on an ended run unless they repeat those that it got. Otherwise the caller would
/// take the old report for the result of its own rulings.
fn check_repeated(journal: &Journal, rulings: &[Ruling]) -> Result<(), Box<RunError>> {
    let (mut allowed, mut replies) = (BTreeSet::new(), BTreeMap::new());
    for record in journal.records() {
        match record {
            Record::Approve { id, .. } | Record::Begin { id, .. } => _ = allowed.insert(*id),
            Record::Hold { id, .. } => _ = allowed.remove(id),
            Record::Reply { id, reply, .. } => _ = replies.insert(*id, reply),
            _ => {}
        }
    }
    let agrees = |ruling: &&Ruling| match (reply_of(ruling), replies.get(&ruling.id)) {
        (Some(Reply::Denied(_)), Some(Reply::Denied(_))) => true,
        (None, Some(Reply::Denied(_))) => false,
        (None, _) => allowed.contains(&ruling.id),
        (Some(given), recorded) => recorded == Some(&&given),
    };
    match rulings.iter().find(|ruling| !agrees(ruling)) {
        Some(Ruling { id, .. }) => {
            let message = format!("call {id} is not pending: the run has ended");
            Err(RunError::invalid_request(message).into())
        }
        None => Ok(()),
    }
}

impl Execution<'_, '_> {
    /// Records the rulings, and queues the calls that may start. `stages` are the journal's.
    fn take_over(&mut self, rulings: Vec<Ruling>, stages: Vec<(u32, Stage)>) {
        self.session.events.is_catching_up = false;
        self.script.events().is_catching_up = false;
        let trust = self.session.consent.clone();
        let trust = trust.filter(|trusted| !self.gate.has_consent(trusted, self.session));
        self.commit(Record::Resume { at: self.clock.reading(), trust });
        self.take_rulings(rulings);
        for (id, recorded) in stages {
            match self.calls.stage(id) {
                Some(Stage::Requested | Stage::Approved) => self.gate.enqueue(id),
                Some(Stage::Held(PendingReason::InDoubt)) if self.may_repeat(id) => {
                    self.requeue(id)
                }
                Some(Stage::Held(reason)) if recorded == Stage::Running => self.hold(id, reason),
                _ => {}
            }
        }
        self.release_covered();
    }

    /// Whether a call that is in doubt may be made again unasked, if the policy lets it. An approval
    /// is good for one try, whatever the tool says of itself.
    fn may_repeat(&self, id: u32) -> bool {
        let name = &self.calls.get(id).tool;
        self.phase.is_live()
            && self.session.tools().find(name).is_some_and(Tool::is_idempotent)
            && !self.calls.was_approved(id)
            && !self.gate.is_approved_tool(name)
    }
}
