//! Our requests that wait for their replies, and the parts of both that rmcp does not see.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use fuelcell::Json;
use rmcp::model::{ErrorCode, RequestId};

use super::values::rpc_error;
use crate::json_parts::fields;

/// The longest message that rmcp is given to parse, such as a handshake. Every reply may be at
/// least this long.
pub(super) const SMALL_BYTES: usize = 1 << 20;

/// One request and its reply.
#[derive(Default)]
pub(super) struct Exchange {
    /// Further members of the request's `params`.
    pub params: Vec<(&'static str, Json)>,
    /// Further headers, if the request goes over HTTP.
    pub headers: Vec<(String, String)>,
    /// The most bytes that the reply may have.
    pub room: usize,
    progress: Mutex<Progress>,
    /// The permit to read a long reply. It is kept here so that it is freed when the caller gives
    /// up, whatever the server does.
    #[cfg(feature = "http")]
    pub turn: std::sync::OnceLock<tokio::sync::OwnedSemaphorePermit>,
}

#[derive(Default)]
pub(super) enum Progress {
    /// The server has not got the request, or has turned it away unread.
    #[default]
    Unsent,
    Sent,
    /// The request was sent, and an error with no id has come since, which may be its reply.
    Suspect,
    Answered(Outcome),
}

pub(super) type Outcome = Result<String, RequestFailure>;

/// Why a request has no result.
#[derive(Clone)]
pub(super) enum RequestFailure {
    /// The server says that it failed.
    Error(Details),
    /// The request never ran, for this reason.
    Unsent(String),
    /// The request may have taken effect.
    Unknown(Details),
    TooLong {
        bytes: usize,
    },
}

/// The message and the data of a failure.
#[derive(Clone)]
pub(super) struct Details {
    pub message: String,
    pub data: Option<Json>,
}

impl Exchange {
    pub fn new(room: usize) -> Self {
        Self { room: room.max(SMALL_BYTES), ..Self::default() }
    }

    pub fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().expect("nothing panics under this lock")
    }

    /// Records the reply, unless there is one already.
    pub fn answer(&self, outcome: Outcome) {
        let mut progress = self.progress();
        if !matches!(*progress, Progress::Answered(_)) {
            *progress = Progress::Answered(outcome);
        }
    }
}

impl RequestFailure {
    pub fn unknown(reason: impl Into<String>) -> Self {
        Self::Unknown(Details { message: reason.into(), data: None })
    }

    pub fn into_reason(self) -> String {
        match self {
            Self::Error(details) | Self::Unknown(details) => details.message,
            Self::Unsent(reason) => reason,
            Self::TooLong { bytes } => format!("its reply has {bytes} bytes or more"),
        }
    }
}

pub(super) fn error_code(error: &str) -> ErrorCode {
    let code = fields(error, ["code"])[0].and_then(|code| code.parse().ok());
    code.map_or(ErrorCode::INTERNAL_ERROR, ErrorCode)
}

/// The requests that have been written, for as long as their callers wait.
///
/// A server that cannot read a request, or crashes on it, often sends an error whose id is null.
/// That error belongs to one of the requests that were waiting. Which one becomes clear once the
/// others have their replies.
#[derive(Default)]
pub(super) struct Waiting {
    requests: HashMap<RequestId, Weak<Exchange>>,
    /// The errors that name no request, and whose requests are not yet known.
    orphans: Vec<Details>,
    /// How many notifications have gone out since the last reply.
    notifications: usize,
}

impl Waiting {
    pub fn add(&mut self, id: RequestId, exchange: &Arc<Exchange>) {
        *exchange.progress() = Progress::Sent;
        self.requests.insert(id, Arc::downgrade(exchange));
    }

    pub fn count_notification(&mut self) {
        self.notifications += 1;
    }

    pub fn get(&self, id: &RequestId) -> Option<Arc<Exchange>> {
        self.requests.get(id)?.upgrade()
    }

    pub fn all(&self) -> impl Iterator<Item = (&RequestId, Arc<Exchange>)> {
        self.requests.iter().filter_map(|(id, exchange)| Some((id, exchange.upgrade()?)))
    }

    pub fn remove(&mut self, id: &RequestId, exchange: &Exchange) {
        self.requests.remove(id);
        match *exchange.progress() {
            // An error with no id may have been this request's, and must not be given to another.
            Progress::Suspect => drop(self.orphans.pop()),
            Progress::Answered(_) => self.notifications = 0,
            Progress::Unsent | Progress::Sent => {}
        }
    }

    pub fn add_orphan(&mut self, error: &str) {
        // Some servers refuse each notification that they do not know, and go on.
        let is_refusal =
            [ErrorCode::METHOD_NOT_FOUND, ErrorCode::INVALID_REQUEST].contains(&error_code(error));
        let has_call = self.all().any(|(_, exchange)| !exchange.params.is_empty());
        if self.notifications > 0 && (is_refusal || !has_call) {
            self.notifications -= 1;
            return;
        }
        let mut suspects = 0;
        for (_, exchange) in self.all() {
            let mut progress = exchange.progress();
            if matches!(*progress, Progress::Sent | Progress::Suspect) {
                (*progress, suspects) = (Progress::Suspect, suspects + 1);
            }
        }
        self.orphans.extend((suspects > self.orphans.len()).then(|| rpc_error(error, None)));
    }

    /// Answers the suspect requests once there is an error for each, and gives their ids. Which
    /// error is whose stays a guess, so each outcome is unknown.
    pub fn settle_orphans(&mut self) -> Vec<RequestId> {
        if self.orphans.is_empty() {
            return Vec::new();
        }
        let is_suspect = |it: &Exchange| matches!(*it.progress(), Progress::Suspect);
        let suspects = self.all().filter(|(_, it)| is_suspect(it));
        let mut suspects: Vec<_> = suspects.map(|(id, it)| (id.clone(), it)).collect();
        if suspects.len() > self.orphans.len() {
            return Vec::new();
        }
        suspects.sort_by_key(|(id, _)| if let RequestId::Number(id) = id { *id } else { 0 });
        let settle = |((id, exchange), details): ((_, Arc<Exchange>), _)| {
            exchange.answer(Err(RequestFailure::Unknown(details)));
            id
        };
        suspects.into_iter().zip(std::mem::take(&mut self.orphans)).map(settle).collect()
    }
}
