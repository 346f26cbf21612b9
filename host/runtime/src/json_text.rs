//! Reads JSON as text, where parsing would lose its digits or take many times its size.

use std::ops::Range;

use serde::{Deserialize, Deserializer};
use xxhash_rust::xxh3::{xxh3_128, xxh3_128_with_seed};

/// The deepest nesting that is read: the same as in `serde_json`, and more than a script's values
/// may have.
const MAX_DEPTH: usize = 128;

/// The places of the brackets, strings and bare words in well-formed JSON.
pub struct Tokens<'a> {
    pub(crate) text: &'a [u8],
    pub(crate) at: usize,
}

impl<'a> Tokens<'a> {
    /// Starts reading `text`. If it is not well formed, the places still lie within it.
    pub fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), at: 0 }
    }
}

impl Iterator for Tokens<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        let text = self.text;
        let is_gap = |byte: u8| matches!(byte, b',' | b':' | ..=b' ');
        while is_gap(*text.get(self.at)?) {
            self.at += 1;
        }
        let start = self.at;
        self.at += 1;
        match text[start] {
            b'[' | b']' | b'{' | b'}' => {}
            b'"' => loop {
                self.at += memchr::memchr2(b'"', b'\\', text.get(self.at..)?)? + 1;
                if text[self.at - 1] == b'"' {
                    break;
                }
                self.at += 1;
            },
            _ => {
                while text.get(self.at).is_some_and(|&it| !is_gap(it) && it != b']' && it != b'}') {
                    self.at += 1;
                }
            }
        }
        Some(start..self.at)
    }
}

/// A hash of `json` that ignores key order and spelling, but no digit of an integer. `each` is
/// given the hash of every value within it. Gives `None` if it is nested too deeply.
pub fn digest(json: &str, mut each: impl FnMut(u128)) -> Option<u128> {
    enum Open {
        Array(u128),
        Object { members: u128, key: Option<u128> },
    }
    let pair = |a: u128, b: u128| xxh3_128([a, b].map(u128::to_le_bytes).as_flattened());
    let mut open = Vec::new();
    for place in Tokens::new(json) {
        let value = match &json[place] {
            "[" | "{" if open.len() == MAX_DEPTH => return None,
            "[" => {
                open.push(Open::Array(0));
                continue;
            }
            "{" => {
                open.push(Open::Object { members: 1, key: None });
                continue;
            }
            "]" | "}" => match open.pop()? {
                Open::Array(value) | Open::Object { members: value, .. } => value,
            },
            scalar => digest_scalar(scalar),
        };
        each(value);
        match open.last_mut() {
            None => return Some(value),
            Some(Open::Array(items)) => *items = pair(*items, value),
            Some(Open::Object { members, key }) => match key.take() {
                Some(key) => *members = members.wrapping_add(pair(key, value)),
                None => *key = Some(value),
            },
        }
    }
    None
}

fn digest_scalar(token: &str) -> u128 {
    if let Some(text) = token.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
        let unescaped = text.contains('\\').then(|| serde_json::from_str::<String>(token).ok());
        return xxh3_128_with_seed(unescaped.flatten().as_deref().unwrap_or(text).as_bytes(), 1);
    }
    let float = token.contains(['.', 'e', 'E']).then(|| token.parse::<f64>().ok()).flatten();
    xxh3_128(float.map(|float| float.to_string()).as_deref().unwrap_or(token).as_bytes())
}

/// A `message` about `error`, less the line and column, for a reader who never saw the JSON text.
pub fn without_place(message: &str, error: &serde_json::Error) -> String {
    let place = format!(" at line {} column {}", error.line(), error.column());
    message.trim_end_matches(&place).to_owned()
}

/// Deserialises an optional field in which `null` is a value, and not its absence.
pub fn even_null<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    reader: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(reader).map(Some)
}

#[test]
fn digests_are_equal_only_for_equal_values() {
    let of = |json: &str| digest(json, |_| ());
    assert_eq!(of(r#"{"b": [1.0, 1e2], "a": "\u0041"}"#), of(r#"{"a":"A","b":[1,100]}"#));
    let different = r#"1 "1" [1] [[1]] [] {} [[]] [{}] [1,2] [2,1] [[1],2] [1,[2]] null "null"
        {"a":"b"} {"b":"a"} {"a":1,"b":2} {"a":2,"b":1} 18446744073709551617 18446744073709551618"#;
    let digests: std::collections::HashSet<_> = different.split_whitespace().map(of).collect();
    assert_eq!(digests.len(), different.split_whitespace().count());
    assert_eq!(of(&("[".repeat(129) + &"]".repeat(129))), None);
}
