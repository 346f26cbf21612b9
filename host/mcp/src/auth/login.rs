//! Signs a person in to a server, through their browser.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use reqwest::StatusCode;
use reqwest::header::ACCEPT;
use rmcp::model::ProtocolVersion;
use rmcp::transport::auth::OAuthClientConfig;
use serde_json::json;
use url::Url;

use super::account::challenge;
use super::callback::{Callback, Visit, parameter};
use super::discovery::{Issuer, TIMEOUT};
use super::store::Grant;
use super::{Account, excerpt, explain};
use crate::http;
use crate::secrets::Secrets;

/// The punctuation of an ordinary address, which means nothing to a shell between quotes.
const PLAIN: &str = "-._~:/?&=%+*,@[]";

/// A sign-in that waits for the person's browser. [`Config::login`](crate::Config::login) begins
/// one.
pub struct Login {
    account: Arc<Account>,
    secrets: Secrets,
    issuer: Issuer,
    callback: Callback,
    url: Url,
    challenge: Option<String>,
    /// The secret that the registration gave.
    client_secret: Option<String>,
}

/// Why signing in or out failed. It holds no credentials.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct LoginError(pub(crate) String);

type Headers = BTreeMap<String, String>;

impl Login {
    pub(crate) async fn begin(
        account: Arc<Account>,
        headers: &Headers,
        secrets: Secrets,
        further: &[String],
    ) -> Result<Self, String> {
        let oauth = &account.oauth;
        let (status, challenge) = probe(&account.url, headers).await?;
        let mut issuer = Issuer::find(&account.url, oauth, challenge.as_deref()).await?;
        if !issuer.is_known && status != StatusCode::UNAUTHORIZED {
            return Err(format!("it asks for no sign-in, and answers HTTP {status}"));
        }
        let scopes = scopes(&account, &issuer, further).await?;
        let scopes: Vec<&str> = scopes.iter().map(String::as_str).collect();
        let callback = Callback::listen(oauth.redirect_uri.as_deref()).await?;

        let takes_url =
            issuer.metadata.additional_fields.get("client_id_metadata_document_supported");
        let url_as_id =
            oauth.client_metadata_url.as_ref().filter(|_| takes_url == Some(&json!(true)));
        let client_secret = if let Some(id) = oauth.client_id.as_ref().or(url_as_id) {
            let mut client = OAuthClientConfig::new(id, &callback.uri);
            client.client_secret.clone_from(&oauth.client_secret);
            issuer.manager.configure_client(client).map_err(explain)?;
            None
        } else {
            let client = issuer.manager.register_client("fuelcell", &callback.uri, &scopes).await;
            let advice = "register a client with its provider, and set `oauth.clientId`";
            client.map_err(|error| format!("{}: {advice}", explain(error)))?.client_secret
        };

        let url = issuer.manager.get_authorization_url(&scopes).await.map_err(explain)?;
        let mut url = Url::parse(&url).map_err(explain)?;
        // The server chose this address. It goes to a command that opens the browser, or to a person
        // who may paste it into a shell.
        if url.as_str().contains(|c: char| !c.is_ascii_alphanumeric() && !PLAIN.contains(c)) {
            return Err(
                "its authorisation server's address has characters that a shell obeys".into()
            );
        }
        if !oauth.audiences.is_empty() {
            url.query_pairs_mut().append_pair("audience", &oauth.audiences.join(" "));
        }
        let resource = parameter(&url, "resource").unwrap_or_default();
        let differs = |it: &String| it.trim_end_matches('/') != resource.trim_end_matches('/');
        if oauth.resource.as_ref().is_some_and(differs) {
            return Err(format!("its entry asks for another resource than its own, {resource}"));
        }
        Ok(Self { account, secrets, issuer, callback, url, challenge, client_secret })
    }

    /// The page that the person must open, in a browser on this machine.
    pub fn url(&self) -> &str {
        self.url.as_str()
    }

    /// Waits for the browser to come back, for as long as that takes, and saves the tokens.
    ///
    /// # Errors
    /// If the person or the authorisation server refuses, or the tokens cannot be saved.
    pub async fn finish(self) -> Result<(), LoginError> {
        let state = parameter(&self.url, "state").expect("rmcp adds a state");
        let visit = self.callback.visit(&state).await.map_err(|it| LoginError(explain(it)))?;
        let outcome = self.redeem(&visit).await;
        match outcome {
            Ok(()) => {
                visit.answer("200 OK", "fuelcell is signed in. You can close this page.").await
            }
            Err(_) => {
                visit.answer("400 Bad Request", "The sign-in failed. fuelcell says why.").await
            }
        }
        outcome.map_err(|reason| LoginError(self.secrets.mask_diagnostic(&reason)))
    }

    async fn redeem(&self, visit: &Visit) -> Result<(), String> {
        if let Some(error) = visit.parameter("error") {
            let description = visit.parameter("error_description").unwrap_or_default();
            return Err(excerpt(&format!("its authorisation server says {error} {description}")));
        }
        let [code, state] = ["code", "state"].map(|it| visit.parameter(it).unwrap_or_default());
        let (manager, issuer) = (&self.issuer.manager, visit.parameter("iss"));
        let exchange =
            manager.exchange_code_for_token_with_issuer(&code, &state, issuer.as_deref());
        exchange.await.map_err(explain)?;
        let grant = Grant {
            settings: self.account.settings(),
            challenge: self.challenge.clone(),
            client_secret: self.client_secret.clone(),
            credentials: self.issuer.credentials().await,
        };
        grant.mask(&self.account.url);
        let saved = self.account.store.lock().await.and_then(|lock| lock.save(&grant));
        saved.map_err(|error| format!("its tokens cannot be saved: {error}"))
    }
}

impl fmt::Debug for Login {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Login").finish_non_exhaustive()
    }
}

/// Asks for the tools with no token, to learn how the server wants to be signed in to. A handshake
/// would not do, as some servers let anyone make one. Some also check the protocol's version before
/// the token, so two versions are tried.
async fn probe(url: &str, headers: &Headers) -> Result<(StatusCode, Option<String>), String> {
    let (client, headers) = (http::client(url)?, http::headers(headers)?);
    let ask = async |version: ProtocolVersion| {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": version,
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let params = if version.has_initialize() { json!({}) } else { json!({ "_meta": meta }) };
        let request = client.post(url).headers(headers.clone().into_iter().collect());
        let request = request
            .header(ACCEPT, "application/json, text/event-stream")
            .header("MCP-Protocol-Version", version.as_str())
            .header("Mcp-Method", "tools/list")
            .json(&json!({ "jsonrpc": "2.0", "id": 0, "method": "tools/list", "params": params }));
        request.timeout(TIMEOUT).send().await.map_err(explain)
    };
    let mut response = ask(ProtocolVersion::LATEST).await?;
    if response.status() == StatusCode::BAD_REQUEST {
        response = ask(ProtocolVersion::V_2025_06_18).await?;
    }
    Ok((response.status(), challenge(&response)))
}

async fn scopes(
    account: &Account,
    issuer: &Issuer,
    further: &[String],
) -> Result<Vec<String>, String> {
    let mut scopes = account.oauth.scopes.clone();
    let mut more: Vec<String> =
        further.iter().flat_map(|it| it.split_whitespace()).map(Into::into).collect();
    if scopes.is_empty() {
        scopes = issuer.manager.select_initial_scopes(&[]).await;
        if let Some(grant) = account.grant().filter(|_| !more.is_empty()) {
            more.extend_from_slice(&grant.credentials.granted_scopes);
        }
    } else if more.iter().any(|scope| !scopes.contains(scope)) {
        return Err("its entry sets the scopes: add this one there".into());
    }
    // Without this scope, some issuers give no refresh token.
    let mut offered = issuer.metadata.scopes_supported.iter().flatten();
    more.extend(offered.find(|it| *it == "offline_access" && !scopes.is_empty()).cloned());
    for scope in more {
        if !scopes.contains(&scope) {
            scopes.push(scope);
        }
    }
    Ok(scopes)
}
