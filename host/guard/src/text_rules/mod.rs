//! A cheap pass of regexes over a script's text.

mod builtin;
mod rule;

use std::{
    ops::Range,
    sync::{Arc, LazyLock},
};

use opentelemetry::{KeyValue, global};
use regex::Regex;
use serde::Serialize;

pub use builtin::BUILTIN_RULES;
pub use rule::TextRule;

use crate::{
    ConfigError, DEFAULT_MAX_CODE_LENGTH, Environment, Issue, Refusal, RefusalKind, Severity,
    source::{Edits, Source},
};

const LENGTH_RULE: &str = "max-code-length";

/// How many times the length limit a script may grow to through replacements.
const MAX_GROWTH: usize = 4;

/// Blocks, rewrites or warns about text that matches a list of regexes.
///
/// It sees strings and comments as it sees code, and a name built at run time gets past it, so it
/// is an early filter and not a boundary. Cheap to clone.
///
/// ```
/// use fuelcell_guard::{CodeTransformer, TextRule};
///
/// let audit = TextRule::replacing("audit", r"\bvendor\.send\(", "vendor.__audited_send(");
/// let rules = CodeTransformer::new(true, vec![audit])?;
/// assert_eq!(rules.transform("vendor.send(1)").code, "vendor.__audited_send(1)");
/// assert!(rules.would_block("process.exit(1)").blocked);
/// # Ok::<(), fuelcell_guard::ConfigError>(())
/// ```
#[derive(Clone, Debug)]
pub struct CodeTransformer {
    rules: Arc<[(TextRule, Regex)]>,
    max_code_length: usize,
}

/// The result of [`CodeTransformer::transform`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TextOutcome {
    /// The rewritten script, or the script as it was if it is blocked.
    pub code: String,
    /// Whether a rule blocked it.
    pub blocked: bool,
    /// The name of that rule.
    pub blocked_by: Option<String>,
    /// The names of the rules that replaced something in `code`, in order.
    pub applied: Vec<String>,
    /// One issue for each warning rule that matched.
    pub warnings: Vec<Issue>,
}

/// The result of [`CodeTransformer::would_block`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Verdict {
    /// Whether a rule would block the script.
    pub blocked: bool,
    /// Why, naming the rule.
    pub reason: Option<String>,
}

#[derive(Default)]
struct Pass<'r> {
    block: Option<(&'r str, Refusal)>,
    applied: Vec<String>,
    warnings: Vec<Issue>,
}

impl CodeTransformer {
    /// The [`BUILTIN_RULES`] if `builtins` is set, then the `custom` ones.
    ///
    /// # Errors
    /// If a pattern does not compile, or lacks a group that its replacement names.
    pub fn new(builtins: bool, custom: Vec<TextRule>) -> Result<Self, ConfigError> {
        static COMPILED: LazyLock<Vec<(TextRule, Regex)>> = LazyLock::new(|| {
            let compile = |rule: &TextRule| rule.clone().compile().expect("a built-in pattern");
            BUILTIN_RULES.iter().map(compile).collect()
        });
        let mut rules = if builtins { COMPILED.clone() } else { Vec::new() };
        for rule in custom {
            rules.push(rule.compile()?);
        }
        Ok(Self { rules: rules.into(), max_code_length: DEFAULT_MAX_CODE_LENGTH })
    }

    /// Sets the bytes allowed by the `max-code-length` guard, 100 KiB by default. In a
    /// [`Guard`](crate::Guard) the [`Environment`] decides instead.
    #[must_use]
    pub fn max_code_length(self, max_code_length: usize) -> Self {
        Self { max_code_length, ..self }
    }

    /// The rules, in the order they run.
    pub fn rules(&self) -> impl ExactSizeIterator<Item = &TextRule> {
        self.rules.iter().map(|(rule, _)| rule)
    }

    /// Applies the rules in order, each to the result of those before, until one blocks. A block
    /// adds to the OpenTelemetry counter `fuelcell.guard.rule_blocks`, labelled with `rule`.
    pub fn transform(&self, code: &str) -> TextOutcome {
        let mut source = Source::verbatim(code);
        let Pass { block, applied, warnings } = self.pass(&mut source, self.max_code_length);
        let blocked_by = block.map(|(rule, _)| rule.to_owned()).inspect(|rule| count_block(rule));
        let blocked = blocked_by.is_some();
        let (code, applied) = if blocked { (code, Vec::new()) } else { (source.text(), applied) };
        TextOutcome { code: code.to_owned(), blocked, blocked_by, applied, warnings }
    }

    /// Says whether [`transform`](Self::transform) would block a script. It counts nothing.
    pub fn would_block(&self, code: &str) -> Verdict {
        let block = self.pass(&mut Source::verbatim(code), self.max_code_length).block;
        let reason = block.map(|(rule, refusal)| match refusal.kind {
            RefusalKind::RuleBlocked => refusal.issues[0].message.clone(),
            _ => format!("text rule `{rule}`: {refusal}"),
        });
        Verdict { blocked: reason.is_some(), reason }
    }

    /// Applies the rules as a stage of a [`Guard`](crate::Guard), and gives the warnings.
    pub(crate) fn apply(
        &self,
        source: &mut Source,
        env: &Environment,
    ) -> Result<Vec<Issue>, Refusal> {
        let pass = self.pass(source, env.max_code_length);
        let Some((rule, refusal)) = pass.block else { return Ok(pass.warnings) };
        count_block(rule);
        Err(refusal)
    }

    pub(crate) fn count_overlong(&self) {
        count_block(LENGTH_RULE);
    }

    fn pass(&self, source: &mut Source, max_code_length: usize) -> Pass<'_> {
        let mut pass = Pass::default();
        let env = Environment { max_code_length, ..Environment::default() };
        if let Err(refusal) = env.check_length(source.text()) {
            return Pass { block: Some((LENGTH_RULE, refusal)), ..pass };
        }
        for (rule, regex) in self.rules.iter() {
            let Some(found) = first_match(regex, source.text()) else { continue };
            let issue = |code, verb| {
                let quoted: String = source.text()[found.clone()].chars().take(60).collect();
                let message = format!("text rule `{}` {verb} {quoted:?}", rule.name);
                Issue::error(code, message).at(source.position(found.clone()))
            };
            if rule.blocking {
                let help = "remove it, from strings and comments too: text rules cannot tell them from code";
                let refusal =
                    issue("RULE_BLOCKED", "blocks").help(help).refuse(RefusalKind::RuleBlocked);
                return Pass { block: Some((&rule.name, refusal)), ..pass };
            } else if let Some(replacement) = &rule.replacement {
                let room = max_code_length.saturating_mul(MAX_GROWTH);
                match replace_all(regex, replacement, source.text(), room) {
                    Ok(edits) => source.edit(edits),
                    Err(refusal) => return Pass { block: Some((LENGTH_RULE, refusal)), ..pass },
                }
                pass.applied.push(rule.name.to_string());
            } else {
                let warning = issue("RULE_WARNING", "warns of");
                pass.warnings.push(Issue { severity: Severity::Warning, ..warning });
            }
        }
        pass
    }
}

fn first_match(regex: &Regex, text: &str) -> Option<Range<usize>> {
    // Finding groups allocates and is slower, and most rules match nothing.
    let groups = regex.is_match(text).then(|| regex.captures(text))??;
    Some(groups.name("found").unwrap_or(groups.get_match()).range())
}

fn replace_all(
    regex: &Regex,
    replacement: &str,
    text: &str,
    room: usize,
) -> Result<Edits, Refusal> {
    let (mut edits, mut expanded, mut length) = (Edits::default(), String::new(), text.len());
    for groups in regex.captures_iter(text) {
        expanded.clear();
        groups.expand(replacement, &mut expanded);
        length = length + expanded.len() - groups.get_match().len();
        if length > room {
            let message = format!("text rules make the script longer than {room} bytes");
            return Err(Issue::error("SOURCE_TOO_LONG", message).refuse(RefusalKind::SourceLimit));
        }
        edits.replace(groups.get_match().range(), &[&expanded]);
    }
    Ok(edits)
}

/// Counts a blocked script. The counter is looked up each time, so that a meter provider installed
/// later still gets it.
fn count_block(rule: &str) {
    global::meter("fuelcell-guard")
        .u64_counter("fuelcell.guard.rule_blocks")
        .with_description("Scripts blocked by a text rule")
        .build()
        .add(1, &[KeyValue::new("rule", rule.to_owned())]);
}
