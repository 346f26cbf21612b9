//! What stays the same from run to run.

mod builder;
mod guards;
mod realm;
mod screening;
mod turns;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub use builder::SandboxBuilder;
pub(crate) use screening::Screening;

use self::realm::Realm;
use self::turns::Turns;
use crate::execution::Subject;
use crate::limits::{Limits, Overrides};
use crate::policy::{GlobCheck, Hook, NameRules};
use crate::random::Draw;
use crate::telemetry::Metrics;
use crate::wasm::Machine;
use crate::{Journal, Level, Limit, Run, Tools};

/// Runs scripts, each in a fresh instance. Build one and share it: clones are cheap.
#[derive(Clone)]
pub struct Sandbox(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub settings: Settings,
    pub machine: Arc<Machine>,
    pub turns: Turns,
    pub metrics: Metrics,
    pub glob_check: GlobCheck,
}

/// What a builder was told, checked.
pub(crate) struct Settings {
    pub level: Level,
    pub overrides: Overrides,
    pub tools: Option<Tools>,
    pub rules: NameRules,
    pub hook: Option<Hook>,
    pub realm: Realm,
    pub time_zone: Option<Arc<str>>,
    pub park_after: Duration,
    guards: guards::Guards,
}

impl Sandbox {
    /// Starts with the standard level and no tools.
    pub fn builder() -> SandboxBuilder {
        SandboxBuilder::default()
    }

    /// Prepares a run of `script`. Await it, or call [`Run::blocking`].
    pub fn run(&self, script: impl Into<Arc<str>>) -> Run {
        Run::new(self, Subject::Script(script.into(), Draw::new()))
    }

    /// Prepares to go on with a paused or interrupted run. Finished calls are not made again.
    ///
    /// The script, globals, prelude, state and limits come from the journal, and the tools from this
    /// sandbox. A call must pass the journal's allow, block and ask lists as well as this sandbox's
    /// policy. A journal that has a verdict gives its report again.
    ///
    /// ```
    /// use fuelcell::Sandbox;
    ///
    /// let sandbox = Sandbox::builder().tool("mail:send", || async { Ok("sent") }).ask("mail:*").build()?;
    ///
    /// let paused = sandbox.run("await callTool('mail:send')").blocking();
    /// let (id, journal) = (paused.pending[0].id, paused.journal.unwrap());
    ///
    /// let report = sandbox.resume(journal).approve(id).blocking();
    /// assert_eq!(report.parse::<&str>()?, "sent");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn resume(&self, journal: Journal) -> Run {
        Run::new(self, Subject::Resume(journal))
    }

    /// Prepares to run a journal again, with no tools and no waiting, as far as it goes.
    pub fn replay(&self, journal: Journal) -> Run {
        Run::new(self, Subject::Replay(journal))
    }

    /// The level of a run that does not choose its own.
    pub fn level(&self) -> Level {
        self.0.settings.level
    }

    /// The time zone of a run that does not choose its own, if one was set.
    pub fn time_zone(&self) -> Option<&str> {
        self.0.settings.time_zone.as_deref()
    }

    /// The value of `limit` for a run that does not choose its own.
    pub fn limit(&self, limit: Limit) -> u64 {
        self.0.settings.default_limits()[limit]
    }
}

impl Settings {
    /// For a run with this level and these overrides of its own.
    pub fn limits(&self, level: Level, overrides: &Overrides) -> Limits {
        Limits::new(level, self.overrides.iter().chain(overrides))
    }

    fn default_limits(&self) -> Limits {
        Limits::new(self.level, &self.overrides)
    }
}

impl fmt::Debug for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sandbox").field("level", &self.level()).finish_non_exhaustive()
    }
}
