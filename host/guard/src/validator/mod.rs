//! Judges a script's syntax tree by a list of rules.

mod context;
mod flow;
mod keys;
mod nearest;
mod preset;
pub mod rules;
mod suggest;
mod tool_calls;

use std::{fmt, sync::Arc};

use serde::Serialize;

pub use context::{Context, Finding};
pub use nearest::nearest_names;
pub use preset::Preset;
pub use suggest::letters;
pub use tool_calls::ToolCall;

use crate::{
    ConfigError, Environment, Issue, Severity,
    source::Shapes,
    syntax::{self, Script},
};

/// A list of rules, each with a severity. Cheap to clone.
///
/// ```
/// use fuelcell_guard::{Preset, Severity, Validator, rules::RequiredCall};
///
/// let validator = Validator::preset(Preset::AgentScript)
///     .with_rule(RequiredCall::new("callTool"))
///     .with_severity("forbidden-loop", Severity::Warning)?
///     .without("no-user-functions")?;
///
/// let validation = validator.validate("let i = 0; while (i < 3) i++; return totl");
/// let codes: Vec<_> = validation.issues.iter().map(|issue| &issue.code).collect();
/// assert!(!validation.valid);
/// assert_eq!(codes, ["UNKNOWN_GLOBAL", "REQUIRED_CALL", "FORBIDDEN_LOOP"]);
/// # Ok::<(), fuelcell_guard::ConfigError>(())
/// ```
#[derive(Clone)]
pub struct Validator {
    rules: Arc<Vec<(Arc<dyn Rule>, Severity)>>,
}

/// The verdict on a script.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Validation {
    /// Whether no issue is an error.
    pub valid: bool,
    /// The issues, with the most severe first and then in source order. There are at most 50 of
    /// each severity.
    pub issues: Vec<Issue>,
}

/// A check on scripts. It sees plain JavaScript: fences and types are already gone.
///
/// ```
/// use fuelcell_guard::{Context, Finding, Preset, Rule, Validator, oxc::ast::AstKind};
///
/// struct NoDebugger;
///
/// impl Rule for NoDebugger {
///     fn name(&self) -> &str {
///         "no-debugger"
///     }
///
///     fn check(&self, cx: &mut Context) {
///         for node in cx.nodes() {
///             if let AstKind::DebuggerStatement(it) = node.kind() {
///                 cx.report(Finding::new("NO_DEBUGGER", "no debugger is attached").at(it.span));
///             }
///         }
///     }
/// }
///
/// let validator = Validator::preset(Preset::Full).with_rule(NoDebugger);
/// assert_eq!(validator.validate("1; debugger").issues[0].to_string(), "1:4: no debugger is attached");
/// ```
pub trait Rule: Send + Sync + 'static {
    /// Names the rule in [`Validator::without`] and [`Validator::with_severity`].
    fn name(&self) -> &str;

    /// The severity of its findings unless the validator says otherwise.
    fn severity(&self) -> Severity {
        Severity::Error
    }

    /// Reports what is wrong with one script.
    fn check(&self, cx: &mut Context);
}

impl Validator {
    /// A validator with just these rules.
    pub fn new(rules: impl IntoIterator<Item = Box<dyn Rule>>) -> Self {
        let with_severity = |rule: Box<dyn Rule>| {
            let severity = rule.severity();
            (Arc::from(rule), severity)
        };
        Self { rules: Arc::new(rules.into_iter().map(with_severity).collect()) }
    }

    /// Adds a rule. It takes the place of any rule of the same name, which is how to configure one.
    /// A new rule goes first, so that its finding is kept where another objects to the same span.
    #[must_use]
    pub fn with_rule(mut self, rule: impl Rule) -> Self {
        let (place, severity) = (self.index_of(rule.name()), rule.severity());
        let rules = Arc::make_mut(&mut self.rules);
        match place {
            Ok(index) => rules[index] = (Arc::new(rule), severity),
            Err(_) => rules.insert(0, (Arc::new(rule), severity)),
        }
        self
    }

    /// Switches a rule off.
    ///
    /// # Errors
    /// If there is no rule of this name.
    pub fn without(mut self, name: &str) -> Result<Self, ConfigError> {
        let index = self.index_of(name)?;
        Arc::make_mut(&mut self.rules).remove(index);
        Ok(self)
    }

    /// Gives a rule's findings another severity.
    ///
    /// # Errors
    /// If there is no rule of this name.
    pub fn with_severity(mut self, name: &str, severity: Severity) -> Result<Self, ConfigError> {
        let index = self.index_of(name)?;
        Arc::make_mut(&mut self.rules)[index].1 = severity;
        Ok(self)
    }

    /// The name and severity of each rule.
    pub fn rules(&self) -> impl ExactSizeIterator<Item = (&str, Severity)> {
        self.rules.iter().map(|(rule, severity)| (rule.name(), *severity))
    }

    /// Judges a script in the default [`Environment`]. It may be fenced, and may be TypeScript.
    pub fn validate(&self, script: &str) -> Validation {
        self.validate_in(script, &Environment::default())
    }

    /// Judges a script. One that does not parse, or is over a source limit, is invalid.
    pub fn validate_in(&self, script: &str, env: &Environment) -> Validation {
        let issues = env
            .checked_source(script)
            .and_then(|source| {
                syntax::read(&source, Shapes::Any, |it| Ok(self.check(it, env, None)))
            })
            .unwrap_or_else(|refusal| refusal.issues);
        Validation { valid: issues.iter().all(|issue| issue.severity != Severity::Error), issues }
    }

    /// Runs the rules on a parsed script. `prefix` is that of the transformer that comes next, if
    /// any.
    pub(crate) fn check(
        &self,
        script: &Script,
        env: &Environment,
        prefix: Option<&str>,
    ) -> Vec<Issue> {
        let mut cx = Context::new(script, env, prefix);
        for (rule, severity) in self.rules.iter() {
            cx.severity = *severity;
            rule.check(&mut cx);
        }
        cx.into_issues()
    }

    fn index_of(&self, name: &str) -> Result<usize, ConfigError> {
        let index = self.rules().position(|(other, _)| other == name);
        index.ok_or_else(|| ConfigError::UnknownRule(name.to_owned()))
    }
}

impl fmt::Debug for Validator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.rules()).finish()
    }
}

/// Finds the script's uses of reserved names. The transformer runs this check by itself, because
/// its names must not be shadowed.
pub(crate) fn reserved_names(script: &Script, prefix: &str) -> Vec<Issue> {
    let env = Environment::default();
    let mut cx = Context::new(script, &env, Some(prefix));
    rules::ReservedPrefix::default().check(&mut cx);
    cx.into_issues()
}
