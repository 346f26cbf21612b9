//! The words by which tools are found.

use std::sync::LazyLock;

use frostem::{Algorithm, Stemmer};

const TERM_BYTES: usize = 16;
/// Text past this many bytes is not read.
const MAX_TEXT_BYTES: usize = 4096;
const MAX_TERMS: usize = 256;
const FILLERS: [&str; 29] = [
    "a", "about", "an", "and", "are", "as", "at", "by", "can", "do", "for", "from", "how", "i",
    "in", "into", "is", "it", "me", "my", "of", "on", "or", "that", "the", "this", "to", "what",
    "with",
];
/// Groups of words that tools and their users have for one thing, and that no stemmer relates.
const SYNONYMS: [&str; 30] = [
    "create add insert make new",
    "delete remove erase drop forget",
    "update edit modify change patch",
    "get read fetch retrieve load view show",
    "write save store put",
    "search find query lookup grep",
    "list enumerate browse ls",
    "move rename mv",
    "copy duplicate clone",
    "run execute invoke launch",
    "stop cancel abort kill terminate",
    "send post publish notify",
    "sum add total plus",
    "remember memorize memory recall knowledge",
    "folder directory dir",
    "document doc page note",
    "image picture photo screenshot",
    "issue ticket bug",
    "repository repo",
    "mail email inbox",
    "message chat conversation",
    "event meeting appointment calendar",
    "user person people member account",
    "task todo",
    "label tag",
    "database db sql",
    "web website url http internet",
    "shell terminal command bash",
    "setting configuration config preference",
    "time clock date",
];

/// The start of a word's stem, padded with zeros. Its fixed size bounds the index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Term([u8; TERM_BYTES]);

impl Term {
    fn new(word: &str) -> Option<Self> {
        let word = word.to_lowercase();
        if word.is_empty() || FILLERS.contains(&word.as_str()) {
            return None;
        }
        let mut term = [0; TERM_BYTES];
        let stem = Stemmer::new(Algorithm::English).stem(&word);
        term.iter_mut().zip(stem.bytes()).for_each(|(place, byte)| *place = byte);
        Some(Self(term))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0[..self.0.iter().position(|&byte| byte == 0).unwrap_or(TERM_BYTES)]
    }

    pub fn synonyms(self) -> impl Iterator<Item = Self> {
        static GROUPS: LazyLock<[Vec<Term>; SYNONYMS.len()]> =
            LazyLock::new(|| SYNONYMS.map(terms));
        let groups = GROUPS.iter().filter(move |group| group.contains(&self));
        groups.flatten().copied().filter(move |other| *other != self)
    }
}

/// Splits at punctuation and at the humps of camel case. Chinese and Japanese have no spaces, so
/// each of their characters is a term.
pub(super) fn terms(text: &str) -> Vec<Term> {
    let is_unspaced = |c: char| ('\u{3040}'..='\u{9fff}').contains(&c);
    let mut words = Vec::new();
    for word in super::start_of(text, MAX_TEXT_BYTES).split(|c: char| !c.is_alphanumeric()) {
        let mut start = 0;
        for (before, (at, c)) in word.chars().zip(word.char_indices().skip(1)) {
            if before.is_lowercase() && c.is_uppercase() || is_unspaced(before) || is_unspaced(c) {
                words.push(&word[start..at]);
                start = at;
            }
        }
        words.push(&word[start..]);
        // "GitHub" must also be found as "github".
        if start > 0 && word.is_ascii() {
            words.push(word);
        }
    }
    words.into_iter().filter_map(Term::new).take(MAX_TERMS).collect()
}
