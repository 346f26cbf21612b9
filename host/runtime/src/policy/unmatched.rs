//! Finds the globs that match no tool, because a misspelt restriction restricts nothing.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use fuelcell_guard::letters;

use super::{Glob, NameRules, globs};
use crate::RunError;
use crate::tools::RunTools;

/// Shorter words differ from other words by one letter too often.
const MIN_MISSPELT_LETTERS: usize = 4;
const MAX_COMPARED_BYTES: usize = 200;

/// What earlier checks found, so that checking before every run costs next to nothing.
#[derive(Default)]
pub(crate) struct GlobCheck(Mutex<Checked>);

#[derive(Default)]
struct Checked {
    /// The digest of the last tools that passed.
    passed: Option<u64>,
    warned: BTreeSet<String>,
}

impl GlobCheck {
    pub fn run(
        &self,
        rules: &NameRules,
        trusted: &[String],
        tools: &RunTools,
    ) -> Result<(), Box<RunError>> {
        let mut checked = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let digest = tools.digest();
        if digest.is_none() || digest == checked.passed {
            return Ok(());
        }
        let names = tools.listed_names();
        let trusted = rules.trust_with(Some(&globs(trusted))).unwrap_or_default();
        let lists = [
            ("block", &rules.block),
            ("ask", &rules.ask),
            ("allow", &rules.allow),
            ("trust", &trusted),
        ];
        for (kind, list) in lists {
            for glob in list.iter().filter(|glob| !names.iter().any(|name| glob.matches(name))) {
                let glob = String::from(glob.clone());
                let namespace = glob.split_once(':').map(|(namespace, _)| namespace);
                if tools.expected().any(|it| Some(it) == namespace) {
                    continue;
                }
                let may_cover =
                    |it| namespace.is_none_or(|own| Glob::from(own.to_owned()).matches(it));
                let message = format!("the {kind} glob `{glob}` matches no tool");
                let pairs =
                    parts(&glob).flat_map(|part| names.iter().map(move |name| (part, name)));
                let meant = pairs.filter_map(|(part, name)| mend(part, name)).min();
                let help = meant.map(|(_, glob)| format!("write `{glob}`"));
                match help {
                    Some(help) if matches!(kind, "block" | "ask") => {
                        return Err(RunError::invalid_request(message).help(help).into());
                    }
                    // The glob may match a tool that is still to come.
                    None if tools.expected().any(may_cover) => {}
                    _ if !checked.warned.insert(message.clone()) => {}
                    Some(help) => tracing::warn!("{message}: {help}"),
                    None => tracing::warn!("{message}"),
                }
            }
        }
        checked.passed = digest;
        Ok(())
    }
}

/// The parts of a `glob` that is written as a list, each with and without the prefix that a script
/// or an MCP client would use.
fn parts(glob: &str) -> impl Iterator<Item = &str> {
    glob.split(',').map(str::trim).flat_map(|part| {
        ["", "tools.", "mcp__"].into_iter().filter_map(|prefix| part.strip_prefix(prefix))
    })
}

/// Finds a glob that matches `name` and is nearly `glob`, and gives it with the number of wrong
/// letters. The longest literal part of `glob` is replaced by words of `name` that read nearly the
/// same.
fn mend(glob: &str, name: &str) -> Option<(usize, String)> {
    let stem = glob.split(['*', '?']).max_by_key(|part| part.len())?;
    let (before, after) = glob.split_once(stem)?;
    let wanted = letters(stem);
    if wanted.is_empty() || name.len().max(glob.len()) > MAX_COMPARED_BYTES {
        return None;
    }
    let is_break = |at: usize| {
        let (left, right) = (name[..at].chars().next_back(), name[at..].chars().next());
        left.zip(right).is_none_or(|(left, right)| {
            !left.is_alphanumeric() || !right.is_alphanumeric() || right.is_uppercase()
        })
    };
    let breaks: Vec<_> =
        (0..=name.len()).filter(|&at| name.is_char_boundary(at) && is_break(at)).collect();
    let spans = breaks.iter().flat_map(|&start| breaks.iter().map(move |&end| (start, end)));
    let mended = spans.filter(|(start, end)| start < end).filter_map(|(start, end)| {
        let found = letters(&name[start..end]);
        let tolerance = usize::from(found.len() >= MIN_MISSPELT_LETTERS);
        let is_comparable = found.len().abs_diff(wanted.len()) <= 2;
        let distance = is_comparable.then(|| strsim::osa_distance(&wanted, &found))?;
        // The glob may lack a namespace at its start, or `:*` at its end.
        let before =
            if before.is_empty() && name[..start].ends_with(':') { &name[..start] } else { before };
        let after = if after.is_empty() && name[end..].starts_with(':') { ":*" } else { after };
        let mended = [before, &name[start..end], after].concat();
        (distance <= tolerance && Glob::from(mended.clone()).matches(name))
            .then_some((distance, mended))
    });
    mended.min_by_key(|(distance, mended)| (*distance, Reverse(mended.len())))
}

#[test]
fn a_near_miss_is_mended_and_another_name_is_not() {
    let meant = |glob| mend(glob, "filesystem:write_file").map(|(_, glob)| glob);
    for glob in ["write_file", "writeFile", "filesystem.write_file", "filesystem:wirte_file"] {
        assert_eq!(meant(glob).as_deref(), Some("filesystem:write_file"), "{glob}");
    }
    for (glob, mended) in [
        ("filesystem", "filesystem:*"),
        ("filesytem:*", "filesystem:*"),
        ("*:write_files", "*:write_file"),
        ("filesystem:wirte_*", "filesystem:write_*"),
        ("write_*", "filesystem:write_*"),
    ] {
        assert_eq!(meant(glob).as_deref(), Some(mended), "{glob}");
    }
    for glob in ["admin:*", "filesystem:read_file", "file", "github:write_file", "?"] {
        assert_eq!(meant(glob), None, "{glob}");
    }
}
