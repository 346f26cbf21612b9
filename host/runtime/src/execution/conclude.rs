//! Gives the verdict and makes the report.

use std::sync::Arc;
use std::time::Duration;

use fuelcell_guard::{Issue, Severity};
use tokio::time::Instant;

use super::replay::diverged;
use super::steps::Step;
use super::{Execution, Halt, explain};
use crate::journal::{End, Record, Recorder, Verdict};
use crate::limits::millis;
use crate::wasm::Stop;
use crate::{CallOutcome, ErrorCode, Journal, Report, RunError, Stats};

impl Execution<'_> {
    pub(super) async fn conclude(
        mut self,
        halt: Halt,
        keeps_journal: bool,
        is_resumed: bool,
    ) -> Report {
        if halt == Halt::Ended {
            self.judge().await;
        }
        self.record_requests();
        let cut_short = self.has_leftovers;
        let (at, spent_ms, recorder) =
            (self.at(), millis(self.clock.spent()), self.recorder.take());
        let report = self.report(halt == Halt::Paused, is_resumed).await;
        let last = recorder.and_then(|recorder| match halt {
            Halt::Ended => Some((recorder, end(&report, at, cut_short))),
            Halt::Paused => Some((recorder, Record::Pause { at, spent_ms })),
            Halt::Abandoned => None,
        });
        close(report, last, keeps_journal).await
    }

    /// The report of a journal that is only replayed, which must agree with its recorded verdict.
    pub(super) async fn conclude_replay(mut self, journal: Journal) -> Report {
        let report = match journal.end() {
            Some(end) if end.cut_short => {
                self.calls.records.truncate(self.calls_recorded);
                recorded(end, self.report(false, true).await)
            }
            Some(end) => {
                self.judge().await;
                let has_same_calls = self.calls.records.len() == self.calls_recorded;
                let report = self.report(false, true).await;
                let agrees = match &end.verdict {
                    Verdict::Value(value) => report.value.as_ref() == Some(value),
                    Verdict::Error(error) => {
                        report.error.as_ref().is_some_and(|it| it.code == error.code)
                    }
                };
                if !(agrees && has_same_calls) {
                    return (*diverged("it ends in another way")).into();
                }
                recorded(end, report)
            }
            None if self.failure.is_none() && !self.calls.pending().is_empty() => {
                self.report(true, true).await
            }
            None => {
                self.fail(
                    RunError::invalid_request("the journal stops before its run did")
                        .help("resume it"),
                );
                self.report(false, true).await
            }
        };
        Report { journal: Some(journal), ..report }
    }

    /// With nothing left to wait for, an unhandled rejection fails the run, and so does no value.
    async fn judge(&mut self) {
        self.step(Step::Finish).await;
        if self.value.is_none() && self.failure.is_none() {
            let error = RunError::new(
                ErrorCode::Deadlock,
                "the script waits for a promise that nothing will settle",
            );
            self.fail(error.help("make sure that every `new Promise` calls resolve or reject"));
        }
    }

    async fn report(mut self, is_paused: bool, is_resumed: bool) -> Report {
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
            let start = Arc::clone(&self.start);
            let location = match at {
                None => None,
                Some(at) => {
                    let locate = move |screening: &crate::sandbox::Screening, settings: &_| {
                        screening.locate(settings, at, start.body.as_deref().filter(|_| is_resumed))
                    };
                    self.screening.offload(self.sandbox, locate).await
                }
            };
            error = Some(explain::in_script(*failure, location, &self.start.script));
        }
        let value = self.value.filter(|_| error.is_none() && !is_paused);
        let mut warnings = self.start.warnings.clone();
        warnings.extend((self.has_leftovers && value.is_some()).then(leftovers_warning));
        let pending = if is_paused { self.calls.pending() } else { Vec::new() };
        let (success, calls) = (value.is_some(), self.calls.records);
        Report { success, value, error, pending, console, calls, warnings, stats, journal: None }
    }
}

/// The report of a run that was refused, or never got its instance.
pub(super) async fn unstarted(
    error: RunError,
    began: Instant,
    recorder: Option<Recorder>,
    keeps_journal: bool,
) -> Report {
    let mut report = Report::from(error);
    report.stats.duration = as_ms(began.elapsed());
    let last = recorder.map(|recorder| (recorder, end(&report, 0, true)));
    close(report, last, keeps_journal).await
}

/// Puts a journal's verdict in the report of its replay.
pub(super) fn recorded(end: &End, mut report: Report) -> Report {
    (report.value, report.error) = match &end.verdict {
        Verdict::Value(value) => (Some(value.clone()), None),
        Verdict::Error(error) => (None, Some((**error).clone())),
    };
    report.console.truncate(end.console_lines);
    Report {
        success: report.value.is_some(),
        warnings: end.warnings.clone(),
        stats: end.stats,
        ..report
    }
}

fn end(report: &Report, at: u64, cut_short: bool) -> Record {
    use ErrorCode::{Cancelled, FuelLimit, InternalError, MemoryLimit, Timeout};

    let verdict = match (&report.value, &report.error) {
        (Some(value), _) => Verdict::Value(value.clone()),
        (None, error) => Verdict::Error(error.clone().expect("an ended run has a verdict").into()),
    };
    // These depend on the machine, or on the guest's release, as well as on the script.
    let is_hosts = |error: &RunError| {
        matches!(error.code, Timeout | Cancelled | FuelLimit | MemoryLimit | InternalError)
    };
    Record::End(Arc::new(End {
        at,
        verdict,
        cut_short: cut_short || report.error.as_ref().is_some_and(is_hosts),
        console_lines: report.console.len(),
        warnings: report.warnings.clone(),
        stats: report.stats,
    }))
}

/// Writes the last record. A paused run is of no use without its journal, so it always gets it.
async fn close(
    mut report: Report,
    last: Option<(Recorder, Record)>,
    keeps_journal: bool,
) -> Report {
    let Some((mut recorder, record)) = last else { return report };
    recorder.push(record);
    if let Err(error) = recorder.flush().await {
        return Report {
            success: false,
            value: None,
            error: Some(*error),
            pending: Vec::new(),
            ..report
        };
    }
    report.journal = (keeps_journal || report.is_paused()).then(|| recorder.into_journal());
    report
}

fn leftovers_warning() -> Issue {
    Issue {
        code: "UNFINISHED_WORK".into(),
        severity: Severity::Warning,
        message: "the script returned, and the deadline came before its leftover calls and timers were done".into(),
        help: Some("await every call that matters, and clear timers that do not".into()),
        position: None,
    }
}

/// Rounded to the microsecond.
fn as_ms(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}
