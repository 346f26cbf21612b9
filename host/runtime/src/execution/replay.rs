//! Takes a fresh guest through a journal. Nothing here calls a tool, waits or records.

use super::calls::Calls;
use super::steps::Step;
use super::{Execution, Halt};
use crate::journal::{End, Record, Verdict};
use crate::run::Options;
use crate::{Event, Journal, Report, RunError, Sandbox};

pub(super) async fn replay(sandbox: &Sandbox, journal: Journal, mut options: Options) -> Report {
    let report = reproduce(sandbox, &journal, &mut options).await;
    with_journal(report, journal)
}

/// The caller gets its journal back whatever happens, as it may hold no other copy.
pub(super) fn with_journal(report: Result<Report, Box<RunError>>, journal: Journal) -> Report {
    Report { journal: Some(journal), ..report.unwrap_or_else(|error| (*error).into()) }
}

/// The error is the replay's own. A run that failed has a report.
pub(super) async fn reproduce(
    sandbox: &Sandbox,
    journal: &Journal,
    options: &mut Options,
) -> Result<Report, Box<RunError>> {
    match journal.end() {
        Some(end) if end.cut_short => read_back(journal, end, options),
        _ => run_again(sandbox, journal, options).await,
    }
}

async fn run_again(
    sandbox: &Sandbox,
    journal: &Journal,
    options: &mut Options,
) -> Result<Report, Box<RunError>> {
    let mut run = Execution::restore(sandbox, journal, options).await?;
    let Some(end) = journal.end() else {
        if run.is_live() && !run.calls.pending().is_empty() {
            return Ok(run.report(Halt::Paused).await);
        }
        run.fail(
            RunError::invalid_request("the journal stops before its run did").help("resume it"),
        );
        return Ok(run.report(Halt::Ended).await);
    };
    run.judge().await;
    run.check_uninterrupted()?;
    let has_same_calls = run.calls.records.len() == run.calls_recorded;
    let report = run.report(Halt::Ended).await;
    // A later release may word an error in another way.
    let has_same_verdict = match &end.verdict {
        Verdict::Value(value) => report.value.as_ref() == Some(value),
        Verdict::Error(error) => report.error.as_ref().is_some_and(|it| it.code == error.code),
    };
    if !(has_same_calls && has_same_verdict) {
        return Err(diverged(journal.records().len() - 1));
    }
    Ok(end.complete(report))
}

/// No guest would stop again where the host stopped this one, so the records give the report.
fn read_back(journal: &Journal, end: &End, options: &Options) -> Result<Report, Box<RunError>> {
    let mut calls = Calls::default();
    let mut events = Vec::new();
    for (index, record) in journal.records().iter().enumerate() {
        if let Record::Call { tool, args, .. } = record {
            calls.request(tool.clone(), args.clone());
        } else if !calls.apply(record) {
            return Err(diverged(index));
        }
        events.extend(calls.event(record));
    }
    events.extend(end.console.iter().cloned().map(Event::Console));
    if let Some(listener) = &options.events {
        // Nobody has to listen.
        let _ = events.into_iter().try_for_each(|event| listener.send(event));
    }
    let report = Report { calls: calls.records, console: end.console.clone(), ..Report::default() };
    Ok(end.complete(report))
}

impl Execution<'_> {
    pub(super) async fn catch_up(&mut self, journal: &Journal) -> Result<(), Box<RunError>> {
        self.is_replayed = true;
        self.steps.push_back(Step::Start);
        for (index, record) in journal.records().iter().enumerate() {
            if !self.take_record(record) {
                return Err(diverged(index));
            }
            self.announce(record);
            if let Some(step) = self.steps.pop_front() {
                self.step(step).await;
                self.check_uninterrupted()?;
            }
        }
        let (reading, spent) = journal.last_times();
        self.clock.resume(reading, spent);
        Ok(())
    }

    /// Returns false if the script has not done what `record` says.
    fn take_record(&mut self, record: &Record) -> bool {
        match record {
            Record::Call { id, tool, args, .. } => {
                let asked = self.calls.records.get(self.calls_recorded);
                self.calls_recorded += 1;
                asked.is_some_and(|call| (call.id, &call.tool, &call.args) == (*id, tool, args))
            }
            Record::Timer { .. } if self.next_timer.is_none() => false,
            record => self.apply(record),
        }
    }

    /// A replay that was itself stopped says nothing about the run.
    fn check_uninterrupted(&mut self) -> Result<(), Box<RunError>> {
        if !self.is_interrupted && !self.cancel.is_cancelled() {
            return Ok(());
        }
        let help = "that happened while the journal was replayed, and the journal is as it was";
        Err(self.interruption().help(help).into())
    }
}

fn diverged(index: usize) -> Box<RunError> {
    let message = format!("the script does not do what record {} of its journal says", index + 1);
    RunError::invalid_request(message).help("use the release that wrote the journal").into()
}
