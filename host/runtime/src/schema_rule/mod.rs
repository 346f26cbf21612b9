//! The guard's rule that checks a script against the schemas of the tools that it calls.

mod arguments;
mod results;
mod uses;
mod wrapped;

use std::borrow::Cow;

use fuelcell_guard::{Context, Guard, Rule};

use crate::Tool;
use crate::policy::NameRules;
use crate::tools::RunTools;
use crate::tools::check::Meter;

/// The cost of one finding, since deciding whether it is certain takes a pass over the script.
const STEPS_TO_REPORT: usize = 2000;

/// `guard`, with the rule added to its validator unless `tools` is `None`, as it is for a script
/// that can call none.
pub(crate) fn with_schema_rule<'g>(
    guard: &'g Guard,
    tools: Option<&RunTools>,
    rules: &NameRules,
) -> Cow<'g, Guard> {
    let (Some(tools), Some(validator)) = (tools, &guard.validator) else {
        return Cow::Borrowed(guard);
    };
    let rule = ToolSchemas { tools: tools.clone(), rules: rules.clone() };
    Cow::Owned(Guard { validator: Some(validator.clone().with_rule(rule)), ..guard.clone() })
}

/// `tool-schemas`: finds literal arguments that a tool would refuse, and misspelt or forgotten
/// fields of its result. A finding is an error if the script cannot work, and a warning if it may.
struct ToolSchemas {
    tools: RunTools,
    /// The tools that these rules block are skipped, so that their schemas stay unknown to the
    /// script's author.
    rules: NameRules,
}

impl Rule for ToolSchemas {
    fn name(&self) -> &str {
        "tool-schemas"
    }

    fn check(&self, cx: &mut Context) {
        // One meter serves the whole script. Arguments that it does not reach are checked at their
        // call.
        let mut meter = Meter::before_run();
        let mut reads = results::Reads::default();
        for call in cx.tool_calls() {
            let tool = self.tools.find(&call.tool).filter(|_| self.rules.permits(&call.tool));
            let (input, output) = tool.map(Tool::schemas).unwrap_or_default();
            if let Some(schema) = input {
                arguments::check(&call, schema, &mut meter, cx);
            }
            if let Some(schema) = output {
                reads.check(&call, schema, &mut meter, cx);
            }
        }
    }
}
