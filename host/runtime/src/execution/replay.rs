//! Takes a fresh guest through a journal. Nothing here calls a tool, waits or records.

use std::sync::Arc;

use tokio::time::Instant;

use super::announce::announce;
use super::calls::Calls;
use super::script::Step;
use super::session::Session;
use super::{Execution, Exit};
use crate::journal::{End, Record, Verdict};
use crate::{Report, RunError};

/// Gives the report of the session's journal. An error is the replay's own, and not the run's.
pub(super) async fn reproduce(session: &mut Session<'_>) -> Result<Report, Box<RunError>> {
    match session.recorder.journal().records().last().cloned() {
        Some(Record::End(end)) if end.cut_short => read_back(session, &end),
        Some(Record::End(end)) => run_to_end(session, end).await,
        last => run_so_far(session, matches!(last, Some(Record::Pause { .. }))).await,
    }
}

async fn run_so_far(session: &mut Session<'_>, is_paused: bool) -> Result<Report, Box<RunError>> {
    let mut run = Execution::restore(session).await?;
    run.calls.doubt_running();
    if run.phase.is_live() && (is_paused || run.calls.has_held()) {
        return Ok(run.report(Exit::Paused).await.0);
    }
    run.phase
        .fail(RunError::invalid_request("the journal stops before its run did").help("resume it"));
    Ok(run.report(Exit::Ended).await.0)
}

async fn run_to_end(session: &mut Session<'_>, end: Arc<End>) -> Result<Report, Box<RunError>> {
    let mut run = Execution::restore(session).await?;
    run.check_ending().await;
    run.check_uninterrupted()?;
    let has_same_calls = run.calls.next_unrecorded().is_none();
    let (report, session) = run.report(Exit::Ended).await;
    // A later release may word an error in another way.
    let has_same_verdict = match &end.verdict {
        Verdict::Value(value) => report.value.as_ref() == Some(value),
        Verdict::Error(error) => report.error.as_ref().is_some_and(|it| it.code == error.code),
    };
    if !(has_same_calls && has_same_verdict) {
        return Err(diverged(session.recorder.journal().records().len() - 1));
    }
    announce(&Record::End(Arc::clone(&end)), &[], &mut session.events);
    Ok(end.complete(report, session.start()))
}

/// Builds the report of a run that was cut short from its records alone, since a fresh guest would
/// not stop at the same point.
fn read_back(session: &mut Session, end: &End) -> Result<Report, Box<RunError>> {
    let (mut calls, events) = (Calls::default(), &mut session.events);
    let mut lines = end.console.iter().enumerate().peekable();
    for (index, record) in session.recorder.journal().records().iter().enumerate() {
        if let Record::Call { tool, args, .. } = record {
            calls.request(tool.clone(), args.clone());
        } else if !calls.apply(record) {
            return Err(diverged(index));
        }
        // Each console line is emitted under the number that it first had. Format 1 has no numbers,
        // so its lines come last.
        let is_last = matches!(record, Record::End(_));
        while let Some((_, line)) = lines.next_if(|(at, _)| {
            is_last || end.line_numbers.get(*at).is_some_and(|&it| it <= events.next_number())
        }) {
            events.emit_line(line);
        }
        announce(record, calls.records(), events);
    }
    let (calls, console) = (calls.into_records(), end.console.clone());
    Ok(end.complete(Report { calls, console, ..Report::default() }, session.start()))
}

impl<'a, 's> Execution<'a, 's> {
    /// Brings a fresh guest through the journal, up to any verdict.
    pub(super) async fn restore(session: &'a mut Session<'s>) -> Result<Self, Box<RunError>> {
        if session.start().body.is_none() {
            let message = "the journal's script was refused, and never ran";
            return Err(RunError::invalid_request(message).into());
        }
        let mut run = Self::new(session, Instant::now()).await?;
        while let Some(record) =
            run.session.recorder.journal().records().get(run.delivered).cloned()
            && !matches!(record, Record::End(_))
        {
            if !run.take_record(&record) {
                return Err(diverged(run.delivered));
            }
            run.delivered += 1;
            announce(&record, run.calls.records(), run.script.events());
            if let Some(step) = Step::of(&record) {
                run.advance(step).await;
                run.check_uninterrupted()?;
            }
        }
        let (reading, spent) = run.session.recorder.journal().last_times();
        run.clock.resume(reading, spent);
        Ok(run)
    }

    /// Applies an old record. Returns false if the script has not done what `record` says.
    fn take_record(&mut self, record: &Record) -> bool {
        match record {
            Record::Call { id, tool, args, .. } => self
                .calls
                .next_unrecorded()
                .is_some_and(|call| (call.id, &call.tool, &call.args) == (*id, tool, args)),
            Record::Timer { .. } if self.script.next_timer().is_none() => false,
            record => self.apply(record),
        }
    }

    /// Fails if the replay was itself stopped, as it then says nothing about the run.
    fn check_uninterrupted(&mut self) -> Result<(), Box<RunError>> {
        if !self.script.is_interrupted() && !self.session.cancel.is_cancelled() {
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
