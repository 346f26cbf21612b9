//! Puts a server's token on each request, and renews it.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use reqwest::header::WWW_AUTHENTICATE;
use reqwest::{RequestBuilder, Response, StatusCode};
use rmcp::transport::auth::{
    AuthError, ClientCredentialsConfig, CredentialStore, OAuthClientConfig, WWWAuthenticateParams,
};
use rmcp::transport::streamable_http_client::StreamableHttpError;
use serde_json::Value;

use super::discovery::Issuer;
use super::store::{Grant, Store};
use super::{OAuth, body, excerpt, explain};
use crate::stamp::Stamp;

type Error = StreamableHttpError<reqwest::Error>;

/// How long to wait for the body of a response that turns a request away.
const MAX_REASON_WAIT: Duration = Duration::from_secs(2);
/// How long closing waits for a renewal.
const MAX_SETTLING: Duration = Duration::from_secs(5);

/// One entry's sign-in to its server. It outlives the connections.
pub(crate) struct Account {
    pub(super) url: String,
    pub(super) oauth: OAuth,
    pub(super) store: Store,
    /// The shell command that signs in.
    command: String,
    held: Mutex<Held>,
    /// Held during a renewal, so that calls which are turned away together share one.
    renewing: tokio::sync::Mutex<()>,
}

/// The grant, and the stamp of the file that it came from. A service's grant has no file.
#[derive(Default)]
struct Held {
    grant: Option<Arc<Grant>>,
    stamp: Option<Stamp>,
}

impl PartialEq for Account {
    fn eq(&self, other: &Self) -> bool {
        (&self.url, &self.oauth) == (&other.url, &other.oauth)
    }
}

impl Account {
    pub fn new(server: &str, file: Option<&Path>, url: &str, oauth: OAuth) -> Self {
        let file = file.map_or("FILE".into(), Path::to_string_lossy);
        let command = format!("fuelcell login {} --mcp {}", word(server), word(&file));
        let (store, held, renewing) =
            (Store::new(server, url), Mutex::default(), Default::default());
        let account = Self { url: url.into(), oauth, store, command, held, renewing };
        // Loading the tokens now has them masked before any server can repeat them.
        account.grant();
        account
    }

    /// Sends `request`, and once more if its token is turned away and can be renewed. An
    /// [`Error::Auth`] means that the server did not let it in.
    pub async fn send(self: &Arc<Self>, request: RequestBuilder) -> Result<Response, Error> {
        let spare = request.try_clone();
        let token = self.token().await;
        let mut response = token.iter().fold(request, RequestBuilder::bearer_auth).send().await?;
        if response.status() == StatusCode::UNAUTHORIZED
            && let Some(spare) = spare
            && let Some(token) = self.renew(token, challenge(&response)).await?
        {
            response = spare.bearer_auth(token).send().await?;
        }
        let Some(advice) = self.advice(&response) else { return Ok(response) };
        let status = response.status();
        let said = tokio::time::timeout(MAX_REASON_WAIT, body(response)).await;
        let said = said.ok().and_then(Result::ok).unwrap_or_default();
        let said = excerpt(&String::from_utf8_lossy(&said));
        Err(refusal(format!("{advice}\n  HTTP {status}: {said}")))
    }

    /// What the person can do about a response that turns the request away.
    fn advice(&self, response: &Response) -> Option<String> {
        let command = &self.command;
        match response.status() {
            StatusCode::UNAUTHORIZED if self.oauth.is_service => {
                Some("it refuses the token that its client credentials give".into())
            }
            StatusCode::UNAUTHORIZED => Some(format!("it needs a sign-in: run `{command}`")),
            StatusCode::FORBIDDEN => {
                let challenge = WWWAuthenticateParams::parse(&challenge(response)?, response.url());
                let scope =
                    challenge.scope.as_deref().filter(|_| challenge.is_insufficient_scope());
                let scope = word(scope?);
                Some(match self.oauth.is_service || !self.oauth.scopes.is_empty() {
                    true => format!("it needs the scope {scope}: add that to its `oauth.scopes`"),
                    false => format!("it needs more access: run `{command} --scope={scope}`"),
                })
            }
            _ => None,
        }
    }

    /// The token to send, which is renewed first if it is about to expire.
    pub async fn token(self: &Arc<Self>) -> Option<String> {
        let grant = self.grant()?;
        let token = grant.token().map(String::from);
        if !grant.is_expiring() {
            return token;
        }
        // If the renewal fails, the old token may still work. If it does not, the server's answer
        // gives the cause.
        self.renew(token.clone(), None).await.ok().flatten().or(token)
    }

    /// Whether the client signs in by itself, with no person.
    pub fn is_service(&self) -> bool {
        self.oauth.is_service
    }

    /// Deletes the saved grant, and says whether there was one.
    pub async fn sign_out(&self) -> Result<bool, String> {
        self.store.lock().await.and_then(|lock| lock.remove()).map_err(explain)
    }

    /// Whether someone has signed in or out since the last request.
    pub fn has_changed(&self) -> bool {
        !self.oauth.is_service && self.store.stamp() != self.held().stamp
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        self.held.lock().expect("nothing panics under this lock")
    }

    pub(super) fn settings(&self) -> Value {
        serde_json::to_value(&self.oauth).expect("they are plain data")
    }

    pub(super) fn grant(&self) -> Option<Arc<Grant>> {
        if self.has_changed() {
            self.load();
        }
        self.held().grant.clone()
    }

    fn load(&self) {
        let mut held = self.held();
        held.stamp = self.store.stamp();
        let grant = self.store.load().inspect(|grant| grant.mask(&self.url));
        held.grant = grant.filter(|it| it.settings == self.settings()).map(Arc::new);
    }

    /// Gives a token in place of `stale`, or `None` if only a person can get one.
    pub async fn renew(
        self: &Arc<Self>,
        stale: Option<String>,
        challenge: Option<String>,
    ) -> Result<Option<String>, Error> {
        let this = Arc::clone(self);
        // The renewal is a task of its own, so that it outlives a cancelled call. The old refresh
        // token is spent once it is sent, so dropping the exchange would lose the sign-in.
        let renewal = tokio::spawn(async move {
            let _turn = this.renewing.lock().await;
            match this.oauth.is_service {
                true => this.renew_service(stale, challenge).await,
                false => this.refresh(stale).await,
            }
        });
        let renewed = renewal.await?;
        renewed.map_err(|reason| refusal(format!("its token cannot be renewed: {reason}")))
    }

    /// Waits for a renewal that is under way.
    pub async fn settle(&self) {
        _ = tokio::time::timeout(MAX_SETTLING, self.renewing.lock()).await;
    }

    async fn refresh(&self, stale: Option<String>) -> Result<Option<String>, String> {
        if self.grant().is_none() {
            return Ok(None);
        }
        let lock = self.store.lock().await.map_err(explain)?;
        self.load();
        let Some(grant) = self.grant() else { return Ok(None) };
        // Another call or process may have renewed the token while this one waited.
        if grant.token() != stale.as_deref() {
            return Ok(grant.token().map(Into::into));
        }
        if grant.refresh_token().is_none() {
            return Ok(None);
        }
        let mut issuer = Issuer::find(&self.url, &self.oauth, grant.challenge.as_deref()).await?;
        let mut client = OAuthClientConfig::new(&grant.credentials.client_id, &self.url);
        client.client_secret = self.oauth.client_secret.clone().or(grant.client_secret.clone());
        issuer.manager.configure_client(client).map_err(explain)?;
        issuer.store.save(grant.credentials.clone()).await.map_err(explain)?;
        match issuer.manager.refresh_token().await {
            Ok(_) => {
                let grant = Grant { credentials: issuer.credentials().await, ..(*grant).clone() };
                grant.mask(&self.url);
                lock.save(&grant).map_err(explain)?;
                self.load();
                Ok(grant.token().map(Into::into))
            }
            Err(AuthError::TokenRefreshRejected(_)) => lock.remove().map(|_| None).map_err(explain),
            // The server now names another issuer, which must not get this one's token.
            Err(AuthError::AuthorizationRequired) => Ok(None),
            Err(error) => Err(format!("{}. If that lasts, run `{}`", explain(error), self.command)),
        }
    }

    async fn renew_service(
        &self,
        stale: Option<String>,
        challenge: Option<String>,
    ) -> Result<Option<String>, String> {
        let held = self.grant();
        if let Some(token) = held.as_ref().and_then(|it| it.token())
            && stale.as_deref() != Some(token)
        {
            return Ok(Some(token.into()));
        }
        let challenge = challenge.or(held.and_then(|grant| grant.challenge.clone()));
        let mut issuer = Issuer::find(&self.url, &self.oauth, challenge.as_deref()).await?;
        let mut scopes = self.oauth.scopes.clone();
        if scopes.is_empty() {
            scopes = issuer.manager.select_initial_scopes(&[]).await;
            scopes.retain(|scope| scope != "offline_access");
        }
        let client = ClientCredentialsConfig::ClientSecret {
            client_id: self.oauth.client_id.clone().unwrap_or_default(),
            client_secret: self.oauth.client_secret.clone().unwrap_or_default(),
            scopes,
            resource: Some(self.oauth.resource.as_ref().unwrap_or(&self.url).clone()),
        };
        issuer.manager.configure_client_credentials(&client).map_err(explain)?;
        issuer.manager.exchange_client_credentials(&client).await.map_err(explain)?;
        let (settings, credentials) = (self.settings(), issuer.credentials().await);
        let grant = Arc::new(Grant { settings, challenge, client_secret: None, credentials });
        grant.mask(&self.url);
        Ok(self.held().grant.insert(grant).token().map(Into::into))
    }
}

fn refusal(text: String) -> Error {
    Error::Auth(AuthError::AuthorizationFailed(text))
}

/// The `WWW-Authenticate` headers, as one.
pub(super) fn challenge(response: &Response) -> Option<String> {
    let headers = response.headers().get_all(WWW_AUTHENTICATE).iter();
    let challenges: Vec<&str> = headers.filter_map(|it| it.to_str().ok()).collect();
    (!challenges.is_empty()).then(|| challenges.join(", "))
}

/// `text` as one word of a shell command.
fn word(text: &str) -> String {
    let text = text.replace(char::is_control, " ");
    shlex::try_quote(&text).expect("it has no NUL").into()
}
