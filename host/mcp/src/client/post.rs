//! Sends a message over HTTP in place of rmcp, which would write and parse the JSON itself.

use std::future::ready;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{RequestBuilder, Response, StatusCode};
use rmcp::model::{
    ClientJsonRpcMessage, JsonRpcMessage, JsonRpcRequest, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::common::client_side_sse::BoxedSseResponse;
use rmcp::transport::common::http_header::{
    EVENT_STREAM_MIME_TYPE, HEADER_SESSION_ID, JSON_MIME_TYPE,
};
use rmcp::transport::streamable_http_client::StreamableHttpPostResponse as Reply;
use serde_json::json;
use sse_stream::{Sse, SseStream};
use tokio::time::timeout;

use super::http::Error;
use super::wire::{Wire, causes, describe, reply_id};
use crate::json_parts::fields;
use crate::lines::{Line, mended};

/// How much is read of a reply whose status is a failure.
const MAX_FAILURE_BYTES: usize = 1 << 20;
/// The longest failure that is searched for words about a session. A longer one is a gateway's
/// page.
const MAX_SEARCHED_BYTES: usize = 1 << 10;
const PING_PATIENCE: Duration = Duration::from_secs(5);

/// Posts `message`, and gives its reply. It tells the wire of a request that never ran, and of a
/// session that is gone.
pub(super) async fn send<F: Future<Output = Result<Response, Error>>>(
    wire: &Arc<Wire>,
    request: RequestBuilder,
    message: &ClientJsonRpcMessage,
    session: Option<&str>,
    send: impl Fn(RequestBuilder) -> F,
) -> Result<Reply, Error> {
    let _share = wire.unanswered.answer(message);
    let outgoing = wire.write(message).ok_or(io::Error::from(io::ErrorKind::Interrupted))?;
    let request = outgoing.headers.iter().fold(request, |it, (name, value)| it.header(name, value));
    let request = request.header(ACCEPT, format!("{EVENT_STREAM_MIME_TYPE}, {JSON_MIME_TYPE}"));
    let request = session.iter().fold(request, |it, &id| it.header(HEADER_SESSION_ID, id));
    wire.has_session.set(session.is_some());
    let request = request.header(CONTENT_TYPE, JSON_MIME_TYPE);
    let probe = session.and_then(|_| request.try_clone());
    let response = match send(request.body(outgoing.text)).await {
        Err(Error::Client(error)) if error.is_connect() => {
            wire.unsend(message);
            // A refused connection shows that the server has stopped. After any other network error
            // its session may live on.
            let kinds =
                causes(&error).filter_map(|it| Some(it.downcast_ref::<io::Error>()?.kind()));
            if kinds.last() == Some(io::ErrorKind::ConnectionRefused) {
                wire.is_lost.set(true);
            }
            return Err(failure(format!("it cannot be reached: {}", describe(&error))));
        }
        Err(Error::Client(error)) => return Err(broken(error)),
        response => response?,
    };
    let status = response.status();
    // Only a request has a reply. For other messages rmcp would keep a stream open, or give the
    // server up after a failure.
    let JsonRpcMessage::Request(JsonRpcRequest { id, .. }) = message else {
        return Ok(Reply::Accepted);
    };
    let header = |name: &str| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
    let (new_session, content_type) = (header(HEADER_SESSION_ID), header(CONTENT_TYPE.as_str()));
    let media_type = content_type.as_deref().and_then(|it| it.split(';').next());
    let is_stream =
        media_type.is_some_and(|it| it.trim().eq_ignore_ascii_case(EVENT_STREAM_MIME_TYPE));
    if status.is_success() && is_stream {
        return Ok(Reply::Sse(events(wire, response, id), new_session));
    }
    let fits = |bytes| match status.is_success() {
        true => wire.fits(Some(id), bytes),
        false => bytes <= MAX_FAILURE_BYTES,
    };
    let body = body(wire, id, response, fits).await?;
    if status.is_success() && !fits(body.len()) {
        return Ok(Reply::Json(wire.too_long(id.clone(), body.len()), new_session));
    }
    let body = mended(body);
    if !status.is_success() {
        // A tool's own failure may mention a session too, so a ping checks whether the session is
        // really gone.
        let mut is_forgotten = false;
        if let Some(probe) = probe.filter(|_| blames_session(status, &body)) {
            let ping = json!({ "jsonrpc": "2.0", "id": format!("ping-{id}"), "method": "ping" });
            let answer = timeout(PING_PATIENCE, send(probe.body(ping.to_string()))).await;
            is_forgotten = matches!(answer, Ok(Ok(answer)) if answer.status() == status);
        }
        check_failure(wire, message, id, status, &body, is_forgotten)?;
    }
    let mut replies = wire.read(Line::Whole(body), Some(id)).into_iter();
    match replies.find(|reply| answers(reply, id)) {
        Some(reply) => Ok(Reply::Json(reply, new_session)),
        // The reply may come by the stream that answers no POST.
        None if matches!(status.as_u16(), 202 | 204) => Ok(Reply::Accepted),
        None => Err(failure(format!("HTTP {status}: it gave no JSON-RPC reply"))),
    }
}

/// Whether a failure's body says that the session is gone. The protocol's answer is 404, but many
/// servers only say so in words.
fn blames_session(status: StatusCode, body: &str) -> bool {
    let words = if body.len() <= MAX_SEARCHED_BYTES { body.to_lowercase() } else { String::new() };
    status != StatusCode::TOO_MANY_REQUESTS
        && (words.contains("session") || words.contains("not initialized"))
}

/// Checks a response whose status is a failure. It passes only if its body is the server's own
/// JSON-RPC error.
fn check_failure(
    wire: &Wire,
    message: &ClientJsonRpcMessage,
    id: &RequestId,
    status: StatusCode,
    body: &str,
    is_forgotten: bool,
) -> Result<(), Error> {
    let [version, echoed, error] = fields(body, ["jsonrpc", "id", "error"]);
    let error = error.filter(|_| version.is_some());
    let names_request = error.is_some() && echoed.and_then(reply_id).as_ref() == Some(id);
    let is_lost = is_forgotten || status == StatusCode::NOT_FOUND && !names_request;
    if is_lost {
        wire.is_lost.set(true);
    }
    let is_turned_away = is_lost || matches!(status.as_u16(), 401 | 403 | 429);
    // With these statuses someone gave up waiting, a gateway lost the server, or the server broke
    // down on the way.
    let is_in_doubt = matches!(status.as_u16(), 408 | 499 | 502 | 504)
        || status.is_server_error() && !names_request;
    if error.is_some() && !is_turned_away && !is_in_doubt {
        return Ok(());
    }
    if !is_in_doubt && !status.is_server_error() {
        wire.unsend(message);
    }
    let is_page = body.trim_start().starts_with('<') || body.trim().is_empty();
    let reason =
        if is_page && !status.is_client_error() { "it gave no JSON-RPC reply" } else { body };
    Err(failure(format!("HTTP {status}: {reason:.65535}")))
}

fn answers(message: &ServerJsonRpcMessage, id: &RequestId) -> bool {
    match message {
        JsonRpcMessage::Response(response) => response.id == *id,
        JsonRpcMessage::Error(error) => error.id.as_ref() == Some(id),
        _ => false,
    }
}

/// Wraps a reason as an I/O error, whose source rmcp keeps. It hides that of its client's errors.
fn failure(reason: String) -> Error {
    io::Error::other(reason).into()
}

fn broken(error: reqwest::Error) -> Error {
    failure(format!("the connection broke: {}", describe(&error)))
}

/// The body, up to the chunk with which it no longer fits.
async fn body(
    wire: &Wire,
    id: &RequestId,
    mut response: Response,
    fits: impl Fn(usize) -> bool,
) -> Result<Vec<u8>, Error> {
    let mut body = Vec::new();
    while fits(body.len())
        && let Some(chunk) = response.chunk().await.map_err(broken)?
    {
        body.extend_from_slice(&chunk);
        wire.wait_for_turn(id, body.len()).await;
    }
    Ok(body)
}

/// The events that answer `id`. One that is too long is taken for the reply, and ends them.
fn events(wire: &Arc<Wire>, response: Response, id: &RequestId) -> BoxedSseResponse {
    let state = Arc::new((Arc::clone(wire), id.clone(), AtomicUsize::new(0)));
    let (for_chunks, for_events) = (Arc::clone(&state), Arc::clone(&state));
    let chunks = response.bytes_stream().map_err(reqwest::Error::without_url);
    let chunks = chunks.try_take_while(move |chunk| {
        let (state, length) = (Arc::clone(&for_chunks), chunk.len());
        async move {
            let (wire, id, since_event) = &*state;
            let bytes = since_event.fetch_add(length, Ordering::Relaxed) + length;
            wire.wait_for_turn(id, bytes).await;
            Ok(wire.fits(Some(id), bytes))
        }
    });
    let events = SseStream::from_bytes_stream(chunks);
    let events = events.inspect_ok(move |_| for_events.2.store(0, Ordering::Relaxed));
    let refusal = stream::iter([state]).filter_map(|state| {
        let (wire, id, since_event) = &*state;
        let bytes = since_event.load(Ordering::Relaxed);
        let reply = (!wire.fits(Some(id), bytes)).then(|| wire.too_long(id.clone(), bytes));
        ready(reply.map(|it| Ok(event_of(&it))))
    });
    reread(wire, events.boxed(), Some(id.clone())).chain(refusal).boxed()
}

/// Takes the data out of each event, and adds an event for each message that the wire gives rmcp
/// of it. `asked` is the request that the stream answers, if that is known.
pub(super) fn reread(
    wire: &Arc<Wire>,
    events: BoxedSseResponse,
    asked: Option<RequestId>,
) -> BoxedSseResponse {
    let wire = Arc::clone(wire);
    let events = events.map_ok(move |mut event| {
        let line = event.data.take().map(|data| Line::Whole(mended(data.into())));
        let messages = line.map(|line| wire.read(line, asked.as_ref())).unwrap_or_default();
        stream::iter(
            [event].into_iter().chain(messages.into_iter().map(|it| event_of(&it))).map(Ok),
        )
    });
    events.try_flatten().boxed()
}

fn event_of(message: &ServerJsonRpcMessage) -> Sse {
    Sse { data: serde_json::to_string(message).ok(), ..Sse::default() }
}
