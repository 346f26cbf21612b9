//! Applies the guard that goes with each level.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use fuelcell_guard::{
    CodeTransformer, Environment, Guard, Location, Prepared, Preset, TextRule, Transformer,
    Validator,
};

use super::Settings;
use crate::tools::Layers;
use crate::wasm::Position;
use crate::{BuildError, Level, RunError, Sandbox};

/// Longer scripts take the guard more than about half a millisecond, too long for an executor.
const MAX_INLINE_BYTES: usize = 8 << 10;

pub(super) enum Validation {
    Off,
    ByLevel,
    Custom(Validator),
}

pub(super) struct Guards {
    validation: Validation,
    transformer: Option<Transformer>,
    /// The custom ones, if there are any.
    text_rules: Option<CodeTransformer>,
    /// The names of the globals and of what the prelude declares.
    names: Vec<String>,
    /// Built on first use, as compiling the built-in text rules takes longer than most runs.
    by_level: [OnceLock<Guard>; Level::ALL.len()],
}

impl Guards {
    pub fn new(
        validation: Validation,
        transformer: Option<Transformer>,
        text_rules: Vec<TextRule>,
        names: Vec<String>,
    ) -> Result<Self, BuildError> {
        let text_rules = (!text_rules.is_empty())
            .then(|| CodeTransformer::new(false, text_rules))
            .transpose()?;
        Ok(Self { validation, transformer, text_rules, names, by_level: Default::default() })
    }

    fn at(&self, level: Level) -> &Guard {
        self.by_level[level as usize].get_or_init(|| {
            let validator = match (&self.validation, level) {
                (Validation::Off, _) => None,
                (Validation::Custom(validator), _) => Some(validator.clone()),
                (_, Level::Strict | Level::Secure) => Some(Validator::preset(Preset::AgentScript)),
                (_, Level::Standard | Level::Permissive) => Some(Validator::preset(Preset::Full)),
            };
            let text_rules = if level == Level::Strict && validator.is_some() {
                let custom = self.text_rules.iter().flat_map(CodeTransformer::rules).cloned();
                Some(CodeTransformer::new(true, custom.collect()).expect("`new` checked them"))
            } else {
                self.text_rules.clone()
            };
            Guard { text_rules, validator, transformer: self.transformer.clone() }
        })
    }
}

/// One script on its way through the guard.
#[derive(Clone)]
pub(crate) struct Screening {
    pub script: Arc<str>,
    pub level: Level,
    pub tools: Layers,
    pub max_code_length: usize,
}

impl Screening {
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
