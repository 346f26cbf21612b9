use std::sync::{Arc, Mutex, MutexGuard};

use crate::limits::Limits;
use crate::{Json, Limit, Report, RunError, State};

/// The start of the key of a value that was cut from a reply. A number follows it.
const CUT_PREFIX: &str = "cut:";
const MAX_CUT_VALUES: usize = 16;

/// The [`State`] of one conversation with a model. Clones share it.
///
/// A default conversation has no state to conflict with, and so accepts the writes of any run, such
/// as one that paused in an earlier process.
#[derive(Clone, Debug, Default)]
pub struct Conversation(Arc<Mutex<Option<State>>>);

impl Conversation {
    /// Starts from `state`.
    pub fn new(state: State) -> Self {
        Self(Arc::new(Mutex::new(Some(state))))
    }

    pub(super) fn state(&self) -> MutexGuard<'_, Option<State>> {
        self.0.lock().expect("nothing panics under this lock")
    }

    /// Applies the writes of a run. The run fails instead if overlapping runs have changed one of
    /// its keys or have left no room, since a state over its limit would refuse every later run.
    pub(super) fn apply(&self, report: &mut Report, limits: &Limits) {
        // The run's own state may be over the sandbox's limit, if a front gave the run a higher
        // one.
        let Some(own) = report.state.as_ref().map(State::bytes) else { return };
        let mut state = self.state();
        let conflict = |now| report.writes.conflict(&report.state_before, now);
        if let Some(error) = state.as_ref().and_then(conflict) {
            return report.fail(error);
        }
        let mut merged = state.clone().unwrap_or_default();
        merged.apply(&report.writes);
        if merged.bytes() <= own.max(limits[Limit::StateBytes]) {
            *state = Some(merged);
        } else {
            report.fail(RunError::over(Limit::StateBytes, limits, Some(merged.bytes())));
        }
    }

    /// Stores a value that was cut, in place of older ones if need be, and gives its key. Such values
    /// get half of what scripts have left of `limit`, so that a `store` still finds room.
    pub(super) fn keep(&self, value: &Json, limit: u64) -> Option<String> {
        let mut state = self.state();
        let state = state.get_or_insert_default();
        let numbered = |(key, value): (&str, &Json)| {
            let number: u64 = key.strip_prefix(CUT_PREFIX)?.parse().ok()?;
            Some((number, key.to_owned(), State::size_of(key, Some(value))))
        };
        let mut older: Vec<_> = state.iter().filter_map(numbered).collect();
        older.sort_unstable_by(|a, b| b.cmp(a));
        let number = older.first().map_or(Some(1), |(latest, ..)| latest.checked_add(1))?;
        let key = format!("{CUT_PREFIX}{number}");

        let stored = state.bytes() - older.iter().map(|(.., bytes)| bytes).sum::<u64>();
        let room = limit.saturating_sub(stored) / 2;
        let mut used = Some(State::size_of(&key, Some(value))).filter(|&bytes| bytes <= room)?;
        for (count, (_, key, bytes)) in (2..).zip(older) {
            used += bytes;
            if used > room || count > MAX_CUT_VALUES {
                state.set(key, None);
            }
        }
        state.set(&*key, Some(value.clone()));
        Some(key)
    }
}
