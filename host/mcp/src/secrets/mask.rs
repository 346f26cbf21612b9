//! The marker that stands for a secret in a result, and how it is known again in arguments.
//!
//! Every marker holds one fixed word, so any server, run or process knows it without shared state.
//! A marker is refused and never restored, as that would let a script send the secret anywhere.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};

/// The fixed word, which no data has by chance. It is not spelt out, so that a script can copy this
/// file.
static WORD: LazyLock<String> = LazyLock::new(|| "k7q2mxw9tz4v".replace('x', "r"));

/// The word as it is, and after each encoding, and after any two of them in a row.
static SPELLINGS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let once = encodings(WORD.as_bytes());
    let twice = once.iter().flat_map(|it| encodings(it.as_bytes()));
    AhoCorasick::new(twice.map(|it| letters_and_digits(&it))).expect("they are few and short")
});

/// The marker of a secret. Each has a `number` of its own, so that different texts stay different.
pub(super) fn mask(number: usize) -> String {
    format!("[redacted by fuelcell {} {number}]", *WORD)
}

pub(crate) fn holds_mask(json: &str) -> bool {
    SPELLINGS.is_match(&letters_and_digits(json))
}

/// What is sure to show of `bytes` in a longer text: as it is, reversed, as a list of numbers, in
/// hex, and in base64 at each of its three offsets.
fn encodings(bytes: &[u8]) -> Vec<String> {
    let each = |spell: fn(&u8) -> String| -> String { bytes.iter().map(spell).collect() };
    let mut all: Vec<String> = vec![
        each(|&byte| char::from(byte).into()),
        bytes.iter().rev().map(|&byte| char::from(byte)).collect(),
        each(|byte| format!("{byte},")).trim_end_matches(',').into(),
        each(|byte| format!("{byte:02x}")),
    ];
    let whole_groups = |from: usize| bytes[from..].as_chunks::<3>().0.as_flattened();
    all.extend((0..3).map(|from| BASE64_STANDARD_NO_PAD.encode(whole_groups(from))));
    all
}

/// The letters and digits of `json`, in lower case. That drops all that could stand between the
/// parts of a word: line breaks, also as JSON escapes them, and the punctuation of lists and of
/// percent-encoding.
fn letters_and_digits(json: &str) -> Vec<u8> {
    let (mut kept, mut is_escaped) = (Vec::with_capacity(json.len()), false);
    for &byte in json.as_bytes() {
        if byte.is_ascii_alphanumeric() && !is_escaped {
            kept.push(byte.to_ascii_lowercase());
        }
        is_escaped = byte == b'\\';
    }
    kept
}
