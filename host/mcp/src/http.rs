//! The HTTP client, for a server and for signing in to it.

use std::collections::{BTreeMap, HashMap};

use reqwest::header::{HeaderName, HeaderValue};
use reqwest::redirect::{Attempt, Policy};
use reqwest::{Client, StatusCode, Url};

const MAX_REDIRECTS: usize = 5;

pub(crate) type Headers = HashMap<HeaderName, HeaderValue>;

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
