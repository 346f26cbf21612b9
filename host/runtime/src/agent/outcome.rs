//! What a model reads of a run: what it needs for its next step, and no more.

use std::collections::BTreeSet;

use fuelcell_guard::Issue;
use serde::Serialize;

use super::shorten::{MARKER_CHARS, fair_share};
use super::{Agent, Reply, console, images, shape};
use crate::{CallOutcome, CallRecord, ErrorCode, Json, Limit, PendingReason, Report, RunError};

/// How much of a call's arguments is shown, which is enough to tell it from the others.
const MAX_ARGUMENT_CHARS: usize = 160;
const MAX_RESULTS: usize = 3;
const MAX_PREVIEW_CHARS: usize = 300;
/// The room that is reserved for the longest `cut` note, and for the braces.
const NOTE_CHARS: usize = 136;
/// The room that is reserved for the error: enough for an ordinary one, with its excerpt and help.
const MIN_ERROR_CHARS: usize = 600;
/// Each field but `calls` keeps one part in this many of the room, however many calls there are.
const MIN_PART: usize = 8;

/// A member of the object that the model reads.
struct Field {
    name: &'static str,
    json: Json,
    chars: usize,
}

#[derive(Serialize)]
struct Effect<'a> {
    tool: &'a str,
    args: Json,
    outcome: CallOutcome,
}

#[derive(Serialize)]
struct Sample<'a> {
    tool: &'a str,
    shape: String,
    preview: Json,
}

impl Agent {
    pub(super) fn render(&self, report: Report, advice: Option<String>) -> Reply {
        let (value, images) = report.value.as_ref().map(images::lift).unzip();
        let mut warnings: Vec<String> = report.warnings.iter().map(warning).collect();
        if !report.success {
            warnings.extend(self.outages());
        }
        let fields = [
            ("value", value),
            ("error", report.error.clone().map(without_repetition).map(json)),
            ("approval", approval(&report, advice).map(json)),
            ("calls", list(effects(&report))),
            ("results", list(samples(&report))),
            ("console", (!report.console.is_empty()).then(|| console::whole(&report.console))),
            ("warnings", list(warnings)),
        ];
        let fields = fields.into_iter().filter_map(|(name, json)| Some(Field::new(name, json?)));
        let members = self.fit(fields.collect(), &report);
        let members: Vec<_> =
            members.iter().map(|it| format!("\"{}\":{}", it.name, it.json)).collect();
        Reply {
            text: format!("{{{}}}", members.join(",")),
            images: images.unwrap_or_default(),
            is_error: !report.success,
            report: Some(report),
        }
    }

    fn fit(&self, mut fields: Vec<Field>, report: &Report) -> Vec<Field> {
        let frames: usize = fields.iter().map(|field| field.name.len() + r#""":,"#.len()).sum();
        let size = fields.iter().map(|field| field.chars).sum::<usize>() + frames + 1;
        if size <= self.budget {
            return fields;
        }
        let room = self.budget - NOTE_CHARS - frames;
        // The error has some room before any is shared out, as the rest means little without it.
        let error = fields.iter().find(|it| it.name == "error").map_or(0, |error| error.chars);
        let for_error = error.min(MIN_ERROR_CHARS).min(room - fields.len() * MARKER_CHARS);
        let own = |name| if name == "error" { for_error } else { 0 };
        let room = room - for_error;
        // Calls come next, as one that is cut from the list may be made again.
        let (calls, others): (Vec<_>, Vec<_>) = fields.iter().partition(|it| it.name == "calls");
        let others: Vec<usize> = others.iter().map(|it| it.chars - own(it.name)).collect();
        let least = (room / MIN_PART).max(MARKER_CHARS);
        let promised: usize = others.iter().map(|&chars| chars.min(least)).sum();
        let for_calls = calls.first().map_or(0, |calls| calls.chars.min(room - promised));
        let share = fair_share(others, room - for_calls);

        let mut advice = None;
        for Field { name, json, chars } in &mut fields {
            let share = share.saturating_add(own(name));
            *json = match *name {
                "calls" => json.shortened(for_calls),
                _ if *chars <= share => continue,
                "console" => {
                    advice.get_or_insert(" Log less.".into());
                    console::shortened(json, &report.console, share)
                }
                "value" => {
                    advice = Some(self.keep_value(report));
                    json.shortened(share)
                }
                _ => json.shortened(share),
            };
        }
        let advice = advice.unwrap_or_default();
        let note = format!("Shortened from {size} characters, at each ….{advice}");
        fields.push(Field::new("cut", json(note)));
        fields
    }

    /// Stores the whole of a value that was cut if it can, and says how to get at the rest.
    fn keep_value(&self, report: &Report) -> String {
        let value = report.value.as_ref().filter(|_| !self.sandbox.shadows("load"));
        let limit = self.sandbox.limit(Limit::StateBytes);
        match value.and_then(|value| self.conversation.keep(value, limit)) {
            Some(key) => format!(" In the next script, load('{key}') gives the whole value."),
            None => " Return less, or a part at a time.".into(),
        }
    }
}

/// Whether `report` is of a run that succeeded and has so little to show that rendering it is quick.
pub(super) fn is_short(report: &Report) -> bool {
    const MAX_BYTES: usize = 32 << 10;
    const MAX_LINES: usize = 256;
    let Some(value) = &report.value else { return false };
    let console = report.console.iter().map(|line| line.text.len());
    report.console.len() <= MAX_LINES
        && value.text().len() + console.sum::<usize>() <= MAX_BYTES
        && report.calls.iter().all(|call| call.outcome != CallOutcome::Unknown)
}

impl Field {
    fn new(name: &'static str, json: Json) -> Self {
        Self { name, chars: json.text().chars().count(), json }
    }
}

fn json(value: impl Serialize) -> Json {
    Json::new(&value).expect("its keys are text")
}

fn list(items: Vec<impl Serialize>) -> Option<Json> {
    (!items.is_empty()).then(|| json(items))
}

/// What the model is told of a missing approval. The text names neither the journal nor a way to
/// resume it, as the model may have a shell.
fn approval(report: &Report, advice: Option<String>) -> Option<String> {
    let paused = report.is_paused().then(|| {
        let tools: BTreeSet<&str> = report.pending.iter().map(|call| &*call.tool).collect();
        let asks = report.pending.iter().all(|call| call.reason == PendingReason::Ask);
        let what = if asks { "the person's approval of" } else { "an answer for" };
        let tools = if tools.is_empty() {
            "its next step".into()
        } else {
            Vec::from_iter(tools).join(", ")
        };
        format!("The run is paused, and awaits {what} {tools}. Do not run it again.")
    });
    paused.into_iter().chain(advice).reduce(|first, second| format!("{first} {second}"))
}

/// Drops the first issue of a refused script, which the error's own message repeats.
fn without_repetition(mut error: RunError) -> RunError {
    error.issues.drain(..error.issues.len().min(1));
    error
}

/// The calls that took effect or may have, so that a second try does not repeat them.
fn effects(report: &Report) -> Vec<Effect<'_>> {
    let is_listed = |call: &&CallRecord| match call.outcome {
        CallOutcome::Ok => !report.success,
        // A script that returns may have caught the rejection of a call that is in doubt.
        outcome => outcome == CallOutcome::Unknown,
    };
    let calls = report.calls.iter().filter(is_listed);
    calls
        .map(|CallRecord { tool, args, outcome, .. }| Effect {
            tool,
            args: args.shortened(MAX_ARGUMENT_CHARS),
            outcome: *outcome,
        })
        .collect()
}

/// The latest result of each of the latest tools, if a wrong guess at one could cause the error.
fn samples(report: &Report) -> Vec<Sample<'_>> {
    use ErrorCode::{InvalidValue, ScriptError, ToolError};
    if !matches!(report.error, Some(RunError { code: ScriptError | ToolError | InvalidValue, .. }))
    {
        return Vec::new();
    }
    let mut seen = BTreeSet::new();
    let results = report.calls.iter().rev().filter_map(|it| Some((&*it.tool, it.result.as_ref()?)));
    let latest = results.filter(|(tool, _)| seen.insert(*tool)).take(MAX_RESULTS);
    let sample = |(tool, result)| Sample {
        tool,
        shape: shape::of(result),
        preview: result.shortened(MAX_PREVIEW_CHARS),
    };
    latest.map(sample).collect()
}

fn warning(issue: &Issue) -> String {
    let place = issue.position.as_ref().map(|at| format!("line {}: ", at.line));
    let help = issue.help.as_ref().map(|help| format!("; {help}"));
    format!("{}{}{}", place.unwrap_or_default(), issue.message, help.unwrap_or_default())
}
