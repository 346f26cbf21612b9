use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::json_text::digest;
use crate::{ErrorCode, Json, Limit, LimitReached, RunError};

/// The values that scripts keep from one run to the next, with `store` and `load`.
///
/// It is cheap to clone, and serialises as one JSON object. Keys keep their order, and a new one
/// comes last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "Values", into = "Values")]
#[schemars(with = "BTreeMap<String, Json>", !from, !into)]
pub struct State {
    /// The map is absent while there are no values, as every run makes several empty states.
    values: Option<Arc<Values>>,
    bytes: u64,
}

type Values = IndexMap<Arc<str>, Json>;

/// What one run changed in its state.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Writes {
    pub(crate) stored: State,
    pub(crate) deleted: BTreeSet<Arc<str>>,
}

impl Writes {
    /// Each key that changed, with its new value, or none if it was deleted.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Option<&Json>)> {
        let stored = self.stored.iter().map(|(key, value)| (key, Some(value)));
        stored.chain(self.deleted.iter().map(|key| (&**key, None)))
    }

    /// Whether no key changed.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// Says why the writes of a run that started from `before` cannot go into the state of `now`,
    /// if they cannot: they would replace what another run has stored or deleted since.
    pub fn conflict(&self, before: &State, now: &State) -> Option<RunError> {
        let (key, _) = self.iter().find(|(key, _)| !is_same(before.get(key), now.get(key)))?;
        let key = Json::new(key).expect("it is text").shortened(200);
        let message = format!(
            "another run of the session changed {key} after this one started, \
             so nothing that this run stored is kept; its calls stand"
        );
        Some(RunError::new(ErrorCode::InvalidRequest, message))
    }
}

/// Compares two values and not their spelling, which a host's own JSON or its database may change.
fn is_same(one: Option<&Json>, other: Option<&Json>) -> bool {
    let digest = |value: Option<&Json>| digest(value?.text(), |_| ());
    one == other || digest(one).is_some_and(|one| Some(one) == digest(other))
}

impl State {
    /// A state with no keys.
    pub fn new() -> Self {
        Self::default()
    }

    /// What `load(key)` gives.
    pub fn get(&self, key: &str) -> Option<&Json> {
        self.values.as_ref()?.get(key)
    }

    /// Stores a value, or deletes the key if there is none.
    pub fn set(&mut self, key: impl Into<Arc<str>>, value: Option<Json>) {
        let key = key.into();
        self.bytes -= Self::size_of(&key, self.get(&key));
        self.bytes += Self::size_of(&key, value.as_ref());
        let values = Arc::make_mut(self.values.get_or_insert_default());
        match value {
            Some(value) => values.insert(key, value),
            None => values.shift_remove(&key),
        };
        self.values.take_if(|values| values.is_empty());
    }

    /// Applies the writes of a run. Where runs overlap, this keeps each one's keys, which taking
    /// the whole state of the last one would lose. Look for a [conflict](Writes::conflict) first.
    pub fn apply(&mut self, writes: &Writes) {
        if !writes.deleted.is_empty() {
            let kept = self.entries().filter(|(key, _)| !writes.deleted.contains(*key));
            *self = kept.map(|(key, value)| (Arc::clone(key), value.clone())).collect();
        }
        for (key, value) in writes.stored.entries() {
            self.set(Arc::clone(key), Some(value.clone()));
        }
    }

    /// This state with the writes of a run that started from `before`. It fails for a
    /// [conflict](Writes::conflict), and if overlapping runs have left no room under `max_bytes`,
    /// since a state over its limit would refuse every later run.
    #[doc(hidden)]
    pub fn merged(
        &self,
        before: &Self,
        writes: &Writes,
        max_bytes: u64,
    ) -> Result<Self, Box<RunError>> {
        if let Some(conflict) = writes.conflict(before, self) {
            return Err(conflict.into());
        }
        let mut merged = self.clone();
        merged.apply(writes);
        if merged.bytes <= max_bytes {
            return Ok(merged);
        }
        let message = "other runs of the session have left no room in its state, \
                       so nothing that this run stored is kept; its calls stand";
        let error = RunError::new(ErrorCode::ValueLimit, message)
            .help("store less, or delete a key with store(key, undefined)");
        let limit = LimitReached { name: Limit::StateBytes, cap: max_bytes, used: merged.bytes };
        Err(RunError { limit: Some(limit), ..error }.into())
    }

    /// The keys and values.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Json)> {
        self.entries().map(|(key, value)| (&**key, value))
    }

    fn entries(&self) -> impl Iterator<Item = (&Arc<str>, &Json)> {
        self.values.iter().flat_map(|values| values.iter())
    }

    /// Whether it has no keys.
    pub fn is_empty(&self) -> bool {
        self.bytes == 0
    }

    /// The size that counts against the limit on state.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The size of one entry. It counts for more than its text, so that the limit also bounds the
    /// host's memory.
    pub(crate) fn size_of(key: &str, value: Option<&Json>) -> u64 {
        const ENTRY_BYTES: usize = 32;
        value.map_or(0, |value| (ENTRY_BYTES + key.len() + value.text().len()) as u64)
    }
}

impl<K: Into<Arc<str>>> FromIterator<(K, Json)> for State {
    fn from_iter<I: IntoIterator<Item = (K, Json)>>(values: I) -> Self {
        Values::from_iter(values.into_iter().map(|(key, value)| (key.into(), value))).into()
    }
}

#[doc(hidden)]
impl From<Values> for State {
    fn from(values: Values) -> Self {
        let bytes = values.iter().map(|(key, value)| Self::size_of(key, Some(value))).sum();
        Self { values: (bytes > 0).then(|| Arc::new(values)), bytes }
    }
}

#[doc(hidden)]
impl From<State> for Values {
    fn from(state: State) -> Self {
        state.values.map(Arc::unwrap_or_clone).unwrap_or_default()
    }
}

/// A state with one run's writes over it. Nothing is copied, so a run pays only for the keys that
/// it uses.
pub(crate) struct Overlay {
    base: State,
    /// The stored values, each with a number that gives the order in which their keys were first
    /// stored.
    stored: BTreeMap<Arc<str>, (u64, Json)>,
    stores: u64,
    /// The deleted keys. Only those of `base` are kept, so that their number is bounded.
    deleted: BTreeSet<Arc<str>>,
    bytes: u64,
}

impl Overlay {
    pub fn new(base: State) -> Self {
        let (stored, deleted) = Default::default();
        Self { bytes: base.bytes, base, stored, stores: 0, deleted }
    }

    pub fn get(&self, key: &str) -> Option<&Json> {
        let stored = self.stored.get(key).map(|(_, value)| value);
        stored.or_else(|| self.base.get(key).filter(|_| !self.deleted.contains(key)))
    }

    pub fn set(&mut self, key: Arc<str>, value: Option<Json>) {
        self.bytes -= State::size_of(&key, self.get(&key));
        self.bytes += State::size_of(&key, value.as_ref());
        let place = self.stored.remove(&key).map_or(self.stores, |(place, _)| place);
        self.stores += 1;
        if let Some(value) = value {
            self.deleted.remove(&key);
            self.stored.insert(key, (place, value));
        } else if self.base.get(&key).is_some() {
            self.deleted.insert(key);
        }
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn take_writes(&mut self) -> Writes {
        let mut stored = Vec::from_iter(std::mem::take(&mut self.stored));
        stored.sort_unstable_by_key(|(_, (place, _))| *place);
        let stored = stored.into_iter().map(|(key, (_, value))| (key, value)).collect();
        Writes { stored, deleted: std::mem::take(&mut self.deleted) }
    }
}
