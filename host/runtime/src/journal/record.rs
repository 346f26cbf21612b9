//! The records of a journal. Their JSON is a stored format: see `docs/journal-reference.md`.
//!
//! That includes the JSON of the types in them. A field that is added to one needs a default, and a
//! new record, limit, level or error code needs a new [`FORMAT_VERSION`].

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use fuelcell_guard::Issue;
use serde::{Deserialize, Serialize};

use crate::limits::Limits;
use crate::policy::{Glob, NameRules};
use crate::tools::Listing;
use crate::{ConsoleLine, Json, Level, PendingReason, Report, RunError, State, Stats, Writes};

pub(crate) const FORMAT_VERSION: u32 = 2;

/// The size to which a tool's error message is cut. It needs its own cap, as it is not counted as a
/// value.
const MAX_MESSAGE_BYTES: usize = 16 << 10;

/// One line of a journal. `at` is the run's clock, in milliseconds since its start. Leftover timers
/// can put the script's own clock ahead of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", rename_all_fields = "camelCase", deny_unknown_fields)]
pub(crate) enum Record {
    Start(Arc<Start>),
    /// The script asked for a call.
    Call {
        at: u64,
        id: u32,
        tool: Arc<str>,
        args: Json,
    },
    /// The call is about to reach its tool.
    Begin {
        at: u64,
        id: u32,
    },
    Hold {
        at: u64,
        id: u32,
        reason: PendingReason,
    },
    Approve {
        at: u64,
        id: u32,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        ruled: Option<Arc<Stamp>>,
    },
    /// Replies and timers reach the script in the order of their records.
    Reply {
        at: u64,
        id: u32,
        reply: Reply,
        /// The details of a tool's error.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        data: Option<Json>,
        /// The stamp of the ruling that gave the reply, if one did.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        ruled: Option<Arc<Stamp>>,
    },
    /// A tool added a warning to the report.
    Warn {
        at: u64,
        warning: Arc<Issue>,
    },
    Timer {
        at: u64,
    },
    /// The run parked. `spent_ms` is the wall-clock time that counts against the timeout so far.
    Pause {
        at: u64,
        spent_ms: u64,
    },
    Resume {
        at: u64,
        /// The trusted globs of a rule of consent that the resume added. Earlier rules still hold.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        trust: Option<Vec<Glob>>,
    },
    End(Arc<End>),
}

/// All that decides a run, apart from its replies and timers.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Start {
    pub version: u32,
    pub run_id: Arc<str>,
    pub script: Arc<str>,
    /// The script as the guard rewrote it, unless it was refused.
    pub body: Option<String>,
    pub prefix: Option<String>,
    pub warnings: Vec<Issue>,
    pub prelude: Option<Arc<str>>,
    pub globals: Option<Json>,
    pub level: Level,
    pub limits: Limits,
    pub policy: NameRules,
    pub has_tools: bool,
    /// A digest of the tools' names, which tells a resume whether it has the same tools. It is
    /// absent if the names were not known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tools_digest: Option<u64>,
    pub guest: Cow<'static, str>,
    pub seed: (u64, u64),
    pub start_time: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<Arc<str>>,
    #[serde(default, skip_serializing_if = "State::is_empty")]
    pub state: State,
    /// The tools, unless neither the script nor the prelude has the word `tools` or `globalThis`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tools: Option<Listing>,
}

/// Who gave a ruling, when and why.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Stamp {
    /// Milliseconds since the Unix epoch.
    pub time: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub for_tool: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Reply {
    Ok(Json),
    Error(Arc<str>),
    Denied(Arc<str>),
    /// The call rejects, and may have taken effect.
    Unknown(Arc<str>),
    /// The tool gave a result of this many bytes, which ends the run and so is not kept.
    TooLarge(u64),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct End {
    pub at: u64,
    pub verdict: Verdict,
    /// Whether the host stopped the script, which a replay cannot work out for itself.
    pub cut_short: bool,
    /// The console, if the run was cut short. Otherwise a replay prints it again.
    pub console: Vec<ConsoleLine>,
    /// The number of each of those lines among the run's events.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub line_numbers: Vec<u64>,
    pub warnings: Vec<Issue>,
    pub stats: Stats,
    /// The values that the run stored, and the keys that it deleted, if it succeeded.
    #[serde(default, skip_serializing_if = "State::is_empty")]
    pub stored: State,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub deleted: BTreeSet<Arc<str>>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Value(Json),
    Error(Box<RunError>),
}

impl Start {
    pub fn whole_seed(&self) -> u128 {
        u128::from(self.seed.1) << 64 | u128::from(self.seed.0)
    }
}

impl Reply {
    pub fn error(message: &str) -> Self {
        Self::Error(clip(message).into())
    }

    pub fn denied(message: &str) -> Self {
        Self::Denied(clip(message).into())
    }

    pub fn unknown(message: &str) -> Self {
        Self::Unknown(clip(message).into())
    }
}

pub(crate) fn clip(message: &str) -> Cow<'_, str> {
    crate::clip(message, MAX_MESSAGE_BYTES)
}

impl End {
    /// Puts the verdict, the cost and the state in the report of a replay.
    pub fn complete(&self, report: Report, start: &Start) -> Report {
        let (value, error) = match &self.verdict {
            Verdict::Value(value) => (Some(value.clone()), None),
            Verdict::Error(error) => (None, Some((**error).clone())),
        };
        let (warnings, stats) = (self.warnings.clone(), self.stats);
        let writes = Writes { stored: self.stored.clone(), deleted: self.deleted.clone() };
        let (success, run_id) = (value.is_some(), Arc::clone(&start.run_id));
        Report { success, value, error, warnings, stats, run_id, ..report }
            .with_writes(&start.state, writes)
    }
}

impl Record {
    /// The record of a run's verdict. `line_numbers` are given if the host cut the run short.
    pub fn end(at: u64, report: &Report, line_numbers: Option<Vec<u64>>) -> Self {
        let verdict = match &report.error {
            Some(error) => Verdict::Error(error.clone().into()),
            None => Verdict::Value(report.value.clone().expect("an ended run has a verdict")),
        };
        let cut_short = line_numbers.is_some();
        Self::End(Arc::new(End {
            at,
            verdict,
            cut_short,
            console: if cut_short { report.console.clone() } else { Vec::new() },
            line_numbers: line_numbers.unwrap_or_default(),
            warnings: report.warnings.clone(),
            stats: report.stats,
            stored: report.writes.stored.clone(),
            deleted: report.writes.deleted.clone(),
        }))
    }

    pub fn at(&self) -> u64 {
        match self {
            Self::Start(_) => 0,
            Self::End(end) => end.at,
            Self::Call { at, .. }
            | Self::Begin { at, .. }
            | Self::Hold { at, .. }
            | Self::Approve { at, .. }
            | Self::Reply { at, .. }
            | Self::Warn { at, .. }
            | Self::Timer { at }
            | Self::Pause { at, .. }
            | Self::Resume { at, .. } => *at,
        }
    }
}
