//! One text rule, and its checks at construction.

use std::{borrow::Cow, sync::LazyLock};

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::ConfigError;

/// A regex, and what to do where it matches. A rule that neither blocks nor replaces warns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TextRule {
    /// Names the rule in results and metrics.
    pub name: Cow<'static, str>,
    /// In the syntax of the `regex` crate. A group named `found` narrows the reported position.
    pub pattern: Cow<'static, str>,
    /// Replaces every match. `$1` and `${name}` stand for groups, and `$$` for a dollar sign.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replacement: Option<Cow<'static, str>>,
    /// Refuses a script that matches, whether or not there is a replacement.
    #[serde(default)]
    pub blocking: bool,
}

impl TextRule {
    /// A rule that refuses a script that matches.
    pub fn blocking(name: impl Into<String>, pattern: impl Into<String>) -> Self {
        Self { blocking: true, ..Self::warning(name, pattern) }
    }

    /// A rule that replaces every match.
    pub fn replacing(
        name: impl Into<String>,
        pattern: impl Into<String>,
        replacement: impl Into<String>,
    ) -> Self {
        Self { replacement: Some(replacement.into().into()), ..Self::warning(name, pattern) }
    }

    /// A rule that warns of a match.
    pub fn warning(name: impl Into<String>, pattern: impl Into<String>) -> Self {
        let (name, pattern) = (name.into().into(), pattern.into().into());
        Self { name, pattern, replacement: None, blocking: false }
    }

    pub(super) fn compile(self) -> Result<(Self, Regex), ConfigError> {
        let rule = self.name.to_string();
        let regex = match Regex::new(&self.pattern) {
            Ok(regex) => regex,
            Err(error) => return Err(ConfigError::BadPattern { rule, reason: error.to_string() }),
        };
        match self.replacement.as_ref().and_then(|replacement| missing_group(&regex, replacement)) {
            Some(group) => Err(ConfigError::UnknownGroup { rule, group }),
            None => Ok((self, regex)),
        }
    }
}

/// A group that a replacement names and the pattern lacks. `regex` would put nothing in its place.
fn missing_group(regex: &Regex, replacement: &str) -> Option<String> {
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\$(?:\$|\{([^}]*)\}|([0-9A-Za-z_]+))").expect("a valid pattern")
    });
    let exists = |group: &str| match group.parse::<usize>() {
        Ok(index) => index < regex.captures_len(),
        Err(_) => regex.capture_names().any(|name| name == Some(group)),
    };
    (REFERENCE.captures_iter(replacement))
        .filter_map(|it| Some(it.get(1).or(it.get(2))?.as_str()))
        .find(|group| !exists(group))
        .map(str::to_owned)
}
