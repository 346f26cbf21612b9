//! OAuth for servers over HTTP. rmcp speaks the protocol. This keeps the tokens, and renews them.

mod account;
mod callback;
mod discovery;
mod login;
mod store;

pub(crate) use account::Account;
pub use login::{Login, LoginError};
use serde::Serialize;

/// The largest reply that is read. rmcp has the same bound on what it fetches.
const MAX_BODY_BYTES: usize = 1 << 20;
const MAX_EXCERPT_BYTES: usize = 1000;

/// What an entry says of signing in. Most say nothing, and all is discovered.
#[derive(Clone, PartialEq, Serialize)]
pub(crate) struct OAuth {
    /// Whether the client signs in by itself, with the grant `client_credentials`.
    pub is_service: bool,
    pub client_id: Option<String>,
    #[serde(skip)]
    pub client_secret: Option<String>,
    pub client_metadata_url: Option<String>,
    /// The scopes to ask for. If there are any, no others are added.
    pub scopes: Vec<String>,
    pub audiences: Vec<String>,
    pub resource: Option<String>,
    #[serde(skip)]
    pub redirect_uri: Option<String>,
    pub issuer: Option<String>,
    pub metadata_url: Option<String>,
    pub authorization_url: Option<String>,
    pub token_url: Option<String>,
    pub registration_url: Option<String>,
}

/// An error with its causes, less the URL that reqwest adds, which may be a credential.
fn explain(error: impl std::error::Error) -> String {
    let causes = std::iter::successors(error.source(), |error| (*error).source());
    let texts = [error.to_string()].into_iter().chain(causes.last().map(ToString::to_string));
    let texts: Vec<String> =
        texts.map(|it| it.split(" for url (").next().unwrap_or_default().into()).collect();
    excerpt(&texts.join(": "))
}

/// The start of what a server says, on one line. It ends between words, as half of a secret would
/// not be masked.
fn excerpt(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let mut bytes = 0;
    let words = words.filter(|word| !word.is_empty()).take_while(|word| {
        bytes += word.len() + 1;
        bytes <= MAX_EXCERPT_BYTES
    });
    words.collect::<Vec<_>>().join(" ")
}

async fn body(mut response: reqwest::Response) -> Result<Vec<u8>, String> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(explain)? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_BODY_BYTES {
            return Err(format!("its reply is larger than {} MiB", MAX_BODY_BYTES >> 20));
        }
    }
    Ok(body)
}
