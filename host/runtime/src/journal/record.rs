//! The records of a journal. Their JSON is a stored format: see `docs/journal.md`.

use std::sync::Arc;

use fuelcell_guard::Issue;
use serde::{Deserialize, Serialize};

use crate::limits::Limits;
use crate::policy::NameRules;
use crate::{Json, PendingReason, RunError, Stats};

pub(crate) const FORMAT_VERSION: u32 = 1;

/// `at` is the run's clock, in milliseconds since its start.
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
    pub limits: Limits,
    pub policy: NameRules,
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
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct End {
    pub at: u64,
    pub verdict: Verdict,
    /// The host stopped the script, which a replay cannot work out for itself.
    pub cut_short: bool,
    pub console_lines: usize,
    pub warnings: Vec<Issue>,
    pub stats: Stats,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Value(Json),
    Error(Box<RunError>),
}

impl Record {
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
