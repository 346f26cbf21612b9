//! One server's entry.

use std::path;

use url::Url;

use super::document::Document;
use super::filter::{Filter, is_enabled};
use super::keys::{Key, Keys};
use super::variables::Variables;
use super::{Config, Definition, Endpoint, program};
use crate::secrets::Secrets;

pub(super) const URL: &[&str] = &["httpUrl", "url", "serverUrl"];

/// Keys that only describe a server, or tune a feature that fuelcell does not have.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "alwaysLoad", "comment", "deferTools", "description", "dev", "disableToolCache", "gallery",
    "icon", "name", "required", "slowConnectionThresholdMs", "source", "startup_readiness",
    "supports_parallel_tool_calls", "title", "tool_input_schema_max_bytes", "version",
];

/// Keys that say where a server runs or how it is entered, each with the one value that is supported.
const UNSUPPORTED: [(&str, &str); 7] = [
    ("authProviderType", "dynamic_discovery"),
    ("environment_id", "local"),
    ("experimental_environment", "local"),
    ("headersHelper", ""),
    ("http_headers_helper", ""),
    ("oidc", ""),
    ("tcp", ""),
];

/// Reads the entry of `server`. Gives `None` if it is switched off.
pub(super) fn define(
    server: &str,
    document: &Document,
    config: &mut Config,
) -> Result<Option<Definition>, String> {
    let entry = &document.entries[server];
    let mut keys = Keys::new(entry.as_object().ok_or("it is not an object")?);
    if !is_enabled(&mut keys)? {
        return Ok(None);
    }
    for rules in &document.rules {
        if !rules.admit(server)? {
            return Ok(None);
        }
    }
    keys.all(HARMLESS);
    for (name, supported) in UNSUPPORTED {
        if let Some(key) = keys.first(&[name]).filter(|it| !it.is_empty() && it.value != supported)
        {
            return Err(key.unsupported());
        }
    }

    let mut variables = Variables::new(entry, document, &mut config.files);
    for file in keys.all(&["envFile"]).into_iter().flat_map(Key::one_or_more) {
        if !file.is_empty() {
            variables.load(file)?;
        }
    }
    let mut filter = Filter::read(server, &mut keys, &mut variables)?;
    document.rules.iter().try_for_each(|rules| rules.restrict(&mut filter))?;

    let transport = keys.first(&["type", "transport", "transportType"]);
    let implied = if !keys.has(&["command"]) && keys.has(URL) { "http" } else { "stdio" };
    let transport = transport.and_then(|key| key.value.as_str()).unwrap_or(implied);
    let endpoint = match &*transport.replace(['-', '_'], "").to_ascii_lowercase() {
        "stdio" | "local" => {
            document.rules.iter().try_for_each(|rules| rules.admit_child())?;
            Endpoint::Process(program::read(&mut keys, &mut variables)?)
        }
        #[cfg(feature = "http")]
        "http" | "streamablehttp" => {
            super::remote::read(server, config.path.as_deref(), &mut keys, &mut variables)?
        }
        _ => return Err(format!("the transport {transport:?} is not supported")),
    };

    let mut definition = Definition { filter, ..Definition::new(endpoint) };
    for key in keys.all(&["roots"]).into_iter().flat_map(Key::one_or_more) {
        definition.roots.push(root(key, &mut variables)?);
    }
    if let Some(key) = keys.first(&["startup_timeout_sec", "startup_timeout_ms"]) {
        definition.start_timeout = key.duration()?;
    }
    if let Some(key) = keys.first(&["tool_timeout_sec", "timeout"]) {
        definition.call_timeout = key.duration()?;
    }
    for key in keys.all(&["secrets"]) {
        for item in key.items()? {
            let item = variables.non_secret(item)?;
            variables.settings.add_listed(item)?;
        }
    }
    let Variables { settings, mut warnings, .. } = variables;
    warnings.extend(keys.finish()?);
    definition.secrets = Secrets::new(&settings.sure, &settings.possible, &mut config.markers);
    let server = server.escape_debug();
    config.warnings.extend(warnings.iter().map(|it| format!("in the MCP server `{server}`, {it}")));
    Ok(Some(definition))
}

/// Reads a path, a `file:` URI or the protocol's `{uri}`.
fn root(key: Key, variables: &mut Variables) -> Result<String, String> {
    let root =
        variables.non_secret(Key { value: key.value.get("uri").unwrap_or(key.value), ..key })?;
    if root.starts_with("file://") {
        return Ok(root);
    }
    let folder = variables.document.project.clone().unwrap_or_default().join(root);
    let uri = path::absolute(folder).ok().and_then(|folder| Url::from_file_path(folder).ok());
    Ok(uri.ok_or(key.problem("has an item that is no path"))?.into())
}
