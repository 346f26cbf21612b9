//! Expands the values of one entry, and notes each among its settings.
//!
//! The crates for this nest no defaults (`shellexpand`) or take a backslash for an escape (`subst`),
//! and none leaves a shell's own variables alone.

use std::collections::BTreeMap;
use std::env;
use std::path::{self, Path};

use serde_json::Value;

use super::credentials::Settings;
use super::document::Document;
use super::files::Files;
use super::keys::Key;

const MAX_NESTING: usize = 16;

pub(super) struct Variables<'a> {
    pub document: &'a Document,
    pub settings: Settings,
    pub warnings: Vec<String>,
    /// What the entry's env files set.
    pub loaded: BTreeMap<String, String>,
    /// The entry's `env`.
    own: &'a Value,
    files: &'a mut Files,
}

/// Where a text stands.
#[derive(Clone, Copy)]
struct Place<'a> {
    key: Key<'a>,
    /// The variable, flag or header whose value it is, or nothing.
    name: &'a str,
    /// Whether a shell will read the text, and may know variables that we do not.
    is_script: bool,
    /// Whether the text is the value of a variable in the entry's `env`, and so cannot refer to
    /// another.
    is_own: bool,
    nesting: usize,
}

impl<'a> Variables<'a> {
    pub fn new(entry: &'a Value, document: &'a Document, files: &'a mut Files) -> Self {
        let (settings, warnings, loaded) = Default::default();
        Self { document, settings, warnings, loaded, own: &entry["env"], files }
    }

    /// The value of `key`, as the setting `name`.
    pub fn named(&mut self, key: Key, name: &str) -> Result<String, String> {
        self.value(Place { key, name, is_script: false, is_own: false, nesting: 0 })
    }

    pub fn text(&mut self, key: Key) -> Result<String, String> {
        self.named(key, "")
    }

    /// The value of `key`, which a shell will read. `~`, `$NAME` and what is not set are left to it.
    pub fn script(&mut self, key: Key) -> Result<String, String> {
        self.value(Place { key, name: "", is_script: true, is_own: false, nesting: 0 })
    }

    /// The value of `key`, which is no secret whatever it looks like.
    pub fn non_secret(&mut self, key: Key) -> Result<String, String> {
        let settings = std::mem::take(&mut self.settings);
        let text = self.text(key);
        self.settings = settings;
        text
    }

    /// A variable of this process, or else of the entry's env files.
    pub fn get(&mut self, name: &str) -> Option<String> {
        let value = env::var(name).ok().or_else(|| self.loaded.get(name).cloned())?;
        self.settings.add(name, &value);
        Some(value)
    }

    /// Loads an env file. As in the editors, nothing in it is expanded.
    pub fn load(&mut self, key: Key) -> Result<(), String> {
        let path = self.non_secret(key)?;
        for (name, value) in dotenv_compat::parse(self.read(key, &path)?.as_bytes()) {
            self.settings.add(&name, &value);
            self.loaded.insert(name, value);
        }
        Ok(())
    }

    fn read(&mut self, key: Key, path: &str) -> Result<String, String> {
        let text = self.files.read(&self.document.folder.join(path));
        text.map_err(|error| key.problem(&format!("names a file that cannot be used: {error}")))
    }

    fn value(&mut self, place: Place) -> Result<String, String> {
        let text = self.expand(&place.key.scalar()?, place)?;
        self.settings.add(place.name, &text);
        Ok(text)
    }

    /// Expands `~` and the references in `text`. What a reference gives is not expanded again.
    fn expand(&mut self, text: &str, place: Place) -> Result<String, String> {
        if place.nesting > MAX_NESTING {
            return Err(place.key.problem("nests its defaults too deeply"));
        }
        let is_path = |rest: &&str| rest.is_empty() || rest.starts_with(path::is_separator);
        let after_tilde = text.strip_prefix('~').filter(|rest| !place.is_script && is_path(rest));
        let (mut expanded, mut rest) = home().zip(after_tilde).unwrap_or((String::new(), text));
        while let Some(at) = rest.find('$').filter(|_| !self.document.is_toml) {
            let (written, after) = rest[at..].split_at(reference_length(&rest[at..]));
            let value = match written.strip_prefix("${").and_then(|it| it.strip_suffix('}')) {
                Some(reference) => self.braced(reference, place)?,
                None => self.bare(&written[1..], place),
            };
            expanded.extend([&rest[..at], value.as_deref().unwrap_or(written)]);
            rest = after;
        }
        Ok(expanded + rest)
    }

    /// The value of `$NAME`. One that is not set stays as it is, because passwords and queries have
    /// such text.
    fn bare(&mut self, name: &str, place: Place) -> Option<String> {
        if place.is_script || !is_name(name) {
            return None;
        }
        let value = self.variable(name, place);
        if value.is_none() && name.len() > 2 && !name.contains(char::is_lowercase) {
            self.warn_of_unset(place);
        }
        value
    }

    /// The value of `${reference}`. `None` leaves it as it is written.
    fn braced(&mut self, reference: &str, place: Place) -> Result<Option<String>, String> {
        let (target, default) =
            reference.split_once(":-").map_or((reference, None), |(a, b)| (a, Some(b)));
        let inner = Place { nesting: place.nesting + 1, ..place };
        let (kind, name) = target.split_once(':').unwrap_or(("", target));
        let value = match kind {
            "" => self.variable(name, place).or_else(|| self.predefined(name)),
            "env" => self.variable(name, place),
            "input" => Some(self.input(name)?),
            "file" => {
                let path = self.expand(name, Place { is_script: false, ..inner })?;
                let secret = self.read(place.key, &path)?.trim().to_owned();
                self.settings.add("secret", &secret);
                Some(secret)
            }
            _ => None,
        };
        let is_for_shell = place.is_script && kind != "env";
        match (value, default) {
            (Some(value), _) if !value.is_empty() || default.is_none() => Ok(Some(value)),
            (None, _) if is_for_shell => Ok(None),
            (_, Some(default)) => self.expand(default, inner).map(Some),
            // The environment's names have capitals, so this one is likely the server's own
            // placeholder.
            _ if kind.is_empty() && !name.contains(char::is_uppercase) => {
                self.warn_of_unset(place);
                Ok(None)
            }
            _ if kind == "env" || kind.is_empty() && is_name(name) => {
                Err(format!("the variable {name:?} is not set"))
            }
            _ => Err(place.key.problem("has a `${…}` that fuelcell cannot expand")),
        }
    }

    fn warn_of_unset(&mut self, place: Place) {
        self.warnings
            .push(place.key.problem("has a `$` that names no variable, and is left as it is"));
    }

    fn variable(&mut self, name: &str, place: Place) -> Option<String> {
        let own = Key { name: "env", value: &self.own[name] };
        let is_itself = std::ptr::eq(own.value, place.key.value);
        if env::var_os(name).is_some() || own.value.is_null() || place.is_own || is_itself {
            return self.get(name);
        }
        self.value(Place { key: own, name, is_script: false, is_own: true, nesting: 0 }).ok()
    }

    /// The variables of VS Code, Cursor and Claude Code.
    fn predefined(&self, name: &str) -> Option<String> {
        let workspace = || self.document.project.clone().or_else(|| env::current_dir().ok());
        match name {
            "workspaceFolder" | "workspaceRoot" | "cwd" | "CLAUDE_PROJECT_DIR" => {
                text(&workspace()?)
            }
            "workspaceFolderBasename" => text(workspace()?.file_name()?.as_ref()),
            "userHome" => home(),
            "pathSeparator" | "/" => Some(path::MAIN_SEPARATOR_STR.into()),
            _ => None,
        }
    }

    /// The value of VS Code's `${input:id}`. VS Code would ask the person, but here a variable
    /// gives the answer.
    fn input(&mut self, id: &str) -> Result<String, String> {
        let input = self.document.input(id).unwrap_or(&Value::Null);
        let name = id.replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_ascii_uppercase();
        let name = format!("FUELCELL_INPUT_{name}");
        let value = self.get(&name).or_else(|| input["default"].as_str().map(Into::into));
        let value =
            value.ok_or(format!("the input {id:?} has no value: set the variable {name}"))?;
        if input["password"] == true {
            self.settings.sure.push(value.clone());
        }
        Ok(value)
    }
}

fn home() -> Option<String> {
    text(&env::home_dir()?)
}

fn text(path: &Path) -> Option<String> {
    path.to_str().map(Into::into)
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Whether `text` is the name of a variable. `_` is not, as every shell sets it.
fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(is_in_name) && text != "_"
}

/// The length of what the `$` at the start of `text` begins.
fn reference_length(text: &str) -> usize {
    if text.starts_with("${") {
        let mut depth = 0;
        let end = text.bytes().position(|byte| {
            depth += i64::from(byte == b'{') - i64::from(byte == b'}');
            byte == b'}' && depth == 0
        });
        end.map_or(text.len(), |end| end + 1)
    } else if text.starts_with("$$") && !text.starts_with("$${") {
        2
    } else {
        text.len() - text[1..].trim_start_matches(is_in_name).len()
    }
}
