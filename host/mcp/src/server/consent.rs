//! Asks the person, through the client, whether a call may go ahead.
//!
//! Answers come only in parts of the protocol that the client writes, never in a tool's arguments.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequestParams, ClientResult, InputRequest, InputRequiredResult, ServerRequest,
};
use rmcp::service::PeerRequestOptions;

use super::Context;
use super::question::{Answer, Question};
use super::run::Live;

/// The key of the only question in a retry.
const KEY: &str = "approval";
/// How long the person has to answer. After this the model is told that the run is paused.
const PATIENCE: Duration = Duration::from_secs(600);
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

/// The person's answer, or `None` if the client gives none before the question is `overtaken`.
pub(super) async fn elicit(
    question: &Question,
    overtaken: impl Future<Output = ()>,
    context: &Context,
) -> Option<Answer> {
    let (request, options) =
        (ServerRequest::ElicitRequest(question.form(true)), PeerRequestOptions::no_options());
    let mut asked = context.peer.send_cancellable_request(request, options).await.ok()?;
    tokio::select! {
        result = &mut asked.rx => {
            let Ok(Ok(ClientResult::ElicitResult(result))) = result else { return None };
            return Answer::of(&serde_json::to_value(result).ok()?);
        }
        _ = tokio::time::timeout(PATIENCE, overtaken) => {}
        () = context.ct.cancelled() => {}
    }
    // Cancelling takes the dialog off the person's screen.
    _ = asked.cancel(None).await;
    None
}

/// The answer that a repeated call carries.
pub(super) fn answer(retry: &CallToolRequestParams) -> Option<Answer> {
    Answer::of(retry.input_responses.as_ref()?.get(KEY)?)
}

/// Asks for a retry that any server can take, as its ticket names the run and the calls. A client
/// that made one up could rule only on what it would be asked about anyway.
pub(super) fn ask_anywhere(run: &str, question: &Question) -> InputRequiredResult {
    let ticket = serde_json::to_string(&(run, Vec::from_iter(question.ids()))).expect("it is JSON");
    retry(question, false, ticket)
}

/// The run and the calls in a ticket of [`ask_anywhere`].
pub(super) fn read_ticket(ticket: &str) -> Result<(String, Vec<u32>), ErrorData> {
    serde_json::from_str(ticket)
        .map_err(|_| ErrorData::invalid_params("the requestState is not this server's", None))
}

fn retry(question: &Question, has_connection: bool, ticket: String) -> InputRequiredResult {
    let questions = [(KEY.into(), InputRequest::Elicitation(question.form(has_connection)))];
    InputRequiredResult::new(Some(questions.into()), Some(ticket))
}

/// Runs whose clients are to come back. A client gets only a random ticket, which works once.
#[derive(Default)]
pub(super) struct Waiting(Mutex<VecDeque<(String, Live, Question)>>);

impl Waiting {
    fn runs(&self) -> MutexGuard<'_, VecDeque<(String, Live, Question)>> {
        self.0.lock().expect("nothing panics under this lock")
    }

    pub fn hold(
        &self,
        live: Live,
        question: Question,
        has_connection: bool,
    ) -> Result<InputRequiredResult, ErrorData> {
        let mut random = [0; 16];
        getrandom::fill(&mut random)
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        let ticket = format!("{:032x}", u128::from_le_bytes(random));
        let asking = retry(&question, has_connection, ticket.clone());

        let mut runs = self.runs();
        if runs.len() == MAX_WAITING_RUNS {
            runs.pop_front();
        }
        runs.push_back((ticket, live, question));
        Ok(asking)
    }

    pub fn take(&self, ticket: &str) -> Result<(Live, Question), ErrorData> {
        let mut runs = self.runs();
        let found =
            runs.iter().position(|(held, ..)| held == ticket).and_then(|at| runs.remove(at));
        let gone = "no run waits for these answers; its earlier calls may have taken effect";
        found
            .map(|(_, live, question)| (live, question))
            .ok_or_else(|| ErrorData::invalid_params(gone, None))
    }
}
