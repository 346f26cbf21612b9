//! Answers the guest's questions about the members of the global `tools`.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use fuelcell_guard::{Member, Spelling};

use crate::journal::Start;
use crate::tools::{Listing, Names, RunTools};

pub(super) struct Directory {
    start: Arc<Start>,
    tools: RunTools,
    /// All the tools, and the names that the policy permits. Most runs never ask.
    read: OnceCell<(Listing, Names)>,
    /// The members of what has been listed, as the guest goes on to look each of them up.
    listed: BTreeMap<Option<String>, BTreeMap<String, Found>>,
}

/// The tool and the namespace that a key stands for.
type Found = (Option<String>, Option<String>);

/// What it costs the host to look at one name and to list one, in units of fuel.
const FIND_WORK: u64 = 32;
const LIST_WORK: u64 = 4096;

impl Directory {
    /// `tools` count only if the journal has no listing.
    pub fn new(start: Arc<Start>, tools: RunTools) -> Self {
        Self { start, tools, read: OnceCell::new(), listed: BTreeMap::new() }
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

    /// What `key` stands for, and the work that finding it took. A blocked tool is found too, so that its call is denied as
    /// it is through `callTool`.
    pub fn find(&self, namespace: &Option<String>, key: &str) -> (Found, u64) {
        let (all, permitted) = self.read();
        let within = namespace.as_deref();
        let ((tool, inner), work) = match self.listed.get(namespace).and_then(|it| it.get(key)) {
            Some(found) => (found.clone(), FIND_WORK),
            None => {
                let mut member = Spelling(permitted).find(within, key);
                if member == Member::default() && permitted.len() < all.names.len() {
                    member = Spelling(&all.names).find(within, key);
                }
                (owned(member), all.names.len() as u64 * FIND_WORK)
            }
        };
        let any_tool = || within.map_or(key.into(), |namespace| format!("{namespace}:{key}"));
        let any_namespace = || (all.is_open && within.is_none()).then(|| key.into());
        ((tool.or_else(|| all.is_open.then(any_tool)), inner.or_else(any_namespace)), work)
    }

    /// The keys of a namespace, or of `tools`, and the work that it took.
    pub fn list(&mut self, namespace: Option<String>) -> (Vec<String>, u64) {
        let permitted = &self.read().1;
        let members = Spelling(permitted).members(namespace.as_deref());
        let spelt = if namespace.is_some() { members.len() } else { permitted.len() };
        let work = permitted.len() as u64 * FIND_WORK + spelt as u64 * LIST_WORK;
        let keys = members.keys().cloned().collect();
        if !members.is_empty() {
            let members = members.into_iter().map(|(key, member)| (key, owned(member))).collect();
            self.listed.insert(namespace, members);
        }
        (keys, work)
    }
}

fn owned(member: Member) -> Found {
    (member.tool.map(Into::into), member.namespace.map(Into::into))
}
