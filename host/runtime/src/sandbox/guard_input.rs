//! A script, with all that the guard needs to know of its run.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use fuelcell_guard::{Environment, Guard, Location, Prepared, Refusal, RefusalKind};

use super::Settings;
use crate::limits::Limits;
use crate::tools::RunTools;
use crate::wasm::Position;
use crate::{Level, Limit, LimitReached, RunError, Sandbox, Tools};

/// The longest script that is checked on the executor's thread. A longer one takes the guard more
/// than about half a millisecond.
const MAX_INLINE_BYTES: usize = 8 << 10;

#[derive(Clone)]
pub(crate) struct GuardInput {
    pub script: Arc<str>,
    level: Level,
    pub tools: RunTools,
    /// The names of the globals and of what the prelude declares.
    globals: Arc<[String]>,
    max_code_length: usize,
}

impl GuardInput {
    /// Gathers the guard's input. `tools` are the run's own, and go in front of the sandbox's.
    pub fn new(
        settings: &Settings,
        script: Arc<str>,
        level: Level,
        limits: &Limits,
        tools: Option<Tools>,
    ) -> Self {
        let tools = RunTools([tools, settings.tools.clone()]);
        let (globals, max_code_length) =
            (&settings.realm.names, limits[Limit::CodeLength] as usize);
        Self { script, level, tools, globals: Arc::clone(globals), max_code_length }
    }

    pub fn with_globals(self, globals: Arc<[String]>) -> Self {
        Self { globals, ..self }
    }

    pub fn prepare(&self, settings: &Settings) -> Result<Prepared, Box<RunError>> {
        let prepare = |lists_tools| {
            self.with_guard(settings, lists_tools, |guard, env| {
                #[cfg(feature = "schema")]
                let guard = crate::schema_rule::with_schema_rule(
                    guard,
                    lists_tools.then_some(&self.tools),
                    &settings.rules,
                );
                guard.prepare(&self.script, env)
            })
            .ok_or_else(|| Box::new(RunError::internal("the guard crashed", &"a panic")))
        };
        // Listing thousands of tools takes longer than a short run. So a short script that cannot
        // name a tool is checked without them, and again with them only if it is refused, for the
        // help.
        let is_within_limit = self.script.len() <= self.max_code_length;
        let lists_tools = settings.guards.has_custom_validator()
            || is_within_limit
                && (self.script.len() > MAX_INLINE_BYTES
                    || ["callTool", "tools"].iter().any(|word| self.script.contains(word)));
        let mut prepared = prepare(lists_tools)?;
        let is_about_code =
            |it: &Refusal| matches!(it.kind, RefusalKind::Syntax | RefusalKind::Validation);
        if !lists_tools && prepared.as_ref().is_err_and(is_about_code) {
            prepared = prepare(true)?;
        }
        prepared.map_err(|refusal| {
            let (cap, used) = (self.max_code_length as u64, self.script.len() as u64);
            let limit =
                (!is_within_limit).then_some(LimitReached { name: Limit::CodeLength, cap, used });
            RunError { limit, ..RunError::refused(refusal, &self.script) }.into()
        })
    }

    /// Finds `at`, a place in `body`, in the text as sent. A resumed run's body may come from
    /// other settings, and is then not mapped.
    pub fn locate(
        &self,
        settings: &Settings,
        at: Position,
        body: Option<&str>,
    ) -> Option<Location> {
        self.with_guard(settings, false, |guard, env| {
            let guard = Guard { validator: None, ..guard.clone() };
            let is_ours = |body| guard.prepare(&self.script, env).is_ok_and(|it| it.body == body);
            body.is_none_or(is_ours).then(|| guard.locate(&self.script, env, at.line, at.column))?
        })?
    }

    fn with_guard<T>(
        &self,
        settings: &Settings,
        lists_tools: bool,
        work: impl FnOnce(&Guard, &Environment) -> T,
    ) -> Option<T> {
        // A blocked tool is listed only if the script names it, so that no help reveals it. The
        // call is denied later.
        let is_named = |part: &str| {
            self.script.contains(part)
                || self.script.contains(&part.replace(|c: char| !c.is_alphanumeric(), "_"))
        };
        let is_shown =
            |name: &&str| settings.rules.permits(name) || name.splitn(2, ':').all(is_named);
        let tools: Option<Vec<&str>> = self
            .tools
            .names()
            .filter(|_| lists_tools)
            .map(|names| names.filter(is_shown).collect());
        let env = Environment {
            globals: &self.globals,
            tools: tools.as_deref(),
            max_code_length: self.max_code_length,
        };
        catch_unwind(AssertUnwindSafe(|| work(settings.guards.at(self.level), &env))).ok()
    }

    /// Does `work` at once for a short script, and on the blocking pool for a long one.
    pub async fn offload<T: Send + 'static>(
        &self,
        sandbox: &Sandbox,
        work: impl FnOnce(&Self, &Settings) -> T + Send + 'static,
    ) -> T {
        if self.script.len() <= MAX_INLINE_BYTES || self.script.len() > self.max_code_length {
            return work(self, &sandbox.0.settings);
        }
        let (guard_input, sandbox) = (self.clone(), sandbox.clone());
        match tokio::task::spawn_blocking(move || work(&guard_input, &sandbox.0.settings)).await {
            Ok(result) => result,
            // The guard's panics are caught, so the runtime is shutting down and will drop this run.
            Err(_) => std::future::pending().await,
        }
    }
}
