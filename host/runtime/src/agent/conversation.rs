use std::sync::{Arc, Mutex, MutexGuard};

use crate::{Json, Report, State};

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

    /// Applies the writes of a run, or fails the run if they cannot be [merged](State::merged).
    pub(super) fn apply(&self, report: &mut Report, limit: u64) {
        // The run's own state may be over `limit`, if a front gave the run a higher one.
        let Some(own) = report.state.as_ref().map(State::bytes) else { return };
        let (mut state, empty) = (self.state(), State::new());
        let (now, before) =
            state.as_ref().map_or((&empty, &empty), |it| (it, &report.state_before));
        match now.merged(before, &report.writes, own.max(limit)) {
            Ok(merged) => *state = Some(merged),
            Err(error) => report.fail(*error),
        }
    }

    /// Stores a value that was cut, in place of older ones if need be, and gives its key. Such values
    /// get half of what scripts have left of `limit`, so that a `store` still finds room.
    pub(super) fn keep(&self, value: &Json, limit: u64) -> Option<String> {
        let mut state = self.state();
        let state = state.get_or_insert_default();
        let numbered = |(key, value): (&str, &Json)| {
            Some((cut_number(key)?, key.to_owned(), State::size_of(key, Some(value))))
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

/// The number in the key of a value that was cut. Any other key has none.
pub(super) fn cut_number(key: &str) -> Option<u64> {
    key.strip_prefix(CUT_PREFIX)?.parse().ok()
}
