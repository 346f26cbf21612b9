//! One server's entry. Errors name the key and never quote its value, which may be a credential.

use std::collections::BTreeMap;

use serde_json::Value;

use super::credentials::Settings;
use super::variables::expand;
use super::{Definition, Endpoint, Program, Secrets};

/// `markers` counts the secrets of the whole file.
pub(super) fn define(entry: &Value, markers: &mut usize) -> Result<Definition, String> {
    let mut reader = Reader { entry, settings: Settings::default() };
    let transport = entry["type"].as_str().or(entry["transport"].as_str());
    let implied =
        if entry["command"].is_null() && !entry["url"].is_null() { "http" } else { "stdio" };
    let endpoint = match transport.unwrap_or(implied) {
        "stdio" => Endpoint::Process(Program {
            command: reader.text("command")?.ok_or("it has neither `command` nor `url`")?,
            args: reader.list("args")?,
            env: reader.map("env")?,
            cwd: reader.text("cwd")?.filter(|cwd| !cwd.is_empty()).map(Into::into),
        }),
        #[cfg(feature = "http")]
        "http" | "streamable-http" | "streamable_http" | "streamableHttp" => {
            let url = reader.text("url")?.ok_or("it has no `url`")?;
            let headers = reader.map("headers")?;
            reader.settings.add_sent(&url, &headers);
            Endpoint::Http { url, headers }
        }
        other => return Err(format!("the transport {other:?} is not supported")),
    };
    // Read apart, so that an item is not itself taken for a setting.
    let listed = Reader { entry, settings: Settings::default() }.list("secrets")?;
    listed.into_iter().try_for_each(|item| reader.settings.add_listed(item))?;
    let secrets = Secrets::new(&reader.settings.sure, &reader.settings.possible, markers);
    let roots = reader.list("roots")?.into_iter().map(root).collect::<Result<_, _>>()?;
    Ok(Definition { endpoint, disabled_tools: reader.list("disabledTools")?, roots, secrets })
}

fn root(folder: String) -> Result<String, String> {
    if folder.starts_with("file://") {
        return Ok(folder);
    }
    let uri = std::path::absolute(folder).ok().and_then(|it| url::Url::from_file_path(it).ok());
    Ok(uri.ok_or("`roots` has an item that is no path")?.into())
}

/// Expands the values that it reads, and notes each under its name.
struct Reader<'a> {
    entry: &'a Value,
    settings: Settings,
}

impl Reader<'_> {
    fn text(&mut self, key: &str) -> Result<Option<String>, String> {
        let value = &self.entry[key];
        (!value.is_null()).then(|| self.scalar(key, "", value)).transpose()
    }

    fn list(&mut self, key: &str) -> Result<Vec<String>, String> {
        let items = match &self.entry[key] {
            Value::Null => return Ok(Vec::new()),
            items => items.as_array().ok_or(format!("`{key}` is not a list"))?,
        };
        // A value is named by the flag before it, as in `--token abc`.
        let flags = items.iter().map(|item| item.as_str().filter(|text| text.starts_with('-')));
        let flags = flags.map(|flag| flag.filter(|flag| !flag.contains('=')));
        let named = [None].into_iter().chain(flags).zip(items).map(|(flag, item)| {
            let is_flag = item.as_str().is_some_and(|text| text.starts_with("--"));
            self.scalar(key, flag.filter(|_| !is_flag).unwrap_or(""), item)
        });
        named.collect()
    }

    fn map(&mut self, key: &str) -> Result<BTreeMap<String, String>, String> {
        let pairs = match &self.entry[key] {
            Value::Null => return Ok(BTreeMap::new()),
            pairs => pairs.as_object().ok_or(format!("`{key}` is not an object"))?,
        };
        pairs
            .iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(name, value)| Ok((name.clone(), self.scalar(key, name, value)?)))
            .collect()
    }

    /// A variable of the entry's `env`. It may refer to ours, and not to another of its own.
    fn own(&self, variable: &str) -> Option<String> {
        match &self.entry["env"][variable] {
            Value::String(text) => expand(text, |name| std::env::var(name).ok()).ok(),
            value => (value.is_number() || value.is_boolean()).then(|| value.to_string()),
        }
    }

    fn scalar(&mut self, key: &str, name: &str, value: &Value) -> Result<String, String> {
        let text = match value {
            Value::String(text) => expand(text, |variable| {
                let value = std::env::var(variable).ok().or_else(|| self.own(variable))?;
                self.settings.add(variable, &value);
                Some(value)
            })?,
            Value::Number(_) | Value::Bool(_) => value.to_string(),
            _ => return Err(format!("`{key}` has a value that is not text")),
        };
        self.settings.add(name, &text);
        Ok(text)
    }
}

#[test]
fn an_entry_may_use_its_own_env_and_leave_values_empty() {
    let entry = serde_json::json!({
        "command": "x",
        "args": ["${FUELCELL_OWN}"],
        "env": { "FUELCELL_OWN": "own", "UNSET": null },
        "cwd": "",
    });
    let Ok(Definition { endpoint: Endpoint::Process(program), .. }) = define(&entry, &mut 0) else {
        panic!("it was refused")
    };
    assert_eq!((&*program.args[0], program.env.len(), program.cwd), ("own", 1, None));
}
