//! Answers the guest's questions about the members of the global `tools`.

use std::cell::OnceCell;
use std::sync::Arc;

use fuelcell_guard::{Member, Spelling};
use serde::{Deserialize, Serialize};

use super::{Layers, Names};
use crate::journal::Start;

/// The tools of a run, by name. A journal keeps this, so that `tools` is the same in a replay.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Listing {
    names: Names,
    /// Whether any other name can be called too.
    is_open: bool,
}

impl Listing {
    pub fn of(tools: &Layers) -> Self {
        Self { names: tools.listed_names(), is_open: !tools.is_complete() }
    }
}

pub(crate) struct Directory {
    start: Arc<Start>,
    tools: Layers,
    /// All the tools, and the names that the policy permits. Most runs never ask.
    read: OnceCell<(Listing, Names)>,
}

impl Directory {
    /// `tools` count only if the journal has no listing.
    pub fn new(start: Arc<Start>, tools: Layers) -> Self {
        Self { start, tools, read: OnceCell::new() }
    }

    fn read(&self) -> &(Listing, Names) {
        self.read.get_or_init(|| {
            let all = self.start.tools.clone().unwrap_or_else(|| Listing::of(&self.tools));
            let permits = |name: &&Arc<str>| self.start.policy.permits(name);
            let permitted = match all.names.iter().all(|name| permits(&name)) {
                true => Arc::clone(&all.names),
                false => all.names.iter().filter(permits).cloned().collect(),
            };
            (all, permitted)
        })
    }

    pub fn len(&self) -> usize {
        self.read().0.names.len()
    }

    /// The tool and the namespace that `key` stands for. A blocked tool is found too, so that its
    /// call is denied as it is through `callTool`.
    pub fn find(&self, namespace: Option<&str>, key: &str) -> (Option<String>, Option<String>) {
        let (all, permitted) = self.read();
        let mut found = Spelling(permitted).find(namespace, key);
        if found == Member::default() && permitted.len() < all.names.len() {
            found = Spelling(&all.names).find(namespace, key);
        }
        let any_tool = || namespace.map_or(key.into(), |namespace| format!("{namespace}:{key}"));
        let any_namespace = (all.is_open && namespace.is_none()).then_some(key);
        (
            found.tool.map(Into::into).or_else(|| all.is_open.then(any_tool)),
            found.namespace.or(any_namespace).map(Into::into),
        )
    }

    pub fn keys(&self, namespace: Option<&str>) -> Vec<String> {
        Spelling(&self.read().1).keys(namespace)
    }
}
