//! Keeps one run of a session from overwriting in silence what another has stored.

use fuelcell::{ErrorCode, Json, Report, RunError, State, Writes};

/// Says why the `writes` of a run that started from `before` cannot go into the state of `now`, if
/// they cannot. The run may have worked a value out from one that another has since replaced.
pub fn write_conflict(writes: &Writes, before: &State, now: &State) -> Option<RunError> {
    let (key, _) = writes.iter().find(|(key, _)| now.get(key) != before.get(key))?;
    let key = Json::new(key).expect("it is text").shortened(200);
    let message = format!(
        "another run of the session changed {key} after this one started, \
         so nothing that this run stored is kept; its calls stand"
    );
    Some(RunError::new(ErrorCode::InvalidRequest, message))
}

/// Fails the report of a keeper's run, whose journal has its first state, on such a conflict.
pub(super) fn fail_on_conflict(report: &mut Report, now: &State) {
    let journal = report.journal.as_ref();
    if let Some(error) = journal.and_then(|it| write_conflict(&report.writes, it.state(), now)) {
        report.fail(error);
    }
}
