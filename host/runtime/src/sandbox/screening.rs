//! One script on its way through the guard.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use fuelcell_guard::{Environment, Guard, Location, Prepared};

use super::Settings;
use crate::limits::Limits;
use crate::tools::Layers;
use crate::wasm::Position;
use crate::{Level, Limit, RunError, Sandbox, Tools};

/// Longer scripts take the guard more than about half a millisecond, too long for an executor.
const MAX_INLINE_BYTES: usize = 8 << 10;

#[derive(Clone)]
pub(crate) struct Screening {
    pub script: Arc<str>,
    level: Level,
    pub tools: Layers,
    max_code_length: usize,
}

impl Screening {
    /// `tools` are the run's own.
    pub fn new(
        settings: &Settings,
        script: Arc<str>,
        level: Level,
        limits: &Limits,
        tools: Option<Tools>,
    ) -> Self {
        let tools = Layers([tools, settings.tools.clone()]);
        Self { script, level, tools, max_code_length: limits[Limit::CodeLength] as usize }
    }

    pub fn prepare(&self, settings: &Settings) -> Result<Prepared, Box<RunError>> {
        let prepared = self.with_guard(settings, |guard, env| guard.prepare(&self.script, env));
        let prepared =
            prepared.ok_or_else(|| RunError::internal("the guard crashed", &"a panic"))?;
        prepared.map_err(|refusal| RunError::refused(refusal, &self.script).into())
    }

    /// Finds `at`, a place in `body`, in the text as sent. A resumed run's body may come from
    /// other settings, and is then not mapped.
    pub fn locate(
        &self,
        settings: &Settings,
        at: Position,
        body: Option<&str>,
    ) -> Option<Location> {
        self.with_guard(settings, |guard, env| {
            let guard = Guard { validator: None, ..guard.clone() };
            let is_ours = |body| guard.prepare(&self.script, env).is_ok_and(|it| it.body == body);
            body.is_none_or(is_ours).then(|| guard.locate(&self.script, env, at.line, at.column))?
        })?
    }

    fn with_guard<T>(
        &self,
        settings: &Settings,
        work: impl FnOnce(&Guard, &Environment) -> T,
    ) -> Option<T> {
        // Help never names a blocked tool. One that the script names is denied when it is called.
        let is_shown = |name: &&str| settings.rules.permits(name) || self.script.contains(name);
        let tools: Option<Vec<&str>> =
            self.tools.names().map(|names| names.filter(is_shown).collect());
        let env = Environment {
            globals: &settings.guards.names,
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
        let (screening, sandbox) = (self.clone(), sandbox.clone());
        match tokio::task::spawn_blocking(move || work(&screening, &sandbox.0.settings)).await {
            Ok(result) => result,
            // The guard's panics are caught, so the runtime is shutting down and will drop this run.
            Err(_) => std::future::pending().await,
        }
    }
}
