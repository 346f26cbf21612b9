//! Answers a client's call, and gets its run the rulings that it needs.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use fuelcell::{
    Agent, BoxError, Event, Events, Reply, Report, Ruling, Run, RunHandle, Step, Writes,
};
use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock};

use super::consent::{self, Channel};
use super::progress::Progress;
use super::question::{Answer, Question};
use super::{Context, Found, GET_RESULT, Kept, Server, Sessions};
use crate::TraceContext;

/// A run that has started. It outlives its request if the client is to come back with answers.
pub(super) struct Live {
    agent: Agent,
    run: Kept,
    events: Events,
    /// Whether dropping this leaves the run to a keeper. Otherwise that cancels the run.
    is_kept: bool,
    /// Whether this request is the one that started the run, and so cancels it if it is cancelled.
    is_own: bool,
    /// The tools that needed an approval which nobody could be asked for.
    unasked: BTreeSet<Arc<str>>,
}

impl Live {
    fn handle(&self) -> &RunHandle {
        &self.run.handle
    }

    fn new(agent: Agent, run: Kept, is_kept: bool, is_own: bool) -> Self {
        let events = run.handle.events(0).unnumbered();
        Self { agent, run, events, is_kept, is_own, unasked: BTreeSet::new() }
    }

    /// Waits until someone else rules on a call of `question`, or ends the run.
    async fn overtaken(&mut self, question: &Question) {
        while let Some(event) = self.events.next().await {
            if matches!(event, Event::Ruled(ruled) if question.has(ruled.id)) {
                return;
            }
        }
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        if !self.is_kept {
            self.handle().cancel();
        }
    }
}

/// What came of a question.
enum Asked {
    Answered(Vec<Ruling>),
    Overtaken,
    Unanswered,
}

impl Server {
    pub(super) async fn answer(
        &self,
        request: &CallToolRequestParams,
        context: &Context,
    ) -> Result<CallToolResponse, ErrorData> {
        if let Some(ticket) = &request.request_state {
            if let Some(sessions) = &self.sessions {
                return self
                    .take_retry(&**sessions, ticket, consent::answer(request), context)
                    .await;
            }
            let (live, question) = self.waiting.take(ticket)?;
            let asked = self.take_answer(&question, consent::answer(request));
            return self.attend(live, Some(asked), context).await;
        }
        if let Some(id) = wanted_result(request).filter(|_| self.kept_runs.is_some()) {
            return match id {
                Ok(id) => self.get_result(id, None, context).await,
                Err(error) => Ok(error_result(&error)),
            };
        }
        let arguments = serde_json::to_string(&request.arguments).expect("they are JSON");
        let agent = self.source.agent_for(&request.name, &arguments).await;
        let agent = agent.conversation(self.connection.conversation.clone());
        let is_known = [Agent::SEARCH_TOOLS, Agent::RUN_SCRIPT].contains(&&*request.name);
        match agent.begin(&request.name, &arguments).await {
            Step::Reply(reply) if is_known => Ok(result(reply)),
            Step::Reply(reply) => Err(ErrorData::invalid_params(reply.text, None)),
            // The wait for the servers can be long enough for a client to give up.
            Step::Run(_) if context.ct.is_cancelled() => Err(cancelled()),
            Step::Run(run) => match self.start(traced(run, context), context).await {
                Ok(run) => {
                    self.attend(
                        Live::new(agent, run, self.kept_runs.is_some(), true),
                        None,
                        context,
                    )
                    .await
                }
                Err(error) => Ok(error_result(&error)),
            },
        }
    }

    async fn start(&self, mut run: Run, context: &Context) -> Result<Kept, BoxError> {
        let mut conversation = Some(&self.connection.conversation);
        if let Some(sessions) = &self.sessions {
            (run, conversation) = (run.state(sessions.load(context).await?.1.state), None);
        }
        match &self.kept_runs {
            Some(kept_runs) => kept_runs.start(run, conversation).await,
            None => Ok(Kept::new(run.start(), ())),
        }
    }

    /// Whether a run may have been left paused. With sessions, another server may have left one.
    pub(super) fn has_left_a_run(&self) -> bool {
        self.sessions.is_some()
            || self.kept_runs.as_ref().is_some_and(|it| it.has_left_one.load(Ordering::Relaxed))
    }

    /// Notes that the request ends before its run does.
    async fn note_left_run(&self, live: &Live, context: &Context) -> Result<(), ErrorData> {
        self.kept_runs
            .iter()
            .for_each(|kept_runs| kept_runs.has_left_one.store(true, Ordering::Relaxed));
        let Some(sessions) = self.sessions.as_ref().filter(|_| live.is_own) else { return Ok(()) };
        let noted = sessions.leave(live.handle().id(), context).await;
        noted.map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    /// Takes the answer to a question that any server may have asked.
    async fn take_retry(
        &self,
        sessions: &dyn Sessions,
        ticket: &str,
        answer: Option<Answer>,
        context: &Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let (id, calls) = consent::read_ticket(ticket)?;
        let Some(answer) = answer.filter(|_| self.approver.is_some()) else {
            return self.get_result(Some(&id), Some(Asked::Unanswered), context).await;
        };
        match sessions.rule(&id, calls.into_iter().map(|id| answer.ruling(id)).collect()).await {
            Ok(()) => self.get_result(Some(&id), None, context).await,
            Err(error) => Ok(error_result(&error)),
        }
    }

    /// `asked` is what came of a question about the run, if this request brings that.
    async fn get_result(
        &self,
        id: Option<&str>,
        asked: Option<Asked>,
        context: &Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let found = context.ct.run_until_cancelled(self.find(id, context)).await;
        let agent = self.source.agent_now().conversation(self.connection.conversation.clone());
        let report = match found.ok_or_else(cancelled)? {
            Ok(Found::Live(run)) => {
                return self.attend(Live::new(agent, run, true, false), asked, context).await;
            }
            Ok(Found::Report(report)) => *report,
            Err(error) => return Ok(error_result(&error)),
        };
        let can_ask = asked.is_none() && self.sessions.is_some() && self.approver.is_some();
        Ok(match (Question::about(&report.pending), Channel::of(context)) {
            (Some(question), Some(Channel::Retry)) if can_ask => {
                consent::ask_anywhere(&report.run_id, &question).into()
            }
            _ => self.finish(agent, report, None, context).await,
        })
    }

    async fn find(&self, id: Option<&str>, context: &Context) -> Result<Found, BoxError> {
        let latest = match &self.sessions {
            Some(sessions) if id.is_none() => sessions.load(context).await?.1.unread.pop(),
            _ => None,
        };
        self.kept_runs.as_ref().ok_or("no run is kept")?.find(id.or(latest.as_deref())).await
    }

    /// Drives the run until it ends, pauses with nobody here to ask, or has a question that needs a
    /// retry.
    async fn attend(
        &self,
        mut live: Live,
        mut asked: Option<Asked>,
        context: &Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let mut progress = Progress::new(context);
        let report = loop {
            let rulings = match asked.take() {
                Some(Asked::Answered(rulings)) => rulings,
                Some(Asked::Unanswered) => match self.leave(&mut live, context).await {
                    Ok(report) => break report,
                    Err(denials) => denials,
                },
                Some(Asked::Overtaken) | None => Vec::new(),
            };
            if !rulings.is_empty() && live.handle().rule(rulings).await.is_err() {
                break if live.is_kept {
                    live.handle().report().await
                } else {
                    live.handle().pause().await
                };
            }
            let Some(pending) = progress.follow(&live.run.handle, &mut live.events).await else {
                if !live.is_own {
                    return Err(cancelled());
                }
                live.handle().cancel();
                break live.handle().report().await;
            };
            if pending.is_empty() {
                break live.handle().report().await;
            }
            let allowed =
                Question::about(pending.iter().filter(|call| self.connection.allows(&call.tool)));
            let channel = Channel::of(context).filter(|_| self.approver.is_some());
            asked = Some(match (allowed, Question::about(&pending), channel) {
                (Some(allowed), ..) => self.take_answer(&allowed, Some(Answer::ForConnection)),
                (_, Some(question), Some(Channel::Retry)) => {
                    if self.sessions.is_none() {
                        let is_piped = self.connection.is_piped;
                        return self.waiting.hold(live, question, is_piped).map(Into::into);
                    }
                    self.note_left_run(&live, context).await?;
                    return Ok(consent::ask_anywhere(live.handle().id(), &question).into());
                }
                (_, Some(question), Some(Channel::Request)) => {
                    progress.await_person(self.ask(&mut live, &question, context)).await
                }
                _ => Asked::Unanswered,
            });
            if context.ct.is_cancelled() {
                self.note_left_run(&live, context).await?;
                return Err(cancelled());
            }
        };
        Ok(self.finish(live.agent.clone(), report, Some(&live), context).await)
    }

    async fn ask(&self, live: &mut Live, question: &Question, context: &Context) -> Asked {
        let mut is_overtaken = false;
        let overtaken = async {
            live.overtaken(question).await;
            is_overtaken = true;
        };
        let answer = consent::elicit(question, overtaken, context).await;
        if is_overtaken { Asked::Overtaken } else { self.take_answer(question, answer) }
    }

    fn take_answer(&self, question: &Question, answer: Option<Answer>) -> Asked {
        let Some((answer, by)) = answer.zip(self.approver.as_deref()) else {
            return Asked::Unanswered;
        };
        if answer == Answer::ForConnection {
            self.connection.allow(question.tools());
        }
        Asked::Answered(question.rulings(answer, by))
    }

    /// Leaves the run paused if someone keeps it, and otherwise gives the denials of its calls.
    async fn leave(&self, live: &mut Live, context: &Context) -> Result<Report, Vec<Ruling>> {
        let pending = live.handle().pending().await;
        live.unasked.extend(Question::about(&pending).unwrap_or_default().tools());
        if live.is_kept {
            return Ok(live.handle().report().await);
        }
        let denials = || pending.iter().map(|call| Ruling::deny(call.id)).collect();
        self.hand_over(live, context).await.ok_or_else(denials)
    }

    /// Gives the report if the embedder takes the run. Otherwise the run is left waiting.
    async fn hand_over(&self, live: &mut Live, context: &Context) -> Option<Report> {
        let keep = self.on_pause.as_ref()?;
        let report = live.handle().pause().await;
        if let Some(journal) = report.journal.clone().filter(|_| report.is_paused())
            && let Err(error) = keep(report.clone()).await
        {
            tracing::error!("a paused run cannot be kept: {error}");
            let mut run = traced(live.agent.resume(journal), context);
            (live.events, live.run) = (run.events(), Kept::new(run.start(), ()));
            live.handle().pending().await;
            return None;
        }
        Some(report)
    }

    /// Gives the model the result of a run. `live` is the run, if this request has attended to it.
    async fn finish(
        &self,
        mut agent: Agent,
        mut report: Report,
        live: Option<&Live>,
        context: &Context,
    ) -> CallToolResponse {
        let mut advice = live.and_then(|live| advice(&live.unasked, &report));
        if let Some(kept_runs) = self.kept_runs.as_ref().filter(|_| report.is_paused()) {
            kept_runs.has_left_one.store(true, Ordering::Relaxed);
            // The advice does not say how to approve, as the model may have a shell.
            let id = &report.run_id;
            let later = format!(
                "Tell the person that run {id} waits for them, and later call {GET_RESULT} with that runId. \
                 If you lack that tool, call run_script with only the id as its code."
            );
            advice = Some(advice.map_or(later.clone(), |advice| format!("{later} {advice}")));
        }
        if let Some(sessions) = &self.sessions {
            let is_own = live.is_some_and(|live| live.is_own);
            return result(sessions.finish(agent, report, advice, is_own, context).await);
        }
        if let Some(kept_runs) = self.kept_runs.as_ref().filter(|_| !report.is_paused()) {
            match kept_runs.finish(&report.run_id) {
                Some(conversation) => agent = agent.conversation(conversation),
                None => (report.state, report.writes) = (None, Writes::default()),
            }
        }
        result(agent.finish_with(report, advice).await)
    }
}

/// Makes the run's calls a part of the trace that the client's request is in.
fn traced(run: Run, context: &Context) -> Run {
    TraceContext::from_meta(&context.meta).into_iter().fold(run, Run::context)
}

/// Whether `request` asks for a run's result, and if so the id that it gives. Some clients never
/// list the tools again, so a script that is only a run's id, and so is not valid code, asks for it
/// too.
fn wanted_result(request: &CallToolRequestParams) -> Option<Result<Option<&str>, BoxError>> {
    let given = request.arguments.iter().flatten().filter(|(_, value)| !value.is_null());
    let is_id = |code: &str| code.len() == 32 && code.bytes().all(|byte| byte.is_ascii_hexdigit());
    match (
        &*request.name,
        &Vec::from_iter(given.map(|(name, value)| (&**name, value.as_str().map(str::trim))))[..],
    ) {
        (GET_RESULT, []) => Some(Ok(None)),
        (GET_RESULT, &[("runId", Some(id))]) => Some(Ok(Some(id))),
        (GET_RESULT, _) => Some(Err(format!("{GET_RESULT} takes only `runId`, a string").into())),
        (Agent::RUN_SCRIPT, &[("code", Some(id))]) if is_id(id) => Some(Ok(Some(id))),
        _ => None,
    }
}

fn cancelled() -> ErrorData {
    ErrorData::internal_error("the request was cancelled", None)
}

fn error_result(error: &BoxError) -> CallToolResponse {
    CallToolResult::error(vec![ContentBlock::text(error.to_string())]).into()
}

/// What the model can tell the person of the tools that nobody could be asked about.
fn advice(unasked: &BTreeSet<Arc<str>>, report: &Report) -> Option<String> {
    let first = unasked.first()?;
    let denied = (!report.is_paused()).then(|| {
        let tools = Vec::from_iter(unasked.iter().map(|tool| &**tool)).join(", ");
        format!(
            "{tools} was denied: it needs the person's approval, which this client cannot ask for. "
        )
    });
    Some(format!(
        "{}To let a tool run unasked, the person can start fuelcell with --trust {first}, and with no --ask that matches it.",
        denied.unwrap_or_default()
    ))
}

fn result(Reply { text, images, is_error, .. }: Reply) -> CallToolResponse {
    let images = images.into_iter().map(|image| ContentBlock::image(image.data, image.mime_type));
    let content = [ContentBlock::text(text)].into_iter().chain(images).collect();
    if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }.into()
}
