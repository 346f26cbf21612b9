//! Tells secrets from settings. A setting that is taken for a secret spoils the data that has it.

use std::path::Path;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

/// Matches the name of a credential by its end, allowing for a suffix such as `_prod`. Other names
/// that end in "key", as of a project or a file, are most often no secret.
static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?xi) ( auth(orization)? | bearer | cookie | credential | jwt | pass(phrase|w(or)?d)? | pat
            | pwd | secret | secret.key.base | token
            | (^-* | access | account | admin | api | app(lication)? | auth | deploy | encryption
                | license | master | private | role | secret | signing | ssh | subscription)
                [-_.]? key ) s?
            ([-_.] (b(ase)?64 | dev | live | personal | primary | prod(uction)? | secondary | staging
                | test | v[0-9]+ | value | work))* [^a-z]* $",
    )
});
/// Matches the names of tokens that are no secret, such as a coin or a page's cursor.
static PUBLIC_NAME: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?i)((^|[^a-z])(base|continuation|mint|next|public|quote).?(page.?)?|^-*page.?)token")
});
/// Matches values that look random but only name something.
static PUBLIC_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?x) ^0x[[:xdigit:]]{40}$ | ://                   # An address on a chain, or a URL.
            | ^[^~]* \.[a-z][a-z0-9]{1,4}$                  # A file. Azure's secrets have a `~`.
            | [~.]/ | :\\ | ^[^A-Z]*/[^A-Z]*$               # A path. Base64 has capitals.
            | ^[a-z/_-]* ([A-Z][a-z]{2}[a-z/_-]*)+ [0-9]*$  # Words in camel case.
        ",
    )
});
/// An argument such as `--token=abc` or `TOKEN=abc`, whose value is all the rest of it.
static ASSIGNMENT: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?s)^(-[[:word:]-]+|[A-Z0-9_]+)=(.*)"));
/// A name and its value, as in `?key=abc`, `Cookie: abc` and `{"key": "abc"}`.
static PAIR: LazyLock<Regex> = LazyLock::new(|| regex(r#"([[:word:]-]+)"?[:=] *"?([^"?&;]+)"#));
/// The password in a URL, or the token that stands in place of both it and the user.
static URL_PASSWORD: LazyLock<Regex> = LazyLock::new(|| regex(r"://(?:[^/:@]*:)?([^/?]+)@"));

pub(super) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("it is well formed")
}

/// What an entry gives its server.
#[derive(Default)]
pub(super) struct Settings {
    /// Each value and each part of one under its name, which may be empty.
    named: Vec<(String, String)>,
    pub sure: Vec<String>,
    pub possible: Vec<String>,
}

impl Settings {
    pub fn add(&mut self, name: &str, value: &str) {
        let is_argument = name.is_empty() || name.starts_with('-');
        let assigned = ASSIGNMENT.captures(value).filter(|_| is_argument).map(|it| it.extract().1);
        let rest = assigned.map_or(value, |[_, rest]| rest);
        let pairs = PAIR.captures_iter(rest).map(|it| it.extract().1);
        let passwords: Vec<String> = passwords(value).collect();
        let passwords = passwords.iter().map(|password| ["password", password]);
        let parts = pairs.filter(|[_, value]| !value.starts_with("//")).chain(passwords);
        for [name, value] in parts.chain(assigned).chain([[name, value]]) {
            let is_credential = means_credential(name, value);
            // A secret may be one word of the value, as in `Bearer abc`, a list, or a key in PEM
            // form.
            let words = value.split(r"\n").flat_map(|line| line.split([' ', '\r', '\n', ',', ';']));
            let words = words.chain((!value.contains(char::is_whitespace)).then_some(value));
            let secrets = if is_credential { &mut self.sure } else { &mut self.possible };
            secrets.extend(words.filter(|word| is_random(word)).map(String::from));
            let is_setting =
                !name.is_empty() && value.len() >= 8 && !Path::new(value).is_absolute();
            if is_setting || is_credential && value.len() >= 4 {
                self.possible.push(value.into());
            }
            self.named.push((name.into(), value.into()));
        }
    }

    /// Notes what fuelcell itself sends to be let in, unless that is a word such as `changeme`.
    #[cfg(feature = "http")]
    pub fn add_sent(&mut self, url: &str, headers: &std::collections::BTreeMap<String, String>) {
        let headers = headers.iter().filter(|(name, value)| means_credential(name, value));
        let tokens = headers.filter_map(|(_, value)| value.split_whitespace().last());
        let sent = tokens.map(String::from).chain(passwords(url));
        let is_secret =
            |it: &String| it.len() >= 20 || it.len() >= 8 && it.contains(char::is_numeric);
        self.sure.extend(sent.filter(is_secret));
        let user_info =
            URL_PASSWORD.find(url).map(|it| &url[it.start() + "://".len()..it.end() - 1]);
        // A URL's user and password are sent in base64, as `Authorization: Basic`.
        self.sure.extend(user_info.filter(|it| it.len() >= 8).map(|it| {
            let basic = decoded(it) + if it.contains(':') { "" } else { ":" };
            base64::Engine::encode(&base64::prelude::BASE64_STANDARD, basic)
        }));
        // Some services put the key in the path, which error pages repeat.
        url.split(['/', '?']).skip(3).for_each(|part| self.add("path", part));
    }

    /// Notes an item of `secrets`: the name of a setting, or else a value.
    pub fn add_listed(&mut self, item: String) -> Result<(), String> {
        let is_item = |name: &str| {
            [name, name.trim_start_matches('-')].iter().any(|it| it.eq_ignore_ascii_case(&item))
        };
        let named = self.named.iter().filter(|(name, _)| !name.is_empty() && is_item(name));
        let values: Vec<String> =
            named.map(|(_, value)| value.trim_start_matches("Bearer ").into()).collect();
        let is_like_name =
            regex("^([A-Z]+|[A-Z0-9]*_[A-Z0-9_]*|(-|X)-[A-Za-z-]+)$").is_match(&item);
        if values.is_empty() && is_like_name && !self.named.iter().any(|it| it.1.contains(&item)) {
            return Err("`secrets` names a setting that the entry does not have".into());
        }
        self.sure.extend(if values.is_empty() { vec![item] } else { values });
        Ok(())
    }
}

/// The password of each URL in `text`, as it is written and as it is used.
fn passwords(text: &str) -> impl Iterator<Item = String> {
    let written = URL_PASSWORD.captures_iter(text).map(|it| it.extract::<1>().1[0]);
    written.flat_map(|password| [password.into(), decoded(password)])
}

fn decoded(part_of_url: &str) -> String {
    percent_decode_str(part_of_url).decode_utf8_lossy().into()
}

fn means_credential(name: &str, value: &str) -> bool {
    let is_secret_key = matches!(value.get(..3), Some("sk_" | "sk-")) && name.ends_with("KEY");
    is_secret_key || CREDENTIAL.is_match(name) && !PUBLIC_NAME.is_match(name)
}

/// Whether a value looks generated: it is long, it has a long run of letters and digits or often
/// changes its kind of character, and it names nothing.
fn is_random(value: &str) -> bool {
    let is_mixed = |run: &str| run.contains(char::is_numeric) && run.contains(char::is_alphabetic);
    let is_long = |run: &str| run.len() >= 24 || run.len() >= 12 && is_mixed(run);
    let kind =
        |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_lowercase(), byte.is_ascii_uppercase());
    let pairs = value.split(['-', '_', '.', '/', ':']).flat_map(|part| part.as_bytes().windows(2));
    let changes = pairs.filter(|pair| kind(pair[0]) != kind(pair[1]));
    let has_run = value.split(|c: char| !c.is_ascii_alphanumeric()).any(is_long)
        || value.split(['-', '_', '.']).any(|it| it.len() >= 40 && is_mixed(it))
        || value.len() >= 32 && value.bytes().all(|it| it.is_ascii_hexdigit() || it == b'-');
    let is_on_disk = || Path::new(value).ancestors().any(|it| it.parent().is_some() && it.exists());
    value.len() >= 16
        && (has_run || changes.count() * 3 >= value.len())
        && !PUBLIC_VALUE.is_match(value)
        && !is_on_disk()
}
