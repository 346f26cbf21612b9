//! Ranks tools by BM25, with a word of the name counting as several of the description.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use crate::Tool;

const NAME_WEIGHT: f32 = 4.0;
/// BM25's usual `k1` and `b`.
const SATURATION: f32 = 1.2;
const LENGTH_BIAS: f32 = 0.75;
/// What a word is worth that only starts with the query's, as "directory" does with "dir".
const PREFIX_WEIGHT: f32 = 0.5;
const MIN_PREFIX_BYTES: usize = 3;
/// A tool that scores below this share of the best one matched only by a common word.
const MIN_SHARE_OF_BEST: f32 = 0.2;
const FILLERS: [&str; 12] =
    ["a", "an", "and", "for", "from", "in", "is", "of", "or", "the", "to", "with"];

#[derive(Debug)]
pub(super) struct Index {
    /// For each term, the tools that have it and how strongly.
    postings: BTreeMap<String, Vec<(usize, f32)>>,
    tool_count: usize,
}

impl Index {
    pub fn new(tools: &[Tool]) -> Self {
        let fields = |tool: &Tool| [terms(tool.name()), terms(tool.description().unwrap_or(""))];
        let documents: Vec<[Vec<String>; 2]> = tools.iter().map(fields).collect();
        let mean_len = [0, 1].map(|field| {
            let total: usize = documents.iter().map(|fields| fields[field].len()).sum();
            total.max(1) as f32 / documents.len() as f32
        });
        let mut postings: BTreeMap<String, Vec<(usize, f32)>> = BTreeMap::new();
        for (at, fields) in documents.into_iter().enumerate() {
            for ((terms, weight), mean) in fields.into_iter().zip([NAME_WEIGHT, 1.0]).zip(mean_len)
            {
                let weight = weight / (1.0 - LENGTH_BIAS + LENGTH_BIAS * terms.len() as f32 / mean);
                for term in terms {
                    let list = postings.entry(term).or_default();
                    match list.last_mut() {
                        Some((last, sum)) if *last == at => *sum += weight,
                        _ => list.push((at, weight)),
                    }
                }
            }
        }
        Self { postings, tool_count: tools.len() }
    }

    /// The positions of the matching tools, best first, or `None` if the query has no words.
    pub fn rank(&self, query: &str) -> Option<Vec<usize>> {
        let wanted: BTreeSet<String> = terms(query).into_iter().collect();
        if wanted.is_empty() {
            return None;
        }
        let mut scores = vec![0.0_f32; self.tool_count];
        for term in &wanted {
            let strengths = self.strengths(term);
            let (all, some) = (self.tool_count as f32, strengths.len() as f32);
            let rarity = ((all - some + 0.5) / (some + 0.5)).ln_1p();
            for (at, strength) in strengths {
                scores[at] += rarity * strength / (strength + SATURATION);
            }
        }
        let least = scores.iter().copied().fold(0.0, f32::max) * MIN_SHARE_OF_BEST;
        let mut ranking: Vec<usize> = (0..scores.len()).filter(|&at| scores[at] > least).collect();
        ranking.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        Some(ranking)
    }

    fn strengths(&self, wanted: &str) -> BTreeMap<usize, f32> {
        let matches = |term: &str| {
            term == wanted || wanted.len() >= MIN_PREFIX_BYTES && term.starts_with(wanted)
        };
        let onwards = self.postings.range::<str, _>((Bound::Included(wanted), Bound::Unbounded));
        let mut strengths = BTreeMap::new();
        for (term, list) in onwards.take_while(|(term, _)| matches(term)) {
            let weight = if term == wanted { 1.0 } else { PREFIX_WEIGHT };
            for &(at, strength) in list {
                *strengths.entry(at).or_default() += weight * strength;
            }
        }
        strengths
    }
}

/// Splits at punctuation and at the humps of camel case. Chinese and Japanese have no spaces, so
/// each of their characters is a term.
fn terms(text: &str) -> Vec<String> {
    let is_unspaced = |c: char| ('\u{3040}'..='\u{9fff}').contains(&c);
    let mut terms = Vec::new();
    for word in text.split(|c: char| !c.is_alphanumeric()) {
        let mut start = 0;
        for (before, (at, c)) in word.chars().zip(word.char_indices().skip(1)) {
            if before.is_lowercase() && c.is_uppercase() || is_unspaced(before) || is_unspaced(c) {
                terms.push(word[start..at].to_lowercase());
                start = at;
            }
        }
        terms.push(word[start..].to_lowercase());
        // "GitHub" must also be found as "github".
        if start > 0 && word.is_ascii() {
            terms.push(word.to_lowercase());
        }
    }
    terms.retain(|term| !term.is_empty() && !FILLERS.contains(&term.as_str()));
    terms.into_iter().map(stem).collect()
}

/// Gives the English forms of a word one spelling: "creates", "created" and "creating" are "creat".
fn stem(mut word: String) -> String {
    const MIN_STEM_BYTES: usize = 3;
    for endings in [&["s"][..], &["ing", "ed", "e"], &["y", "i"]] {
        let stem = endings.iter().find_map(|ending| word.strip_suffix(ending));
        if let Some(stem) =
            stem.filter(|stem| stem.len() >= MIN_STEM_BYTES && !word.ends_with("ss"))
        {
            word.truncate(stem.len());
        }
    }
    word
}
