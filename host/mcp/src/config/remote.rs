//! The part of an entry that reaches a server over HTTP.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::Endpoint;
use super::entry::URL;
use super::filter::is_enabled;
use super::keys::{Key, Keys};
use super::variables::Variables;
use crate::auth::{Account, OAuth};

/// Reads the endpoint of an entry. `file` is named in the command that signs in.
pub(super) fn read(
    server: &str,
    file: Option<&Path>,
    keys: &mut Keys,
    variables: &mut Variables,
) -> Result<Endpoint, String> {
    let url = variables.text(keys.first(URL).ok_or("it has no `url`")?)?;
    let headers = headers(keys, variables)?;
    variables.settings.add_sent(&url, &headers);
    // `env` is marked as read: here it only supplies variables to the other values.
    keys.all(&["env"]);

    let has_user = url::Url::parse(&url).is_ok_and(|url| url.authority().contains('@'));
    let is_authorised =
        has_user || headers.keys().any(|it| it.eq_ignore_ascii_case("authorization"));
    // An error in the OAuth settings is ignored if they are not used.
    let oauth = oauth(keys, variables).transpose().filter(|_| !is_authorised).transpose()?;
    let account = oauth.map(|oauth| Arc::new(Account::new(server, file, &url, oauth)));
    Ok(Endpoint::Http { url, headers, account })
}

fn headers(keys: &mut Keys, variables: &mut Variables) -> Result<BTreeMap<String, String>, String> {
    let mut headers = BTreeMap::new();
    for key in keys.all(&["headers", "http_headers"]) {
        for (name, value) in key.object()?.iter().filter(|(_, value)| !value.is_null()) {
            headers.insert(name.clone(), variables.named(Key { value, ..key }, name)?);
        }
    }
    for key in keys.all(&["env_http_headers"]) {
        for (name, value) in key.object()? {
            // Codex leaves out a header whose variable is not set.
            let variable = Key { value, ..key }.scalar()?;
            if let Some(value) = variables.get(&variable).filter(|it| !it.trim().is_empty()) {
                variables.settings.add(name, &value);
                headers.insert(name.clone(), value);
            }
        }
    }
    let mut token =
        keys.first(&["bearer_token"]).map(|key| variables.named(key, "token")).transpose()?;
    if let Some(key) = keys.first(&["bearer_token_env_var"]) {
        // People put the token itself here by mistake, so the error does not quote the value.
        let value = variables.get(&key.scalar()?);
        token = Some(value.ok_or(key.problem("names a variable that is not set"))?);
    }
    if let Some(token) = token {
        variables.settings.add("token", &token);
        headers.retain(|name, _| !name.eq_ignore_ascii_case("authorization"));
        headers.insert("Authorization".into(), format!("Bearer {token}"));
    }
    Ok(headers)
}

/// Reads `oauth`, Cursor's `auth`, and the keys that Copilot CLI and Codex put in the entry itself.
/// `None` if the entry turns OAuth off.
fn oauth(entry: &mut Keys, variables: &mut Variables) -> Result<Option<OAuth>, String> {
    let mut settings = serde_json::Map::new();
    for key in entry.all(&["oauth", "auth"]) {
        match key.value {
            Value::Object(object) => settings.extend(object.clone()),
            Value::Bool(_) => _ = settings.insert("enabled".into(), key.value.clone()),
            value if value == "oauth" => {}
            value if value == "none" => return Ok(None),
            _ => return Err(key.unsupported()),
        }
    }
    for (name, flat) in [
        ("clientId", &["oauthClientId"][..]),
        ("clientSecret", &["oauthClientSecret"]),
        ("grantType", &["oauthGrantType"]),
        ("resource", &["oauth_resource"]),
        ("scopes", &["oauthScopes", "scopes"]),
    ] {
        settings.extend(entry.first(flat).map(|key| (name.into(), key.value.clone())));
    }
    // This key is only marked as read, since having a secret shows that a client is not public.
    entry.all(&["oauthPublicClient"]);

    let mut keys = Keys::new(&settings);
    if !is_enabled(&mut keys)? {
        return Ok(None);
    }
    let (scopes, audiences) = (keys.all(&["scopes", "scope"]), keys.all(&["audiences"]));
    let mut words = |lists: Vec<Key>| -> Result<Vec<String>, String> {
        let items = lists.into_iter().flat_map(Key::one_or_more).map(|it| variables.non_secret(it));
        let text = items.collect::<Result<Vec<_>, _>>()?.join(" ");
        Ok(text.split_whitespace().map(Into::into).collect())
    };
    let (scopes, audiences) = (words(scopes)?, words(audiences)?);
    let secret = keys.first(&["clientSecret"]).map(|key| variables.named(key, key.name));
    let client_secret = secret.transpose()?.filter(|secret| !secret.is_empty());
    variables.settings.sure.extend(client_secret.clone().filter(|secret| secret.len() >= 8));

    let shared_port = variables.document.settings["mcp_oauth_callback_port"].as_u64();
    let mut text = |names: &[&str]| {
        keys.first(names).filter(|it| !it.is_empty()).map(|it| variables.non_secret(it)).transpose()
    };
    // Claude Code and Codex register these addresses.
    let callback = text(&["callbackPort"])?.map(|port| format!("http://localhost:{port}/callback"));
    let callback = callback.or(shared_port.map(|port| format!("http://127.0.0.1:{port}/callback")));
    let oauth = OAuth {
        is_service: match text(&["grantType"])?.as_deref() {
            None | Some("authorization_code") => false,
            Some("client_credentials") => true,
            Some(_) => return Err("`grantType` asks for what fuelcell does not support".into()),
        },
        client_id: text(&["clientId"])?,
        client_secret,
        client_metadata_url: text(&["clientMetadataUrl"])?,
        scopes,
        audiences,
        resource: text(&["resource"])?,
        redirect_uri: text(&["redirectUri", "callback_url"])?.or(callback),
        issuer: text(&["issuer"])?,
        metadata_url: text(&["authServerMetadataUrl"])?,
        authorization_url: text(&["authorizationUrl"])?,
        token_url: text(&["tokenUrl"])?,
        registration_url: text(&["registrationUrl"])?,
    };
    if oauth.is_service && (oauth.client_id.is_none() || oauth.client_secret.is_none()) {
        return Err(
            "the grant `client_credentials` needs `oauth.clientId` and `oauth.clientSecret`".into(),
        );
    }
    variables.warnings.extend(keys.finish()?);
    Ok(Some(oauth))
}
