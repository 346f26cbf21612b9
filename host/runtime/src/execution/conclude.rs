//! Gives the verdict and makes the report.

use std::sync::Arc;
use std::time::Duration;

use fuelcell_guard::Issue;

use super::calls::Calls;
use super::clock::Clock;
use super::phase::Phase;
use super::script::{Script, Step};
use super::session::Session;
use super::{Execution, Exit, explain};
use crate::journal::{Record, Start};
use crate::limits::millis;
use crate::report::warning;
use crate::sandbox::GuardInput;
use crate::wasm::Failure;
use crate::{CallOutcome, ErrorCode, Report, RunError, Stats};

impl<'a, 's> Execution<'a, 's> {
    pub(super) async fn conclude(mut self, exit: Exit) -> Report {
        use ErrorCode::{Cancelled, FuelLimit, InternalError, MemoryLimit, Timeout};

        self.clock.tick();
        let was_overdue = matches!(self.phase, Phase::Overdue(_));
        match exit {
            Exit::Ended => self.check_ending().await,
            Exit::Paused => self.calls.doubt_running(),
        }
        self.record_requests();
        // These endings depend on the machine or on the guest's release, so a replay could not
        // reproduce them.
        let is_cut_short = was_overdue
            || match &self.phase {
                Phase::Overdue(_) => true,
                Phase::Failed(Failure { error, .. }) => {
                    matches!(
                        error.code,
                        Timeout | Cancelled | FuelLimit | MemoryLimit | InternalError
                    )
                }
                Phase::Running | Phase::Returned(_) => false,
            };
        let (at, spent_ms) = (self.clock.reading(), millis(self.clock.spent()));
        let delivered = self.delivered;
        let (report, session) = self.report(exit).await;
        let line_numbers = is_cut_short.then(|| std::mem::take(&mut session.events.line_numbers));
        let last = match exit {
            Exit::Ended => Record::end(at, &report, line_numbers),
            Exit::Paused => Record::Pause { at, spent_ms },
        };
        session.close(delivered, last, report).await
    }

    /// Fails a run that has nothing left to wait for, if it has an unhandled rejection or no value.
    pub(super) async fn check_ending(&mut self) {
        if self.script.has_rejection() {
            self.advance(Step::Finish).await;
        }
        if matches!(self.phase, Phase::Running) {
            let message = "the script waits for a promise that nothing will settle";
            let help = "make sure that every `new Promise` calls resolve or reject";
            self.phase.fail(RunError::new(ErrorCode::Deadlock, message).help(help));
        }
    }

    /// Sends the pending calls, or the report so far, to the handles that wait for them.
    pub(super) fn answer_handles(&mut self) {
        let (start, calls) = (Arc::clone(self.session.start()), &self.calls);
        let report = || Report {
            pending: calls.pending(),
            console: self.script.console().to_vec(),
            calls: calls.records().to_vec(),
            ..partial_report(&start, calls, &mut self.script, &self.clock)
        };
        self.session.handles.answer(|| calls.pending(), report);
    }

    /// Frees the instance and the tools, and gives the session back with the report.
    pub(super) async fn report(self, exit: Exit) -> (Report, &'a mut Session<'s>) {
        let Self { session, phase, clock, calls, gate, in_flight, mut script, _permit, .. } = self;
        let start = Arc::clone(session.start());
        let mut report = partial_report(&start, &calls, &mut script, &clock);
        drop((gate, in_flight));
        let output = script.into_output();
        drop(_permit);
        (report.console, session.events) = (output.console, output.events);

        let is_overdue = matches!(phase, Phase::Overdue(_));
        match phase {
            _ if exit == Exit::Paused => report.pending = calls.pending(),
            Phase::Failed(failure) => report.error = Some(locate(failure, &calls, session).await),
            phase => {
                (report.success, report.value) = (true, phase.value().cloned());
                let undone = [
                    (
                        is_overdue,
                        "the deadline came before its leftover calls and timers were done",
                    ),
                    (output.dropped_interval, "an interval that was still running was dropped"),
                ];
                let undone = undone.into_iter().filter(|(happened, _)| *happened);
                report.warnings.extend(undone.map(|(_, what)| unfinished_work(what)));
            }
        }
        report.calls = calls.into_records();
        (report.with_writes(&start.state, output.writes), session)
    }
}

/// The id, warnings and cost of the run so far.
fn partial_report(start: &Start, calls: &Calls, script: &mut Script, clock: &Clock) -> Report {
    let accepted = calls.records().iter().filter(|call| call.outcome != CallOutcome::Denied);
    let (duration, tool_call_count) = (as_ms(clock.spent()), accepted.count() as u64);
    let mut warnings = [&start.warnings, calls.warnings()].concat();
    warnings.extend(explain::object_as_text(calls, &start.script));
    Report {
        warnings,
        stats: Stats { duration, tool_call_count, ..script.stats() },
        run_id: Arc::clone(&start.run_id),
        ..Report::default()
    }
}

/// The failure with its place in the script, and its help.
async fn locate(
    Failure { error, at, call }: Failure,
    calls: &Calls,
    session: &mut Session<'_>,
) -> RunError {
    let mut location = None;
    if let Some(at) = at {
        let (start, is_foreign) = (Arc::clone(session.start()), session.is_foreign);
        let locate = move |guard_input: &GuardInput, settings: &_| {
            guard_input.locate(settings, at, start.body.as_deref().filter(|_| is_foreign))
        };
        location = session.guard_input.offload(session.sandbox, locate).await;
    }
    let (tools, policy) = (session.tools(), &session.start().policy);
    let names = tools.names().into_iter().flatten().filter(|name| policy.permits(name));
    let error = explain::of_unknown_tool(explain::of_call(*error, call, calls), calls, names);
    let error = explain::in_script(error, location, &session.start().script);
    explain::of_missing_list(error, calls, tools)
}

fn unfinished_work(what: &str) -> Issue {
    Issue {
        help: Some("await all work that matters, and clear timers that do not".into()),
        ..warning("UNFINISHED_WORK", format!("the script returned, and {what}"))
    }
}

/// A duration in milliseconds, rounded down to the microsecond.
pub(super) fn as_ms(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}
