//! A server that is reached over streamable HTTP.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use reqwest::{Client, RequestBuilder, Response};
use rmcp::model::ClientJsonRpcMessage;
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::common::client_side_sse::{BoxedSseResponse, ExponentialBackoff};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClient, StreamableHttpClientTransportConfig, StreamableHttpError,
    StreamableHttpPostResponse,
};

use super::post;
use super::wire::Wire;
use crate::auth::Account;
use crate::http::{self, Headers};

/// The first wait before a broken stream is resumed. It doubles, so the stream is given up after
/// about four seconds.
const FIRST_RESUME_WAIT: Duration = Duration::from_millis(250);
const MAX_RESUMES: usize = 4;

pub(super) fn transport(
    wire: Arc<Wire>,
    url: &str,
    headers: &BTreeMap<String, String>,
    account: Option<Arc<Account>>,
) -> Result<StreamableHttpClientTransport<WiredClient>, String> {
    let client = WiredClient { client: http::client(url)?, wire, account };
    let mut config = StreamableHttpClientTransportConfig::with_uri(url)
        .custom_headers(http::headers(headers)?)
        // Otherwise rmcp would send the call again in a new session.
        .reinit_on_expired_session(false);
    // rmcp would try for ever to resume the reply of a server that stays down.
    let mut backoff = ExponentialBackoff::default();
    (backoff.base_duration, backoff.max_times) = (FIRST_RESUME_WAIT, Some(MAX_RESUMES));
    config.retry_config = Arc::new(backoff);
    Ok(StreamableHttpClientTransport::with_client(client, config))
}

/// Passes every message through the wire. rmcp opens the streams that answer no POST, and bounds
/// each of their events at 16 MiB.
#[derive(Clone)]
pub(super) struct WiredClient {
    client: Client,
    wire: Arc<Wire>,
    account: Option<Arc<Account>>,
}

impl WiredClient {
    /// Sends a POST, with the account's token.
    async fn send(&self, request: RequestBuilder) -> Result<Response, Error> {
        match &self.account {
            Some(account) => account.send(request).await,
            None => Ok(request.send().await?),
        }
    }

    async fn token(&self) -> Option<String> {
        self.account.as_ref()?.token().await
    }
}

pub(super) type Error = StreamableHttpError<reqwest::Error>;

impl StreamableHttpClient for WiredClient {
    type Error = reqwest::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<StreamableHttpPostResponse, Error> {
        let request = self.client.post(&*uri).headers(headers.into_iter().collect());
        post::send(&self.wire, request, &message, session.as_deref(), |it| self.send(it)).await
    }

    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<BoxedSseResponse, Error> {
        let token = self.token().await;
        let events = self.client.get_stream(uri, session, last_event, token, headers).await;
        // A server that has no such stream refuses it with a status below 500.
        self.wire.misses_changes.set(match &events {
            Err(Error::HttpStatus(error)) => error.status >= 500,
            Err(Error::Client(error)) => error.status().is_none_or(|it| it.is_server_error()),
            _ => false,
        });
        Ok(post::reread(&self.wire, events?, None))
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<(), Error> {
        self.client.delete_session(uri, session, self.token().await, headers).await
    }
}
