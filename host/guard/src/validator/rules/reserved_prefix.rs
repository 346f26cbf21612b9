//! A script must not see or shadow the names that the transformer adds.

use oxc::span::GetSpan;

use crate::{Context, DEFAULT_PREFIX, Finding, Rule};

/// `reserved-prefix`: refuses variables that start with `__ag_`, `__safe_` or the transformer's own
/// prefix. Properties and strings pass: they shadow nothing.
#[derive(Clone, Debug, Default)]
pub struct ReservedPrefix {
    /// More prefixes to reserve.
    pub prefixes: Vec<String>,
}

impl Rule for ReservedPrefix {
    fn name(&self) -> &str {
        "reserved-prefix"
    }

    fn check_script(&self, cx: &mut Context) {
        let (semantic, scoping) = (cx.semantic(), cx.semantic().scoping());
        let built_in = ["__ag_", DEFAULT_PREFIX].into_iter().chain(cx.transformer_prefix);
        let prefixes = built_in.chain(self.prefixes.iter().map(String::as_str));
        let declared =
            scoping.symbol_ids().map(|id| (scoping.symbol_name(id), scoping.symbol_span(id)));
        let undeclared = scoping.root_unresolved_references().iter().filter_map(|(name, uses)| {
            let node = scoping.get_reference(*uses.first()?).node_id();
            Some((name.as_str(), semantic.nodes().kind(node).span()))
        });
        for (name, span) in declared.chain(undeclared) {
            if let Some(prefix) = prefixes.clone().find(|prefix| name.starts_with(prefix)) {
                let message = format!("names that start with `{prefix}` are reserved");
                let help = format!("rename `{name}`");
                cx.report(Finding::new("RESERVED_PREFIX", message).at(span).help(help));
            }
        }
    }
}
