//! Checks rulings, and makes them records.

use std::sync::Arc;

use super::Execution;
use super::calls::Stage;
use super::handles::Confirmation;
use crate::journal::{Record, Reply, Stamp, clip};
use crate::limits::unix_millis;
use crate::policy::{DENIED, any_match};
use crate::{Action, Json, Limit, PendingReason, Ruling, RunError};

/// The reply that `ruling` gives its call. An approval gives none.
pub(super) fn reply_of(ruling: &Ruling) -> Option<Reply> {
    let null = || Json::new(&()).expect("it is null");
    Some(match (ruling.action, ruling.message.as_deref()) {
        (Action::Approve, _) => return None,
        (Action::Answer, _) => Reply::Ok(ruling.value.clone().unwrap_or_else(null)),
        (Action::Fail, message) => Reply::error(message.unwrap_or("tool failed")),
        (Action::Deny, None) => Reply::denied(DENIED),
        (Action::Deny, Some(reason)) => Reply::denied(&format!("{DENIED}: {reason}")),
    })
}

impl Execution<'_, '_> {
    pub(super) fn take_live_rulings(&mut self, mut rulings: Vec<Ruling>, sender: Confirmation) {
        let checked = match self.phase.is_live() {
            true => self.check_rulings(&mut rulings),
            false => Err(RunError::invalid_request("no call is pending: the run is ending").into()),
        };
        if checked.is_err() {
            return drop(sender.send(checked));
        }
        self.clock.renew();
        self.take_rulings(rulings);
        self.session.handles.confirm_when_stored(sender);
    }

    /// Checks the rulings, and puts them in the order of their calls.
    pub(super) fn check_rulings(&self, rulings: &mut Vec<Ruling>) -> Result<(), Box<RunError>> {
        rulings.sort_by_key(|ruling| ruling.id);
        rulings.dedup();
        if let Some(pair) = rulings.windows(2).find(|pair| pair[0].id == pair[1].id) {
            let message = format!("call {} has two rulings", pair[0].id);
            return Err(RunError::invalid_request(message).into());
        }
        rulings.iter().try_for_each(|ruling| self.check_ruling(ruling))
    }

    fn check_ruling(&self, ruling: &Ruling) -> Result<(), Box<RunError>> {
        let Ruling { id, action, .. } = *ruling;
        let refuse = |problem: &str| RunError::invalid_request(format!("call {id} {problem}"));
        let Some(Stage::Held(reason)) = self.calls.stage(id) else {
            return Err(refuse("is not pending").into());
        };
        if let Some(shown) = ruling.pending_for.filter(|&shown| shown != reason) {
            let help = "look at the call again, and give its reason as the ruling's `pendingFor`";
            return Err(refuse(&format!("is pending as {reason}, not as {shown}"))
                .help(help)
                .into());
        }
        let (name, cap) =
            (&self.calls.get(id).tool, self.session.start().limits[Limit::ValueBytes]);
        let error = match &ruling.value {
            Some(_) if action != Action::Answer => refuse("can be given a value only by an answer"),
            Some(value) if value.text().len() as u64 > cap => {
                refuse(&format!("cannot take an answer of more than {cap} bytes"))
            }
            _ if ruling.for_tool && action != Action::Approve => {
                refuse("has a ruling for its whole tool, which only an approval can be")
            }
            // Approving a call whose tool is missing would fail it for good, though the mistake is
            // easy to put right.
            _ if action == Action::Approve && self.session.tools().find(name).is_none() => {
                refuse(&format!("needs the tool `{name}`"))
                    .help("resume the run with the tools that it had")
            }
            _ => return Ok(()),
        };
        Err(error.into())
    }

    /// Records rulings that have been checked.
    pub(super) fn take_rulings(&mut self, rulings: Vec<Ruling>) {
        let covers_others = rulings.iter().any(|ruling| ruling.for_tool);
        for ruling in rulings {
            let (id, reply) = (ruling.id, reply_of(&ruling));
            let clipped = |text: Option<String>| text.map(|text| clip(&text).into_owned());
            let (by, message) = (clipped(ruling.by), clipped(ruling.message));
            let stamp = Stamp { time: unix_millis(), by, message, for_tool: ruling.for_tool };
            let ruled = Some(Arc::new(stamp));
            match reply {
                Some(reply) => self.reply(id, reply, ruled),
                None => {
                    self.commit(Record::Approve { at: self.clock.reading(), id, ruled });
                    self.gate.enqueue(id);
                }
            }
        }
        if covers_others {
            self.release_covered();
        }
    }

    /// Has the policy judge again each call that waits for an approval which it may no longer need,
    /// because its tool now has one or is trusted.
    pub(super) fn release_covered(&mut self) {
        for call in self.calls.pending() {
            let tool = self.session.tools().find(&call.tool);
            let is_newly_trusted = any_match(&self.session.exempt, &call.tool)
                && tool.is_some_and(|tool| self.gate.distrusts(tool, self.session));
            if call.reason == PendingReason::Ask
                && (is_newly_trusted || self.gate.is_approved_tool(&call.tool))
            {
                self.requeue(call.id);
            }
        }
    }

    pub(super) fn requeue(&mut self, id: u32) {
        self.calls.release(id);
        self.gate.enqueue(id);
        self.sync_clock();
    }
}
