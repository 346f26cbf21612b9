//! Finds arguments that would be lost. A member of `tools` sends only its first, so that it can be
//! passed to `map`.

use oxc::span::GetSpan;

use crate::{
    Context, Finding, Rule, Severity,
    syntax::{Role, Target},
    validator::tool_calls::Resolution,
};

/// `extra-arguments`: finds a call through `tools` with arguments that its tool would never see. A
/// warning by default.
#[derive(Clone, Copy, Debug, Default)]
pub struct ExtraArguments;

impl Rule for ExtraArguments {
    fn name(&self) -> &str {
        "extra-arguments"
    }

    fn severity(&self) -> Severity {
        Severity::Warning
    }

    fn check(&self, cx: &mut Context) {
        for usage in cx.script.tool_uses() {
            if let (Target::Member(_), Role::Called(call)) = (&usage.target, &usage.role)
                && let Some(second) = call.arguments.get(1)
                && !cx.is_full()
                && let Resolution::Tool(name) = cx.resolve(usage)
                // When the tools are not known, these names may be methods of a tool's function.
                && ![":apply", ":bind", ":call"].iter().any(|method| name.ends_with(method))
            {
                let message = "a tool takes one argument, so this one is not sent";
                let help = "put them all in one object, or in an array if the tool takes a list";
                cx.report(Finding::new("EXTRA_ARGUMENTS", message).at(second.span()).help(help));
            }
        }
    }
}
