//! Sends a message over HTTP, in rmcp's stead: it would write and parse the JSON itself.

use std::future::ready;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::{StreamExt, TryStreamExt, stream};
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{RequestBuilder, Response, StatusCode};
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, RequestId};
use rmcp::transport::common::client_side_sse::BoxedSseResponse;
use rmcp::transport::common::http_header::{
    EVENT_STREAM_MIME_TYPE, HEADER_SESSION_ID, JSON_MIME_TYPE,
};
use rmcp::transport::streamable_http_client::StreamableHttpPostResponse as Reply;
use sse_stream::{Sse, SseStream};

use super::http::Error;
use super::wire::Wire;
use crate::lines::{Line, mended};

/// How much is read of a reply whose status is a failure.
const MAX_FAILURE_BYTES: usize = 1 << 20;

/// Each status means what it does to rmcp.
pub(super) async fn send<F: Future<Output = Result<Response, Error>>>(
    wire: &Arc<Wire>,
    request: RequestBuilder,
    message: &ClientJsonRpcMessage,
    session: Option<&str>,
    send: impl FnOnce(RequestBuilder) -> F,
) -> Result<Reply, Error> {
    let _share = wire.unanswered.answer(message);
    let outgoing = wire.write(message).ok_or(io::Error::from(io::ErrorKind::Interrupted))?;
    let request = outgoing.headers.iter().fold(request, |it, (name, value)| it.header(name, value));
    let request = request.header(ACCEPT, format!("{EVENT_STREAM_MIME_TYPE}, {JSON_MIME_TYPE}"));
    let request = session.iter().fold(request, |it, &id| it.header(HEADER_SESSION_ID, id));
    let response = send(request.header(CONTENT_TYPE, JSON_MIME_TYPE).body(outgoing.text)).await?;
    let status = response.status();
    let id = match (status, message) {
        (StatusCode::ACCEPTED | StatusCode::NO_CONTENT, _) => return Ok(Reply::Accepted),
        (StatusCode::NOT_FOUND, _) if session.is_some() => return Err(Error::SessionExpired),
        (_, JsonRpcMessage::Request(request)) => &request.id,
        // rmcp would keep a stream open for each such message.
        _ if status.is_success() => return Ok(Reply::Accepted),
        _ => return Err(Error::UnexpectedServerResponse(format!("HTTP {status}").into())),
    };
    let header = |name: &str| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
    let (session, content_type) = (header(HEADER_SESSION_ID), header(CONTENT_TYPE.as_str()));
    let media_type = content_type.as_deref().and_then(|it| it.split(';').next());
    let is = |expected: &str| media_type.is_some_and(|it| it.trim().eq_ignore_ascii_case(expected));
    if status.is_success() && is(EVENT_STREAM_MIME_TYPE) {
        return Ok(Reply::Sse(events(wire, response, id), session));
    }
    let is_result = status.is_success() && is(JSON_MIME_TYPE);
    let fits =
        |bytes| if is_result { wire.fits(Some(id), bytes) } else { bytes <= MAX_FAILURE_BYTES };
    let body = body(wire, id, response, fits).await?;
    if is_result && !fits(body.len()) {
        return Ok(Reply::Json(wire.too_long(id.clone(), body.len()), session));
    }
    let body = mended(body);
    // Only a refusal explains itself: a gateway's failure is a page of HTML.
    let reason = if status.is_client_error() { &body } else { "it gave no JSON-RPC reply" };
    let failure = format!("HTTP {status}: {reason:.65535}");
    let is_turned_away = matches!(
        status,
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS
    );
    let message = (is(JSON_MIME_TYPE) && !is_turned_away).then(|| wire.read(Line::Whole(body)));
    match message.flatten().filter(|it| is_result || matches!(it, JsonRpcMessage::Error(_))) {
        Some(message) => Ok(Reply::Json(message, session)),
        None => Err(Error::UnexpectedServerResponse(failure.into())),
    }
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
        && let Some(chunk) = response.chunk().await?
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
        ready(reply.map(|it| Ok(Sse { data: serde_json::to_string(&it).ok(), ..Sse::default() })))
    });
    reread(wire, events.boxed()).chain(refusal).boxed()
}

/// Leaves in each event only what the wire gives rmcp of it.
pub(super) fn reread(wire: &Arc<Wire>, events: BoxedSseResponse) -> BoxedSseResponse {
    let wire = Arc::clone(wire);
    let events = events.map_ok(move |mut event| {
        let data = event
            .data
            .take()
            .filter(|_| matches!(event.event.as_deref(), None | Some("" | "message")));
        let message = data.and_then(|data| wire.read(Line::Whole(mended(data.into()))));
        Sse { data: message.and_then(|message| serde_json::to_string(&message).ok()), ..event }
    });
    events.boxed()
}
