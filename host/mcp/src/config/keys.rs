//! Reads the keys of an object. Errors name the key and never quote its value, which may be a
//! credential.

use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use serde_json::{Map, Value};

use super::credentials::regex;

/// Matches the name of a key that restricts unless it is empty.
static DENIES: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        "approv|blacklist|block|confirm|den(y|ied)|disabl|disallow|exclu|forbid|omit|permission\
         |polic|readonly|restrict|sandbox|toolfilter|tools$",
    )
});
/// Matches the name of a key that restricts most when it is empty.
static PERMITS: LazyLock<Regex> =
    LazyLock::new(|| regex("^allow|allow(ed|list)$|whitelist|^(enabl|includ|only).*tools$"));

/// The keys that have not been read yet. `excludeTools`, `exclude_tools` and `EXCLUDE-TOOLS` are one.
pub(super) struct Keys<'a>(Vec<Key<'a>>);

#[derive(Clone, Copy)]
pub(super) struct Key<'a> {
    pub name: &'a str,
    pub value: &'a Value,
}

fn plain(name: &str) -> String {
    name.replace(['_', '-'], "").to_ascii_lowercase()
}

impl<'a> Keys<'a> {
    pub fn new(object: &'a Map<String, Value>) -> Self {
        let keys = object.iter().map(|(name, value)| Key { name, value });
        // People write comments as keys such as `_note` and `//`.
        let is_comment = |key: &Key| key.name.starts_with(['_', '/', '#', '$']);
        Self(keys.filter(|key| !key.value.is_null() && !is_comment(key)).collect())
    }

    pub fn has(&self, names: &[&str]) -> bool {
        self.0.iter().any(|key| names.iter().any(|name| plain(name) == plain(key.name)))
    }

    /// Takes the keys that have these names, in the order of the names.
    pub fn all(&mut self, names: &[&str]) -> Vec<Key<'a>> {
        let mut taken = Vec::new();
        for name in names.iter().map(|name| plain(name)) {
            taken.extend(self.0.extract_if(.., |key| plain(key.name) == name));
        }
        taken
    }

    pub fn first(&mut self, names: &[&str]) -> Option<Key<'a>> {
        self.all(names).into_iter().next()
    }

    /// Refuses a key that is left and sounds like a restriction, and gives a warning for any other.
    pub fn finish(self) -> Result<Vec<String>, String> {
        let mut warnings = Vec::new();
        for key in self.0 {
            let name = plain(key.name);
            if PERMITS.is_match(&name) || DENIES.is_match(&name) && !key.is_empty() {
                return Err(key.unappliable());
            }
            // A `false` may switch something off, as in `"network": false`.
            if !key.is_empty() || key.flag() == Ok(false) && !DENIES.is_match(&name) {
                warnings.push(key.problem("has no effect"));
            }
        }
        Ok(warnings)
    }
}

impl<'a> Key<'a> {
    pub fn problem(self, what: &str) -> String {
        format!("`{}` {what}", self.name.escape_debug())
    }

    pub fn unappliable(self) -> String {
        self.problem("is a restriction that fuelcell cannot apply")
    }

    pub fn unsupported(self) -> String {
        self.problem("asks for what fuelcell does not support")
    }

    pub fn is_empty(self) -> bool {
        match self.value {
            Value::Array(items) => items.is_empty(),
            Value::Object(pairs) => pairs.is_empty(),
            value => value.is_null() || value == "" || self.flag() == Ok(false),
        }
    }

    pub fn flag(self) -> Result<bool, String> {
        match &*self.scalar().unwrap_or_default().trim().to_ascii_lowercase() {
            "true" | "1" | "yes" => Ok(true),
            "false" | "0" | "no" => Ok(false),
            _ => Err(self.problem("is neither true nor false")),
        }
    }

    pub fn scalar(self) -> Result<String, String> {
        match self.value {
            Value::String(text) => Ok(text.clone()),
            Value::Number(_) | Value::Bool(_) => Ok(self.value.to_string()),
            _ => Err(self.problem("has a value that is not text")),
        }
    }

    /// The items, each under this key's name.
    pub fn items(self) -> Result<Vec<Key<'a>>, String> {
        let items = self.value.as_array().ok_or(self.problem("is not a list"))?;
        Ok(items.iter().map(|value| Key { value, ..self }).collect())
    }

    /// As [`items`](Self::items), where a lone item may stand for its list.
    pub fn one_or_more(self) -> Vec<Key<'a>> {
        self.items().unwrap_or(vec![self])
    }

    pub fn object(self) -> Result<&'a Map<String, Value>, String> {
        self.value.as_object().ok_or(self.problem("is not an object"))
    }

    /// A list of names, or a text that has them between commas. `read` gives each item's text.
    pub fn names(
        self,
        read: impl FnMut(Key<'a>) -> Result<String, String>,
    ) -> Result<Vec<String>, String> {
        let items = self.one_or_more();
        if !items.iter().all(|item| item.value.is_string()) {
            return Err(self.problem("is not a list of names"));
        }
        let text = items.into_iter().map(read).collect::<Result<Vec<_>, _>>()?;
        Ok(text.iter().flat_map(|item| item.split(',')).map(|name| name.trim().into()).collect())
    }

    /// The value as a time. Zero sets no limit, and gives `None`.
    pub fn duration(self) -> Result<Option<Duration>, String> {
        let number = self.scalar()?.trim().parse::<f64>().unwrap_or(f64::NAN);
        // A bare `timeout` is in milliseconds, except to Cline, whose values end at an hour.
        let name = plain(self.name);
        let is_seconds = name.ends_with("sec") || !name.ends_with("ms") && number <= 3600.0;
        let duration = Duration::try_from_secs_f64(if is_seconds { number } else { number / 1e3 });
        Ok(Some(duration.map_err(|_| self.problem("is not a time"))?).filter(|it| !it.is_zero()))
    }
}
