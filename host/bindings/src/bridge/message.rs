//! What crosses a bridge.

use fuelcell::{Call, Json};

use crate::LiveRun;

/// A message, with the number of the job that sent it.
pub type JobMessage = (u32, Message);

/// What a job tells its host. One that has a `ticket` waits for an [`Answer`].
pub enum Message {
    /// The script calls a tool. The answer is the result.
    Call {
        /// Goes back with the answer.
        ticket: u32,
        /// The host's own number for the function, from the tool's description.
        handler: u32,
        /// The call to make.
        call: CallInfo,
    },
    /// The policy is to judge a call. The answer is `"allow"`, `"ask"` or `{"deny": message}`.
    Judge {
        /// Goes back with the answer.
        ticket: u32,
        /// The call.
        call: CallInfo,
        /// A JSON list of the earlier calls that are new or have changed since the job's last such
        /// message. A call's `id` is its place in the history.
        history: String,
    },
    /// The journal's store is to [append](fuelcell::JournalStore::append) some lines. Any value as
    /// the answer says that it has.
    Append {
        /// Goes back with the answer.
        ticket: u32,
        /// The run's id.
        run_id: String,
        /// The number of the first line.
        index: usize,
        /// The lines.
        lines: Vec<String>,
    },
    /// Calls wait for rulings. The answer is a list of them, or `null` to pause the run.
    Ask {
        /// Goes back with the answer.
        ticket: u32,
        /// The calls, as a JSON list.
        pending: String,
    },
    /// Nobody waits for this answer any more, so the host should stop its work on it.
    Abandon {
        /// The ticket of an earlier message.
        ticket: u32,
    },
    /// A numbered event, as JSON.
    Event(String),
    /// The run has started, and this is its handle. Its job lasts until the run has ended.
    Started(LiveRun),
    /// The job's outcome, as JSON. Nothing follows, and its open tickets are void.
    Done(String),
    /// The job could not be done, for this reason. Nothing follows.
    Failed(String),
}

/// A call, as a tool or the policy sees it.
pub struct CallInfo {
    /// Its id in the report.
    pub id: u32,
    /// The name that the script called.
    pub tool: String,
    /// The arguments.
    pub args: Json,
    /// Its [idempotency key](Call::key).
    pub key: String,
}

impl From<&Call> for CallInfo {
    fn from(call: &Call) -> Self {
        Self { id: call.id(), tool: call.tool().into(), args: call.args().clone(), key: call.key() }
    }
}

/// What a host says to a ticket.
pub enum Answer {
    /// A result, or what the host was asked for.
    Value(Json),
    /// A failure whose message the script may read.
    Error(String),
    /// As `Error`, for a call that may have taken effect.
    Unknown(String),
    /// As `Error` or `Unknown`, with data for the script: the JSON `{message, data, unknown?}`.
    Detailed(String),
    /// A failure that the script must not read. The host has logged it.
    Hidden(String),
    /// The call waits for a ruling.
    Deferred,
}

impl Answer {
    /// The answer whose variant has this name in lower case. Any other name is `Hidden`.
    pub fn new(kind: &str, text: String) -> Self {
        match kind {
            "value" => {
                Json::try_from(text).map_or_else(|it| Self::Hidden(it.to_string()), Self::Value)
            }
            "error" => Self::Error(text),
            "unknown" => Self::Unknown(text),
            "detailed" => Self::Detailed(text),
            "deferred" => Self::Deferred,
            _ => Self::Hidden(text),
        }
    }

    /// Reads a value. Any other answer is the error.
    pub(crate) fn read<T: serde::de::DeserializeOwned>(self) -> crate::Result<T> {
        match self {
            Self::Value(json) => crate::read(json.text()),
            Self::Error(text) | Self::Unknown(text) | Self::Detailed(text) | Self::Hidden(text) => {
                Err(text.into())
            }
            Self::Deferred => Err("only a tool can defer its answer".into()),
        }
    }
}
