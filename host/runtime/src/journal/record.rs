//! The records of a journal. Their JSON is a stored format: see `docs/journal.md`.
//!
//! That includes the JSON of the types in them. A field that is added to one needs a default, and a
//! new record, limit, level or error code needs a new [`FORMAT_VERSION`].

use std::sync::Arc;

use fuelcell_guard::Issue;
use serde::{Deserialize, Serialize};

use crate::limits::Limits;
use crate::policy::NameRules;
use crate::{ConsoleLine, Json, Level, PendingReason, Report, RunError, Stats};

pub(crate) const FORMAT_VERSION: u32 = 1;

/// A tool's message is for a reader, and is not counted as a value.
const MAX_MESSAGE_BYTES: usize = 16 << 10;

/// `at` is the run's clock, in milliseconds since its start. Leftover timers can put the script's
/// own clock ahead of it.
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
    },
    /// Replies and timers reach the script in the order of their records.
    Reply {
        at: u64,
        id: u32,
        reply: Reply,
    },
    Timer {
        at: u64,
    },
    /// `spent_ms` is the wall-clock time that counts against the timeout so far.
    Pause {
        at: u64,
        spent_ms: u64,
    },
    Resume {
        at: u64,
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
    /// Absent if the script was refused.
    pub body: Option<String>,
    pub prefix: Option<String>,
    pub warnings: Vec<Issue>,
    pub prelude: Option<Arc<str>>,
    pub globals: Option<Json>,
    pub level: Level,
    pub limits: Limits,
    pub policy: NameRules,
    pub has_tools: bool,
    /// Tells a resumer whether it has the same tools. Absent if their names were not known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tools_digest: Option<u64>,
    pub guest: std::borrow::Cow<'static, str>,
    pub seed: (u64, u64),
    pub start_time: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reply {
    Ok(Json),
    Error(Arc<str>),
    Denied(Arc<str>),
    /// The call rejects, and may have taken effect.
    Unknown(Arc<str>),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct End {
    pub at: u64,
    pub verdict: Verdict,
    /// The host stopped the script, which a replay cannot work out for itself.
    pub cut_short: bool,
    /// Kept only if the run was cut short. Otherwise a replay prints it again.
    pub console: Vec<ConsoleLine>,
    pub warnings: Vec<Issue>,
    pub stats: Stats,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Value(Json),
    Error(Box<RunError>),
}

impl Reply {
    pub fn error(message: &str) -> Self {
        Self::Error(clip(message))
    }

    pub fn unknown(message: &str) -> Self {
        Self::Unknown(clip(message))
    }
}

fn clip(message: &str) -> Arc<str> {
    message[..message.floor_char_boundary(MAX_MESSAGE_BYTES)].into()
}

impl End {
    /// Puts the verdict and the cost in the report of a replay.
    pub fn complete(&self, report: Report) -> Report {
        let (value, error) = match &self.verdict {
            Verdict::Value(value) => (Some(value.clone()), None),
            Verdict::Error(error) => (None, Some((**error).clone())),
        };
        let (warnings, stats) = (self.warnings.clone(), self.stats);
        Report { success: value.is_some(), value, error, warnings, stats, ..report }
    }
}

impl Record {
    pub fn end(at: u64, report: &Report, cut_short: bool) -> Self {
        let verdict = match &report.error {
            Some(error) => Verdict::Error(error.clone().into()),
            None => Verdict::Value(report.value.clone().expect("an ended run has a verdict")),
        };
        let console = if cut_short { report.console.clone() } else { Vec::new() };
        let (warnings, stats) = (report.warnings.clone(), report.stats);
        Self::End(Arc::new(End { at, verdict, cut_short, console, warnings, stats }))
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
            | Self::Timer { at }
            | Self::Pause { at, .. }
            | Self::Resume { at } => *at,
        }
    }
}
