use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use fuelcell_guard::{Prepared, TextRule, TransformOptions, Transformer, Validator, Visitor};
use futures_util::FutureExt;
use serde::Serialize;

use super::guards::{Guards, Validation};
use super::{GuardInput, Realm, RunQueue, Sandbox, Settings, Shared};
use crate::limits::{Overrides, millis};
use crate::policy::{GlobCheck, Hook, NameRules, globs};
use crate::telemetry::Metrics;
use crate::tools::RunTools;
use crate::wasm::Engines;
use crate::{
    BuildError, Call, CallRecord, Decision, Handler, History, Json, Level, Limit, RunError, Tools,
};

/// Configures a [`Sandbox`]. Nothing is granted unasked, and every limit has a default.
#[must_use]
pub struct SandboxBuilder {
    level: Level,
    overrides: Overrides,
    pub(crate) tools: Option<Tools>,
    pub(crate) rules: NameRules,
    hook: Option<Hook>,
    prelude: Option<Arc<str>>,
    globals: BTreeMap<String, serde_json::Result<Json>>,
    time_zone: Option<Arc<str>>,
    park_after: Duration,
    validate: bool,
    validator: Option<Validator>,
    transform: bool,
    transform_options: TransformOptions,
    text_rules: Vec<TextRule>,
    max_concurrent_runs: usize,
    cache: bool,
    cache_dir: Option<PathBuf>,
}

impl Default for SandboxBuilder {
    fn default() -> Self {
        Self {
            level: Level::default(),
            overrides: Overrides::new(),
            tools: None,
            rules: NameRules::default(),
            hook: None,
            prelude: None,
            globals: BTreeMap::new(),
            time_zone: None,
            park_after: Duration::from_secs(30),
            validate: true,
            validator: None,
            transform: true,
            transform_options: TransformOptions::default(),
            text_rules: Vec::new(),
            max_concurrent_runs: 10_000,
            cache: true,
            cache_dir: None,
        }
    }
}

impl SandboxBuilder {
    /// Picks the language and the default limits. The default is [`Level::Standard`].
    pub fn level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Overrides one limit, at every level.
    pub fn limit(mut self, limit: Limit, value: u64) -> Self {
        self.overrides.insert(limit, value);
        self
    }

    /// Sets [`Limit::TimeoutMs`].
    pub fn timeout(self, timeout: Duration) -> Self {
        self.limit(Limit::TimeoutMs, millis(timeout))
    }

    /// Adds a tool with serde-typed arguments and result. See [`Handler`].
    pub fn tool<M>(self, name: &str, handler: impl Handler<M>) -> Self {
        self.tools(Tools::new().tool(name, handler))
    }

    /// Adds tools for every run. Once tools are given, a script that names another is refused.
    pub fn tools(self, tools: Tools) -> Self {
        Self { tools: Some(self.tools.unwrap_or_default().merge(tools)), ..self }
    }

    /// Lets scripts call only tools that match one of the globs given here.
    /// `*` stands for any text and `?` for any character.
    pub fn allow(mut self, glob: impl Into<String>) -> Self {
        self.rules.allow.push(glob.into().into());
        self
    }

    /// Denies every call to a tool that matches `glob`, even an allowed one.
    pub fn block(mut self, glob: impl Into<String>) -> Self {
        self.rules.block.push(glob.into().into());
        self
    }

    /// Pauses the run for an approval before any call to a tool that matches `glob`.
    pub fn ask(mut self, glob: impl Into<String>) -> Self {
        self.rules.ask.push(glob.into().into());
        self
    }

    /// Has each call to a [destructive](crate::Tool::destructive) tool wait for an approval, unless
    /// the tool matches one of the `trusted` globs. A run's journal keeps this rule, so it holds
    /// wherever the run is resumed.
    pub fn consent(mut self, trusted: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.rules.trust.get_or_insert_default().extend(globs(trusted));
        self
    }

    /// Judges each call that the lists let through, just before it starts. The hook also gets the
    /// run's earlier calls. If it panics, the call is denied.
    pub fn policy(
        self,
        hook: impl Fn(&Call, &[CallRecord]) -> Decision + Send + Sync + 'static,
    ) -> Self {
        self.policy_async(move |call, history| std::future::ready(hook(&call, &history)))
    }

    /// As [`policy`](Self::policy), with a hook that may wait. A run's calls are judged one at a
    /// time, in order, while the script, its calls in flight and its deadline go on.
    pub fn policy_async<F>(self, hook: impl Fn(Call, History) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Decision> + Send + 'static,
    {
        Self { hook: Some(Arc::new(move |call, history| hook(call, history).boxed())), ..self }
    }

    /// Sets how long a [started](crate::Run::start) run keeps its instance while it waits for a
    /// ruling: 30 seconds by default, and less if another run waits for a turn. A later ruling costs
    /// one replay of the run.
    pub fn park_after(self, park_after: Duration) -> Self {
        Self { park_after, ..self }
    }

    /// Gives scripts a time zone other than UTC, by its IANA name. Under a name that the guest does
    /// not know, each run is an [`InvalidRequest`](crate::ErrorCode::InvalidRequest).
    pub fn time_zone(self, name: impl Into<Arc<str>>) -> Self {
        Self { time_zone: Some(name.into()), ..self }
    }

    /// Gives scripts a global that they can read but not change.
    pub fn global(mut self, name: impl Into<String>, value: impl Serialize) -> Self {
        self.globals.insert(name.into(), Json::new(&value));
        self
    }

    /// Runs trusted JavaScript before each script, which may use the names that it declares.
    ///
    /// It is neither validated nor transformed. It shares the script's instance and limits, so it
    /// is no place for a secret or a check: scripts can read it and can call tools around it.
    pub fn prelude(self, prelude: impl Into<Arc<str>>) -> Self {
        Self { prelude: Some(prelude.into()), ..self }
    }

    /// Switches the validator and the built-in text rules off or on. The sandbox holds without them.
    pub fn validate(self, validate: bool) -> Self {
        Self { validate, ..self }
    }

    /// Uses `validator` at every level, in place of the level's preset.
    pub fn validator(self, validator: Validator) -> Self {
        Self { validator: Some(validator), ..self }
    }

    /// Switches the transformer off or on. Without it a script is a plain async function body: no
    /// fences, types or last-expression value, and no [`Limit::Iterations`].
    pub fn transform(self, transform: bool) -> Self {
        Self { transform, ..self }
    }

    /// Replaces the transformer's options, visitors included.
    pub fn transform_options(self, transform_options: TransformOptions) -> Self {
        Self { transform_options, ..self }
    }

    /// Adds a rewrite of your own to the transformer.
    pub fn visitor(mut self, visitor: Visitor) -> Self {
        self.transform_options.additional_transforms.push(visitor);
        self
    }

    /// Adds a text rule, which applies at every level.
    pub fn text_rule(mut self, rule: TextRule) -> Self {
        self.text_rules.push(rule);
        self
    }

    /// Caps the runs that hold an instance at once: 10,000 by default. Further runs wait their
    /// turn, within their timeout. Times [`Limit::MemoryBytes`], this bounds the guests' memory.
    pub fn max_concurrent_runs(self, max_concurrent_runs: usize) -> Self {
        Self { max_concurrent_runs, ..self }
    }

    /// Switches the cache of the compiled guest off or on. It is on by default, so that only a
    /// user's first process compiles the guest. A cache that cannot be used is passed over.
    pub fn cache(self, cache: bool) -> Self {
        Self { cache, ..self }
    }

    /// Keeps the [cache](Self::cache) in `folder`. The default is `fuelcell` in the user's cache
    /// folder, which is `$XDG_CACHE_HOME` or `~/.cache` on Linux.
    pub fn cache_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache_dir: Some(folder.into()), ..self }
    }

    /// The first build in a process loads the guest from the [cache](Self::cache). If it is not
    /// there, compiling it blocks for a few seconds, or for up to a minute in a debug build. Later
    /// builds take microseconds, and their cache settings have no effect.
    ///
    /// # Errors
    /// See [`BuildError`].
    pub fn build(mut self) -> Result<Sandbox, BuildError> {
        let run_queue = RunQueue::new(self.max_concurrent_runs);
        let in_user_cache = || Some(dirs::cache_dir()?.join("fuelcell"));
        let cache_dir = self.cache_dir.take().or_else(in_user_cache).filter(|_| self.cache);
        let settings = self.settings()?;
        let engines = Engines::shared(cache_dir.as_deref())
            .map_err(|error| BuildError::Engine(format!("{error:#}")))?;
        let (metrics, glob_check) = (Metrics::new(), Default::default());
        Ok(Sandbox(Arc::new(Shared { settings, engines, run_queue, metrics, glob_check })))
    }

    /// Takes `script` through the guard as a run would, without starting the wasm engine.
    ///
    /// # Errors
    /// The outer error is the builder's, and the inner one the script's.
    pub fn check(self, script: &str) -> Result<Result<Prepared, Box<RunError>>, BuildError> {
        let settings = self.settings()?;
        let limits = settings.default_limits();
        Ok(GuardInput::new(&settings, script.into(), settings.level, &limits, None)
            .prepare(&settings))
    }

    /// As [`Sandbox::check_globs`], without starting the wasm engine.
    ///
    /// # Errors
    /// The same.
    pub fn check_globs(&self, trusted: &[String]) -> Result<(), Box<RunError>> {
        GlobCheck::default().run(&self.rules, trusted, &RunTools([None, self.tools.clone()]))
    }

    fn settings(self) -> Result<Settings, BuildError> {
        let realm = Realm::default().extend(self.globals, self.prelude)?;
        let validation = match (self.validate, self.validator) {
            (false, _) => Validation::Off,
            (true, None) => Validation::ByLevel,
            (true, Some(validator)) => Validation::Custom(validator),
        };
        let transformer =
            self.transform.then(|| Transformer::new(self.transform_options)).transpose()?;
        Ok(Settings {
            level: self.level,
            overrides: self.overrides,
            tools: self.tools,
            rules: self.rules,
            hook: self.hook,
            realm,
            time_zone: self.time_zone,
            park_after: self.park_after,
            guards: Guards::new(validation, transformer, self.text_rules)?,
        })
    }
}
