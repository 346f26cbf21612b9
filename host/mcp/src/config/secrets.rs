//! Keeps a server's credentials out of all that it says.

use std::cmp::Reverse;

const MASK: &str = "[redacted]";
/// A name with a word that ends in one of these names a credential.
const TELLING_ENDINGS: [&str; 11] = [
    "auth",
    "authorization",
    "cookie",
    "credential",
    "credentials",
    "key",
    "pass",
    "passwd",
    "password",
    "secret",
    "token",
];
/// Unless it ends in one of these, as `TOKEN_URL` does.
const HARMLESS_ENDINGS: [&str; 6] = ["dir", "file", "path", "sock", "uri", "url"];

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
        // `--token=abc`, a URL's query, and a header that is given as an argument.
        let parts = value.split(['?', '&', ';']);
        let inner = parts.filter_map(|part| part.split_once(": ").or(part.split_once('=')));
        for (_, value) in inner.chain([(name, value)]).filter(|(name, _)| names_credential(name)) {
            self.credentials.add(value);
            // The token of `Bearer abc`.
            self.credentials.add(value.split_once(' ').map_or("", |(_scheme, token)| token));
        }
        let user_info = value.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@'));
        if let Some((_user, password)) = user_info.and_then(|(it, _)| it.split_once(':')) {
            self.credentials.add(password);
        }
    }

    pub(super) fn suspect(&mut self, value: &str) {
        self.suspects.add(value);
    }

    /// For what a tool says.
    pub fn mask(&self, text: String) -> String {
        self.credentials.mask(text)
    }

    /// For a server's log and for the failures of its connection.
    pub fn mask_diagnostic(&self, text: String) -> String {
        self.suspects.mask(self.mask(text))
    }

    /// Masks every string in `value`.
    pub fn mask_within(&self, value: &mut serde_json::Value) {
        use serde_json::Value;
        match value {
            _ if self.credentials.0.is_empty() => {}
            Value::String(text) => *text = self.mask(std::mem::take(text)),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_within(item)),
            Value::Object(members) => members.values_mut().for_each(|it| self.mask_within(it)),
            _ => {}
        }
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
        let quoted = serde_json::Value::from(value).to_string();
        // A key in PEM form reaches the log a line at a time.
        let lines = value.lines().filter(|line| line.len() >= 32);
        self.0
            .extend([value, &quoted[1..quoted.len() - 1]].into_iter().chain(lines).map(Into::into));
        self.0.sort_by_key(|secret| (Reverse(secret.len()), secret.clone()));
        self.0.dedup();
    }

    fn mask(&self, text: String) -> String {
        self.0.iter().fold(text, |text, secret| {
            if text.contains(secret) { text.replace(secret, MASK) } else { text }
        })
    }
}

fn names_credential(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_telling =
        |word: &str| word == "pat" || TELLING_ENDINGS.iter().any(|ending| word.ends_with(ending));
    name.split(|c: char| !c.is_ascii_alphanumeric()).any(is_telling)
        && !HARMLESS_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

#[test]
fn credentials_are_masked_and_settings_are_not() {
    let is_masked = |name, value, text: &str| {
        let mut secrets = Secrets::default();
        secrets.note(name, value);
        secrets.mask(text.into()) == MASK
    };
    assert!(is_masked("GITHUB_TOKEN", "abc-12345", "abc-12345"));
    assert!(is_masked("Authorization", "Bearer abc-12345", "abc-12345"));
    assert!(is_masked("", "--api-key=abc-12345", "abc-12345"));
    assert!(is_masked("", "Authorization: Bearer abc-12345", "abc-12345"));
    assert!(is_masked("url", "https://example.com/mcp?v=1&apiKey=abc-12345", "abc-12345"));
    assert!(is_masked("DATABASE_URL", "postgres://me:abc-12345@example.com/db", "abc-12345"));
    assert!(is_masked("PASSWORD", "abc\"12345", "abc\\\"12345"));
    assert!(!is_masked("REGION", "eu-west-1", "eu-west-1"));
    assert!(!is_masked("PROJECT_KEY", "PLATFORM", "PLATFORM"));
    assert!(!is_masked("TOKEN_FILE", "/run/token.txt", "/run/token.txt"));
}
