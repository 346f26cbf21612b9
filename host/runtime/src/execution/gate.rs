//! The calls that wait to start, and what the policy says of each.
//!
//! Calls are judged one at a time and in order, so that a hook sees what became of earlier ones.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::calls::{Calls, Stage};
use super::explain;
use super::session::Session;
use crate::journal::{Record, Reply};
use crate::policy::{self, Glob};
use crate::{Call, Decision, PendingReason, Tool};

#[derive(Default)]
pub(super) struct Gate {
    queue: BTreeSet<u32>,
    current: Current,
    /// The trusted globs of each rule of consent that a resume has added.
    consents: Vec<Vec<Glob>>,
    /// The tools that have an approval for the rest of the run.
    approved_tools: BTreeSet<Arc<str>>,
}

#[derive(Default)]
enum Current {
    #[default]
    None,
    Judging(u32, BoxFuture<'static, Judgement>),
    Judged(Judgement),
}

/// What the policy hook and the tool's schema say of a call. Either may take time.
struct Judgement {
    call: Call,
    decision: Decision,
    /// The tool, or why the call cannot work.
    tool: Result<Tool, String>,
}

/// What is to become of a call.
pub(super) enum Verdict {
    Start(Tool, Call),
    Hold(PendingReason),
    Reject(Reply),
}

impl Gate {
    pub fn apply(&mut self, record: &Record, calls: &Calls) {
        match record {
            Record::Resume { trust: Some(trust), .. } => self.consents.push(trust.clone()),
            Record::Approve { id, ruled: Some(stamp), .. } if stamp.for_tool => {
                self.approved_tools.insert(Arc::clone(&calls.get(*id).tool));
            }
            _ => {}
        }
    }

    pub fn enqueue(&mut self, id: u32) {
        self.queue.insert(id);
    }

    pub fn has_queue(&self) -> bool {
        !self.queue.is_empty()
    }

    pub fn is_busy(&self) -> bool {
        !matches!(self.current, Current::None)
    }

    pub fn is_judging(&self) -> bool {
        matches!(self.current, Current::Judging(..))
    }

    pub fn has_verdict(&self) -> bool {
        matches!(self.current, Current::Judged(_))
    }

    /// Puts the call that is being judged back in the queue.
    pub fn withdraw(&mut self) {
        match std::mem::take(&mut self.current) {
            Current::None => {}
            Current::Judging(id, _) => self.enqueue(id),
            Current::Judged(judgement) => self.enqueue(judgement.call.id()),
        }
    }

    /// Begins to judge the first call of the queue, which `make_call` gives by its id.
    pub fn judge_next(
        &mut self,
        session: &Session,
        calls: &Calls,
        make_call: impl FnOnce(u32) -> Call,
    ) {
        let Some(id) = self.queue.pop_first() else { return };
        let (settings, call) = (&session.sandbox.0.settings, make_call(id));
        let is_permitted =
            settings.rules.permits(call.tool()) && session.start().policy.permits(call.tool());
        if let Some(tool) =
            call.definition().filter(|it| is_permitted && it.input_schema().is_none())
            && settings.hook.is_none()
        {
            // With no hook and no schema to wait for, the judgement needs no future.
            let tool = Ok(tool.clone());
            self.current = Current::Judged(Judgement { call, decision: Decision::Allow, tool });
            return;
        }
        let hook = settings.hook.clone().map(|hook| (hook, calls.before(id)));
        let judgement = async move {
            let decision = match hook {
                _ if !is_permitted => {
                    Decision::Deny(format!("the tool `{}` is not allowed", call.tool()))
                }
                Some((hook, history)) => policy::consult(&hook, &call, history).await,
                None => Decision::Allow,
            };
            let tool = match call.definition() {
                Some(tool) if matches!(decision, Decision::Deny(_)) => Ok(tool.clone()),
                Some(tool) => tool.check_args(&call).await.map(|()| tool.clone()),
                None => Err(explain::no_such_tool(call.tool())),
            };
            Judgement { call, decision, tool }
        };
        self.current = Current::Judging(id, judgement.boxed());
    }

    /// Moves the judgement on, and is ready once there is a verdict to take.
    pub fn poll(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        match &mut self.current {
            Current::None => return Poll::Pending,
            Current::Judging(_, judgement) => {
                self.current = Current::Judged(ready!(judgement.poll_unpin(cx)));
            }
            Current::Judged(_) => {}
        }
        Poll::Ready(())
    }

    /// Gives the strictest of what the globs, the hook and the schema say. Call this once there [is
    /// a verdict](Self::has_verdict).
    pub fn take_verdict(&mut self, session: &Session, calls: &Calls) -> (u32, Verdict) {
        let Current::Judged(Judgement { call, decision, tool }) = std::mem::take(&mut self.current)
        else {
            unreachable!("the call has been judged")
        };
        let (id, name) = (call.id(), call.tool());
        let needs_approval = decision == Decision::Ask
            || session.sandbox.0.settings.rules.asks(name)
            || session.start().policy.asks(name)
            || tool
                .as_ref()
                .is_ok_and(|tool| tool.asks() || self.needs_consent(tool, name, session));
        let is_in_doubt = calls.is_in_doubt(id);
        let is_approved =
            calls.stage(id) == Some(Stage::Approved) || self.is_approved_tool(name) && !is_in_doubt;
        let must_ask = needs_approval && !is_approved;
        let asking = if is_in_doubt { PendingReason::InDoubt } else { PendingReason::Ask };
        let verdict = match (decision, tool) {
            (Decision::Deny(message), _) => Verdict::Reject(Reply::denied(&message)),
            // A call whose tool is missing is held for a later resume that has the tool.
            (_, Err(_)) if may_have_lost(&call, session) => {
                Verdict::Hold(if must_ask { asking } else { PendingReason::Deferred })
            }
            // Nobody should be asked to approve a call that cannot work.
            (_, Err(message)) => Verdict::Reject(Reply::error(&message)),
            _ if must_ask => Verdict::Hold(asking),
            (_, Ok(tool)) => Verdict::Start(tool, call),
        };
        (id, verdict)
    }

    pub fn is_approved_tool(&self, name: &str) -> bool {
        self.approved_tools.contains(name)
    }

    /// Whether a rule of consent covers `tool`, leaving aside this process's exemptions.
    pub fn distrusts(&self, tool: &Tool, session: &Session) -> bool {
        session.start().policy.distrusts(tool)
            || self.consents.iter().any(|trusted| policy::distrusts(trusted, tool))
    }

    /// Whether the run already has a rule of consent with these trusted globs.
    pub fn has_consent(&self, trusted: &Vec<Glob>, session: &Session) -> bool {
        session.start().policy.trust.as_ref() == Some(trusted) || self.consents.contains(trusted)
    }

    fn needs_consent(&self, tool: &Tool, name: &str, session: &Session) -> bool {
        self.distrusts(tool, session) && !policy::any_match(&session.exempt, name)
    }
}

/// Whether the call's tool is missing now, and may have been there when the run started.
fn may_have_lost(call: &Call, session: &Session) -> bool {
    let (start, tools) = (session.start(), session.tools());
    session.is_foreign
        && start.has_tools
        && call.definition().is_none()
        && start.tools_digest.is_none_or(|digest| tools.digest() != Some(digest))
}
