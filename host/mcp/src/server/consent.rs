//! Asks the person, through the client, whether a call may go ahead.
//!
//! Answers come only in parts of the protocol that the client writes, never in a tool's arguments.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Mutex, MutexGuard};

use fuelcell::{Pending, Ruling};
use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequestParams, ClientResult, ElicitRequest, ElicitRequestParams, ElicitationAction,
    ElicitationSchema, InputRequest, InputRequiredResult, ServerRequest,
};
use rmcp::service::PeerRequestOptions;

use super::run::Live;
use super::{Context, quoted};

/// More than a person reads in a dialog.
const MAX_ARGUMENT_CHARS: usize = 10_000;
/// A client need not come back with its answers, so the oldest runs are dropped past this many.
const MAX_WAITING_RUNS: usize = 64;

/// How a client takes questions.
pub(super) enum Channel {
    /// We send it a request.
    Request,
    /// From protocol 2026-07-28, we return the questions, and it repeats its call with the answers.
    Retry,
}

impl Channel {
    pub fn of(context: &Context) -> Option<Self> {
        context.client_capabilities()?.elicitation.filter(|it| it.supports_form())?;
        Some(if context.protocol_version()?.has_initialize() { Self::Request } else { Self::Retry })
    }
}

/// A form with no fields, to accept or decline. The script's text appears only as one line of JSON.
fn question(call: &Pending) -> ElicitRequest {
    let args = call.args.shortened(MAX_ARGUMENT_CHARS);
    let caveat = if args == call.args { "" } else { " (too long to show in full)" };
    let (tool, args) = (quoted(&call.tool), args.visible());
    ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: format!(
            "Let the script call {tool} once, with these arguments{caveat}?\n\n{args}"
        ),
        requested_schema: ElicitationSchema::new(BTreeMap::new()),
    })
}

fn ruling(call: &Pending, is_approved: bool) -> Ruling {
    if is_approved { Ruling::approve(call.id) } else { Ruling::deny(call.id) }.by("the MCP client")
}

/// The person's ruling on each call, or `None` if the client fails to ask.
pub(super) async fn elicit(pending: &[Pending], context: &Context) -> Option<Vec<Ruling>> {
    let mut rulings = Vec::new();
    for call in pending {
        let (request, options) =
            (ServerRequest::ElicitRequest(question(call)), PeerRequestOptions::no_options());
        let mut asked = context.peer.send_cancellable_request(request, options).await.ok()?;
        let Some(answer) = context.ct.run_until_cancelled(&mut asked.rx).await else {
            // Takes the dialog off the person's screen.
            _ = asked.cancel(None).await;
            return None;
        };
        let Ok(Ok(ClientResult::ElicitResult(answer))) = answer else { return None };
        rulings.push(ruling(call, answer.action == ElicitationAction::Accept));
    }
    Some(rulings)
}

/// The rulings that a repeated call carries. A call that it does not approve is denied.
pub(super) fn answers(retry: &CallToolRequestParams, pending: &[Pending]) -> Vec<Ruling> {
    let rule = |call: &Pending| {
        let answer = retry.input_responses.as_ref().and_then(|all| all.get(&call.id.to_string()));
        ruling(call, answer.is_some_and(|answer| answer["action"] == "accept"))
    };
    pending.iter().map(rule).collect()
}

/// Runs whose clients are to come back. A client gets only a random ticket, which works once.
#[derive(Default)]
pub(super) struct Waiting(Mutex<VecDeque<(String, Live)>>);

impl Waiting {
    fn runs(&self) -> MutexGuard<'_, VecDeque<(String, Live)>> {
        self.0.lock().expect("nothing panics under this lock")
    }

    pub fn hold(&self, live: Live, pending: &[Pending]) -> Result<InputRequiredResult, ErrorData> {
        let mut random = [0; 16];
        getrandom::fill(&mut random)
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        let ticket = format!("{:032x}", u128::from_le_bytes(random));
        let ask = |call: &Pending| (call.id.to_string(), InputRequest::Elicitation(question(call)));
        let questions = pending.iter().map(ask).collect();

        let mut runs = self.runs();
        if runs.len() == MAX_WAITING_RUNS {
            runs.pop_front();
        }
        runs.push_back((ticket.clone(), live));
        Ok(InputRequiredResult::new(Some(questions), Some(ticket)))
    }

    pub fn take(&self, ticket: &str) -> Result<Live, ErrorData> {
        let mut runs = self.runs();
        let found = runs.iter().position(|(held, _)| held == ticket).and_then(|at| runs.remove(at));
        let gone = "no run waits for these answers; its earlier calls may have taken effect";
        found.map(|(_, live)| live).ok_or_else(|| ErrorData::invalid_params(gone, None))
    }
}
