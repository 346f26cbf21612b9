//! Help that several rules give: what a script may have meant.

use oxc::semantic::NodeId;

use super::Context;

const MAX_SUGGESTIONS: usize = 3;
const MAX_LISTED_TOOLS: usize = 20;
/// Comparing two names takes the product of their lengths.
const MAX_NAME_BYTES: usize = 80;

impl Context<'_, '_> {
    /// Help for a script that reaches for the outside world in some other way.
    pub(super) fn use_tools(&self) -> String {
        let advice = "use `await callTool(name, args)` to reach anything outside the script";
        match self.environment().tools {
            None => advice.to_owned(),
            Some(tools) => format!("{advice}; {}", list_tools(tools)),
        }
    }

    /// Help for a use of the global `process`, which depends on what it is used for.
    pub(super) fn instead_of_process(&self, node: NodeId) -> String {
        match self.accessed_key(self.parent(node)).as_ref().map(|(key, _)| key.as_ref()) {
            Some("exit" | "exitCode") => "remove it; `throw` to fail, or `return` to finish".into(),
            Some("env" | "argv") => {
                "there is no environment or command line; write the value into the script".into()
            }
            Some("stdout" | "stderr") => "use `console.log`".into(),
            _ => self.use_tools(),
        }
    }
}

/// "did you mean …?" with the candidates nearest to `name`, if any is near enough.
pub(super) fn did_you_mean<'n>(
    name: &str,
    candidates: impl Iterator<Item = &'n str>,
) -> Option<String> {
    if name.len() > MAX_NAME_BYTES {
        return None;
    }
    let wanted = letters(name);
    let tolerance = (wanted.len() + 1) / 3;
    let mut near: Vec<(usize, &str)> = candidates
        .filter(|candidate| *candidate != name && candidate.len() <= MAX_NAME_BYTES)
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
    let best = near.first()?.0;
    let nearest = near.iter().take_while(|(distance, _)| *distance == best).take(MAX_SUGGESTIONS);
    let quoted: Vec<_> = nearest.map(|(_, name)| format!("`{name}`")).collect();
    Some(format!("did you mean {}?", quoted.join(" or ")))
}

pub(super) fn list_tools(tools: &[&str]) -> String {
    let listed = tools[..tools.len().min(MAX_LISTED_TOOLS)].join(", ");
    match tools.len() {
        0 => "there are no tools in this run".to_owned(),
        1..=MAX_LISTED_TOOLS => format!("the tools are {listed}"),
        count => format!("the tools are {listed} and {} more", count - MAX_LISTED_TOOLS),
    }
}

/// Case and separators are the commonest slips, so they cost nothing.
fn letters(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
