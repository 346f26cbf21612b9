//! Gives the verdict and makes the report.

use std::time::Duration;

use fuelcell_guard::{Issue, Severity};
use tokio::time::Instant;

use super::steps::Step;
use super::{Execution, Halt, explain};
use crate::journal::{Record, Recorder};
use crate::limits::millis;
use crate::sandbox::Screening;
use crate::wasm::Stop;
use crate::{CallOutcome, ErrorCode, Report, RunError, Stats};

impl Execution<'_> {
    pub(super) async fn conclude(mut self, halt: Halt) -> Report {
        use ErrorCode::{Cancelled, FuelLimit, InternalError, MemoryLimit, Timeout};

        if halt == Halt::Ended {
            self.judge().await;
        }
        self.record_requests();
        let Some(recorder) = self.recorder.take() else { return self.report(halt).await };

        // These depend on the machine, or on the guest's release, as well as on the script.
        let is_cut_short = self.has_leftovers
            || matches!(
                self.failure.as_ref().map(|stop| stop.error.code),
                Some(Timeout | Cancelled | FuelLimit | MemoryLimit | InternalError)
            );
        let (at, spent_ms) = (self.clock.reading(), millis(self.clock.spent()));
        let report = self.report(halt).await;
        let last = match halt {
            Halt::Ended => Record::end(at, &report, is_cut_short),
            Halt::Paused => Record::Pause { at, spent_ms },
        };
        recorder.close(last, report).await
    }

    /// With nothing left to wait for, an unhandled rejection fails the run, and so does no value.
    pub(super) async fn judge(&mut self) {
        if self.has_rejection {
            self.step(Step::Finish).await;
        }
        if self.value.is_none() && self.failure.is_none() {
            let error = RunError::new(
                ErrorCode::Deadlock,
                "the script waits for a promise that nothing will settle",
            );
            self.fail(error.help("make sure that every `new Promise` calls resolve or reject"));
        }
    }

    pub(super) async fn report(mut self, halt: Halt) -> Report {
        let fuel_used = self.guest.fuel_used();
        let ledger = self.guest.ledger();
        let accepted = self.calls.records.iter().filter(|call| call.outcome != CallOutcome::Denied);
        let stats = Stats {
            duration: as_ms(self.clock.spent()),
            tool_call_count: accepted.count() as u64,
            iteration_count: ledger.iterations,
            fuel_used,
            peak_memory_bytes: ledger.memory_bytes,
        };
        let console = std::mem::take(&mut ledger.console);
        drop((self.flight, self.guest));

        let mut error = None;
        if let Some(Stop { error: failure, at }) = self.failure {
            let mut location = None;
            if let Some(at) = at {
                let (start, is_replayed) = (self.start.clone(), self.is_replayed);
                let locate = move |screening: &Screening, settings: &_| {
                    screening.locate(settings, at, start.body.as_deref().filter(|_| is_replayed))
                };
                location = self.screening.offload(self.sandbox, locate).await;
            }
            let failure = explain::of_call(*failure, &self.calls);
            error = Some(explain::in_script(failure, location, &self.start.script));
        }
        let value = self.value.filter(|_| error.is_none() && halt == Halt::Ended);
        let mut warnings = self.start.warnings.clone();
        warnings.append(&mut self.context.warnings.lock().expect("nothing panics under it"));
        let undone = [
            (
                self.has_leftovers,
                "the deadline came before its leftover calls and timers were done",
            ),
            (self.dropped_interval, "an interval that was still running was dropped"),
        ];
        let undone = undone.into_iter().filter(|(happened, _)| *happened && value.is_some());
        warnings.extend(undone.map(|(_, what)| unfinished_work(what)));
        let pending = if halt == Halt::Paused { self.calls.pending() } else { Vec::new() };
        let (success, calls) = (value.is_some(), self.calls.records);
        Report { success, value, error, pending, console, calls, warnings, stats, journal: None }
    }
}

/// The report of a run that was refused, or never got its instance.
pub(super) async fn unstarted(
    error: RunError,
    began: Instant,
    recorder: Option<Recorder>,
) -> Report {
    let mut report = Report::from(error);
    report.stats.duration = as_ms(began.elapsed());
    match recorder {
        Some(recorder) => recorder.close(Record::end(0, &report, true), report).await,
        None => report,
    }
}

fn unfinished_work(what: &str) -> Issue {
    Issue {
        code: "UNFINISHED_WORK".into(),
        severity: Severity::Warning,
        message: format!("the script returned, and {what}"),
        help: Some("await all work that matters, and clear timers that do not".into()),
        position: None,
    }
}

/// Rounded to the microsecond.
fn as_ms(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}
