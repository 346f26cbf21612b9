use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Json;

/// The values that scripts keep from one run to the next, with `store` and `load`.
///
/// It is cheap to clone, and serialises as one JSON object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "BTreeMap<Arc<str>, Json>", into = "BTreeMap<Arc<str>, Json>")]
pub struct State {
    values: Arc<BTreeMap<Arc<str>, Json>>,
    bytes: u64,
}

/// What one run stored, by key, with `None` for a key that it deleted.
pub type Writes = BTreeMap<Arc<str>, Option<Json>>;

impl State {
    /// A state with no keys.
    pub fn new() -> Self {
        Self::default()
    }

    /// What `load(key)` gives.
    pub fn get(&self, key: &str) -> Option<&Json> {
        self.values.get(key)
    }

    /// Stores a value, or deletes the key if there is none.
    pub fn set(&mut self, key: impl Into<Arc<str>>, value: Option<Json>) {
        let key = key.into();
        self.bytes -= Self::size_of(&key, self.get(&key));
        self.bytes += Self::size_of(&key, value.as_ref());
        let values = Arc::make_mut(&mut self.values);
        match value {
            Some(value) => values.insert(key, value),
            None => values.remove(&key),
        };
    }

    /// Takes in the writes of a run. Where runs overlap, this keeps each one's keys, which taking
    /// the whole state of the last one would lose.
    pub fn apply(&mut self, writes: &Writes) {
        writes.iter().for_each(|(key, value)| self.set(Arc::clone(key), value.clone()));
    }

    /// The keys and values, in order of key.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Json)> {
        self.values.iter().map(|(key, value)| (&**key, value))
    }

    /// Whether it has no keys.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The size that counts against the limit on state.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Each key counts for more than its text, so that the limit also bounds the host's memory.
    pub(crate) fn size_of(key: &str, value: Option<&Json>) -> u64 {
        const ENTRY_BYTES: usize = 32;
        value.map_or(0, |value| (ENTRY_BYTES + key.len() + value.text().len()) as u64)
    }
}

impl From<BTreeMap<Arc<str>, Json>> for State {
    fn from(values: BTreeMap<Arc<str>, Json>) -> Self {
        let bytes = values.iter().map(|(key, value)| Self::size_of(key, Some(value))).sum();
        Self { values: Arc::new(values), bytes }
    }
}

impl From<State> for BTreeMap<Arc<str>, Json> {
    fn from(state: State) -> Self {
        Arc::unwrap_or_clone(state.values)
    }
}

/// A state with one run's writes over it. Nothing is copied, so a key costs only those who use it.
pub(crate) struct Draft {
    base: State,
    writes: Writes,
    bytes: u64,
}

impl Draft {
    pub fn new(base: State) -> Self {
        Self { bytes: base.bytes, base, writes: Writes::new() }
    }

    pub fn get(&self, key: &str) -> Option<&Json> {
        self.writes.get(key).map_or_else(|| self.base.get(key), Option::as_ref)
    }

    pub fn set(&mut self, key: Arc<str>, value: Option<Json>) {
        self.bytes -= State::size_of(&key, self.get(&key));
        self.bytes += State::size_of(&key, value.as_ref());
        // Deleting a key that the run did not start with leaves no trace, as no limit would count it.
        if value.is_none() && self.base.get(&key).is_none() {
            self.writes.remove(&key);
        } else {
            self.writes.insert(key, value);
        }
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn take_writes(&mut self) -> Writes {
        std::mem::take(&mut self.writes)
    }
}
