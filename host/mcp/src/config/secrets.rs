//! Keeps a server's credentials out of all that it says.

use std::cmp::Reverse;

use serde_json::Value;

use super::credentials;
use crate::tokens::{container, tokens};

/// No data has this by chance, so arguments that have it hold a masked result, from whichever
/// server, run or process.
pub(crate) const MASK: &str = "[redacted by fuelcell]";
/// A shorter secret can occur by chance within a longer word or number.
const UNMISTAKABLE_BYTES: usize = 16;

/// What one server's entry holds that must not be shown.
#[derive(Clone, Default)]
pub(crate) struct Secrets {
    credentials: Texts,
    /// Values that may be credentials or plain settings, and so are left alone in data.
    suspects: Texts,
}

/// Longest first, as one may contain another.
#[derive(Clone, Default)]
struct Texts(Vec<String>);

impl Secrets {
    /// Looks for credentials in a value that was given under `name`.
    pub(super) fn note(&mut self, name: &str, value: &str) {
        credentials::find(name, value, &mut |credential| self.credentials.add(credential));
    }

    pub(super) fn suspect(&mut self, value: &str) {
        self.suspects.add(value);
    }

    /// For what a tool says. JSON stays JSON: only its strings and keys are masked.
    pub fn mask(&self, text: String) -> String {
        if self.credentials.0.is_empty() || container(&text).is_none() {
            return self.credentials.mask(text);
        }
        self.mask_json(&text).unwrap_or(text)
    }

    /// `None` if there is nothing to mask.
    pub fn mask_json(&self, json: &str) -> Option<String> {
        if self.credentials.0.is_empty() {
            return None;
        }
        let mut masked = String::with_capacity(json.len());
        for token in tokens(json) {
            if !token.starts_with('"') {
                masked += token;
            } else if let Ok(text) = serde_json::from_str::<String>(token) {
                match self.mask(text.clone()) {
                    same if same == text => masked += token,
                    changed => masked += &Value::from(changed).to_string(),
                }
            } else {
                // It has a lone surrogate, which no `String` can hold.
                masked += &self.credentials.mask(token.into());
            }
        }
        (masked != json).then_some(masked)
    }

    /// For a server's log and for the failures of its connection.
    pub fn mask_diagnostic(&self, text: String) -> String {
        self.suspects.mask(self.credentials.mask(self.mask(text)))
    }
}

impl Texts {
    /// A short value or a plain word, such as `postgres`, also occurs in data, which masking
    /// would corrupt.
    fn add(&mut self, value: &str) {
        let is_word = value.len() < 16 && value.chars().all(char::is_alphabetic);
        if value.len() < 8 || is_word {
            return;
        }
        let quoted = Value::from(value).to_string();
        // A key in PEM form reaches the log a line at a time.
        let lines = value.lines().filter(|line| line.len() >= 32);
        self.0
            .extend([value, &quoted[1..quoted.len() - 1]].into_iter().chain(lines).map(Into::into));
        self.0.sort_by_key(|secret| (Reverse(secret.len()), secret.clone()));
        self.0.dedup();
    }

    fn mask(&self, text: String) -> String {
        self.0.iter().fold(
            text,
            |text, secret| {
                if text.contains(secret) { replace(&text, secret) } else { text }
            },
        )
    }
}

fn replace(text: &str, secret: &str) -> String {
    let joins = |left: &str, right: &str| {
        left.ends_with(char::is_alphanumeric) && right.starts_with(char::is_alphanumeric)
    };
    let (mut masked, mut copied) = (String::new(), 0);
    for (start, _) in text.match_indices(secret) {
        let (before, after) = (&text[..start], &text[start + secret.len()..]);
        // The `n` of an escaped line break is no part of a word.
        let is_within = joins(before, secret) && !before.ends_with("\\n") || joins(secret, after);
        if secret.len() >= UNMISTAKABLE_BYTES || !is_within {
            masked.extend([&text[copied..start], MASK]);
            copied = start + secret.len();
        }
    }
    masked + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each mask is shown as `*`.
    fn mask(name: &str, value: &str, text: &str) -> String {
        let mut secrets = Secrets::default();
        secrets.note(name, value);
        secrets.mask(text.into()).replace(MASK, "*")
    }

    #[test]
    fn credentials_are_masked() {
        for (name, value) in [
            ("GITHUB_TOKEN", "$"),
            ("MYSQL_PWD", "$"),
            ("API_KEYS", "$"),
            ("SSH_PASSPHRASE", "$"),
            ("PGPASSWORD", "$"),
            ("Authorization", "Bearer $"),
            ("", "--api-key=$"),
            ("", "Authorization: Bearer $"),
            ("--header", "Authorization:Bearer $"),
            ("", "--header=X-Api-Key:$"),
            ("url", "https://example.com/mcp?v=1&apiKey=$"),
            ("DATABASE_URL", "postgres://me:$@example.com/db"),
            ("OPENAPI_MCP_HEADERS", r#"{"Authorization": "Bearer $"}"#),
        ] {
            assert_eq!(
                mask(name, &value.replace('$', "abc-12345"), "abc-12345"),
                "*",
                "{name} {value}"
            );
        }
        let token = "sk_0example1example2";
        for (name, value) in [
            ("STRIPE_KEY", "$"),
            ("SECRET_KEY_BASE", "$"),
            ("API_KEYS", "first,$"),
            ("GIT_URL", "https://$@example.com/r"),
        ] {
            assert_eq!(
                mask(name, &value.replace('$', token), &format!("bot{token}")),
                "bot*",
                "{name}"
            );
        }
        assert_eq!(mask("PASSWORD", "abc\"12345", "abc\\\"12345"), "*");
    }

    #[test]
    fn settings_are_not_masked() {
        for (name, value) in [
            ("REGION", "eu-west-1"),
            ("AUTH_EMAIL", "ann@example.com"),
            ("JIRA_PROJECT_KEY", "DATA_ENG"),
            ("REDIS_KEY_PREFIX", "myapp:prod:"),
            ("TOKEN_LIMIT", "10000000"),
            ("MAX_TOKENS", "10000000"),
            ("--no-auth", "my-notes-1"),
            ("TOKEN_FILE", "run/token.txt"),
            ("GOOGLE_APPLICATION_CREDENTIALS", "/home/me/key.json"),
        ] {
            assert_eq!(mask(name, value, value), value, "{name}");
        }
    }

    #[test]
    fn masking_keeps_longer_words_and_json_whole() {
        let mask = |text| mask("DB_PASSWORD", "12345678", text);
        assert_eq!(mask("9123456780, pw=12345678."), "9123456780, pw=*.");
        assert_eq!(
            mask(r#"{"n": 12345678, "12345678": "\u00312345678", "file": "[12345678]\n"}"#),
            r#"{"n": 12345678, "*": "*", "file": "[12345678]\n"}"#
        );
    }
}
