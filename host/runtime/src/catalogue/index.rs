//! Ranks tools by BM25, with a word of the name counting as several of the description.

use std::collections::BTreeSet;

use super::words::{Term, terms};
use crate::Tool;

const NAME_WEIGHT: f32 = 4.0;
/// BM25's usual `k1` and `b`.
const SATURATION: f32 = 1.2;
const LENGTH_BIAS: f32 = 0.75;
/// The weight of a word that only starts with the query's word, as "directory" does with "dir".
const PREFIX_WEIGHT: f32 = 0.5;
const MIN_PREFIX_BYTES: usize = 3;
const SYNONYM_WEIGHT: f32 = 0.6;
/// A tool that scores below this share of the best one matched only by a common word.
const MIN_SHARE_OF_BEST: f32 = 0.2;
const MAX_QUERY_TERMS: usize = 32;

#[derive(Debug)]
pub(super) struct Index {
    /// Every use of a term, sorted by term.
    postings: Vec<Posting>,
    tool_count: usize,
}

/// One use of a term by a tool.
#[derive(Debug)]
struct Posting {
    term: Term,
    tool: u32,
    weight: f32,
}

pub(super) struct Ranking {
    /// The positions of the matching tools, best first.
    pub tools: Vec<usize>,
    /// Whether some tool has more than half of the query's words.
    pub is_close: bool,
}

/// A figure for each tool, which is zero where a term is absent.
type Scores = Vec<f32>;

impl Index {
    pub fn new(tools: &[Tool]) -> Self {
        let names = tools.iter().map(|tool| terms(tool.name())).collect();
        let descriptions = tools.iter().map(|tool| terms(tool.description().unwrap_or("")));
        let fields: [(Vec<Vec<Term>>, f32); 2] =
            [(names, NAME_WEIGHT), (descriptions.collect(), 1.0)];
        let mut postings = Vec::new();
        for (texts, weight) in fields {
            let total: usize = texts.iter().map(Vec::len).sum();
            let mean = total.max(1) as f32 / tools.len() as f32;
            postings.reserve_exact(total);
            for (tool, terms) in (0..).zip(texts) {
                let weight = weight / (1.0 - LENGTH_BIAS + LENGTH_BIAS * terms.len() as f32 / mean);
                postings.extend(terms.into_iter().map(|term| Posting { term, tool, weight }));
            }
        }
        postings.sort_unstable_by_key(|posting| posting.term);
        Self { postings, tool_count: tools.len() }
    }

    /// Ranks the tools, unless the query has no words.
    pub fn rank(&self, query: &str) -> Option<Ranking> {
        let wanted: BTreeSet<Term> = terms(query).into_iter().take(MAX_QUERY_TERMS).collect();
        if wanted.is_empty() {
            return None;
        }
        let (mut scores, mut words) = (vec![0.0_f32; self.tool_count], vec![0; self.tool_count]);
        for (at, score) in wanted.iter().flat_map(|&term| self.scores(term).into_iter().enumerate())
        {
            scores[at] += score;
            words[at] += usize::from(score > 0.0);
        }
        let least = scores.iter().copied().fold(0.0, f32::max) * MIN_SHARE_OF_BEST;
        let mut tools: Vec<usize> = (0..scores.len()).filter(|&at| scores[at] > least).collect();
        tools.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        Some(Ranking { tools, is_close: words.iter().any(|words| words * 2 > wanted.len()) })
    }

    /// A tool scores by the word itself or by one synonym, whichever gives more.
    fn scores(&self, wanted: Term) -> Scores {
        let rarity = |strengths: &Scores| {
            let all = self.tool_count as f32;
            let some = strengths.iter().filter(|&&strength| strength > 0.0).count() as f32;
            ((all - some + 0.5) / (some + 0.5)).ln_1p()
        };
        let own = self.strengths(wanted, wanted.bytes().len() >= MIN_PREFIX_BYTES);
        let mut any = own.clone();
        for synonym in wanted.synonyms() {
            let strengths = self.strengths(synonym, false);
            any.iter_mut().zip(strengths).for_each(|(best, other)| *best = best.max(other));
        }
        // A synonym is only as rare as its whole group, so it never outranks the word itself.
        let (own_weight, any_weight) = (rarity(&own), SYNONYM_WEIGHT * rarity(&any));
        let saturated = |strength: f32| strength / (strength + SATURATION);
        let score = |(own, any)| f32::max(own_weight * saturated(own), any_weight * saturated(any));
        own.into_iter().zip(any).map(score).collect()
    }

    fn strengths(&self, wanted: Term, is_prefix: bool) -> Scores {
        let matches =
            |term: Term| term == wanted || is_prefix && term.bytes().starts_with(wanted.bytes());
        let onwards = &self.postings[self.postings.partition_point(|it| it.term < wanted)..];
        let mut strengths = vec![0.0; self.tool_count];
        for Posting { term, tool, weight } in onwards.iter().take_while(|it| matches(it.term)) {
            let share = if *term == wanted { 1.0 } else { PREFIX_WEIGHT };
            strengths[*tool as usize] += share * weight;
        }
        strengths
    }
}
