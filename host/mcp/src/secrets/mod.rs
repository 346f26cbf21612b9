//! Keeps a server's secrets out of what it says.

mod mask;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{RwLock, RwLockReadGuard};

use aho_corasick::{AhoCorasick, Match, MatchKind};
use fuelcell::json_text::Tokens;
pub(crate) use mask::holds_mask;
use mask::mask;
use serde_json::Value;

use crate::json_parts::string;

/// The marker in text that no script can write back, such as a log.
const REDACTED: &str = "[redacted by fuelcell]";

type Edit = (std::ops::Range<usize>, String);

/// The OAuth tokens of this process. They are masked in what any server says, because one server
/// may be able to read the file that holds another's.
static TOKENS: RwLock<Learnt> = RwLock::new(Learnt { latest: BTreeMap::new(), searcher: None });

struct Learnt {
    /// Each owner's tokens, newest first. They are kept apart, so that one who renews often cannot
    /// push out another's live token.
    #[cfg_attr(not(feature = "http"), allow(dead_code))]
    latest: BTreeMap<String, VecDeque<String>>,
    searcher: Option<AhoCorasick>,
}

fn tokens() -> RwLockReadGuard<'static, Learnt> {
    TOKENS.read().expect("nothing panics under this lock")
}

/// What one server's entry holds that must not be shown.
#[derive(Clone, Default)]
pub(crate) struct Secrets {
    /// What `sure` was built from.
    listed: Vec<String>,
    sure: Option<AhoCorasick>,
    /// Finds the sure secrets, and the values that may be secrets or plain settings.
    possible: Option<AhoCorasick>,
    first_number: usize,
}

impl Secrets {
    /// Prepares to mask these secrets. `count` numbers the markers of all the servers in a file.
    pub fn new(sure: &[String], possible: &[String], count: &mut usize) -> Self {
        let (listed, first_number) = (sure.to_vec(), *count + 1);
        let (sure, possible) = (searcher(sure), searcher(&[sure, possible].concat()));
        *count += sure.as_ref().map_or(0, AhoCorasick::patterns_len);
        Self { listed, sure, possible, first_number }
    }

    /// Masks `token` from now on, unless it is so short that ordinary data would hold it.
    #[cfg(feature = "http")]
    pub fn learn(owner: &str, token: &str) {
        const MAX_TOKENS: usize = 32;
        if token.len() < 8 {
            return;
        }
        let mut tokens = TOKENS.write().expect("nothing panics under this lock");
        let latest = tokens.latest.entry(owner.into()).or_default();
        let known = latest.iter().position(|it| it == token).and_then(|at| latest.remove(at));
        latest.push_front(token.into());
        latest.truncate(MAX_TOKENS);
        if known.is_none() {
            tokens.searcher = searcher(&Vec::from_iter(tokens.latest.values().flatten().cloned()));
        }
    }

    /// Masks the sure secrets in what a tool says. Gives `None` if there are none. The text ends
    /// once it has more than `max_bytes`, as a marker can be far longer than its secret.
    pub fn mask(&self, text: &str, max_bytes: usize) -> Option<String> {
        let masked = tokens().searcher.as_ref().and_then(|tokens| {
            splice(text, tokens.find_iter(text).map(|it| (it.range(), mask(0))), max_bytes)
        });
        let text = masked.as_deref().unwrap_or(text);
        let marker = |it: Match| (it.range(), mask(self.first_number + it.pattern().as_usize()));
        let own = |sure: &AhoCorasick| splice(text, sure.find_iter(text).map(marker), max_bytes);
        self.sure.as_ref().and_then(own).or(masked)
    }

    /// As [`mask`](Self::mask), in the strings and keys of `json`.
    pub fn mask_json(&self, json: &str, max_bytes: usize) -> Option<String> {
        if self.sure.is_none() && tokens().searcher.is_none() {
            return None;
        }
        let strings = Tokens::new(json).filter(|place| json[place.start..].starts_with('"'));
        let masked = strings.filter_map(|place| match string(&json[place.clone()]) {
            Some(text) => Some((place, Value::from(self.mask(&text, max_bytes)?).to_string())),
            // The string has a lone surrogate, which no `String` can hold.
            None => Some((place.clone(), self.mask(&json[place], max_bytes)?)),
        });
        splice(json, masked, max_bytes)
    }

    /// Masks the possible secrets too, for a server's log and the failures of its connection, where
    /// a wrong guess is harmless.
    pub fn mask_diagnostic(&self, text: &str) -> String {
        tokens().searcher.iter().chain(&self.possible).fold(text.into(), |text, secrets| {
            secrets.replace_all(&text, &vec![REDACTED; secrets.patterns_len()])
        })
    }
}

/// The numbers of the markers do not count, as they change with the other entries of a file.
impl PartialEq for Secrets {
    fn eq(&self, other: &Self) -> bool {
        self.listed == other.listed
    }
}

fn splice(text: &str, edits: impl Iterator<Item = Edit>, max_bytes: usize) -> Option<String> {
    let (mut edited, mut copied) = (String::new(), 0);
    for (place, replacement) in edits {
        edited.extend([&text[copied..place.start], &replacement]);
        copied = place.end;
        if edited.len() > max_bytes {
            return Some(edited);
        }
    }
    (copied > 0).then(|| edited + &text[copied..])
}

/// Finds each secret as it is and as JSON spells it, where some writers escape a slash too.
fn searcher(secrets: &[String]) -> Option<AhoCorasick> {
    let spellings = secrets.iter().filter(|secret| !secret.is_empty()).flat_map(|secret| {
        let quoted = Value::from(&**secret).to_string();
        let escaped = &quoted[1..quoted.len() - 1];
        [secret.clone(), escaped.into(), escaped.replace('/', r"\/")]
    });
    let spellings: BTreeSet<String> = spellings.collect();
    let searcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&spellings);
    Some(searcher.expect("the file is shorter than its limit")).filter(|_| !spellings.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const TOKEN: &str = "4f3A2b1c9D8e7f6A5b4c";

    /// The secrets of `entry`, in which `@@` stands for `value`.
    fn secrets(entry: &str, value: &str) -> Result<Secrets, String> {
        let mut entry: Value =
            serde_json::from_str(&format!("{{{}}}", entry.replace("@@", value))).unwrap();
        if entry["url"].is_null() {
            entry["command"] = json!("x");
        }
        let config = crate::Config::parse(&json!({ "mcpServers": { "s": entry } }).to_string());
        Ok(config.unwrap().servers.remove("s").unwrap()?.secrets)
    }

    fn is_masked(entry: &str, value: &str) -> bool {
        let masked = secrets(entry, value).unwrap().mask(&format!("a {value} b"), usize::MAX);
        masked.is_some_and(|masked| !masked.contains(value))
    }

    #[test]
    fn a_random_value_under_a_name_for_a_credential_is_masked_and_a_word_is_not() {
        for entry in [
            r#""env": {"GITHUB_TOKEN": "@@"}"#,
            r#""env": {"PGPASSWORD": "@@"}"#,
            r#""env": {"SECRET_KEY_BASE": "@@"}"#,
            r#""env": {"API_KEYS": "first,@@"}"#,
            r#""env": {"DATABASE_URL": "postgres://me:@@@localhost/db"}"#,
            r#""env": {"GIT_URL": "https://@@@localhost/r"}"#,
            r#""env": {"DSN": "Server=x;Password=@@;"}"#,
            r#""env": {"HEADERS": "{\"Authorization\": \"Bearer @@\"}"}"#,
            r#""env": {"PRIVATE_KEY": "-----BEGIN KEY-----\n@@\n-----END KEY-----"}"#,
            r#""env": {"ACCOUNT": "{\"private_key\": \"BEGIN\\n@@\\nEND\"}"}"#,
            r#""env": {"SUPABASE_TOKEN": "@@"}"#,
            r#""env": {"SUPABASE_SERVICE_ROLE_KEY": "@@"}"#,
            r#""env": {"FACEBOOK_PAGE_TOKEN": "@@"}"#,
            r#""env": {"GITHUB_TOKEN_WORK": "@@"}"#,
            r#""env": {"API_KEY_PROD_V2": "@@"}"#,
            r#""args": ["--env=MY_SECRET=@@"]"#,
            r#""args": ["--url=https://localhost/mcp?key=@@&v=1"]"#,
            r#""args": ["--auth", "@@"]"#,
            r#""args": ["--api-key=@@"]"#,
            r#""args": ["-e", "MY_SECRET=@@"]"#,
            r#""args": ["--header", "Authorization:Bearer @@"]"#,
            r#""args": ["--header=X-Api-Key:@@"]"#,
            r#""args": ["https://localhost/mcp?v=1&apiKey=@@"]"#,
        ] {
            assert!(is_masked(entry, TOKEN), "{entry}");
            assert!(!is_masked(entry, "service_account"), "{entry}");
        }
        for value in [
            "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY",
            "/K7MDENG1bPxRfiCYwJalr",
            "xK9#mP2$vL5!nQ8%",
            "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEX",
            "35504120-4989-4113-9a00-030518243301",
            "Kq#xWb!Rtz@Mf$Ln",
            "xK9,mP2&vL5;nQ8?aB3",
            "Abc8Q~q8Zr3LmV0pXa7TbN5cYd2WkE_x7Hh.dx9",
            "3f2504e0-4f89-41d3-9a0c-0305e82c3301",
        ] {
            assert!(is_masked(r#""env": {"SECRET": "@@"}"#, value), "{value}");
            assert!(is_masked(r#""args": ["--secret=@@"]"#, value), "{value}");
        }
        assert!(is_masked(r#""env": {"STRIPE_KEY": "@@"}"#, "sk_0example1example2"));
    }

    #[test]
    fn a_secret_is_masked_however_a_url_or_json_spells_it() {
        let entry = r#""env": {"URL": "pg://me:q8Zr3LmV%2F0pXa7TbN%405cYd2@db"}"#;
        for spelling in
            ["q8Zr3LmV%2F0pXa7TbN%405cYd2", "q8Zr3LmV/0pXa7TbN@5cYd2", r"q8Zr3LmV\/0pXa7TbN@5cYd2"]
        {
            assert!(is_masked(entry, spelling), "{spelling}");
        }
    }

    #[test]
    fn ids_addresses_and_paths_are_not_masked() {
        for (name, value) in [
            ("FIGMA_FILE_KEY", "Ab3dE6gH9jK2mN5pQ8sT1v"),
            ("AUTH_TENANT", "3f2504e0-4f89-41d3-9a0c-0305e82c3301"),
            ("AWS_ACCESS_KEY_ID", TOKEN),
            ("NEXT_PAGE_TOKEN", TOKEN),
            ("USDC_TOKEN", "0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48"),
            ("GOOGLE_CREDENTIALS", "my-project-4f3a2b1c9d8e.json"),
            ("CLIENT_SECRET", "/run/secrets/4f3a2b1c9d8e7f6a"),
            ("CLIENT_SECRET", "~/Keys/4f3A2b1c9D8e7f6A"),
            ("MAX_TOKENS", "10000000"),
            ("PAGE_TOKEN", TOKEN),
            ("SECRET_ID", TOKEN),
            ("DB_SECRET", "MyApp-Prod-EU-2024"),
            ("AUTH", "urn:ietf:params:oauth"),
            ("AUTH", "AzureActiveDirectoryInteractive"),
            ("DB_SECRET", "ProductionDatabase2024"),
            ("DB_SECRET", "projects/Acme/secrets/databasePassword1"),
        ] {
            assert!(!is_masked(&format!(r#""env": {{"{name}": "@@"}}"#), value), "{name}");
        }
    }

    #[test]
    fn what_the_entry_lists_is_masked() {
        for entry in [
            r#""env": {"DB": "@@"}, "secrets": ["DB"]"#,
            r#""env": {"DB": "@@"}, "secrets": ["${DB}"]"#,
            r#""args": ["--pin", "@@"], "secrets": ["--pin"]"#,
            r#""args": ["--pin", "@@"], "secrets": ["pin"]"#,
            r#""env": {"PIN": "Bearer @@"}, "secrets": ["PIN"]"#,
            r#""secrets": ["@@"]"#,
        ] {
            assert!(is_masked(entry, "hunter"), "{entry}");
        }
        for misspelt in ["BD", "--pni", "X-Pni"] {
            assert!(secrets(r#""env": {"DB": "x"}, "secrets": ["@@"]"#, misspelt).is_err());
        }
        let whole = secrets(r#""args": ["--pin=a&hunter"], "secrets": ["--pin"]"#, "").unwrap();
        assert_eq!(whole.mask("a&hunter banana", usize::MAX).unwrap(), mask(1) + " banana");
    }

    #[cfg(feature = "http")]
    #[test]
    fn what_is_sent_as_authorisation_is_masked_unless_it_is_a_word() {
        for entry in [
            r#""url": "http://localhost", "headers": {"Authorization": "Bearer @@"}"#,
            r#""url": "http://localhost", "headers": {"X-Api-Key": "@@"}"#,
            r#""url": "http://me:@@@localhost""#,
        ] {
            assert!(is_masked(entry, "abc-12345") && !is_masked(entry, "changeme"), "{entry}");
        }
        assert!(is_masked(r#""url": "http://me:changeme@localhost""#, "bWU6Y2hhbmdlbWU="));
        assert!(is_masked(r#""url": "http://me:change%6De@localhost""#, "bWU6Y2hhbmdlbWU="));
        assert!(is_masked(r#""url": "http://changeme@localhost""#, "Y2hhbmdlbWU6"));
    }

    #[cfg(feature = "http")]
    #[test]
    fn a_live_token_stays_masked_through_any_number_of_renewals() {
        Secrets::learn("quiet", "quiet-access-token");
        for round in 0..300 {
            Secrets::learn("busy", &format!("busy-access-{round}"));
            Secrets::learn("busy", "busy-refresh-token");
        }
        let said = "quiet-access-token busy-refresh-token busy-access-299";
        assert_eq!(Secrets::default().mask_diagnostic(said).replace(REDACTED, "*"), "* * *");
    }

    #[test]
    fn json_stays_json() {
        let secrets = secrets(r#""secrets": ["12345678", "a\"b"]"#, "").unwrap();
        let json = r#"{"n": 12345678, "s": "\u00312345678", "in": "[\"a\\\"b\"]", "cut": "\ud83d12345678"}"#;
        let masked = secrets.mask_json(json, usize::MAX).unwrap();
        let masked = masked.replace(&mask(1), "*").replace(&mask(3), "+");
        assert_eq!(masked, r#"{"n": 12345678, "s": "*", "in": "[\"+\"]", "cut": "\ud83d*"}"#);
    }

    #[test]
    fn a_diagnostic_is_masked_on_a_guess() {
        let entry = r#""env": {"URL": "pg://me:shop@db", "TENANT": "acme-prod", "DIR": "/srv/data"}, "args": ["@@", "a-package"]"#;
        let said = secrets(entry, TOKEN)
            .unwrap()
            .mask_diagnostic(&format!("shop acme-prod {TOKEN} /srv/data a-package"));
        assert_eq!(said.replace(REDACTED, "*"), "* * * /srv/data a-package");
    }
}
