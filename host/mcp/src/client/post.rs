//! Sends a request over HTTP, in rmcp's stead: it would parse a plain JSON reply itself.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::{StreamExt, TryStreamExt};
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{RequestBuilder, Response, StatusCode};
use rmcp::model::JsonRpcMessage;
use rmcp::transport::common::client_side_sse::BoxedSseResponse;
use rmcp::transport::common::http_header::{
    EVENT_STREAM_MIME_TYPE, HEADER_SESSION_ID, JSON_MIME_TYPE,
};
use rmcp::transport::streamable_http_client::StreamableHttpPostResponse as Reply;
use sse_stream::SseStream;

use super::http::Error;
use super::message;

/// The same as rmcp allows in the replies that it reads.
const MAX_MESSAGE_BYTES: usize = 16 << 20;
const TOO_LARGE: Error = Error::ResponseBodyTooLarge { max_size: MAX_MESSAGE_BYTES };

/// Each status means what it does to rmcp.
pub(super) async fn send(request: RequestBuilder, session: Option<&str>) -> Result<Reply, Error> {
    let request = request.header(ACCEPT, format!("{EVENT_STREAM_MIME_TYPE}, {JSON_MIME_TYPE}"));
    let request = session.iter().fold(request, |it, &id| it.header(HEADER_SESSION_ID, id));
    let response = request.send().await?;
    let status = response.status();
    match status {
        StatusCode::ACCEPTED | StatusCode::NO_CONTENT => return Ok(Reply::Accepted),
        StatusCode::NOT_FOUND if session.is_some() => return Err(Error::SessionExpired),
        _ => {}
    }
    let header = |name: &str| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
    let (session, content_type) = (header(HEADER_SESSION_ID), header(CONTENT_TYPE.as_str()));
    let media_type = content_type.as_deref().and_then(|it| it.split(';').next());
    let is = |expected: &str| media_type.is_some_and(|it| it.trim().eq_ignore_ascii_case(expected));
    if status.is_success() && is(EVENT_STREAM_MIME_TYPE) {
        return Ok(Reply::Sse(events(response), session));
    }
    let body = text(response).await?;
    let is_turned_away = matches!(
        status,
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS
    );
    let message = message::read(&body).filter(|message| {
        let fits_status = status.is_success() || matches!(message, JsonRpcMessage::Error(_));
        is(JSON_MIME_TYPE) && fits_status && !is_turned_away
    });
    message.map(|message| Reply::Json(message, session)).ok_or_else(|| {
        // Only a refusal explains itself: a gateway's failure is a page of HTML.
        let reason = if status.is_client_error() { &body } else { "it gave no JSON-RPC reply" };
        Error::UnexpectedServerResponse(format!("HTTP {status}: {reason:.65535}").into())
    })
}

async fn text(mut response: Response) -> Result<String, Error> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > MAX_MESSAGE_BYTES {
            return Err(TOO_LARGE);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(String::from_utf8_lossy(&body).into_owned())
}

fn events(response: Response) -> BoxedSseResponse {
    let bytes_since_event = Arc::new(AtomicUsize::new(0));
    let count = Arc::clone(&bytes_since_event);
    let chunks = response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(|error| io::Error::other(error.without_url()))?;
        let bytes = count.fetch_add(chunk.len(), Ordering::Relaxed) + chunk.len();
        if bytes > MAX_MESSAGE_BYTES { Err(io::Error::other(TOO_LARGE)) } else { Ok(chunk) }
    });
    let events = SseStream::from_bytes_stream(chunks);
    events.inspect_ok(move |_| bytes_since_event.store(0, Ordering::Relaxed)).boxed()
}
