//! Refuses the names that the transformer adds, which a script must neither see nor shadow.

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

    fn check(&self, cx: &mut Context) {
        let (script, scoping) = (cx.script, cx.semantic().scoping());
        let custom = cx.transformer_prefix.filter(|&prefix| prefix != DEFAULT_PREFIX);
        let custom = custom.into_iter().chain(self.prefixes.iter().map(String::as_str));
        for prefix in ["__ag_", DEFAULT_PREFIX].into_iter().chain(custom) {
            let declared = (scoping.symbol_names().zip(scoping.symbol_ids()))
                .filter(|(name, _)| name.starts_with(prefix))
                .map(|(name, id)| (name, scoping.symbol_span(id)));
            let undeclared = (scoping.root_unresolved_references().keys())
                .filter(|name| name.starts_with(prefix))
                .filter_map(|name| Some((name.as_str(), script.uses_of_global(name).next()?.span)));
            for (name, span) in declared.chain(undeclared) {
                let message = format!("names that start with `{prefix}` are reserved");
                let help = format!("rename `{name}`");
                cx.report(Finding::new("RESERVED_PREFIX", message).at(span).help(help));
            }
        }
    }
}
