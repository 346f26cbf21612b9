//! A server that is reached over streamable HTTP.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use reqwest::header::{HeaderName, HeaderValue};
use reqwest::redirect::{Attempt, Policy};
use reqwest::{Client, RequestBuilder, Response, StatusCode, Url};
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

const MAX_REDIRECTS: usize = 5;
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
    let client = WiredClient { client: client(url)?, wire, account };
    let mut config = StreamableHttpClientTransportConfig::with_uri(url)
        .custom_headers(self::headers(headers)?)
        // Otherwise rmcp would send the call again in a new session.
        .reinit_on_expired_session(false);
    // rmcp would try for ever to resume the reply of a server that stays down.
    let mut backoff = ExponentialBackoff::default();
    (backoff.base_duration, backoff.max_times) = (FIRST_RESUME_WAIT, Some(MAX_RESUMES));
    config.retry_config = Arc::new(backoff);
    Ok(StreamableHttpClientTransport::with_client(client, config))
}

pub(crate) fn install_tls() {
    // Installing fails only if the program has chosen a provider already.
    #[allow(
        deprecated,
        reason = "the provider with post-quantum key exchange needs a large C build"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
}

pub(crate) fn client(url: &str) -> Result<Client, String> {
    let parsed = Url::parse(url).map_err(|error| format!("its `url` is faulty: {error}"))?;
    install_tls();
    let mut client = Client::builder().redirect(Policy::custom(within_origin));
    if is_loopback(&parsed) {
        // Here a new connection is cheaper than the delayed ACK that a reused one can wait for.
        client = client.no_proxy().pool_max_idle_per_host(0);
    }
    let client = match parsed.scheme() {
        "https" => client,
        // Plain HTTP needs none of the system's certificates, which a container may lack.
        "http" => client.tls_certs_only([]),
        other => return Err(format!("the transport {other:?} is not supported")),
    };
    client.build().map_err(|error| format!("no HTTP client can be built: {error}"))
}

pub(crate) fn headers(headers: &BTreeMap<String, String>) -> Result<Headers, String> {
    let headers = headers.iter().map(|(name, value)| {
        let header = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
        let (name, mut value) = header.ok_or(format!("its header {name:?} is faulty"))?;
        value.set_sensitive(true);
        Ok((name, value))
    });
    headers.collect()
}

/// Follows a redirect only within the origin, so that no header reaches another, and only if a POST
/// stays a POST.
fn within_origin(attempt: Attempt) -> reqwest::redirect::Action {
    let keeps_method =
        matches!(attempt.status(), StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT);
    let visited = attempt.previous();
    let is_home = visited.iter().all(|url| url.origin() == attempt.url().origin());
    if keeps_method && is_home && visited.len() <= MAX_REDIRECTS {
        attempt.follow()
    } else {
        attempt.stop()
    }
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

type Headers = HashMap<HeaderName, HeaderValue>;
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
        self.wire.is_deaf.set(match &events {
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
