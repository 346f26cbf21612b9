//! What stays the same from run to run.

mod builder;
mod guard_input;
mod guards;
mod realm;
mod run_queue;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub use builder::SandboxBuilder;
use fuelcell_guard::Prepared;
pub(crate) use guard_input::GuardInput;

use self::realm::Realm;
use self::run_queue::RunQueue;
use crate::limits::{Limits, Overrides};
use crate::policy::{GlobCheck, Hook, NameRules};
use crate::telemetry::Metrics;
use crate::tools::RunTools;
use crate::wasm::Engines;
use crate::{Level, Limit, RunError, Tools};

/// Runs scripts, each in a fresh instance. Build one and share it: clones are cheap.
#[derive(Clone)]
pub struct Sandbox(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub settings: Settings,
    pub engines: Arc<Engines>,
    pub run_queue: RunQueue,
    pub metrics: Metrics,
    pub glob_check: GlobCheck,
}

/// The settings of a builder, once they have been checked.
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

    /// Takes `script` through the guard as a run that is given `tools` would, and runs nothing.
    ///
    /// # Errors
    /// Why the script is refused.
    pub async fn check(
        &self,
        script: &str,
        tools: Option<Tools>,
    ) -> Result<Prepared, Box<RunError>> {
        let settings = &self.0.settings;
        let input = GuardInput::new(
            settings,
            script.into(),
            settings.level,
            &settings.default_limits(),
            tools,
        );
        input.offload(self, GuardInput::prepare).await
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

    /// Checks the sandbox's globs, and the `trusted` ones of a run, against its own tools and
    /// `tools`. Each glob that matches none is logged once, as a warning through `tracing`.
    ///
    /// ```
    /// let sandbox = fuelcell::Sandbox::builder().tool("files:write", || async { Ok(()) });
    /// let error = sandbox.ask("write").build()?.check_globs(None, &[]).unwrap_err();
    /// assert_eq!(error.help.unwrap(), "write `files:write`");
    /// # Ok::<(), fuelcell::BuildError>(())
    /// ```
    ///
    /// # Errors
    /// If a block or ask glob matches no tool but nearly does: it lacks the tool's namespace, has
    /// another case or separator, or is one letter off.
    pub fn check_globs(
        &self,
        tools: Option<&Tools>,
        trusted: &[String],
    ) -> Result<(), Box<RunError>> {
        let settings = &self.0.settings;
        let tools = RunTools([tools.cloned(), settings.tools.clone()]);
        self.0.glob_check.run(&settings.rules, trusted, &tools)
    }
}

impl Settings {
    /// The limits of a run with this level and these overrides of its own.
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
