//! Finds the authorisation server that lets clients in to an MCP server.

use std::time::Duration;

use rmcp::transport::auth::{
    AuthorizationManager, AuthorizationMetadata, CredentialStore, InMemoryCredentialStore,
    StoredCredentials,
};
use url::Url;

use super::{OAuth, body, explain};
use crate::http;

pub(super) const TIMEOUT: Duration = Duration::from_secs(30);

/// An authorisation server, for the length of one exchange.
pub(super) struct Issuer {
    pub manager: AuthorizationManager,
    pub metadata: AuthorizationMetadata,
    /// Whether its address was discovered or configured, and not guessed.
    pub is_known: bool,
    /// The manager's own store, in memory. The grant's file is written separately, under its lock.
    pub store: InMemoryCredentialStore,
}

impl Issuer {
    pub async fn find(url: &str, oauth: &OAuth, challenge: Option<&str>) -> Result<Self, String> {
        http::install_tls();
        // A server could point at any address, so a private one is allowed only if the user
        // configured it.
        let is_named =
            oauth.issuer.is_some() || oauth.metadata_url.is_some() || oauth.token_url.is_some();
        let manager = match is_named {
            true => AuthorizationManager::new_allowing_private_addresses(url).await,
            false => AuthorizationManager::new(url).await,
        };
        let (mut manager, store) = (manager.map_err(explain)?, InMemoryCredentialStore::new());
        manager.set_credential_store(store.clone());
        manager.set_allow_missing_response_issuer(is_named);
        if let Some(issuer) = &oauth.issuer {
            manager.set_expected_issuer(issuer).map_err(explain)?;
        }

        let is_spelt_out =
            oauth.token_url.is_some() && (oauth.is_service || oauth.authorization_url.is_some());
        let (mut metadata, is_known) = if let Some(url) = &oauth.metadata_url {
            (fetch(url).await?, true)
        } else if is_spelt_out {
            let mut metadata = AuthorizationMetadata::default();
            metadata.issuer.clone_from(&oauth.issuer);
            // rmcp requires an authorisation endpoint even of a service, which never uses it.
            metadata.authorization_endpoint = oauth.token_url.clone().unwrap_or_default();
            (metadata, true)
        } else {
            let found =
                manager.resolve_metadata_from_challenge(challenge).await.map_err(explain)?;
            (found.metadata, found.source.is_discovered())
        };
        for (endpoint, given) in [
            (&mut metadata.authorization_endpoint, &oauth.authorization_url),
            (&mut metadata.token_endpoint, &oauth.token_url),
        ] {
            *endpoint = given.as_ref().unwrap_or(endpoint).clone();
            check_scheme(endpoint, url)?;
        }
        metadata.registration_endpoint =
            oauth.registration_url.clone().or(metadata.registration_endpoint);
        manager.set_metadata(metadata.clone());
        Ok(Self { manager, metadata, is_known, store })
    }

    /// The credentials that the last exchange gave.
    pub async fn credentials(&self) -> StoredCredentials {
        self.store.load().await.ok().flatten().expect("rmcp stores what an exchange gives")
    }
}

async fn fetch(url: &str) -> Result<AuthorizationMetadata, String> {
    let response = http::client(url)?.get(url).timeout(TIMEOUT).send().await;
    let response = response.and_then(reqwest::Response::error_for_status).map_err(explain);
    let metadata = async { serde_json::from_slice(&body(response?).await?).map_err(explain) };
    metadata.await.map_err(|reason: String| format!("its `authServerMetadataUrl` fails: {reason}"))
}

/// Refuses an endpoint that is less safe than the server itself, since a browser opens one endpoint
/// and secrets go to the other.
fn check_scheme(endpoint: &str, server: &str) -> Result<(), String> {
    let is_safe = Url::parse(endpoint).is_ok_and(|url| match url.scheme() {
        "http" => http::is_loopback(&url) || server.starts_with("http:"),
        scheme => scheme == "https",
    });
    is_safe.then_some(()).ok_or("its authorisation server has an address that is not HTTPS".into())
}

#[test]
fn an_endpoint_is_no_less_safe_than_its_server() {
    let is_safe = |endpoint, server| check_scheme(endpoint, server).is_ok();
    assert!(is_safe("https://id.example/token", "https://mcp.example"));
    assert!(is_safe("http://127.0.0.1:9/token", "https://mcp.example"));
    assert!(is_safe("http://id.example/token", "http://mcp.example"));
    assert!(!is_safe("http://id.example/token", "https://mcp.example"));
    assert!(!is_safe("file:///bin/sh", "http://mcp.example"));
}
