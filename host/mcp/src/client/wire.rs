//! Where the messages of one connection become text, and text becomes messages.
//!
//! rmcp holds a message as a tree, which can take a hundred times its text and rounds long numbers.
//! So arguments, results and tool lists go past it as text, and it gets only small messages.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use fuelcell::Json;
use futures_util::FutureExt;
use rmcp::model::{
    CancelledNotificationParam, ClientJsonRpcMessage, ClientRequest, ErrorCode, GetExtensions,
    JsonRpcMessage, RequestId, ServerJsonRpcMessage, ServerNotification, ServerResult,
};
use rmcp::service::PeerRequestOptions;
use rmcp::{ErrorData, Peer, RoleClient, ServiceError};
use serde_json::json;

use crate::lines::{Line, Outline};
use crate::tokens::{count_values, fields, string};
use crate::unanswered::Unanswered;

/// Marks the error that takes the place of a reply which cannot be read.
pub(super) const UNREADABLE: ErrorCode = ErrorCode(i32::MIN);
/// The most that rmcp is given to parse, as of a handshake.
const SMALL_BYTES: usize = 1 << 20;
const SMALL_VALUES: usize = 10_000;
const MAX_ERROR_BYTES: usize = 64 << 10;
/// The id and method of a server's request.
const MAX_REQUEST_BYTES: usize = 1 << 10;
/// Further requests are dropped. To stop reading would hold up the results behind them.
const MAX_OPEN_REQUESTS: usize = 256;
/// Over HTTP replies come side by side, so only a few at a time are read past this length.
#[cfg(feature = "http")]
const LONG_BYTES: usize = 4 << 20;
#[cfg(feature = "http")]
const MAX_LONG_REPLIES: usize = 2;
/// The notifications that a client of tools has a use for.
const HEEDED: [&str; 3] = [
    "notifications/cancelled",
    "notifications/subscriptions/acknowledged",
    "notifications/tools/list_changed",
];

pub(super) struct Wire {
    /// Our requests that have been written, for as long as their callers wait.
    waiting: Mutex<HashMap<RequestId, Weak<Exchange>>>,
    /// The server's requests.
    pub unanswered: Unanswered,
    #[cfg(feature = "http")]
    long_replies: Arc<tokio::sync::Semaphore>,
}

/// The parts of a request and its reply that rmcp does not see.
#[derive(Default)]
pub(super) struct Exchange {
    args: Option<Json>,
    /// Only for HTTP.
    headers: Vec<(String, String)>,
    /// The most bytes that the reply may have.
    room: usize,
    reply: Mutex<Option<Reply>>,
    /// A long reply's turn, which so ends when the caller gives up, whatever the server does.
    #[cfg(feature = "http")]
    turn: std::sync::OnceLock<tokio::sync::OwnedSemaphorePermit>,
}

pub(super) enum Reply {
    /// The text of the result.
    Whole(String),
    TooLong {
        bytes: usize,
    },
}

/// A message, ready to be sent.
pub(super) struct Outgoing {
    pub text: String,
    pub headers: Vec<(String, String)>,
}

impl Exchange {
    pub fn new(room: usize) -> Self {
        Self { room: room.max(SMALL_BYTES), ..Self::default() }
    }

    pub fn with_args(self, args: Json, headers: Vec<(String, String)>) -> Self {
        Self { args: Some(args), headers, ..self }
    }

    fn reply(&self) -> MutexGuard<'_, Option<Reply>> {
        self.reply.lock().expect("nothing panics under this lock")
    }
}

impl Wire {
    pub fn new() -> Arc<Self> {
        Arc::new(Self {
            waiting: Mutex::default(),
            unanswered: Unanswered::new(MAX_OPEN_REQUESTS),
            #[cfg(feature = "http")]
            long_replies: Arc::new(tokio::sync::Semaphore::new(MAX_LONG_REPLIES)),
        })
    }

    fn waiting(&self) -> MutexGuard<'_, HashMap<RequestId, Weak<Exchange>>> {
        self.waiting.lock().expect("nothing panics under this lock")
    }

    fn exchange(&self, id: &RequestId) -> Option<Arc<Exchange>> {
        self.waiting().get(id)?.upgrade()
    }

    /// Sends `request` through `peer`, whose transport uses this wire. Dropping the future cancels it.
    pub async fn request(
        &self,
        peer: &Peer<RoleClient>,
        mut request: ClientRequest,
        exchange: Exchange,
    ) -> Result<Reply, ServiceError> {
        let exchange = Arc::new(exchange);
        request.extensions_mut().insert(Arc::downgrade(&exchange));
        let handle =
            peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await?;
        let mut sent = Sent { wire: self, peer, id: handle.id.clone(), is_answered: false };
        let answer = handle.await_response().await;
        sent.is_answered = true;
        answer.and_then(|_| exchange.reply().take().ok_or(ServiceError::UnexpectedResponse))
    }

    /// `None` for a request whose caller has given up meanwhile.
    pub fn write(&self, message: &ClientJsonRpcMessage) -> Option<Outgoing> {
        let text = serde_json::to_string(message).expect("a message has a JSON form");
        let mut outgoing = Outgoing { text, headers: Vec::new() };
        if let JsonRpcMessage::Request(request) = message
            && let Some(waiting) = request.request.extensions().get::<Weak<Exchange>>()
        {
            let exchange = waiting.upgrade()?;
            self.waiting().insert(request.id.clone(), waiting.clone());
            outgoing.headers.clone_from(&exchange.headers);
            if let Some(args) = &exchange.args {
                let params = r#""params":{"#;
                let (head, tail) = outgoing.text.split_once(params).expect("a call has a name");
                // In JSON a line break occurs only between tokens.
                let args = args.text().split(['\n', '\r']);
                let head = [head, params, r#""arguments":"#];
                outgoing.text = head.into_iter().chain(args).chain([",", tail]).collect();
            }
        }
        Some(outgoing)
    }

    /// Whether a message of this length could be of use: the reply to `id`, or else to any request.
    pub fn fits(&self, id: Option<&RequestId>, bytes: usize) -> bool {
        let fits = |waiting: &Weak<Exchange>| waiting.upgrade().is_some_and(|it| bytes <= it.room);
        bytes <= SMALL_BYTES
            || match id {
                Some(id) => self.waiting().get(id).is_some_and(fits),
                None => self.waiting().values().any(fits),
            }
    }

    /// Waits until more may be read of the reply to `id`, which has `bytes` so far.
    #[cfg(feature = "http")]
    pub async fn wait_for_turn(&self, id: &RequestId, bytes: usize) {
        if bytes > LONG_BYTES
            && self.exchange(id).is_some_and(|exchange| exchange.turn.get().is_none())
            && let Ok(turn) = Arc::clone(&self.long_replies).acquire_owned().await
            && let Some(exchange) = self.exchange(id)
        {
            _ = exchange.turn.set(turn);
        }
    }

    /// What rmcp is to see of a line. `None` for what is no message, such as a line of a server's
    /// log, or is of no use.
    pub fn read(&self, line: Line) -> Option<ServerJsonRpcMessage> {
        let text = match line {
            Line::Whole(text) => text,
            Line::TooLong { bytes, outline } => {
                return Some(self.too_long(answered_id(&outline)?, bytes));
            }
        };
        let [version, id, method, result, error] =
            fields(&text, ["jsonrpc", "id", "method", "result", "error"]);
        let message = version.and_then(|_| match (method, id, result, error) {
            (Some(method), Some(id), ..) => self.read_request(id, method),
            (Some(method), None, ..) => self.read_notification(method, &text),
            (None, _, _, Some(error)) => Some(read_error(id.and_then(reply_id), error)),
            (None, ..) => self.read_result(reply_id(id?)?, result?, &text),
        });
        if message.is_some() || method.is_some() {
            return message;
        }
        Some(unreadable(answered_id(&Outline::of(&text))?, "its reply is not well-formed JSON-RPC"))
    }

    /// We offer a server nothing that takes parameters, so they are left out.
    fn read_request(&self, id: &str, method: &str) -> Option<ServerJsonRpcMessage> {
        let is_short = id.len() + method.len() <= MAX_REQUEST_BYTES;
        let id: RequestId = is_short.then(|| serde_json::from_str(id).ok())??;
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": string(method)? });
        let request = serde_json::from_value(request).ok()?;
        self.unanswered.admit(&id, 1).then_some(request)
    }

    fn read_notification(&self, method: &str, text: &str) -> Option<ServerJsonRpcMessage> {
        let is_heeded = HEEDED.contains(&&*string(method)?) && is_small(text);
        let message: ServerJsonRpcMessage =
            is_heeded.then(|| serde_json::from_str(text).ok())??;
        // A request is answered at once. If rmcp dropped that answer, it would stay open for ever.
        let cancels_request = matches!(&message, JsonRpcMessage::Notification(it) if matches!(
            &it.notification,
            ServerNotification::CancelledNotification(it)
                if it.params.request_id.as_ref().is_some_and(|id| self.unanswered.contains(id))
        ));
        (!cancels_request).then_some(message)
    }

    fn read_result(&self, id: RequestId, result: &str, text: &str) -> Option<ServerJsonRpcMessage> {
        match self.exchange(&id) {
            Some(exchange) if text.len() <= exchange.room => {
                Some(deliver(id, &exchange, Reply::Whole(result.into())))
            }
            None if is_small(text) => serde_json::from_str(text).ok(),
            _ => Some(self.too_long(id, text.len())),
        }
    }

    /// Stands for the reply to `id`, which had at least `bytes`.
    pub fn too_long(&self, id: RequestId, bytes: usize) -> ServerJsonRpcMessage {
        match self.exchange(&id) {
            Some(exchange) => deliver(id, &exchange, Reply::TooLong { bytes }),
            None => unreadable(id, "its reply has more than 1 MiB or 10,000 values"),
        }
    }
}

/// A request that has been handed to rmcp.
struct Sent<'a> {
    wire: &'a Wire,
    peer: &'a Peer<RoleClient>,
    id: RequestId,
    is_answered: bool,
}

impl Drop for Sent<'_> {
    fn drop(&mut self) {
        self.wire.waiting().remove(&self.id);
        if !self.is_answered {
            let cancelled = CancelledNotificationParam::new(Some(self.id.clone()), None);
            // The first poll queues the notification, and the rest would only wait for its writing.
            tokio::task::coop::unconstrained(self.peer.notify_cancelled(cancelled)).now_or_never();
        }
    }
}

/// Leaves the reply for its caller, and gives rmcp an empty one that wakes it.
fn deliver(id: RequestId, exchange: &Exchange, reply: Reply) -> ServerJsonRpcMessage {
    exchange.reply().get_or_insert(reply);
    JsonRpcMessage::response(ServerResult::empty(()), id)
}

fn read_error(id: Option<RequestId>, error: &str) -> ServerJsonRpcMessage {
    let [code, message, data] = fields(error, ["code", "message", "data"]);
    let code = code.and_then(|code| code.parse().ok()).map_or(ErrorCode::INTERNAL_ERROR, ErrorCode);
    let message = message.and_then(string).unwrap_or(error.into());
    let message = fuelcell::clip(&message, MAX_ERROR_BYTES).into_owned();
    let data = data.filter(|data| is_small(data)).and_then(|data| serde_json::from_str(data).ok());
    JsonRpcMessage::error(ErrorData::new(code, message, data), id)
}

fn unreadable(id: RequestId, reason: &'static str) -> ServerJsonRpcMessage {
    JsonRpcMessage::error(ErrorData::new(UNREADABLE, reason, None), Some(id))
}

fn is_small(json: &str) -> bool {
    json.len() <= SMALL_BYTES && count_values(json) <= SMALL_VALUES
}

/// Our ids are numbers, which some servers give back as strings.
fn reply_id(id: &str) -> Option<RequestId> {
    id.trim_matches('"').parse().ok().map(RequestId::Number)
}

/// The id in the outline of a reply.
fn answered_id(outline: &str) -> Option<RequestId> {
    let [version, id, method] = fields(outline, ["jsonrpc", "id", "method"]);
    reply_id(id.filter(|_| version.is_some() && method.is_none())?)
}
