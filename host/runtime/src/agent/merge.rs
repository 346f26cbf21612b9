//! Merges what several scripts stored, for a framework in which they share no [`Conversation`].
//!
//! There, the scripts of one step each get a copy of the state, and have replied before their
//! writes meet. So a script that loses its writes is not failed, and a notice is added to its reply.
//!
//! [`Conversation`]: super::Conversation

use serde::{Deserialize, Serialize};

use super::Agent;
use super::conversation::cut_number;
use crate::{Limit, State, Writes};

/// The keys that one script changed, with their values before and after. A key that is only in
/// `before` was deleted.
#[derive(Debug, Deserialize)]
pub struct Change {
    before: State,
    after: State,
}

/// The part of a [`Change`] that is not kept.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Loss {
    /// The keys to leave as they are.
    keys: Vec<String>,
    /// The lines to add to the script's reply.
    notices: Vec<String>,
    /// Whether the script lost what it stored itself, and not only a value that was cut.
    is_error: bool,
}

impl Agent {
    /// Applies `changes` to `state` in order, and says what each of them loses.
    #[doc(hidden)]
    pub fn merge(&self, mut state: State, changes: &[Change]) -> Vec<Loss> {
        let limit = self.sandbox.limit(Limit::StateBytes);
        changes.iter().map(|change| change.merge_into(&mut state, limit)).collect()
    }
}

impl Change {
    fn merge_into(&self, state: &mut State, limit: u64) -> Loss {
        // The agent chose the keys of cut values, so a clash over one does not fail the script.
        let own = self.writes(|key| cut_number(key).is_none());
        let cut = self.writes(|key| cut_number(key).is_some());
        let mut loss = Loss::default();
        if let Ok(merged) = state.merged(&self.before, &self.writes(|_| true), limit) {
            *state = merged;
            return loss;
        }
        match state.merged(&self.before, &own, limit) {
            Ok(merged) => *state = merged,
            Err(error) => {
                loss.keys.extend(own.iter().map(|(key, _)| key.into()));
                loss.notices.push(format!("This script failed: {}.", error.message));
                loss.is_error = true;
            }
        }
        loss.keys.extend(cut.iter().map(|(key, _)| key.into()));
        loss.notices.extend(cut.stored.iter().map(|(key, _)| {
            format!(
                "The value that was cut is not kept: {key:?} is empty, or holds another script's."
            )
        }));
        loss
    }

    /// The writes to the keys that `is_wanted` picks.
    fn writes(&self, is_wanted: impl Fn(&str) -> bool) -> Writes {
        let stored = self.after.iter().filter(|(key, _)| is_wanted(key));
        let before = self.before.iter().map(|(key, _)| key);
        let deleted = before.filter(|key| is_wanted(key) && self.after.get(key).is_none());
        Writes {
            stored: stored.map(|(key, value)| (key, value.clone())).collect(),
            deleted: deleted.map(Into::into).collect(),
        }
    }
}
