use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use crate::{Call, CallRecord, Tool};

/// What the policy says of a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decision {
    /// The call goes ahead.
    Allow,
    /// The call rejects in the script, with this message.
    Deny(String),
    /// The run pauses until someone approves or denies the call.
    Ask,
}

/// What a script is told of a denial that has no message of its own.
pub(crate) const DENIED: &str = "the call was denied";

pub(crate) type Hook = Arc<dyn Fn(&Call, &[CallRecord]) -> Decision + Send + Sync>;

/// The part of a policy that goes by a tool's name. A journal keeps it, so that it still holds
/// in the process that resumes the run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct NameRules {
    pub allow: Vec<Glob>,
    pub block: Vec<Glob>,
    pub ask: Vec<Glob>,
    /// If present, a destructive tool that matches none of these needs an approval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trust: Option<Vec<Glob>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub(crate) struct Glob(WildMatch);

impl NameRules {
    pub fn distrusts(&self, tool: &Tool) -> bool {
        let is_trusted = self.trust.as_ref().is_none_or(|trust| any_match(trust, tool.name()));
        tool.is_destructive() && !is_trusted
    }

    pub fn permits(&self, tool: &str) -> bool {
        (self.allow.is_empty() || any_match(&self.allow, tool)) && !any_match(&self.block, tool)
    }
}

pub(crate) fn any_match(globs: &[Glob], tool: &str) -> bool {
    globs.iter().any(|glob| glob.0.matches(tool))
}

/// The strictest answer wins.
pub(crate) fn decide(
    rules: [&NameRules; 2],
    hook: Option<&Hook>,
    call: &Call,
    history: &[CallRecord],
) -> Decision {
    let tool = call.tool();
    if !rules.iter().all(|rules| rules.permits(tool)) {
        return Decision::Deny(format!("the tool `{tool}` is not allowed"));
    }
    let hooked = hook.map_or(Decision::Allow, |hook| {
        catch_unwind(AssertUnwindSafe(|| hook(call, history))).unwrap_or_else(|_| {
            tracing::error!(id = call.id(), "the policy hook panicked");
            Decision::Deny(DENIED.into())
        })
    });
    match hooked {
        Decision::Allow if rules.iter().any(|rules| any_match(&rules.ask, tool)) => Decision::Ask,
        decision => decision,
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
