//! The globals and the prelude that a script finds around it.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{BuildError, Json};

#[derive(Clone, Default)]
pub(crate) struct Realm {
    globals: Arc<BTreeMap<String, Json>>,
    /// The globals as one object, if there are any.
    pub json: Option<Json>,
    pub prelude: Option<Arc<str>>,
    /// The names of the globals and of what the prelude declares.
    pub names: Arc<[String]>,
}

impl Realm {
    /// This realm with more globals, which win over its own, and a prelude that runs after its own.
    pub fn extend(
        &self,
        globals: BTreeMap<String, serde_json::Result<Json>>,
        prelude: Option<Arc<str>>,
    ) -> Result<Self, BuildError> {
        if globals.is_empty() && prelude.is_none() {
            return Ok(self.clone());
        }
        let mut all = BTreeMap::clone(&self.globals);
        for (name, value) in globals {
            match value {
                Ok(value) => all.insert(name, value),
                Err(error) => return Err(BuildError::Global { name, reason: error.to_string() }),
            };
        }
        let prelude = match (&self.prelude, prelude) {
            (Some(first), Some(second)) => Some(format!("{first}\n;{second}").into()),
            (first, second) => second.or_else(|| first.clone()),
        };
        let declared = prelude.as_deref().map(fuelcell_guard::declared_globals).transpose();
        let declared = declared.map_err(BuildError::Prelude)?.into_iter().flatten();
        Ok(Self {
            names: declared.chain(all.keys().cloned()).collect(),
            json: (!all.is_empty()).then(|| Json::new(&all).expect("each is JSON")),
            globals: Arc::new(all),
            prelude,
        })
    }
}
