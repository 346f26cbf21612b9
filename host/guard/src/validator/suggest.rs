//! Help that several rules give: what a script may have meant.

use oxc::semantic::NodeId;

use super::{Context, nearest::Form};

const MAX_SUGGESTIONS: usize = 3;
/// The longest name that is compared with others. A comparison takes the product of the two
/// lengths.
pub(super) const MAX_NAME_BYTES: usize = 80;

impl Context<'_, '_> {
    /// Help for a script that reaches for the outside world through `name`.
    pub(super) fn suggest_tools(&self, name: &str) -> String {
        let advice = "use `await tools.name(args)` to reach anything outside the script";
        match self.environment().tools {
            Some(_) if !self.is_full() => {
                format!("{advice}; {}", self.list(self.tool_names(), name, Form::Member))
            }
            _ => advice.to_owned(),
        }
    }

    /// Help for a use of the global `process`, which depends on what it is used for.
    pub(super) fn help_for_process(&self, node: NodeId) -> String {
        match self.accessed_key(self.parent(node)).as_ref().map(|(key, _)| key.as_ref()) {
            Some("exit" | "exitCode") => "remove it; `throw` to fail, or `return` to finish".into(),
            Some("env" | "argv") => {
                "there is no environment or command line; write the value into the script".into()
            }
            Some("stdout" | "stderr") => "use `console.log`".into(),
            _ => self.suggest_tools("process"),
        }
    }
}

/// Help for the name of a tool that an agent gives the model, beside the script's own tools.
pub(super) fn help_for_agent_tool(name: &str) -> Option<&'static str> {
    match name {
        "search_tools" => Some(
            "it is your own tool, so call it outside the script; in a script, \
             `Object.keys(tools)` lists the tools and their namespaces",
        ),
        "run_script" => {
            Some("it is your own tool, so call it outside the script; send only the code")
        }
        _ => None,
    }
}

/// "did you mean …?" with the candidates nearest to `name`, if any is near enough.
pub(super) fn did_you_mean<'n>(
    name: &str,
    candidates: impl Iterator<Item = &'n str>,
) -> Option<String> {
    let near = near_names(name, candidates.filter(|candidate| *candidate != name));
    let quoted: Vec<_> = near.iter().map(|name| format!("`{name}`")).collect();
    (!quoted.is_empty()).then(|| format!("did you mean {}?", quoted.join(" or ")))
}

/// The few candidates nearest to `name`, if it is a likely typo for them.
pub(super) fn near_names<'n>(
    name: &str,
    candidates: impl Iterator<Item = &'n str>,
) -> Vec<&'n str> {
    if name.len() > MAX_NAME_BYTES {
        return Vec::new();
    }
    let wanted = letters(name);
    let tolerance = (wanted.len() + 1) / 3;
    let mut near: Vec<(usize, &str)> = candidates
        .filter(|candidate| candidate.len() <= MAX_NAME_BYTES)
        .filter_map(|candidate| {
            let other = letters(candidate);
            // A tool's name is often given without its server's.
            if candidate.rsplit_once(':').is_some_and(|(_, last)| letters(last) == wanted) {
                return Some((1, candidate));
            }
            let is_close = wanted.len().abs_diff(other.len()) <= tolerance;
            let distance = is_close.then(|| strsim::osa_distance(&wanted, &other))?;
            (distance <= tolerance).then_some((distance, candidate))
        })
        .collect();
    near.sort_unstable();
    near.dedup();
    let nearest = near.iter().take_while(|(distance, _)| *distance == near[0].0);
    nearest.take(MAX_SUGGESTIONS).map(|(_, name)| *name).collect()
}

/// A name in lower case and without separators. Those are the commonest typos, so they add no
/// distance.
pub fn letters(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
