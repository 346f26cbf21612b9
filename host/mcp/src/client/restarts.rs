//! Tells when a call reaches another process or session than the calls before it.

use std::collections::HashMap;

use fuelcell::Call;

/// At least this many of the latest runs are remembered.
const MAX_RUNS: usize = 4096;

/// The number of the connection that each run last used.
#[derive(Default)]
pub(super) struct Restarts {
    runs: HashMap<Box<str>, u64>,
    /// What `runs` held when it was last full.
    older_runs: HashMap<Box<str>, u64>,
    /// The connection of the latest call of any run.
    latest: Option<u64>,
}

impl Restarts {
    /// Notes that `call` uses the connection numbered `link`, and says whether that one is new to
    /// its run.
    pub fn is_new_to_run(&mut self, call: &Call, server: &str, link: u64) -> bool {
        let latest = self.latest.replace(link);
        if let Some(own) = self.runs.get_mut(call.run_id()) {
            return std::mem::replace(own, link) != link;
        }
        let own = self.older_runs.remove(call.run_id());
        if self.runs.len() == MAX_RUNS {
            self.older_runs = std::mem::take(&mut self.runs);
        }
        self.runs.insert(call.run_id().into(), link);
        let is_ours = |tool: &str| tool.strip_prefix(server).is_some_and(|it| it.starts_with(':'));
        own.or(latest).is_some_and(|earlier| earlier != link)
            || own.is_none() && call.called_before_resume().any(is_ours)
    }
}
