//! What a model reads of a run: what it needs for its next step, and no more.

use std::collections::BTreeSet;
use std::sync::Arc;

use fuelcell::guard::Issue;
use fuelcell::{CallOutcome, CallRecord, ConsoleLevel, ConsoleLine, Json, Report, RunError};
use rmcp::model::{CallToolResult, ContentBlock};
use serde::Serialize;

use super::images::Images;
use super::shorten::{MARKER_CHARS, shorten, shortened};
use crate::Failure;

/// Enough of a call's arguments to tell it from the others.
const MAX_ARGUMENT_CHARS: usize = 200;

pub(super) struct Outcome {
    pub report: Report,
    /// The tools that needed an approval which nobody could be asked for.
    pub unasked: Vec<Arc<str>>,
    pub failures: Vec<Failure>,
}

#[derive(Serialize)]
struct Body<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<RunError>,
    #[serde(skip_serializing_if = "Option::is_none")]
    approval: Option<String>,
    /// Those that took effect or may have, so that a second try does not repeat them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    calls: Vec<Effect<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    console: Option<Json>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Effect<'a> {
    tool: &'a str,
    args: Json,
    outcome: CallOutcome,
}

impl Outcome {
    pub fn render(&self, budget: usize) -> CallToolResult {
        let report = &self.report;
        let mut images = Images::default();
        let console: Vec<String> = report.console.iter().map(console_line).collect();
        // A script that returns may have caught the rejection of a call that is in doubt.
        let is_news = |call: &&CallRecord| !report.success || call.outcome == CallOutcome::Unknown;
        let mut body = Body {
            value: report.value.as_ref().map(|value| images.take_from(value)),
            error: report.error.clone().map(without_repetition),
            approval: self.approval(),
            calls: report.calls.iter().filter(is_news).filter_map(effect).collect(),
            console: (!console.is_empty()).then(|| Json::new(&console).expect("it is text")),
            warnings: report.warnings.iter().map(warning).collect(),
        };
        if !report.success {
            body.warnings.extend(self.failures.iter().map(headline));
        }
        let text = fit(body, budget);
        let content = [ContentBlock::text(text)].into_iter().chain(images.blocks).collect();
        if report.success {
            CallToolResult::success(content)
        } else {
            CallToolResult::error(content)
        }
    }

    /// It names neither the journal nor a way to resume it, as the model may have a shell.
    fn approval(&self) -> Option<String> {
        let tools: BTreeSet<&str> = self.unasked.iter().map(|tool| &**tool).collect();
        let first = tools.first()?.to_owned();
        let tools = Vec::from_iter(tools).join(", ");
        let state = match self.report.is_paused() {
            true => format!(
                "The run is paused, and awaits the person's approval of {tools}. Do not run it again."
            ),
            false => format!(
                "{tools} was denied: it needs the person's approval, which this client cannot ask for."
            ),
        };
        Some(format!(
            "{state} To let a tool run unasked, the person can start fuelcell with --trust {first}, and with no --ask that matches it."
        ))
    }
}

/// A failure without the server's own output, which is for the person's log.
pub(super) fn headline(failure: &Failure) -> String {
    failure.to_string().lines().next().unwrap_or_default().into()
}

fn fit(mut body: Body, budget: usize) -> String {
    let write = |body: &Body| serde_json::to_string(body).expect("its keys are text");
    let whole = write(&body);
    let size = whole.chars().count();
    if size <= budget {
        return whole;
    }
    let note = format!(
        r#","cut":"Shortened from {size} characters, at each …. Return less, or a part at a time."}}"#
    );
    let room = budget - note.chars().count();
    // The console gives way first, as a call that is cut from the list may be made again.
    if let Some(console) = body.console.as_mut().filter(|_| !body.calls.is_empty()) {
        let left = console.text().chars().count().saturating_sub(size - room);
        *console = shortened(console, left.max(MARKER_CHARS));
    }
    let mut text = shorten(&write(&body), room);
    text.pop();
    text + &note
}

/// A refusal's first finding is the error itself.
fn without_repetition(mut error: RunError) -> RunError {
    error.issues.drain(..error.issues.len().min(1));
    error
}

fn effect(call: &CallRecord) -> Option<Effect<'_>> {
    matches!(call.outcome, CallOutcome::Ok | CallOutcome::Unknown).then(|| Effect {
        tool: &call.tool,
        args: shortened(&call.args, MAX_ARGUMENT_CHARS),
        outcome: call.outcome,
    })
}

fn console_line(line: &ConsoleLine) -> String {
    match line.level {
        ConsoleLevel::Warn => format!("warn: {}", line.text),
        ConsoleLevel::Error => format!("error: {}", line.text),
        _ => line.text.clone(),
    }
}

fn warning(issue: &Issue) -> String {
    let place = issue.position.as_ref().map(|at| format!("line {}: ", at.line));
    let help = issue.help.as_ref().map(|help| format!("; {help}"));
    format!("{}{}{}", place.unwrap_or_default(), issue.message, help.unwrap_or_default())
}
