use std::fmt;
use std::sync::Arc;

use fuelcell_guard::{Issue, Severity};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::json_text::even_null;
use crate::random::Entropy;
use crate::{ErrorCode, Journal, Json, RunError, State, Writes};

/// All that a run did. It has a value, an error, or pending calls, and the rest survives any failure.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Report {
    /// Whether there is a value.
    pub success: bool,
    /// What the script returned, with `null` for `undefined`.
    #[serde(default, deserialize_with = "even_null", skip_serializing_if = "Option::is_none")]
    pub value: Option<Json>,
    /// Why the run failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<RunError>,
    /// The calls that a paused run waits on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pending: Vec<Pending>,
    /// What the script printed.
    pub console: Vec<ConsoleLine>,
    /// Every call that the script asked for, in that order.
    pub calls: Vec<CallRecord>,
    /// Findings that did not stop the run.
    pub warnings: Vec<Issue>,
    /// What the run cost.
    pub stats: Stats,
    /// The whole state, if the run stored something and succeeded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<State>,
    /// The keys that it changed in that state. They are not serialised.
    #[serde(skip)]
    pub writes: Writes,
    /// The state that the run started from, if it has writes.
    #[serde(skip)]
    pub(crate) state_before: State,
    /// 32 hex digits that are unique to the run.
    pub run_id: Arc<str>,
    /// The run's journal, if it was asked for, or the run paused or was resumed, and its store did
    /// not fail. It is not serialised here.
    #[serde(skip)]
    pub journal: Option<Journal>,
}

/// What a run came to, from [`Report::outcome`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome<'a> {
    /// The script returned this.
    Value(&'a Json),
    /// The run failed.
    Error(&'a RunError),
    /// The run can go on, once these calls have their rulings. One that was
    /// [told to pause](crate::RunHandle::pause) may have none.
    Paused(&'a [Pending]),
}

impl Report {
    /// The value, the error or the pending calls, whichever the run came to.
    pub fn outcome(&self) -> Outcome<'_> {
        match (&self.value, &self.error) {
            (Some(value), _) => Outcome::Value(value),
            (None, Some(error)) => Outcome::Error(error),
            (None, None) => Outcome::Paused(&self.pending),
        }
    }

    /// Whether the outcome is [`Outcome::Paused`].
    pub fn is_paused(&self) -> bool {
        matches!(self.outcome(), Outcome::Paused(_))
    }

    /// The script's value as a `T`.
    ///
    /// # Errors
    /// The run's own error, or [`ErrorCode::InvalidValue`] if the run paused or its value is no `T`.
    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Box<RunError>> {
        let invalid = |reason: String| Box::new(RunError::new(ErrorCode::InvalidValue, reason));
        match self.outcome() {
            Outcome::Value(value) => value.to().map_err(|error| invalid(error.to_string())),
            Outcome::Error(error) => Err(Box::new(error.clone())),
            Outcome::Paused(_) => Err(invalid("the run is paused, and has no value yet".into())),
        }
    }

    /// Makes `error` the outcome, and keeps the account of what the run did. It is for a front
    /// that cannot keep what the run came to.
    pub fn fail(&mut self, error: RunError) {
        (self.success, self.value, self.error) = (false, None, Some(error));
        (self.pending, self.state, self.writes, self.state_before) = Default::default();
    }

    pub(crate) fn failed(run_id: &Arc<str>, error: RunError) -> Self {
        Self { error: Some(error), run_id: Arc::clone(run_id), ..Self::default() }
    }

    /// Adds the script's writes, and the state `before` with them applied, if the run succeeded.
    pub(crate) fn with_writes(self, before: &State, writes: Writes) -> Self {
        if !self.success || writes.is_empty() {
            return self;
        }
        let mut state = before.clone();
        state.apply(&writes);
        Self { state: Some(state), writes, state_before: before.clone(), ..self }
    }
}

/// The report of a run that failed before it began.
impl From<RunError> for Report {
    fn from(error: RunError) -> Self {
        Self::failed(&Entropy::new().run_id, error)
    }
}

pub(crate) fn warning(code: &str, message: String) -> Issue {
    Issue { code: code.into(), severity: Severity::Warning, message, help: None, position: None }
}

/// What a run cost, over all its pauses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Stats {
    /// Wall-clock milliseconds.
    pub duration: f64,
    /// Calls that were not denied.
    pub tool_call_count: u64,
    /// Loop bodies entered. After a fuel, memory or time limit, the last figure that the guest sent.
    pub iteration_count: u64,
    /// Wasm instructions.
    pub fuel_used: u64,
    /// The size that the guest's memory reached.
    pub peak_memory_bytes: u64,
}

/// One line of console output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ConsoleLine {
    /// The method that printed it.
    pub level: ConsoleLevel,
    /// Formatted as Node would. It is the script's text: escape it before you show it.
    pub text: String,
}

/// The method of `console` that printed a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "each is named for its method")]
pub enum ConsoleLevel {
    Log,
    Info,
    Warn,
    Error,
    Debug,
}

/// A call that the script asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CallRecord {
    /// Counts from 0 in each run.
    pub id: u32,
    /// The tool's name.
    pub tool: Arc<str>,
    /// The arguments.
    pub args: Json,
    /// What became of it.
    pub outcome: CallOutcome,
    /// What the tool gave, if the outcome is [`Ok`](CallOutcome::Ok). It is not serialised.
    #[serde(skip)]
    pub result: Option<Json>,
}

impl CallRecord {
    pub(crate) fn pending(&self, reason: PendingReason) -> Pending {
        Pending { id: self.id, tool: Arc::clone(&self.tool), args: self.args.clone(), reason }
    }
}

/// What became of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CallOutcome {
    /// The tool gave a result.
    Ok,
    /// The tool failed or is unknown, or its arguments were wrong.
    Error,
    /// The policy or a person refused it.
    Denied,
    /// The tool never saw it.
    NotStarted,
    /// It started and has given no result, so it may have taken effect.
    Unknown,
}

/// A call that a paused run waits on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Pending {
    /// The id to approve, deny or answer.
    pub id: u32,
    /// The tool's name.
    pub tool: Arc<str>,
    /// The arguments.
    pub args: Json,
    /// Why it waits.
    pub reason: PendingReason,
}

/// Why a call is pending.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PendingReason {
    /// The policy wants an approval before it starts.
    Ask,
    /// The tool left its answer to a ruling, or the run was resumed without the tool.
    Deferred,
    /// It started, and the process stopped before it had a result.
    InDoubt,
}

impl fmt::Display for CallOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for PendingReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
