//! The servers that a configuration lists now, as its file changes.

use std::collections::BTreeSet;
use std::mem::take;
use std::sync::{Arc, Weak};
use std::time::Duration;

use super::Failure;
use super::upstream::Upstream;
use crate::Config;

/// How often a retired server is checked for runs that still have its tools.
const RETIRED_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Default)]
pub(super) struct Roster {
    pub upstreams: Vec<Arc<Upstream>>,
    /// The entries that cannot be started at all.
    refused: Vec<Failure>,
    /// Servers whose entries have changed or gone.
    retired: Vec<Weak<Upstream>>,
    /// What retired servers and changes of the file add to the version.
    past_versions: u64,
    config: Config,
    warnings: BTreeSet<String>,
}

impl Roster {
    pub fn start(config: Config) -> Self {
        let mut roster = Self { config, ..Self::default() };
        roster.follow_config();
        roster
    }

    /// Grows whenever a server's list changes, or the set of servers does.
    pub fn version(&self) -> u64 {
        self.past_versions + self.upstreams.iter().map(|it| it.version()).sum::<u64>()
    }

    /// The servers that offer no tools for now.
    pub fn failures(&self) -> impl Iterator<Item = Failure> {
        let down = self.upstreams.iter().filter_map(|upstream| upstream.failure());
        self.refused.iter().cloned().chain(down)
    }

    /// Reads the file again if it has changed, and says whether it had.
    pub fn reload(&mut self) -> bool {
        let has_changed = self.config.reload();
        if has_changed {
            self.follow_config();
        }
        has_changed
    }

    fn follow_config(&mut self) {
        let (mut running, refused) = (take(&mut self.upstreams), take(&mut self.refused));
        let count = running.len();
        for (name, definition) in &self.config.servers {
            match definition {
                Ok(definition) => {
                    let same = running.iter().position(|it| it.is_defined_as(name, definition));
                    let start = || Upstream::start(name.clone(), definition.clone());
                    self.upstreams.push(same.map_or_else(start, |at| running.swap_remove(at)));
                }
                Err(reason) => {
                    self.refused.push(Failure { server: name.clone(), reason: reason.clone() });
                }
            }
        }
        // Claude Code rewrites its file all the time, so only what is new counts, or is logged.
        let is_same =
            running.is_empty() && self.upstreams.len() == count && self.refused == refused;
        self.past_versions += u64::from(!is_same);
        let failures = self.refused.iter().filter(|failure| !refused.contains(failure));
        failures.for_each(|failure| tracing::warn!("{failure}"));
        self.config.warnings.difference(&self.warnings).for_each(|it| tracing::warn!("{it}"));
        self.warnings.clone_from(&self.config.warnings);
        running.into_iter().for_each(|upstream| self.retire(upstream));
    }

    /// Stops a server once the runs that began with its tools have ended.
    fn retire(&mut self, upstream: Arc<Upstream>) {
        self.past_versions += upstream.version();
        self.retired.retain(|it| it.strong_count() > 0);
        self.retired.push(Arc::downgrade(&upstream));
        tokio::spawn(async move {
            // A server that has never listed a tool cannot be in use by a run.
            while upstream.version() > 0 && Arc::strong_count(&upstream) > 1 {
                tokio::time::sleep(RETIRED_INTERVAL).await;
            }
            upstream.close().await;
        });
    }

    /// Gives every server that may be running, and follows the file no further.
    pub fn end(&mut self) -> Vec<Arc<Upstream>> {
        self.config = Config::default();
        self.retired.iter().filter_map(Weak::upgrade).chain(self.upstreams.clone()).collect()
    }
}
