use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use crate::Tool;

/// The part of a policy that goes by a tool's name. A journal keeps it, so that it still holds
/// in the process that resumes the run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct NameRules {
    pub allow: Vec<Glob>,
    pub block: Vec<Glob>,
    pub ask: Vec<Glob>,
    /// The trusted globs, if a destructive tool that matches none of them needs an approval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trust: Option<Vec<Glob>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub(crate) struct Glob(WildMatch);

impl NameRules {
    pub fn permits(&self, tool: &str) -> bool {
        (self.allow.is_empty() || any_match(&self.allow, tool)) && !any_match(&self.block, tool)
    }

    pub fn asks(&self, tool: &str) -> bool {
        any_match(&self.ask, tool)
    }

    pub fn distrusts(&self, tool: &Tool) -> bool {
        self.trust.as_ref().is_some_and(|trust| distrusts(trust, tool))
    }

    /// The trusted globs of these rules and a run's `own` together, if either requires consent.
    pub fn trust_with(&self, own: Option<&Vec<Glob>>) -> Option<Vec<Glob>> {
        self.trust.as_ref().or(own)?;
        Some(self.trust.iter().chain(own).flatten().cloned().collect())
    }
}

/// Whether `tool` needs consent: it is destructive, and not among the `trusted`.
pub(crate) fn distrusts(trusted: &[Glob], tool: &Tool) -> bool {
    tool.is_destructive() && !any_match(trusted, tool.name())
}

pub(crate) fn any_match(globs: &[Glob], tool: &str) -> bool {
    globs.iter().any(|glob| glob.matches(tool))
}

pub(crate) fn globs(patterns: impl IntoIterator<Item = impl Into<String>>) -> Vec<Glob> {
    patterns.into_iter().map(|pattern| Glob::from(pattern.into())).collect()
}

impl Glob {
    pub fn matches(&self, tool: &str) -> bool {
        self.0.matches(tool)
    }
}

impl From<String> for Glob {
    fn from(pattern: String) -> Self {
        Self(WildMatch::new(&pattern))
    }
}

impl From<Glob> for String {
    fn from(glob: Glob) -> Self {
        glob.0.to_string()
    }
}
