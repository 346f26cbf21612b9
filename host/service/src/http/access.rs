//! Who may ask: the site that a request names, and its token.

use std::net::IpAddr;
use std::sync::Arc;

use axum::Extension;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use futures_util::{StreamExt, stream};

use super::tenant::Tenant;
use super::{App, Problem, Service};
use crate::secret::hash;
use crate::store::TOKEN_CACHE_TIME;

/// Keeps other sites' pages out, also those that point a name of their own at this server.
pub(super) async fn check_site(
    State(service): App,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let refuse = |message| Err(Problem::new(StatusCode::FORBIDDEN, message));
    let is_listed = |name: &str| service.hosts.iter().any(|host| host.eq_ignore_ascii_case(name));
    let host =
        text(request.headers(), header::HOST).and_then(|host| host.parse::<Authority>().ok());
    let Some(host) =
        host.filter(|it| is_own_name(it.host()) || is_listed(it.host()) || is_listed(it.as_str()))
    else {
        return refuse("the server does not go by this Host: name it with --allow-host");
    };
    if let Some(origin) = request.headers().get(header::ORIGIN) {
        let site = origin
            .to_str()
            .ok()
            .and_then(|it| it.strip_prefix("http://").or(it.strip_prefix("https://")));
        // A proxy may put the server's own address in place of the Host that the browser sent.
        if !site.is_some_and(|site| host == site || is_listed(site)) {
            return refuse("the request's Origin is another site");
        }
    }
    let mut response = next.run(request).await;
    let headers = response.headers_mut();
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    Ok(response)
}

/// Whether `host` is `localhost` or an address, which nobody else can point at this server.
fn is_own_name(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}

pub(super) fn text(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// The tenant whose bearer token the request has.
pub(super) type Caller = Extension<Arc<Tenant>>;

/// Finds the [`Caller`]. An answer can be long in coming, so none is sent once the token is revoked.
pub(super) async fn check_token(
    State(service): App,
    mut request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let refuse = |message| Problem::new(StatusCode::UNAUTHORIZED, message);
    let unknown = || refuse("the token is unknown, or was revoked");
    let (_, secret) = text(request.headers(), header::AUTHORIZATION)
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .ok_or_else(|| {
            refuse("send `Authorization: Bearer TOKEN`, with one from `fuelcell tokens create`")
        })?;
    let hash = hash([secret.trim()]);
    let tenant = service.tenants.find(service.runs.store(), &hash).await?.ok_or_else(unknown)?;
    request.extensions_mut().insert(tenant);

    let response = next.run(request).await;
    if response.status().is_success() && is_revoked(&service, &hash).await {
        return Err(unknown());
    }
    let is_stream = text(response.headers(), header::CONTENT_TYPE) == Some("text/event-stream");
    Ok(if is_stream { response.map(|body| until_revoked(body, service, hash)) } else { response })
}

/// Whether the token is known to be gone. If the store is down, it counts as still valid.
async fn is_revoked(service: &Service, hash: &str) -> bool {
    matches!(service.tenants.find(service.runs.store(), hash).await, Ok(None))
}

fn until_revoked(body: Body, service: Arc<Service>, hash: String) -> Body {
    let state = (body.into_data_stream(), service, hash);
    Body::from_stream(stream::unfold(state, |(mut parts, service, hash)| async move {
        loop {
            let part = tokio::time::timeout(TOKEN_CACHE_TIME, parts.next()).await;
            if is_revoked(&service, &hash).await {
                return None;
            }
            if let Ok(part) = part {
                return Some((part?, (parts, service, hash)));
            }
        }
    }))
}
