//! Where the messages of one connection become text, and text becomes messages.
//!
//! rmcp holds a message as a tree, which can take a hundred times its text and rounds long numbers.
//! It also refuses a whole message for one odd field. So arguments and replies go past it as text,
//! and it gets only small messages. An error that rmcp gives thus never comes from the server.

use std::error::Error;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use futures_util::FutureExt;
use rmcp::model::{
    CancelledNotificationParam, ClientJsonRpcMessage, ClientRequest, GetExtensions, JsonRpcMessage,
    RequestId, ServerJsonRpcMessage, ServerNotification, ServerResult,
};
use rmcp::service::PeerRequestOptions;
use rmcp::{ErrorData, Peer, RoleClient, ServiceError};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use serde_json::value::RawValue;

use super::exchange::{
    Exchange, Outcome, Progress, RequestFailure, SMALL_BYTES, Waiting, error_code,
};
use super::handshake::{self, Opening};
use super::stray::{self, Found};
use super::values::{is_blank, rpc_error, rpc_message};
use crate::json_parts::{count_values, fields, keys, string};
use crate::lines::Line;
use crate::unanswered::Unanswered;

const SMALL_VALUES: usize = 10_000;
const MAX_ERROR_BYTES: usize = 64 << 10;
/// The most bytes in the id and method of a server's request.
const MAX_REQUEST_BYTES: usize = 1 << 10;
/// The most requests that a server may have open. Further ones are dropped, since to stop reading
/// would hold up the results behind them.
const MAX_OPEN_REQUESTS: usize = 256;
/// The most messages that are taken from one line, as they are all held at once.
const MAX_MESSAGES_IN_LINE: usize = 1024;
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
    waiting: Mutex<Waiting>,
    /// Our opening request, until it is answered.
    opening: Mutex<Option<(RequestId, Opening)>>,
    /// The server's requests that we have yet to answer.
    pub unanswered: Unanswered,
    /// Whether no request can reach the server by this connection any more.
    pub is_lost: Flag,
    /// Whether the server keeps a session for us over HTTP.
    pub has_session: Flag,
    /// Whether the stream by which the server would announce a change is broken.
    pub misses_changes: Flag,
    #[cfg(feature = "http")]
    long_replies: Arc<tokio::sync::Semaphore>,
}

#[derive(Default)]
pub(super) struct Flag(AtomicBool);

/// A message, ready to be sent.
pub(super) struct Outgoing {
    pub text: String,
    pub headers: Vec<(String, String)>,
}

impl Flag {
    pub fn get(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub fn set(&self, value: bool) {
        self.0.store(value, Ordering::Relaxed);
    }
}

impl Wire {
    pub fn new() -> Arc<Self> {
        Arc::new(Self {
            waiting: Mutex::default(),
            opening: Mutex::default(),
            unanswered: Unanswered::new(MAX_OPEN_REQUESTS),
            is_lost: Flag::default(),
            has_session: Flag::default(),
            misses_changes: Flag::default(),
            #[cfg(feature = "http")]
            long_replies: Arc::new(tokio::sync::Semaphore::new(MAX_LONG_REPLIES)),
        })
    }

    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().expect("nothing panics under this lock")
    }

    fn opening(&self) -> MutexGuard<'_, Option<(RequestId, Opening)>> {
        self.opening.lock().expect("nothing panics under this lock")
    }

    fn exchange(&self, id: &RequestId) -> Option<Arc<Exchange>> {
        self.waiting().get(id)
    }

    /// Sends `request` through `peer`, whose transport uses this wire, and gives the text of its
    /// result. Dropping the future cancels it.
    pub async fn request(
        &self,
        peer: &Peer<RoleClient>,
        mut request: ClientRequest,
        exchange: Exchange,
    ) -> Outcome {
        let exchange = Arc::new(exchange);
        request.extensions_mut().insert(Arc::downgrade(&exchange));
        let woken = async {
            let handle =
                peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await?;
            let id = handle.id.clone();
            let mut sent = Sent { wire: self, peer, id, exchange: &exchange, is_over: false };
            let woken = handle.await_response().await;
            sent.is_over = true;
            woken
        };
        let error = woken.await.err().unwrap_or(ServiceError::UnexpectedResponse);
        let progress = std::mem::replace(&mut *exchange.progress(), Progress::Sent);
        let reason = || match &error {
            ServiceError::TransportClosed => "it stopped".into(),
            ServiceError::McpError(error) => error.message.to_string(),
            error => describe(error),
        };
        match progress {
            Progress::Answered(outcome) => outcome,
            // If someone else still holds the exchange, they are about to write it, and it counts
            // as sent.
            Progress::Unsent if Arc::into_inner(exchange).is_some() => {
                Err(RequestFailure::Unsent(reason()))
            }
            _ if is_unauthorised(&error) => Err(RequestFailure::Unsent(reason())),
            _ => Err(RequestFailure::unknown(reason())),
        }
    }

    /// Turns a message into text. Gives `None` for a request whose caller has given up meanwhile.
    pub fn write(&self, message: &ClientJsonRpcMessage) -> Option<Outgoing> {
        let text = serde_json::to_string(message).expect("a message has a JSON form");
        let mut outgoing = Outgoing { text, headers: Vec::new() };
        let JsonRpcMessage::Request(request) = message else {
            if let JsonRpcMessage::Notification(_) = message {
                self.waiting().count_notification();
            }
            return Some(outgoing);
        };
        let opens = |opening| *self.opening() = Some((request.id.clone(), opening));
        match &request.request {
            ClientRequest::InitializeRequest(_) => opens(Opening::Initialize),
            ClientRequest::DiscoverRequest(_) => opens(Opening::Discover),
            _ => {}
        }
        if let Some(exchange) = request.request.extensions().get::<Weak<Exchange>>() {
            let exchange = exchange.upgrade()?;
            self.waiting().add(request.id.clone(), &exchange);
            outgoing.headers.clone_from(&exchange.headers);
            if !exchange.params.is_empty() {
                outgoing.text = with_params(&outgoing.text, &exchange);
            }
        }
        Some(outgoing)
    }

    /// Notes that the server has not read `message`, though it was written.
    pub fn unsend(&self, message: &ClientJsonRpcMessage) {
        if let JsonRpcMessage::Request(request) = message
            && let Some(exchange) = self.exchange(&request.id)
            && let progress @ Progress::Sent = &mut *exchange.progress()
        {
            *progress = Progress::Unsent;
        }
    }

    /// Whether a message of this length could be of use: the reply to `id`, or else to any request.
    pub fn fits(&self, id: Option<&RequestId>, bytes: usize) -> bool {
        bytes <= SMALL_BYTES
            || match id {
                Some(id) => self.exchange(id).is_some_and(|it| bytes <= it.room),
                None => self.waiting().all().any(|(_, it)| bytes <= it.room),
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

    /// The messages of a line that rmcp is to see. Other output, such as a server's log, and
    /// messages of no use are left out. `asked` is the request that the line answers, if the
    /// transport knows.
    pub fn read(&self, line: Line, asked: Option<&RequestId>) -> Vec<ServerJsonRpcMessage> {
        let mut messages: Vec<_> = match line {
            Line::TooLong { bytes, outline } => {
                answered_id(&outline).map(|id| self.too_long(id, bytes)).into_iter().collect()
            }
            Line::Whole(ref text) if let Some((id, result)) = plain_reply(text) => {
                self.read_result(id, result, text.trim_ascii()).into_iter().collect()
            }
            Line::Whole(text) => {
                let read = |found| match found {
                    Found::Object(object) => self.read_object(object, asked),
                    Found::Broken(outline) => Some(self.ill_formed(answered_id(&outline)?)),
                };
                stray::objects(&text).filter_map(read).take(MAX_MESSAGES_IN_LINE).collect()
            }
        };
        messages.extend(self.waiting().settle_orphans().into_iter().map(wake));
        messages
    }

    fn read_object(&self, text: &str, asked: Option<&RequestId>) -> Option<ServerJsonRpcMessage> {
        const KEYS: [&str; 5] = ["jsonrpc", "id", "method", "result", "error"];
        let [version, id, method, result, error] = fields(text, KEYS);
        let is_reply = result.or(error).is_some();
        // An object with no version may be a line of a log, which would have other keys too.
        let is_bare = || keys(text).all(|key| KEYS.contains(&&*key)) && keys(text).count() > 1;
        if version.is_none() && (id.is_none() || !is_bare()) {
            return None;
        }
        if let Some(method) = method.filter(|_| !is_reply) {
            return match id {
                Some(id) => self.read_request(id, method),
                None => self.read_notification(method, text),
            };
        }
        let id = id.and_then(reply_id).or_else(|| asked.filter(|_| is_reply).cloned());
        if let Some(error) = error.filter(|error| result.is_none() || !is_blank(error)) {
            return self.read_error(id, error, result.filter(|result| !is_blank(result)));
        }
        let result = result.or_else(|| keys(text).any(|key| key == "result").then_some("null"));
        match (id, result) {
            (Some(id), Some(result)) => self.read_result(id, result, text),
            (Some(id), None) => Some(self.ill_formed(id)),
            // Some servers answer each notification, so only a tool's result counts.
            (None, Some(result)) if fields(result, ["content"]) != [None] => {
                let error = format!(r#"{{"message":"its reply has no id","data":{result}}}"#);
                self.read_error(None, &error, None)
            }
            (None, _) => None,
        }
    }

    /// Reads a server's request, without its parameters: we offer nothing that takes any.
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
        // A server's cancel of its own request is ignored. If rmcp dropped our answer, the request
        // would stay open for ever.
        let cancels_request = matches!(&message, JsonRpcMessage::Notification(it) if matches!(
            &it.notification,
            ServerNotification::CancelledNotification(it)
                if it.params.request_id.as_ref().is_some_and(|id| self.unanswered.contains(id))
        ));
        (!cancels_request).then_some(message)
    }

    fn read_result(&self, id: RequestId, result: &str, text: &str) -> Option<ServerJsonRpcMessage> {
        match self.exchange(&id) {
            Some(exchange) if text.len() <= exchange.room => exchange.answer(Ok(result.into())),
            None if is_small(text) => {
                let Some((_, opening)) = self.opening().take_if(|(opening, _)| *opening == id)
                else {
                    return serde_json::from_str(text).ok();
                };
                return Some(match handshake::read(opening, result) {
                    Some(answer) => JsonRpcMessage::response(answer, id),
                    None => self.ill_formed(id),
                });
            }
            _ => return Some(self.too_long(id, text.len())),
        }
        Some(wake(id))
    }

    fn read_error(
        &self,
        id: Option<RequestId>,
        error: &str,
        result: Option<&str>,
    ) -> Option<ServerJsonRpcMessage> {
        let Some(id) = id.or_else(|| Some(self.opening().as_ref()?.0.clone())) else {
            self.waiting().add_orphan(error);
            return None;
        };
        if let Some(exchange) = self.exchange(&id) {
            exchange.answer(Err(RequestFailure::Error(rpc_error(error, result))));
            return Some(wake(id));
        }
        let message = fuelcell::clip(&rpc_message(error), MAX_ERROR_BYTES).into_owned();
        let data = fields(error, ["data"])[0].filter(|data| is_small(data));
        let data = data.and_then(|data| serde_json::from_str(data).ok());
        Some(JsonRpcMessage::error(ErrorData::new(error_code(error), message, data), Some(id)))
    }

    /// Fails the request `id`, whose reply had at least `bytes`, and gives the error for rmcp.
    pub fn too_long(&self, id: RequestId, bytes: usize) -> ServerJsonRpcMessage {
        if let Some(exchange) = self.exchange(&id) {
            exchange.answer(Err(RequestFailure::TooLong { bytes }));
        }
        failure(id, "its reply has more than 1 MiB or 10,000 values")
    }

    fn ill_formed(&self, id: RequestId) -> ServerJsonRpcMessage {
        const REASON: &str = "its reply is not well-formed JSON-RPC";
        if let Some(exchange) = self.exchange(&id) {
            exchange.answer(Err(RequestFailure::unknown(REASON)));
        }
        failure(id, REASON)
    }
}

/// A request that has been handed to rmcp.
struct Sent<'a> {
    wire: &'a Wire,
    peer: &'a Peer<RoleClient>,
    id: RequestId,
    exchange: &'a Exchange,
    is_over: bool,
}

impl Drop for Sent<'_> {
    fn drop(&mut self) {
        self.wire.waiting().remove(&self.id, self.exchange);
        if !self.is_over {
            let cancelled = CancelledNotificationParam::new(Some(self.id.clone()), None);
            // The first poll queues the notification, and the rest would only wait for its writing.
            tokio::task::coop::unconstrained(self.peer.notify_cancelled(cancelled)).now_or_never();
        }
    }
}

fn with_params(request: &str, exchange: &Exchange) -> String {
    const PARAMS: &str = r#""params":{"#;
    let (head, tail) = request.split_once(PARAMS).expect("such a request names what it is for");
    let added: usize =
        exchange.params.iter().map(|(key, it)| key.len() + it.text().len() + 4).sum();
    // The extra byte is for the line end that a pipe adds.
    let mut text = String::with_capacity(request.len() + added + 1);
    text.extend([head, PARAMS]);
    for (key, value) in &exchange.params {
        text.extend(["\"", key, "\":"]);
        // In JSON a line break occurs only between tokens.
        match memchr::memchr2(b'\n', b'\r', value.text().as_bytes()) {
            Some(_) => text.extend(value.text().split(['\n', '\r'])),
            None => text.push_str(value.text()),
        }
        text.push(',');
    }
    text + tail
}

/// An empty reply, with which rmcp wakes the caller whose exchange has the real one.
fn wake(id: RequestId) -> ServerJsonRpcMessage {
    JsonRpcMessage::response(ServerResult::empty(()), id)
}

fn failure(id: RequestId, reason: &'static str) -> ServerJsonRpcMessage {
    JsonRpcMessage::error(ErrorData::internal_error(reason, None), Some(id))
}

fn is_small(json: &str) -> bool {
    json.len() <= SMALL_BYTES && count_values(json) <= SMALL_VALUES
}

/// The id and result of a line that has nothing else, as most have. It takes one pass over the
/// line, where looking for stray output takes two.
fn plain_reply(line: &str) -> Option<(RequestId, &str)> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Reply<'a> {
        #[serde(rename = "jsonrpc")]
        _version: IgnoredAny,
        #[serde(borrow)]
        id: &'a RawValue,
        #[serde(borrow)]
        result: &'a RawValue,
    }
    // serde would also take a list for a reply.
    let reply: Reply = line.starts_with('{').then(|| serde_json::from_str(line).ok())??;
    Some((reply_id(reply.id.get())?, reply.result.get()))
}

/// Reads the id of a reply. Our ids are numbers, which some servers give back as strings or as
/// `1.0`.
pub(super) fn reply_id(id: &str) -> Option<RequestId> {
    let id = id.trim_matches('"');
    id.strip_suffix(".0").unwrap_or(id).parse().ok().map(RequestId::Number)
}

/// The id in the outline of a reply.
fn answered_id(outline: &str) -> Option<RequestId> {
    let [version, id, method] = fields(outline, ["jsonrpc", "id", "method"]);
    reply_id(id.filter(|_| version.is_some() && method.is_none())?)
}

pub(super) fn causes<'e>(
    error: &'e (dyn Error + 'static),
) -> impl Iterator<Item = &'e (dyn Error + 'static)> {
    std::iter::successors(Some(error), |error| (*error).source())
}

/// The root cause alone. The errors around it quote the URL, which may be a credential.
pub(super) fn describe(error: &(dyn Error + 'static)) -> String {
    let text = causes(error).last().unwrap_or(error).to_string();
    text.split(" for url (").next().unwrap_or_default().into()
}

/// Whether the server has turned a request away for want of a sign-in.
#[cfg(feature = "http")]
pub(super) fn is_unauthorised(error: &(dyn Error + 'static)) -> bool {
    causes(error).any(|it| matches!(it.downcast_ref(), Some(super::http::Error::Auth(_))))
}

#[cfg(not(feature = "http"))]
pub(super) fn is_unauthorised(_: &(dyn Error + 'static)) -> bool {
    false
}
