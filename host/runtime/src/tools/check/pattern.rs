//! A schema's regular expressions, matched under the meter.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

use fancy_regex::{Expr, LookAround};
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};

use super::meter::{BYTES_PER_STEP, CheckFailure, Effort, Meter};

const MAX_BYTES: usize = 16 << 10;
const MAX_BACKTRACKING_BYTES: usize = 2 << 10;
const MAX_AUTOMATON_BYTES: usize = 8 << 20;
const CACHE_BYTES: usize = 64 << 10;
/// What the compiled patterns of one schema may keep in all.
const MAX_KEPT_BYTES: usize = 64 << 20;
/// The limits of a backtracking match, which cannot be stopped and so is charged its whole limit in
/// advance. Each is tried in turn, so that an easy match pays little.
const BACKTRACK_LIMITS: [usize; 4] = [20, 300, 5_000, 100_000];
/// The most that one such match may cost, and so how long a check may take to stop.
const MAX_STEPS_AT_ONCE: usize = 1_000_000;
const BACKTRACKING_SIZE: usize = 1 << 20;

#[derive(Default)]
pub struct Patterns {
    list: Vec<Pattern>,
    indexes: HashMap<String, usize>,
    kept_bytes: AtomicUsize,
}

struct Pattern {
    source: String,
    engine: OnceLock<Option<Engine>>,
}

enum Engine {
    Automaton(Box<(DFA, Mutex<Cache>)>),
    /// A pattern that looks around or refers back.
    Backtracking {
        translated: String,
        /// Whether the pattern looks ahead or behind in a loop, and so may read the text once for
        /// each character with no backtracking at all.
        is_quadratic: bool,
        /// How many times slower than usual the pattern may read text, because of its size.
        weight: usize,
        by_limit: Box<[OnceLock<Option<fancy_regex::Regex>>; BACKTRACK_LIMITS.len()]>,
    },
}

impl Patterns {
    pub fn add(&mut self, source: &str) -> usize {
        *self.indexes.entry(source.to_owned()).or_insert_with(|| {
            self.list.push(Pattern { source: source.to_owned(), engine: OnceLock::new() });
            self.list.len() - 1
        })
    }

    pub fn source(&self, index: usize) -> &str {
        &self.list[index].source
    }

    /// Whether the pattern matches, or `None` if that cannot be told.
    pub fn is_match(
        &self,
        index: usize,
        text: &str,
        meter: &mut Meter,
    ) -> Result<Option<bool>, CheckFailure> {
        let Pattern { source, engine } = &self.list[index];
        if meter.effort == Effort::BeforeRun || source.len() > MAX_BYTES {
            return Ok(None);
        }
        match self.compiled(engine, meter, || Engine::new(source))? {
            None => Ok(None),
            Some(Engine::Automaton(automaton)) => {
                let (dfa, cache) = &**automaton;
                match cache.try_lock() {
                    Ok(mut cache) => search(dfa, &mut cache, text, meter),
                    Err(_) => {
                        meter.spend(100 + dfa.get_nfa().states().len() / 8)?;
                        search(dfa, &mut dfa.create_cache(), text, meter)
                    }
                }
            }
            Some(Engine::Backtracking { translated, is_quadratic, weight, by_limit }) => {
                let pass = (1 + text.len() / BYTES_PER_STEP).saturating_mul(*weight);
                let passes = if *is_quadratic { 1 + text.len() } else { 1 };
                for (limit, regex) in BACKTRACK_LIMITS.into_iter().zip(by_limit.iter()) {
                    let steps = limit.saturating_mul(pass).saturating_mul(passes);
                    if steps > MAX_STEPS_AT_ONCE {
                        break;
                    }
                    meter.spend(steps)?;
                    let regex = self.compiled(regex, meter, || backtracker(translated, limit))?;
                    if let Some(Ok(is_match)) = regex.map(|regex| regex.is_match(text)) {
                        return Ok(Some(is_match));
                    }
                }
                Ok(None)
            }
        }
    }

    /// Fills `cell` if there is room. `compile` also gives the bytes that its result may keep.
    fn compiled<'c, T>(
        &self,
        cell: &'c OnceLock<Option<T>>,
        meter: &mut Meter,
        compile: impl FnOnce() -> Option<(T, usize)>,
    ) -> Result<Option<&'c T>, CheckFailure> {
        if let Some(compiled) = cell.get() {
            return Ok(compiled.as_ref());
        }
        meter.need_thread()?;
        if self.kept_bytes.load(Ordering::Relaxed) > MAX_KEPT_BYTES {
            return Ok(None);
        }
        let compiled = compile();
        // A failure may have been the size limit, after as much work as the largest success.
        let bytes = compiled.as_ref().map_or(MAX_AUTOMATON_BYTES, |(_, bytes)| *bytes);
        self.kept_bytes.fetch_add(bytes, Ordering::Relaxed);
        let compiled = cell.get_or_init(|| compiled.map(|(it, _)| it));
        meter.spend(bytes / 64)?;
        Ok(compiled.as_ref())
    }
}

impl Engine {
    fn new(source: &str) -> Option<(Self, usize)> {
        let nfa = thompson::Config::new().which_captures(WhichCaptures::None);
        let dfa = DFA::builder()
            .configure(DFA::config().cache_capacity(CACHE_BYTES).skip_cache_capacity_check(true))
            .thompson(nfa.nfa_size_limit(Some(MAX_AUTOMATON_BYTES)))
            .build(&jsonschema_regex::to_standard_regex(source).ok()?);
        if let Ok(dfa) = dfa {
            let cache = dfa.create_cache();
            let bytes = dfa.get_nfa().memory_usage() + 3 * cache.memory_usage() + CACHE_BYTES;
            return Some((Self::Automaton(Box::new((dfa, Mutex::new(cache)))), bytes));
        }
        (source.len() <= MAX_BACKTRACKING_BYTES).then_some(())?;
        let translated = jsonschema_regex::to_rust_regex(source).ok()?.into_owned();
        let looks = |it: &Expr| {
            matches!(it, Expr::LookAround(_, LookAround::LookAhead | LookAround::LookBehind))
        };
        let tree = Expr::parse_tree(&translated).ok()?.expr;
        let is_quadratic = tree.has_descendant_or_self(|it| {
            matches!(it, Expr::Repeat { .. }) && it.has_descendant(looks)
        });
        let (weight, by_limit) = (1 + length(&tree) / 16, Box::default());
        Some((Self::Backtracking { translated, is_quadratic, weight, by_limit }, CACHE_BYTES))
    }
}

/// The size of a pattern with its counted repeats written out.
fn length(pattern: &Expr) -> usize {
    let times = match *pattern {
        Expr::Repeat { lo, hi, .. } => (if hi == usize::MAX { lo } else { hi }).max(1),
        _ => 1,
    };
    let inner = pattern.children_iter().map(length).fold(0, usize::saturating_add);
    inner.max(1).saturating_mul(times)
}

fn backtracker(translated: &str, limit: usize) -> Option<(fancy_regex::Regex, usize)> {
    // The limit on size holds for each piece, and only counts and Unicode classes make one large.
    let piece = BACKTRACKING_SIZE / (1 + translated.matches('{').count());
    let regex = fancy_regex::RegexBuilder::new(translated)
        .backtrack_limit(limit)
        .delegate_size_limit(piece)
        .delegate_dfa_size_limit(CACHE_BYTES)
        .max_prog_size(4096)
        .build();
    Some((regex.ok()?, BACKTRACKING_SIZE))
}

/// Runs the automaton by hand, because its own search can be neither counted nor stopped.
fn search(
    dfa: &DFA,
    cache: &mut Cache,
    text: &str,
    meter: &mut Meter,
) -> Result<Option<bool>, CheckFailure> {
    let Ok(mut state) = dfa.start_state_forward(cache, &text.into()) else { return Ok(None) };
    let mut state_bytes = 0;
    for chunk in text.as_bytes().chunks(BYTES_PER_STEP) {
        meter.spend(2)?;
        for &byte in chunk {
            if state.is_tagged() {
                return Ok(Some(state.is_match()));
            }
            let mut next = dfa.next_state_untagged(cache, state, byte);
            if next.is_unknown() {
                // Computing a transition takes time in proportion to the size of its states, which
                // the cache's growth shows.
                let before = cache.memory_usage();
                let Ok(found) = dfa.next_state(cache, state, byte) else { return Ok(None) };
                state_bytes = state_bytes.max(cache.memory_usage().saturating_sub(before));
                meter.spend(4 + state_bytes / 2)?;
                next = found;
            }
            state = next;
        }
    }
    let last = if state.is_tagged() { Ok(state) } else { dfa.next_eoi_state(cache, state) };
    Ok(last.ok().map(|state| state.is_match()))
}
