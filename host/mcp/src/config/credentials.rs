//! Tells secrets from settings. A setting that is taken for a secret spoils the data that has it.

use std::path::Path;

use serde_json::Value;

/// A name that ends in one of these means a credential, as `PGPASSWORD` does.
const ENDINGS: &str =
    "apikey authorization cookie credential passphrase passwd password secret token";
const LAST_WORDS: &str = "auth bearer jwt pass pat pwd";
/// Other keys, as of a project or a file, are most often names.
const KINDS_OF_KEY: &str = "access account admin api app auth encryption license master private secret signing subscription";
/// With one of these, a name means a coin, a cursor or what anyone may know.
const PUBLIC_WORDS: &str = "base continuation mint next page public publishable quote";

/// What an entry gives its server.
#[derive(Default)]
pub(super) struct Settings {
    /// Each value under its name, which may be empty.
    named: Vec<(String, String)>,
    authorisation: Vec<String>,
}

impl Settings {
    pub fn add(&mut self, name: &str, value: &str) {
        self.named.extend(named_values(name, value));
    }

    /// Notes what fuelcell itself sends, to be let in.
    #[cfg(feature = "http")]
    pub fn add_sent(&mut self, url: &str, headers: &std::collections::BTreeMap<String, String>) {
        use base64::prelude::{BASE64_STANDARD, Engine};

        let headers = headers.iter().filter(|(name, value)| means_credential(name, value));
        // The token of `Bearer abc`.
        self.authorisation
            .extend(headers.filter_map(|it| Some(it.1.split_whitespace().last()?.into())));
        if let Some((user, password)) = user_info(url) {
            self.authorisation
                .extend([password.into(), BASE64_STANDARD.encode(format!("{user}:{password}"))]);
        }
        // Some services put the key in the path, which error pages repeat.
        url.split(['/', '?']).skip(3).for_each(|part| self.add("path", part));
    }

    /// Those that are surely secrets, and those that may be. Each of `listed` is a name or a value.
    pub fn into_secrets(self, listed: Vec<String>) -> Result<(Vec<String>, Vec<String>), String> {
        let (mut sure, mut possible) = (self.authorisation, Vec::new());
        sure.retain(|it| !is_word(it));
        for (name, value) in &self.named {
            let is_credential = means_credential(name, value);
            let secrets = if is_credential { &mut sure } else { &mut possible };
            secrets.extend(random_parts(value).map(String::from));
            if is_credential && value.len() >= 4
                || !name.is_empty() && value.len() >= 8 && !Path::new(value).is_absolute()
            {
                possible.extend(
                    [&**value, value.split_once(' ').map_or("", |it| it.1)].map(String::from),
                );
            }
        }
        for item in listed {
            let named = self.named.iter().filter(|(name, _)| name.eq_ignore_ascii_case(&item));
            let values: Vec<String> = named.map(|(_, value)| value.clone()).collect();
            let is_like_name = item.chars().all(|c| {
                c.is_ascii_uppercase() || c == '_' || c.is_numeric() && item.contains('_')
            });
            if values.is_empty()
                && is_like_name
                && !self.named.iter().any(|it| it.1.contains(&item))
            {
                return Err("`secrets` names a variable that the entry does not have".into());
            }
            sure.extend(if values.is_empty() { vec![item] } else { values });
        }
        Ok((sure, possible))
    }
}

/// Each value in a setting, with the name that it has there: the setting itself, the members of its
/// JSON, the password of its URL, and parts such as `--token=abc`, `?key=abc` or `Cookie: abc`.
fn named_values(name: &str, value: &str) -> Vec<(String, String)> {
    let mut found = vec![(name.into(), value.into())];
    if let Ok(Value::Object(members)) = serde_json::from_str(value) {
        let member = |(key, value): (&String, &Value)| {
            named_values(key, &value.as_str().map_or_else(|| value.to_string(), Into::into))
        };
        found.extend(members.iter().flat_map(member));
        return found;
    }
    for part in value.split(['?', '&', ';']) {
        // The second is for `--header=Cookie:abc`.
        let pairs =
            std::iter::successors(part.split_once([':', '=']), |it| it.1.split_once([':', '=']));
        found.extend(
            pairs
                .take(2)
                .filter(|it| !it.1.starts_with("//"))
                .map(|(name, value)| (name.into(), value.trim().into())),
        );
    }
    found.extend(user_info(value).map(|(user, password)| {
        ("password".into(), if password.is_empty() { user } else { password }.into())
    }));
    found
}

/// The user and password of a URL.
fn user_info(url: &str) -> Option<(&str, &str)> {
    let (info, _) = url.split_once("://")?.1.split('?').next()?.rsplit_once('@')?;
    let (user, password) = info.split_once(':').unwrap_or((info, ""));
    (!user.contains('/')).then_some((user, password))
}

/// The words of `value` that a machine made up, as in `Bearer abc`, a list, or a key in PEM form.
fn random_parts(value: &str) -> impl Iterator<Item = &str> {
    value.split([' ', '\r', '\n', ',', ';']).filter(|part| is_random(part) && !is_public(part))
}

fn means_credential(name: &str, value: &str) -> bool {
    let words = words(name);
    let is_in = |list: &str, word: &str| list.split(' ').any(|it| it == word);
    match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [.., "secret", "key", "base"] => true,
        [.., word, _] if is_in(PUBLIC_WORDS, word) => false,
        [.., kind, "key" | "keys"] => {
            is_in(KINDS_OF_KEY, kind) || value.starts_with("sk_") || value.starts_with("sk-")
        }
        [.., last] => {
            let singular = last.strip_suffix('s').unwrap_or(last);
            singular == "key"
                || is_in(LAST_WORDS, last)
                || ENDINGS.split(' ').any(|it| singular.ends_with(it))
        }
        [] => false,
    }
}

/// A value that data may well hold, such as `changeme` or `dev-token`.
fn is_word(value: &str) -> bool {
    value.len() < 8 || value.len() < 20 && !value.contains(char::is_numeric)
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

/// Whether it is long, and has a long run of letters and digits or often changes between them.
fn is_random(value: &str) -> bool {
    let is_mixed = |run: &str| run.contains(char::is_numeric) && run.contains(char::is_alphabetic);
    let is_long = |run: &str| run.len() >= 24 || run.len() >= 12 && is_mixed(run);
    let is_base64 = value.bytes().all(|it| it.is_ascii_alphanumeric() || b"+/=".contains(&it));
    let changes = value.as_bytes().windows(2).filter(|pair| {
        pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
            || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()
    });
    value.len() >= 16
        && (value.split(|c: char| !c.is_ascii_alphanumeric()).any(is_long)
            || value.len() >= 40 && is_base64 && is_mixed(value)
            || changes.count() * 3 >= value.len())
}

/// A path, a file's name, a URL or an account's address on a chain. Base64 has slashes too, but has
/// capitals and leads nowhere on the disk.
fn is_public(value: &str) -> bool {
    let is_on_disk = || Path::new(value).ancestors().any(|it| it.parent().is_some() && it.exists());
    let is_extension = |it: &str| {
        (2..=5).contains(&it.len())
            && it.starts_with(char::is_lowercase)
            && !it.contains(char::is_uppercase)
    };
    value.contains('/') && (!value.contains(char::is_uppercase) || is_on_disk())
        || ["~/", "./", "://", ":\\"].iter().any(|mark| value.contains(mark))
        || value.rsplit_once('.').is_some_and(|(_, extension)| is_extension(extension))
        || value.starts_with("0x") && value.len() == 42
}
