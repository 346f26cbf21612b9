//! The guard's properties hold, within its time and memory, for a text and for floods made of it.

#![no_main]

#[path = "../cost.rs"]
mod cost;
#[path = "../properties/guard.rs"]
mod property;

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    time::Duration,
};

use fastrand::Rng;
use fuelcell_guard::DEFAULT_MAX_CODE_LENGTH;

const MAX_KIB: usize = 64 << 10;
/// The property reads a script three times, and coverage and assertions slow each about fourfold.
const MAX_TIME: Duration = Duration::from_millis(250 * 3 * 4);

/// A flood takes a hundred times as long as a short text, so only one text in this many makes one.
const TEXTS_PER_FLOOD: u32 = 24;

libfuzzer_sys::fuzz_target!(|text: &str| {
    check(text);
    // Seeded by the text, so that a finding can be run again.
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    let mut rng = Rng::with_seed(hasher.finish());
    if rng.u32(..TEXTS_PER_FLOOD) == 0 {
        check(&flood(text, &mut rng));
    }
});

fn check(script: &str) {
    cost::within(MAX_TIME, MAX_KIB, || script.to_owned(), || property::check(script));
}

/// Repeats up to three short runs of tokens, until the text is as long as the limit allows.
fn flood(text: &str, rng: &mut Rng) -> String {
    let tokens = tokens(text);
    let mut room = DEFAULT_MAX_CODE_LENGTH.saturating_sub(text.len());
    let (mut flood, mut rest) = (String::new(), &tokens[..]);
    // The first and last runs nest if their counts are equal, and one opens what the other closes.
    let depth = (rng.u32(..3) == 0).then(|| 2 << rng.usize(..9));
    let runs = rng.usize(1..=3);
    for runs_left in (1..=runs).rev() {
        let start = rng.usize(..=rest.len() / runs_left);
        let (before, after) = rest.split_at(start);
        let (run, after) = after.split_at(rng.usize(1..=12).min(after.len()));
        flood += &(before.concat() + &run.concat());

        // A name that is numbered can be declared in each repeat.
        let numbered = rng.bool().then(|| run.iter().position(|it| is_word(it))).flatten();
        let share = room / runs_left;
        let end = flood.len() + share;
        for repeat in 0..depth.filter(|_| runs_left == runs || runs_left == 1).unwrap_or(share) {
            let mut copy: Vec<_> = run.iter().map(|it| it.to_string()).collect();
            if let Some(index) = numbered {
                copy[index] += &repeat.to_string();
            }
            let copy = copy.concat();
            if flood.len() + copy.len() > end {
                break;
            }
            flood += &copy;
            room -= copy.len();
        }
        rest = after;
    }
    flood + &rest.concat()
}

/// Words, and single characters of any other kind.
fn tokens(mut text: &str) -> Vec<&str> {
    std::iter::from_fn(|| {
        let first = text.chars().next()?.len_utf8();
        let word = text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len());
        let token;
        (token, text) = text.split_at(word.max(first));
        Some(token)
    })
    .collect()
}

fn is_word(token: &str) -> bool {
    token.starts_with(char::is_alphabetic)
}
