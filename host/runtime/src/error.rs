use std::fmt;

use fuelcell_guard::{ConfigError, Issue, Position, Refusal, RefusalKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::limits::Limits;
use crate::{Json, Limit};

/// Why a run failed, written for a reader who gets one more try.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RunError {
    /// The kind of failure. Match on this, never on the message.
    pub code: ErrorCode,
    /// The name of the error that the script threw, such as `TypeError`, or else `Error`.
    pub name: String,
    /// What went wrong.
    pub message: String,
    /// The details that a tool gave with its error, if the script did not catch that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<Json>,
    /// Where, in the text as sent.
    #[serde(flatten)]
    pub position: Option<Position>,
    /// The line of the script at that position.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<String>,
    /// What to do about it, where the cause is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// Every finding, if the script was refused before it ran.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub issues: Vec<Issue>,
    /// The limit that ended the run, if one that can be set did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit: Option<LimitReached>,
}

/// A limit that a run went over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct LimitReached {
    /// Which one.
    pub name: Limit,
    /// Its value for the run.
    pub cap: u64,
    /// The least that the run needed, which is the cap if it was stopped there.
    pub used: u64,
}

/// The kinds of failure. In JSON they read `SYNTAX_ERROR` and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum ErrorCode {
    /// The text is neither JavaScript nor TypeScript.
    SyntaxError,
    /// The validator refused the script.
    ValidationError,
    /// A text rule refused the script.
    RuleBlocked,
    /// The script threw, or left a rejection unhandled.
    ScriptError,
    /// A call failed or was denied, and the script did not catch that.
    ToolError,
    /// The returned value has no JSON form.
    InvalidValue,
    /// The script waits for something that can never happen.
    Deadlock,
    /// The script is too long or too deeply nested.
    SourceLimit,
    /// See [`Limit::TimeoutMs`].
    Timeout,
    /// See [`Limit::Fuel`].
    FuelLimit,
    /// See [`Limit::MemoryBytes`].
    MemoryLimit,
    /// See [`Limit::Iterations`].
    IterationLimit,
    /// See [`Limit::ToolCalls`].
    ToolCallLimit,
    /// Too many console lines, or too much text in them.
    ConsoleLimit,
    /// A value is too large or too deep, or all of them together, or the state, are too large.
    ValueLimit,
    /// The run was cancelled.
    Cancelled,
    /// The request or the journal is faulty, so nothing ran.
    InvalidRequest,
    /// The fault is not the script's. The details went to `tracing`.
    InternalError,
}

/// Why a sandbox could not be built.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// A text rule or an option of the transformer is faulty.
    #[error(transparent)]
    Guard(#[from] ConfigError),
    /// The prelude is not JavaScript.
    #[error("the prelude does not parse: {0}")]
    Prelude(Refusal),
    /// A global has no JSON form.
    #[error("the global `{name}` cannot be written as JSON: {reason}")]
    Global {
        /// The global's name.
        name: String,
        /// What the serialiser said.
        reason: String,
    },
    /// The wasm engine cannot run on this machine.
    #[error("the wasm engine did not start: {0}")]
    Engine(String),
}

/// Longer lines, as in minified code, are cut to this many characters around the position.
const MAX_EXCERPT_CHARS: usize = 160;

impl RunError {
    /// An error with no position and no help.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        let name = if code == ErrorCode::SyntaxError { "SyntaxError" } else { "Error" }.into();
        let (message, issues) = (message.into(), Vec::new());
        Self {
            code,
            name,
            message,
            data: None,
            position: None,
            excerpt: None,
            help: None,
            issues,
            limit: None,
        }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(crate) fn at(self, position: Option<Position>, script: &str) -> Self {
        Self { excerpt: position.as_ref().and_then(|at| excerpt(script, at)), position, ..self }
    }

    /// Logs `details`, which may describe the host, and keeps them out of the report.
    pub(crate) fn internal(message: &str, details: &dyn fmt::Debug) -> Self {
        tracing::error!(?details, "{message}");
        Self::new(ErrorCode::InternalError, message)
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(ErrorCode::Cancelled, "the run was cancelled")
    }

    pub(crate) fn invalid_request(message: impl fmt::Display) -> Self {
        Self::new(ErrorCode::InvalidRequest, message.to_string())
    }

    /// The error of a run that went over `limit`. `used` is given where the run asked for a known
    /// amount. The help says only what the script's author can do, because a model cannot raise a
    /// limit.
    pub(crate) fn over(limit: Limit, limits: &Limits, used: Option<u64>) -> Self {
        let asked = used.map(|used| format!(": it needed at least {used}")).unwrap_or_default();
        let (cap, unit) = (limits[limit], limit.counts());
        let advice = match limit {
            Limit::TimeoutMs => "wait less, and overlap slow calls with Promise.all",
            Limit::Fuel => {
                "look for endless recursion, a regex that backtracks, or a loop that waits for the clock"
            }
            Limit::MemoryBytes => "keep less data at once",
            Limit::Iterations => {
                "look for a loop that never ends (the clock moves only while the script awaits)"
            }
            Limit::ToolCalls => "make fewer calls, by asking for more in each",
            Limit::ConsoleCalls | Limit::ConsoleOutputBytes => "log a summary instead of each item",
            Limit::StateBytes => "store less, or delete a key with store(key, undefined)",
            _ => "ask for, send or return less data",
        };
        let message = format!("the script went over the limit of {cap} {unit}{asked}");
        let reached = LimitReached { name: limit, cap, used: used.unwrap_or(cap) };
        Self { limit: Some(reached), ..Self::new(limit.code(), message).help(advice) }
    }

    pub(crate) fn refused(Refusal { kind, issues }: Refusal, script: &str) -> Self {
        let code = match kind {
            RefusalKind::Syntax => ErrorCode::SyntaxError,
            RefusalKind::Validation => ErrorCode::ValidationError,
            RefusalKind::RuleBlocked => ErrorCode::RuleBlocked,
            RefusalKind::SourceLimit => ErrorCode::SourceLimit,
        };
        let Issue { message, help, position, .. } = issues[0].clone();
        Self { help, issues, ..Self::new(code, message).at(position, script) }
    }
}

fn excerpt(script: &str, at: &Position) -> Option<String> {
    let line = at.line_in(script)?;
    let len = line.chars().count();
    let start = (at.column as usize)
        .saturating_sub(MAX_EXCERPT_CHARS / 2)
        .min(len.saturating_sub(MAX_EXCERPT_CHARS));
    let shown: String = line.chars().skip(start).take(MAX_EXCERPT_CHARS).collect();
    let dots = |is_cut| if is_cut { "…" } else { "" };
    Some([dots(start > 0), &shown, dots(start + MAX_EXCERPT_CHARS < len)].concat())
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for RunError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code, self.message)?;
        match &self.position {
            Some(at) => write!(f, " (line {}, column {})", at.line, at.column),
            None => Ok(()),
        }
    }
}

impl std::error::Error for RunError {}
