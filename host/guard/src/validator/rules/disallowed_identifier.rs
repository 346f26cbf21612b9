//! Refuses globals that exist but that these scripts may not use.

use crate::{Context, Finding, Rule};

/// `disallowed-identifier`: refuses the listed globals. A local or a property of the same name passes.
#[derive(Clone, Debug)]
pub struct DisallowedIdentifier {
    names: Vec<String>,
}

impl DisallowedIdentifier {
    /// The names that [AgentScript](crate::Preset::AgentScript) refuses.
    pub const AGENT_SCRIPT: [&str; 3] = ["setTimeout", "setInterval", "process"];

    /// Refuses these names.
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { names: names.into_iter().map(Into::into).collect() }
    }
}

impl Rule for DisallowedIdentifier {
    fn name(&self) -> &str {
        "disallowed-identifier"
    }

    fn check(&self, cx: &mut Context) {
        for name in &self.names {
            for ident in cx.script.uses_of_global(name) {
                let help = match name.as_str() {
                    "setTimeout" | "setInterval" => {
                        "await each call instead of waiting for a time".to_owned()
                    }
                    "process" => cx.help_for_process(ident.node_id.get()),
                    _ => cx.suggest_tools(name),
                };
                let message = format!("`{name}` is not allowed here");
                cx.report(Finding::new("DISALLOWED_IDENTIFIER", message).at(ident.span).help(help));
            }
        }
    }
}
