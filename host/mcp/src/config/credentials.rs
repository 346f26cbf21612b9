//! Tells credentials from settings. A setting that is taken for one corrupts the data that has it.

use std::path::Path;

use serde_json::Value;

/// A word that ends in one of these names a credential, as `PGPASSWORD` does.
const TELLING_ENDINGS: [&str; 9] = [
    "apikey",
    "authorization",
    "cookie",
    "credential",
    "passphrase",
    "passwd",
    "password",
    "secret",
    "token",
];
const TELLING_WORDS: [&str; 6] = ["auth", "bearer", "jwt", "pass", "pat", "pwd"];
/// Other keys, as of a project or a cache, are most often names.
const KINDS_OF_KEY: [&str; 14] = [
    "",
    "access",
    "account",
    "admin",
    "api",
    "app",
    "auth",
    "encryption",
    "license",
    "master",
    "private",
    "secret",
    "signing",
    "subscription",
];
/// These end the name of something about a credential, as in `TOKEN_URL`.
const HARMLESS_WORDS: [&str; 9] =
    ["dir", "file", "id", "name", "path", "prefix", "sock", "uri", "url"];

/// Reports each credential in a value that was given under `name`.
pub(super) fn find(name: &str, value: &str, found: &mut impl FnMut(&str)) {
    if let Ok(json @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(value) {
        return find_in_json(name, &json, found);
    }
    find_named(name, value, found);
    // `--token=abc`, a URL's query, and a header that is given as an argument.
    for part in value.split(['?', '&', ';']) {
        match part.split_once('=').filter(|(flag, _)| flag.starts_with('-')) {
            Some((flag, value)) => find(flag, value, found),
            None => {
                if let Some((name, value)) = part.split_once([':', '=']) {
                    find_named(name, value.trim(), found);
                }
            }
        }
    }
    if let Some((user_info, _)) = value.split_once("://").and_then(|(_, it)| it.rsplit_once('@')) {
        let (user, password) = user_info.split_once(':').unwrap_or((user_info, ""));
        found(password);
        if is_generated(user) && !user.contains('/') {
            found(user);
        }
    }
}

fn find_in_json(name: &str, json: &Value, found: &mut impl FnMut(&str)) {
    match json {
        Value::String(text) => find(name, text, found),
        Value::Array(items) => items.iter().for_each(|item| find_in_json(name, item, found)),
        Value::Object(members) => {
            for (key, member) in members {
                find_in_json(&format!("{name} {key}"), member, found);
            }
        }
        _ => {}
    }
}

fn find_named(name: &str, value: &str, found: &mut impl FnMut(&str)) {
    if is_credential(name, value) && !is_path(value) {
        found(value);
        // The token of `Bearer abc`.
        found(value.split_once(' ').map_or("", |(_scheme, token)| token));
        value.split(',').map(str::trim).filter(|item| is_generated(item)).for_each(found);
    }
}

/// The name's last word decides. An earlier one counts only for a value that no person made up, as
/// in `SECRET_KEY_BASE`.
fn is_credential(name: &str, value: &str) -> bool {
    let words = words(name);
    let mut from_last = words.iter().rev().map(String::as_str);
    let (last, before) = (from_last.next().unwrap_or(""), from_last.next().unwrap_or(""));
    let is_count = last == "tokens" && value.parse::<u64>().is_ok();
    if name.starts_with("--no-") || is_count || HARMLESS_WORDS.contains(&last) {
        return false;
    }
    let is_key = |word: &str| word.ends_with("key") || word.ends_with("keys");
    let is_telling = |word: &str| {
        let singular = word.strip_suffix('s').unwrap_or(word);
        TELLING_WORDS.contains(&word) || TELLING_ENDINGS.iter().any(|it| singular.ends_with(it))
    };
    is_telling(last)
        || matches!(last, "key" | "keys") && KINDS_OF_KEY.contains(&before)
        || is_generated(value) && words.iter().any(|word| is_telling(word) || is_key(word))
}

/// In lower case and without digits, from `API_KEY_2`, `--api-key` or `apiKey`.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut follows_lower) = (String::new(), false);
    for c in name.chars() {
        spaced.extend((follows_lower && c.is_ascii_uppercase()).then_some(' '));
        spaced.push(if c.is_ascii_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
        follows_lower = c.is_ascii_lowercase();
    }
    spaced.split_whitespace().map(Into::into).collect()
}

/// Whether it has a long run of both letters and digits, as a random token or a UUID has.
fn is_generated(value: &str) -> bool {
    let is_mixed = |run: &str| {
        run.len() >= 12 && run.contains(char::is_numeric) && run.contains(char::is_alphabetic)
    };
    !value.contains([' ', '@'])
        && !value.contains("://")
        && value
            .split(['_', '.', '/', ':'])
            .any(|part| part.split('-').any(is_mixed) || part.len() >= 32 && is_mixed(part))
}

/// A key in base64 can start with a slash too.
fn is_path(value: &str) -> bool {
    let path = Path::new(value);
    let is_on_disk = || path.ancestors().any(|folder| folder.parent().is_some() && folder.exists());
    path.is_absolute() && (!is_generated(value) || is_on_disk())
}
