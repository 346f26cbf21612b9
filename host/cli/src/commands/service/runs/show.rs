//! What `fuelcell runs` prints of runs.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use fuelcell::{Action, CallOutcome, Json, Outcome, Pending, Ruled, RunError};
use fuelcell_service::{Record, Summary, timestamp};
use serde::Serialize;

use crate::pause::describe;
use crate::terminal::{self, print};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Shown<'a> {
    run_id: &'a str,
    status: fuelcell_service::Status,
    owner: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    session: &'a Option<String>,
    started: u64,
    updated: u64,
    script: &'a str,
    calls: Vec<ShownCall<'a>>,
    pending: &'a [Pending],
    rulings: &'a [Ruled],
    #[serde(skip_serializing_if = "Option::is_none")]
    value: &'a Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: &'a Option<RunError>,
}

#[derive(Serialize)]
struct ShownCall<'a> {
    id: u32,
    tool: &'a str,
    args: &'a Json,
    outcome: CallOutcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: &'a Option<Json>,
}

pub fn table(runs: &[Summary]) -> Result<()> {
    let row = |run: &Summary| {
        let tools = BTreeSet::from_iter(
            run.pending.iter().map(|call| format!("{} ({})", call.tool, call.reason)),
        );
        let waits_for =
            if tools.is_empty() { "-".into() } else { Vec::from_iter(tools).join(", ") };
        let (id, status, calls) =
            (run.run_id.clone(), run.status.to_string(), run.call_count.to_string());
        [
            id,
            status,
            timestamp(run.started),
            run.owner.clone(),
            calls,
            waits_for,
            run.headline.clone(),
        ]
    };
    terminal::print_table(
        ["ID", "STATUS", "STARTED", "OWNER", "CALLS", "PENDING", "SCRIPT"],
        runs.iter().map(row),
    )
}

pub fn json(record: &Record) -> Result<()> {
    let (Summary { run_id, status, owner, session, started, updated, .. }, report) =
        (&record.summary, record.report());
    let calls = report.calls.iter().map(|it| ShownCall {
        id: it.id,
        tool: &it.tool,
        args: &it.args,
        outcome: it.outcome,
        result: &it.result,
    });
    terminal::print_json(&Shown {
        run_id,
        status: *status,
        owner,
        session,
        started: *started,
        updated: *updated,
        script: record.journal.script(),
        calls: calls.collect(),
        pending: &report.pending,
        rulings: record.account.rulings(),
        value: &report.value,
        error: &report.error,
    })
}

/// Prints a journal. A file gets the exact bytes, as the checksums are over those.
pub fn journal(record: &Record) -> Result<()> {
    let text = record.journal.to_string();
    Ok(if io::stdout().is_terminal() {
        print(text.trim_end())
    } else {
        io::stdout().write_all(text.as_bytes())
    }?)
}

pub fn text(record: &Record) -> Result<()> {
    let (run, report) = (&record.summary, record.report());
    print(&format!(
        "run {} of {}, started {}: {}\n",
        run.run_id,
        run.owner,
        timestamp(run.started),
        run.status
    ))?;
    // The margin keeps a line of the script from passing for one of ours.
    record
        .journal
        .script()
        .lines()
        .try_for_each(|line| print(&format!("  | {}", terminal::spelt_out(line))))?;
    print("")?;
    record.journal.timeline().try_for_each(|line| print(&terminal::spelt_out(&line)))?;
    print("")?;
    for Ruled { id, action, by, time, message, .. } in record.account.rulings() {
        let done = match action {
            Action::Approve => "approved",
            Action::Deny => "denied",
            Action::Answer => "answered",
            Action::Fail => "failed",
        };
        let by = by.as_ref().map(|by| format!(" by {by}")).unwrap_or_default();
        let reason = message.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        print(&terminal::spelt_out(&format!("#{id} {done}{by} at {}{reason}", timestamp(*time))))?;
    }
    match report.outcome() {
        Outcome::Value(value) => print(&format!("value: {}", value.visible()))?,
        Outcome::Error(error) => print(&terminal::spelt_out(&format!("error: {error}")))?,
        Outcome::Paused(calls) => calls.iter().try_for_each(|it| {
            print(&format!("#{} is pending ({}): {}", it.id, it.reason, describe(it)))
        })?,
    }
    Ok(())
}
