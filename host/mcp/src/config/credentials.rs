//! Tells secrets from settings. A setting that is taken for a secret spoils the data that has it.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// How the name of a credential ends. Other keys, as of a project or a file, are most often names.
static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?xi) ( auth(orization)? | bearer | cookie | credential | jwt | pass(phrase|w(or)?d)? | pat
            | pwd | secret | secret.key.base | token
            | (^-* | access | account | admin | api | app | auth | encryption | license | master
                | private | secret | signing | subscription) [-_.]? key ) s? [^a-z]* $",
    )
});
/// The name of a coin, a cursor or what anyone may know.
static PUBLIC_NAME: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?i)(^|[^a-z])(base|continuation|mint|next|page|public|quote).?(page.?)?token")
});
/// An address on a chain, a URL, a file's name or a path. Base64 has slashes too, but has capitals.
static PUBLIC_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"^0x[[:xdigit:]]{40}$|://|\.[a-z][a-z0-9]{1,4}$|[~.]/|:\\|^[^A-Z]*/[^A-Z]*$")
});
/// As in `--token=abc`, `?key=abc`, `Cookie: abc` and `{"key": "abc"}`.
static PAIR: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"(?:--(?:env|header)=)?([[:word:]-]+)"?[:=] *"?([^"?&;]+)"#));
/// The password in a URL, or the token that stands in place of both it and the user.
static URL_PASSWORD: LazyLock<Regex> = LazyLock::new(|| regex(r"://(?:[^/:@]*:)?([^/?]+)@"));

fn regex(pattern: &str) -> Regex {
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
        let pairs = PAIR.captures_iter(value).map(|it| it.extract().1);
        let passwords =
            URL_PASSWORD.captures_iter(value).map(|it| ["password", it.extract::<1>().1[0]]);
        let parts = pairs.filter(|[_, value]| !value.starts_with("//")).chain(passwords);
        for [name, value] in parts.chain([[name, value]]) {
            let is_credential = means_credential(name, value);
            // As in `Bearer abc`, a list, or a key in PEM form.
            let words = value.split(r"\n").flat_map(|line| line.split([' ', '\r', '\n', ',', ';']));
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
        let sent = tokens.chain(URL_PASSWORD.captures(url).map(|it| it.extract::<1>().1[0]));
        let is_secret =
            |it: &&str| it.len() >= 20 || it.len() >= 8 && it.contains(char::is_numeric);
        self.sure.extend(sent.filter(is_secret).map(String::from));
        let user_info =
            URL_PASSWORD.find(url).map(|it| &url[it.start() + "://".len()..it.end() - 1]);
        self.sure.extend(
            user_info
                .filter(|it| it.len() >= 8)
                .map(|it| base64::Engine::encode(&base64::prelude::BASE64_STANDARD, it)),
        );
        // Some services put the key in the path, which error pages repeat.
        url.split(['/', '?']).skip(3).for_each(|part| self.add("path", part));
    }

    /// Notes an item of `secrets`: the name of a setting, or else a value.
    pub fn add_listed(&mut self, item: String) -> Result<(), String> {
        let named = self.named.iter().filter(|(name, _)| name.eq_ignore_ascii_case(&item));
        let values: Vec<String> = named.map(|(_, value)| value.clone()).collect();
        let is_like_name = regex("^([A-Z]+|[A-Z0-9]*_[A-Z0-9_]*)$").is_match(&item);
        if values.is_empty() && is_like_name && !self.named.iter().any(|it| it.1.contains(&item)) {
            return Err("`secrets` names a variable that the entry does not have".into());
        }
        self.sure.extend(if values.is_empty() { vec![item] } else { values });
        Ok(())
    }
}

fn means_credential(name: &str, value: &str) -> bool {
    let is_secret_key = matches!(value.get(..3), Some("sk_" | "sk-")) && name.ends_with("KEY");
    is_secret_key || CREDENTIAL.is_match(name) && !PUBLIC_NAME.is_match(name)
}

/// Whether a machine made it up: it is long, it has a long run of letters and digits or often
/// changes between them, and it names nothing.
fn is_random(value: &str) -> bool {
    let is_mixed = |run: &str| run.contains(char::is_numeric) && run.contains(char::is_alphabetic);
    let is_long = |run: &str| run.len() >= 24 || run.len() >= 12 && is_mixed(run);
    let changes = value.as_bytes().windows(2).filter(|pair| {
        pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
            || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()
    });
    let has_run = value.split(|c: char| !c.is_ascii_alphanumeric()).any(is_long)
        || value.split(['-', '_', '.']).any(|it| it.len() >= 40 && is_mixed(it));
    let is_on_disk = || Path::new(value).ancestors().any(|it| it.parent().is_some() && it.exists());
    value.len() >= 16
        && (has_run || changes.count() * 3 >= value.len())
        && !PUBLIC_VALUE.is_match(value)
        && !is_on_disk()
}
