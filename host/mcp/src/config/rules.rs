//! The restrictions that stand beside the list of servers, and cover all of it.

use std::rc::Rc;

use serde_json::{Map, Value};

use super::ConfigError;
use super::filter::Filter;
use super::keys::Key;

const ALLOWED_SERVERS: &[&str] = &["mcp.allowed", "allowMCPServers", "allowedMcpServers"];
const DENIED_SERVERS: &[&str] = &[
    "mcp.excluded",
    "excludeMCPServers",
    "disabledMcpServers",
    "disabledMcpjsonServers",
    "deniedMcpServers",
];
const DENIED_TOOLS: &[&str] = &["tools.exclude", "excludeTools", "permissions.deny"];
const ASKED_TOOLS: &[&str] = &["tools.confirmationRequired", "permissions.ask"];
/// Gemini CLI's rules in other files, and its administrator's own definitions of the servers.
const UNSUPPORTED: &[&str] = &["policyPaths", "adminPolicyPaths", "admin.mcp.config"];
/// The keys of Gemini CLI's sandbox, which confines its children too. As objects, these are other
/// clients' keys.
const SANDBOXES: &[&str] = &["tools.sandbox", "sandbox"];

pub(super) struct Rules {
    /// The file that the rules come from, unless it is the one that lists the servers.
    companion: Option<String>,
    settings: Result<Rc<Value>, ConfigError>,
}

impl Rules {
    pub fn own(settings: Rc<Value>) -> Self {
        Self { companion: None, settings: Ok(settings) }
    }

    pub fn companion(name: String, settings: Result<Value, ConfigError>) -> Self {
        Self { companion: Some(name), settings: settings.map(Rc::new) }
    }

    fn keys<'a>(&'a self, paths: &'a [&str]) -> impl Iterator<Item = Key<'a>> {
        paths.iter().filter_map(|&name| {
            let settings: &Value = self.settings.as_ref().ok()?;
            // VS Code keeps the dots in its keys, and the others nest objects.
            let nested = || name.split('.').fold(settings, |it, key| &it[key]);
            let value = settings.get(name).unwrap_or_else(nested);
            (!value.is_null()).then_some(Key { name, value })
        })
    }

    /// Whether `server` is to start. One that another file switches off gives an error, as nothing
    /// in its own file shows why it is missing.
    pub fn admit(&self, server: &str) -> Result<bool, String> {
        match (self.is_on(server), &self.companion) {
            (Ok(false), Some(file)) => Err(format!("it is switched off in {file}")),
            (Err(problem), Some(file)) => Err(format!("{file} may restrict it, and {problem}")),
            (is_on, _) => is_on,
        }
    }

    fn is_on(&self, server: &str) -> Result<bool, String> {
        let settings = self.settings.as_ref().map_err(ConfigError::to_string)?;
        // Gemini CLI notes in this form which servers the user has switched off.
        let noted = &settings[server.to_lowercase()]["enabled"];
        let mut is_on = self
            .companion
            .as_ref()
            .is_none_or(|it| !it.ends_with("enablement.json") || noted != false);
        for key in self.keys(&["admin.mcp.enabled", "chat.mcp.enabled"]) {
            is_on &= key.flag()?;
        }
        if let Some(key) = self.keys(&["chat.mcp.access"]).find(|key| key.value != "all") {
            return Err(key.unappliable());
        }
        for key in self.keys(ALLOWED_SERVERS) {
            is_on &= lists(key, server)?;
        }
        for key in self.keys(DENIED_SERVERS) {
            is_on &= !lists(key, server)?;
        }
        match self.keys(UNSUPPORTED).find(|key| is_on && !key.is_empty()) {
            Some(key) => Err(key.unappliable()),
            None => Ok(is_on),
        }
    }

    /// Warns of each server that Gemini CLI's lists exclude and the file lacks. Claude Code's lists
    /// also name servers that are in no file.
    pub fn unmatched(&self, entries: &Map<String, Value>) -> Vec<String> {
        let is_known = |name: &str| entries.keys().any(|it| it.eq_ignore_ascii_case(name.trim()));
        let items = self.keys(&["mcp.excluded", "excludeMCPServers"]).flat_map(Key::one_or_more);
        let unknown = items.filter(|item| item.value.as_str().is_some_and(|name| !is_known(name)));
        unknown
            .map(|item| item.problem(&format!("names {}, which is no MCP server here", item.value)))
            .collect()
    }

    pub fn admit_child(&self) -> Result<(), String> {
        let is_on = |key: &Key| match key.value.as_object() {
            Some(sandbox) => {
                key.name != "sandbox" && sandbox.get("enabled").is_none_or(|it| it != false)
            }
            None => !key.is_empty(),
        };
        let sandbox = self.keys(SANDBOXES).find(is_on);
        sandbox.map_or(Ok(()), |key| Err(key.unappliable()))
    }

    pub fn restrict(&self, filter: &mut Filter) -> Result<(), String> {
        // Claude Code's own tools start with a capital, and their rules may hold commas.
        let is_own = |key: &Key| {
            key.name.starts_with("permissions")
                && key.value.as_str().is_some_and(|rule| rule.starts_with(char::is_uppercase))
        };
        for key in self.keys(DENIED_TOOLS).flat_map(Key::one_or_more).filter(|it| !is_own(it)) {
            filter.deny(key.names(Key::scalar)?);
        }
        for key in self.keys(ASKED_TOOLS).flat_map(Key::one_or_more).filter(|it| !is_own(it)) {
            filter.ask(key.names(Key::scalar)?);
        }
        Ok(())
    }
}

fn lists(key: Key, server: &str) -> Result<bool, String> {
    let mut is_listed = false;
    for item in key.one_or_more() {
        // Claude Code may also list a server by its command or a pattern of URLs.
        let name = item.value.get("serverName").unwrap_or(item.value).as_str();
        is_listed |= name.ok_or(key.unappliable())?.trim().eq_ignore_ascii_case(server);
    }
    Ok(is_listed)
}
