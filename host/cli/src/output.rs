//! Shows a run as it goes, and its report.

use anyhow::Result;
use clap::Args;
use fuelcell::{
    CallOutcome, ConsoleLevel, ConsoleLine, ErrorCode, Event, Outcome, Report, Run, RunHandle,
};
use serde::Serialize;

use crate::input::Script;
use crate::{Status, diagnostics, terminal};

#[derive(Args, Clone, Copy)]
#[group(multiple = false)]
pub struct Format {
    /// Print the report alone, as JSON
    #[arg(long)]
    pub json: bool,
    /// Stream the run's events and then the report, as one JSON object a line
    #[arg(long)]
    events: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "report")]
struct LastEvent<'a> {
    #[serde(flatten)]
    report: &'a Report,
}

impl Format {
    pub fn is_text(self) -> bool {
        !self.json && !self.events
    }

    /// Starts `run`, and prints its events while `attend` sees it to its report. If they cannot be
    /// printed, the run is cancelled.
    pub async fn follow(
        self,
        mut run: Run,
        attend: impl AsyncFnOnce(&RunHandle) -> Report,
    ) -> Result<Report> {
        let mut events = run.events().numbered();
        let run = run.start();
        let print = async {
            while let Some(numbered) = events.next().await {
                match &numbered.event {
                    _ if self.events => terminal::print_json(&numbered),
                    Event::Console(line) if !self.json => show_line(line),
                    _ => Ok(()),
                }
                .inspect_err(|_| run.cancel())?;
            }
            anyhow::Ok(())
        };
        // All that the script has printed comes before any question.
        let (printed, report) =
            tokio::join!(biased; tokio::task::unconstrained(print), attend(&run));
        printed.map(|()| report)
    }

    pub fn show(self, report: &Report, script: &Script) -> Result<Status> {
        if self.json {
            terminal::print_json(report)?;
        } else if self.events {
            terminal::print_json(&LastEvent { report })?;
        } else {
            show_text(report, script)?;
        }
        Ok(match report.outcome() {
            Outcome::Value(_) => Status::Success,
            Outcome::Error(error) if error.code == ErrorCode::InvalidRequest => Status::Usage,
            Outcome::Error(_) => Status::Failed,
            Outcome::Paused(_) => Status::Paused,
        })
    }
}

/// Prints a console line. Warnings and errors go to standard error, as in Node.
fn show_line(line: &ConsoleLine) -> Result<()> {
    match line.level {
        ConsoleLevel::Warn | ConsoleLevel::Error => terminal::note(&line.text),
        _ => terminal::print(&line.text)?,
    }
    Ok(())
}

fn show_text(report: &Report, script: &Script) -> Result<()> {
    report.warnings.iter().for_each(|warning| diagnostics::show_issue(warning, script));
    if let Some(value) = &report.value {
        terminal::print(value.text())?;
    }
    if let Some(error) = &report.error {
        diagnostics::show_error(error, script);
        let reached_tool =
            |outcome| !matches!(outcome, CallOutcome::NotStarted | CallOutcome::Denied);
        for call in report.calls.iter().filter(|call| reached_tool(call.outcome)) {
            let (id, tool, outcome) = (call.id, call.tool.escape_debug(), call.outcome);
            terminal::note(format_args!(
                "note: call {id} to {tool} was made before this ({outcome})"
            ));
        }
    }
    Ok(())
}
