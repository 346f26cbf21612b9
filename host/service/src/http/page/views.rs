//! The page's markup. Maud escapes all that is put in it.

use std::collections::BTreeMap;
use std::sync::Arc;

use fuelcell::{Action, Outcome, Pending, PendingReason, Ruled};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::login::Login;
use super::text::{clipped, plain, value};
use super::{SCRIPT, STYLE};
use crate::{Record, Summary, timestamp};

/// How much a list shows of each run. The run's own page has room for more.
const IN_LIST: Room = Room { calls: 200, pending_bytes: 200_000, past_bytes: 300, back: "list" };
const ALONE: Room = Room { calls: 2000, pending_bytes: 16 << 20, past_bytes: 4000, back: "run" };

struct Room {
    calls: usize,
    /// The bytes for the arguments of all pending calls.
    pending_bytes: usize,
    /// The bytes for each value of an earlier call.
    past_bytes: usize,
    /// Where a ruling leads back to.
    back: &'static str,
}

fn frame(title: &str, login: Option<&Login>, content: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (title) " · fuelcell" }
                style { (PreEscaped(STYLE)) }
            }
            body {
                @if let Some(login) = login {
                    nav data-home=(login.home) {
                        a href={ (login.home) "/" } { "Waiting" }
                        a href={ (login.home) "/runs" } { "All runs" }
                        form method="post" action={ (login.home) "/sign-out" } {
                            input type="hidden" name="csrf" value=(login.csrf());
                            button { "Sign out " (login.token.name) }
                        }
                    }
                }
                main { h1 { (title) } (content) }
                script type="module" { (PreEscaped(SCRIPT)) }
            }
        }
    }
}

pub(super) fn sign_in(refusal: Option<&str>) -> Markup {
    let form = html! {
        form.panel method="post" action="/sign-in" {
            @if let Some(refusal) = refusal { p.warning role="alert" { (refusal) } }
            label { "Token" input type="password" name="token" required autofocus autocomplete="current-password"; }
            p.note { "Make one with " code { "fuelcell tokens create NAME --role approve" } "." }
            button.primary { "Sign in" }
        }
    };
    frame("Sign in", None, form)
}

/// The page of an error. A ruling that is only `delayed` may still take effect.
pub(super) fn failure(message: &str, delayed: bool) -> Markup {
    let content = html! { p.warning role="alert" { (plain(message)) } a href="/" { "Back to the waiting runs" } };
    let title = if delayed { "That has not gone through yet" } else { "That did not go through" };
    frame(title, None, content)
}

pub(super) fn waiting(
    login: &Login,
    cards: &[Arc<Card>],
    next: Option<&str>,
    version: &str,
) -> Markup {
    let content = html! {
        p #state .note role="status" {}
        div #live data-version=(version) {
            @for card in cards { (card.shown_to(login)) }
            @if cards.is_empty() { p #none { "No run waits for a person." } }
            @if let Some(next) = next { p #older data-mark=(next) { a href={ "?after=" (next) } { "Older waiting runs" } } }
        }
    };
    frame("Waiting for a ruling", Some(login), content)
}

/// A text that changes whenever what is shown of the run does.
pub(super) fn mark(run: &Summary) -> String {
    format!("{} {}", run.origin.records, run.status)
}

/// A run in the list of those that wait, less what differs from one login to the next.
pub(super) struct Card {
    pub id: String,
    pub mark: String,
    past: Markup,
    questions: Option<Markup>,
}

impl Card {
    pub fn of(record: &Record) -> Self {
        let run = &record.summary;
        let past = html! { (facts(run)) (script(record)) (past_calls(record, &IN_LIST)) };
        Self {
            id: run.run_id.clone(),
            mark: mark(run),
            past,
            questions: questions(record, &IN_LIST),
        }
    }

    pub fn unreadable(id: String, mark: String, reason: &str) -> Self {
        Self { id, mark, past: html! { p.warning { (plain(reason)) } }, questions: None }
    }

    fn shown_to(&self, login: &Login) -> Markup {
        html! {
            article.panel id={ "run-" (self.id) } data-mark=(self.mark) {
                h2 { a href={ "runs/" (self.id) } { "Run " (self.id[..8]) } }
                (self.past)
                (form(login, &self.id, self.questions.as_ref()))
            }
        }
    }
}

pub(super) fn history(login: &Login, runs: &[Summary], next: Option<&str>) -> Markup {
    let content = html! {
        @if runs.is_empty() { p { "No run has made a call yet." } }
        ol.timeline {
            @for run in runs {
                li { a href={ "runs/" (run.run_id) } { code { (plain(&run.headline)) } } (facts(run)) }
            }
        }
        @if let Some(next) = next { a href={ "?after=" (next) } { "Older runs" } }
    };
    frame("All runs", Some(login), content)
}

pub(super) fn run(login: &Login, record: &Record, version: &str) -> Markup {
    let (run, report) = (&record.summary, record.report());
    let content = html! {
        p #state .note role="status" {}
        div #live data-version=(version) {
            article.panel #run data-mark=(mark(run)) {
                (facts(run))
                (script(record))
                (past_calls(record, &ALONE))
                @match report.outcome() {
                    Outcome::Value(result) => { h3 { "Result" } (value(result, 100_000)) }
                    Outcome::Error(error) => { h3 { "Error" } pre { (clipped(&error.to_string(), &mut 100_000)) } }
                    Outcome::Paused(_) => (form(login, &run.run_id, questions(record, &ALONE).as_ref())),
                }
                h3 { "Timeline" }
                ol.timeline {
                    @for line in record.journal.timeline().take(5 * ALONE.calls) { li { pre { (plain(line.trim_start())) } } }
                }
            }
        }
    };
    frame(&format!("Run {}", &run.run_id[..8]), Some(login), content)
}

fn facts(run: &Summary) -> Markup {
    html! {
        p.note {
            strong class=(run.status) { (run.status) @if let Some(code) = run.code { " (" (code) ")" } }
            " · " (plain(&run.owner))
            @if let Some(session) = &run.session { " · session " (plain(session)) }
            " · " (time(run.started))
        }
    }
}

fn time(millis: u64) -> Markup {
    let stamp = timestamp(millis);
    html! { time datetime=(stamp) { (stamp.replace('T', " ").replace('Z', " UTC")) } }
}

fn script(record: &Record) -> Markup {
    let script = record.journal.script().replace("\r\n", "\n");
    html! { details open[script.len() < 2000] { summary { "Script" } pre.script { (plain(&script)) } } }
}

fn past_calls(record: &Record, room: &Room) -> Markup {
    let pending = record.report().pending;
    let is_past = |id: u32| pending.binary_search_by_key(&id, |call| call.id).is_err();
    let calls = Vec::from_iter(record.account.calls().iter().filter(|call| is_past(call.id)));
    let mut rulings = BTreeMap::<u32, Vec<&Ruled>>::new();
    record.account.rulings().iter().for_each(|it| rulings.entry(it.id).or_default().push(it));
    let skipped = calls.len().saturating_sub(room.calls);
    html! {
        @if !calls.is_empty() {
            details open[calls.len() <= 5] {
                summary { "Calls so far: " (calls.len()) @if skipped > 0 { ", of which the last " (room.calls) " are shown" } }
                @for call in &calls[skipped..] {
                    section.call {
                        p { "#" (call.id) " " code { (plain(&call.tool)) } " " strong class=(call.outcome) { (call.outcome) } }
                        pre { (clipped(call.args.text(), &mut { room.past_bytes })) }
                        @if let Some(result) = &call.result { pre { "→ " (clipped(result.text(), &mut { room.past_bytes })) } }
                        @for ruled in rulings.get(&call.id).into_iter().flatten() { (ruling(ruled)) }
                    }
                }
            }
        }
    }
}

fn ruling(ruled: &Ruled) -> Markup {
    let done = match ruled.action {
        Action::Approve if ruled.for_tool => "Approved, with all other calls to its tool,",
        Action::Approve => "Approved",
        Action::Deny => "Denied",
        Action::Answer => "Answered",
        Action::Fail => "Failed",
    };
    html! {
        p.note {
            (done) @if let Some(by) = &ruled.by { " by " (plain(by)) } " at " (time(ruled.time))
            @if let Some(message) = &ruled.message { ": " (plain(message)) }
        }
    }
}

fn form(login: &Login, id: &str, questions: Option<&Markup>) -> Markup {
    html! {
        @if let Some(questions) = questions {
            form method="post" action={ (login.home) "/runs/" (id) "/rulings" } {
                // Enter in a field presses the first button, which must not rule on anything.
                button hidden disabled {}
                input type="hidden" name="csrf" value=(login.csrf());
                (questions)
            }
        }
    }
}

/// The fields and buttons for the calls that wait for a person, if any do.
fn questions(record: &Record, room: &Room) -> Option<Markup> {
    let mut calls = record.report().pending;
    calls.retain(|call| call.reason != PendingReason::Deferred);
    let unshown = calls.split_off(calls.len().min(room.calls)).len();
    let share = room.pending_bytes.checked_div(calls.len())?;
    Some(html! {
        input type="hidden" name="back" value=(room.back);
        @for call in &calls { (question(call, calls.len() > 1, share)) }
        @if unshown > 0 { p.note { (unshown) " more calls wait, and are shown after these." } }
        label { "Reason (optional)" input name="reason" maxlength="1000" autocomplete="off"; }
        label.tick { input type="checkbox" name="for-tool"; "Also approve this run's later calls to the same tools" }
        p.buttons {
            @match &calls[..] {
                [call] => (buttons(call)),
                _ => {
                    button.primary name="action" value="approve" { "Approve the ticked calls" }
                    button name="action" value="deny" { "Deny the ticked calls" }
                }
            }
        }
    })
}

fn question(call: &Pending, has_others: bool, room: usize) -> Markup {
    let Pending { id, reason, .. } = call;
    let name = html! { span { "#" (id) " " code { (plain(&call.tool)) } } };
    html! {
        section.call.pending {
            @if has_others {
                label.tick {
                    input type="checkbox" name="call" value={ (id) ":" (reason) } checked[*reason == PendingReason::Ask];
                    (name)
                }
            } @else { p { (name) } }
            (value(&call.args, room))
            @if *reason == PendingReason::InDoubt {
                p.warning { "This call began and gave no result, so it may have taken effect. Look it up before you repeat it." }
                label { "Its result, as JSON, if it took effect" input name={ "result-" (id) } value="null"; }
            }
            @if has_others { p.buttons { (buttons(call)) } }
        }
    }
}

fn buttons(Pending { id, reason, .. }: &Pending) -> Markup {
    let button = |action: &str, label: &str| {
        let is_likely = action == if *reason == PendingReason::Ask { "approve" } else { "answer" };
        html! { button.primary[is_likely] name="action" value={ (action) " " (id) ":" (reason) } { (label) " #" (id) } }
    };
    html! {
        @if *reason == PendingReason::InDoubt { (button("answer", "Keep the effect of")) (button("approve", "Repeat")) }
        @else { (button("approve", "Approve")) }
        (button("deny", "Deny"))
    }
}
